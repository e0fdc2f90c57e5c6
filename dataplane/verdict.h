/* Why an actor is relevant to a client, or is not. Shards decide by it, and operators ask for it.
 */
#pragma once

#include "protocol/base/common.h"

struct snapshot;

/* X(NAME, name, is it relevant, meaning), in the order that the rules are tried. */
#define VERDICTS(X)                                                                    \
    X(ALWAYS_RELEVANT, "always_relevant", true, "its class is always relevant")        \
    X(OWNED, "owned", true, "the client owns it")                                      \
    X(VIEW_TARGET, "view_target", true, "the client views from it")                    \
    X(OWNER_ONLY, "only_relevant_to_owner", false, "it is relevant only to its owner") \
    X(NO_LOCATION, "no_location", false, "it has no location")                         \
    X(NO_VIEW, "no_view", false, "the client has no view")                             \
    X(IN_RANGE, "in_range", true, "it is within its cull distance")                    \
    X(OUT_OF_RANGE, "out_of_range", false, "it is beyond its cull distance")

enum verdict {
#define X(NAME, ...) VERDICT_##NAME,
    VERDICTS(X)
#undef X
};

struct explanation {
    enum verdict verdict;
    bool relevant;
    const char *name, *meaning;
    double distance, cull_distance; /* for VERDICT_IN_RANGE and VERDICT_OUT_OF_RANGE */
};

/* `view` and `actor` are places in the snapshot's tables, and the actor is alive. */
struct explanation relevancy_explain(const struct snapshot *snapshot, uint64_t client_id,
                                     uint32_t view, uint32_t actor);

/* Why an actor is relevant to a client, or is not. Shards decide by it; operators ask for it. */
#pragma once

#include "protocol/base/common.h"

struct snapshot;

/* A client's place in the snapshot's views. Places are reused, so older entries are another's. */
struct view_ref {
    uint64_t since; /* a frame */
    uint32_t index;
} __attribute__((packed, aligned(4)));

/* X(NAME, name, is it relevant, meaning), in the order that the rules are tried. */
#define VERDICTS(X)                                                                     \
    X(NOT_ADMITTED, "not_admitted", false, "the client has not been admitted")          \
    X(OTHER_SPACE, "other_space", false, "it is in another space")                      \
    X(OTHER_GROUPS, "other_groups", false, "the client is in none of its groups")       \
    X(HIDDEN_FROM_CLIENT, "hidden_from_client", false, "it is hidden from this client") \
    X(LEVEL_NOT_LOADED, "level_not_loaded", false,                                      \
      "the client lacks its level, or has other values for it")                         \
    X(ALWAYS_RELEVANT, "always_relevant", true, "its class is always relevant")         \
    X(OWNED, "owned", true, "the client owns it")                                       \
    X(VIEW_TARGET, "view_target", true, "the client views from it")                     \
    X(INSTIGATED, "instigated", true, "the client views from its instigator")           \
    X(OWNER_ONLY, "only_relevant_to_owner", false, "it is relevant only to its owner")  \
    X(HIDDEN, "hidden", false, "it is hidden")                                          \
    X(NO_LOCATION, "no_location", false, "it has no location")                          \
    X(NO_VIEW, "no_view", false, "the client has no view")                              \
    X(IN_RANGE, "in_range", true, "it is within its cull distance")                     \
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
    uint64_t guid; /* of the actor that they speak of: this one, or one whose answer it takes */
    double distance, cull_distance; /* for VERDICT_IN_RANGE and VERDICT_OUT_OF_RANGE */
};

struct question {
    uint64_t client_id, connection_id;
    struct view_ref view;
    uint32_t actor; /* the index of one that is alive */
    bool await_admission;
};

struct explanation relevancy_explain(const struct snapshot *snapshot, struct question question);

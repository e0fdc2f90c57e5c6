/* A source, as the world's parts see it. */
#pragma once

#include "control/world/heap.h"
#include "protocol/base/queue.h"
#include "protocol/feed.h"

struct binding {
    uint64_t handle; /* 0 when free */
    uint32_t actor;  /* NO_ACTOR from validation until the spawn */
    uint16_t cls;
};

struct source {
    struct source *next;
    struct source_events events;
    struct indices classes;   /* by the source's number for them */
    struct binding *bindings; /* by handle index */
    uint32_t binding_capacity;
    uint32_t number;   /* not 0 */
    bool claims_count; /* its last WHOLE commit named this world */

    /* The rest is of a source with a name. */
    char name[MAX_NAME_BYTES + 1];
    uint64_t instance;
    uint64_t series; /* of its last numbered call, or 0: see tallies.h */
    bool owes_whole; /* until then, its handles mean nothing to it */
    bool is_away;
    uint64_t left_us, review_us; /* when it went, and when to see if it has anything left */
    struct byte_queue kept;      /* calls: see kept_calls.c */
    size_t told_bytes;           /* of those, on this stream */
    uint64_t kept_count;
};

/* NULL for a handle whose actor is gone, or never was. */
static inline struct binding *source_binding(const struct source *source, uint64_t handle)
{
    uint32_t index = handle_index(handle);
    bool bound = index < source->binding_capacity && source->bindings[index].handle == handle;
    return bound ? &source->bindings[index] : NULL;
}

static inline bool source_hears_calls(const struct source *source)
{
    return !source->is_away && !source->owes_whole;
}

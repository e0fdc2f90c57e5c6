/* A source, as the world's parts see it. */
#pragma once

#include "control/world/heap.h"
#include "control/world/news.h"
#include "protocol/base/map.h"
#include "protocol/base/queue.h"
#include "protocol/feed.h"

struct binding {
    uint64_t handle; /* 0 when free */
    uint32_t actor;  /* NO_ACTOR from validation until the spawn, and for an alias */
    uint16_t cls;    /* or ALIAS_CLASS */
};

enum {
    MAX_NAMED_SOURCES = 64,
    ALIAS_CLASS = UINT16_MAX,
};

/* These two: see sequencer/tenure.h. */
struct alias {
    uint64_t guid;
    uint32_t tenure;  /* when the source last had the actor */
    bool is_released; /* or it is a subobject, which is released with its actor */
};

struct incoming {
    uint64_t guid;
    uint32_t tenure;
    char from[MAX_NAME_BYTES + 1];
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
    uint64_t series; /* of its last numbered call, or 0: see sequencer/call_numbers.h */
    bool owes_whole; /* until then, its handles mean nothing to it */
    bool is_away;
    uint64_t left_us, review_us; /* when it went, and when to see if it has anything left */
    struct byte_queue kept;      /* calls: see kept_calls.c */
    size_t told_bytes;           /* of those, on this stream */
    uint64_t kept_count;
    struct alias *aliases; /* by handle index */
    uint32_t alias_capacity;
    struct map aliases_by_guid;
    struct incoming *arrivals; /* actors in transit to it, and some that are no longer */
    uint32_t arrival_count, arrival_capacity;
    uint32_t arrivals_told; /* on this stream */
    bool has_parted;        /* from an actor, in the commit in hand */
};

/* NULL for a handle whose actor is gone, or never was. */
static inline struct binding *source_binding(const struct source *source, uint64_t handle)
{
    uint32_t index = handle_index(handle);
    bool bound = index < source->binding_capacity && source->bindings[index].handle == handle;
    return bound ? &source->bindings[index] : NULL;
}

/* 0 unless that is an alias. */
static inline uint64_t source_alias_guid(const struct source *source, uint64_t name)
{
    bool may_be = is_handle(name) && handle_index(name) < source->alias_capacity;
    const struct binding *binding = may_be ? source_binding(source, name) : NULL;
    return binding && binding->cls == ALIAS_CLASS ? source->aliases[handle_index(name)].guid : 0;
}

static inline bool source_hears_calls(const struct source *source)
{
    return !source->is_away && !source->owes_whole;
}

/* It keeps no handles, and may change the actors of any other. */
static inline bool source_is_operator(const struct source *source)
{
    return !source->events.destroyed;
}

/* These two say nothing while its handles mean nothing to it. The first needs a name. */
void source_tell(const struct source *source, enum feed_type type, const void *fields, size_t size);
void source_tell_destroyed(const struct source *source, uint64_t actor);

/* One actor as the sequencer holds it: as last written, and its *shadow*, as last put in a frame.
 */
#pragma once

#include "control/world/frame.h"
#include "control/world/source.h"
#include "dataplane/actor.h"
#include "protocol/schema/items.h"

/* What few actors need. */
struct annex {
    /* A subobject is the child of its actor, and a map-placed actor of its level's. Or NO_ACTOR. */
    uint32_t outer, first_child, next_child, previous_child;
    uint64_t level_key, level_hash; /* key 0: it is of no level */
    uint32_t placement;             /* as in struct placement */
    uint64_t considered_us;         /* of an adaptive actor */
    uint64_t revision;              /* counts the edits of its items */
    uint32_t tenure;
    uint64_t first_call_to_move; /* while it is among the moved: a kept call's number, or 0 */
    struct indices edits;        /* the cells that no frame has yet: see bulk_cells.h */
    struct map edited;           /* the same, as a set */
    struct items bulk[];
};

#define NO_HANDLE UINT32_MAX

struct tracked {
    uint64_t guid; /* 0 when the index is free */
    uint64_t owner;
    uint64_t next_update_us;
    uint64_t dirty;        /* a bit for each property, modulo 64, written since it was compared */
    uint8_t *state;        /* followed by the shadow; each is padded to words, with zeros */
    struct source *source; /* with authority over it, or NULL */
    struct annex *annex;   /* or NULL */
    uint32_t handle_index; /* NO_HANDLE while it is in transit */
    uint16_t cls;
    bool listed; /* in `written` */
    bool is_new; /* these three make it due at once */
    bool forced;
    bool destroyed;
    bool torn_off;
    bool owner_changed;
    bool slowed;      /* adaptive: its wait has been set since it was listed */
    bool has_initial; /* a new actor whose shadow holds its initial values */
};

static inline size_t tracked_states_size(const struct throng_class *layout)
{
    return 2 * padded_to_words(layout->state_size);
}

static inline uint8_t *tracked_shadow(const struct tracked *actor,
                                      const struct throng_class *layout)
{
    return actor->state + padded_to_words(layout->state_size);
}

static inline bool tracked_is_level(const struct tracked *actor)
{
    return actor->annex && actor->annex->level_key && !actor->annex->placement;
}

static inline bool tracked_is_subobject(const struct tracked *actor)
{
    return actor->annex && actor->annex->outer != NO_ACTOR && !actor->annex->level_key;
}

/* It is no subobject, and of no level. Only such a one can be handed over. */
static inline bool tracked_is_free(const struct tracked *actor)
{
    return !actor->annex || (actor->annex->outer == NO_ACTOR && !actor->annex->level_key);
}

static inline bool tracked_is_in_transit(const struct tracked *actor)
{
    return actor->handle_index == NO_HANDLE;
}

static inline uint32_t tracked_tenure(const struct tracked *actor)
{
    return actor->annex ? actor->annex->tenure : 0;
}

/* What its source calls it: a handle, or until it has given it one the NetGUID. */
static inline uint64_t tracked_name(const struct tracked *actor)
{
    return tracked_is_in_transit(actor) ? actor->guid
                                        : actor->source->bindings[actor->handle_index].handle;
}

/* `actor` may be NULL. */
static inline void tracked_set_owner(struct tracked *actor, uint64_t owner)
{
    if (!actor || actor->owner == owner || tracked_is_subobject(actor))
        return;
    actor->owner = owner;
    actor->owner_changed = actor->forced = true;
}

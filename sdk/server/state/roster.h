/*
 * A server's actors, and what has changed in them.
 *
 * Each actor is kept twice. The game changes the *draft*. A commit folds the draft into the *held*
 * copy, and only that is ever encoded. So commits that wait for the feed merge in bounded memory,
 * and what is sent later has nothing in it from after the last commit.
 */
#pragma once

#include <stdatomic.h>

#include "protocol/base/map.h"
#include "protocol/feed.h"
#include "protocol/operation_sizes.h"
#include "protocol/schema/class.h"
#include "protocol/traits.h"

enum roster_stage {
    STAGE_DRAFT,
    STAGE_HELD,
    STAGE_COUNT,
};

enum roster_change {
    CHANGE_SPAWN = 1,
    CHANGE_WRITE = 2,
    CHANGE_OWNER = 4,
    CHANGE_DESTROY = 8,
    CHANGE_TRAITS = 16,
    CHANGE_FORCE = 32,
    CHANGE_SLEEP = 64, /* only with CHANGE_FORCE */
    CHANGE_BULK = 128,
    CHANGE_TEAR_OFF = 256,  /* only with CHANGE_DESTROY */
    CHANGE_WITH_HEAD = 512, /* the same: the appliance ends it with its head, unasked */
};

/* In the order that they are spawned in. */
enum actor_kind {
    ACTOR_PLAIN,
    ACTOR_LEVEL,
    ACTOR_PLACED,
    ACTOR_SUBOBJECT,
    ACTOR_KIND_COUNT,
};

/* Whose an actor is. Only a firm one can be changed: see simulations/handover.h. */
enum roster_hold {
    HOLD_FIRM,
    HOLD_LEAVING, /* the game has handed it over */
    HOLD_GIVEN,   /* that is sent. A restore still claims it, and hands it over again. */
    HOLD_ALIAS,   /* the receiver has it. Only its handle, NetGUID, class and tenure are left. */
};

enum {
    GENERATION_BITS = 63 - HANDLE_INDEX_BITS,
    DIRTY_WORDS = MAX_PROPERTIES / 64,
    TOUCH_GROUP = 512,      /* slots */
    STATE_BLOCK_BYTES = 16, /* a copy of a state takes whole blocks */
};

/* How one copy of an actor differs from the next: the draft from the held, that from the sent. */
struct roster_edit {
    uint32_t changes; /* while there are any, the actor is in the stage's list */
    uint32_t place;   /* in that list */
    uint64_t owner;
    uint64_t dirty[DIRTY_WORDS];
};

/* Only an actor that has had a trait set has these. */
struct roster_traits {
    uint64_t values[STAGE_COUNT][TRAIT_COUNT]; /* a link keeps its handle when that actor goes */
    uint64_t dirty[STAGE_COUNT];
    uint64_t search; /* the last search for a loop that came here */
    struct roster_traits *next_to_search;
};

struct roster_actor {
    uint64_t handle, guid;
    const struct throng_class *cls;
    const bool *plain;              /* see struct catalogue_entry */
    struct roster_traits *traits;   /* or NULL */
    struct roster_bulk *bulk;       /* or NULL: see bulk.h */
    struct roster_family *family;   /* or NULL: see family.h */
    struct roster_initial *initial; /* or NULL: see initial.h */
    uint16_t class_number;
    uint8_t kind;     /* enum actor_kind */
    uint8_t hold;     /* enum roster_hold */
    bool is_arriving; /* with the hand-over that is being read */
    bool was_hidden;  /* from some client, so there may be an order */
    bool pinned;      /* something of it outlives it, as a call does, so its spawn must be sent */
    bool chained_to;  /* it has been a parent or an owner actor, so a loop could end here */
    struct roster_edit edits[STAGE_COUNT];
    uint8_t states[]; /* one for each stage */
};

struct roster_slot {
    struct roster_actor *actor; /* NULL: free */
    uint64_t generation;
    uint32_t next_free;
    uint32_t tenure; /* how often its actor had been handed over when it last came here */
};

struct roster_list {
    struct roster_actor **actors; /* with room for all, so that a change cannot fail */
    uint32_t count, capacity;
    size_t most_bytes; /* at least what their operations take */
};

/* All zero is an empty roster. */
struct roster {
    struct roster_slot *slots;
    uint32_t slot_count, slot_capacity;
    uint32_t first_free; /* if `population` is below `slot_count` */
    uint32_t population; /* with those whose destruction is not sent yet */
    struct roster_list changed[STAGE_COUNT];
    size_t extra_bytes; /* beyond the lists' `most_bytes`: items and initial values */
    uint64_t searches;
    uint64_t first_generation; /* of each slot */
    struct map by_guid;        /* to a slot */
    const struct throng_allocator *allocator;

    /*
     * Plain writes mark a slot and its group, and not the list, so that threads need no atomic
     * read-modify-write. A slot's mark has one writer: the thread that writes its actor.
     */
    bool *touched; /* in whole groups */
    uint32_t touched_capacity;
    atomic_bool touched_groups[MAX_HANDLES / TOUCH_GROUP];
};

/* NULL when out of memory. */
struct roster_actor *roster_spawn(struct roster *roster, const struct throng_class *cls,
                                  const bool *plain, uint16_t class_number, uint64_t owner);

/*
 * The same for one that the appliance has already, under a handle whose index is free. It has no
 * changes. Call roster_relink() before the next spawn.
 */
struct roster_actor *roster_adopt(struct roster *roster, uint64_t handle,
                                  const struct throng_class *cls, const bool *plain,
                                  uint16_t class_number, uint64_t owner);
void roster_relink(struct roster *roster);

/* The same under a new handle. */
struct roster_actor *roster_receive(struct roster *roster, const struct throng_class *cls,
                                    const bool *plain, uint16_t class_number, uint64_t owner);

/* For one without changes. A revived one is firm, and as a spawn starts. */
void roster_make_alias(struct roster *roster, struct roster_actor *actor);
void roster_revive(struct roster_actor *actor, uint64_t owner);

/* These two are false when out of memory. The first is no change either. */
bool roster_adopt_trait(struct roster *roster, struct roster_actor *actor, enum throng_trait trait,
                        uint64_t bits);
bool roster_set_guid(struct roster *roster, struct roster_actor *actor, uint64_t guid);

/* Forgets the actor and its changes. Its index is free for another. */
void roster_remove(struct roster *roster, struct roster_actor *actor);

/* The same for it and all that end with it. */
void roster_remove_family(struct roster *roster, struct roster_actor *root);
void roster_free(struct roster *roster);

/* Changes the draft, unless it has that value. False when out of memory. */
bool roster_set_trait(struct roster *roster, struct roster_actor *actor, enum throng_trait trait,
                      uint64_t bits);

/* Has a trait that was set sent again. */
void roster_repeat_trait(struct roster *roster, struct roster_actor *actor,
                         enum throng_trait trait);

/* Lists the actors that were touched. The list of drafts is complete only after this. */
void roster_gather(struct roster *roster);

/* Folds the drafts into what is held. Fleeting actors go. */
void roster_hold(struct roster *roster);

static inline struct roster_actor *roster_find(const struct roster *roster, uint64_t handle)
{
    uint32_t index = handle_index(handle);
    struct roster_actor *actor = index < roster->slot_count ? roster->slots[index].actor : NULL;
    return actor && actor->handle == handle ? actor : NULL;
}

static inline struct roster_actor *roster_find_guid(const struct roster *roster, uint64_t guid)
{
    uint32_t index = map_get(&roster->by_guid, guid);
    return index == MAP_NONE ? NULL : roster->slots[index].actor;
}

static inline bool roster_is_free(const struct roster *roster, uint32_t index)
{
    return index >= roster->slot_count || !roster->slots[index].actor;
}

/* A pass over many actors waits for memory unless it asks for them this far ahead. */
enum {
    ROSTER_AHEAD = 8
};

/* As far as the start of its states, if there is such a slot and it has an actor. */
ALWAYS_INLINE void roster_prefetch_slot(const struct roster *roster, uint32_t index)
{
    const struct roster_actor *actor =
        index < roster->slot_count ? roster->slots[index].actor : NULL;
    for (size_t at = 0; actor && at < sizeof *actor + CACHE_LINE_BYTES; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const uint8_t *)actor + at, 1);
}

static inline uint32_t roster_changes(const struct roster_actor *actor)
{
    return actor->edits[STAGE_DRAFT].changes | actor->edits[STAGE_HELD].changes;
}

static inline struct roster_actor *roster_find_living(const struct roster *roster, uint64_t handle)
{
    struct roster_actor *actor = roster_find(roster, handle);
    return actor && !actor->hold && !(roster_changes(actor) & CHANGE_DESTROY) ? actor : NULL;
}

/* One that a value may name: it lives, here or with another simulation. */
static inline struct roster_actor *roster_find_target(const struct roster *roster, uint64_t handle)
{
    struct roster_actor *actor = roster_find(roster, handle);
    return actor && !(roster_changes(actor) & CHANGE_DESTROY) ? actor : NULL;
}

/* By handle or by NetGUID. */
static inline struct roster_actor *roster_find_named(const struct roster *roster, uint64_t name)
{
    return is_handle(name) ? roster_find(roster, name) : roster_find_guid(roster, name);
}

/* A handle that was handed over, or a NetGUID that is not of this server's own actors. */
static inline bool roster_is_foreign(const struct roster *roster, uint64_t name)
{
    const struct roster_actor *actor = roster_find_named(roster, name);
    return actor ? actor->hold != HOLD_FIRM : name && !is_handle(name);
}

/* A guid_renamer: the handle of an actor that has one here, and else the name as it is. */
uint64_t roster_rename(const void *roster, uint64_t name);

static inline uint32_t *roster_tenure(const struct roster *roster, const struct roster_actor *actor)
{
    return &roster->slots[handle_index(actor->handle)].tenure;
}

/* It came and went unsent, and the appliance need never hear of it. */
static inline bool roster_is_fleeting(const struct roster_actor *actor)
{
    uint32_t changes = roster_changes(actor);
    return changes & CHANGE_DESTROY && changes & CHANGE_SPAWN && !actor->pinned;
}

static inline size_t roster_state_bytes(const struct throng_class *cls)
{
    return round_up(cls->state_size, STATE_BLOCK_BYTES);
}

static inline uint8_t *roster_state(struct roster_actor *actor, enum roster_stage stage)
{
    return actor->states + stage * roster_state_bytes(actor->cls);
}

static inline uint64_t roster_trait(const struct roster_actor *actor, enum throng_trait trait)
{
    return actor->traits ? actor->traits->values[STAGE_DRAFT][trait] : 0;
}

static inline uint32_t roster_dirty_words(const struct roster_actor *actor)
{
    return (actor->cls->property_count + 63) / 64;
}

static inline void roster_mark(struct roster *roster, struct roster_actor *actor,
                               enum roster_stage stage, uint32_t changes)
{
    struct roster_edit *edit = &actor->edits[stage];
    if (!edit->changes) {
        struct roster_list *list = &roster->changed[stage];
        edit->place = list->count;
        list->actors[list->count++] = actor;
        list->most_bytes += PLACE_BYTES + SET_OWNER_BYTES + WRITE_BYTES + FORCE_BYTES +
                            DESTROY_BYTES + actor->cls->property_count + actor->cls->state_size;
    }
    edit->changes |= changes;
}

/* Notes that the draft of this plain property has changed. */
static inline void roster_touch(struct roster *roster, struct roster_actor *actor, uint32_t number)
{
    uint32_t index = handle_index(actor->handle);
    actor->edits[STAGE_DRAFT].dirty[number / 64] |= bit_at(number % 64);
    roster->touched[index] = true;
    atomic_bool *group = &roster->touched_groups[index / TOUCH_GROUP];
    if (!atomic_load_explicit(group, memory_order_relaxed))
        atomic_store_explicit(group, true, memory_order_relaxed);
}

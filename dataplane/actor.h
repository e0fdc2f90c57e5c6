/* One actor in a snapshot: who may have it, which of its sections each gets, and their records. */
#pragma once

#include "dataplane/extras.h"
#include "protocol/payload.h"
#include "protocol/schema/class.h"

#define NO_ACTOR UINT32_MAX

/*
 * An actor's records are kept in *parts*: one for each section as it is now, and one more for each
 * of the two sections that a client can get as it was at the spawn.
 */
enum {
    PART_INITIAL_ONLY = CONDITION_COUNT,
    PART_INITIAL_OR_OWNER,
    PART_COUNT,
};

struct band {
    float beyond_squared;
    uint32_t period_ms;
};

/* A class with the model's defaults filled in. It lasts as long as the world. */
struct actor_class {
    struct throng_class *layout;
    uint64_t guid;
    uint32_t index;
    uint32_t linger_ms;
    float cull_distance;
    float priority;
    uint16_t section_set, part_set;
    uint16_t room; /* in bytes, for control to write one of its actors in */
    uint8_t tier;  /* of the spatial index */
    bool always_relevant, only_relevant_to_owner, temporary;
    bool has_bulk, has_assets;
    uint8_t band_count;
    uint32_t nearest;
    struct band bands[THRONG_MAX_BANDS];
};

/* An actor's traits, if it has any. Its links name actors that are alive in the same snapshot. */
struct rules {
    uint64_t groups, secret_groups;
    uint32_t space;
    uint32_t instigator; /* or NO_ACTOR */
    uint32_t leader;     /* whose answer it takes: its owner actor, its parent, or NO_ACTOR */
    float cull_distance;
    uint32_t linger_ms;
    bool hidden, autonomous, physics, custom;
    uint32_t hidden_from_count;
    uint64_t hidden_from[]; /* client ids, rising */
};

/* A part. A *version* is the frame of a change. */
struct encoded {
    uint64_t version;
    uint64_t since; /* the delta suits a copy from this frame or a later one */
    uint16_t at;    /* from the actor's start: the full record, and after it the delta */
    uint16_t full_size, delta_size;
};

struct actor {
    uint64_t guid;
    uint64_t owner; /* through its owner actors */
    uint64_t born;  /* a frame: what a shard knew of this index before it is of another actor */
    uint64_t ruled; /* the last frame that may have changed who is entitled to what */
    const struct actor_class *cls;
    const struct rules *rules;   /* or NULL */
    const struct extras *extras; /* or NULL */
    uint16_t size;
    uint16_t common;        /* the share of a bystander: a client with no part in it */
    struct encoded parts[]; /* those that its class has; the records follow */
};

/* The step from a subobject to its actor does not count. */
static inline unsigned actor_most_links(const struct actor *actor)
{
    return THRONG_MAX_LINKS + (actor->extras && actor->extras->outer);
}

static inline uint32_t actor_linger_ms(const struct actor *actor)
{
    return actor->rules ? actor->rules->linger_ms : actor->cls->linger_ms;
}

/*
 * A client's *share* of an actor is the set of sections that an open names, and this flag for an
 * owner's current values where others get those of the spawn.
 */
enum {
    SHARE_SECTIONS = SECTIONS_AUTONOMOUS - 1,
    SHARE_ON_WIRE = SHARE_SECTIONS | SECTIONS_AUTONOMOUS,
    SHARE_CURRENT = SECTIONS_AUTONOMOUS << 1,
};

static inline unsigned actor_share(const struct actor *actor, bool is_owner, uint64_t groups)
{
    const struct rules *rules = actor->rules;
    bool autonomous = is_owner && rules && rules->autonomous;
    unsigned share = 1U << THRONG_CONDITION_NONE | 1U << THRONG_CONDITION_INITIAL_ONLY |
                     1U << THRONG_CONDITION_INITIAL_OR_OWNER;
    share |= 1U << (is_owner ? THRONG_CONDITION_OWNER_ONLY : THRONG_CONDITION_SKIP_OWNER);
    share |=
        1U << (autonomous ? THRONG_CONDITION_AUTONOMOUS_ONLY : THRONG_CONDITION_SIMULATED_ONLY);
    share |= (unsigned)(!autonomous || rules->physics) << THRONG_CONDITION_SIMULATED_OR_PHYSICS;
    share |= (unsigned)(rules && rules->custom) << THRONG_CONDITION_CUSTOM;
    share |= (unsigned)(rules && rules->secret_groups & groups) << THRONG_CONDITION_GROUP_ONLY;
    share &= actor->cls->section_set;

    if (is_owner && share >> THRONG_CONDITION_INITIAL_OR_OWNER & 1)
        share |= SHARE_CURRENT;
    return autonomous ? share | SECTIONS_AUTONOMOUS : share;
}

static inline size_t actor_part_index(const struct actor_class *cls, uint64_t part)
{
    return count_bits(cls->part_set & (bit_at(part) - 1));
}

static inline bool share_is_initial(unsigned share, uint64_t section)
{
    return section == THRONG_CONDITION_INITIAL_ONLY ||
           (section == THRONG_CONDITION_INITIAL_OR_OWNER && !(share & SHARE_CURRENT));
}

/* The part that carries one section of a share. */
static inline const struct encoded *actor_part(const struct actor *actor, unsigned share,
                                               uint64_t section)
{
    if (share_is_initial(share, section))
        section += PART_INITIAL_ONLY - THRONG_CONDITION_INITIAL_ONLY;
    return &actor->parts[actor_part_index(actor->cls, section)];
}

static inline const uint8_t *actor_full_record(const struct actor *actor,
                                               const struct encoded *part)
{
    return (const uint8_t *)actor + part->at;
}

static inline const uint8_t *actor_delta_record(const struct actor *actor,
                                                const struct encoded *part)
{
    return actor_full_record(actor, part) + part->full_size;
}

/* A share's parts, taken together. */
struct summary {
    uint64_t version, since;
    size_t full_size, delta_size;
};

static inline struct summary actor_summarise(const struct actor *actor, unsigned share)
{
    struct summary sum = {0};
    FOR_EACH_BIT (section, share & SHARE_SECTIONS) {
        const struct encoded *part = actor_part(actor, share, section);
        sum.version = max_u64(sum.version, part->version);
        sum.since = max_u64(sum.since, part->since);
        sum.full_size += part->full_size;
        sum.delta_size += part->delta_size;
    }
    return sum;
}

static inline uint8_t *actor_put_deltas(const struct actor *actor, unsigned share, uint8_t *at)
{
    FOR_EACH_BIT (section, share & SHARE_SECTIONS) {
        const struct encoded *part = actor_part(actor, share, section);
        at = put_bytes(at, actor_delta_record(actor, part), part->delta_size);
    }
    return at;
}

/* The place in a rising list of ids where this one is, or would go. */
static inline uint32_t ids_search(const uint64_t *ids, uint32_t count, uint64_t id)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (ids[middle] < id)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* What the world keeps while somebody watches. See neighbours.h. */
#pragma once

#include "control/world/neighbours/atlas.h"
#include "control/world/neighbours/neighbours.h"
#include "control/world/parts.h"
#include "protocol/neighbours.h"

enum {
    MAX_ONLOOKERS = 64 /* a set of them is a word */
};

struct onlooker {
    const struct source *source;
    const struct neighbour_hooks *hooks;
    uint8_t seat; /* in the lookout */
    struct region regions[MAX_REGIONS];
    uint32_t region_count;

    struct byte_queue stale; /* of u32: the actors that may differ from their sketch, each once */
    struct buffer records;   /* between messages, at most a RESET and a LEAVE for each sketch */
    uint64_t classes_told[MAX_CLASSES / 64];
};

/* What is kept for each actor's index. The sets are of seats. */
struct watched {
    struct sketch *sketches; /* a list, with one for each of the holders */
    uint64_t holders;
    uint64_t stale_for;
    bool is_noted;
};

struct lookout {
    const struct world *world;
    struct onlooker *onlookers[MAX_ONLOOKERS];
    uint64_t seats; /* that are taken */
    struct watched *watched;
    uint32_t watched_capacity;
    struct indices noted; /* actors that may have changed or moved since the last review */
    struct indices found; /* scratch */
    struct atlas atlas;
};

static inline uint32_t entry_space(const struct entry *entry)
{
    return entry->actor->rules ? entry->actor->rules->space : 0;
}

static inline bool onlooker_has_sketch(const struct lookout *lookout,
                                       const struct onlooker *onlooker, uint32_t index)
{
    return lookout->watched[index].holders >> onlooker->seat & 1;
}

/* Whether an index has an actor that should be this onlooker's neighbour. */
static inline bool onlooker_wants(const struct lookout *lookout, const struct onlooker *onlooker,
                                  uint32_t index)
{
    const struct tracked *actor = &lookout->world->sequencer.actors[index];
    if (!actor->guid || actor->source == onlooker->source || tracked_is_level(actor))
        return false;
    const struct entry *entry = snapshot_entry(lookout->world->builder.draft.published, index);
    uint32_t space = entry_space(entry);
    for (uint32_t i = 0; i < onlooker->region_count; i++)
        if (region_has(&onlooker->regions[i], space, &entry->place))
            return true;
    return false;
}

static inline void onlooker_doubt(struct lookout *lookout, struct onlooker *onlooker,
                                  uint32_t index)
{
    uint64_t *stale_for = &lookout->watched[index].stale_for;
    if (*stale_for >> onlooker->seat & 1)
        return;
    *stale_for |= bit_at(onlooker->seat);
    struct buffer *stale = &onlooker->stale.buffer;
    buffer_advance(stale, put_u32(must_have(buffer_reserve(stale, sizeof index)), index));
}

/* lookout.c */

/* Files the actors that were noted, and has each onlooker doubt those that concern it. */
void lookout_review(struct lookout *lookout);

/* sketch.c. All but the last add to the onlooker's records. */

void sketches_reset(struct onlooker *onlooker);

/* Makes or mends the sketch. False if so many items differ that some are left for another time. */
bool sketch_draw(struct lookout *lookout, struct onlooker *onlooker, uint32_t index);

/* For these two, it must have a sketch. */
void sketch_withdraw(struct lookout *lookout, struct onlooker *onlooker, uint32_t index,
                     enum departure why);
void sketch_free(struct lookout *lookout, const struct onlooker *onlooker, uint32_t index);

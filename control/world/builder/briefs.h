/* Writing an actor's brief, and while they are made its deep one. */
#pragma once

#include "control/world/builder/changelist.h"
#include "protocol/base/bits.h"

/* No delta may reach back past this frame. */
static inline uint64_t brief_floor(const struct actor *actor)
{
    return max_u64(actor->ruled, actor->extras ? actor->extras->changed : 0);
}

/* Writes all but the delta, from the summary of the common share. Returns whether that fits. */
static inline bool brief_describe(struct brief *brief, const struct actor *actor,
                                  struct summary common)
{
    uint64_t floor = brief_floor(actor), version = max_u64(common.version, floor);
    bool fits = common.delta_size <= sizeof brief->delta && !actor->cls->band_count;
    brief->version = (uint32_t)version;
    brief->delta_size = fits ? (uint8_t)common.delta_size : 0;
    brief->reach = fits ? (uint8_t)min_u64(version - max_u64(common.since, floor), UINT8_MAX) : 0;
    return fits;
}

void brief_write(struct brief *brief, const struct actor *actor);

/* The same for a compact actor, whose delta was just written and so has slack after it. */
static inline void brief_write_compact(struct brief *brief, const struct actor *actor)
{
    const struct encoded *part = actor->parts;
    const uint8_t *delta = actor_delta_record(actor, part);
    struct summary common = {part->version, part->since, .delta_size = part->delta_size};
    if (!brief_describe(brief, actor, common))
        return;
    memcpy(brief->delta, delta, BIT_WRITER_SLACK_BYTES);
    if (common.delta_size > BIT_WRITER_SLACK_BYTES)
        memcpy(brief->delta, delta, sizeof brief->delta);
}

/* Without a changelist it reaches nothing, which loses nothing unless a property has changed. */
void brief_write_deep(struct brief *deep, const struct brief *ordinary, const struct actor *actor,
                      const struct changelist *changelist);

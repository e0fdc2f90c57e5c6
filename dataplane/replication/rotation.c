#include "dataplane/replication/rotation.h"

#include "dataplane/replication/radix.h"

enum {
    /* A sort moves ticks by up to a pass, so it is done seldom, and only where it pays. */
    LEAST_TO_SORT = 1024,
    LEAST_PASSES_PER_SORT = 16,
    MOST_PASSES_PER_SORT = 512,
};

void rotation_init(struct rotation *rotation, uint32_t capacity, uint64_t tick_us,
                   struct arena *arena)
{
    *rotation =
        (struct rotation){.slots = arena_take(arena, capacity, sizeof *rotation->slots),
                          .sorting = arena_take(arena, 2UL * capacity, sizeof *rotation->sorting),
                          .tick_us = tick_us};
}

/*
 * After one late commit from a source at exactly our rate, every later frame would wait for its
 * turn. So while no frame is skipped, turns come a little sooner, until the wait is gone.
 *
 * Where several sources commit, one whose commits come just as a pass starts would have none in
 * one pass and two in the next. So turns come a little later, until they are in a lull.
 */
static uint64_t next_turn_in_us(const struct rotation *rotation, const struct timeline *timeline,
                                uint64_t now_us)
{
    uint64_t tick_us = rotation->tick_us;
    if (timeline->newest == rotation->frame + 1)
        return tick_us - tick_us / 64;
    bool is_close = timeline_age_us(timeline, timeline->newest, now_us) < tick_us / 16;
    bool has_lull = timeline_longest_lull_us(timeline, rotation->frame) > tick_us / 4;
    return is_close && has_lull ? tick_us + tick_us / 64 : tick_us;
}

bool rotation_is_due(struct rotation *rotation, const struct timeline *timeline, uint64_t now_us)
{
    uint64_t tick_us = rotation->tick_us, frame = timeline->newest;
    if (frame == rotation->frame) {
        if (now_us < rotation->timer_us)
            return false;
        rotation->timer_us = now_us + tick_us;
        return true;
    }

    /* Commits jitter, so a pass may take its turn up to half a tick early. */
    if (now_us + tick_us / 2 < rotation->turn_us)
        return false;
    rotation->turn_us =
        max_u64(rotation->turn_us, now_us) + next_turn_in_us(rotation, timeline, now_us);
    rotation->timer_us = now_us + 2 * tick_us;
    rotation->frame = frame;
    return true;
}

void rotation_begin(struct rotation *rotation, uint32_t quota)
{
    rotation->pass++;
    rotation->length = rotation->count;
    rotation->visited = 0;
    rotation->quota = quota;
}

void rotation_finish(struct rotation *rotation)
{
    if (rotation->length)
        rotation->first = (rotation->first + rotation->quota) % rotation->length;
}

void rotation_prune(struct rotation *rotation, bool (*leaves)(void *context, uint32_t slot),
                    void *context)
{
    uint32_t kept = 0, first = 0;
    for (uint32_t at = 0; at < rotation->count; at++) {
        if (at == rotation->first)
            first = kept;
        if (!leaves(context, rotation->slots[at]))
            rotation->slots[kept++] = rotation->slots[at];
    }
    rotation->count = kept;
    rotation->first = first < kept ? first : 0;
}

void rotation_tidy(struct rotation *rotation, uint32_t (*key_of)(void *context, uint32_t slot),
                   void *context)
{
    uint64_t passes = rotation->pass - rotation->sorted_pass;
    bool is_throttled = rotation->quota < rotation->length; /* then the order is a queue */
    if (rotation->count < LEAST_TO_SORT || is_throttled ||
        passes < (rotation->unsorted > rotation->count / 8 ? LEAST_PASSES_PER_SORT
                                                           : MOST_PASSES_PER_SORT))
        return;
    for (uint32_t at = 0; at < rotation->count; at++)
        rotation->sorting[at] =
            radix_entry(key_of(context, rotation->slots[at]), rotation->slots[at]);
    const uint64_t *sorted = radix_sort(rotation->sorting, rotation->count, sizeof(uint32_t));
    for (uint32_t at = 0; at < rotation->count; at++)
        rotation->slots[at] = (uint32_t)sorted[at];
    rotation->first = rotation->unsorted = 0;
    rotation->sorted_pass = rotation->pass;
}

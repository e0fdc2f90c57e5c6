/* A whole scan: every actor that may be relevant gets a mark, which its channel then takes. */
#include "dataplane/replication/channels/lanes.h"
#include "dataplane/replication/relevancy/scan.h"

enum {
    NEWCOMERS_AHEAD = 8
};

/* Takes the marks of the block's actors, so that only newcomers keep theirs. */
FOR_EACH_CPU static void review(struct tick *tick, struct block *block)
{
    uint8_t *marks = tick->replicator->marks, taken[BLOCK_SLOTS] = {0};
    uint32_t held[BLOCK_SLOTS], *end = held;
    /* A destroyed actor's index may be a newcomer's, which need not wait for this close. */
    FOR_EACH_BIT (lane, block->closing & ~block->destroyed)
        if (marks[block->actors[lane]] && !channel_actor(tick, block, lane))
            block->destroyed |= bit_at(lane);
    FOR_EACH_BIT (lane, block->used & ~block->destroyed) {
        *end = block->actors[lane];
        taken[lane] = marks[*end++];
    }
    mark(marks, held, end, 0);
    uint64_t found = lanes_marked(taken, MARK_FOUND_BIT);
    /* Such an actor can be opened again as soon as its close is acked. */
    tick->recipient->must_scan |= (found & block->closing) != 0;
    scan_follow(tick, block,
                (struct sighting){block->used, found, lanes_marked(taken, MARK_NEAR_BIT),
                                  lanes_marked(taken, MARK_RESTING_BIT)});
    if (!block_is_ordinary(block) && (tick->rejudges || tick_crowd_is_ruled(tick)))
        crowd_judge(tick, block, block->used);
}

/* Keeps, once each, those that still have a mark and pass rule 0. The others lose their marks. */
static uint32_t keep_newcomers(const struct tick *tick, const uint32_t *end)
{
    uint8_t *marks = tick->replicator->marks;
    uint32_t *actors = tick->replicator->found, count = 0;
    for (const uint32_t *actor = actors; actor < end; actor++) {
        uint8_t how = marks[*actor];
        if (LIKELY(!how) || how >> MARK_LISTED_BIT & 1)
            continue;
        bool kept = scan_admits(tick, *actor, how);
        marks[*actor] = kept ? how | 1U << MARK_LISTED_BIT : 0;
        if (kept)
            actors[count++] = *actor;
    }
    return count;
}

/* Returns how many got a channel. */
static uint32_t open_channels(struct tick *tick, uint32_t *actors, uint32_t count)
{
    struct replicator *replicator = tick->replicator;
    bool crowds = false;
    for (uint32_t i = 0; i < count; i++)
        crowds |= snapshot_entry(tick->snapshot, actors[i])->crowds;
    uint32_t room = channels_room(&tick->recipient->channels, &replicator->blocks, crowds);
    if (UNLIKELY(count > room))
        priority_select(tick, actors, count, room);
    uint32_t opened = 0;
    for (uint32_t i = 0; i < count && opened < room; i++) {
        if (i + NEWCOMERS_AHEAD < count)
            channels_prefetch(&tick->recipient->channels, &replicator->blocks,
                              actors[i + NEWCOMERS_AHEAD]);
        opened += scan_open(tick, actors[i], replicator->marks[actors[i]], count <= BLOCK_SLOTS);
    }
    counter_add(replicator->counters, COUNTER_CHANNELS_REFUSED, count - opened);
    return opened;
}

void scan_whole(struct tick *tick)
{
    struct replicator *replicator = tick->replicator;
    const uint32_t *end = find_relevant(tick);
    for (uint32_t number = 0; number < tick->recipient->channels.block_count; number++)
        if (tick_block(tick, number)->used)
            review(tick, tick_block(tick, number));

    uint32_t count = keep_newcomers(tick, end);
    tick->recipient->has_all =
        !tick->waits && (!count || open_channels(tick, replicator->found, count) == count);
    mark(replicator->marks, replicator->found, replicator->found + count, 0);
    counter_add(replicator->counters, COUNTER_WHOLE_SCANS, 1);
}

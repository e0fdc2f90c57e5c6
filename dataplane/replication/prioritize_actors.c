/*
 * PrioritizeActors: what a connection is due, and in what order.
 *
 * Most of it is short deltas, which are copied as they are found. Usually everything fits, and then
 * nothing is ranked.
 */
#include "dataplane/replication/radix.h"
#include "dataplane/replication/stages.h"

void prioritize_lanes(struct tick *tick, struct block *block, uint64_t lanes)
{
    FOR_EACH_BIT (lane, lanes) {
        struct item *item = &tick->replicator->items[tick->item_count];
        if (replicate_actor_assess(tick, block, lane, item)) {
            tick->item_count++;
            tick->due_bytes += item->size;
            if (item->type == MESSAGE_OPEN)
                tick->due_bytes += package_map_most_bytes(
                    &tick->recipient->package_map,
                    snapshot_actor(tick->snapshot, block->actors[lane])->cls);
        }
    }
}

/* Copies a block's short deltas, and returns the lanes that need a closer look. */
static uint64_t collect_run(struct tick *tick, struct block *block, uint8_t **deltas)
{
    uint64_t awake = block->used & ~block->closing & ~block->asleep;
    uint64_t special = tick->rejudges ? awake : awake & (block->opening | block->uncommon);
    FOR_EACH_BIT (lane, special)
        prefetch(snapshot_entry(tick->snapshot, block->actors[lane]));
    if (awake == special)
        return special | block->pending;

    struct run *run = &tick->replicator->runs[tick->run_count];
    *run = (struct run){block, .deltas = *deltas};
    special |= replicate_properties(tick, awake & ~special, run);
    special |= block->pending & ~run->lanes;
    if (run->lanes) {
        tick->run_count++;
        tick->due_bytes += RUN_HEADER_BYTES + run->size;
        *deltas += run->size;
    }
    return special;
}

static void load_actors(const struct tick *tick, const struct block *block, uint64_t lanes)
{
    FOR_EACH_BIT (lane, lanes & ~block->closing)
        prefetch_bytes(snapshot_actor(tick->snapshot, block->actors[lane]), 2 * CACHE_LINE_BYTES);
}

static void collect(struct tick *tick)
{
    const struct channels *channels = &tick->recipient->channels;
    uint8_t *deltas = tick->replicator->deltas;
    uint64_t special[MAX_BLOCKS];

    /* Each step in turn for all, so that the actors of the opens have time to load. */
    FOR_EACH_ORDINARY_BLOCK (number, channels)
        special[number] = collect_run(tick, tick_block(tick, number), &deltas);
    FOR_EACH_ORDINARY_BLOCK (number, channels)
        load_actors(tick, tick_block(tick, number), special[number]);
    FOR_EACH_ORDINARY_BLOCK (number, channels) {
        struct block *block = tick_block(tick, number);
        if (special[number])
            prioritize_lanes(tick, block, special[number]);
        if (block->asleep != block->resting)
            block->asleep = block->resting;
    }
    if (UNLIKELY(channels->front_ids[0]))
        crowd_prepare(tick);
    tick->recipient->served_frame = tick->snapshot->frame;
}

/* Any two packets in a row hold more than one could, which bounds how many there are. */
static bool all_fits(const struct tick *tick)
{
    size_t packets = tick->due_bytes <= PARCEL_BYTES ? 1 : 2 * tick->due_bytes / PARCEL_BYTES + 1;
    size_t slips = packets + (tick->run_count + tick->item_count) / NOTES_PER_SLIP;
    size_t bytes = tick->due_bytes + packets * (parcel_overhead(tick) + MOST_HEAD_BYTES);
    if (UNLIKELY(tick->recipient->channels.crowd_count) && tick->recipient->crowd.is_short)
        bytes = 2 * tick->due_bytes + crowd_front_bytes(tick);
    return bytes <= budget_bytes(&tick->recipient->budget) && packets <= MOST_PARCELS &&
           slips <= flight_room(&tick->recipient->flight, &tick->replicator->slips);
}

/* Never too little: what was chosen must fit, or the last lanes would always be the ones left. */
static uint16_t delta_size_at_most(const struct tick *tick, const struct block *block,
                                   uint64_t lane)
{
    const struct brief *brief = snapshot_brief(tick->snapshot, block->actors[lane]);
    uint32_t behind = brief->version - shared_get(&block->acked, block->own_acked, lane);
    return brief->reach >= behind ? brief->delta_size : BRIEF_DELTA_BYTES;
}

/* Each run is left empty, for the lanes that are chosen. */
static void break_up_runs(struct tick *tick)
{
    for (uint32_t i = 0; i < tick->run_count; i++) {
        struct run *run = &tick->replicator->runs[i];
        FOR_EACH_BIT (lane, run->lanes)
            tick->replicator->items[tick->item_count++] =
                (struct item){run->block, delta_size_at_most(tick, run->block, lane), (uint8_t)lane,
                              MESSAGE_DELTA_MAP, .run = (uint16_t)i};
        run->lanes = 0;
    }
}

static uint16_t urgency_of(const struct tick *tick, const struct gaze *gaze,
                           const struct item *item)
{
    /* A close is short, and what it ends may be something that the client must not keep. */
    if (item->type == MESSAGE_CLOSE)
        return UINT16_MAX;
    const struct replicator *replicator = tick->replicator;
    uint32_t waited_ms =
        block_is_ordinary(item->block)
            ? tick_waited_ms(tick, item->block, item->lane)
            : replicator->spawn_wait_ms + crowd_waited_ms(tick, item->block, item->lane);
    return priority_rank(priority_of(gaze, tick->snapshot, item_actor(item), waited_ms));
}

static void rank(struct tick *tick)
{
    struct replicator *replicator = tick->replicator;
    struct gaze gaze = gaze_of(&replicator->weights, &tick->viewer);
    for (uint32_t i = 0; i < tick->item_count; i++)
        replicator->ranks[i] =
            radix_entry(UINT16_MAX - urgency_of(tick, &gaze, &replicator->items[i]), i);
    tick->order = radix_sort(replicator->ranks, tick->item_count, sizeof(uint16_t));
}

void prioritize_actors(struct tick *tick)
{
    collect(tick);
    if (LIKELY(!tick->due_bytes || all_fits(tick)))
        return;
    break_up_runs(tick);
    rank(tick);
}

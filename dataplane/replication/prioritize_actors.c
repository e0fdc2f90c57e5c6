/*
 * PrioritizeActors: what a connection is due, and in what order.
 *
 * Most of it is short deltas, which are copied as they are found. Usually everything fits, and then
 * nothing is ranked.
 */
#include "dataplane/replication/radix.h"
#include "dataplane/replication/stages.h"

static void assess(struct tick *tick, struct block *block, uint64_t lanes)
{
    FOR_EACH_BIT (lane, lanes) {
        struct item *item = &tick->driver->items[tick->item_count];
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
        prefetch_bytes(snapshot_actor(tick->snapshot, block->actors[lane]), 2 * CACHE_LINE_BYTES);
    if (awake == special)
        return special | block->pending;

    struct run *run = &tick->driver->runs[tick->run_count];
    special |= replicate_properties(tick, block, awake & ~special, *deltas, run);
    special |= block->pending & ~run->lanes;
    block->pending |= run->lanes;
    if (run->lanes) {
        tick->run_count++;
        tick->due_bytes += RUN_HEADER_BYTES + run->size;
        *deltas += run->size;
    }
    return special;
}

static void collect(struct tick *tick)
{
    uint32_t count = tick->recipient->channels.block_count;
    uint8_t *deltas = tick->driver->deltas;
    uint64_t special[MAX_BLOCKS];

    /* The resting blocks tend to be last, and their opens the longest to load. */
    for (uint32_t number = count; number--;)
        special[number] = collect_run(tick, tick_block(tick, number), &deltas);
    for (uint32_t number = 0; number < count; number++) {
        struct block *block = tick_block(tick, number);
        assess(tick, block, special[number]);
        if (block->used)
            block->asleep = block->resting;
    }
    tick->recipient->served_frame = tick->snapshot->frame;
}

/* Any two packets in a row hold more than one could, which bounds how many there are. */
static bool all_fits(const struct tick *tick)
{
    size_t packets = tick->due_bytes <= PARCEL_BYTES ? 1 : 2 * tick->due_bytes / PARCEL_BYTES + 1;
    size_t slips = packets + (tick->run_count + tick->item_count) / NOTES_PER_SLIP;
    size_t bytes = tick->due_bytes + packets * (parcel_overhead(tick) + MAX_VARINT_BYTES);
    return bytes <= budget_bytes(&tick->recipient->budget) && packets <= MOST_PARCELS &&
           slips <= flight_room(&tick->recipient->flight, &tick->driver->slips);
}

static void break_up_runs(struct tick *tick)
{
    for (uint32_t i = 0; i < tick->run_count; i++)
        assess(tick, tick->driver->runs[i].block, tick->driver->runs[i].lanes);
    tick->run_count = 0;
}

static uint16_t urgency_of(const struct tick *tick, const struct gaze *gaze,
                           const struct item *item)
{
    /* A close is short, and what it ends may be something that the client must not keep. */
    if (item->type == MESSAGE_CLOSE)
        return UINT16_MAX;
    const struct block *block = item->block;
    uint32_t waited_ms = tick->now_ms - shared_get(&block->sent_ms, block->own_sent_ms, item->lane);
    if (!item->in_rotation)
        return priority_rank(priority_of(gaze, tick->snapshot, item_actor(item), waited_ms));
    float priority = snapshot_actor(tick->snapshot, item_actor(item))->cls->priority;
    return priority_rank(priority * ((float)waited_ms / 1000) *
                         (item->is_nearest ? gaze->weights->nearest : 1));
}

/* Sorts by class and then by distance, so that each class's nearest lead its part of the list. */
static void find_nearest(struct tick *tick)
{
    struct item *items = tick->driver->items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < tick->item_count; i++) {
        if (!items[i].in_rotation)
            continue;
        const struct entry *entry = snapshot_entry(tick->snapshot, item_actor(&items[i]));
        uint32_t distance;
        memcpy(&distance, &(float){viewer_distance(&tick->viewer, &entry->place)}, sizeof distance);
        tick->driver->ranks[count++] =
            radix_entry(entry->actor->cls->index << 20 | (distance & INT32_MAX) >> 11, i);
    }
    if (!count)
        return;

    const uint64_t *sorted = radix_sort(tick->driver->ranks, count, sizeof(uint32_t));
    for (uint32_t i = 0, first = 0; i < count; i++) {
        struct item *item = &items[(uint32_t)sorted[i]];
        first = sorted[i] >> 52 == sorted[first] >> 52 ? first : i;
        item->is_nearest =
            i - first < snapshot_actor(tick->snapshot, item_actor(item))->cls->nearest;
    }
}

static void rank(struct tick *tick)
{
    struct driver *driver = tick->driver;
    struct gaze gaze = gaze_of(&driver->weights, &tick->viewer);
    find_nearest(tick);
    for (uint32_t i = 0; i < tick->item_count; i++)
        driver->ranks[i] = radix_entry(UINT16_MAX - urgency_of(tick, &gaze, &driver->items[i]), i);
    tick->order = radix_sort(driver->ranks, tick->item_count, sizeof(uint16_t));
}

void prioritize_actors(struct tick *tick)
{
    collect(tick);
    if (LIKELY(!tick->due_bytes || all_fits(tick)))
        return;
    break_up_runs(tick);
    rank(tick);
}

/*
 * PrioritizeActors: what a connection is due, and in what order.
 *
 * Most of it is short deltas, which are copied as they are found. Usually everything fits, and then
 * nothing is ranked.
 */
#include "dataplane/replication/stages.h"

static void assess(struct tick *tick, struct block *block, uint64_t lanes)
{
    FOR_EACH_BIT (lane, lanes) {
        struct item *item = &tick->driver->items[tick->item_count];
        if (replicate_actor_assess(tick, block, lane, item)) {
            tick->item_count++;
            tick->due_bytes += item->size;
        }
    }
}

static void collect(struct tick *tick)
{
    uint8_t *deltas = tick->driver->deltas;
    for (uint32_t number = 0; number < tick->recipient->channels.block_count; number++) {
        struct block *block = tick_block(tick, number);
        uint64_t awake = block->used & ~block->closing & ~block->asleep;
        uint64_t special = awake & (block->opening | block->owners);
        if (!(awake | block->pending))
            continue;

        struct run *run = &tick->driver->runs[tick->run_count];
        special |= replicate_properties(tick, block, awake & ~special, deltas, run);
        if (run->lanes) {
            tick->run_count++;
            tick->due_bytes += RUN_HEADER_BYTES + run->size;
            deltas += run->size;
        }
        assess(tick, block, special | (block->pending & ~run->lanes));
        block->pending |= run->lanes;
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

/* One pass of a radix sort, which is stable: highest first, by one byte of the rank. */
static void sort_by_byte(const struct item *from, struct item *to, uint32_t count, unsigned shift)
{
    uint32_t starts[257] = {0};
    for (uint32_t i = 0; i < count; i++)
        starts[256 - (from[i].rank >> shift & 0xff)]++;
    for (size_t bucket = 1; bucket < COUNT_OF(starts); bucket++)
        starts[bucket] += starts[bucket - 1];
    for (uint32_t i = 0; i < count; i++)
        to[starts[255 - (from[i].rank >> shift & 0xff)]++] = from[i];
}

static void rank(struct tick *tick)
{
    struct driver *driver = tick->driver;
    struct gaze gaze = gaze_of(&driver->weights, &tick->viewer);

    for (struct item *item = driver->items; item < driver->items + tick->item_count; item++) {
        const struct block *block = item->block;
        uint32_t sent_ms = shared_get(&block->sent_ms, block->own_sent_ms, item->lane);
        /* A close is short, and what it ends may be something that the client must not keep. */
        item->rank =
            item->type == MESSAGE_CLOSE
                ? UINT16_MAX
                : priority_rank(priority_of(&gaze, tick->snapshot, block->actors[item->lane],
                                            tick->now_ms - sent_ms));
    }
    sort_by_byte(driver->items, driver->ranked, tick->item_count, 0);
    sort_by_byte(driver->ranked, driver->items, tick->item_count, 8);
}

void prioritize_actors(struct tick *tick)
{
    collect(tick);
    if (LIKELY(!tick->due_bytes || all_fits(tick)))
        return;
    break_up_runs(tick);
    rank(tick);
}

/* The round: a cursor over a crowd's blocks, or its fronts, that sends as far as there is room. */
#include "dataplane/replication/lanes.h"
#include "dataplane/replication/stages.h"

enum {
    /* Credit is saved, rather than spent on a further packet that would hold less. */
    LEAST_FURTHER_BYTES = PARCEL_BYTES / 4
};

/* One block ----------------------------------------------------------------------------------- */

static size_t room_for_a_run(const struct tick *tick)
{
    const struct parcel *parcel = &tick->driver->parcel;
    size_t least = RUN_HEADER_BYTES + FRONT_SLOT_BYTES + BRIEF_DELTA_BYTES;
    if (parcel_has_room(parcel, least))
        return (size_t)(parcel->end - parcel->at) - RUN_HEADER_BYTES;
    size_t credit = parcel_credit(tick);
    size_t overhead = parcel_overhead(tick) + tag_size(tick->snapshot->frame);
    if (credit < overhead + (parcel->packet ? LEAST_FURTHER_BYTES : least))
        return 0;
    return min_u64(credit - overhead, PARCEL_BYTES) - RUN_HEADER_BYTES;
}

/*
 * Takes from `lanes` as many as are sure to fit, again and again, and sends them as one run. False
 * if that ends at one that is due, with nothing sent.
 */
static bool send_run(struct tick *tick, struct block *block, uint64_t *lanes, uint64_t *unfit)
{
    size_t room = room_for_a_run(tick),
           slot_size = block->kind == BLOCK_FRONT ? FRONT_SLOT_BYTES : 0;
    struct run run = {block, .deltas = tick->driver->round_deltas};
    while (*lanes) {
        size_t used = run.size + slot_size * count_bits(run.lanes);
        size_t left = room - min_u64(used, room);
        size_t count =
            slot_size ? left / (BRIEF_DELTA_BYTES + FRONT_SLOT_BYTES) : left / BRIEF_DELTA_BYTES;
        if (!count && run.lanes)
            break;
        uint64_t some = lanes_first(*lanes, max_u64(count, 1));
        *unfit |= replicate_properties(tick, some, &run);
        *lanes &= ~some;
    }
    if (!run.lanes || (room && send_properties(tick, &run)))
        return true;
    *lanes |= run.lanes;
    return false;
}

/* A packet may name a slot only once. */
static uint64_t sent_otherwise(const struct tick *tick, const struct block *block)
{
    return block->kind == BLOCK_FRONT ? 0
                                      : front_covers(tick, block) | crowd_urgent_opens(tick, block);
}

static bool send_channel(struct tick *tick, struct block *block, uint64_t lane)
{
    struct channel channel = {block, lane};
    if (block->kind == BLOCK_FRONT) {
        block->uncommon |= bit_at(lane);
        channel = tick_channel(tick, tick_annex(tick, block)->slots[lane]);
        if (crowd_urgent_opens(tick, channel.block) >> channel.lane & 1)
            return true;
    }
    struct item item;
    return !replicate_actor_assess(tick, channel.block, channel.lane, &item) ||
           replicate_actor(tick, &item);
}

/* Returns the lanes that there was no room for. */
static uint64_t send_lanes(struct tick *tick, struct block *block, uint64_t lanes)
{
    uint64_t special = lanes & (block->opening | block->uncommon);
    for (lanes &= ~special; lanes;)
        if (!send_run(tick, block, &lanes, &special))
            return lanes | special;
    for (; special; special &= special - 1)
        if (!send_channel(tick, block, (unsigned)__builtin_ctzll(special)))
            break;
    return special;
}

static uint64_t awake_lanes(struct tick *tick, struct block *block)
{
    if (block->kind == BLOCK_FRONT)
        front_follow(tick, block);
    return block->used & ~block->closing & (~block->asleep | block->pending);
}

/* A lane that it does not get to, or passes over, may have changed: that is left to its next look.
 */
static uint64_t visit(struct tick *tick, struct block *block, uint64_t passed_over)
{
    uint64_t awake = awake_lanes(tick, block);
    passed_over |= sent_otherwise(tick, block);
    uint64_t left = send_lanes(tick, block, awake & ~passed_over);
    block->pending |= (left | (awake & passed_over)) & block->used & ~block->closing;
    block->asleep = block->resting & ~block->lingering & ~block->pending;
    block->visited = (uint32_t)tick->snapshot->frame;
    return left;
}

/* All of them --------------------------------------------------------------------------------- */

/* The first from `*number` on, or NULL. */
static struct block *block_from(const struct tick *tick, bool fronts, uint32_t *number)
{
    const struct channels *channels = &tick->recipient->channels;
    if (fronts)
        return *number < MAX_FRONTS && channels->front_ids[*number]
                   ? pool_block(&tick->driver->blocks, channels->front_ids[*number])
                   : NULL;
    *number = channels_next(channels, channels->crowds, true, *number);
    return *number < channels->block_count ? tick_block(tick, *number) : NULL;
}

static bool go_round(struct tick *tick, bool fronts, struct cursor *cursor)
{
    uint64_t resumed = cursor->left;
    struct block *block = resumed ? block_from(tick, fronts, &cursor->number) : NULL;
    if (block &&
        (cursor->left = send_lanes(
             tick, block, resumed & awake_lanes(tick, block) & ~sent_otherwise(tick, block))))
        return false;
    uint32_t first = cursor->number + (block != NULL);

    /* From there to the end, and then from the start up to there. */
    for (uint32_t lap = 0, number = first; lap < 2; lap++, number = 0) {
        for (struct block *next;
             (next = block_from(tick, fronts, &number)) && (!lap || number < first); number++) {
            *cursor = (struct cursor){visit(tick, next, next == block ? resumed : 0), number};
            if (cursor->left)
                return false;
        }
    }
    *cursor = (struct cursor){0};
    return true;
}

bool round_send(struct tick *tick)
{
    return go_round(tick, false, &tick->recipient->crowd.round);
}

bool round_send_front(struct tick *tick)
{
    struct crowd *crowd = &tick->recipient->crowd;
    return !crowd->is_short || go_round(tick, true, &crowd->front);
}

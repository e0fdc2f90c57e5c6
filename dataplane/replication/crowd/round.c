/* The round: a cursor over a crowd's blocks, or its fronts, that sends as far as there is room. */
#include "dataplane/replication/stages.h"

/* One block ----------------------------------------------------------------------------------- */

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
    lanes &= ~special;
    if (!send_deltas(tick, block, &lanes, &special))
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
        return front_at(tick, *number);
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

void round_prefetch(const struct tick *tick)
{
    enum {
        ROUND_BLOCKS = 3
    };
    uint32_t count = tick->recipient->channels.block_count,
             number = tick->recipient->crowd.round.number;
    for (uint32_t i = 0; i < min_u64(ROUND_BLOCKS, count); i++, number++)
        prefetch_bytes(tick_block(tick, number < count ? number : number % count),
                       sizeof(struct block));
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

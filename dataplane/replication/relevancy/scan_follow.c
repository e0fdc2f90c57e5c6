/* What either kind of scan does about an actor that it has found, or has not. */
#include "dataplane/replication/relevancy/scan.h"

/* A temporary actor's channel stays, so that it is not sent a second time. */
static void lose(struct tick *tick, struct block *block, uint64_t lane)
{
    const struct actor *actor = channel_actor(tick, block, lane);
    if (UNLIKELY(actor && actor->cls->temporary) && block->announced >> lane & 1)
        linger_begin(tick, block, lane);
    else
        tick_close(tick, block, lane, !actor);
}

/*
 * Only an actor that the client has, and that was in range, may linger. If it lost an entitlement
 * as well, then it has been ruled anew, and ReplicateActor closes it in this same tick.
 */
void scan_follow(struct tick *tick, struct block *block, struct sighting sighting)
{
    uint64_t lost = sighting.lanes & ~block->closing & ~sighting.found & ~block->lingering;
    uint64_t leaving = lost & block->near & block->announced;
    block->lingering &= ~sighting.found;
    FOR_EACH_BIT (lane, leaving)
        linger_begin(tick, block, lane);
    FOR_EACH_BIT (lane, lost & ~leaving)
        lose(tick, block, lane);

    block->near = (block->near & ~sighting.lanes) | (sighting.near & ~block->closing);
    block->resting &= ~sighting.lanes | block->lingering;
    block->resting |= sighting.resting & ~block->closing;
    block->asleep &= block->resting;
    if (!block_is_ordinary(block))
        block->asleep &= ~block->lingering;
}

bool scan_admits(const struct tick *tick, uint32_t actor, uint8_t how)
{
    return !tick->snapshot->has_traits ||
           verdict_admits(relevancy_entitlement(tick->snapshot, &tick->viewer, actor),
                          how >> MARK_NEAR_BIT & 1);
}

bool scan_open(struct tick *tick, uint32_t actor, uint8_t how, bool is_urgent)
{
    struct replicator *replicator = tick->replicator;
    const struct entry *entry = snapshot_entry(tick->snapshot, actor);
    bool rests = how >> MARK_RESTING_BIT & 1;
    enum block_kind kind = entry->is_lean  ? BLOCK_LEAN
                           : entry->crowds ? BLOCK_CROWD
                           : rests         ? BLOCK_RESTING
                                           : BLOCK_MOVING;
    struct channel channel =
        channel_open(&tick->recipient->channels, &replicator->blocks, kind, actor,
                     tick->snapshot->frame, tick->now_ms - replicator->spawn_wait_ms);
    if (UNLIKELY(!channel.block))
        return false;
    channel.block->near |= (uint64_t)(how >> MARK_NEAR_BIT & 1) << channel.lane;
    channel.block->resting |= (uint64_t)rests << channel.lane;
    if (!block_is_ordinary(channel.block) && is_urgent && tick->recipient->crowd.is_short)
        crowd_upset(tick, channel.block, channel.lane);
    return true;
}

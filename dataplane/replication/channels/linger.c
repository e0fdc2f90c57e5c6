#include "dataplane/replication/channels/linger.h"

#include "dataplane/replication/stages.h"

/* A sleeper's actor is alive, or it would have been woken. So is one whose brief the channel can
 * take. */
static void expire(struct tick *tick, struct block *block, uint64_t lane)
{
    uint64_t frame = tick->snapshot->frame;
    bool lives = block->asleep >> lane & 1;
    if (!lives) {
        const struct brief *brief = snapshot_brief(tick->snapshot, block->actors[lane]);
        lives = (brief->reach && !frame_is_after(brief->version - brief->reach,
                                                 channel_acked_frame(block, lane, frame), frame)) ||
                channel_actor(tick, block, lane);
    }
    tick_close(tick, block, lane, !lives);
}

void linger_begin(struct tick *tick, struct block *block, uint64_t lane)
{
    struct pool *leaves = &tick->replicator->leaves;
    uint32_t *first = &tick->recipient->lingerers;
    uint32_t linger_ms = snapshot_entry(tick->snapshot, block->actors[lane])->linger_ms;
    block->lingering |= bit_at(lane);
    if (linger_ms == LINGERS_FOR_EVER)
        return;

    if (!*first || pool_leaf(leaves, *first)->count == LEAF_LINGERERS) {
        if (UNLIKELY(!leaves->available)) {
            counter_add(tick->replicator->counters, COUNTER_LINGERS_CUT, 1);
            expire(tick, block, lane);
            return;
        }
        uint32_t id = pool_take(leaves);
        *pool_leaf(leaves, id) = (struct leaf){.next = *first};
        *first = id;
    }
    struct leaf *leaf = pool_leaf(leaves, *first);
    leaf->slots[leaf->count] = (uint16_t)channel_slot(block, lane);
    leaf->until_ms[leaf->count++] = tick->now_ms + linger_ms;
}

static void review_leaf(struct tick *tick, struct leaf *leaf)
{
    for (uint32_t i = leaf->count; i--;) {
        struct channel channel = tick_channel(tick, leaf->slots[i]);
        if (channel.block->lingering >> channel.lane & 1) {
            if ((int32_t)(tick->now_ms - leaf->until_ms[i]) < 0)
                continue;
            expire(tick, channel.block, channel.lane);
        }
        leaf->slots[i] = leaf->slots[--leaf->count];
        leaf->until_ms[i] = leaf->until_ms[leaf->count];
    }
}

static void drop_leaf(uint32_t *link, struct pool *leaves)
{
    uint32_t id = *link;
    *link = pool_leaf(leaves, id)->next;
    pool_give(leaves, id);
}

void linger_prefetch(const struct tick *tick)
{
    const struct pool *leaves = &tick->replicator->leaves;
    prefetch_bytes(pool_leaf(leaves, pool_leaf(leaves, tick->recipient->lingerers)->next),
                   sizeof(struct leaf));
}

void linger_review(struct tick *tick)
{
    struct pool *leaves = &tick->replicator->leaves;
    for (uint32_t *link = &tick->recipient->lingerers; *link;) {
        struct leaf *leaf = pool_leaf(leaves, *link);
        review_leaf(tick, leaf);
        if (leaf->count)
            link = &leaf->next;
        else
            drop_leaf(link, leaves);
    }
}

void linger_clear(uint32_t *first, struct pool *leaves)
{
    while (*first)
        drop_leaf(first, leaves);
}

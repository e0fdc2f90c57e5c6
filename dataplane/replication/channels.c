#include "dataplane/replication/channels.h"

enum {
    MOST_KEPT_BLOCKS = 2
};

struct blocks blocks_in(struct arena *arena, uint32_t slots, uint32_t channels_per_slot)
{
    uint32_t each = (uint32_t)round_up(channels_per_slot, BLOCK_SLOTS) / BLOCK_SLOTS;
    uint32_t kept = (uint32_t)min_u64(each, MOST_KEPT_BLOCKS);
    /* However few the connections, one of them can have all the channels that it may. */
    return (struct blocks){pool_in(arena, slots * each + MAX_BLOCKS, sizeof(struct block)), kept,
                           slots * kept};
}

static uint32_t blocks_within_reach(const struct channels *channels, const struct blocks *blocks)
{
    uint32_t held = channels->blocks_held;
    uint32_t own = held < blocks->kept_for_each ? blocks->kept_for_each - held : 0;
    return (uint32_t)min_u64(blocks->pool.available - blocks->kept + own, MAX_BLOCKS - held);
}

static void give_block(struct channels *channels, struct blocks *blocks, uint32_t number)
{
    pool_give(&blocks->pool, channels->block_ids[number]);
    channels->block_ids[number] = 0;
    blocks->kept += --channels->blocks_held < blocks->kept_for_each;
}

uint32_t channels_room(const struct channels *channels, const struct blocks *blocks)
{
    uint32_t room = blocks_within_reach(channels, blocks) * BLOCK_SLOTS;
    for (uint32_t number = 0; number < channels->block_count; number++)
        if (channels->block_ids[number])
            room += count_bits(~pool_block(blocks, channels->block_ids[number])->used);
    return room;
}

static struct block *add_block(struct channels *channels, struct blocks *blocks, uint32_t number,
                               bool resting)
{
    uint32_t id = channels->block_ids[number] = pool_take(&blocks->pool);
    blocks->kept -= channels->blocks_held++ < blocks->kept_for_each;
    channels->block_count += number == channels->block_count;
    struct block *block = memset(pool_block(blocks, id), 0, offsetof(struct block, actors));
    block->id = id;
    block->number = (uint16_t)number;
    block->for_resting = resting;
    return block;
}

struct block *channels_find_room(struct channels *channels, struct blocks *blocks, bool resting)
{
    struct block *other_kind = NULL;
    uint32_t gap = channels->block_count;
    for (uint32_t number = 0; number < channels->block_count; number++) {
        struct block *block = pool_block(blocks, channels->block_ids[number]);
        if (!channels->block_ids[number])
            gap = (uint32_t)min_u64(gap, number);
        else if (~block->used && block->for_resting == resting)
            return block;
        else if (~block->used)
            other_kind = block;
    }
    if (blocks_within_reach(channels, blocks))
        return add_block(channels, blocks, gap, resting);
    assert(other_kind);
    return other_kind;
}

unsigned channel_open(struct block *block, uint32_t actor, uint64_t frame, uint32_t sent_ms)
{
    unsigned lane = (unsigned)__builtin_ctzll(~block->used);
    block->used |= bit_at(lane);
    block->opening |= bit_at(lane);
    block->pending |= bit_at(lane);
    block->actors[lane] = actor;
    shared_set_one(&block->acked, block->own_acked, lane, (uint32_t)frame);
    shared_set_one(&block->sent_ms, block->own_sent_ms, lane, sent_ms);
    return lane;
}

/* Clears all that only a channel in use has. */
static void retire(struct block *block, uint64_t lanes)
{
    block->opening &= ~lanes;
    block->uncommon &= ~lanes;
    block->near &= ~lanes;
    block->lingering &= ~lanes;
    block->resting &= ~lanes;
    block->asleep &= ~lanes;
}

void channel_close(struct block *block, uint64_t lane, bool destroyed)
{
    if (!(block->announced >> lane & 1)) {
        channels_free(block, bit_at(lane));
        return;
    }
    retire(block, bit_at(lane));
    block->closing |= bit_at(lane);
    block->pending |= bit_at(lane);
    block->destroyed |= (uint64_t)destroyed << lane;
}

void channels_free(struct block *block, uint64_t lanes)
{
    retire(block, lanes);
    block->used &= ~lanes;
    block->announced &= ~lanes;
    block->closing &= ~lanes;
    block->destroyed &= ~lanes;
    block->pending &= ~lanes;
}

void channels_trim(struct channels *channels, struct blocks *blocks)
{
    for (uint32_t number = 0; number < channels->block_count; number++)
        if (channels->block_ids[number] && !pool_block(blocks, channels->block_ids[number])->used)
            give_block(channels, blocks, number);
    while (channels->block_count && !channels->block_ids[channels->block_count - 1])
        channels->block_count--;
}

void channels_clear(struct channels *channels, struct blocks *blocks)
{
    for (uint32_t number = 0; number < channels->block_count; number++)
        if (channels->block_ids[number])
            give_block(channels, blocks, number);
    channels->block_count = 0;
}

#include "dataplane/replication/channels.h"

#include "dataplane/replication/blocks.h"
#include "dataplane/replication/lanes.h"

uint32_t channels_room(const struct channels *channels, const struct blocks *blocks, bool crowd)
{
    uint32_t room = blocks_within_reach(channels, blocks, BLOCK_MOVING);
    room += crowd ? blocks_within_reach(channels, blocks, BLOCK_LEAN) : 0;
    room = (uint32_t)min_u64(room, blocks_numbers_left(channels, blocks)) * BLOCK_SLOTS;
    for (uint32_t number = 0; number < channels->block_count; number++) {
        const struct block *block = pool_block(blocks, channels->block_ids[number]);
        if (block->id && (crowd || block_is_ordinary(block)))
            room += count_bits(~block->used);
    }
    return room;
}

/* From the last, which is the one with room while a connection fills. */
static struct block *roomy_block(const struct channels *channels, const struct blocks *blocks,
                                 unsigned kinds)
{
    for (uint32_t number = channels->block_count; number--;) {
        struct block *block = pool_block(blocks, channels->block_ids[number]);
        if (block->id && ~block->used && kinds >> block->kind & 1)
            return block;
    }
    return NULL;
}

/* A lean channel can go in any block, and any other of a crowd in an ordinary one. */
static struct block *find_room(struct channels *channels, struct blocks *blocks,
                               enum block_kind kind, uint64_t frame)
{
    for (;; kind = kind == BLOCK_LEAN ? BLOCK_CROWD : BLOCK_MOVING) {
        struct block *block = roomy_block(channels, blocks, 1U << kind);
        if (block)
            return block;
        if (blocks_within_reach(channels, blocks, kind))
            return blocks_add(channels, blocks, kind, frame);
        if (kind < BLOCK_CROWD)
            return roomy_block(channels, blocks, 1U << BLOCK_MOVING | 1U << BLOCK_RESTING);
    }
}

struct channel channel_open(struct channels *channels, struct blocks *blocks, enum block_kind kind,
                            uint32_t actor, uint64_t frame, uint32_t sent_ms)
{
    struct block *block = find_room(channels, blocks, kind, frame);
    if (!block)
        return (struct channel){0};
    unsigned lane = (unsigned)__builtin_ctzll(~block->used);
    if (block->kind == BLOCK_LEAN) {
        blocks_unlist(channels, blocks, block, lane);
        locator_add(&blocks->locator, locator_key(channels->connection, actor), block->number);
    } else {
        blocks->annexes[block->id].own_sent_ms[lane] = sent_ms;
    }
    if (block_is_ordinary(block))
        block->sent_ms.lanes &= ~bit_at(lane);
    block->used |= bit_at(lane);
    block->opening |= bit_at(lane);
    block->pending |= bit_at(lane);
    block->actors[lane] = actor;
    shared_set_one(&block->acked, block->own_acked, lane, (uint32_t)frame);
    return (struct channel){block, lane};
}

static struct channel find_in(const struct blocks *blocks, uint32_t id, uint32_t actor)
{
    struct block *block = pool_block(blocks, id);
    uint64_t lanes = lanes_holding(block->actors, actor) & block->used & ~block->destroyed;
    return (struct channel){lanes ? block : NULL, bit_length(lanes) - 1};
}

struct channel channels_find(const struct channels *channels, const struct blocks *blocks,
                             uint32_t actor)
{
    struct channel found = {0};
    if (channels->crowd_count && blocks->lean.capacity) {
        struct search search =
            locator_search(&blocks->locator, locator_key(channels->connection, actor));
        for (uint32_t number; !found.block && locator_next(&blocks->locator, &search, &number);)
            if (number < channels->block_count)
                found = find_in(blocks, channels->block_ids[number], actor);
    }
    for (uint32_t number = 0; !found.block && number < channels->block_count; number++)
        if (channels->block_ids[number] <= blocks->pool.capacity)
            found = find_in(blocks, channels->block_ids[number], actor);
    return found;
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

#include "dataplane/replication/channels/channels.h"

#include "dataplane/replication/channels/blocks.h"
#include "dataplane/replication/channels/lanes.h"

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

struct finder finder_of(const struct channels *channels, const struct blocks *blocks,
                        uint32_t actor)
{
    struct finder finder = {.actor = actor};
    if (channels->crowd_count && blocks->lean.capacity)
        finder.search = locator_search(&blocks->locator, locator_key(channels->connection, actor));
    return finder;
}

/* The lean blocks that the locator names, and then all the others. */
static inline bool next_id(const struct channels *channels, const struct blocks *blocks,
                           struct finder *finder, uint32_t *id)
{
    for (uint32_t number; finder->search.bucket;) {
        if (!locator_next(&blocks->locator, &finder->search, &number))
            finder->search.bucket = NULL;
        else if (number < channels->block_count && (*id = channels->block_ids[number]))
            return true;
    }
    while (finder->number < channels->block_count)
        if ((*id = channels->block_ids[finder->number++]) <= blocks->pool.capacity)
            return true;
    return false;
}

struct block *finder_next(const struct channels *channels, const struct blocks *blocks,
                          struct finder *finder, uint64_t *lanes)
{
    for (uint32_t id; next_id(channels, blocks, finder, &id);) {
        struct block *block = pool_block(blocks, id);
        *lanes = lanes_holding(block->actors, finder->actor) & block->used;
        if (*lanes)
            return block;
    }
    return NULL;
}

void channels_prefetch_block(const struct channels *channels, const struct blocks *blocks,
                             uint32_t actor)
{
    struct finder finder = finder_of(channels, blocks, actor);
    uint32_t id;
    if (next_id(channels, blocks, &finder, &id))
        prefetch_bytes(pool_block(blocks, id), offsetof(struct block, own_acked));
}

struct channel channels_find(const struct channels *channels, const struct blocks *blocks,
                             uint32_t actor)
{
    struct finder finder = finder_of(channels, blocks, actor);
    uint64_t lanes;
    for (struct block *block; (block = finder_next(channels, blocks, &finder, &lanes));)
        if (lanes & ~block->destroyed)
            return (struct channel){block, bit_length(lanes & ~block->destroyed) - 1};
    return (struct channel){0};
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

#include "dataplane/replication/channels/blocks.h"

enum {
    MOST_KEPT_BLOCKS = 2
};

struct blocks blocks_in(struct arena *arena, uint32_t slots, uint32_t channels_per_slot,
                        uint32_t crowd_channels_per_slot)
{
    uint32_t each = (uint32_t)round_up(channels_per_slot, BLOCK_SLOTS) / BLOCK_SLOTS;
    uint32_t lean =
        slots * (uint32_t)(round_up(crowd_channels_per_slot, BLOCK_SLOTS) / BLOCK_SLOTS);
    /* However few the connections, one of them can have all the channels that it may. */
    uint32_t full = slots * each + MAX_BLOCKS + MAX_FRONTS;
    /* Where the average is well within what a connection names itself, few need a table. */
    uint32_t tables = full + lean > slots * (FIRST_BLOCKS / 4) ? slots : slots / FIRST_BLOCKS + 1;

    struct blocks blocks = {.kept_for_each = (uint32_t)min_u64(each, MOST_KEPT_BLOCKS)};
    blocks.kept = slots * blocks.kept_for_each;
    blocks.pool = pool_in(arena, full + lean, sizeof(struct block));
    blocks.lean = pool_split(&blocks.pool, lean);
    blocks.tables = pool_in(arena, tables, MAX_BLOCKS * sizeof(uint32_t));
    blocks.annexes = arena_take(arena, full + 1UL, sizeof *blocks.annexes);
    blocks.locator = locator_in(arena, (size_t)lean * BLOCK_SLOTS);
    return blocks;
}

void channels_init(struct channels *channels, uint32_t connection)
{
    *channels = (struct channels){.block_ids = channels->first_ids, .connection = connection};
}

uint32_t blocks_numbers_left(const struct channels *channels, const struct blocks *blocks)
{
    uint32_t most = channels->table || blocks->tables.available ? MAX_BLOCKS : FIRST_BLOCKS;
    return most - channels->ordinary_count - channels->crowd_count;
}

static uint32_t blocks_to_spare(const struct blocks *blocks)
{
    return blocks->pool.available - blocks->kept;
}

uint32_t blocks_within_reach(const struct channels *channels, const struct blocks *blocks,
                             enum block_kind kind)
{
    uint32_t count = blocks_to_spare(blocks);
    if (kind < BLOCK_CROWD)
        count += blocks->kept_for_each - min_u64(channels->ordinary_count, blocks->kept_for_each);
    else if (!channels->front_ids[0] && !count--)
        return 0;
    return (uint32_t)min_u64(kind == BLOCK_LEAN ? blocks->lean.available : count,
                             blocks_numbers_left(channels, blocks));
}

static struct block *take_block(struct blocks *blocks, enum block_kind kind)
{
    uint32_t id = pool_take(kind == BLOCK_LEAN ? &blocks->lean : &blocks->pool);
    struct block *block = memset(pool_block(blocks, id), 0, offsetof(struct block, actors));
    block->id = id;
    block->kind = (uint8_t)kind;
    memset(block->actors, UINT8_MAX, sizeof block->actors);
    return block;
}

bool channels_add_front(struct channels *channels, struct blocks *blocks, uint32_t which)
{
    if (!channels->front_ids[which] && blocks_to_spare(blocks))
        channels->front_ids[which] = take_block(blocks, BLOCK_FRONT)->id;
    return channels->front_ids[which];
}

static void take_table(struct channels *channels, struct blocks *blocks)
{
    channels->table = pool_take(&blocks->tables);
    channels->block_ids =
        memset(pool_item(&blocks->tables, channels->table), 0, blocks->tables.item_size);
    memcpy(channels->block_ids, channels->first_ids, sizeof channels->first_ids);
}

static void give_table(struct channels *channels, struct blocks *blocks)
{
    channels->block_ids =
        memcpy(channels->first_ids, channels->block_ids, sizeof channels->first_ids);
    pool_give(&blocks->tables, channels->table);
    channels->table = 0;
}

struct block *blocks_add(struct channels *channels, struct blocks *blocks, enum block_kind kind,
                         uint64_t frame)
{
    uint32_t number = 0;
    while (number < channels->block_count && channels->block_ids[number])
        number++;
    if (number == FIRST_BLOCKS && !channels->table)
        take_table(channels, blocks);
    channels->block_count += number == channels->block_count;

    if (kind >= BLOCK_CROWD)
        channels_add_front(channels, blocks, 0);
    struct block *block = take_block(blocks, kind);
    block->number = (uint16_t)number;
    channels->block_ids[number] = block->id;
    if (block_is_ordinary(block)) {
        blocks->kept -= channels->ordinary_count++ < blocks->kept_for_each;
    } else {
        block->visited = (uint32_t)frame;
        channels->crowds[number / 64] |= bit_at(number % 64);
        channels->crowd_count++;
    }
    return block;
}

void blocks_unlist(const struct channels *channels, struct blocks *blocks,
                   const struct block *block, uint64_t lane)
{
    if (block->actors[lane] != UINT32_MAX)
        locator_remove(&blocks->locator, locator_key(channels->connection, block->actors[lane]),
                       block->number);
}

static void give_block(struct channels *channels, struct blocks *blocks, uint32_t number)
{
    const struct block *block = pool_block(blocks, channels->block_ids[number]);
    if (block_is_ordinary(block))
        blocks->kept += --channels->ordinary_count < blocks->kept_for_each;
    else
        channels->crowd_count--;
    for (uint64_t lane = 0; block->kind == BLOCK_LEAN && lane < BLOCK_SLOTS; lane++)
        blocks_unlist(channels, blocks, block, lane);
    pool_give(block->kind == BLOCK_LEAN ? &blocks->lean : &blocks->pool, block->id);

    channels->block_ids[number] = 0;
    channels->crowds[number / 64] &= ~bit_at(number % 64);
    channels->urgent[number / 64] &= ~bit_at(number % 64);
    while (channels->block_count && !channels->block_ids[channels->block_count - 1])
        channels->block_count--;
    if (channels->table && channels->block_count <= FIRST_BLOCKS)
        give_table(channels, blocks);
}

void channels_trim(struct channels *channels, struct blocks *blocks, uint32_t number)
{
    if (channels->block_ids[number] && !pool_block(blocks, channels->block_ids[number])->used)
        give_block(channels, blocks, number);
}

void channels_drop_fronts(struct channels *channels, struct blocks *blocks)
{
    for (size_t which = 0; which < MAX_FRONTS && channels->front_ids[which]; which++) {
        pool_give(&blocks->pool, channels->front_ids[which]);
        channels->front_ids[which] = 0;
    }
}

void channels_clear(struct channels *channels, struct blocks *blocks)
{
    while (channels->block_count)
        give_block(channels, blocks, channels->block_count - 1U);
    channels_drop_fronts(channels, blocks);
}

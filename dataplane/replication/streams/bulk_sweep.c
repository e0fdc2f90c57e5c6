/* Filling the bulk stream, a fragment at a time. An entry is a few short items, or a long one. */
#include "dataplane/replication/stages.h"

enum {
    ITEM_HEAD_BYTES = 1 + 3 + 3
};

static struct fragment *add_fragment(struct tick *tick, const struct sweep *sweep)
{
    return stream_add_fragment(&tick->recipient->streams[STREAM_BULK],
                               &tick->replicator->fragments[STREAM_BULK],
                               pool_block(&tick->replicator->blocks, sweep->block), sweep->lane);
}

/* Long items ---------------------------------------------------------------------------------- */

void sweep_drop_item(struct bulk_sender *sender)
{
    if (sender->item)
        atomic_fetch_sub_explicit(&sender->item->pins, 1, memory_order_release);
    sender->item = NULL;
}

static void continue_item(struct bulk_sender *sender, struct fragment *fragment)
{
    const struct bulk_item *item = sender->item;
    assert(item);
    size_t step = min_u64(item->size - sender->item_done, FRAGMENT_BYTES - fragment->size);
    memcpy(fragment->bytes + fragment->size, item->bytes + sender->item_done, step);
    fragment->size += (uint8_t)step;
    sender->item_done += (uint32_t)step;
    fragment->ends_entry = sender->item_done == item->size;
    if (fragment->ends_entry)
        sweep_drop_item(sender);
}

/* One sweep ----------------------------------------------------------------------------------- */

static bool is_due(const struct tick *tick, const struct sweep *sweep, const struct bulk_cell *cell,
                   const struct property *property)
{
    unsigned share = tick->replicator->bulk_lanes[sweep->block].shares[sweep->lane];
    uint32_t frame = (uint32_t)tick->snapshot->frame;
    return (sweep->sends_all || frame - cell->version < frame - sweep->since) &&
           share >> property->section & 1 &&
           cell->initial == share_is_initial(share, property->section);
}

/* Whatever of the item does not fit the fragment follows in the next ones. */
static void put_item(struct tick *tick, struct fragment *fragment, const struct bulk_cell *cell)
{
    struct bulk_sender *sender = &tick->recipient->bulk;
    uint32_t size = cell->item ? cell->item->size : 0;
    uint8_t *at = put_u8(fragment->bytes + fragment->size, cell->property);
    at = put_varint(put_varint(at, cell->number), size);
    fragment->size = (uint8_t)(at - fragment->bytes);
    counter_add(tick->replicator->counters, COUNTER_BULK_ITEMS, 1);

    if (fragment->size + size > FRAGMENT_BYTES) {
        atomic_fetch_add_explicit(&cell->item->pins, 1, memory_order_relaxed);
        sender->item = cell->item;
        sender->item_done = 0;
        continue_item(sender, fragment);
    } else if (size) {
        memcpy(at, cell->item->bytes, size);
        fragment->size += (uint8_t)size;
    }
}

/* Returns whether it added a fragment. */
static bool take_turn(struct tick *tick, struct sweep *sweep)
{
    const struct block *block = pool_block(&tick->replicator->blocks, sweep->block);
    const struct actor *actor = channel_actor(tick, block, sweep->lane);
    const struct bulk *bulk = actor && actor->extras ? actor->extras->bulk : NULL;
    struct fragment *fragment = NULL;

    for (; bulk && sweep->next < bulk->count; sweep->next++) {
        const struct bulk_cell *cell = &bulk->cells[sweep->next];
        const struct property *property = &actor->cls->layout->properties[cell->property];
        if (!is_due(tick, sweep, cell, property))
            continue;
        size_t size = ITEM_HEAD_BYTES + (cell->item ? cell->item->size : 0);
        struct mention mention = {.property = property, .item = cell->item};
        if ((fragment && fragment->size + size > FRAGMENT_BYTES) ||
            (property->has_assets && assets_introduce(tick, mention) != INTRODUCED))
            return fragment;
        if (!fragment) {
            fragment = add_fragment(tick, sweep);
            uint8_t *at = put_varint(fragment->bytes, channel_slot(block, sweep->lane));
            fragment->size = (uint8_t)(at - fragment->bytes);
            fragment->ends_entry = true;
        }
        put_item(tick, fragment, cell);
        if (UNLIKELY(tick->tally_weight))
            tally_bulk(tick, actor, cell->property, cell->item ? cell->item->size : 0);
    }
    if (!tick->recipient->bulk.item) {
        tick_bulk_lanes(tick, block)->sweeping &= ~bit_at(sweep->lane);
        tick_bulk_lanes(tick, block)->holds_sync &= ~bit_at(sweep->lane);
        sweep->block = 0;
    }
    return fragment;
}

/* All of them --------------------------------------------------------------------------------- */

/* For the next channel that is owed one. The block at hand comes twice: first for its later lanes.
 */
static bool begin(struct tick *tick, struct sweep *sweep)
{
    uint32_t *next_slot = &tick->recipient->bulk.next_slot;
    uint32_t count = tick->recipient->channels.block_count;
    for (uint32_t step = 0; count && step <= count; step++) {
        const struct block *block = tick_block(tick, (*next_slot / BLOCK_SLOTS + step) % count);
        struct bulk_lanes *bulk = tick_bulk_lanes(tick, block);
        uint64_t lanes = bulk->owed & ~bulk->waiting & ~bulk->sweeping;
        lanes &= step ? UINT64_MAX : ~low_bits(*next_slot % BLOCK_SLOTS);
        if (!lanes)
            continue;
        uint8_t lane = (uint8_t)__builtin_ctzll(lanes);
        *sweep = (struct sweep){block->id, 0, bulk->swept[lane], lane, bulk->fresh >> lane & 1};
        bulk->swept[lane] = (uint32_t)tick->snapshot->frame;
        bulk->owed &= ~bit_at(lane);
        bulk->fresh &= ~bit_at(lane);
        bulk->sweeping |= bit_at(lane);
        *next_slot = channel_slot(block, lane) + 1;
        return true;
    }
    return false;
}

bool sweep_fill(struct tick *tick)
{
    struct bulk_sender *sender = &tick->recipient->bulk;
    if (sender->owes_void) {
        add_fragment(tick, &(struct sweep){0})->ends_entry = true;
        sender->owes_void = false;
        return true;
    }
    if (sender->item) {
        continue_item(sender, add_fragment(tick, &sender->sweeps[sender->turn]));
        return true;
    }
    bool may_begin = true;
    for (int step = 0; step < MOST_SWEEPS; step++) {
        sender->turn = (sender->turn + 1) % MOST_SWEEPS;
        struct sweep *sweep = &sender->sweeps[sender->turn];
        while (sweep->block || (may_begin && (may_begin = begin(tick, sweep)))) {
            if (take_turn(tick, sweep))
                return true;
            if (sweep->block)
                break; /* it waits for an asset's path */
        }
    }
    return false;
}

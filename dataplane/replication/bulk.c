#include "dataplane/replication/bulk.h"

#include "dataplane/replication/stages.h"

enum {
    ENTRY_BYTES = 4 * FRAGMENT_BYTES, /* of one channel's turn, unless one item is longer */
    ITEM_HEAD_BYTES = 1 + 3 + 3,
};

static const struct bulk *bulk_of(const struct actor *actor)
{
    return actor && actor->extras ? actor->extras->bulk : NULL;
}

void bulk_follow(struct tick *tick, const struct block *block, uint64_t lane,
                 const struct actor *actor, unsigned share, bool is_new)
{
    const struct bulk *bulk = bulk_of(actor);
    struct cargo *cargo = tick_cargo(tick, block);
    if (is_new || share != cargo->shares[lane]) {
        cargo->shares[lane] = (uint16_t)share;
        cargo->cursors[lane] = bulk ? bulk->cells[0].serial - 1 : 0;
        cargo->waiting |= bit_at(lane);
        if (is_new && !sync_covers(tick, block, lane))
            cargo->holds_sync &= ~bit_at(lane);
        tick->recipient->has_bulk = true;
    }
    if (cargo->cursors[lane] != bulk_newest(bulk)) {
        cargo->owed |= bit_at(lane);
        tick->recipient->has_bulk = true;
    }
}

/* A channel with bulk under way does not sleep, so it is judged in each tick that could send any.
 */
void bulk_review(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    struct stream *stream = &recipient->streams[STREAM_BULK];
    struct pool *fragments = &tick->driver->fragments[STREAM_BULK];
    for (uint64_t left = stream_delivered(tick, STREAM_BULK); left; left--)
        stream_drop_oldest(stream, fragments);

    for (uint32_t id = stream->oldest; id; id = pool_fragment(fragments, id)->next) {
        struct fragment *fragment = pool_fragment(fragments, id);
        struct block *block = pool_block(&tick->driver->blocks, fragment->block);
        if (!fragment->block)
            continue;
        block->asleep &= ~bit_at(fragment->lane);
        if (!((block->closing | tick_cargo(tick, block)->waiting) >> fragment->lane & 1))
            continue;
        if (!(block->closing >> fragment->lane & 1))
            sync_await_again(tick, block, fragment->lane);
        fragment->block = fragment->size = 0;
    }

    uint64_t busy = stream->count;
    for (uint32_t number = 0; number < recipient->channels.block_count; number++) {
        struct block *block = tick_block(tick, number);
        struct cargo *cargo = tick_cargo(tick, block);
        if (!block->id)
            continue;
        cargo->owed &= block->used & ~block->closing;
        cargo->waiting &= block->opening;
        block->asleep &= ~cargo->owed;
        busy |= cargo->owed | cargo->waiting;
    }
    recipient->has_bulk = busy;
}

/* Filling the stream -------------------------------------------------------------------------- */

/* As ages, serials compare rightly across their wrap. */
static uint32_t first_after(const struct bulk *bulk, uint32_t cursor)
{
    uint32_t newest = bulk_newest(bulk), low = 0, high = bulk->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (newest - bulk->cells[middle].serial >= newest - cursor)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Long items leave a fragment for each connection, so that they cannot hold up all the short. */
static bool has_room(const struct tick *tick, size_t size)
{
    size_t kept = size > ENTRY_BYTES ? tick->driver->connections->capacity : 0;
    return tick->driver->fragments[STREAM_BULK].available > kept + fragments_for(size);
}

/* Returns how many bytes it added. */
static size_t put_item(struct tick *tick, const struct block *block, uint64_t lane,
                       const struct bulk_cell *cell, bool is_first)
{
    struct stream *stream = &tick->recipient->streams[STREAM_BULK];
    struct pool *fragments = &tick->driver->fragments[STREAM_BULK];
    size_t size = cell->item ? cell->item->size : 0;
    uint8_t head[MAX_VARINT_BYTES + ITEM_HEAD_BYTES];
    uint8_t *at = is_first ? put_varint(head, channel_slot(block, lane)) : head;
    at = put_varint(put_varint(put_u8(at, cell->property), cell->number), size);
    stream_append(stream, fragments, head, (size_t)(at - head), block, lane);
    if (cell->item)
        stream_append(stream, fragments, cell->item->bytes, size, block, lane);
    counter_add(tick->driver->counters, COUNTER_BULK_ITEMS, 1);
    return (size_t)(at - head) + size;
}

/* One channel's turn. Returns whether it added an entry. */
static bool put_entry(struct tick *tick, const struct block *block, uint64_t lane)
{
    struct cargo *cargo = tick_cargo(tick, block);
    const struct actor *actor = channel_actor(tick, block, lane);
    const struct bulk *bulk = bulk_of(actor);
    uint32_t next = bulk ? first_after(bulk, cargo->cursors[lane]) : 0;
    unsigned share = cargo->shares[lane];
    size_t written = 0;

    for (; bulk && next < bulk->count; cargo->cursors[lane] = bulk->cells[next++].serial) {
        const struct bulk_cell *cell = &bulk->cells[next];
        const struct property *property = &actor->cls->layout->properties[cell->property];
        if (!(share >> property->section & 1) ||
            cell->initial != share_is_initial(share, property->section))
            continue;
        size_t size = ITEM_HEAD_BYTES + (cell->item ? cell->item->size : 0);
        struct mention mention = {.property = property, .item = cell->item};
        if ((written && written + size > ENTRY_BYTES) ||
            (property->has_assets && assets_introduce(tick, mention) != INTRODUCED) ||
            !has_room(tick, size))
            break;
        written += put_item(tick, block, lane, cell, !written);
    }
    if (!bulk || next == bulk->count) {
        cargo->owed &= ~bit_at(lane);
        cargo->holds_sync &= ~bit_at(lane);
    }
    if (written)
        stream_end_entry(&tick->recipient->streams[STREAM_BULK],
                         &tick->driver->fragments[STREAM_BULK]);
    return written;
}

/* The block whose turn it is comes twice: for its later lanes, and last for all. */
static bool fill(struct tick *tick)
{
    struct hauling *hauling = &tick->recipient->hauling;
    uint32_t count = tick->recipient->channels.block_count;
    for (uint32_t step = 0; count && step <= count; step++) {
        const struct block *block =
            tick_block(tick, (hauling->next_slot / BLOCK_SLOTS + step) % count);
        const struct cargo *cargo = tick_cargo(tick, block);
        uint64_t lanes = cargo->owed & ~cargo->waiting;
        FOR_EACH_BIT (lane, step ? lanes : lanes & ~low_bits(hauling->next_slot % BLOCK_SLOTS)) {
            if (put_entry(tick, block, lane)) {
                hauling->next_slot = channel_slot(block, lane) + 1;
                return true;
            }
        }
    }
    return false;
}

/* Sending ------------------------------------------------------------------------------------- */

static bool has_next(struct tick *tick)
{
    const struct stream *stream = &tick->recipient->streams[STREAM_BULK];
    return stream_has_window(stream) && (stream->unsent || fill(tick));
}

bool bulk_send_share(struct tick *tick)
{
    int32_t *earned = &tick->recipient->hauling.earned;
    while (*earned > 0) {
        size_t credit = parcel_credit(tick);
        if (!has_next(tick))
            *earned = 0;
        else if (stream_send(tick, STREAM_BULK))
            *earned -= (int32_t)(credit - parcel_credit(tick));
        else
            return false;
    }
    return true;
}

void bulk_send_rest(struct tick *tick, size_t spent, bool saturated)
{
    if (saturated)
        tick->recipient->hauling.earned +=
            (int32_t)ceilf((float)spent * tick->driver->bulk_per_byte);
    else
        while (has_next(tick) && stream_send(tick, STREAM_BULK))
            continue;
}

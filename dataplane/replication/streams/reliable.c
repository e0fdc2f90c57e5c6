#include "dataplane/replication/streams/reliable.h"

#include "dataplane/replication/stages.h"

enum {
    SPARE_FRAGMENTS = 3 * MOST_FRAGMENTS
};

struct pool reliable_pool_in(struct arena *arena, struct lending *lending, uint32_t slots,
                             uint32_t fragments_per_slot)
{
    uint32_t count = slots * fragments_per_slot + SPARE_FRAGMENTS, own = fragments_per_slot / 2;
    *lending = (struct lending){own, .unlent = count - slots * own};
    return pool_in(arena, count, sizeof(struct fragment));
}

/* Of so many fragments in one stream. */
static uint32_t borrowed(const struct lending *lending, size_t held)
{
    return (uint32_t)(held - min_u64(held, lending->own));
}

static struct stream *stream_at(const struct replicator *replicator, uint32_t slot)
{
    return &replicator->recipients[slot].streams[STREAM_RELIABLE];
}

void reliable_clear(struct replicator *replicator, uint32_t slot)
{
    struct stream *stream = stream_at(replicator, slot);
    replicator->lending.unlent += borrowed(&replicator->lending, stream->count);
    stream_clear(stream, &replicator->fragments[STREAM_RELIABLE]);
}

void reliable_overflow(struct replicator *replicator, struct connection *connection)
{
    connection_end(connection, THRONG_DISCONNECT_OVERFLOW);
    reliable_clear(replicator, connection_slot(connection));
}

/* Ends the connection that holds the most fragments, if that is more than `held`. */
static bool evict_longer(struct replicator *replicator, size_t held)
{
    struct lending *lending = &replicator->lending;
    if (lending->longest <= held)
        return false;
    uint32_t worst = 0;
    for (uint32_t slot = 1; slot < replicator->connections->slots_touched; slot++)
        if (stream_at(replicator, slot)->count > stream_at(replicator, worst)->count)
            worst = slot;
    lending->longest = stream_at(replicator, worst)->count;
    if (lending->longest <= held)
        return false;
    reliable_overflow(replicator, &replicator->connections->slots[worst]);
    return true;
}

/* When the pool runs short, those who filled it pay, and not whoever asks next. */
static bool make_room(struct tick *tick, size_t wanted)
{
    struct lending *lending = &tick->replicator->lending;
    size_t held = tick->recipient->streams[STREAM_RELIABLE].count + wanted;
    if (held > MOST_FRAGMENTS)
        return false;
    uint32_t loan = borrowed(lending, held) - borrowed(lending, held - wanted);
    while (loan > lending->unlent)
        if (!evict_longer(tick->replicator, held))
            return false;
    lending->unlent -= loan;
    lending->longest = (uint32_t)max_u64(lending->longest, held);
    return true;
}

bool reliable_has_spare(const struct tick *tick, size_t size)
{
    const struct pool *fragments = &tick->replicator->fragments[STREAM_RELIABLE];
    size_t wanted = fragments_for(size);
    size_t held = tick->recipient->streams[STREAM_RELIABLE].count + wanted;
    size_t kept = held <= tick->replicator->lending.own ? 0 : fragments->capacity / 4UL * 3;
    return held <= MOST_FRAGMENTS / 2 && fragments->available >= kept + wanted;
}

bool reliable_put(struct tick *tick, const struct piece *pieces, size_t count, struct block *block,
                  uint64_t lane)
{
    struct stream *stream = &tick->recipient->streams[STREAM_RELIABLE];
    struct pool *fragments = &tick->replicator->fragments[STREAM_RELIABLE];
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    if (!make_room(tick, fragments_for(size)))
        return false;

    tick->recipient->has_streamed = true;
    for (size_t i = 0; i < count; i++)
        stream_append(stream, fragments, pieces[i].bytes, pieces[i].size, block, lane);
    stream_end_entry(stream, fragments);
    if (block)
        block->pinned |= bit_at(lane);
    return true;
}

void reliable_pin_outer(struct tick *tick, struct block *block, uint64_t lane)
{
    struct fragment *last = pool_fragment(&tick->replicator->fragments[STREAM_RELIABLE],
                                          tick->recipient->streams[STREAM_RELIABLE].newest);
    last->outer_block = block->id;
    last->outer_lane = (uint8_t)lane;
    block->pinned |= bit_at(lane);
}

static void set_pin(const struct blocks *blocks, uint32_t id, uint64_t lane, bool pinned)
{
    if (!id)
        return;
    struct block *block = pool_block(blocks, id);
    block->pinned = (block->pinned & ~bit_at(lane)) | (uint64_t)pinned << lane;
}

static void set_pins(const struct blocks *blocks, const struct fragment *fragment, bool pinned)
{
    set_pin(blocks, fragment->block, fragment->lane, pinned);
    set_pin(blocks, fragment->outer_block, fragment->outer_lane, pinned);
}

void reliable_settle(struct tick *tick)
{
    struct stream *stream = &tick->recipient->streams[STREAM_RELIABLE];
    struct pool *fragments = &tick->replicator->fragments[STREAM_RELIABLE];
    const struct blocks *blocks = &tick->replicator->blocks;
    uint64_t delivered = stream_delivered(tick, STREAM_RELIABLE);
    if (!delivered)
        return;

    struct lending *lending = &tick->replicator->lending;
    lending->unlent +=
        borrowed(lending, stream->count) - borrowed(lending, stream->count - delivered);
    for (; delivered; delivered--) {
        set_pins(blocks, pool_fragment(fragments, stream->oldest), false);
        stream_drop_oldest(stream, fragments);
    }
    /* A later fragment may pin the same channel. */
    for (uint32_t id = stream->oldest; id; id = pool_fragment(fragments, id)->next)
        set_pins(blocks, pool_fragment(fragments, id), true);
    tick->recipient->has_streamed = stream->count;
}

bool reliable_send_taken(struct tick *tick)
{
    uint64_t taken = tick_intake(tick)->fragments;
    if (!parcel_make_room(tick, tag_size(taken)))
        return false;
    tick->replicator->parcel.at = put_tag(tick->replicator->parcel.at, MESSAGE_TAKEN, taken);
    parcel_note(&tick->replicator->parcel, note_about(SUBJECT_TAKEN, 0), 1);
    tick->connection->owes_taken = false;
    return true;
}

int reliable_send(struct tick *tick)
{
    const struct stream *stream = &tick->recipient->streams[STREAM_RELIABLE];
    int sent = 0;
    while (tick->connection->owes_taken || (stream->unsent && stream_has_window(stream))) {
        if (!(tick->connection->owes_taken ? reliable_send_taken(tick)
                                           : stream_send(tick, STREAM_RELIABLE)))
            return sent ? sent : -1;
        sent++;
    }
    return sent;
}

#include "dataplane/replication/streams/reliable.h"

#include "dataplane/replication/stages.h"

enum {
    OWN_FRAGMENTS = FRAGMENTS_PER_CONNECTION / 2
};

static struct stream *stream_at(const struct replicator *replicator, uint32_t slot)
{
    return &replicator->recipients[slot].streams[STREAM_RELIABLE];
}

/* Ends the connection that holds the most fragments, if that is more than `held`. */
static bool evict_longer(struct replicator *replicator, size_t held)
{
    if (replicator->longest_stream <= held)
        return false;
    uint32_t worst = 0;
    for (uint32_t slot = 1; slot < replicator->connections->slots_touched; slot++)
        if (stream_at(replicator, slot)->count > stream_at(replicator, worst)->count)
            worst = slot;
    replicator->longest_stream = stream_at(replicator, worst)->count;
    if (replicator->longest_stream <= held)
        return false;
    connection_end(&replicator->connections->slots[worst], THRONG_DISCONNECT_OVERFLOW);
    stream_clear(stream_at(replicator, worst), &replicator->fragments[STREAM_RELIABLE]);
    return true;
}

/* When the pool runs short, those who filled it pay, and not whoever asks next. */
static bool make_room(struct tick *tick, size_t wanted)
{
    struct replicator *replicator = tick->replicator;
    size_t held = tick->recipient->streams[STREAM_RELIABLE].count + wanted;
    size_t kept =
        held <= OWN_FRAGMENTS ? 0 : (size_t)OWN_FRAGMENTS * replicator->connections->capacity;
    if (held > MOST_FRAGMENTS)
        return false;
    while (wanted + kept > replicator->fragments[STREAM_RELIABLE].available)
        if (!evict_longer(replicator, held))
            return false;
    replicator->longest_stream = (uint32_t)max_u64(replicator->longest_stream, held);
    return true;
}

bool reliable_has_spare(const struct tick *tick, size_t size)
{
    const struct pool *fragments = &tick->replicator->fragments[STREAM_RELIABLE];
    size_t wanted = fragments_for(size);
    size_t held = tick->recipient->streams[STREAM_RELIABLE].count + wanted;
    size_t kept = held <= OWN_FRAGMENTS ? 0 : fragments->capacity / 4UL * 3;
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

#include "dataplane/replication/stream.h"

#include "dataplane/replication/stages.h"

enum {
    WINDOW_FRAGMENTS = 128 /* in flight: all after a lost one are wasted */
};

static struct fragment *fragment_at(const struct pool *fragments, uint32_t id)
{
    return (struct fragment *)fragments->items + id;
}

static const struct intake *intake_of(const struct tick *tick)
{
    return &tick->driver->connections->intakes[connection_slot(tick->connection)];
}

/* Ends the connection that holds the most fragments, if that is more than `held`. */
static bool evict_longer(struct driver *driver, size_t held)
{
    if (driver->longest_stream <= held)
        return false;
    uint32_t worst = 0;
    for (uint32_t slot = 1; slot < driver->connections->slots_touched; slot++)
        if (driver->recipients[slot].stream.count > driver->recipients[worst].stream.count)
            worst = slot;
    driver->longest_stream = driver->recipients[worst].stream.count;
    if (driver->longest_stream <= held)
        return false;
    connection_end(&driver->connections->slots[worst], THRONG_DISCONNECT_OVERFLOW);
    stream_clear(&driver->recipients[worst].stream, &driver->fragments);
    return true;
}

/* When the pool runs short, those who filled it pay, and not whoever asks next. */
static bool make_room(struct tick *tick, size_t wanted)
{
    struct driver *driver = tick->driver;
    size_t own = FRAGMENTS_PER_CONNECTION / 2, held = tick->recipient->stream.count + wanted;
    size_t kept = held <= own ? 0 : own * driver->connections->capacity;
    if (held > MOST_FRAGMENTS)
        return false;
    while (wanted + kept > driver->fragments.available)
        if (!evict_longer(driver, held))
            return false;
    driver->longest_stream = (uint32_t)max_u64(driver->longest_stream, held);
    return true;
}

static struct fragment *append(struct stream *stream, struct pool *fragments)
{
    uint32_t id = pool_take(fragments);
    *(stream->count++ ? &fragment_at(fragments, stream->newest)->next : &stream->oldest) = id;
    stream->newest = id;
    if (!stream->unsent)
        stream->unsent = id;
    return memset(fragment_at(fragments, id), 0, offsetof(struct fragment, bytes));
}

bool stream_put(struct tick *tick, const struct piece *pieces, size_t count, struct block *block,
                uint64_t lane)
{
    struct stream *stream = &tick->recipient->stream;
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    if (!make_room(tick, round_up(size, FRAGMENT_BYTES) / FRAGMENT_BYTES))
        return false;

    tick->recipient->has_streamed = true;
    struct fragment *fragment = append(stream, &tick->driver->fragments);
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        for (size_t done = 0, step; done < piece->size; done += step) {
            if (fragment->size == FRAGMENT_BYTES)
                fragment = append(stream, &tick->driver->fragments);
            step = min_u64(piece->size - done, FRAGMENT_BYTES - fragment->size);
            memcpy(fragment->bytes + fragment->size, (const uint8_t *)piece->bytes + done, step);
            fragment->size += (uint8_t)step;
        }
    }
    fragment->ends_entry = true;
    if (block) {
        fragment->block = block->id;
        fragment->lane = (uint8_t)lane;
        block->pinned |= bit_at(lane);
    }
    return true;
}

static void drop_oldest(struct stream *stream, struct pool *fragments)
{
    uint32_t id = stream->oldest;
    stream->oldest = fragment_at(fragments, id)->next;
    if (stream->unsent == id) {
        stream->unsent = stream->oldest;
        stream->unsent_number++;
    }
    stream->count--;
    stream->taken++;
    pool_give(fragments, id);
}

void stream_settle(struct tick *tick)
{
    struct driver *driver = tick->driver;
    struct stream *stream = &tick->recipient->stream;
    uint64_t taken = min_u64(intake_of(tick)->taken_by_client, stream->sent_end);
    if (taken == stream->taken)
        return;

    while (stream->taken < taken) {
        const struct fragment *fragment = fragment_at(&driver->fragments, stream->oldest);
        if (fragment->block)
            pool_block(&driver->blocks, fragment->block)->pinned &= ~bit_at(fragment->lane);
        drop_oldest(stream, &driver->fragments);
    }
    /* A later entry may pin the same channel. */
    for (uint32_t id = stream->oldest; id; id = fragment_at(&driver->fragments, id)->next) {
        const struct fragment *fragment = fragment_at(&driver->fragments, id);
        if (fragment->block)
            pool_block(&driver->blocks, fragment->block)->pinned |= bit_at(fragment->lane);
    }
}

void stream_lose(struct stream *stream, uint64_t round)
{
    if (round != stream->round + 1UL)
        return;
    stream->round++;
    stream->unsent = stream->oldest;
    stream->unsent_number = stream->taken;
}

static bool send_taken(struct tick *tick)
{
    uint64_t taken = intake_of(tick)->fragments;
    if (!parcel_make_room(tick, tag_size(taken)))
        return false;
    tick->driver->parcel.at = put_tag(tick->driver->parcel.at, MESSAGE_TAKEN, taken);
    tick->connection->owes_taken = false;
    return true;
}

static bool send_fragment(struct tick *tick)
{
    struct stream *stream = &tick->recipient->stream;
    struct parcel *parcel = &tick->driver->parcel;
    const struct fragment *fragment = fragment_at(&tick->driver->fragments, stream->unsent);
    uint64_t operand = 2 * stream->unsent_number + fragment->ends_entry;
    if (!parcel_make_room(tick, tag_size(operand) + 1 + fragment->size))
        return false;

    parcel->at = put_u8(put_tag(parcel->at, MESSAGE_FRAGMENT, operand), fragment->size);
    parcel->at = put_bytes(parcel->at, fragment->bytes, fragment->size);
    parcel_note(parcel, note_about(SUBJECT_STREAM, 0), stream->round + 1UL);
    stream->unsent = fragment->next;
    stream->sent_end = max_u64(stream->sent_end, ++stream->unsent_number);
    return true;
}

int stream_send(struct tick *tick)
{
    const struct stream *stream = &tick->recipient->stream;
    int sent = 0;
    while (tick->connection->owes_taken ||
           (stream->unsent && stream->unsent_number < stream->taken + WINDOW_FRAGMENTS)) {
        if (!(tick->connection->owes_taken ? send_taken(tick) : send_fragment(tick)))
            return sent ? sent : -1;
        sent++;
    }
    return sent;
}

void stream_clear(struct stream *stream, struct pool *fragments)
{
    while (stream->count)
        drop_oldest(stream, fragments);
}

#include "dataplane/replication/streams/stream.h"

#include "dataplane/replication/stages.h"

struct fragment *stream_add_fragment(struct stream *stream, struct pool *fragments,
                                     const struct block *block, uint64_t lane)
{
    uint32_t id = pool_take(fragments);
    *(stream->count++ ? &pool_fragment(fragments, stream->newest)->next : &stream->oldest) = id;
    stream->newest = id;
    if (!stream->unsent)
        stream->unsent = id;
    struct fragment *fragment =
        memset(pool_fragment(fragments, id), 0, offsetof(struct fragment, bytes));
    fragment->block = block ? block->id : 0;
    fragment->lane = (uint8_t)lane;
    return fragment;
}

void stream_append(struct stream *stream, struct pool *fragments, const void *bytes, size_t size,
                   const struct block *block, uint64_t lane)
{
    struct fragment *fragment = stream->count ? pool_fragment(fragments, stream->newest) : NULL;
    for (size_t done = 0, step; done < size; done += step) {
        if (!fragment || fragment->ends_entry || fragment->size == FRAGMENT_BYTES)
            fragment = stream_add_fragment(stream, fragments, block, lane);
        step = min_u64(size - done, FRAGMENT_BYTES - fragment->size);
        memcpy(fragment->bytes + fragment->size, (const uint8_t *)bytes + done, step);
        fragment->size += (uint8_t)step;
    }
}

uint64_t stream_delivered(const struct tick *tick, enum stream_kind kind)
{
    const struct stream *stream = &tick->recipient->streams[kind];
    return min_u64(tick_intake(tick)->taken_by_client[kind], stream->sent_end) - stream->taken;
}

void stream_drop_oldest(struct stream *stream, struct pool *fragments)
{
    uint32_t id = stream->oldest;
    stream->oldest = pool_fragment(fragments, id)->next;
    if (stream->unsent == id) {
        stream->unsent = stream->oldest;
        stream->unsent_number++;
    }
    stream->count--;
    stream->taken++;
    pool_give(fragments, id);
}

void stream_lose(struct stream *stream, uint64_t round)
{
    if (round != stream->round + 1UL)
        return;
    stream->round++;
    stream->unsent = stream->oldest;
    stream->unsent_number = stream->taken;
}

bool stream_send(struct tick *tick, enum stream_kind kind)
{
    struct stream *stream = &tick->recipient->streams[kind];
    struct parcel *parcel = &tick->replicator->parcel;
    const struct fragment *fragment =
        pool_fragment(&tick->replicator->fragments[kind], stream->unsent);
    uint64_t operand = 2 * stream->unsent_number + fragment->ends_entry;
    if (!parcel_make_room(tick, tag_size(operand) + 1 + fragment->size))
        return false;

    parcel->at =
        put_tag(parcel->at, kind == STREAM_BULK ? MESSAGE_BULK : MESSAGE_FRAGMENT, operand);
    parcel->at = put_bytes(put_u8(parcel->at, fragment->size), fragment->bytes, fragment->size);
    parcel_note(parcel, note_about(SUBJECT_STREAM, kind), stream->round + 1UL);
    stream->unsent = fragment->next;
    stream->sent_end = max_u64(stream->sent_end, ++stream->unsent_number);
    return true;
}

void stream_clear(struct stream *stream, struct pool *fragments)
{
    while (stream->count)
        stream_drop_oldest(stream, fragments);
}

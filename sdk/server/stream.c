#include "sdk/server/stream.h"

#include "protocol/base/error.h"
#include "protocol/base/random.h"

bool stream_open(struct stream *stream, const char *name, enum feed_intent intent,
                 struct throng_error *error)
{
    size_t size = strlen(name);
    if (!feed_name_is_valid(name, size))
        return FAIL(error, THRONG_INVALID, FEED_NAME_RULE);
    memcpy(stream->name, name, size);
    struct random random = random_from_system();
    stream->instance = random_u64(&random) | bit_at(63);
    stream->intent = intent;
    stream_cut(stream);
    stream->flows = intent == INTENT_FRESH;
    return !stream->flows ||
           buffer_append(&stream->kept.buffer, stream->hello, stream->hello_size) ||
           FAIL(error, THRONG_NO_MEMORY, "out of memory");
}

const uint8_t *stream_output(const struct stream *stream, size_t *size)
{
    if (!stream->flows) {
        *size = stream->hello_size - stream->hello_sent;
        return stream->hello + stream->hello_sent;
    }
    *size = byte_queue_size(&stream->kept) - stream->sent;
    return byte_queue_front(&stream->kept) + stream->sent;
}

void stream_sent(struct stream *stream, size_t size)
{
    size_t waiting;
    stream_output(stream, &waiting);
    size = min_u64(size, waiting);
    *(stream->flows ? &stream->sent : &stream->hello_sent) += size;
    stream->unsent_commit_bytes -= min_u64(size, stream->unsent_commit_bytes);
}

void stream_add_commit(struct stream *stream)
{
    stream->unanswered++;
    stream->unsent_commit_bytes = byte_queue_size(&stream->kept) - stream->sent;
}

/* Takes the next whole message, and returns its size. 0: there is none. */
static size_t next_message(struct reader *messages, enum feed_type *type)
{
    struct reader fields;
    return feed_cut(messages, SIZE_MAX, type, &fields) == FEED_CUT_WHOLE
               ? FEED_HEADER_BYTES + reader_left(&fields)
               : 0;
}

bool stream_answer(struct stream *stream)
{
    struct reader sent = reader_of(byte_queue_front(&stream->kept), stream->sent);
    for (enum feed_type type = FEED_HELLO; type != FEED_COMMIT;) {
        size_t size = next_message(&sent, &type);
        if (!size)
            return false;
        stream->front += feed_is_counted(type) ? size : 0;
    }
    byte_queue_take(&stream->kept, stream->sent - reader_left(&sent));
    stream->sent = reader_left(&sent);
    stream->unanswered--;
    return true;
}

/* Cuts ---------------------------------------------------------------------------------------- */

void stream_stop(struct stream *stream)
{
    stream->flows = false;
    stream->hello_size = stream->hello_sent = 0;
}

void stream_cut(struct stream *stream)
{
    stream_stop(stream);
    stream->greeting_bytes = 0;
    uint8_t *end = put_feed_hello(stream->hello, stream->intent, stream->instance, stream->heard,
                                  stream->name);
    stream->hello_size = (size_t)(end - stream->hello);
}

/* What is not counted was for the carrier that is lost. */
static void drop_uncounted(struct byte_queue *kept)
{
    struct reader messages = byte_queue_reader(kept);
    enum feed_type type;
    kept->taken = kept->buffer.size = 0;
    for (size_t size; (size = next_message(&messages, &type));) {
        if (!feed_is_counted(type))
            continue;
        memmove(kept->buffer.data + kept->buffer.size, messages.at - size, size);
        kept->buffer.size += size;
    }
}

bool stream_resume(struct stream *stream, uint64_t position)
{
    drop_uncounted(&stream->kept);
    struct reader unheard = byte_queue_reader(&stream->kept);
    enum feed_type type;
    for (stream->sent = 0; stream->front + stream->sent != position;) {
        size_t size = next_message(&unheard, &type);
        if (!size)
            return false;
        stream->sent += size;
    }
    stream->unsent_commit_bytes = reader_left(&unheard);
    stream->acknowledged = stream->heard;
    stream->flows = true;
    return true;
}

void stream_restart(struct stream *stream)
{
    byte_queue_take(&stream->kept, byte_queue_size(&stream->kept));
    stream->front = stream->sent = stream->unsent_commit_bytes = 0;
    stream->unanswered = 0;
    stream->flows = true;
}

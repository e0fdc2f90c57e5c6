#include "control/feed/session.h"

#include <stdlib.h>

#include "control/feed/replies.h"
#include "protocol/base/error.h"
#include "protocol/feed.h"
#include "protocol/schema/definition.h"

enum {
    /* More than this version's, so that a later one is told which version is spoken here. */
    MAX_HELLO_BYTES = 256,
    /* An empty queue gives back its memory if a burst has grown it past this. */
    KEPT_BYTES = 8 << 20,
};

struct session {
    struct world *world;
    struct source *source; /* NULL until HELLO */
    uint32_t declared_count;
    struct byte_queue input;
    struct replies replies;
};

static void take_and_trim(struct byte_queue *queue, size_t size)
{
    byte_queue_take(queue, size);
    if (!byte_queue_size(queue) && queue->buffer.capacity > KEPT_BYTES)
        buffer_free(&queue->buffer);
}

/* Receiving ----------------------------------------------------------------------------------- */

static bool refuse_stranger(struct throng_error *error)
{
    return FAIL(error, THRONG_INVALID, "the first message is not the HELLO of a Throng feed");
}

static bool take_hello(struct session *session, struct reader *in, struct throng_error *error)
{
    const uint8_t *magic = read_span(in, FEED_MAGIC_BYTES);
    unsigned version = read_u16(in);
    if (in->failed || memcmp(magic, FEED_MAGIC, FEED_MAGIC_BYTES) != 0)
        return refuse_stranger(error);
    if (version != FEED_VERSION)
        return FAIL(error, THRONG_CONFLICT, "the appliance speaks feed version %d, not %u",
                    FEED_VERSION, version);
    if (!reader_finished(in))
        return refuse_stranger(error);

    struct source_events events = replies_prepare(&session->replies, session->world);
    session->source = world_attach(session->world, &events);
    replies_welcome(&session->replies);
    return true;
}

static bool take_declare(struct session *session, struct reader *in, struct throng_error *error)
{
    /* Checked here too, since by world_declare() the class would have been added. */
    uint32_t number = read_u16(in), next = session->declared_count++;
    if (number != next)
        return FAIL(error, THRONG_INVALID, "a class is declared as number %u, but %u is next",
                    number, next);
    struct throng_class *declared = definition_read(in->at, reader_left(in), error);
    const struct throng_class *cls =
        declared ? world_add_class(session->world, declared, error) : NULL;
    return cls && world_declare(session->world, session->source, number, cls, error);
}

static bool take_commit(struct session *session, const struct reader *in, uint64_t now_us,
                        struct throng_error *error)
{
    struct receipt receipt;
    if (!world_commit(session->world, session->source, in->at, reader_left(in), now_us, &receipt,
                      error))
        return false;
    replies_receipt(&session->replies, &receipt);
    return true;
}

/* True also when the next message is not whole yet, and `stream` stays as it was. */
static bool take_message(struct session *session, struct reader *stream, uint64_t now_us,
                         struct throng_error *error)
{
    enum feed_type type;
    struct reader in;
    size_t most_bytes = session->source ? MAX_FEED_MESSAGE_BYTES : MAX_HELLO_BYTES;
    enum feed_cut cut = feed_cut(stream, most_bytes, &type, &in);

    if (cut == FEED_CUT_PARTIAL)
        return true;
    if (!session->source)
        return cut == FEED_CUT_WHOLE && type == FEED_HELLO ? take_hello(session, &in, error)
                                                           : refuse_stranger(error);
    if (cut == FEED_CUT_BAD_SIZE)
        return FAIL(error, THRONG_LIMIT, "a feed message has from 1 to %zu bytes, not %u",
                    most_bytes, read_u32(stream));
    if (type == FEED_ASSET)
        return world_add_asset(session->world, (const char *)in.at, reader_left(&in), error);
    if (type == FEED_DECLARE)
        return take_declare(session, &in, error);
    if (type == FEED_COMMIT)
        return take_commit(session, &in, now_us, error);
    return FAIL(error, THRONG_INVALID, "a feed message of type %u cannot follow HELLO", type);
}

/* Returns how many bytes are done with: the whole messages, or after a failure all. */
static size_t take_messages(struct session *session, struct reader stream, uint64_t now_us)
{
    size_t size = reader_left(&stream);
    while (!session_failure(session)) {
        const uint8_t *before = stream.at;
        struct throng_error error;
        if (!take_message(session, &stream, now_us, &error))
            session_fail(session, &error);
        else if (stream.at == before)
            return size - reader_left(&stream);
    }
    return size;
}

uint8_t *session_room(struct session *session, size_t room)
{
    uint8_t *at = buffer_reserve(&session->input.buffer, room);
    if (!at)
        replies_fail_for_memory(&session->replies);
    return at;
}

void session_filled(struct session *session, size_t size, uint64_t now_us)
{
    struct byte_queue *input = &session->input;
    buffer_advance(&input->buffer, input->buffer.data + input->buffer.size + size);
    take_and_trim(input, take_messages(session, byte_queue_reader(input), now_us));
}

void session_receive(struct session *session, const uint8_t *data, size_t size, uint64_t now_us)
{
    bool between_messages = byte_queue_size(&session->input) == 0;
    size_t done = between_messages ? take_messages(session, reader_of(data, size), now_us) : 0;
    uint8_t *room = done < size ? session_room(session, size - done) : NULL;
    if (!room)
        return;
    put_bytes(room, data + done, size - done);
    session_filled(session, size - done, now_us);
}

void session_hang_up(struct session *session)
{
    struct throng_error error;
    size_t size = byte_queue_size(&session->input);
    if (!size)
        return;
    error_set(&error, THRONG_IO, "the feed ended %zu bytes into a message, which is dropped", size);
    session_fail(session, &error);
}

/* The session --------------------------------------------------------------------------------- */

struct session *session_create(struct world *world, void (*on_output)(void *context), void *context)
{
    struct session *session = malloc(sizeof *session);
    struct replies replies = {
        .most_bytes = MAX_FEED_MESSAGE_BYTES, .on_output = on_output, .context = context};
    if (session)
        *session = (struct session){.world = world, .replies = replies};
    return session;
}

void session_destroy(struct session *session)
{
    if (!session)
        return;
    if (session->source)
        world_detach(session->world, session->source);
    buffer_free(&session->input.buffer);
    replies_free(&session->replies);
    free(session);
}

void session_cap_output(struct session *session, size_t most_bytes)
{
    session->replies.most_bytes = most_bytes;
}

const uint8_t *session_output(const struct session *session, size_t *size)
{
    *size = byte_queue_size(&session->replies.queue);
    return byte_queue_front(&session->replies.queue);
}

void session_sent(struct session *session, size_t size)
{
    take_and_trim(&session->replies.queue, size);
}

bool session_is_attached(const struct session *session)
{
    return session->source;
}

void session_fail(struct session *session, const struct throng_error *error)
{
    replies_fail(&session->replies, error);
}

const struct throng_error *session_failure(const struct session *session)
{
    return session->replies.failure.status ? &session->replies.failure : NULL;
}

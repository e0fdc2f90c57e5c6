#include "control/feed/session.h"

#include <stdlib.h>

#include "control/feed/attachment.h"
#include "control/world/classes.h"
#include "protocol/base/error.h"
#include "protocol/schema/definition.h"

enum {
    /* More than this version's, so that a later one is told which version is spoken here. */
    MAX_HELLO_BYTES = 256,
};

struct session {
    struct attachment attachment;
    bool is_attached;
    struct byte_queue input;
};

static struct outbox *outbox_of(struct session *session)
{
    return &session->attachment.replies.outbox;
}

/* Receiving ----------------------------------------------------------------------------------- */

static bool take_declare(struct attachment *attachment, struct reader *in,
                         struct throng_error *error)
{
    /* Checked here too, since by world_declare() the class would have been added. */
    uint32_t number = read_u16(in), next = attachment->declared_count++;
    if (number != next)
        return FAIL(error, THRONG_INVALID, "a class is declared as number %u, but %u is next",
                    number, next);
    struct throng_class *declared = definition_read(NULL, in->at, reader_left(in), error);
    const struct throng_class *cls =
        declared ? world_add_class(attachment->world, declared, error) : NULL;
    return cls && world_declare(attachment->world, attachment->source, number, cls, error);
}

static bool take_commit(struct attachment *attachment, const struct reader *in, uint64_t now_us,
                        struct throng_error *error)
{
    struct receipt receipt;
    if (!world_commit(attachment->world, attachment->source, in->at, reader_left(in), now_us,
                      &receipt, error))
        return false;
    replies_receipt(&attachment->replies, &receipt);
    world_tell_waiting(attachment->world, attachment->source);
    return true;
}

static bool take_heard(struct outbox *outbox, struct reader *in, struct throng_error *error)
{
    uint64_t position = read_u64(in);
    if (!reader_finished(in) || !outbox->is_stream)
        return FAIL(error, THRONG_INVALID, "HEARD is one u64, from a source with a name");
    return outbox_hear(outbox, position, error);
}

static bool take_fields(struct attachment *attachment, enum feed_type type, struct reader *in,
                        uint64_t now_us, struct throng_error *error)
{
    if (attachment->follower.told)
        return FAIL(error, THRONG_INVALID, "an observer sends nothing after its HELLO");
    attachment->has_spoken = true;
    attachment->heard += feed_is_counted(type) ? FEED_HEADER_BYTES + reader_left(in) : 0;
    switch (type) {
    case FEED_COMMIT:
        return take_commit(attachment, in, now_us, error);
    case FEED_HEARD:
        return take_heard(&attachment->replies.outbox, in, error);
    case FEED_ACCEPT:
        return world_accept(attachment->world, attachment->source, in, error);
    case FEED_ASSET:
        return world_add_asset(attachment->world, (const char *)in->at, reader_left(in), error);
    case FEED_WATCH:
        return attachment_watch(attachment, *in, error);
    case FEED_DECLARE:
        return take_declare(attachment, in, error);
    default:
        return FAIL(error, THRONG_INVALID, "a feed message of type %u cannot follow HELLO", type);
    }
}

/* True also when the next message is not whole yet, and `stream` stays as it was. */
static bool take_message(struct session *session, struct reader *stream, uint64_t now_us,
                         struct throng_error *error)
{
    enum feed_type type;
    struct reader in;
    size_t most_bytes = session->is_attached ? MAX_FEED_MESSAGE_BYTES : MAX_HELLO_BYTES;
    enum feed_cut cut = feed_cut(stream, most_bytes, &type, &in);

    if (cut == FEED_CUT_PARTIAL)
        return true;
    if (!session->is_attached && (cut != FEED_CUT_WHOLE || type != FEED_HELLO))
        return refuse_stranger(error);
    if (!session->is_attached)
        return session->is_attached = attachment_begin(&session->attachment, &in, error);
    if (cut == FEED_CUT_BAD_SIZE)
        return FAIL(error, THRONG_LIMIT, "a feed message has from 1 to %zu bytes, not %u",
                    most_bytes, read_u32(stream));
    return take_fields(&session->attachment, type, &in, now_us, error);
}

/* Returns how many bytes are done with: the whole messages, or after a failure all. */
static size_t take_messages(struct session *session, struct reader stream, uint64_t now_us)
{
    size_t size = reader_left(&stream);
    while (!session_failure(session)) {
        const uint8_t *before = stream.at;
        struct throng_error error;
        if (!take_message(session, &stream, now_us, &error))
            outbox_fail(outbox_of(session), &error);
        else if (stream.at == before)
            return size - reader_left(&stream);
    }
    return size;
}

uint8_t *session_room(struct session *session, size_t room)
{
    uint8_t *at = buffer_reserve(&session->input.buffer, room);
    if (!at)
        outbox_fail_for_memory(outbox_of(session));
    return at;
}

void session_filled(struct session *session, size_t size, uint64_t now_us)
{
    struct byte_queue *input = &session->input;
    buffer_advance(&input->buffer, input->buffer.data + input->buffer.size + size);
    queue_take_and_trim(input, take_messages(session, byte_queue_reader(input), now_us));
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
    struct outbox outbox = {
        .most_bytes = MAX_FEED_MESSAGE_BYTES, .on_output = on_output, .context = context};
    if (session)
        *session = (struct session){.attachment = {.replies.outbox = outbox, .world = world}};
    return session;
}

void session_destroy(struct session *session)
{
    if (!session)
        return;
    attachment_end(&session->attachment);
    buffer_free(&session->input.buffer);
    replies_free(&session->attachment.replies);
    free(session);
}

void session_cap_output(struct session *session, size_t most_bytes)
{
    outbox_of(session)->most_bytes = most_bytes;
}

const uint8_t *session_output(const struct session *session, size_t *size)
{
    return outbox_unsent(&session->attachment.replies.outbox, size);
}

void session_sent(struct session *session, size_t size)
{
    outbox_sent(outbox_of(session), size);
}

bool session_is_attached(const struct session *session)
{
    return session->is_attached;
}

const char *session_name(const struct session *session)
{
    const char *name = session->attachment.applicant.name;
    return session->is_attached && name[0] ? name : NULL;
}

bool session_was_resumed(const struct session *session)
{
    return session->attachment.was_resumed;
}

void session_fail(struct session *session, const struct throng_error *error)
{
    attachment_end(&session->attachment);
    outbox_fail(outbox_of(session), error);
}

const struct throng_error *session_failure(const struct session *session)
{
    const struct throng_error *failure = &session->attachment.replies.outbox.failure;
    return failure->status ? failure : NULL;
}

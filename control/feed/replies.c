#include "control/feed/replies.h"

#include "protocol/base/error.h"
#include "protocol/feed.h"
#include "protocol/schema/definition.h"

/* Queues a message, and returns where its fields go. */
static uint8_t *queue_message(struct replies *replies, enum feed_type type, size_t field_bytes)
{
    uint8_t *at = buffer_reserve(&replies->queue.buffer, FEED_HEADER_BYTES + field_bytes);
    if (!at)
        return NULL;
    at = put_feed_header(at, type, field_bytes);
    buffer_advance(&replies->queue.buffer, at + field_bytes);
    return at;
}

void replies_fail(struct replies *replies, const struct throng_error *error)
{
    if (replies->failure.status)
        return;
    replies->failure = *error;
    size_t size = strlen(error->message);
    uint8_t *at = queue_message(replies, FEED_ERROR, 1 + size);
    if (at)
        put_bytes(put_u8(at, (uint8_t)error->status), error->message, size);
    if (replies->on_output)
        replies->on_output(replies->context);
}

void replies_fail_for_memory(struct replies *replies)
{
    replies_fail(replies, &(struct throng_error){THRONG_NO_MEMORY, "the appliance has no memory"});
}

/* As queue_message(), but within the cap. NULL: the feed has failed. */
static uint8_t *begin_message(struct replies *replies, enum feed_type type, size_t field_bytes)
{
    size_t waiting = byte_queue_size(&replies->queue);
    if (waiting + FEED_HEADER_BYTES + field_bytes > replies->most_bytes) {
        struct throng_error error;
        error_set(&error, THRONG_LIMIT, "the simulation has left more than %zu bytes unread",
                  replies->most_bytes);
        replies_fail(replies, &error);
    }
    if (replies->failure.status)
        return NULL;
    uint8_t *at = queue_message(replies, type, field_bytes);
    if (!at)
        replies_fail_for_memory(replies);
    else if (!waiting && replies->on_output)
        replies->on_output(replies->context);
    return at;
}

void replies_welcome(struct replies *replies)
{
    if (replies->welcomed)
        return;
    replies->welcomed = true;
    uint8_t *at = begin_message(replies, FEED_WELCOME, sizeof replies->welcome);
    if (at)
        put_bytes(at, replies->welcome, sizeof replies->welcome);
}

static void send_class(void *context, const struct throng_class *cls)
{
    struct buffer definition = {0};
    if (!definition_write(cls, &definition))
        replies_fail_for_memory(context);
    uint8_t *at = begin_message(context, FEED_CLASS, definition.size);
    if (at)
        put_bytes(at, definition.data, definition.size);
    buffer_free(&definition);
}

static void send_destroyed(void *context, uint64_t handle)
{
    uint8_t *at = begin_message(context, FEED_DESTROYED, 8);
    if (at)
        put_u64(at, handle);
}

static void send_member(struct replies *replies, enum feed_type type, const struct member *member,
                        const uint8_t *rest, size_t size)
{
    /* world_attach() tells of the clients right after the classes, and WELCOME goes between. */
    replies_welcome(replies);
    uint8_t *at = begin_message(replies, type, 8 + 8 + size);
    if (at)
        put_bytes(put_u64(put_u64(at, member->connection_id), member->client_id), rest, size);
}

static void send_joined(void *context, const struct member *member)
{
    send_member(context, FEED_JOINED, member, member->user_data, sizeof member->user_data);
}

static void send_left(void *context, const struct member *member,
                      enum throng_disconnect_reason reason)
{
    struct replies *replies = context;
    map_remove(&replies->shed_inputs, member->client_id);
    send_member(replies, FEED_LEFT, member, &(uint8_t){(uint8_t)reason}, 1);
}

static void send_called(void *context, uint64_t client_id, uint64_t handle, uint8_t rpc,
                        const uint8_t *args, size_t size)
{
    uint8_t *at = begin_message(context, FEED_CALLED, 8 + 8 + 1 + size);
    if (at)
        put_bytes(put_u8(put_u64(put_u64(at, client_id), handle), rpc), args, size);
}

/* Inputs never stop coming, so they give way before they can end a stalled simulation's feed. */
static void send_input(void *context, uint64_t client_id, uint64_t number, uint64_t lost,
                       const uint8_t *data, size_t size)
{
    struct replies *replies = context;
    uint32_t shed = map_get(&replies->shed_inputs, client_id);
    lost += shed == MAP_NONE ? 0 : shed;
    if (byte_queue_size(&replies->queue) > replies->most_bytes / 2) {
        if (!map_put(&replies->shed_inputs, client_id, (uint32_t)min_u64(lost, MAP_NONE - 2) + 1))
            replies_fail_for_memory(replies);
        return;
    }
    if (shed != MAP_NONE)
        map_remove(&replies->shed_inputs, client_id);
    uint8_t *at = begin_message(replies, FEED_INPUT, 8 + 8 + 8 + size);
    if (at)
        put_bytes(put_u64(put_u64(put_u64(at, client_id), number), lost), data, size);
}

static void send_ready(void *context, uint64_t client_id, uint32_t space)
{
    uint8_t *at = begin_message(context, FEED_READY, 8 + 4);
    if (at)
        put_u32(put_u64(at, client_id), space);
}

static void send_level(void *context, uint64_t client_id, bool loaded, uint64_t hash,
                       const char *name, size_t size)
{
    uint8_t *at = begin_message(context, FEED_LEVEL, 8 + 1 + 8 + size);
    if (at)
        put_bytes(put_u64(put_u8(put_u64(at, client_id), loaded), hash), name, size);
}

void replies_receipt(struct replies *replies, const struct receipt *receipt)
{
    uint8_t *at = begin_message(replies, FEED_COMMITTED, 8 + receipt->spawned_count * 16UL);
    if (!at)
        return;
    at = put_u64(at, receipt->frame);
    for (uint32_t i = 0; i < receipt->spawned_count; i++)
        at = put_u64(put_u64(at, receipt->spawned[i].handle), receipt->spawned[i].guid);
}

struct source_events replies_prepare(struct replies *replies, const struct world *world)
{
    const struct world_config *config = world_config(world);
    uint8_t *at = put_u16(replies->welcome, FEED_VERSION);
    at = put_u64(at, world_status(world).world_id);
    put_f64(put_u32(at, config->capacity.actors), config->model.tick_hz);
    return (struct source_events){
        .class_added = send_class,
        .destroyed = send_destroyed,
        .joined = send_joined,
        .left = send_left,
        .called = send_called,
        .input = send_input,
        .ready = send_ready,
        .level = send_level,
        .context = replies,
    };
}

void replies_free(struct replies *replies)
{
    buffer_free(&replies->queue.buffer);
    map_free(&replies->shed_inputs);
}

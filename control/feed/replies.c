#include "control/feed/replies.h"

#include "control/world/classes.h"
#include "control/world/queries.h"
#include "protocol/schema/definition.h"

static uint8_t *begin_message(struct replies *replies, enum feed_type type, size_t field_bytes)
{
    return outbox_begin(&replies->outbox, type, field_bytes);
}

void replies_number(struct replies *replies, enum feed_type type, uint64_t number)
{
    uint8_t *at = begin_message(replies, type, sizeof number);
    if (at)
        put_u64(at, number);
}

static void send_class(void *context, const struct throng_class *cls)
{
    struct replies *replies = context;
    struct buffer definition = {0};
    if (!definition_write(cls, &definition))
        outbox_fail_for_memory(&replies->outbox);
    uint8_t *at = begin_message(context, FEED_CLASS, definition.size);
    if (at)
        put_bytes(at, definition.data, definition.size);
    buffer_free(&definition);
}

void replies_asset(void *context, const char *path, size_t size)
{
    uint8_t *at = begin_message(context, FEED_ASSET, size);
    if (at)
        put_bytes(at, path, size);
}

void replies_assets(struct replies *replies, const struct world *world)
{
    const char *path;
    for (uint32_t i = 0; (path = world_asset_at(world, i)); i++)
        replies_asset(replies, path, strlen(path));
}

static void send_destroyed(void *context, uint64_t handle)
{
    replies_number(context, FEED_DESTROYED, handle);
}

static void send_adopted(void *context, uint64_t world_id)
{
    replies_number(context, FEED_WORLD, world_id);
}

static void send_settled(void *context, uint64_t number)
{
    replies_number(context, FEED_SETTLED, number);
}

static void send_member(struct replies *replies, enum feed_type type, const struct member *member,
                        const uint8_t *rest, size_t size)
{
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

static void send_kept_call(void *context, uint64_t number, struct mark mark, uint64_t client_id,
                           uint64_t handle, uint8_t rpc, const uint8_t *args, size_t size)
{
    uint8_t *at = begin_message(context, FEED_KEPT_CALL, 8 + 8 + 8 + 8 + 8 + 1 + size);
    if (!at)
        return;
    at = put_u64(put_u64(put_u64(at, number), mark.connection_id), mark.serial);
    put_bytes(put_u8(put_u64(put_u64(at, client_id), handle), rpc), args, size);
}

/* Inputs never stop coming, so they give way before they can end a stalled simulation's feed. */
static void send_input(void *context, uint64_t client_id, uint64_t number, uint64_t lost,
                       const uint8_t *data, size_t size)
{
    struct replies *replies = context;
    uint32_t shed = map_get(&replies->shed_inputs, client_id);
    lost += shed == MAP_NONE ? 0 : shed;
    if (replies->is_away ||
        byte_queue_size(&replies->outbox.queue) > replies->outbox.most_bytes / 2) {
        if (!map_put(&replies->shed_inputs, client_id, (uint32_t)min_u64(lost, MAP_NONE - 2) + 1))
            outbox_fail_for_memory(&replies->outbox);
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

void replies_welcome(struct replies *replies, const struct world *world)
{
    const struct world_config *config = world_config(world);
    for (uint32_t i = 0; world_class_at(world, i); i++)
        send_class(replies, world_class_at(world, i));
    uint8_t *at = begin_message(replies, FEED_WELCOME, 2 + 8 + 4 + 8);
    if (!at)
        return;
    at = put_u64(put_u16(at, FEED_VERSION), world_status(world).world_id);
    put_f64(put_u32(at, config->capacity.actors), config->model.tick_hz);
}

struct source_events replies_events(struct replies *replies)
{
    return (struct source_events){
        .class_added = send_class,
        .destroyed = send_destroyed,
        .joined = send_joined,
        .left = send_left,
        .called = send_called,
        .input = send_input,
        .ready = send_ready,
        .level = send_level,
        .adopted = send_adopted,
        .kept_call = send_kept_call,
        .settled = send_settled,
        .context = replies,
    };
}

void replies_free(struct replies *replies)
{
    buffer_free(&replies->outbox.queue.buffer);
    map_free(&replies->shed_inputs);
}

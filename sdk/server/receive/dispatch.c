/* What the appliance says, and the callbacks that follow from it. */
#include "protocol/base/error.h"
#include "protocol/schema/definition.h"
#include "sdk/server/server.h"
#include "sdk/server/simulations/neighbours.h"
#include "sdk/server/state/family.h"

bool server_got_malformed(struct throng_server *server, enum feed_type type)
{
    return FAIL(&server->error, THRONG_INVALID,
                "the appliance sent a malformed or untimely message of type %u", type);
}

/* Each take_*() checks its message whole before it acts. */
static bool take_class(struct throng_server *server, const struct reader *in)
{
    struct throng_class *cls =
        definition_read(&server->options.allocator, in->at, reader_left(in), &server->error);
    if (!cls)
        return FAIL_WITHIN(&server->error, "the appliance sent a bad class");
    if (class_check_unreserved(cls, NULL) && !catalogue_find(&server->catalogue, cls->spec.path))
        return catalogue_add(&server->catalogue, cls, &server->error);
    /* The game may hold ours already. If the two disagree, the appliance refuses its DECLARE. */
    class_destroy(cls);
    return true;
}

/* The table can be full only with assets that this appliance has yet to hear of. */
static bool take_asset(struct throng_server *server, const struct reader *in)
{
    return server->assets.count == MAX_ASSETS ||
           assets_add(&server->assets, (const char *)in->at, reader_left(in), MAX_ASSETS,
                      &server->error) ||
           FAIL_WITHIN(&server->error, "the appliance sent a bad asset");
}

/* All that end with it are gone before the first callback, which might use any of them. */
static bool lose_actor(struct throng_server *server, uint64_t handle, enum throng_status why)
{
    struct roster_actor *root = roster_find_named(&server->roster, handle);
    struct buffer missed = {.allocator = &server->options.allocator};
    for (const struct roster_actor *at = root; at; at = family_next(root, at)) {
        if (at->kind != ACTOR_LEVEL && at->hold == HOLD_FIRM &&
            !(roster_changes(at) & CHANGE_DESTROY) &&
            !buffer_append(&missed, &at->handle, sizeof at->handle)) {
            buffer_free(&missed);
            return server_lacks_memory(server);
        }
    }
    if (root)
        roster_remove_family(&server->roster, root);
    for (size_t at = 0; server->options.callbacks.lost && at < missed.size; at += sizeof handle)
        server->options.callbacks.lost(server->options.user,
                                       load_uint(missed.data + at, sizeof handle), why);
    buffer_free(&missed);
    return true;
}

static bool take_guid(struct throng_server *server, uint64_t handle, uint64_t guid)
{
    presence_note_guid(&server->presence, guid);
    struct roster_actor *actor = roster_find(&server->roster, handle);
    if (!actor)
        return true;
    if (guid)
        return roster_set_guid(&server->roster, actor, guid) || server_lacks_memory(server);
    /* A world that had the actor refuses its claim only if somebody has destroyed it there. */
    bool was_destroyed = actor->guid && server->presence.is_same_world;
    return lose_actor(server, handle, was_destroyed ? THRONG_NOT_FOUND : THRONG_LIMIT);
}

static bool take_committed(struct throng_server *server, struct reader *in)
{
    uint64_t frame = read_u64(in);
    if (in->failed || reader_left(in) % 16 || !stream_answer(&server->stream))
        return server_got_malformed(server, FEED_COMMITTED);
    while (reader_left(in)) {
        uint64_t handle = read_u64(in);
        if (!take_guid(server, handle, read_u64(in)))
            return false;
    }
    if (handover_is_due(server) && !server_commit_held(server))
        return false;
    server->stats.commits_applied++;
    server->stats.frame = frame;
    if (server->presence.is_restoring)
        presence_finish_restoring(server);
    if (server->options.callbacks.committed)
        server->options.callbacks.committed(server->options.user, frame);
    return true;
}

static bool take_destroyed(struct throng_server *server, struct reader *in)
{
    uint64_t handle = read_u64(in);
    if (!reader_finished(in))
        return server_got_malformed(server, FEED_DESTROYED);
    return lose_actor(server, handle, THRONG_NOT_FOUND);
}

static bool take_settled(struct throng_server *server, struct reader *in)
{
    uint64_t number = read_u64(in);
    return (reader_finished(in) && backlog_settle(&server->backlog, number)) ||
           server_got_malformed(server, FEED_SETTLED);
}

static bool take_message(struct throng_server *server, enum feed_type type, struct reader *in)
{
    if (feed_is_counted(type))
        *(server->welcomed ? &server->stream.heard : &server->stream.greeting_bytes) +=
            FEED_HEADER_BYTES + reader_left(in);
    if (type == FEED_ERROR)
        return presence_take_error(server, in);
    if (type == FEED_CLASS)
        return take_class(server, in);
    if (type == FEED_ASSET)
        return take_asset(server, in);
    if (!server->welcomed)
        return presence_take_greeting(server, type, in);
    switch (type) {
    case FEED_CALLED:
    case FEED_KEPT_CALL:
    case FEED_INPUT:
        return server_take_call(server, type, in);
    case FEED_COMMITTED:
        return take_committed(server, in);
    case FEED_DESTROYED:
        return take_destroyed(server, in);
    case FEED_NEIGHBOURS:
        return neighbours_take(server, *in);
    case FEED_SETTLED:
        return take_settled(server, in);
    case FEED_ARRIVAL:
    case FEED_DECLARE:
    case FEED_FRAME:
    case FEED_RELEASED:
    case FEED_OVERRULED:
    case FEED_RESTORED:
        return handover_take(server, type, in);
    case FEED_WORLD:
        return presence_take_world(server, in);
    default:
        return server_take_client_news(server, type, in);
    }
}

static bool take_messages(struct throng_server *server, struct reader *stream, bool greeting_only)
{
    while (!greeting_only || !server->welcomed) {
        if (!greeting_only) {
            portrait_tell(server);
            presence_tell(server);
        }
        if (server->presence.is_turned_away)
            read_span(stream, reader_left(stream));
        enum feed_type type;
        struct reader in;
        enum feed_cut cut = feed_cut(stream, MAX_FEED_MESSAGE_BYTES, &type, &in);
        if (cut == FEED_CUT_PARTIAL)
            break;
        if (cut == FEED_CUT_BAD_SIZE)
            return FAIL(&server->error, THRONG_INVALID,
                        "the other end does not speak Throng's feed: a message has a bad size");
        if (!take_message(server, type, &in))
            return false;
    }
    return presence_acknowledge(server);
}

bool server_may_receive(struct throng_server *server)
{
    if (server->dispatching)
        return FAIL(&server->error, THRONG_INVALID, "a callback cannot poll, sync or receive");
    server->unpolled_commits = 0;
    return server_is_working(server);
}

bool server_dispatch(struct throng_server *server, bool greeting_only)
{
    struct reader stream = byte_queue_reader(&server->input);
    server->dispatching = true;
    bool understood = take_messages(server, &stream, greeting_only) || server_end_feed(server);
    if (!understood && !greeting_only)
        presence_tell(server);
    server->dispatching = false;
    byte_queue_take(&server->input, byte_queue_size(&server->input) - reader_left(&stream));
    if (!understood)
        return server_is_working(server);
    server_release_commit(server);
    return true;
}

enum throng_status throng_server_receive(struct throng_server *server, const void *data,
                                         size_t size)
{
    if (!server)
        return THRONG_INVALID;
    if (size && !data)
        return error_missing(&server->error, "the bytes");
    if (!server_may_receive(server))
        return server->error.status;
    if (!buffer_append(&server->input.buffer, data, size))
        return server_status(server, server_lacks_memory(server));
    return server_status(server, server_dispatch(server, false));
}

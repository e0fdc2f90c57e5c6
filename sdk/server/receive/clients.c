/* Clients that join, leave and load. Each take_*() checks its message whole before it acts. */
#include "sdk/server/server.h"

static void leave(struct throng_server *server, struct known_member member,
                  enum throng_disconnect_reason reason)
{
    members_leave(&server->members, member.client_id, member.connection_id);
    if (reason == THRONG_DISCONNECT_KICKED || reason == THRONG_DISCONNECT_REFUSED)
        members_note_dismissed(&server->members, member.connection_id);
    if (server->options.callbacks.left)
        server->options.callbacks.left(server->options.user, member.client_id, reason);
}

/* A new stream tells again of those who are connected. That is no news to the game. */
static bool join(struct throng_server *server, struct known_member member, const uint8_t *user_data)
{
    struct known_member *known = members_find(&server->members, member.client_id);
    if (known && known->is_doubted) {
        known->is_doubted = false;
        if (known->connection_id == member.connection_id)
            return true;
        leave(server, *known, THRONG_DISCONNECT_SHUTDOWN);
    }
    if (!members_join(&server->members, member.client_id, member.connection_id))
        return server_lacks_memory(server);
    if (members_was_dismissed(&server->members, member.connection_id))
        throng_server_refuse(server, member.client_id, PLAIN_REFUSAL);
    if (server->options.callbacks.joined)
        server->options.callbacks.joined(server->options.user, member.client_id, user_data);
    return true;
}

static bool take_member(struct throng_server *server, enum feed_type type, struct reader *in)
{
    struct known_member member = {.connection_id = read_u64(in)};
    member.client_id = read_u64(in);
    const uint8_t *rest = read_span(in, type == FEED_JOINED ? THRONG_USER_DATA_BYTES : 1);
    if (!rest || !reader_finished(in))
        return server_got_malformed(server, type);
    if (type == FEED_JOINED)
        return join(server, member, rest);
    leave(server, member, *rest);
    return true;
}

static bool take_greeted(struct throng_server *server, struct reader *in)
{
    if (!reader_finished(in))
        return server_got_malformed(server, FEED_GREETED);
    for (uint32_t i = server->members.count; i--;)
        if (server->members.items[i].is_doubted)
            leave(server, server->members.items[i], THRONG_DISCONNECT_SHUTDOWN);
    if (server->options.callbacks.greeted)
        server->options.callbacks.greeted(server->options.user);
    return true;
}

static bool take_ready(struct throng_server *server, struct reader *in)
{
    uint64_t client_id = read_u64(in);
    uint32_t space = read_u32(in);
    if (!reader_finished(in))
        return server_got_malformed(server, FEED_READY);
    if (server->options.callbacks.ready)
        server->options.callbacks.ready(server->options.user, client_id, space);
    return true;
}

static bool take_level(struct throng_server *server, struct reader *in)
{
    uint64_t client_id = read_u64(in);
    unsigned loaded = read_u8(in);
    uint64_t hash = read_u64(in);
    char name[MAX_PATH_BYTES + 1];
    if (in->failed || loaded > 1 || reader_left(in) > MAX_PATH_BYTES)
        return server_got_malformed(server, FEED_LEVEL);
    *put_bytes((uint8_t *)name, in->at, reader_left(in)) = 0;

    enum throng_level_change change = loaded ? THRONG_LEVEL_LOADED : THRONG_LEVEL_UNLOADED;
    if (loaded && levels_contradict(&server->levels, &server->roster, name, hash))
        change = THRONG_LEVEL_REFUSED;
    if (server->options.callbacks.level)
        server->options.callbacks.level(server->options.user, client_id, name, change);
    return true;
}

bool server_take_client_news(struct throng_server *server, enum feed_type type, struct reader *in)
{
    switch (type) {
    case FEED_JOINED:
    case FEED_LEFT:
        return take_member(server, type, in);
    case FEED_GREETED:
        return take_greeted(server, in);
    case FEED_READY:
        return take_ready(server, in);
    case FEED_LEVEL:
        return take_level(server, in);
    default:
        return server_got_malformed(server, type);
    }
}

#include "sdk/server/receive/presence.h"

#include <inttypes.h>

#include "protocol/base/error.h"
#include "protocol/base/logger.h"
#include "sdk/server/api/names.h"
#include "sdk/server/server.h"

enum {
    ACKNOWLEDGE_BYTES = 64 << 10
};

/* The state ----------------------------------------------------------------------------------- */

enum throng_server_state throng_server_state(const struct throng_server *server)
{
    if (!server || server->failure.status)
        return THRONG_SERVER_ENDED;
    if (!server->welcomed)
        return server->stream.intent == INTENT_RETURN ? THRONG_SERVER_AWAY
                                                      : THRONG_SERVER_CONNECTING;
    return server->presence.is_restoring ? THRONG_SERVER_RESTORING : THRONG_SERVER_ATTACHED;
}

void presence_tell(struct throng_server *server)
{
    enum throng_server_state state = throng_server_state(server);
    if (state == server->presence.told)
        return;
    server->presence.told = state;
    struct throng_error why = server->failure.status ? server->failure : server->absence;
    if (server->options.callbacks.state_changed)
        server->options.callbacks.state_changed(server->options.user, state, why.message);
}

bool server_is_synced(const struct throng_server *server)
{
    size_t unsent;
    stream_output(&server->stream, &unsent);
    return server->welcomed && !server->stream.unanswered && !server->held_commit_bytes && !unsent;
}

/* Going --------------------------------------------------------------------------------------- */

static void go_away(struct throng_server *server)
{
    if (server->welcomed) {
        server->stats.cuts++;
        logger_say(&server->options.logger, THRONG_LOG_WARNING, "the appliance is away: %s",
                   server->absence.message);
    }
    server->error = server->absence;
    server->welcomed = server->presence.awaits_portrait = false;
}

enum throng_status throng_server_cut(struct throng_server *server)
{
    if (!server)
        return THRONG_INVALID;
    if (!server_may_receive(server))
        return server->error.status;
    if (!server->absence.status)
        error_set(&server->absence, THRONG_IO, "the feed was cut");
    go_away(server);
    server->presence.is_turned_away = false;
    byte_queue_take(&server->input, byte_queue_size(&server->input));
    stream_cut(&server->stream);
    server->dispatching = true;
    presence_tell(server);
    server->dispatching = false;
    return THRONG_OK;
}

bool presence_take_error(struct throng_server *server, struct reader *in)
{
    enum throng_status status = read_u8(in);
    bool answers_hello = !server->welcomed && !server->stream.greeting_bytes;
    bool may_pass = status == THRONG_IO || status == THRONG_NO_MEMORY ||
                    (status == THRONG_LIMIT && answers_hello);
    error_set(may_pass ? &server->absence : &server->error,
              status == THRONG_OK || status > THRONG_IO ? THRONG_IO : status,
              "the appliance ended the feed: %.*s", (int)reader_left(in), (const char *)in->at);
    if (!may_pass)
        return false;
    go_away(server);
    server->presence.is_turned_away = true;
    stream_stop(&server->stream);
    return true;
}

/* Coming -------------------------------------------------------------------------------------- */

static void arrive(struct throng_server *server, const char *how)
{
    server->welcomed = true;
    server->absence = (struct throng_error){THRONG_OK};
    server->stream.intent = INTENT_RETURN;
    logger_say(&server->options.logger, THRONG_LOG_INFO, "%s world %016" PRIx64, how,
               server->presence.appliance_world_id);
}

static bool take_resumed(struct throng_server *server, struct reader *in)
{
    struct stream *stream = &server->stream;
    uint64_t position = read_u64(in);
    if (!reader_finished(in) || stream->intent != INTENT_RETURN || stream->greeting_bytes ||
        !stream_resume(stream, position))
        return server_got_malformed(server, FEED_RESUMED);
    server->stats.resumes++;
    arrive(server, "resumed the feed to");
    return true;
}

/* The appliance has nothing of the stream so far. Only after a take-up has it the actors. */
static bool restart(struct throng_server *server)
{
    struct presence *presence = &server->presence;
    struct stream *stream = &server->stream;
    server->stats.commits_abandoned += stream->unanswered;
    /* The calls of a stream that had no answer may be for this appliance's own clients. */
    if (server->stats.commits_applied && !presence->is_restoring)
        server->backlog.maybe_had = server->backlog.sent;
    members_doubt(&server->members);
    stream_restart(stream);
    if (!server_declare_again(server) || !names_announce_again(server))
        return false;
    if (stream->intent == INTENT_TAKE_UP || (presence->owes_whole && !server->commits))
        return true;
    presence->is_restoring = true;
    return server_restate(server) || FAIL_WITHIN(&server->error, "cannot restore the world");
}

static bool begin_stream(struct throng_server *server)
{
    struct presence *presence = &server->presence;
    struct stream *stream = &server->stream;
    stream->heard = feed_next_stream(stream->heard) + stream->greeting_bytes;
    stream->acknowledged = 0;
    presence->awaits_portrait = false;
    presence->is_same_world = server->world_id == presence->appliance_world_id;
    if (!stream->flows && !restart(server))
        return false;
    if (!presence->is_restoring || !presence->highest_guid)
        server->world_id = presence->appliance_world_id;
    arrive(server, presence->is_restoring ? "restoring the actors to" : "attached to");
    return true;
}

static bool take_welcome(struct throng_server *server, struct reader *in)
{
    unsigned version = read_u16(in);
    if (!in->failed && version != FEED_VERSION)
        return FAIL(&server->error, THRONG_CONFLICT, "the appliance speaks feed version %u, not %d",
                    version, FEED_VERSION);
    uint64_t world_id = read_u64(in);
    uint32_t actor_limit = read_u32(in);
    read_f64(in); /* the tick rate */
    if (!reader_finished(in))
        return server_got_malformed(server, FEED_WELCOME);
    server->presence.appliance_world_id = world_id;
    server->actor_limit = (uint32_t)min_u64(actor_limit, MAX_HANDLES);
    if (server->stream.intent != INTENT_TAKE_UP)
        return begin_stream(server);
    server->presence.awaits_portrait = true;
    portrait_begin(&server->portrait);
    return true;
}

bool presence_take_greeting(struct throng_server *server, enum feed_type type, struct reader *in)
{
    if (!server->presence.awaits_portrait)
        return type == FEED_WELCOME   ? take_welcome(server, in)
               : type == FEED_RESUMED ? take_resumed(server, in)
                                      : server_got_malformed(server, type);
    if (type == FEED_DECLARE)
        return portrait_declare(server, in);
    if (type != FEED_FRAME || !read_span(in, 8 + 8))
        return server_got_malformed(server, type);
    return portrait_read(server, in) && begin_stream(server);
}

bool presence_take_world(struct throng_server *server, struct reader *in)
{
    server->presence.appliance_world_id = read_u64(in);
    if (!reader_finished(in))
        return server_got_malformed(server, FEED_WORLD);
    if (!server->presence.is_restoring || !server->presence.highest_guid)
        server->world_id = server->presence.appliance_world_id;
    return true;
}

void presence_finish_restoring(struct throng_server *server)
{
    bool renumbered = server->world_id != server->presence.appliance_world_id;
    server->world_id = server->presence.appliance_world_id;
    server->presence.is_restoring = false;
    server->stats.restores++;
    logger_say(&server->options.logger, renumbered ? THRONG_LOG_WARNING : THRONG_LOG_INFO,
               "restored the actors%s",
               renumbered ? " with new NetGUIDs, since the appliance had begun another world" : "");
    if (renumbered && server->options.callbacks.renumbered)
        server->options.callbacks.renumbered(server->options.user);
}

bool presence_acknowledge(struct throng_server *server)
{
    struct stream *stream = &server->stream;
    if (!server->welcomed ||
        (stream->acknowledged && stream->heard - stream->acknowledged < ACKNOWLEDGE_BYTES))
        return true;
    stream->acknowledged = stream->heard;
    return server_queue(server, FEED_HEARD, &stream->heard, sizeof stream->heard);
}

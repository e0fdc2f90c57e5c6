/* Commits: held at once, and encoded as soon as the feed has room. */
#include "protocol/base/error.h"
#include "protocol/base/logger.h"
#include "sdk/server/commit/encode.h"
#include "sdk/server/commit/statement.h"
#include "sdk/server/server.h"
#include "sdk/server/simulations/neighbours.h"

enum {
    /* So many put off with no poll between is no burst: at 30 Hz it is over 8 s. */
    MOST_UNPOLLED_COMMITS = 256,
};

/* Encoding ------------------------------------------------------------------------------------ */

/* What is said of the commit as a whole. */
static uint8_t *put_heading(struct throng_server *server, uint8_t *at)
{
    struct presence *presence = &server->presence;
    struct consumption *consumed = &server->consumed;
    if (presence->owes_whole) {
        at = put_u64(put_u8(at, OPERATION_WHOLE), presence->highest_guid ? server->world_id : 0);
        at = put_u64(at, presence->highest_guid);
        /* It may issue from there unknown to this server, and the next appliance must not. */
        if (presence->highest_guid)
            presence_note_guid(presence, presence->highest_guid + ADOPTION_MARGIN);
        consumed->sent = 0;
    }
    if (consumed->held != consumed->sent)
        at = put_u64(put_u8(at, OPERATION_CONSUMED), consumed->held);
    if (server->held_time.is_given)
        at = put_u64(put_u8(at, OPERATION_TIME), server->held_time.us);
    presence->owes_whole = server->held_time.is_given = false;
    consumed->sent = consumed->held;
    return at;
}

/* Returns the size of its message. */
static size_t queue_held(struct throng_server *server, const struct statement *statement)
{
    regions_send(server, statement != NULL);
    struct buffer *out = &server->stream.kept.buffer;
    uint8_t *start = out->data + out->size, *at = put_heading(server, start + FEED_HEADER_BYTES);
    if (statement)
        at = put_bytes(at, statement->spawns.data, statement->spawns.size);
    at = encode_spawns(server, at);
    if (statement)
        at = put_bytes(at, statement->rest.data, statement->rest.size);
    at = backlog_send(&server->backlog, &server->roster, at);
    at = encode_changes(server, at);
    if (statement)
        at = put_bytes(at, statement->dismissals.data, statement->dismissals.size);

    size_t size = (size_t)(at - start);
    assert(size <= server->held_commit_bytes);
    put_feed_header(start, FEED_COMMIT, size - FEED_HEADER_BYTES);
    buffer_advance(out, at);
    stream_add_commit(&server->stream);
    server->held_commit_bytes = 0;
    server->stats.commits_sent++;
    return size - sizeof(uint32_t);
}

void server_release_commit(struct throng_server *server)
{
    const struct stream *stream = &server->stream;
    if (server->held_commit_bytes && stream->flows && !stream->unsent_commit_bytes &&
        stream->unanswered < MAX_UNANSWERED_COMMITS)
        queue_held(server, NULL);
}

static bool queue_whole(struct throng_server *server, const struct statement *statement)
{
    size_t most_bytes = server->held_commit_bytes + FEED_HEADER_BYTES + WHOLE_BYTES +
                        CONSUMED_BYTES + statement->spawns.size + statement->rest.size +
                        statement->dismissals.size;
    /* Ended actors that linger for their calls are held, though no commit may be. */
    most_bytes += (size_t)server->roster.changed[STAGE_HELD].count * DESTROY_BYTES;
    if (!buffer_reserve(&server->stream.kept.buffer, most_bytes))
        return server_lacks_memory(server);
    server->held_commit_bytes = most_bytes;
    server->presence.owes_whole = true;
    size_t size = queue_held(server, statement);
    return size <= MAX_FEED_MESSAGE_BYTES ||
           FAIL(&server->error, THRONG_LIMIT, "a commit has at most %d bytes, and it takes %zu",
                MAX_FEED_MESSAGE_BYTES, size);
}

bool server_restate(struct throng_server *server)
{
    struct statement statement;
    bool queued = (statement_make(&statement, server) || server_lacks_memory(server)) &&
                  queue_whole(server, &statement);
    statement_free(&statement);
    return queued;
}

/* Holding ------------------------------------------------------------------------------------- */

static size_t heading_bytes(const struct throng_server *server, struct commit_time time)
{
    return (server->presence.owes_whole ? WHOLE_BYTES : 0) +
           (server->consumed.delivered != server->consumed.sent ? CONSUMED_BYTES : 0) +
           (time.is_given ? TIME_BYTES : 0) +
           (server->backlog.made != server->backlog.sent ? NUMBERING_BYTES : 0);
}

/* All that can fail comes first, so that releasing a commit later cannot. */
static bool hold_commit(struct throng_server *server, struct commit_time time)
{
    /* A call must not merge with a later change of who would get it. api/calls.c caps this. */
    if (server->calls.held_count && server->audience_changed)
        queue_held(server, NULL);
    writers_forget(server);
    roster_gather(&server->roster);
    size_t size = encode_bytes(server, heading_bytes(server, time));
    if (size > MAX_FEED_MESSAGE_BYTES)
        return FAIL(&server->error, THRONG_LIMIT,
                    "a commit has at most %d bytes, and this%s has %zu", MAX_FEED_MESSAGE_BYTES,
                    server->held_commit_bytes ? ", with those that wait for the feed," : "", size);
    if (!buffer_reserve(&server->stream.kept.buffer, FEED_HEADER_BYTES + size) ||
        !marking_hold(&server->marking, &server->roster))
        return server_lacks_memory(server);

    server->held_commit_bytes = FEED_HEADER_BYTES + size;
    server->held_time = time;
    server->consumed.held = server->consumed.delivered;
    server->backlog.held = server->backlog.made;
    server->commits++;
    roster_hold(&server->roster);
    regions_hold(server);
    pending_hold(&server->calls);
    pending_hold(&server->refusals);
    server->audience_changed = false;
    orders_hold(&server->orders, &server->roster);
    return true;
}

bool server_commit_held(struct throng_server *server)
{
    if (server->held_commit_bytes)
        return true;
    size_t size = encode_bytes(server, heading_bytes(server, server->held_time));
    if (!buffer_reserve(&server->stream.kept.buffer, FEED_HEADER_BYTES + size))
        return server_lacks_memory(server);
    server->held_commit_bytes = FEED_HEADER_BYTES + size;
    return true;
}

static void note_merging(struct throng_server *server)
{
    server->stats.commits_merged++;
    if (++server->unpolled_commits == MOST_UNPOLLED_COMMITS)
        logger_say(&server->options.logger, THRONG_LOG_ERROR,
                   "%d commits wait for a poll: call throng_server_poll() in each frame",
                   MOST_UNPOLLED_COMMITS);
}

static enum throng_status commit(struct throng_server *server, struct commit_time time,
                                 bool is_urgent)
{
    if (!server)
        return THRONG_INVALID;
    if (!server_is_working(server))
        return server->error.status;
    struct throng_error refusal;
    refusal.status = THRONG_OK;
    bool held = bonds_poll(server, &refusal) && hold_commit(server, time);
    if (held && is_urgent && server->stream.flows &&
        byte_queue_size(&server->stream.kept) <= MAX_FEED_MESSAGE_BYTES)
        queue_held(server, NULL);
    server_release_commit(server);
    if (server->transport)
        server->transport->send(server);
    if (held && server->held_commit_bytes)
        note_merging(server);
    if (held && refusal.status)
        server->error = refusal;
    return server_status(server, held && !refusal.status);
}

enum throng_status throng_server_commit(struct throng_server *server)
{
    return commit(server, (struct commit_time){.is_given = false}, false);
}

enum throng_status throng_server_commit_at(struct throng_server *server, uint64_t time_us)
{
    return commit(server, (struct commit_time){.is_given = true, .us = time_us}, false);
}

enum throng_status throng_server_commit_now(struct throng_server *server)
{
    return commit(server, (struct commit_time){.is_given = false}, true);
}

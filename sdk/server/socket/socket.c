/* The server over a socket. It never blocks but where asked to wait. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sodium.h>

#include "sdk/server/server.h"
#include "sdk/server/socket/line.h"

enum {
    READ_BYTES = 256 << 10,
    READS_PER_POLL = 16, /* so that a flood of news cannot hold up the game's frame */
    LOOKUP_RETRY_MS = 250,
};

struct feed_socket {
    struct line line;
    bool is_fresh;            /* connecting has left input for the first poll */
    bool is_lost;             /* the stream ends after the input */
    struct throng_error loss; /* why, unless it was simply closed */
    bool gave_reason;         /* the server's `absence` is from here, and not from the appliance */
};

static void watch(struct throng_server *server)
{
    size_t unsent;
    throng_server_output(server, &unsent);
    line_watch(&server->socket->line, server->failure.status     ? NEED_NOTHING
                                      : server->socket->is_fresh ? NEED_POLL
                                      : unsent                   ? NEED_ROOM
                                                                 : NEED_INPUT);
}

static void send_output(struct throng_server *server)
{
    struct line *line = &server->socket->line;
    if (server->failure.status)
        line_drop(line);
    while (line->state == LINE_UP) {
        size_t size;
        const void *data = throng_server_output(server, &size);
        size_t sent = conduit_send(&line->conduit, data, size);
        if (!sent)
            break;
        throng_server_sent(server, sent);
    }
    watch(server);
}

static void close_socket(struct throng_server *server)
{
    line_close(&server->socket->line);
    deallocate(&server->options.allocator, server->socket);
}

/* The appliance's own reason is the better one, and lasts until it answers otherwise. */
static void dial(struct throng_server *server)
{
    struct feed_socket *socket = server->socket;
    if (!line_advance(&socket->line, &server->absence)) {
        socket->gave_reason = true;
    } else if (socket->line.state == LINE_UP && socket->gave_reason) {
        socket->gave_reason = false;
        server->absence = (struct throng_error){THRONG_OK};
    }
}

static void hang_up(struct throng_server *server)
{
    struct feed_socket *socket = server->socket;
    if (!socket->loss.status)
        error_set(&socket->loss, THRONG_IO, "the appliance closed the feed");
    socket->gave_reason = !server->absence.status;
    if (socket->gave_reason)
        server->absence = socket->loss;
    socket->loss.status = THRONG_OK;
    socket->is_lost = false;
    line_drop(&socket->line);
    throng_server_cut(server);
}

static bool receive_input(struct throng_server *server, bool greeting_only)
{
    struct feed_socket *socket = server->socket;
    struct buffer *input = &server->input.buffer;
    for (int reads = 0; server_dispatch(server, greeting_only); reads++) {
        socket->is_fresh = greeting_only && server->welcomed;
        if (socket->is_lost && !socket->is_fresh)
            hang_up(server);
        if (socket->is_fresh || socket->line.state != LINE_UP || reads == READS_PER_POLL)
            return true;
        uint8_t *room = buffer_reserve(input, READ_BYTES);
        if (!room)
            return server_lacks_memory(server);
        size_t size;
        socket->is_lost =
            !conduit_receive(&socket->line.conduit, room, READ_BYTES, &size, &socket->loss);
        if (!size && !socket->is_lost)
            return true;
        buffer_advance(input, room + size);
    }
    return false;
}

static bool has_socket(struct throng_server *server)
{
    return server->transport ||
           FAIL(&server->error, THRONG_INVALID, "this server was made without a socket");
}

static bool exchange(struct throng_server *server, bool greeting_only)
{
    if (!has_socket(server) || !server_may_receive(server))
        return false;
    struct line *line = &server->socket->line;
    if (line->state != LINE_UP)
        dial(server);
    bool received = line->state != LINE_UP || receive_input(server, greeting_only);
    send_output(server);
    return received;
}

static int64_t deadline_after(int timeout_ms)
{
    return timeout_ms < 0 ? INT64_MAX : line_now_ms() + timeout_ms;
}

/* Waits until there may be something to exchange. False: the time is up. */
static bool await_socket(const struct throng_server *server, int64_t deadline_ms)
{
    int64_t left_ms = deadline_ms - line_now_ms();
    struct pollfd waiter = {throng_server_fd(server), POLLIN, 0};
    return left_ms > 0 && (poll(&waiter, 1, (int)min_u64(left_ms, INT_MAX)) >= 0 || errno == EINTR);
}

int throng_server_fd(const struct throng_server *server)
{
    return server && server->transport ? server->socket->line.waiter : -1;
}

enum throng_status throng_server_poll(struct throng_server *server)
{
    return server ? server_status(server, exchange(server, false)) : THRONG_INVALID;
}

enum throng_status throng_server_sync(struct throng_server *server, int timeout_ms)
{
    if (!server)
        return THRONG_INVALID;
    int64_t deadline_ms = deadline_after(timeout_ms);
    while (exchange(server, false)) {
        if (server_is_synced(server))
            return THRONG_OK;
        if (!await_socket(server, deadline_ms)) {
            bool knows_why = server->absence.status;
            error_set(&server->error, THRONG_LIMIT,
                      "the appliance has not applied every commit within %d ms%s%s", timeout_ms,
                      knows_why ? ": " : "", knows_why ? server->absence.message : "");
            break;
        }
    }
    return server->error.status;
}

/* Connecting ---------------------------------------------------------------------------------- */

enum throng_status throng_server_retarget(struct throng_server *server, const char *address,
                                          const uint8_t *key)
{
    if (!server)
        return THRONG_INVALID;
    struct target target;
    if (!has_socket(server) || !target_find(&target, address, key, &server->error))
        return server->error.status;
    server->socket->line.target = target;
    sodium_memzero(target.key, sizeof target.key);
    return THRONG_OK;
}

static bool open_socket(struct throng_server *server)
{
    static const struct server_transport transport = {send_output, close_socket};
    server->socket = allocate_zeroed(&server->options.allocator, sizeof *server->socket);
    if (!server->socket)
        return server_lacks_memory(server);
    server->transport = &transport;
    return line_open(&server->socket->line, &server->error);
}

/* A name may come to exist only with the appliance. */
static bool await_target(struct throng_server *server, const char *address, int64_t deadline_ms)
{
    for (;;) {
        enum throng_status status = throng_server_retarget(server, address, server->options.key);
        if (status != THRONG_NOT_FOUND || line_now_ms() + LOOKUP_RETRY_MS > deadline_ms)
            return status == THRONG_OK;
        poll(NULL, 0, LOOKUP_RETRY_MS);
    }
}

/* What follows WELCOME waits for the first poll, when the game has the server to act with. */
static bool await_welcome(struct throng_server *server, int64_t deadline_ms)
{
    const struct line *line = &server->socket->line;
    while (exchange(server, true) && !server->welcomed) {
        if (line->was_refused || !await_socket(server, deadline_ms)) {
            server->error = server->absence;
            if (!server->error.status)
                error_set(&server->error, THRONG_IO, "the appliance did not answer in time");
            break;
        }
    }
    return (server->welcomed && !server->failure.status) ||
           FAIL_WITHIN(&server->error, "cannot connect to %s", line->target.text);
}

struct throng_server *throng_server_connect_sized(const char *address, int timeout_ms,
                                                  const struct throng_server_options *options,
                                                  struct throng_abi abi, struct throng_error *error)
{
    int64_t deadline_ms = deadline_after(timeout_ms);
    struct throng_server *server = throng_server_create_sized(options, abi, error);
    if (!server)
        return NULL;
    if (open_socket(server) && await_target(server, address, deadline_ms) &&
        (timeout_ms == 0 || await_welcome(server, deadline_ms))) {
        watch(server);
        return server;
    }
    if (error)
        *error = server->error;
    throng_server_destroy(server);
    return NULL;
}

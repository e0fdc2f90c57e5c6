#include "control/admin/server.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <unistd.h>

#include "control/admin/answer.h"
#include "control/admin/json.h"
#include "control/admin/protocol.h"

enum {
    RETRY_US = 2 * US_PER_MS,
    ROUND_US = 250,
};

struct caller {
    struct admin_server *server;
    struct bufferevent *stream; /* NULL: this place is free */
    struct event *deadline;     /* or, for an answer that is put off, the next try */
    size_t searched;            /* so many bytes of input have no newline */
    char *request;              /* while it is being answered */
    size_t request_size;
    bool is_due; /* it waits for a round */
    struct errand errand;
};

struct admin_server {
    struct admin_server_config config;
    struct evconnlistener *listener;
    struct event *round; /* pending while a caller is due */
    size_t first;        /* the place at which the next round begins */
    struct caller callers[ADMIN_OWN_CONNECTIONS + ADMIN_MAX_CONNECTIONS];
};

static void hang_up(struct caller *caller)
{
    if (caller->deadline)
        event_free(caller->deadline);
    if (caller->stream)
        bufferevent_free(caller->stream);
    free(caller->request);
    errand_end(&caller->errand);
    *caller = (struct caller){0};
}

/* The last words to a connection that has no answer waiting, so they fit its socket's buffer. */
static void refuse(struct admin_server *server, int fd, const struct throng_error *error)
{
    json_t *answer = admin_refusal(error);
    char *line = line_of_json(answer);
    if (line)
        send(fd, line, strlen(line), MSG_DONTWAIT | MSG_NOSIGNAL);
    free(line);
    json_decref(answer);
    server->config.appliance->counters[CONTROL_ADMIN_REFUSED]++;
}

static void extend_deadline(struct caller *caller)
{
    long timeout_us = (long)(caller->server->config.timeout_s * US_PER_S);
    event_add(caller->deadline, &(struct timeval){timeout_us / US_PER_S, timeout_us % US_PER_S});
}

static void try_answer(struct caller *caller)
{
    json_t *json = admin_answer(caller->server->config.appliance, caller->request,
                                caller->request_size, &caller->errand);
    if (!json) {
        event_add(caller->deadline, &(struct timeval){0, RETRY_US});
        return;
    }
    char *line = line_of_json(json);
    free(caller->request);
    caller->request = NULL;
    extend_deadline(caller);
    if (!line || bufferevent_write(caller->stream, line, strlen(line)) != 0)
        hang_up(caller);
    free(line);
    json_decref(json);
}

/* libevent runs all that is ready before it polls again, so a frame would wait for every caller. */
static void on_round(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct admin_server *server = context;
    struct appliance *appliance = server->config.appliance;
    uint64_t began_us = appliance->now().us, now_us = began_us;
    for (size_t i = 0; i < COUNT_OF(server->callers); i++) {
        size_t place = (server->first + i) % COUNT_OF(server->callers);
        struct caller *caller = &server->callers[place];
        if (!caller->is_due)
            continue;
        if (now_us - began_us >= ROUND_US) {
            server->first = place;
            event_add(server->round, &(struct timeval){0});
            return;
        }
        uint64_t before_us = now_us;
        caller->is_due = false;
        try_answer(caller);
        now_us = appliance->now().us;
        histogram_add(&appliance->admin_turns, now_us - before_us, 1);
    }
}

static void await_round(struct caller *caller)
{
    bufferevent_disable(caller->stream, EV_READ);
    event_del(caller->deadline);
    caller->is_due = true;
    if (!evtimer_pending(caller->server->round, NULL))
        event_active(caller->server->round, EV_TIMEOUT, 0);
}

/* A long request comes in hundreds of reads, and each is searched once. */
static bool has_line(struct caller *caller, struct evbuffer *input)
{
    struct evbuffer_ptr start;
    evbuffer_ptr_set(input, &start, caller->searched, EVBUFFER_PTR_SET);
    bool found = evbuffer_search_eol(input, &start, NULL, EVBUFFER_EOL_LF).pos >= 0;
    caller->searched = found ? 0 : evbuffer_get_length(input);
    return found;
}

/* Runs when bytes have come, and when an answer has gone: so one request a turn of the loop. */
static void on_turn(struct bufferevent *stream, void *context)
{
    struct caller *caller = context;
    struct evbuffer *input = bufferevent_get_input(stream);
    if (caller->request || evbuffer_get_length(bufferevent_get_output(stream)))
        return;

    if (has_line(caller, input))
        caller->request = evbuffer_readln(input, &caller->request_size, EVBUFFER_EOL_LF);
    if (caller->request) {
        await_round(caller);
    } else if (evbuffer_get_length(input) < ADMIN_MAX_REQUEST_BYTES) {
        bufferevent_enable(stream, EV_READ);
    } else {
        struct throng_error error;
        error_set(&error, THRONG_LIMIT, "a request has at most %d bytes", ADMIN_MAX_REQUEST_BYTES);
        refuse(caller->server, bufferevent_getfd(stream), &error);
        hang_up(caller);
    }
}

static void on_end(struct bufferevent *stream, short what, void *context)
{
    struct caller *caller = context;
    if (what & BEV_EVENT_READING && evbuffer_get_length(bufferevent_get_input(stream)))
        refuse(caller->server, bufferevent_getfd(stream),
               &(struct throng_error){THRONG_INVALID, "a request ends with a newline"});
    hang_up(caller);
}

static void on_deadline(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct caller *caller = context;
    if (caller->request) {
        await_round(caller);
        return;
    }
    caller->server->config.appliance->counters[CONTROL_ADMIN_TIMEOUTS]++;
    hang_up(caller);
}

static void greet(struct admin_server *server, struct caller *caller, int fd)
{
    caller->server = server;
    caller->stream = bufferevent_socket_new(server->config.base, fd, BEV_OPT_CLOSE_ON_FREE);
    caller->deadline = evtimer_new(server->config.base, on_deadline, caller);
    if (!caller->stream)
        close(fd);
    if (!caller->stream || !caller->deadline) {
        hang_up(caller);
        return;
    }
    bufferevent_setcb(caller->stream, on_turn, on_turn, on_end, caller);
    bufferevent_setwatermark(caller->stream, EV_READ, 0, ADMIN_MAX_REQUEST_BYTES);
    bufferevent_enable(caller->stream, EV_READ);
    extend_deadline(caller);
}

static bool is_from_this_process(int fd)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.pid == getpid();
}

/* Others cannot take the first places, so however many they are, /health gets its answer. */
static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *address,
                      int address_size, void *context)
{
    (void)listener, (void)address, (void)address_size;
    struct admin_server *server = context;
    size_t first = is_from_this_process(fd) ? 0 : ADMIN_OWN_CONNECTIONS;
    for (size_t i = first; i < COUNT_OF(server->callers); i++) {
        if (!server->callers[i].stream) {
            greet(server, &server->callers[i], fd);
            return;
        }
    }
    struct throng_error error;
    error_set(&error, THRONG_LIMIT,
              "the admin socket serves at most %d connections at once; it closes an idle one after "
              "%g s, and 'ss -xp' shows who has them",
              ADMIN_MAX_CONNECTIONS, server->config.timeout_s);
    refuse(server, fd, &error);
    close(fd);
}

struct admin_server *admin_server_create(const struct admin_server_config *config,
                                         struct throng_error *error)
{
    struct admin_server *server = calloc(1, sizeof *server);
    if (server) {
        server->config = *config;
        server->listener = evconnlistener_new(config->base, on_accept, server,
                                              LEV_OPT_CLOSE_ON_EXEC, 0, config->socket);
        server->round = evtimer_new(config->base, on_round, server);
        if (server->listener && server->round)
            return server;
    }
    admin_server_destroy(server);
    error_set(error, THRONG_NO_MEMORY, "out of memory for the admin socket");
    return NULL;
}

void admin_server_set_timeout(struct admin_server *server, double timeout_s)
{
    server->config.timeout_s = timeout_s;
}

void admin_server_destroy(struct admin_server *server)
{
    if (!server)
        return;
    for (size_t i = 0; i < COUNT_OF(server->callers); i++)
        hang_up(&server->callers[i]);
    if (server->round)
        event_free(server->round);
    if (server->listener)
        evconnlistener_free(server->listener);
    free(server);
}

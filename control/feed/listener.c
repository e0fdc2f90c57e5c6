#include "control/feed/listener.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "control/feed/gate.h"
#include "control/feed/timer.h"
#include "protocol/base/error.h"

enum {
    DEFAULT_MAX_FEEDS = 64,
    DEFAULT_HELLO_TIMEOUT_MS = 5000,
    ACCEPT_RETRY_MS = 1000,
};

struct acceptor {
    struct listener *listener;
    struct event *readable;
    struct event *resume; /* after an error */
};

struct listener {
    struct carriers carriers;
    struct acceptor local, tcp;
    int tcp_socket; /* or -1 */
    struct gate *gate;
};

/* The socket stays readable while descriptors are short, so trying again at once would spin. */
static void pause_accepting(struct acceptor *acceptor, int cause)
{
    const struct listener_config *config = &acceptor->listener->carriers.config;
    struct throng_error error;
    error_set(&error, THRONG_IO, "cannot accept a feed: %s", strerror(cause));
    config->report(config->context,
                   &(struct feed_report){.event = FEED_EVENT_FAILED, .error = &error});
    event_del(acceptor->readable);
    start_timer(acceptor->resume, ACCEPT_RETRY_MS);
}

static void on_resume(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    struct acceptor *acceptor = context;
    event_add(acceptor->readable, NULL);
}

/* One for each turn of the loop, so that a flood of connections cannot hold the thread. */
static void on_connection(evutil_socket_t listening, short what, void *context)
{
    (void)what;
    struct acceptor *acceptor = context;
    struct listener *listener = acceptor->listener;
    struct sockaddr_storage name = {0};
    int socket = accept4(listening, (struct sockaddr *)&name, &(socklen_t){sizeof name},
                         SOCK_NONBLOCK | SOCK_CLOEXEC);
    struct address peer = address_from_socket(&name);
    if (socket < 0) {
        if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED)
            pause_accepting(acceptor, errno);
    } else if (acceptor == &listener->tcp) {
        gate_add(listener->gate, socket, &peer);
    } else if (!carriers_add(&listener->carriers, socket, NULL, NULL)) {
        pause_accepting(acceptor, ENOMEM);
    }
}

static bool start_accepting(struct listener *listener, struct acceptor *acceptor, int socket,
                            struct throng_error *error)
{
    struct event_base *base = listener->carriers.config.base;
    *acceptor = (struct acceptor){
        .listener = listener,
        .readable = event_new(base, socket, EV_READ | EV_PERSIST, on_connection, acceptor),
        .resume = evtimer_new(base, on_resume, acceptor),
    };
    return (acceptor->readable && acceptor->resume && evutil_make_socket_nonblocking(socket) == 0 &&
            event_add(acceptor->readable, NULL) == 0) ||
           FAIL(error, THRONG_IO, "cannot listen for feeds: %s", strerror(errno));
}

static void stop_accepting(struct acceptor *acceptor)
{
    free_event(acceptor->readable);
    free_event(acceptor->resume);
}

static bool start_tcp(struct listener *listener, struct address *address,
                      struct throng_error *error)
{
    listener->gate = gate_create(&listener->carriers);
    if (!listener->gate)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    listener->tcp_socket = gate_listen(address, error);
    return listener->tcp_socket >= 0 &&
           start_accepting(listener, &listener->tcp, listener->tcp_socket, error);
}

struct listener *listener_create(const struct listener_config *config, struct throng_error *error)
{
    struct listener *listener = malloc(sizeof *listener);
    if (!listener) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    *listener = (struct listener){.carriers.config = *config, .tcp_socket = -1};
    struct listener_config *own = &listener->carriers.config;
    own->max_feeds = config->max_feeds ?: DEFAULT_MAX_FEEDS;
    own->hello_timeout_ms = config->hello_timeout_ms ?: DEFAULT_HELLO_TIMEOUT_MS;
    if (start_accepting(listener, &listener->local, config->socket, error) &&
        (!config->tcp || start_tcp(listener, config->tcp, error)))
        return listener;
    listener_destroy(listener);
    return NULL;
}

void listener_destroy(struct listener *listener)
{
    if (!listener)
        return;
    stop_accepting(&listener->local);
    stop_accepting(&listener->tcp);
    if (listener->tcp_socket >= 0)
        close(listener->tcp_socket);
    gate_destroy(listener->gate);
    carriers_close(&listener->carriers);
    free(listener);
}

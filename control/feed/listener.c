#include "control/feed/listener.h"

#include <errno.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <stdlib.h>

#include "control/feed/carrier.h"
#include "protocol/base/error.h"

enum {
    DEFAULT_MAX_FEEDS = 64,
    DEFAULT_HELLO_TIMEOUT_MS = 5000,
    ACCEPT_RETRY_S = 1,
};

struct listener {
    struct carriers carriers;
    struct evconnlistener *acceptor;
    struct event *resume; /* accepting, after an error */
};

/* The socket stays readable while descriptors are short, so trying again at once would spin. */
static void on_accept_error(struct evconnlistener *acceptor, void *context)
{
    struct listener *listener = context;
    const struct listener_config *config = &listener->carriers.config;
    struct throng_error error;
    error_set(&error, THRONG_IO, "cannot accept a feed: %s", strerror(errno));
    config->report(config->context,
                   &(struct feed_report){.event = FEED_EVENT_FAILED, .error = &error});
    evconnlistener_disable(acceptor);
    event_add(listener->resume, &(struct timeval){.tv_sec = ACCEPT_RETRY_S});
}

static void on_resume(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    struct listener *listener = context;
    evconnlistener_enable(listener->acceptor);
}

static void on_accept(struct evconnlistener *acceptor, evutil_socket_t socket,
                      struct sockaddr *peer, int peer_size, void *context)
{
    (void)peer, (void)peer_size;
    struct listener *listener = context;
    if (!carriers_add(&listener->carriers, socket))
        on_accept_error(acceptor, listener);
}

struct listener *listener_create(const struct listener_config *config, struct throng_error *error)
{
    struct listener *listener = calloc(1, sizeof *listener);
    if (listener && evutil_make_socket_nonblocking(config->socket) == 0) {
        struct listener_config *own = &listener->carriers.config;
        *own = *config;
        own->max_feeds = config->max_feeds ?: DEFAULT_MAX_FEEDS;
        own->hello_timeout_ms = config->hello_timeout_ms ?: DEFAULT_HELLO_TIMEOUT_MS;
        listener->resume = evtimer_new(config->base, on_resume, listener);
        listener->acceptor = evconnlistener_new(config->base, on_accept, listener,
                                                LEV_OPT_CLOSE_ON_EXEC, 0, config->socket);
    }
    if (!listener || !listener->resume || !listener->acceptor) {
        error_set(error, THRONG_IO, "cannot listen for feeds: %s", strerror(errno));
        listener_destroy(listener);
        return NULL;
    }
    evconnlistener_set_error_cb(listener->acceptor, on_accept_error);
    return listener;
}

void listener_destroy(struct listener *listener)
{
    if (!listener)
        return;
    carriers_close(&listener->carriers);
    if (listener->acceptor)
        evconnlistener_free(listener->acceptor);
    if (listener->resume)
        event_free(listener->resume);
    free(listener);
}

uint32_t listener_attached(const struct listener *listener)
{
    return carriers_attached(&listener->carriers);
}

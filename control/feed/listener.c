#include "control/feed/listener.h"

#include <errno.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>

#include "control/feed/session.h"
#include "protocol/base/error.h"
#include "protocol/feed.h"

enum {
    DEFAULT_MAX_FEEDS = 64,
    DEFAULT_HELLO_TIMEOUT_MS = 5000,
    READ_BYTES = 1 << 20, /* a large commit in one call */
    HELLO_BYTES = FEED_HEADER_BYTES + FEED_MAGIC_BYTES + 2,
    BACKED_UP_RETRY_MS = 2,
    ACCEPT_RETRY_MS = 1000,
    LINGER_MS = 1000, /* for a failed feed's simulation to read the reason */
};

struct feed {
    struct listener *listener;
    struct session *session;
    struct event *readable, *writable;
    struct event *resume;   /* reading, after the world was backed up */
    struct event *deadline; /* for HELLO, and later for lingering */
    LIST_ENTRY(feed) link;
    uint64_t number;
    int socket, pid;
    bool ended; /* and reported so */
};

struct listener {
    struct listener_config config;
    struct evconnlistener *acceptor;
    struct event *resume; /* accepting, after an error */
    LIST_HEAD(, feed) feeds;
    uint32_t open_count;
    uint64_t accepted_count;
};

static void start_timer(struct event *timer, uint32_t delay_ms)
{
    uint64_t delay_us = (uint64_t)delay_ms * US_PER_MS;
    event_add(timer, &(struct timeval){delay_us / US_PER_S, delay_us % US_PER_S});
}

static void free_event(struct event *event)
{
    if (event)
        event_free(event);
}

/* One feed ------------------------------------------------------------------------------------ */

static void feed_report(const struct feed *feed, enum feed_event event)
{
    const struct listener_config *config = &feed->listener->config;
    const struct throng_error *error =
        event == FEED_EVENT_FAILED ? session_failure(feed->session) : NULL;
    config->report(config->context, &(struct feed_report){event, feed->number, feed->pid, error});
}

static void feed_close(struct feed *feed)
{
    LIST_REMOVE(feed, link);
    feed->listener->open_count--;
    session_destroy(feed->session);
    free_event(feed->readable);
    free_event(feed->writable);
    free_event(feed->resume);
    free_event(feed->deadline);
    close(feed->socket);
    free(feed);
}

/* Returns whether all is sent. */
static bool feed_send(struct feed *feed)
{
    size_t size;
    const uint8_t *data = session_output(feed->session, &size);
    ssize_t sent = size ? send(feed->socket, data, size, MSG_NOSIGNAL) : 0;
    /* A simulation that is gone may have left commits behind, so only reading ends its feed. */
    if (sent < 0)
        sent = errno == EAGAIN || errno == EINTR || errno == ENOBUFS ? 0 : (ssize_t)size;
    session_sent(feed->session, (size_t)sent);
    return (size_t)sent == size;
}

/* Sends what it can, and ends a feed that has failed. That may free it. */
static void feed_settle(struct feed *feed)
{
    if (session_failure(feed->session) && !feed->ended) {
        feed->ended = true;
        feed_report(feed, FEED_EVENT_FAILED);
        event_del(feed->readable);
        event_del(feed->resume);
        start_timer(feed->deadline, LINGER_MS);
    }
    if (!feed_send(feed))
        event_add(feed->writable, NULL);
    else if (feed->ended)
        feed_close(feed);
}

static void feed_hang_up(struct feed *feed)
{
    session_hang_up(feed->session);
    if (session_failure(feed->session))
        feed_report(feed, FEED_EVENT_FAILED);
    else if (session_is_attached(feed->session))
        feed_report(feed, FEED_EVENT_DETACHED);
    feed_close(feed);
}

static void on_readable(evutil_socket_t socket, short what, void *context)
{
    (void)what;
    struct feed *feed = context;
    const struct listener_config *config = &feed->listener->config;
    bool attached = session_is_attached(feed->session);
    if (attached && world_is_backed_up(config->world)) {
        event_del(feed->readable);
        start_timer(feed->resume, BACKED_UP_RETRY_MS);
        return;
    }

    size_t room = attached ? READ_BYTES : HELLO_BYTES;
    uint8_t *at = session_room(feed->session, room);
    ssize_t size = at ? recv(socket, at, room, 0) : 0;
    if (size <= 0) {
        if (size == 0 || (errno != EAGAIN && errno != EINTR))
            feed_hang_up(feed);
        return;
    }
    session_filled(feed->session, (size_t)size, config->now_us(config->context));
    if (!attached && session_is_attached(feed->session)) {
        event_del(feed->deadline);
        feed_report(feed, FEED_EVENT_ATTACHED);
    }
}

static void on_writable(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    feed_settle(context);
}

static void on_output(void *context)
{
    struct feed *feed = context;
    event_active(feed->writable, EV_WRITE, 0);
}

static void on_resume_reading(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    struct feed *feed = context;
    event_add(feed->readable, NULL);
}

static void on_deadline(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    struct feed *feed = context;
    if (feed->ended) {
        feed_close(feed);
        return;
    }
    struct throng_error error;
    error_set(&error, THRONG_IO, "no HELLO came within %u ms",
              feed->listener->config.hello_timeout_ms);
    session_fail(feed->session, &error);
}

static int pid_of_peer(int socket)
{
    struct ucred peer = {0};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer.pid;
}

/* Takes `socket`, also when it fails. */
static struct feed *feed_open(struct listener *listener, int socket)
{
    struct event_base *base = listener->config.base;
    struct feed *feed = malloc(sizeof *feed);
    if (!feed) {
        close(socket);
        return NULL;
    }
    *feed = (struct feed){
        .listener = listener,
        .session = session_create(listener->config.world, on_output, feed),
        .readable = event_new(base, socket, EV_READ | EV_PERSIST, on_readable, feed),
        .writable = event_new(base, socket, EV_WRITE, on_writable, feed),
        .resume = evtimer_new(base, on_resume_reading, feed),
        .deadline = evtimer_new(base, on_deadline, feed),
        .number = ++listener->accepted_count,
        .socket = socket,
        .pid = pid_of_peer(socket),
    };
    LIST_INSERT_HEAD(&listener->feeds, feed, link);
    listener->open_count++;
    if (feed->session && feed->readable && feed->writable && feed->resume && feed->deadline)
        return feed;
    feed_close(feed);
    return NULL;
}

/* Accepting ----------------------------------------------------------------------------------- */

/* The socket stays readable while descriptors are short, so trying again at once would spin. */
static void on_accept_error(struct evconnlistener *acceptor, void *context)
{
    struct listener *listener = context;
    struct throng_error error;
    error_set(&error, THRONG_IO, "cannot accept a feed: %s", strerror(errno));
    listener->config.report(listener->config.context,
                            &(struct feed_report){.event = FEED_EVENT_FAILED, .error = &error});
    evconnlistener_disable(acceptor);
    start_timer(listener->resume, ACCEPT_RETRY_MS);
}

static void on_resume_accepting(evutil_socket_t socket, short what, void *context)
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
    const struct listener_config *config = &listener->config;
    struct feed *feed = feed_open(listener, socket);
    if (!feed) {
        on_accept_error(acceptor, listener);
    } else if (listener->open_count > config->max_feeds) {
        struct throng_error error;
        error_set(&error, THRONG_LIMIT, "the appliance takes at most %u feeds", config->max_feeds);
        session_fail(feed->session, &error);
        feed_settle(feed);
    } else {
        if (config->max_unread_bytes)
            session_cap_output(feed->session, config->max_unread_bytes);
        event_add(feed->readable, NULL);
        start_timer(feed->deadline, config->hello_timeout_ms);
    }
}

struct listener *listener_create(const struct listener_config *config, struct throng_error *error)
{
    struct listener *listener = calloc(1, sizeof *listener);
    if (listener && evutil_make_socket_nonblocking(config->socket) == 0) {
        listener->config = *config;
        listener->config.max_feeds = config->max_feeds ?: DEFAULT_MAX_FEEDS;
        listener->config.hello_timeout_ms = config->hello_timeout_ms ?: DEFAULT_HELLO_TIMEOUT_MS;
        listener->resume = evtimer_new(config->base, on_resume_accepting, listener);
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
    for (struct feed *feed = LIST_FIRST(&listener->feeds), *next; feed; feed = next) {
        next = LIST_NEXT(feed, link);
        feed_close(feed);
    }
    if (listener->acceptor)
        evconnlistener_free(listener->acceptor);
    free_event(listener->resume);
    free(listener);
}

uint32_t listener_attached(const struct listener *listener)
{
    uint32_t count = 0;
    for (struct feed *feed = LIST_FIRST(&listener->feeds); feed; feed = LIST_NEXT(feed, link))
        count += session_is_attached(feed->session) && !feed->ended;
    return count;
}

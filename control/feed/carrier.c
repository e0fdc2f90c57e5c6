#include "control/feed/carrier.h"

#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "control/feed/session.h"
#include "protocol/base/error.h"
#include "protocol/feed.h"

enum {
    READ_BYTES = 1 << 20,        /* a large commit in one call */
    SEND_BUFFER_BYTES = 4 << 20, /* a frame's inputs; the kernel cuts it to net.core.wmem_max */
    HELLO_BYTES = FEED_HEADER_BYTES + FEED_MAGIC_BYTES + 2,
    BACKED_UP_RETRY_MS = 2,
    LINGER_MS = 1000, /* for a failed feed's simulation to read the reason */
};

struct carrier {
    struct carriers *carriers;
    struct session *session;
    struct event *readable, *writable;
    struct event *resume;   /* reading, after the world was backed up */
    struct event *deadline; /* for HELLO, and later for lingering */
    LIST_ENTRY(carrier) link;
    uint64_t number;
    int socket, pid;
    bool ended; /* and reported so */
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

static void carrier_report(const struct carrier *carrier, enum feed_event event)
{
    const struct listener_config *config = &carrier->carriers->config;
    const struct throng_error *error =
        event == FEED_EVENT_FAILED ? session_failure(carrier->session) : NULL;
    config->report(config->context,
                   &(struct feed_report){event, carrier->number, carrier->pid, error});
}

static void carrier_close(struct carrier *carrier)
{
    LIST_REMOVE(carrier, link);
    carrier->carriers->open_count--;
    session_destroy(carrier->session);
    free_event(carrier->readable);
    free_event(carrier->writable);
    free_event(carrier->resume);
    free_event(carrier->deadline);
    close(carrier->socket);
    free(carrier);
}

/* Returns whether all is sent. */
static bool carrier_send(struct carrier *carrier)
{
    size_t size;
    const uint8_t *data = session_output(carrier->session, &size);
    ssize_t sent = size ? send(carrier->socket, data, size, MSG_NOSIGNAL) : 0;
    /* A simulation that is gone may have left commits behind, so only reading ends its feed. */
    if (sent < 0)
        sent = errno == EAGAIN || errno == EINTR || errno == ENOBUFS ? 0 : (ssize_t)size;
    session_sent(carrier->session, (size_t)sent);
    return (size_t)sent == size;
}

/* Sends what it can, and ends a feed that has failed. That may free it. */
static void carrier_settle(struct carrier *carrier)
{
    if (session_failure(carrier->session) && !carrier->ended) {
        carrier->ended = true;
        carrier_report(carrier, FEED_EVENT_FAILED);
        event_del(carrier->readable);
        event_del(carrier->resume);
        start_timer(carrier->deadline, LINGER_MS);
    }
    if (!carrier_send(carrier))
        event_add(carrier->writable, NULL);
    else if (carrier->ended)
        carrier_close(carrier);
}

static void carrier_hang_up(struct carrier *carrier)
{
    session_hang_up(carrier->session);
    if (session_failure(carrier->session))
        carrier_report(carrier, FEED_EVENT_FAILED);
    else if (session_is_attached(carrier->session))
        carrier_report(carrier, FEED_EVENT_DETACHED);
    carrier_close(carrier);
}

static void on_readable(evutil_socket_t socket, short what, void *context)
{
    (void)what;
    struct carrier *carrier = context;
    const struct listener_config *config = &carrier->carriers->config;
    bool attached = session_is_attached(carrier->session);
    if (attached && world_is_backed_up(config->world)) {
        event_del(carrier->readable);
        start_timer(carrier->resume, BACKED_UP_RETRY_MS);
        return;
    }

    size_t room = attached ? READ_BYTES : HELLO_BYTES;
    uint8_t *at = session_room(carrier->session, room);
    ssize_t size = at ? recv(socket, at, room, 0) : 0;
    if (size <= 0) {
        if (size == 0 || (errno != EAGAIN && errno != EINTR))
            carrier_hang_up(carrier);
        return;
    }
    session_filled(carrier->session, (size_t)size, config->now_us(config->context));
    if (!attached && session_is_attached(carrier->session)) {
        event_del(carrier->deadline);
        carrier_report(carrier, FEED_EVENT_ATTACHED);
    }
}

static void on_writable(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    carrier_settle(context);
}

static void on_output(void *context)
{
    struct carrier *carrier = context;
    event_active(carrier->writable, EV_WRITE, 0);
}

static void on_resume_reading(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    struct carrier *carrier = context;
    event_add(carrier->readable, NULL);
}

static void on_deadline(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    struct carrier *carrier = context;
    if (carrier->ended) {
        carrier_close(carrier);
        return;
    }
    struct throng_error error;
    error_set(&error, THRONG_IO, "no HELLO came within %u ms",
              carrier->carriers->config.hello_timeout_ms);
    session_fail(carrier->session, &error);
}

static int pid_of_peer(int socket)
{
    struct ucred peer = {0};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer.pid;
}

/* Takes `socket`, also when it fails. */
static struct carrier *carrier_open(struct carriers *carriers, int socket)
{
    struct event_base *base = carriers->config.base;
    struct carrier *carrier = malloc(sizeof *carrier);
    if (!carrier) {
        close(socket);
        return NULL;
    }
    *carrier = (struct carrier){
        .carriers = carriers,
        .session = session_create(carriers->config.world, on_output, carrier),
        .readable = event_new(base, socket, EV_READ | EV_PERSIST, on_readable, carrier),
        .writable = event_new(base, socket, EV_WRITE, on_writable, carrier),
        .resume = evtimer_new(base, on_resume_reading, carrier),
        .deadline = evtimer_new(base, on_deadline, carrier),
        .number = ++carriers->opened_count,
        .socket = socket,
        .pid = pid_of_peer(socket),
    };
    LIST_INSERT_HEAD(&carriers->open, carrier, link);
    carriers->open_count++;
    if (carrier->session && carrier->readable && carrier->writable && carrier->resume &&
        carrier->deadline)
        return carrier;
    carrier_close(carrier);
    return NULL;
}

bool carriers_add(struct carriers *carriers, int socket)
{
    const struct listener_config *config = &carriers->config;
    struct carrier *carrier = carrier_open(carriers, socket);
    if (!carrier)
        return false;
    if (carriers->open_count > config->max_feeds) {
        struct throng_error error;
        error_set(&error, THRONG_LIMIT, "the appliance takes at most %u feeds", config->max_feeds);
        session_fail(carrier->session, &error);
        carrier_settle(carrier);
        return true;
    }
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    if (config->max_unread_bytes)
        session_cap_output(carrier->session, config->max_unread_bytes);
    event_add(carrier->readable, NULL);
    start_timer(carrier->deadline, config->hello_timeout_ms);
    return true;
}

uint32_t carriers_attached(const struct carriers *carriers)
{
    uint32_t count = 0;
    for (struct carrier *each = LIST_FIRST(&carriers->open); each; each = LIST_NEXT(each, link))
        count += session_is_attached(each->session) && !each->ended;
    return count;
}

void carriers_close(struct carriers *carriers)
{
    for (struct carrier *each = LIST_FIRST(&carriers->open), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        carrier_close(each);
    }
}

#include "control/feed/carrier.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "control/feed/session.h"
#include "control/feed/timer.h"
#include "control/world/queries.h"

enum {
    READ_BYTES = 1 << 20, /* a large commit in one call */
    GREETING_READ_BYTES = 256,
    BACKED_UP_RETRY_MS = 2,
    LINGER_MS = 1000, /* for a failed feed's simulation to read the reason */
};

const struct socket_calls feed_socket_calls = {send, recv, setsockopt, shutdown, close};

struct carrier {
    struct carriers *carriers;
    struct session *session;
    struct event *readable, *writable;
    struct event *resume;   /* reading, after the world was backed up */
    struct event *deadline; /* for HELLO, and later for lingering */
    LIST_ENTRY(carrier) link;
    uint64_t number;
    struct conduit conduit;
    int pid;                /* over a Unix socket */
    struct address address; /* over TCP */
    bool ended;             /* and reported so */
    struct tunnel tunnel[]; /* one, over TCP */
};

static void carrier_report(const struct carrier *carrier, enum feed_event event)
{
    const struct listener_config *config = &carrier->carriers->config;
    struct feed_report report = {
        .event = event,
        .feed = carrier->number,
        .pid = carrier->pid,
        .address = carrier->conduit.tunnel ? &carrier->address : NULL,
        .name = session_name(carrier->session),
        .is_resumed = session_was_resumed(carrier->session),
        .error = event == FEED_EVENT_FAILED ? session_failure(carrier->session) : NULL,
    };
    config->report(config->context, &report);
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
    conduit_close(&carrier->conduit);
    free(carrier);
}

/* Returns whether all is sent. */
static bool carrier_send(struct carrier *carrier)
{
    size_t size;
    const uint8_t *data = session_output(carrier->session, &size);
    size_t sent = conduit_send(&carrier->conduit, data, size);
    session_sent(carrier->session, sent);
    return sent == size && !conduit_is_behind(&carrier->conduit);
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

static void carrier_take(struct carrier *carrier, size_t size)
{
    const struct listener_config *config = &carrier->carriers->config;
    bool was_attached = session_is_attached(carrier->session);
    session_filled(carrier->session, size, config->now_us(config->context));
    if (!was_attached && session_is_attached(carrier->session)) {
        event_del(carrier->deadline);
        carrier_report(carrier, FEED_EVENT_ATTACHED);
    }
}

static void on_readable(evutil_socket_t socket, short what, void *context)
{
    (void)socket, (void)what;
    struct carrier *carrier = context;
    bool attached = session_is_attached(carrier->session);
    const struct world *world = carrier->carriers->config.world;
    if (attached ? world_is_backed_up(world) : world_is_gathering(world)) {
        event_del(carrier->readable);
        start_timer(carrier->resume, BACKED_UP_RETRY_MS);
        return;
    }

    size_t room = attached                  ? READ_BYTES
                  : carrier->conduit.tunnel ? TUNNEL_TEXT_BYTES
                                            : GREETING_READ_BYTES;
    uint8_t *at = session_room(carrier->session, room);
    size_t size = 0;
    struct throng_error error = {THRONG_OK};
    bool is_open = at && conduit_receive(&carrier->conduit, at, room, &size, &error);
    if (size)
        carrier_take(carrier, size);
    if (error.status)
        session_fail(carrier->session, &error);
    else if (!is_open)
        carrier_hang_up(carrier);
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
static struct carrier *carrier_open(struct carriers *carriers, int socket, bool has_tunnel)
{
    struct event_base *base = carriers->config.base;
    struct carrier *carrier = malloc(sizeof *carrier + has_tunnel * sizeof *carrier->tunnel);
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
        .conduit = {&feed_socket_calls, socket, has_tunnel ? carrier->tunnel : NULL},
    };
    LIST_INSERT_HEAD(&carriers->open, carrier, link);
    carriers->open_count++;
    if (carrier->session && carrier->readable && carrier->writable && carrier->resume &&
        carrier->deadline)
        return carrier;
    carrier_close(carrier);
    return NULL;
}

static bool check_welcome(const struct carriers *carriers, struct throng_error *error)
{
    const struct listener_config *config = &carriers->config;
    if (config->may_feed && !config->may_feed(config->context, error))
        return false;
    return carriers->open_count <= config->max_feeds ||
           FAIL(error, THRONG_LIMIT, "the appliance takes at most %u feeds", config->max_feeds);
}

bool carriers_add(struct carriers *carriers, int socket, const struct address *peer,
                  struct noise_ciphers *ciphers)
{
    const struct listener_config *config = &carriers->config;
    struct carrier *carrier = carrier_open(carriers, socket, peer);
    if (!carrier)
        return false;
    if (peer) {
        carrier->address = *peer;
        tunnel_start(carrier->tunnel, ciphers);
    } else {
        carrier->pid = pid_of_peer(socket);
    }
    conduit_tune(&carrier->conduit);
    struct throng_error error;
    if (!check_welcome(carriers, &error)) {
        session_fail(carrier->session, &error);
        carrier_settle(carrier);
        return true;
    }
    if (config->max_unread_bytes)
        session_cap_output(carrier->session, config->max_unread_bytes);
    event_add(carrier->readable, NULL);
    start_timer(carrier->deadline, config->hello_timeout_ms);
    return true;
}

void carriers_close(struct carriers *carriers)
{
    for (struct carrier *each = LIST_FIRST(&carriers->open), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        carrier_close(each);
    }
}

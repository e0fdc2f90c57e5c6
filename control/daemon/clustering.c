#include "control/daemon/clustering.h"

#include <event2/event.h>

#include "control/cluster/nats/dial.h"
#include "control/cluster/nats/ferry.h"
#include "control/daemon/log.h"
#include "dataplane/loop.h"

enum {
    TURN_US = 2 * US_PER_MS /* of taking messages, before timers and sockets have theirs */
};

bool clustering_check(const struct settings *settings, struct throng_error *error)
{
    return dial_check_tls(&settings->nats, error);
}

static void on_news(void *context, enum cluster_news kind, const char *text)
{
    static const enum log_level levels[] = {
        [NEWS_PLAIN] = LOG_LEVEL_INFO,
        [NEWS_TROUBLE] = LOG_LEVEL_WARNING,
        [NEWS_FATAL] = LOG_LEVEL_ERROR,
    };
    struct clustering *clustering = context;
    log_say(EVENT_KIND_CLUSTER, levels[kind], "%s", text);
    if (kind != NEWS_FATAL)
        return;
    error_set(&clustering->fatal, THRONG_CONFLICT, "%s", text);
    event_base_loopbreak(clustering->base);
}

static void on_frame_passed(void *context, uint64_t frame)
{
    struct seat *seat = &((struct clustering *)context)->appliance->seat;
    seat->frame_times[seat->frames_timed++ % TIMED_FRAMES] =
        (struct frame_time){frame, instant_now().us};
}

/* An edge's frames wait for a slow shard, as the origin's feeds do. */
static bool is_held_up(const struct appliance *appliance)
{
    return appliance->seat.role == ROLE_EDGE && world_is_backed_up(appliance->world);
}

static void on_arrival(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct clustering *clustering = context;
    const struct appliance *appliance = clustering->appliance;
    struct instant now = instant_now();
    struct reader message;
    for (uint64_t end_us = now.us + TURN_US;
         now.us < end_us && !is_held_up(appliance) && !clustering->fatal.status &&
         ferry_receive(clustering->ferry, &message);
         now = instant_now())
        cluster_receive(appliance->seat.cluster, message.at, reader_left(&message), now);
    if (is_held_up(appliance))
        event_del(clustering->arrival);
    cluster_poll(appliance->seat.cluster, now);
}

static void log_changes(const struct nats_status *was, const struct nats_status *is)
{
    bool has_connected = is->nats_connects != was->nats_connects;
    if (has_connected)
        log_say(EVENT_KIND_CLUSTER, LOG_LEVEL_INFO, "connected to NATS at %s", is->url);
    if (is->trouble.status &&
        (has_connected || strcmp(is->trouble.message, was->trouble.message) != 0))
        log_say(EVENT_KIND_CLUSTER, LOG_LEVEL_WARNING, "%s", is->trouble.message);
}

void clustering_tend(struct clustering *clustering, struct instant now)
{
    if (!clustering->arrival)
        return;
    struct seat *seat = &clustering->appliance->seat;
    struct nats_status was = seat->nats;
    ferry_tend(clustering->ferry, now.us, &seat->nats);
    log_changes(&was, &seat->nats);
    if (!event_pending(clustering->arrival, EV_READ, NULL) && !is_held_up(clustering->appliance))
        event_add(clustering->arrival, NULL);
    cluster_poll(seat->cluster, now);
}

static void take_seat(struct clustering *clustering, const struct settings *settings)
{
    struct appliance *appliance = clustering->appliance;
    struct cluster *cluster = cluster_create(&(struct cluster_config){
        .role = settings->role,
        .cluster_name = settings->cluster_name,
        .name = settings->name,
        .public_address = appliance->public_address,
        .edge_timeout_us = (uint64_t)(settings->edge_timeout_s * US_PER_S),
        .restore_wait_us = (uint64_t)(settings->restore_wait_s * US_PER_S),
        .world = appliance->world,
        .realm = appliance->realm,
        .bus = ferry_bus(clustering->ferry),
        .random = random_split(&appliance->random),
        .report = on_news,
        .frame_passed = on_frame_passed,
        .context = clustering,
    });
    appliance->seat = (struct seat){.role = settings->role,
                                    .cluster_name = settings->cluster_name,
                                    .name = settings->name,
                                    .cluster = cluster};
    for (uint32_t i = 0; cluster_subject_at(cluster, i); i++)
        ferry_subscribe(clustering->ferry, cluster_subject_at(cluster, i));
}

bool clustering_start(struct clustering *clustering, struct appliance *appliance,
                      struct event_base *base, const struct settings *settings,
                      struct throng_error *error)
{
    if (settings->role == ROLE_ALONE)
        return true;
    char name[sizeof "throng.." + MAX_NAME_BYTES + MAX_NAME_BYTES];
    snprintf(name, sizeof name, "throng.%s.%s", settings->cluster_name, settings->name);
    *clustering = (struct clustering){
        .appliance = appliance,
        .base = base,
        .ferry = ferry_create(&settings->nats, name, error),
    };
    if (!clustering->ferry)
        return false;
    take_seat(clustering, settings);
    clustering->arrival = event_new(base, ferry_descriptor(clustering->ferry), EV_READ | EV_PERSIST,
                                    on_arrival, clustering);
    return (clustering->arrival || FAIL(error, THRONG_NO_MEMORY, "out of memory")) &&
           ferry_start(clustering->ferry, error);
}

void clustering_stop(struct clustering *clustering)
{
    if (!clustering->ferry)
        return;
    if (clustering->arrival)
        event_free(clustering->arrival);
    struct cluster *cluster = clustering->appliance->seat.cluster;
    cluster_poll(cluster, instant_now()); /* so that the origin hears why the clients left */
    cluster_destroy(cluster);
    clustering->appliance->seat = (struct seat){0};
    ferry_destroy(clustering->ferry);
}

#include "control/daemon/daemon.h"

#include <errno.h>
#include <event2/event.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "control/admin/client.h"
#include "control/admin/page/page.h"
#include "control/admin/protocol.h"
#include "control/admin/server.h"
#include "control/daemon/clustering.h"
#include "control/daemon/crew.h"
#include "control/daemon/feed_log.h"
#include "control/daemon/log.h"
#include "control/daemon/log_writer.h"
#include "control/daemon/run_dir.h"
#include "control/daemon/service.h"
#include "control/daemon/upkeep.h"
#include "control/feed/listener.h"
#include "control/world/publisher.h"
#include "protocol/feed.h"

enum {
    POLL_US = 2 * US_PER_MS
};

/* In the order that they start. Whatever is zero has not. */
struct daemon {
    struct config *config;
    struct event_base *base;
    struct event *signals;
    struct run_dir run_dir;
    struct crew crew;
    struct appliance appliance;
    struct upkeep upkeep;
    struct event *poll;
    struct clustering clustering;
    struct listener *feeds;
    struct feed_log feed_log;
    struct page *page;
    struct admin_server *admin;
    struct service service;
};

static void on_signal(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    struct daemon *daemon = context;
    struct signalfd_siginfo signal;
    if (read(fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGHUP) {
        reloader_ask(&daemon->upkeep.reloader, RELOAD_ALL);
        return;
    }
    log_say(EVENT_KIND_DAEMON, LOG_LEVEL_INFO, "stopping on SIG%s",
            sigabbrev_np((int)signal.ssi_signo));
    service_stopping();
    event_base_loopbreak(daemon->base);
}

static void on_poll(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct daemon *daemon = context;
    struct instant now = instant_now();
    world_poll(daemon->appliance.world, now);
    clustering_tend(&daemon->clustering, now);
    crew_tend(&daemon->crew, now.us);
    service_tend(&daemon->service, &daemon->upkeep, now.us);
    if (upkeep_tend(&daemon->upkeep, now.us))
        admin_server_set_timeout(daemon->admin, daemon->upkeep.running.settings.admin_timeout_s);
}

static uint64_t feed_clock_us(void *context)
{
    (void)context;
    return instant_now().us;
}

static void on_feed(void *context, const struct feed_report *report)
{
    struct daemon *daemon = context;
    uint64_t *counters = daemon->appliance.counters;
    counters[CONTROL_FEEDS_ATTACHED] += report->event == FEED_EVENT_ATTACHED;
    counters[CONTROL_FEEDS_FAILED] += report->event == FEED_EVENT_FAILED;
    feed_log_say(&daemon->feed_log, report, instant_now().us);
}

static bool may_feed(void *context, struct throng_error *error)
{
    const struct daemon *daemon = context;
    return seat_check_not_edge(&daemon->appliance.seat, "takes no feeds", error);
}

/* Starting ------------------------------------------------------------------------------------ */

/* The default clock may tick only every few milliseconds, which is too coarse for the poll. */
static bool start_loop(struct daemon *daemon, struct throng_error *error)
{
    struct event_config *config = event_config_new();
    if (config) {
        event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER);
        daemon->base = event_base_new_with_config(config);
        event_config_free(config);
    }
    return daemon->base || FAIL(error, THRONG_IO, "cannot make an event loop");
}

/* Before there are other threads, so that they all inherit the mask. */
static bool catch_signals(struct daemon *daemon, struct throng_error *error)
{
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGHUP);
    sigaddset(&caught, SIGINT);
    sigaddset(&caught, SIGTERM);
    sigprocmask(SIG_BLOCK, &caught, NULL);

    int fd = signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC);
    if (fd >= 0)
        daemon->signals = event_new(daemon->base, fd, EV_READ | EV_PERSIST, on_signal, daemon);
    return (daemon->signals && event_add(daemon->signals, NULL) == 0) ||
           FAIL(error, THRONG_IO, "cannot watch for signals: %s", strerror(errno));
}

static bool open_ports(struct daemon *daemon, struct throng_error *error)
{
    const struct settings *settings = &daemon->config->settings;
    struct appliance *appliance = &daemon->appliance;
    appliance->listen = settings->listen;
    appliance->also_listen = settings->station.addresses[1];
    if (!crew_open(&daemon->crew, settings, &appliance->listen, error))
        return false;
    bool has_public = settings->public_address.family != ADDRESS_NONE;
    appliance->public_address = has_public ? settings->public_address : appliance->listen;
    if (!appliance->public_address.port)
        appliance->public_address.port = appliance->listen.port;
    return true;
}

static bool start_world(struct daemon *daemon, struct throng_error *error)
{
    struct config *config = daemon->config;
    struct world *world = world_create(&(struct world_config){
        .capacity = config->settings.capacity,
        .model = config->settings.model,
        .hooks = publisher_start(&daemon->crew.board),
        .random = random_split(&daemon->appliance.random),
    });
    daemon->appliance.world = world;
    for (uint32_t i = 0; i < config->schema.class_count; i++) {
        struct throng_class *cls = config->schema.classes[i];
        config->schema.classes[i] = NULL;
        if (!world_add_class(world, cls, error))
            return false;
    }
    upkeep_start(&daemon->upkeep, &daemon->appliance, config);
    daemon->poll = event_new(daemon->base, -1, EV_PERSIST, on_poll, daemon);
    return (daemon->poll && event_add(daemon->poll, &(struct timeval){0, POLL_US}) == 0) ||
           FAIL(error, THRONG_NO_MEMORY, "out of memory");
}

static bool serve_feeds(struct daemon *daemon, struct throng_error *error)
{
    struct address *tcp = &daemon->appliance.feed_listen;
    *tcp = daemon->config->settings.feed_listen;
    struct listener_config config = {
        .base = daemon->base,
        .world = daemon->appliance.world,
        .now_us = feed_clock_us,
        .report = on_feed,
        .may_feed = may_feed,
        .context = daemon,
        .tcp = tcp->family == ADDRESS_NONE ? NULL : tcp,
        .keys = daemon->appliance.feed_keys,
    };
    if (run_dir_listen(&daemon->run_dir, FEED_SOCKET, &config.socket, error))
        daemon->feeds = listener_create(&config, error);
    char address[ADDRESS_TEXT_BYTES];
    if (daemon->feeds && config.tcp)
        log_say(EVENT_KIND_DAEMON, LOG_LEVEL_INFO, "serving feeds at tcp://%s",
                address_format(tcp, address));
    return daemon->feeds;
}

/* A second daemon on a machine finds the default port taken, which is no reason to stay down. */
static bool serve_http(struct daemon *daemon, struct throng_error *error)
{
    struct settings *settings = &daemon->config->settings;
    if (settings->http.family == ADDRESS_NONE)
        return true;
    struct page_config config = {
        .address = settings->http,
        .hosts = settings->http_hosts,
        .serves_page = settings->http_page,
        .run_dir = daemon->run_dir.path,
        .board = &daemon->crew.board,
        .units_per_metre = settings->model.units_per_metre,
    };
    char address[ADDRESS_TEXT_BYTES];
    daemon->page = page_start(&config, &daemon->appliance.http, error);
    if (daemon->page)
        log_say(EVENT_KIND_DAEMON, LOG_LEVEL_INFO, "serving HTTP at http://%s/",
                address_format(&daemon->appliance.http, address));
    else if (settings_origin(settings, "http")->source == SETTING_FROM_DEFAULT)
        log_say(EVENT_KIND_DAEMON, LOG_LEVEL_WARNING, "%s", error->message);
    else
        return false;
    return true;
}

static bool serve_admin(struct daemon *daemon, struct throng_error *error)
{
    struct admin_server_config config = {
        .base = daemon->base,
        .appliance = &daemon->appliance,
        .timeout_s = daemon->config->settings.admin_timeout_s,
    };
    if (run_dir_listen(&daemon->run_dir, ADMIN_SOCKET_NAME, &config.socket, error))
        daemon->admin = admin_server_create(&config, error);
    return daemon->admin;
}

/*
 * Opening the ports takes this thread off the shards' CPUs, so other threads come after that. The
 * admin socket comes last, so whoever gets an answer finds everything else ready.
 */
static bool start(struct daemon *daemon, struct throng_error *error)
{
    return start_loop(daemon, error) && catch_signals(daemon, error) &&
           run_dir_claim(&daemon->run_dir, admin_run_dir(), error) && open_ports(daemon, error) &&
           log_writer_start(error) && start_world(daemon, error) &&
           clustering_start(&daemon->clustering, &daemon->appliance, daemon->base,
                            &daemon->config->settings, error) &&
           crew_start(&daemon->crew, &daemon->appliance, daemon->config->settings.spin, error) &&
           serve_feeds(daemon, error) && serve_http(daemon, error) && serve_admin(daemon, error);
}

static bool serve(struct daemon *daemon, struct throng_error *error)
{
    const struct appliance *appliance = &daemon->appliance;
    char address[ADDRESS_TEXT_BYTES];
    log_say(EVENT_KIND_DAEMON, LOG_LEVEL_INFO,
            "serving %s through %s; admin and feed sockets in %s",
            address_format(&appliance->listen, address),
            appliance->device ? appliance->device : "kernel sockets", daemon->run_dir.path);
    service_ready(&daemon->service, appliance);
    if (event_base_dispatch(daemon->base) != 0)
        return FAIL(error, THRONG_IO, "the event loop failed: %s", strerror(errno));
    *error = daemon->clustering.fatal;
    return !error->status;
}

static bool stop(struct daemon *daemon, struct throng_error *error)
{
    struct world *world = daemon->appliance.world;
    page_stop(daemon->page);
    admin_server_destroy(daemon->admin);
    if (daemon->feeds)
        listener_destroy(daemon->feeds);
    if (daemon->poll)
        event_free(daemon->poll);
    if (world) {
        crew_stop(&daemon->crew, world);
        clustering_stop(&daemon->clustering);
        publisher_stop();
    }
    bool whole = crew_close(&daemon->crew, error);
    if (world)
        world_destroy(world);
    upkeep_free(&daemon->upkeep);
    run_dir_release(&daemon->run_dir);
    log_tend(UINT64_MAX);
    log_writer_stop();
    if (daemon->signals) {
        int fd = event_get_fd(daemon->signals);
        event_free(daemon->signals);
        close(fd);
    }
    if (daemon->base)
        event_base_free(daemon->base);
    return whole;
}

bool daemon_run(struct config *config, struct throng_error *error)
{
    struct daemon daemon = {
        .config = config,
        .appliance.realm = &config->realm,
        .appliance.feed_keys = &config->feed_keys,
        .appliance.device = config->settings.device ?: config->settings.interface,
        .appliance.random = random_from_system(),
        .appliance.now = instant_now,
        .appliance.started_us = instant_now().us,
    };
    log_set_level(config->settings.log_level);
    bool served = start(&daemon, error) && serve(&daemon, error);
    if (!served)
        service_failed(error);
    return stop(&daemon, served ? error : NULL) && served;
}

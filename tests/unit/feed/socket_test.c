/* The SDK's socket layer against the listener, over a real Unix socket. */
#include <event2/event.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "control/feed/listener.h"
#include "tests/unit/feed/rig.h"

enum {
    PATIENCE_MS = 60000
};

static char directory[] = "/tmp/throng-feed.XXXXXX";
static struct sockaddr_un address = {.sun_family = AF_UNIX};
static struct listener_config config;
static struct listener *listener;
static unsigned reports[FEED_EVENT_FAILED + 1];
static struct throng_error last_failure;
static struct simulation game;

static void on_report(void *context, const struct feed_report *report)
{
    (void)context;
    assert(report->pid == getpid() || report->event == FEED_EVENT_FAILED);
    reports[report->event]++;
    if (report->error)
        last_failure = *report->error;
}

static void start(void)
{
    rig_start(100000);
    cr_assert(mkdtemp(directory));
    setenv("THRONG_RUN_DIR", directory, 1);
    snprintf(address.sun_path, sizeof address.sun_path, "%s/feed.sock", directory);
    config = (struct listener_config){event_base_new(), world,     socket(AF_UNIX, SOCK_STREAM, 0),
                                      rig_now_us,       on_report, .hello_timeout_ms = PATIENCE_MS};
}

static void stop(void)
{
    throng_server_destroy(game.server);
    listener_destroy(listener);
    event_base_free(config.base);
    close(config.socket);
    unlink(address.sun_path);
    rmdir(directory);
    rig_stop();
}

TestSuite(socket, .init = start, .fini = stop, .timeout = 120);

static void start_listening(void)
{
    cr_assert_eq(bind(config.socket, (struct sockaddr *)&address, sizeof address), 0);
    cr_assert_eq(listen(config.socket, 8), 0);
    listener = listener_create(&config, NULL);
    cr_assert(listener);
}

static void turn(void)
{
    event_base_loop(config.base, EVLOOP_NONBLOCK);
}

static void await_reports(enum feed_event event, unsigned count)
{
    while (reports[event] < count)
        event_base_loop(config.base, EVLOOP_ONCE);
}

/* The appliance runs on a thread only while the test is inside a call that waits. */
static atomic_bool serving;

static void *serve(void *unused)
{
    for (; serving; usleep(100))
        turn();
    return unused;
}

static pthread_t begin_serving(void)
{
    pthread_t thread;
    serving = true;
    cr_assert_eq(pthread_create(&thread, NULL, serve, NULL), 0);
    return thread;
}

static void end_serving(pthread_t thread)
{
    serving = false;
    pthread_join(thread, NULL);
}

static struct throng_server *try_connect(int timeout_ms, struct throng_error *error)
{
    struct throng_server_options options = options_for(&game.news);
    pthread_t thread = begin_serving();
    struct throng_server *server = throng_server_connect(NULL, timeout_ms, &options, error);
    end_serving(thread);
    return server;
}

static void connect_game(void)
{
    struct throng_error error;
    start_listening();
    game.server = try_connect(PATIENCE_MS, &error);
    cr_assert(game.server, "%s", error.message);
    game.crate = throng_server_find_class(game.server, "/Crate");
}

static enum throng_status sync_game(void)
{
    pthread_t thread = begin_serving();
    enum throng_status status = throng_server_sync(game.server, PATIENCE_MS);
    end_serving(thread);
    return status;
}

static int connect_plainly(const char *data, size_t size)
{
    int peer = socket(AF_UNIX, SOCK_STREAM, 0);
    cr_assert_eq(connect(peer, (struct sockaddr *)&address, sizeof address), 0);
    cr_assert_eq(write(peer, data, size), (ssize_t)size);
    return peer;
}

Test(socket, sync_delivers_commits_larger_than_the_socket_and_those_put_off)
{
    connect_game();
    cr_assert(reports[FEED_EVENT_ATTACHED] == 1 && world_status(world).sources == 1);
    throng_actor last = 0;
    for (int i = 1; i <= 100000; i++) {
        last = spawn_crate(&game, i);
        if (i % 10000 == 0)
            assert_ok(throng_server_commit(game.server));
    }
    cr_assert_gt(throng_server_stats(game.server).commits_merged, 0);
    cr_assert_eq(throng_server_sync(game.server, 1), THRONG_LIMIT);
    assert_ok(sync_game());
    cr_assert(world_status(world).actors == 100000 && health_in_world(&game, last) == 100000);
}

static bool wants_poll(void)
{
    return poll(&(struct pollfd){throng_server_fd(game.server), POLLIN, 0}, 1, 0) == 1;
}

/* The appliance answers nothing until it has all, so only room in the socket can wake the game. */
Test(socket, the_descriptor_is_readable_when_a_full_socket_has_room_again)
{
    static const uint8_t blob[MAX_VALUE_BYTES];
    const struct throng_property_spec property = {"blob", THRONG_TYPE_BYTES,
                                                  .max_bytes = sizeof blob};
    connect_game();
    const struct throng_class *cls = throng_server_add_class(
        game.server,
        &(struct throng_class_spec){"/Barge", .properties = &property, .property_count = 1});
    assert_ok(sync_game());
    for (int i = 0; i < 200; i++) /* more than the 8 MiB that the kernel may hold */
        assert_ok(throng_server_set(game.server, throng_server_spawn(game.server, cls, 7), 0,
                                    throng_bytes(blob, sizeof blob)));
    assert_ok(throng_server_commit(game.server));
    size_t unsent;
    throng_server_output(game.server, &unsent);
    cr_assert_gt(unsent, 0);
    while (wants_poll())
        assert_ok(throng_server_poll(game.server));

    for (int turns = 0; !throng_server_stats(game.server).commits_applied; turns++) {
        cr_assert_lt(turns, 100000, "the game is never woken");
        turn();
        if (wants_poll())
            assert_ok(throng_server_poll(game.server));
    }
    cr_assert(world_status(world).actors == 200 && !wants_poll());
}

Test(socket, a_negative_timeout_waits_for_as_long_as_it_takes)
{
    struct throng_error error;
    start_listening();
    game.server = try_connect(-1, &error);
    cr_assert(game.server, "%s", error.message);
    game.crate = throng_server_find_class(game.server, "/Crate");
    for (int i = 0; i < 1000; i++)
        spawn_crate(&game, i);
    assert_ok(throng_server_commit(game.server));

    pthread_t thread = begin_serving();
    enum throng_status status = throng_server_sync(game.server, -1);
    end_serving(thread);
    cr_assert(status == THRONG_OK && world_status(world).actors == 1000);
}

Test(socket, a_commit_made_just_before_hanging_up_is_applied)
{
    connect_game();
    spawn_crate(&game, 1);
    assert_ok(throng_server_commit(game.server));
    throng_server_destroy(game.server);
    game.server = NULL;
    rig_join(7);
    await_reports(FEED_EVENT_DETACHED, 1);
    cr_assert(world_status(world).actors == 1 && world_status(world).sources == 0);
    cr_assert_eq(reports[FEED_EVENT_FAILED], 0);
}

Test(socket, no_callback_runs_before_the_first_poll)
{
    rig_join(7);
    connect_game();
    cr_assert_eq(game.news.joined, 0);
    assert_ok(throng_server_poll(game.server));
    cr_assert_eq(game.news.joined, 1);
}

Test(socket, a_simulation_that_stalls_while_50000_join_hears_of_them_all)
{
    connect_game();
    for (uint64_t client_id = 0; client_id < 50000; client_id++) {
        rig_join(client_id);
        if (client_id % 100 == 0)
            turn();
    }
    assert_ok(throng_server_commit(game.server));
    assert_ok(sync_game());
    cr_assert(game.news.joined == 50000 && reports[FEED_EVENT_FAILED] == 0);
}

Test(socket, one_that_stalls_past_the_cap_is_reported_and_closed)
{
    config.max_unread_bytes = 1 << 20;
    connect_game();
    for (uint64_t client_id = 0; client_id < 5000; client_id++)
        rig_join(client_id);
    await_reports(FEED_EVENT_FAILED, 1);
    assert_mentions(last_failure.message, "more than 1048576 bytes unread");
    cr_assert_eq(world_status(world).sources, 0);

    /* With the feed's events gone, only the listening socket is left. */
    while (event_base_get_num_events(config.base, EVENT_BASE_COUNT_ADDED) > 1)
        event_base_loop(config.base, EVLOOP_ONCE);
    assert_ok(throng_server_commit(game.server));
    while (throng_server_state(game.server) != THRONG_SERVER_AWAY)
        assert_ok(throng_server_poll(game.server));
    cr_assert_eq(throng_server_sync(game.server, 1), THRONG_LIMIT);
    cr_assert_eq(world_status(world).connections, 5000);
}

Test(socket, no_feed_is_read_while_the_world_is_backed_up)
{
    static throng_actor crates[20000];
    connect_game();
    rig_hold_garbage(true);
    for (size_t i = 0; i < COUNT_OF(crates); i++)
        crates[i] = spawn_crate(&game, 0);
    for (int frame = 1; !world_is_backed_up(world); frame++) {
        for (size_t i = 0; i < COUNT_OF(crates); i++)
            throng_server_set(game.server, crates[i], HEALTH, throng_int(frame));
        assert_ok(throng_server_commit(game.server));
        assert_ok(sync_game());
    }

    uint64_t commits = world_status(world).commits;
    assert_ok(throng_server_commit(game.server));
    for (int i = 0; i < 3; i++)
        event_base_loop(config.base, EVLOOP_ONCE);
    cr_assert_eq(world_status(world).commits, commits);

    rig_hold_garbage(false);
    world_poll(world, (struct instant){0});
    assert_ok(sync_game());
    cr_assert_eq(world_status(world).commits, commits + 1);
}

Test(socket, a_feed_past_the_cap_is_told_so)
{
    struct throng_error error = {THRONG_OK};
    config.max_feeds = 1;
    connect_game();
    for (int timeout_ms = 20; error.status != THRONG_LIMIT; timeout_ms *= 2)
        cr_assert_null(try_connect(timeout_ms, &error));
    assert_mentions(error.message, "at most 1 feeds");
    cr_assert(reports[FEED_EVENT_FAILED] > 0 && world_status(world).sources == 1);
}

Test(socket, a_stranger_or_half_a_message_is_reported_and_a_silent_probe_is_not)
{
    start_listening();
    close(connect_plainly("", 0));
    close(connect_plainly("GET / HTTP/1.1\r\n", 16));
    await_reports(FEED_EVENT_FAILED, 1);
    assert_mentions(last_failure.message, "not the HELLO");
    close(connect_plainly("\13\0", 2));
    await_reports(FEED_EVENT_FAILED, 2);
    assert_mentions(last_failure.message, "ended 2 bytes into a message");
    cr_assert_eq(reports[FEED_EVENT_ATTACHED] + reports[FEED_EVENT_DETACHED], 0);
}

Test(socket, a_lack_of_descriptors_is_reported_and_the_feed_is_taken_later)
{
    struct rlimit limit;
    start_listening();
    int peer = connect_plainly("\13\0\0\0\1THRONGFD\1\0", 15);
    cr_assert_eq(getrlimit(RLIMIT_NOFILE, &limit), 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    await_reports(FEED_EVENT_FAILED, 1);
    setrlimit(RLIMIT_NOFILE, &limit);
    assert_mentions(last_failure.message, "cannot accept a feed: Too many open files");
    await_reports(FEED_EVENT_ATTACHED, 1);
    close(peer);
}

Test(socket, a_late_hello_ends_the_feed)
{
    config.hello_timeout_ms = 1;
    start_listening();
    int peer = connect_plainly("", 0);
    await_reports(FEED_EVENT_FAILED, 1);
    assert_mentions(last_failure.message, "no HELLO came within 1 ms");
    close(peer);
}

Test(socket, an_appliance_that_goes_away_is_a_state_and_no_signal)
{
    connect_game();
    listener_destroy(listener);
    listener = NULL;
    assert_ok(throng_server_commit(game.server));
    assert_ok(throng_server_poll(game.server));
    assert_ok(throng_server_commit(game.server));
    cr_assert_eq(throng_server_state(game.server), THRONG_SERVER_AWAY);
    assert_mentions(throng_server_error(game.server), "the appliance closed the feed");
}

Test(socket, connecting_says_why_it_failed)
{
    struct throng_error error;
    char long_path[200] = {0};
    memset(long_path, 'a', sizeof long_path - 1);
    cr_assert_null(throng_server_connect(long_path, 0, NULL, &error));
    assert_mentions(error.message, "from 1 to 107 bytes");
    cr_assert_null(throng_server_connect(NULL, 20, NULL, &error));
    assert_mentions(error.message, address.sun_path);
    assert_mentions(error.message, "is throngd running?");
    start_listening();
    cr_assert_null(throng_server_connect(NULL, 20, NULL, &error));
    assert_mentions(error.message, "did not answer in time");
}

Test(socket, a_host_without_its_scheme_is_not_taken_for_a_path)
{
    static const char *const hosts[] = {"127.0.0.1:9941", "[::1]:9941", "localhost:9941",
                                        "udp://127.0.0.1:9941", "TCP://127.0.0.1:9941"};
    struct throng_error error;
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        cr_assert_null(throng_server_connect(hosts[i], 0, NULL, &error), "%s", hosts[i]);
        assert_mentions(error.message, "is not an address such as tcp://host:9941");
    }
    game.server = throng_server_connect("./localhost:9941", 0, NULL, &error);
    cr_assert(game.server, "%s", error.message);
}

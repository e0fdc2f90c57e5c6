/* A game whose feed is harmed, or whose appliance is not there. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/base/common.h"
#include "tests/system/tcp/relay.h"
#include "tests/system/tcp/site.h"

TestSuite(survival, .init = site_open, .fini = site_close, .timeout = 120);

Test(survival, a_cut_or_a_change_in_mid_commit_loses_and_repeats_nothing)
{
    static const struct {
        enum way way;
        enum harm harm;
        size_t after_bytes;
    } harms[] = {
        {UP, HARM_CUT, 1},     {UP, HARM_CUT, 70000},  {DOWN, HARM_CUT, 0},  {DOWN, HARM_CUT, 9},
        {UP, HARM_FLIP, 5000}, {UP, HARM_FLIP, 70000}, {DOWN, HARM_FLIP, 9},
    };
    daemon_start();
    relay_start();
    game_connect(url_of(&relay.address), 0);
    game_step();
    game_settle();
    uint64_t guid = throng_server_guid(game.server, game.crates[0]);
    uint64_t commits = daemon_figure("commits");
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        relay_harm(harms[i].way, harms[i].harm, harms[i].after_bytes);
        game_step();
        game_settle();
        cr_assert_eq(relay.connections, i + 2);
        cr_assert_eq(daemon_figure("commits"), commits + i + 1);
    }
    cr_assert_eq(throng_server_guid(game.server, game.crates[0]), guid);
    EVENTUALLY(daemon_has_logged("a record is not authentic") && daemon_has_logged(") resumed"));
}

/* A call that waited for the daemon would never return. */
static void play_on_alone(void)
{
    size_t settled_bytes = 0;
    for (int frame = 0; frame < 60; frame++) {
        game_step();
        assert_ok(throng_server_poll(game.server));
        if (frame == 10)
            settled_bytes = game.bytes;
    }
    /* The last of the four unanswered commits may leave late. To keep all would take 3 MB more. */
    cr_assert(settled_bytes > 0 && game.bytes <= settled_bytes + (1 << 20));
    cr_assert_eq(throng_server_sync(game.server, 1), THRONG_LIMIT);
}

/* As a game does that polls only when it is told to. */
static void follow_descriptor(int fd)
{
    struct pollfd waiter = {fd, POLLIN, 0};
    do
        cr_assert_eq(poll(&waiter, 1, PATIENCE_MS), 1);
    while (throng_server_sync(game.server, 0) != THRONG_OK);
    cr_assert_eq(throng_server_fd(game.server), fd);
    while (poll(&waiter, 1, 0))
        assert_ok(throng_server_poll(game.server));
    game_settle();
}

static void outlive_the_daemon(const char *address)
{
    game_connect(address, 0);
    int fd = throng_server_fd(game.server);
    play_on_alone();
    assert_mentions(throng_server_error(game.server), "is throngd running");
    daemon_start();
    follow_descriptor(fd);
    uint64_t guid = throng_server_guid(game.server, game.crates[CRATES - 1]);

    kill(site.daemon, SIGSTOP);
    cr_assert_eq(waitpid(site.daemon, NULL, WUNTRACED), site.daemon);
    play_on_alone();
    kill(site.daemon, SIGCONT);
    follow_descriptor(fd);

    daemon_kill();
    play_on_alone();
    daemon_start();
    follow_descriptor(fd);
    cr_assert_eq(throng_server_guid(game.server, game.crates[CRATES - 1]), guid);

    game_step();
    daemon_kill();
    daemon_start();
    assert_ok(throng_server_sync(game.server, PATIENCE_MS));
    game_settle();
}

Test(survival, a_game_outlives_a_daemon_that_is_late_stopped_or_killed)
{
    outlive_the_daemon(NULL);
}

Test(survival, and_so_it_does_over_tcp_to_a_host_with_a_name)
{
    char url[32];
    daemon_start(); /* for its port */
    daemon_kill();
    snprintf(url, sizeof url, "tcp://localhost:%u", site.address.port);
    outlive_the_daemon(url);
}

Test(survival, a_name_that_is_in_use_is_tried_until_it_is_free)
{
    struct throng_error error = {THRONG_OK};
    daemon_start();
    struct throng_server_options options = {.name = "arena", .key = site.key};
    struct throng_server *holder = throng_server_connect(NULL, PATIENCE_MS, &options, &error);
    cr_assert(holder, "%s", error.message);
    for (int timeout_ms = 50; !strstr(error.message, "arena"); timeout_ms *= 2)
        cr_assert_null(throng_server_connect(url_of(&site.address), timeout_ms, &options, &error));

    uint64_t refused = daemon_figure("feeds_failed");
    game_connect(url_of(&site.address), 0);
    EVENTUALLY(daemon_figure("feeds_failed") > refused + 2);
    throng_server_destroy(holder);
    game_step();
    game_settle();
}

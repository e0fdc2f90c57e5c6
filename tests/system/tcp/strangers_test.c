/* Who gets into a TCP feed, and what the others see of it. */
#include <stdio.h>
#include <unistd.h>

#include "control/feed/gate.h"
#include "protocol/tunnel/handshake.h"
#include "tests/system/tcp/relay.h"
#include "tests/system/tcp/site.h"

TestSuite(strangers, .init = site_open, .fini = site_close, .timeout = 120);

static void expect_failure(const char *address, const uint8_t *key, enum throng_status status,
                           const char *why)
{
    struct throng_error error;
    cr_assert_null(throng_server_connect(address, PATIENCE_MS,
                                         &(struct throng_server_options){.key = key}, &error));
    assert_mentions(error.message, why);
    cr_assert_eq(error.status, status);
}

static int say(const void *bytes, size_t size)
{
    int peer = connect_to(&site.address);
    cr_assert_gt(send(peer, bytes, size, MSG_NOSIGNAL), 0);
    return peer;
}

/* The daemon must hang up, having sent no more than its answer. */
static void expect_refusal(int peer, const char *why)
{
    uint8_t reply[2 * TUNNEL_ANSWER_BYTES];
    cr_assert_leq(recv(peer, reply, sizeof reply, MSG_WAITALL), TUNNEL_ANSWER_BYTES);
    close(peer);
    EVENTUALLY(daemon_has_logged(why));
}

Test(strangers, a_wrong_key_no_key_and_junk_are_each_told_apart)
{
    static const char *const misspelt[] = {
        "tcp://",           "tcp://127.0.0.1",       "tcp://:1",
        "tcp://::1:9941",   "tcp://127.0.0.1:65536", "tcp://[]:1",
        "tcp://127.0.0.1:", "tcp://127.0.0.1:1/"};
    uint8_t wrong[THRONG_KEY_BYTES] = {1};
    for (size_t i = 0; i < COUNT_OF(misspelt); i++)
        expect_failure(misspelt[i], site.key, THRONG_INVALID, "is not an address such as");
    daemon_start();
    expect_failure(url_of(&site.address), NULL, THRONG_INVALID, "needs a key");
    expect_failure(url_of(&site.address), wrong, THRONG_CONFLICT, "has refused the key");
    EVENTUALLY(daemon_has_logged("is refused: its key is none of those in feed_key_file"));
    cr_assert(daemon_has_logged("a feed from 127.0.0.1:"));
    cr_assert_eq(throng_key_read("log", wrong, NULL), THRONG_INVALID);
    cr_assert_eq(throng_key_read("none", wrong, NULL), THRONG_IO);

    expect_refusal(say("\13\0\0\0\1THRONGFD\1\0", 15), "does not speak Throng's encrypted feed");
    expect_refusal(say(TUNNEL_MAGIC "\2\0", 10), "tunnel version 2, not 1");
    cr_assert(daemon_figure("feeds_failed") == 3 && daemon_figure("feeds_attached") == 0);
}

Test(strangers, a_listener_reads_nothing_and_cannot_replay_it)
{
    daemon_start();
    relay_start();
    game_connect(url_of(&relay.address), 0);
    game_step();
    game_settle();
    cr_assert_gt(relay.heard[UP].size, CRATES * strlen("secret"));
    for (enum way way = UP; way <= DOWN; way++)
        for (const char *const *word = (const char *[]){"secret", "/Crate", "arena", NULL}; *word;
             word++)
            cr_assert_null(
                memmem(relay.heard[way].data, relay.heard[way].size, *word, strlen(*word)));

    int holder = say(relay.heard[UP].data, TUNNEL_CALL_BYTES);
    cr_assert_eq(recv(holder, (char[1]){0}, 1, MSG_PEEK), 1);
    expect_refusal(say(relay.heard[UP].data, TUNNEL_CALL_BYTES), "a replay of another's");
    cr_assert_gt(send(holder, relay.heard[UP].data + TUNNEL_CALL_BYTES, 4096, MSG_NOSIGNAL), 0);
    expect_refusal(holder, "it did not prove the key: its bytes are a replay");
    cr_assert_eq(daemon_figure("feeds_attached"), 1);
}

Test(strangers, a_crowd_of_them_cannot_push_out_a_simulation_or_fill_the_log)
{
    int crowd[2 * MAX_STRANGERS];
    daemon_start();
    relay_start();
    game_connect(url_of(&relay.address), 0);
    for (; !relay.heard[UP].size; relay_turn())
        assert_ok(throng_server_poll(game.server));
    /* The game is now in mid-handshake, and stays so while it does not poll. */
    while (!relay.heard[DOWN].size)
        relay_turn();

    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        crowd[i] = say("T", 1);
    while (daemon_figure("feeds_failed") <= MAX_STRANGERS)
        usleep(1000);
    cr_assert_eq(daemon_figure("feeds"), 0);
    game_step();
    game_settle();
    cr_assert_eq(relay.connections, 1);

    char last[64];
    struct sockaddr_storage name;
    getsockname(crowd[MAX_STRANGERS / 2], (struct sockaddr *)&name, &(socklen_t){sizeof name});
    snprintf(last, sizeof last, ":%u is refused", address_from_socket(&name).port);
    EVENTUALLY(daemon_has_logged("when 128 others waited"));
    cr_assert_not(daemon_has_logged(last));
}

Test(strangers, a_change_of_key_cuts_no_feed_and_shuts_out_the_old_key)
{
    uint8_t next[THRONG_KEY_BYTES];
    daemon_start();
    game_connect(url_of(&site.address), PATIENCE_MS);
    control((const char *[]){"key", "rotate", "--feed", NULL});
    assert_ok(throng_key_read("feed.key", next, NULL));
    const struct throng_server_options both[] = {{.name = "old", .key = site.key},
                                                 {.name = "new", .key = next}};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        struct throng_server *server =
            throng_server_connect(url_of(&site.address), PATIENCE_MS, &both[i], NULL);
        cr_assert(server);
        throng_server_destroy(server);
    }
    control((const char *[]){"key", "retire", "--feed", NULL});
    expect_failure(url_of(&site.address), site.key, THRONG_CONFLICT, "has refused the key");
    game_step();
    game_settle();
    cr_assert_eq(daemon_figure("feeds_attached"), 3);

    daemon_kill();
    daemon_start();
    EVENTUALLY(throng_server_sync(game.server, 0) == THRONG_LIMIT &&
               strstr(throng_server_error(game.server), "has refused the key"));
    assert_ok(throng_server_retarget(game.server, url_of(&site.address), next));
    game_settle();
}

Test(strangers, the_log_has_the_name_and_the_address_of_one_over_ipv6)
{
    struct sockaddr_storage name;
    cr_assert(address_parse("[::1]:0", &site.address, NULL));
    socklen_t size = address_to_socket(&site.address, &name);
    int probe = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0 || bind(probe, (struct sockaddr *)&name, size) != 0)
        cr_skip_test("this host has no IPv6");
    close(probe);
    daemon_start();
    game_connect(url_of(&site.address), PATIENCE_MS);
    EVENTUALLY(daemon_has_logged("feed 1 (arena, [::1]:"));
}

/* A second simulation watches the game's crates over TCP, and is handed one. */
#include <stdio.h>
#include <throng/server.h>

#include "tests/system/tcp/relay.h"
#include "tests/system/tcp/site.h"

static struct throng_server *watcher;
static unsigned entries, departures[THRONG_DEPARTURE_RESET + 1];

static void on_entered(void *user, uint64_t guid)
{
    (void)user, (void)guid;
    entries++;
}

static void on_left(void *user, uint64_t guid, enum throng_departure why)
{
    (void)user, (void)guid;
    departures[why]++;
}

static void start(void)
{
    site_open();
    daemon_start();
    relay_start();
    game_connect(NULL, PATIENCE_MS);
    game_step();
    game_settle();
    struct throng_server_options options = {
        {.neighbour_entered = on_entered, .neighbour_left = on_left},
        .name = "watcher",
        .key = site.key};
    watcher = throng_server_connect(url_of(&relay.address), 0, &options, NULL);
    cr_assert_eq(throng_server_watch(watcher, 0, throng_whole_space(0)), THRONG_OK);
    cr_assert_eq(throng_server_commit(watcher), THRONG_OK);
}

static void stop(void)
{
    throng_server_destroy(watcher);
    site_close();
}

TestSuite(border, .init = start, .fini = stop, .timeout = 120);

/* It polls first. */
static bool sees_every_label(void)
{
    cr_assert_eq(throng_server_poll(watcher), THRONG_OK, "%s", throng_server_error(watcher));
    for (size_t i = 0; i < CRATES; i++) {
        struct throng_value own = throng_server_get(game.server, game.crates[i], 0);
        struct throng_value seen =
            throng_server_get(watcher, throng_server_guid(game.server, game.crates[i]), 0);
        if (seen.kind != own.kind || seen.as.span.size != own.as.span.size ||
            memcmp(seen.as.span.data, own.as.span.data, own.as.span.size) != 0)
            return false;
    }
    return true;
}

Test(border, a_watcher_catches_up_after_a_stall_a_cut_and_a_restart)
{
    EVENTUALLY(sees_every_label());
    for (int frame = 0; frame < 10; frame++) {
        game_step();
        game_settle();
    }
    EVENTUALLY(sees_every_label());

    relay_harm(DOWN, HARM_CUT, 5000);
    game_step();
    EVENTUALLY(sees_every_label());
    cr_assert(relay.connections == 2 && entries == CRATES);

    daemon_kill();
    daemon_start();
    game_step();
    EVENTUALLY(sees_every_label());
    cr_assert(departures[THRONG_DEPARTURE_RESET] == CRATES && entries == 2 * CRATES);
}

static bool answer_has(const char *command, uint64_t guid, const char *part)
{
    char number[24];
    snprintf(number, sizeof number, "%ju", (uintmax_t)guid);
    json_t *answer = ask(command, guid ? json_pack("{ss}", "guid", number) : NULL);
    char *text = json_dumps(answer, JSON_COMPACT);
    bool has = strstr(text, part);
    free(text);
    json_decref(answer);
    return has;
}

Test(border, an_operator_sees_who_has_an_actor_and_that_it_is_in_transit)
{
    uint64_t guid = throng_server_guid(game.server, game.crates[0]);
    EVENTUALLY(sees_every_label());
    cr_assert(answer_has("actor show", guid, "\"simulation\":\"arena\""));

    assert_ok(throng_server_hand_over(game.server, game.crates[0], "watcher"));
    assert_ok(throng_server_commit(game.server));
    assert_ok(throng_server_sync(game.server, PATIENCE_MS));
    cr_assert(answer_has("actor show", guid, "\"simulation\":\"watcher\",\"in_transit\":true"));
    cr_assert(answer_has("simulation list", 0, "\"actors\":1,\"in_transit\":1"));

    EVENTUALLY(throng_server_poll(watcher) == THRONG_OK &&
               answer_has("simulation list", 0, "\"actors\":1,\"in_transit\":0"));
    cr_assert_not(answer_has("actor show", guid, "in_transit"));
    cr_assert(throng_server_has_authority(watcher, guid));
    cr_assert_eq(departures[THRONG_DEPARTURE_RECEIVED], 1);
}

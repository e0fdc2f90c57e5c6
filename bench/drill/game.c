#include "bench/drill/game.h"

#include <stdlib.h>

#include "bench/drill/plant.h"
#include "bench/host.h"
#include "protocol/feed.h"

enum {
    PATIENCE_MS = 60000,
    GREETING_POLL_US = US_PER_MS,
    BALLAST_PLAYERS = 8,
};

static const char *const names[MOST_SIMULATIONS] = {"west", "east"};

void game_expect(struct game *game, enum throng_status status)
{
    if (status != THRONG_OK && game_is_well(game))
        error_set(&game->page->error, status, "%s", throng_server_error(game->server));
}

static uint64_t get(const struct game *game, throng_actor actor, enum rule_property property)
{
    return throng_server_get(game->server, actor, (int)property).as.natural;
}

void game_set(struct game *game, throng_actor actor, enum rule_property property, uint64_t value)
{
    game_expect(game, throng_server_set(game->server, actor, (int)property, throng_uint(value)));
}

void game_add(struct game *game, throng_actor actor, enum rule_property property, int64_t more)
{
    game_set(game, actor, property, get(game, actor, property) + (uint64_t)more);
}

void game_tell(struct game *game, throng_actor actor)
{
    game_add(game, actor, RULE_TOLD, 1);
    struct throng_value number = throng_uint(get(game, actor, RULE_TOLD));
    game_expect(game, throng_server_call(game->server, actor, RPC_TELL, &number, 1));
}

/* Callbacks ----------------------------------------------------------------------------------- */

static void count_call(struct game *game, throng_actor actor, const struct throng_value *args)
{
    uint64_t number = args[ARGUMENT_NUMBER].as.natural, heard = get(game, actor, RULE_HEARD);
    if (number <= heard)
        return game_add(game, actor, RULE_DOUBLED, 1);
    game_add(game, actor, args[ARGUMENT_FIRST].as.boolean ? RULE_CUT_OFF : RULE_LOST,
             (int64_t)(number - heard - 1));
    game_set(game, actor, RULE_HEARD, number);
    /* So every connection that was heard has a call to it from which to count. */
    if (args[ARGUMENT_FIRST].as.boolean)
        game_tell(game, actor);
}

static void on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                      const struct throng_value *args, size_t count)
{
    (void)rpc, (void)count;
    struct game *game = user;
    game->page->holding_calls = true;
    for (unsigned runs = plant_runs(game, client_id); runs; runs--)
        count_call(game, actor, args);
}

static void on_recovered(void *user, throng_actor actor)
{
    struct game *game = user;
    game->handles[get(game, actor, RULE_PLAYER)] = actor;
    game->step = get(game, actor, RULE_STEP);
}

/* Until the other has attached, what is handed to it comes back. */
static void on_received(void *user, throng_actor actor, const char *from)
{
    struct game *game = user;
    game->handles[get(game, actor, RULE_PLAYER)] = actor;
    game->part->ledger->hand_overs += strcmp(from, names[game->part->simulation]) != 0;
}

static void on_greeted(void *user)
{
    struct game *game = user;
    game->restoring = true;
    game->restarted = game->greetings++ || game->part->takes_up;
    if (game_is_shared(game))
        game->step = game->part->ledger->step;
    game->page->restored_step = game->step + 1;
}

static void on_committed(void *user, uint64_t frame)
{
    (void)frame;
    struct game *game = user;
    if (game->restoring)
        game->page->restored_us = host_now_us();
    game->restoring = false;
}

/* Frames -------------------------------------------------------------------------------------- */

void game_spawn(struct game *game, uint32_t player)
{
    const struct throng_class *cls = throng_server_add_class(game->server, &rules_class);
    throng_actor actor = cls ? throng_server_spawn(game->server, cls, player) : 0;
    game_expect(game,
                actor ? throng_server_view_actor(game->server, player, actor) : THRONG_INVALID);
    game_set(game, actor, RULE_PLAYER, player);
    game->handles[player] = actor;
}

/* Each goes on from its own step, so a half frame that was read back stays for clients to see. */
void game_step_player(struct game *game, uint32_t player)
{
    throng_actor actor = game->handles[player];
    uint64_t step = get(game, actor, RULE_STEP) + 1, edit = rules_edit(player, step);
    game_set(game, actor, RULE_STEP, step);
    game_add(game, actor, RULE_SUM, (int64_t)(player + step));
    game_expect(game, throng_server_set(game->server, actor, RULE_POSITION,
                                        rules_position(game->players, player, step)));
    if (edit != rules_edit(player, step - 1))
        game_expect(game, throng_server_set_item(game->server, actor, RULE_BAG,
                                                 throng_uint(edit % BAG_KEYS), throng_uint(edit)));
    if ((step + player) % TELL_STEPS == 0)
        game_tell(game, actor);
}

static void load_ballast(struct game *game, throng_actor actor)
{
    uint8_t ballast[BALLAST_BYTES];
    memset(ballast, (uint8_t)game->step, sizeof ballast);
    game_expect(game, throng_server_set(game->server, actor, RULE_BALLAST,
                                        throng_bytes(ballast, sizeof ballast)));
}

static bool holds(const struct game *game, uint32_t player)
{
    return throng_server_has_authority(game->server, game->handles[player]);
}

/* What comes after the players have moved. */
static void end_step(struct game *game)
{
    const struct part *part = game->part;
    if (holds(game, FAULT_VICTIM))
        plant_fault(game);
    for (uint32_t player = 0; player < min_u64(game->players, BALLAST_PLAYERS); player++)
        if (part->ledger->director.ballast && holds(game, player))
            load_ballast(game, game->handles[player]);
    for (uint32_t player = 0; player < game->players && game_is_shared(game); player++) {
        uint32_t holder = rules_holder(player, game->step);
        if (holder != part->simulation && holds(game, player))
            game_expect(
                game, throng_server_hand_over(game->server, game->handles[player], names[holder]));
    }
}

void game_catch_up(struct game *game)
{
    game->step = game->part->ledger->step;
    for (uint32_t player = 0; player < game->players; player++)
        while (holds(game, player) && game_is_well(game) &&
               get(game, game->handles[player], RULE_STEP) < game->step)
            game_step_player(game, player);
    end_step(game);
}

void game_step(struct game *game)
{
    game->part->ledger->step = ++game->step;
    if (game_is_shared(game))
        return game_catch_up(game);
    for (uint32_t player = 0; player < game->players; player++)
        game_step_player(game, player);
    end_step(game);
}

void game_poll(struct game *game)
{
    game_expect(game, throng_server_poll(game->server));
}

void game_commit(struct game *game)
{
    game->page->holding_calls = false;
    game_expect(game, throng_server_commit(game->server));
}

/* Starting ------------------------------------------------------------------------------------ */

static void populate(struct game *game)
{
    struct ledger *ledger = game->part->ledger;
    for (uint32_t player = 0; player < game->players; player++) {
        game_spawn(game, player);
        game_step_player(game, player);
    }
    ledger->step = game->step = 1;
    game->restoring = false; /* not before the ledger is written */
    game_commit(game);
    game_expect(game, throng_server_sync(game->server, PATIENCE_MS));
    ledger->world_id = throng_server_world_id(game->server);
    for (uint32_t player = 0; player < game->players; player++)
        ledger->guids[player] = throng_server_guid(game->server, game->handles[player]);
    game->restoring = true;
}

void game_start(struct game *game, const struct part *part)
{
    uint32_t players = part->options->clients;
    *game = (struct game){part, &part->ledger->games[part->simulation], .players = players,
                          .handles = host_allocate(players, sizeof *game->handles)};
    struct throng_server_options options = {
        .callbacks = {.called = on_called,
                      .recovered = on_recovered,
                      .received = on_received,
                      .greeted = on_greeted,
                      .committed = on_committed},
        .user = game,
        .name = names[part->simulation],
        .start = part->takes_up ? THRONG_START_TAKE_UP : THRONG_START_FRESH,
    };
    char *path = host_format("%s/" FEED_SOCKET, part->site->appliances[ORIGIN].run_dir);
    game->server = throng_server_connect(path, PATIENCE_MS, &options, &game->page->error);
    free(path);
    while (game_is_well(game) && (game_poll(game), !game->greetings))
        host_sleep_us(GREETING_POLL_US);
    if (game_is_well(game) && !part->takes_up && part->simulation == 0)
        populate(game);
}

void game_stop(struct game *game)
{
    throng_server_destroy(game->server);
    free(game->handles);
}

/* The drill's simulation. It keeps nothing but handles: all else it reads from its actors. */
#pragma once

#include <throng/server.h>

#include "bench/drill/ledger.h"
#include "bench/drill/rules.h"

struct game {
    const struct part *part;
    struct ledger_game *page; /* its own in the ledger, where the first failure stays */
    struct throng_server *server;
    throng_actor *handles; /* by player */
    uint32_t players, greetings;
    uint64_t step;
    bool restoring; /* it has been greeted, and no commit has been applied since */
    bool restarted; /* it, or the appliance */
    bool planted;   /* a fault that is to happen once */
};

/* Connects, and spawns the players or takes them up. Call game_stop() whatever happens. */
void game_start(struct game *game, const struct part *part);
void game_stop(struct game *game);

static inline bool game_is_well(const struct game *game)
{
    return game->page->error.status == THRONG_OK;
}

static inline bool game_is_shared(const struct game *game)
{
    return game->part->options->simulations > 1;
}

/* A frame is these three. The first takes the clients' calls. */
void game_poll(struct game *game);
void game_step(struct game *game);
void game_commit(struct game *game);

/* In a shared world, in place of a step: brings its own players up to the ledger's. */
void game_catch_up(struct game *game);

/* For plant.c --------------------------------------------------------------------------------- */

void game_expect(struct game *game, enum throng_status status);
void game_set(struct game *game, throng_actor actor, enum rule_property property, uint64_t value);
void game_add(struct game *game, throng_actor actor, enum rule_property property, int64_t more);
void game_spawn(struct game *game, uint32_t player);
void game_step_player(struct game *game, uint32_t player);
void game_tell(struct game *game, throng_actor actor);

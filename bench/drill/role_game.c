/* The simulation's process: a frame on every tick of the real clock. */
#include <stdlib.h>

#include "bench/drill/game.h"
#include "bench/host.h"

int role_game(void *context)
{
    const struct part *part = context;
    struct ledger *ledger = part->ledger;
    struct game game;
    game_start(&game, part);

    uint64_t tick_us = US_PER_S / part->options->tick_hz;
    for (uint64_t due_us = host_now_us(); game_is_well(&game) && ledger->director.act < ACT_EXIT;) {
        game_poll(&game);
        /* The second only follows, and a player may reach either after the last step. */
        bool leading = part->simulation == 0, playing = ledger->director.act == ACT_PLAY;
        if (leading && playing && !part_must_wait(part, game.step, ledger->crowd.least_step))
            game_step(&game);
        else if (game_is_shared(&game))
            game_catch_up(&game);
        if (leading && !playing)
            ledger->last_step = game.step;

        /* It waits before the commit, so that most kills find calls taken and not yet committed. */
        uint64_t now_us = host_now_us();
        due_us = max_u64(due_us + tick_us, now_us);
        host_sleep_us(due_us - now_us);
        game_commit(&game);
    }
    bool well = game_is_well(&game);
    game_stop(&game);
    return well ? EXIT_SUCCESS : EXIT_FAILURE;
}

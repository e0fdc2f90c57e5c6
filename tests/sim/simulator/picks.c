/* Whom and what a move picks. */
#include "tests/sim/simulator/steps.h"

/* One that has lately gone out of some client's range, or 0. */
static uint32_t some_lingerer(struct play *play)
{
    const struct history *history = &play->history;
    uint32_t now = history->count - 1, then = now - (uint32_t)min_u64(now, 10);
    for (int tries = 0; tries < 40; tries++) {
        uint32_t client = play_pick(play, REF_CLIENTS), actor = play_pick(play, play->draft->end);
        if (history_standing(history, now, client, actor) == FAR &&
            history_standing(history, then, client, actor) == NEAR)
            return actor;
    }
    return 0;
}

/* Mostly one of a few, so that changes meet while the others rest. Now and then a destroyed one. */
uint32_t some_actor(struct play *play)
{
    uint32_t count = play->draft->end - 1, actor = play_one_in(play, 4) ? some_lingerer(play) : 0;
    if (actor)
        return actor;
    do {
        actor = play_one_in(play, 3) ? play_pick(play, count) : play->focus + play_pick(play, 10);
        actor = 1 + actor % count;
    } while (!play->draft->actors[actor].alive && !play_one_in(play, 8));
    return actor;
}

uint32_t some_actor_or_none(struct play *play)
{
    return play_one_in(play, 5) ? 0 : some_actor(play);
}

uint32_t some_client(struct play *play)
{
    return play_pick(play, REF_CLIENTS);
}

uint32_t some_owner(struct play *play)
{
    return play_one_in(play, 2) ? REF_NOBODY : some_client(play);
}

uint64_t some_groups(struct play *play)
{
    uint64_t bits = play_bits(play);
    return bits & (bit_at(0) | bit_at(33) | bit_at(63));
}

uint32_t some_space(struct play *play)
{
    return (uint32_t)ONE_OF(play, 0, 0, 0, 0, 1, UINT32_MAX);
}

struct targets some_targets(struct play *play)
{
    struct targets targets;
    for (int i = 0; i < VALUE_TARGETS; i++)
        targets.actors[i] = some_actor_or_none(play);
    return targets;
}

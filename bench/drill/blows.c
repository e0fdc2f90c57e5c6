#include "bench/drill/blows.h"

#include <signal.h>

#include "bench/host.h"

enum {
    MOST_CALM_US = 300 * US_PER_MS, /* from when all are exact until the next blow */
    LEAST_DOWN_US = 100 * US_PER_MS,
    MOST_DOWN_US = 300 * US_PER_MS,
    MISSED_STEPS = 3, /* that edges must miss while NATS or the origin is down */
    BROKER_POLL_US = 100 * US_PER_MS,
    FROZEN = ORIGIN + 1,
};

/* Waiting ------------------------------------------------------------------------------------- */

static bool is_exact(const struct cast *cast)
{
    uint64_t least_step = cast->ledger->crowd.least_step;
    return cast_is_restored(cast) && least_step >= cast->goal &&
           least_step >= cast->ledger->games[0].restored_step;
}

static bool has_stepped(const struct cast *cast)
{
    return cast->ledger->step >= cast->goal;
}

static bool has_handed_over(const struct cast *cast)
{
    return cast->ledger->hand_overs >= cast->goal;
}

static bool has_denied(const struct cast *cast)
{
    return cast->ledger->crowd.twins_denied >= cast->goal;
}

static bool await(struct cast *cast, bool (*holds)(const struct cast *cast), uint64_t goal,
                  const char *what, struct throng_error *error)
{
    cast->goal = goal;
    return cast_await(cast, holds, CAST_PATIENCE_US, what, error);
}

bool director_await_exact(struct director *director, struct throng_error *error)
{
    struct cast *cast = &director->cast;
    return await(cast, is_exact, cast->ledger->step + 1, "a frame that all clients hold", error);
}

static bool recover(struct director *director, struct throng_error *error)
{
    bool good = director_await_exact(director, error);
    director->at_us[MOMENT_EXACT] = host_now_us();
    director->at_us[MOMENT_RESTORED] = director->cast.ledger->games[0].restored_us;
    director->at_us[MOMENT_NOTICED] = director->cast.ledger->crowd.noticed_us;
    return good;
}

static bool dawdle(struct director *director, uint64_t least_us, uint64_t most_us,
                   struct throng_error *error)
{
    uint64_t extra_us = dice_below(&director->dice, (uint32_t)(most_us - least_us));
    return cast_pause(&director->cast, least_us + extra_us, error);
}

/* Deaths -------------------------------------------------------------------------------------- */

static bool strike(struct director *director, enum drill blow, struct throng_error *error)
{
    struct cast *cast = &director->cast;
    struct ledger *ledger = cast->ledger;
    struct target *origin = &cast->site.appliances[ORIGIN];
    child_kill(blow == DRILL_SIMULATION ? &cast->games[0]
               : blow == DRILL_NATS     ? &cast->site.broker.server
                                        : &origin->daemon);
    director->kills_holding_calls += ledger->games[0].holding_calls;
    if (blow == DRILL_ORIGIN)
        ledger->director.closed = ORIGIN + 1;
    if (!dawdle(director, LEAST_DOWN_US, MOST_DOWN_US, error) ||
        (blow >= DRILL_EDGE &&
         !await(cast, has_stepped, ledger->step + MISSED_STEPS, "a step", error)))
        return false;

    director->at_us[MOMENT_RESTART] = host_now_us();
    if (blow == DRILL_NATS)
        return broker_restart(&cast->site.broker, error);
    ledger->games[0].restored_us = 0;
    return blow == DRILL_SIMULATION ? cast_take_up(cast, error)
                                    : target_restart(origin, cast->part.options, error);
}

/* Every other time the new process is killed too, while it restores the world. */
static bool kill_and_restart(struct director *director, enum drill blow, struct throng_error *error)
{
    const uint64_t *at_us = director->at_us;
    bool twice = director->rounds % 2;
    director->second_kills += twice;
    if (!strike(director, blow, error) ||
        (twice &&
         !(dawdle(director, 0, director->restoring_us, error) && strike(director, blow, error))) ||
        !recover(director, error))
        return false;
    if (at_us[MOMENT_RESTORED] > at_us[MOMENT_RESTART])
        director->restoring_us = at_us[MOMENT_RESTORED] - at_us[MOMENT_RESTART];
    return true;
}

/* Its players go elsewhere, and only then does it start again, late. */
static bool kill_edge(struct director *director, struct throng_error *error)
{
    struct cast *cast = &director->cast;
    uint32_t place = cast->site.count - 1;
    struct target *edge = &cast->site.appliances[place];
    child_kill(&edge->daemon);
    cast->ledger->director.closed = place + 1;
    if (!recover(director, error))
        return false;
    director->at_us[MOMENT_RESTART] = host_now_us();
    bool good = target_restart(edge, cast->part.options, error) &&
                site_await_serving(&cast->site, place, error);
    director->at_us[MOMENT_SERVING] = host_now_us();
    return good;
}

/* A freeze ------------------------------------------------------------------------------------ */

/* NATS cuts nobody before the kernel's buffers, of megabytes, are full. The ballast fills them. */
static bool await_cut(struct director *director, uint64_t cut_before, struct throng_error *error)
{
    struct cast *cast = &director->cast;
    bool planted = cast->part.options->fault == FAULT_UNCUT;
    uint64_t deadline_us = host_now_us() + (planted ? PLANTED_PATIENCE_US : CAST_PATIENCE_US);
    cast->ledger->director.ballast = !planted;
    struct broker_counts counts;
    do {
        if (host_now_us() > deadline_us)
            return FAIL(error, THRONG_LIMIT, "NATS did not cut the frozen edge as a slow consumer");
        if (!cast_pause(cast, BROKER_POLL_US, error) ||
            !broker_read(&cast->site.broker, &counts, error))
            return false;
    } while (counts.slow_consumers == cut_before);
    cast->ledger->director.ballast = false;
    director->slow_consumers += counts.slow_consumers - cut_before;
    return true;
}

static bool has_time_passed(const struct cast *cast)
{
    return host_now_us() >= cast->goal;
}

static bool freeze_edge(struct director *director, struct throng_error *error)
{
    struct cast *cast = &director->cast;
    struct site *site = &cast->site;
    struct share before, after;
    struct broker_counts counts;
    if (!site_read_share(site, FROZEN, &before, error) ||
        !broker_read(&site->broker, &counts, error))
        return false;
    kill(site->appliances[FROZEN].daemon.pid, SIGSTOP);
    uint64_t thaw_us = host_now_us() + (uint64_t)(cast->part.options->seconds * US_PER_S);
    if (!await_cut(director, counts.slow_consumers, error) ||
        !await(cast, has_time_passed, thaw_us, "the thaw", error))
        return false;
    kill(site->appliances[FROZEN].daemon.pid, SIGCONT);
    director->at_us[MOMENT_RESTART] = host_now_us();
    if (!recover(director, error) || !site_read_share(site, FROZEN, &after, error))
        return false;
    director->gaps += after.gaps - before.gaps;
    return after.gaps > before.gaps || cast->ledger->crowd.flawed ||
           FAIL(error, THRONG_CONFLICT, "the frozen edge missed no frame, so NATS cut another");
}

/* A round ------------------------------------------------------------------------------------- */

/* Those who left come home, each with its connection elsewhere still up. */
static bool reopen(struct director *director, struct throng_error *error)
{
    struct ledger *ledger = director->cast.ledger;
    if (!ledger->director.closed)
        return true;
    ledger->director.closed = 0;
    return director_await_exact(director, error);
}

static bool try_twins(struct cast *cast, struct throng_error *error)
{
    uint32_t wanted = cast->ledger->director.twins_wanted + cast->site.count - 1;
    cast->ledger->director.twins_wanted = wanted;
    return await(cast, has_denied, wanted, "the denial of a spent token", error);
}

static bool deal(struct director *director, enum drill blow, struct throng_error *error)
{
    struct cast *cast = &director->cast;
    uint64_t there_and_back = 2 * (uint64_t)cast->part.options->clients;
    switch (blow) {
    case DRILL_HANDOVER:
        return await(cast, has_handed_over, cast->ledger->hand_overs + there_and_back,
                     "a round of hand-overs", error);
    case DRILL_EDGE:
        return kill_edge(director, error);
    case DRILL_FREEZE:
        return freeze_edge(director, error);
    default:
        return kill_and_restart(director, blow, error);
    }
}

bool blow_deal(struct director *director, enum drill blow, struct throng_error *error)
{
    struct cast *cast = &director->cast;
    if (!dawdle(director, 0, MOST_CALM_US, error))
        return false;
    cast->ledger->director.planting =
        blow != DRILL_SIMULATION && blow != DRILL_APPLIANCE && blow != DRILL_ORIGIN;
    director->at_us[MOMENT_KILL] = host_now_us();
    return deal(director, blow, error) && reopen(director, error) && try_twins(cast, error);
}

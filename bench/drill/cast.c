#include "bench/drill/cast.h"

#include "bench/host.h"

enum {
    LOOKS_IN_A_TICK = 32,
    ABORT_PATIENCE_US = 2 * US_PER_S,
};

static size_t ledger_bytes(const struct options *options)
{
    return sizeof(struct ledger) + options->clients * sizeof(uint64_t);
}

static bool start_game(struct cast *cast, uint32_t simulation, struct throng_error *error)
{
    cast->part.simulation = simulation;
    return child_start(&cast->games[simulation], "the simulation", role_game, &cast->part, error);
}

bool cast_start(struct cast *cast, struct options *options, struct throng_error *error)
{
    signals_catch();
    if (!site_start(&cast->site, options, error))
        return false;
    cast->ledger = host_share(ledger_bytes(options));
    cast->part = (struct part){options, &cast->site, .ledger = cast->ledger};
    return start_game(cast, 0, error) &&
           cast_await(cast, cast_is_restored, CAST_PATIENCE_US, "the first frame", error) &&
           (options->simulations == 1 || start_game(cast, 1, error)) &&
           child_start(&cast->crowd, "the swarm", role_crowd, &cast->part, error);
}

bool cast_take_up(struct cast *cast, struct throng_error *error)
{
    cast->part.takes_up = true;
    return start_game(cast, 0, error);
}

static bool plays_on(struct child *child, const struct throng_error *own,
                     struct throng_error *error)
{
    return !child->pid || child_is_running(child) || child_quote(child, own, error);
}

bool cast_pause(struct cast *cast, uint64_t duration_us, struct throng_error *error)
{
    host_sleep_us(duration_us);
    return signals_are_quiet(error) && site_is_well(&cast->site, error) &&
           plays_on(&cast->games[0], &cast->ledger->games[0].error, error) &&
           plays_on(&cast->games[1], &cast->ledger->games[1].error, error) &&
           plays_on(&cast->crowd, &cast->ledger->crowd.error, error);
}

bool cast_await(struct cast *cast, bool (*holds)(const struct cast *cast), uint64_t patience_us,
                const char *what, struct throng_error *error)
{
    uint64_t deadline_us = host_now_us() + patience_us;
    while (!holds(cast) && !cast->ledger->crowd.flawed) {
        if (!cast_pause(cast, US_PER_S / cast->part.options->tick_hz / LOOKS_IN_A_TICK, error))
            return false;
        if (host_now_us() > deadline_us)
            return FAIL(error, THRONG_LIMIT, "%s did not come in %u s", what,
                        (unsigned)(patience_us / US_PER_S));
    }
    return true;
}

bool cast_judge(struct cast *cast, struct throng_error *error)
{
    cast->ledger->director.act = ACT_JUDGE;
    return child_finish(&cast->crowd, CAST_PATIENCE_US, error);
}

bool cast_stop(struct cast *cast, struct throng_error *error)
{
    uint64_t patience_us = error ? CAST_PATIENCE_US : ABORT_PATIENCE_US;
    if (!cast->ledger)
        return site_stop(&cast->site, patience_us, error);
    cast->ledger->director.act = ACT_EXIT;
    child_kill(&cast->crowd);
    bool clean = true;
    for (size_t i = 0; i < COUNT_OF(cast->games); i++)
        clean &= child_finish(&cast->games[i], patience_us, clean ? error : NULL);
    clean &= site_stop(&cast->site, patience_us, clean ? error : NULL);
    host_unshare(cast->ledger, ledger_bytes(cast->part.options));
    return clean;
}

/* The end of a play: with the faults healed, every client must come to hold what it should. */
#include "tests/sim/simulator/steps.h"

enum {
    CONVERGENCE_MS = 400 * 1000, /* enough for the largest world at the lowest rate */
    QUIET_MS = 1500,
    STEP_MS = 100,
};

static bool is_right(const struct observer *observer, uint32_t actor)
{
    const struct history *history = &observer->visit->play->history;
    uint32_t last = history->count - 1;
    enum standing standing = history_standing(history, last, observer->visit->client, actor);
    if (!observer->copies[actor].held)
        return standing <= EDGE || observer_has(observer, actor);
    return standing >= EDGE && records_match(observer, actor, last) &&
           bulk_is_fresh(observer, actor, last, last) && names_have_paths(observer, actor);
}

/* The first actor that the observer has wrong, or 0. */
static uint32_t find_difference(const struct observer *observer)
{
    const struct history *history = &observer->visit->play->history;
    for (uint32_t actor = 1; actor < history_last(history)->world->end; actor++)
        if (!is_right(observer, actor))
            return actor;
    return 0;
}

static bool has_converged(const struct play *play)
{
    for (uint32_t client = 0; client < REF_CLIENTS; client++)
        if (!play->clients[client].visit->real.synced ||
            find_difference(&play->clients[client].visit->real))
            return false;
    return true;
}

static void bring_everyone_back(struct play *play)
{
    rig_run_ms(play->rig, 1500);
    for (uint32_t client = 0; client < REF_CLIENTS; client++) {
        const struct visit *visit = play->clients[client].visit;
        bool served =
            visit && visit_is_connected(visit) && visit->sent_us + US_PER_S / 2 > play->rig->now.us;
        if (visit && visit->kicked) {
            observer_require(&visit->real, 0, !served, "a kick did not end the connection");
            play->tallies->kicks++;
        }
        if (!served)
            faults_dial(play, client);
    }
}

void convergence_audit(struct play *play)
{
    struct rig *rig = play->rig;
    bring_everyone_back(play);
    uint32_t quiet_ms = 0;
    for (uint32_t ms = 0; ms < CONVERGENCE_MS && quiet_ms < QUIET_MS; ms += STEP_MS) {
        uint64_t sent = rig_counter(rig, COUNTER_PAYLOAD_BYTES);
        joining_finish(play);
        rig_run_ms(rig, STEP_MS);
        bool quiet = rig_counter(rig, COUNTER_PAYLOAD_BYTES) == sent && has_converged(play);
        quiet_ms = quiet ? quiet_ms + STEP_MS : 0;
    }

    for (uint32_t client = 0; client < REF_CLIENTS; client++) {
        struct visit *visit = play->clients[client].visit;
        observer_require(&visit->real, 0, visit_is_connected(visit), "a client could not connect");
        struct observer *observers[] = {&visit->real, &visit->witness};
        for (size_t i = 0; i < COUNT_OF(observers); i++) {
            uint32_t actor = find_difference(observers[i]);
            observer_require(observers[i], actor, !actor, "a client did not converge");
            joining_check_end(observers[i]);
            levels_check_end(observers[i]);
            calls_check_end(observers[i]);
        }
        upstream_check_end(visit);
        play->tallies->converged_replicas += throng_client_replica_count(visit->real.client);
    }
    play_require(play, quiet_ms >= QUIET_MS, "state traffic did not stop");
}

/* The simulation's process: a step on every tick of the real clock. */
#include <stdlib.h>

#include "bench/host.h"
#include "bench/live/roles.h"
#include "protocol/feed.h"

enum {
    REST_POLL_MS = 10,
    INPUT_POLL_US = US_PER_MS,
};

static uint64_t real_clock_us(void *context)
{
    (void)context;
    return host_now_us();
}

/* It listens first, so that the record learns each step's frame as soon as there is one. */
static bool wait_until(struct simulation *simulation, uint64_t due_us, struct throng_error *error)
{
    uint64_t now_us = host_now_us();
    if (!simulation_wait(simulation, (int)((max_u64(due_us, now_us) - now_us) / US_PER_MS), error))
        return false;
    /* A game may take its inputs once a frame, but that wait is no part of the appliance's delay.
     */
    uint64_t nap_us = simulation->record->inputs ? INPUT_POLL_US : UINT64_MAX;
    while ((now_us = host_now_us()) < due_us) {
        host_sleep_us(min_u64(due_us - now_us, nap_us));
        if (simulation->record->inputs && !simulation_wait(simulation, 0, error))
            return false;
    }
    return true;
}

static bool is_applied(const struct record *record)
{
    return record_applied(record) == record_committed(record);
}

static bool play(struct simulation *simulation, struct stage *stage, struct throng_error *error)
{
    while (!is_applied(simulation->record) && stage->director.phase < PHASE_LEAVE)
        if (!simulation_wait(simulation, REST_POLL_MS, error))
            return false;

    /* As in a game, ticks that were missed in a stall are not made up for. */
    uint64_t tick_us = US_PER_S / simulation->config.tick_hz;
    for (uint64_t due_us = host_now_us(); stage->director.phase == PHASE_PLAY;) {
        due_us = max_u64(due_us + tick_us, host_now_us());
        if (!wait_until(simulation, due_us, error) || !simulation_step(simulation, error))
            return false;
        stage->simulation.commits_merged = throng_server_stats(simulation->server).commits_merged;
    }
    while (stage->director.phase == PHASE_SETTLE) {
        if (!wait_until(simulation, host_now_us() + REST_POLL_MS * US_PER_MS, error))
            return false;
        stage->simulation.at_rest = is_applied(simulation->record);
    }
    return true;
}

int role_simulation(void *context)
{
    const struct script *script = context;
    const struct options *options = script->options;
    struct throng_error *error = &script->stage->simulation.error;
    char feed_path[PATH_MAX + sizeof "/" FEED_SOCKET];
    snprintf(feed_path, sizeof feed_path, "%s/" FEED_SOCKET,
             script->site->appliances[ORIGIN].run_dir);
    struct simulation_config config = {
        options->workload, options->seed,          options->tick_hz,
        options->fault,    .feed_path = feed_path, .clock_us = real_clock_us,
    };
    struct simulation *simulation = simulation_create(&config, script->record, error);
    bool good = simulation && play(simulation, script->stage, error);
    if (simulation && options->appliance_dir)
        good = simulation_clear(simulation, good ? error : NULL) && good;
    simulation_destroy(simulation);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

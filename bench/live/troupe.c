#include "bench/live/troupe.h"

#include "bench/host.h"

enum {
    WATCH_US = 20 * US_PER_MS,
    LAST_WORDS_US = 500 * US_PER_MS,
    ANSWER_POLL_US = US_PER_MS,
    ANSWER_PATIENCE_US = 120 * US_PER_S,
    STOP_PATIENCE_US = 30 * US_PER_S,
    ABORT_PATIENCE_US = 2 * US_PER_S,
};

bool troupe_start(struct troupe *troupe, struct options *options, struct throng_error *error)
{
    signals_catch();
    if (!site_start(&troupe->site, options, error))
        return false;
    troupe->script =
        (struct script){options, &troupe->site, record_create(&options->scene, options->tick_hz),
                        host_share(sizeof(struct stage))};
    return child_start(&troupe->simulation, "the simulation", role_simulation, &troupe->script,
                       error) &&
           child_start(&troupe->swarm, "the swarm", role_swarm, &troupe->script, error);
}

static bool is_well(struct troupe *troupe, struct throng_error *error)
{
    const struct stage *stage = troupe->script.stage;
    bool simulating = child_is_running(&troupe->simulation);
    bool swarming = child_is_running(&troupe->swarm);
    /* An appliance that dies can take the other two with it, and be the last to be seen gone. */
    if (!simulating || !swarming)
        host_sleep_us(LAST_WORDS_US);
    return signals_are_quiet(error) && site_is_well(&troupe->site, error) &&
           (swarming || child_quote(&troupe->swarm, &stage->swarm.error, error)) &&
           (simulating || child_quote(&troupe->simulation, &stage->simulation.error, error));
}

bool troupe_wait_until(struct troupe *troupe, uint64_t due_us, struct throng_error *error)
{
    for (uint64_t now_us; is_well(troupe, error);) {
        now_us = host_now_us();
        if (now_us >= due_us)
            return true;
        host_sleep_us(min_u64(due_us - now_us, WATCH_US));
    }
    return false;
}

static bool await(struct troupe *troupe, bool (*is_done)(const struct stage *stage),
                  const char *task, struct throng_error *error)
{
    uint64_t deadline_us = host_now_us() + ANSWER_PATIENCE_US;
    while (!is_done(troupe->script.stage)) {
        if (!troupe_wait_until(troupe, host_now_us() + ANSWER_POLL_US, error))
            return false;
        if (host_now_us() > deadline_us)
            return FAIL(error, THRONG_IO, "the swarm did not %s in %d s", task,
                        ANSWER_PATIENCE_US / US_PER_S);
    }
    return true;
}

static bool is_sampled(const struct stage *stage)
{
    return stage->swarm.samples_taken == stage->director.samples_wanted;
}

static bool is_judged(const struct stage *stage)
{
    return stage->swarm.judged;
}

bool troupe_sample(struct troupe *troupe, struct sample *sample, struct throng_error *error)
{
    struct stage *stage = troupe->script.stage;
    stage->director.samples_wanted++;
    if (!await(troupe, is_sampled, "answer", error))
        return false;
    sample->swarm = stage->swarm.sample;
    sample->steps = record_committed(troupe->script.record);
    sample->commits_merged = stage->simulation.commits_merged;
    const struct child *children[PROCESS_COUNT] = {&troupe->site.appliances[ORIGIN].daemon,
                                                   &troupe->simulation, &troupe->swarm};
    for (enum process process = 0; process < PROCESS_COUNT; process++) {
        sample->cpu_ns[process] = child_cpu_ns(children[process]);
        sample->resident_bytes[process] = child_resident_bytes(children[process]);
    }
    if (site_read(&troupe->site, &sample->counts, error) &&
        (!troupe->script.options->edges ||
         relaying_read(&troupe->site, &troupe->relaying, error))) {
        sample->relaying = troupe->relaying;
        return true;
    }
    troupe_wait_until(troupe, host_now_us() + LAST_WORDS_US, error); /* for a better reason */
    return false;
}

bool troupe_settle(struct troupe *troupe, struct throng_error *error)
{
    troupe->script.stage->director.phase = PHASE_SETTLE;
    return await(troupe, is_judged, "finish its check", error);
}

bool troupe_stop(struct troupe *troupe, struct throng_error *error)
{
    uint64_t patience_us = error ? STOP_PATIENCE_US : ABORT_PATIENCE_US;
    struct stage *stage = troupe->script.stage;
    if (!stage)
        return site_stop(&troupe->site, patience_us, error);

    stage->director.phase = PHASE_LEAVE;
    bool clean = child_finish(&troupe->simulation, patience_us, error) ||
                 (stage->simulation.error.status != THRONG_OK &&
                  child_quote(&troupe->simulation, &stage->simulation.error, error));
    uint64_t deadline_us = host_now_us() + patience_us;
    while (child_is_running(&troupe->swarm) && !stage->swarm.parked && host_now_us() < deadline_us)
        host_sleep_us(ANSWER_POLL_US);
    clean &= site_stop(&troupe->site, patience_us, clean ? error : NULL);
    stage->director.phase = PHASE_EXIT;
    clean &= child_finish(&troupe->swarm, patience_us, clean ? error : NULL);

    record_destroy(troupe->script.record);
    host_unshare(stage, sizeof *stage);
    return clean;
}

#include "bench/live/live.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bench/check/round.h"
#include "bench/host.h"

enum {
    JOIN_POLL_US = 100 * US_PER_MS,
    JOIN_PATIENCE_US = 45 * US_PER_S, /* without one more client; a token's timeout comes first */
};

struct run {
    struct troupe troupe;
    const struct options *options;
    const struct audience *audience;
    struct sample calm, first, previous, newest, settled;
};

static bool await_state(struct run *run, uint32_t clients, struct sample *sample,
                        struct throng_error *error)
{
    const struct tally *tally = &sample->swarm.tally;
    uint64_t progress_us = host_now_us();
    uint64_t patience_us =
        JOIN_PATIENCE_US + round_patience_us(&run->options->scene, run->options->tick_hz);
    for (uint32_t synced = 0; synced < clients; synced = tally->synced) {
        if (!troupe_wait_until(&run->troupe, host_now_us() + JOIN_POLL_US, error) ||
            !troupe_sample(&run->troupe, sample, error) || !tally_is_whole(tally, error) ||
            (run->audience && run->audience->joining &&
             !run->audience->joining(run->audience->context, tally, error)))
            return false;
        if (tally->synced > synced)
            progress_us = host_now_us();
        if (host_now_us() > progress_us + patience_us)
            return FAIL(error, THRONG_IO, "only %u of %u clients got state", synced, clients);
    }
    return true;
}

/* Until all but the newcomers have state, as many linger as ever will, and a crowd has had a round.
 */
static bool synchronise(struct run *run, struct throng_error *error)
{
    const struct options *options = run->options;
    if (!await_state(run, options->clients - options->newcomers, &run->calm, error))
        return false;
    run->troupe.script.stage->director.cue = CUE_STIR;
    uint64_t rtt_us = (uint64_t)(options->rtt_ms * US_PER_MS);
    uint64_t round_us = (uint64_t)round_frames(&options->scene, options->tick_hz, false) *
                        US_PER_S / options->tick_hz;
    return troupe_wait_until(
        &run->troupe, host_now_us() + checker_linger_us(&options->scene, rtt_us) + round_us, error);
}

static bool show_second(struct run *run, uint32_t second, struct throng_error *error)
{
    struct figures figures = figures_between(run->options, &run->previous, &run->newest);
    return run->audience->second(run->audience->context, second, &figures, &run->newest, error);
}

static bool measure(struct run *run, struct throng_error *error)
{
    run->troupe.script.stage->director.cue = CUE_MEASURE;
    if (!troupe_sample(&run->troupe, &run->first, error))
        return false;
    run->newest = run->first;
    uint64_t due_us = run->first.swarm.at_us;
    uint64_t end_us = due_us + (uint64_t)(run->options->seconds * US_PER_S);
    for (uint32_t second = 1; due_us < end_us; second++) {
        due_us = min_u64(due_us + US_PER_S, end_us);
        run->previous = run->newest;
        if (!troupe_wait_until(&run->troupe, due_us, error) ||
            !troupe_sample(&run->troupe, &run->newest, error) ||
            (run->audience && !show_second(run, second, error)))
            return false;
    }
    /* The junk goes on for as long as a newcomer has to get through it. */
    return !run->options->newcomers ||
           await_state(run, run->options->clients, &run->settled, error);
}

static bool ended_well(const struct options *options, const struct tally *last,
                       struct throng_error *error)
{
    if (last->junk_replies)
        return FAIL(error, THRONG_CONFLICT, "the appliance sent %" PRIu64 " replies to junk",
                    last->junk_replies);
    return last->connected == options->clients ||
           FAIL(error, THRONG_IO, "only %u of %u clients were connected at the end",
                last->connected, options->clients);
}

static bool announce(const struct run *run, const char *news)
{
    if (!run->audience)
        report_progress(news);
    return true;
}

bool live_run(struct options *options, const struct audience *audience, json_t **report,
              struct throng_error *error)
{
    struct run *run = host_allocate(1, sizeof *run);
    run->options = options;
    run->audience = audience;
    bool good = troupe_start(&run->troupe, options, error) &&             //
                announce(run, "Connecting") && synchronise(run, error) && //
                announce(run, "Measuring") && measure(run, error) &&      //
                announce(run, "Settling") && troupe_settle(&run->troupe, error) &&
                troupe_sample(&run->troupe, &run->settled, error);
    if (good) {
        const struct tally *last = &run->settled.swarm.tally;
        *report = figures_report(options, &run->calm, &run->first, &run->newest, last);
        if (options->edges)
            relaying_report(*report, options, &run->first, &run->newest, &run->settled);
        good = report_finish(*report, last, error) && ended_well(options, last, error);
    }
    good = troupe_stop(&run->troupe, good ? error : NULL) && good;
    const struct target *origin = &run->troupe.site.appliances[ORIGIN];
    if (*report && origin->mbufs_counted)
        report_count(*report, "mbufs_lost", origin->mbufs_lost);
    free(run);
    return good;
}

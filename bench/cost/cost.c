#include "bench/cost/cost.h"

#include <math.h>
#include <stdlib.h>

#include "bench/check/round.h"
#include "bench/cost/floor.h"
#include "bench/cost/rig.h"
#include "bench/host.h"

enum {
    WINDOWS = 5,
    WINDOW_TICKS = 32,
    /* Before each window, for the caches that the other side of the comparison has just emptied. */
    WARM_TICKS = 1,
    SYNC_PATIENCE_TICKS = 300, /* without one more client */
    PACE_SECONDS = 10,         /* at least, for a crowd's rates */
    SETTLE_LOOK_TICKS = 8,
};

/* The best window of each. */
struct costs {
    double shard_ns, floor_ns; /* a client-tick */
    double control_ns;         /* a frame */
};

static bool run_ticks(struct rig *rig, uint64_t ticks, bool moving, struct throng_error *error)
{
    while (ticks--)
        if (!rig_tick(rig, moving, error))
            return false;
    return true;
}

static uint64_t ticks_to_linger(const struct options *options)
{
    return checker_linger_us(&options->scene, 0) * options->tick_hz / US_PER_S + RIG_ACK_LAG_TICKS;
}

static uint64_t ticks_for_rounds(const struct options *options)
{
    return round_patience_us(&options->scene, options->tick_hz) * options->tick_hz / US_PER_S;
}

/* A crowd's windows lie further apart, so that together they span the time that its rates need. */
static uint64_t ticks_between_windows(const struct options *options)
{
    return options->scene.nearest ? PACE_SECONDS * options->tick_hz / WINDOWS + 1 - WINDOW_TICKS
                                  : WARM_TICKS;
}

/* Until every client has state, as many actors linger as ever will, and a crowd has had a round. */
static bool synchronise(struct rig *rig, struct reading *now, struct throng_error *error)
{
    const struct options *options = rig_options(rig);
    for (uint32_t synced = 0, waited = 0; synced < options->clients; synced = now->tally.synced) {
        if (!(now->tally.connected < options->clients ? rig_tick_for_joins(rig, error)
                                                      : rig_tick(rig, true, error)))
            return false;
        rig_read(rig, now);
        if (!tally_is_whole(&now->tally, error))
            return false;
        waited = now->tally.synced > synced ? 0 : waited + 1;
        if (waited == SYNC_PATIENCE_TICKS + ticks_for_rounds(options))
            return FAIL(error, THRONG_IO, "only %u of %u clients got state", synced,
                        options->clients);
    }
    return run_ticks(
        rig, ticks_to_linger(options) + round_frames(&options->scene, options->tick_hz, false),
        true, error);
}

static bool measure_window(struct rig *rig, struct reading readings[2], struct costs *best,
                           struct throng_error *error)
{
    struct reading *from = &readings[0], *to = &readings[1];
    if (!run_ticks(rig, ticks_between_windows(rig_options(rig)), true, error))
        return false;
    rig_read(rig, from);
    if (!run_ticks(rig, WINDOW_TICKS, true, error))
        return false;
    rig_read(rig, to);

    /* A tick that leaves a client out is cheaper, and must not pass for a faster shard. */
    double due = (double)rig_options(rig)->clients * WINDOW_TICKS;
    double served = to->tally.service.client_ticks - from->tally.service.client_ticks;
    if (served < due)
        return tally_is_whole(&to->tally, error) &&
               FAIL(error, THRONG_LIMIT, "only %.0f of a window's %.0f client-ticks carried state",
                    served, due);
    best->shard_ns = fmin(best->shard_ns, (to->shard_ns - from->shard_ns) / due);
    best->control_ns =
        fmin(best->control_ns, (double)(to->control_ns - from->control_ns) / WINDOW_TICKS);
    return true;
}

struct yardstick {
    struct floor *floor;
    double best_ns;
};

static void measure_floor(void *context)
{
    struct yardstick *yardstick = context;
    floor_measure_ns(yardstick->floor, WARM_TICKS);
    yardstick->best_ns = fmin(yardstick->best_ns, floor_measure_ns(yardstick->floor, WINDOW_TICKS));
}

static bool measure(struct rig *rig, struct reading readings[2], struct costs *best,
                    struct throng_error *error)
{
    const struct options *options = rig_options(rig);
    struct yardstick yardstick = {floor_create(options->clients, options->seed), INFINITY};
    bool good = true;
    *best = (struct costs){INFINITY, INFINITY, INFINITY};
    for (int window = 0; good && window < WINDOWS; window++) {
        good = measure_window(rig, readings, best, error);
        rig_run_as_shard(rig, measure_floor, &yardstick);
    }
    best->floor_ns = yardstick.best_ns;
    floor_destroy(yardstick.floor);
    return good;
}

/* Ends with the final check. Only a crowd may take longer than its actors linger. */
static bool settle(struct rig *rig, struct throng_error *error)
{
    const struct options *options = rig_options(rig);
    rig_cue(rig, CUE_HUSH);
    if (!run_ticks(rig, ticks_to_linger(options), false, error))
        return false;
    for (uint64_t waited = 0; waited < ticks_for_rounds(options) && !rig_is_settled(rig, false);
         waited += SETTLE_LOOK_TICKS)
        if (!run_ticks(rig, SETTLE_LOOK_TICKS, false, error))
            return false;
    rig_is_settled(rig, true);
    return true;
}

static void report_costs(json_t *report, const struct options *options, const struct costs *best,
                         const struct reading *first, const struct reading *last)
{
    report_real(report, "ns_per_client_tick", best->shard_ns, 1);
    report_real(report, "floor_ns_per_client_tick", best->floor_ns, 1);
    report_real(report, "floor_ratio", ratio(best->shard_ns, best->floor_ns), 2);
    report_count(report, "control_ns_per_frame", (uint64_t)best->control_ns);
    size_t bytes = last->reserved_bytes / options->clients;
    report_count(report, "bytes_per_connection", bytes);
    report_real(report, "bytes_per_channel", ratio((double)bytes, last->tally.replicas), 2);
    double kbit = (double)(last->tally.wire_bytes - first->tally.wire_bytes) * 8 / 1e3;
    double seconds = (double)(last->at_us - first->at_us) / US_PER_S;
    report_real(report, "kbit_per_client", kbit / seconds / options->clients, 1);
    if (options->scene.nearest)
        report_paces(report, &last->tally);
}

static bool run(struct rig *rig, struct reading readings[3], json_t **report,
                struct throng_error *error)
{
    const struct options *options = rig_options(rig);
    struct reading *now = &readings[0], *last = &readings[1], *first = &readings[2];
    struct costs best;
    report_progress("Connecting");
    if (!synchronise(rig, now, error))
        return false;

    report_progress("Measuring");
    rig_cue(rig, CUE_MEASURE);
    rig_read(rig, first);
    if (!measure(rig, readings, &best, error))
        return false;

    report_progress("Settling");
    if (!settle(rig, error))
        return false;
    rig_read(rig, now);

    *report = report_start(options, &now->tally, &first->counts, &last->counts);
    report_costs(*report, options, &best, first, last);
    return report_finish(*report, &now->tally, error);
}

bool cost_run(const struct options *options, json_t **report, struct throng_error *error)
{
    struct rig *rig = rig_create(options, error);
    if (!rig)
        return false;
    struct reading *readings = host_allocate(3, sizeof *readings);
    bool good = run(rig, readings, report, error);
    free(readings);
    rig_destroy(rig);
    return good;
}

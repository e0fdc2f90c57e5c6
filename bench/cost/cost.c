#include "bench/cost/cost.h"

#include <math.h>
#include <stdlib.h>

#include "bench/cost/floor.h"
#include "bench/cost/rig.h"
#include "bench/host.h"

enum {
    WINDOWS = 5,
    WINDOW_TICKS = 32,
    /* Before each window, for the caches that the other side of the comparison has just emptied. */
    WARM_TICKS = 4,
    SYNC_PATIENCE_TICKS = 300, /* without one more client */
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

/* Until every client has state, and as many actors linger as ever will. */
static bool synchronise(struct rig *rig, struct reading *now, struct throng_error *error)
{
    const struct options *options = rig_options(rig);
    for (uint32_t synced = 0, waited = 0; synced < options->clients; synced = now->tally.synced) {
        if (!rig_tick(rig, true, error))
            return false;
        rig_read(rig, now);
        if (!tally_is_whole(&now->tally, error))
            return false;
        waited = now->tally.synced > synced ? 0 : waited + 1;
        if (waited == SYNC_PATIENCE_TICKS)
            return FAIL(error, THRONG_IO, "only %u of %u clients got state", synced,
                        options->clients);
    }
    return run_ticks(rig, ticks_to_linger(options), true, error);
}

static bool measure_window(struct rig *rig, struct reading readings[2], struct costs *best,
                           struct throng_error *error)
{
    struct reading *from = &readings[0], *to = &readings[1];
    if (!run_ticks(rig, WARM_TICKS, true, error))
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

static bool run(struct rig *rig, struct reading readings[2], json_t **report,
                struct throng_error *error)
{
    const struct options *options = rig_options(rig);
    struct reading *now = &readings[1];
    struct costs best;
    report_progress("Connecting");
    if (!synchronise(rig, now, error))
        return false;
    rig_read(rig, now);
    struct counts first = now->counts;

    report_progress("Measuring");
    if (!measure(rig, readings, &best, error))
        return false;
    struct counts last = now->counts;

    report_progress("Settling");
    rig_hush(rig);
    if (!run_ticks(rig, ticks_to_linger(options), false, error))
        return false;
    rig_judge(rig);
    rig_read(rig, now);

    *report = report_start(options, &now->tally, &first, &last);
    report_real(*report, "ns_per_client_tick", best.shard_ns, 1);
    report_real(*report, "floor_ns_per_client_tick", best.floor_ns, 1);
    report_real(*report, "floor_ratio", ratio(best.shard_ns, best.floor_ns), 2);
    report_count(*report, "control_ns_per_frame", (uint64_t)best.control_ns);
    report_count(*report, "bytes_per_connection", now->reserved_bytes / options->clients);
    return report_finish(*report, &now->tally, error);
}

bool cost_run(const struct options *options, json_t **report, struct throng_error *error)
{
    struct rig *rig = rig_create(options, error);
    if (!rig)
        return false;
    struct reading *readings = host_allocate(2, sizeof *readings);
    bool good = run(rig, readings, report, error);
    free(readings);
    rig_destroy(rig);
    return good;
}

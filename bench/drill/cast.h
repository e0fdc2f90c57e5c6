/* The processes of a drill, and the waiting for what they write in the ledger. */
#pragma once

#include "bench/drill/ledger.h"

struct cast {
    struct site site;
    struct part part;
    struct child games[MOST_SIMULATIONS], crowd;
    struct ledger *ledger;
    uint64_t goal; /* for a condition that needs a number */
};

/*
 * Returns once the world exists and the clients are started. `cast` is all zero. Call cast_stop()
 * whatever happens.
 */
bool cast_start(struct cast *cast, struct options *options, struct throng_error *error);

/* After the first simulation's death: starts one that takes up its actors. It does not wait. */
bool cast_take_up(struct cast *cast, struct throng_error *error);

/* These fail when a signal comes, or a process ends that was not killed. */
bool cast_pause(struct cast *cast, uint64_t duration_us, struct throng_error *error);

/* Waits for a condition on the ledger, or for a flaw. THRONG_LIMIT: `what` did not come in time. */
bool cast_await(struct cast *cast, bool (*holds)(const struct cast *cast), uint64_t patience_us,
                const char *what, struct throng_error *error);

/* Has the clients judged, and ends their process. All of the ledger can then be read. */
bool cast_judge(struct cast *cast, struct throng_error *error);

/* Leaves no process or file. `error` is NULL after a failure. */
bool cast_stop(struct cast *cast, struct throng_error *error);

enum {
    CAST_PATIENCE_US = 120 * US_PER_S
};

static inline bool cast_is_restored(const struct cast *cast)
{
    return cast->ledger->games[0].restored_us;
}

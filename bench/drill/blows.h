/* What a drill's director does to its cast: one blow, and the wait until the clients are over it.
 */
#pragma once

#include "bench/drill/cast.h"

enum {
    PLANTED_PATIENCE_US = 100 * US_PER_MS /* for what a planted fault rules out */
};

enum moment {
    MOMENT_KILL,    /* or the freeze */
    MOMENT_RESTART, /* or the thaw */
    MOMENT_RESTORED,
    MOMENT_NOTICED, /* by the last client, if an appliance died that was alone */
    MOMENT_SERVING, /* the edge that started again */
    MOMENT_EXACT,
    MOMENT_COUNT,
};

struct director {
    struct cast cast;
    struct dice dice;
    uint32_t rounds, second_kills, kills_holding_calls;
    uint64_t gaps, slow_consumers; /* that its freezes caused */
    uint64_t at_us[MOMENT_COUNT];  /* of the last blow; one from before its kill did not come */
    uint64_t restoring_us;         /* the last time, from the restart */
};

/* Until every client is where it belongs, and holds a step that is yet to be made. */
bool director_await_exact(struct director *director, struct throng_error *error);

/* `blow` is any drill but DRILL_CLUSTER. A client's flaw cuts it short, and is no failure here. */
bool blow_deal(struct director *director, enum drill blow, struct throng_error *error);

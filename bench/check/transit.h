/* How long each frame took from the origin to an edge, by the two appliances' own notes. */
#pragma once

#include "bench/check/latency.h"
#include "protocol/base/error.h"

enum {
    MOST_PASSINGS = 1024
};

/* When an appliance's last frames passed it, oldest first, on a clock that all of them share. */
struct passings {
    struct passing {
        uint64_t frame, us;
    } at[MOST_PASSINGS];
    size_t count;
};

/*
 * Adds each of the origin's frames after `*timed` that the edge has, and moves `*timed` on. A frame
 * that the edge skipped arrived with the next one. Fails if one arrived before it left.
 */
bool transits_add(struct latencies *transits, uint64_t *timed, const struct passings *origin,
                  const struct passings *edge, struct throng_error *error);

/* Everything that serves arena, on one measure: CPU time for a client-tick, and so clients a core.
 */
#pragma once

#include "bench/suite/results.h"

enum {
    MOST_POINTS = 32,
    CONTEST_CLIENTS = 1000, /* the count that every contestant is run with */
};

enum contestant_kind {
    CONTESTANT_FLOOR,
    CONTESTANT_THRONG,
    CONTESTANT_ENET,
    CONTESTANT_TEXTBOOK,
    CONTESTANT_COLYSEUS,
    CONTESTANT_COUNT,
};

struct point {
    double clients, value;
    const json_t *try;
};

/* By rising clients. */
struct curve {
    struct point points[MOST_POINTS];
    size_t count;
};

struct contestant {
    const char *name, *leaves_out;
    struct curve cost_ns;
};

struct contestant contest_enter(const json_t *results, enum contestant_kind kind);

/* Keeps the lower value where the count is there already. Ignores what is not a positive number. */
void curve_add(struct curve *curve, struct point point);

/* A projection: the clients whose costs add up to a tick. NAN for an empty curve. */
double curve_clients_per_core(const struct curve *cost_ns);

/* All of throngd's CPU time in a live try, over the client-ticks that it served. */
double contest_live_ns(const json_t *try);
double contest_live_clients_per_core(const json_t *try); /* a projection from that */

/* A projection is good to three digits at the very most. */
double contest_rounded(double clients);

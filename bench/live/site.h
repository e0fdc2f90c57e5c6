/* All that serves a run: one appliance, or with --edges an origin, its edges and nats-server. */
#pragma once

#include "bench/check/transit.h"
#include "bench/live/broker.h"
#include "bench/live/target.h"

enum {
    ORIGIN = 0 /* its place, which is also that of an appliance alone */
};

struct site {
    struct broker broker;
    struct target appliances[1 + MOST_EDGES]; /* by place */
    struct address addresses[1 + MOST_EDGES];
    uint32_t count;
};

/* What an appliance says of its part in the cluster. */
struct share {
    bool is_serving;
    uint64_t frames, frame_bytes, gaps, portraits, nats_bytes_out;
};

/* As target_start(). Every edge then serves. `site` is all zero. Call site_stop() regardless. */
bool site_start(struct site *site, struct options *options, struct throng_error *error);

bool site_is_well(struct site *site, struct throng_error *error);

/* Of all the appliances together. */
bool site_read(const struct site *site, struct counts *counts, struct throng_error *error);

bool site_read_share(const struct site *site, uint32_t place, struct share *share,
                     struct throng_error *error);
bool site_read_passings(const struct site *site, uint32_t place, struct passings *passings,
                        struct throng_error *error);
bool site_await_serving(struct site *site, uint32_t place, struct throng_error *error);

/* What every process has logged, on standard error. */
void site_show_logs(const struct site *site);

bool site_stop(struct site *site, uint64_t patience_us, struct throng_error *error);

/* throng-bench's command line. */
#pragma once

#include <stdio.h>

#include "bench/workload/simulation.h"
#include "protocol/base/error.h"

enum {
    MAX_TICK_HZ = 120 /* at more, a client of arena would not fit the default budget */
};

enum mode {
    MODE_LIVE,
    MODE_COST,
    MODE_DEMO,
    MODE_COUNT,
};

enum port_kind {
    PORT_MEMIF,
    PORT_SOCKET,
    PORT_KIND_COUNT,
};

struct options {
    enum mode mode;
    const struct workload *workload;
    struct scene scene;

    uint32_t clients, shards, tick_hz;
    uint64_t seed;
    double seconds, loss_percent, rtt_ms;
    enum port_kind port;
    enum fault fault;
    const char *appliance_dir, *key_path;
    bool json, help, version;
};

/* Reads the words after the program's name, which end with NULL. A failure is one of usage. */
bool options_parse(char *const *words, struct options *options, struct throng_error *error);

void options_print_help(FILE *out);

/* NULL after the last. */
const char *mode_name(unsigned mode);
const char *port_name(unsigned port);

/* The most actors that the run puts into the world. A level is one too. */
static inline uint32_t options_actors(const struct options *options)
{
    return scene_actors(&options->scene) + options->scene.placed + (options->fault == FAULT_EXTRA);
}

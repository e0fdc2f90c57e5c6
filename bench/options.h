/* throng-bench's command line. */
#pragma once

#include <math.h>
#include <stdio.h>

#include "bench/workload/simulation.h"
#include "protocol/base/address.h"
#include "protocol/base/error.h"
#include "protocol/bounds.h"

enum {
    MAX_TICK_HZ = 120, /* at more, a client of arena would not fit the default budget */
    /* The appliance gets room for so many seconds' projectiles and leavers: none goes at once. */
    SPARE_S = 10,
    MOST_EDGES = 8,
    MOST_SIMULATIONS = 2,
};

enum mode {
    MODE_LIVE,
    MODE_COST,
    MODE_DEMO,
    MODE_TEXTBOOK,
    MODE_SDK,
    MODE_DRILL,
    MODE_SWARM,
    MODE_SOAK,
    MODE_SUITE,
    MODE_COUNT,
};

/* What a drill does to the world. */
enum drill {
    DRILL_SIMULATION,
    DRILL_APPLIANCE,
    DRILL_HANDOVER,
    DRILL_EDGE, /* from here on they need edges */
    DRILL_ORIGIN,
    DRILL_NATS,
    DRILL_FREEZE,
    DRILL_CLUSTER, /* those four in turn */
    DRILL_COUNT,
};

enum port_kind {
    PORT_MEMIF,
    PORT_SOCKET,
    PORT_AF_PACKET,
    PORT_AF_XDP,
    PORT_KIND_COUNT,
};

struct options {
    enum mode mode;
    const struct workload *workload;
    struct scene scene;

    uint32_t clients, newcomers; /* the latter are among the former */
    uint32_t shards, tick_hz, junk_per_s, input_bytes, kills, edges, simulations;
    uint32_t memory_mib, growth_mib;
    uint64_t seed;
    double seconds, loss_percent, rtt_ms, egress_bits_per_s;
    enum port_kind port;
    enum fault fault;
    enum drill drill;
    const char *appliance_dir, *key_path, *ids_path;
    struct address http; /* or ADDRESS_NONE */
    bool clients_given, growth_given, keep_running;
    bool json, help, version;
};

/* Reads the words after the program's name, which end with NULL. A failure is one of usage. */
bool options_parse(char *const *words, struct options *options, struct throng_error *error);

void options_print_help(FILE *out);

/* NULL after the last. */
const char *mode_name(unsigned mode);
const char *drill_name(unsigned drill);

/* The most actors that the run puts into the world. A level is one too. */
static inline uint32_t options_actors(const struct options *options)
{
    const struct scene *scene = &options->scene;
    bool one_more = options->fault == FAULT_EXTRA || options->fault == FAULT_RENAMED;
    return scene_actors(scene) + scene->placed + one_more + SPARE_S * scene->shots_per_s;
}

static inline uint32_t options_connections(const struct options *options)
{
    uint32_t leavers = SPARE_S * (uint32_t)ceil(options->scene.rejoins_per_s);
    /* In a cluster's drill any client may come back before it is missed, and one has a twin. */
    if (options->scene.twinned)
        leavers = options->clients + 1;
    return (uint32_t)min_u64(options->clients + leavers, MAX_CONNECTIONS);
}

/* NULL for PORT_KIND_COUNT. */
static inline const char *port_name(unsigned port)
{
    static const char *const names[PORT_KIND_COUNT + 1] = {"memif", "socket", "af_packet",
                                                           "af_xdp"};
    return names[port];
}

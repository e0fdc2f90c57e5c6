#include "bench/suite/plan.h"

#define NS "ns_per_client_tick"

/* clang-format off */
#define BAR(text, figure, ...) {.what = text, .key = figure, __VA_ARGS__}
#define SERVED BAR("served", "served_ratio", AT_LEAST, PLAN_SERVED)
#define SEEN BAR("updates a client-tick", "updates_per_client_tick", AT_LEAST, PLAN_LEAST_SEEN)
#define CONNECTED BAR("share connected at the end", "clients", AT_LEAST, 1, BASE_CLIENTS)
#define MEMORY BAR("bytes a connection", "bytes_per_connection", AT_MOST, 16 << 10)
#define STORMED BAR("seconds until all are connected", "connect_s", AT_MOST, 3)
#define OVERLOAD .is_overload = true, .bars = { \
    CONNECTED, \
    BAR("least served over the mean", "least_over_mean.served", AT_LEAST, 0.9), \
    BAR("client-ticks/s over the peak", "client_ticks_per_s", AT_LEAST, 0.8, BASE_PEAK), \
    SEEN}

static const struct run runs[] = {
    {"cost", "cost-arena", PROGRAM_COST, 10000, {"arena"}, .bars = {
        BAR("× the floor", "floor_ratio", AT_MOST, 2.5),
        BAR("payload bytes an update", "payload_bytes_per_update", AT_MOST, 6),
        MEMORY,
        BAR("control, ns a changed actor", "control_ns_per_frame", AT_MOST, 150, BASE_CLIENTS),
        SEEN}},
    {"cost", "cost-shards", PROGRAM_COST, 10000, {"arena", "--shards", "2"}, .bars = {
        BAR("× one shard's cost", NS, AT_MOST, 1.2, BASE_RUN, "cost-arena")}},
    {"cost", "cost-idle", PROGRAM_COST, 10000, {"idle"}, .bars = {
        BAR("× arena's cost", NS, AT_MOST, 1.5, BASE_RUN, "cost-arena"),
        BAR("× arena's control", "control_ns_per_frame", AT_MOST, 1.3, BASE_RUN, "cost-arena"),
        MEMORY}},
    {"cost", "cost-100000", PROGRAM_COST, 100000, .words = {"arena"}, .bars = {
        BAR("× the cost at 10,000", NS, AT_MOST, 1.5, BASE_RUN, "cost-arena")}},
    {"cost", "cost-1000", PROGRAM_COST, 1000, .words = {"arena"}},
    {"cost", "cost-3000", PROGRAM_COST, 3000, .words = {"arena"}},
    {"cost", "cost-island", PROGRAM_COST, 100, .words = {"island"}},
    {"cost", "sdk-arena", PROGRAM_SDK, 10000, {"arena"}, .bars = {
        BAR("push, ns a changed actor", "push_ns_per_actor", AT_MOST, 100),
        BAR("poll, ns a changed actor", "poll_ns_per_actor", AT_MOST, 100)}},

    {"crowd", "crowd-2000", PROGRAM_COST, 2000, {"crowd"}, .bars = {
        BAR("× the floor", "floor_ratio", AT_MOST, 5),
        BAR("Hz of the nearest", "nearest_hz", AT_LEAST, 25),
        BAR("Hz of the slowest", "slowest_hz", AT_LEAST, 1),
        BAR("kbit/s a client", "kbit_per_client", AT_MOST, 256)}},
    {"crowd", "crowd-10000", PROGRAM_COST, 10000, {"crowd"}, .bars = {
        BAR("× the cost at 2,000", NS, AT_MOST, 1.6, BASE_RUN, "crowd-2000"),
        BAR("Hz of the nearest", "nearest_hz", AT_LEAST, 20),
        BAR("Hz of the slowest", "slowest_hz", AT_LEAST, 0.2),
        BAR("bytes a channel", "bytes_per_channel", AT_MOST, 16)}},

    {"live", "live-arena", PROGRAM_LIVE, 10000, {"arena"}, .bars = {
        SERVED,
        BAR("latency p99, ms", "latency_ms.p99", AT_MOST, PLAN_P99_MS),
        SEEN}},
    {"live", "live-50000", PROGRAM_LIVE, 50000, {"arena", "--tick-hz", "5"}, .bars = {
        CONNECTED,
        SERVED,
        SEEN}},
    {"live", "live-inputs", PROGRAM_LIVE, 5000, {"arena", "--input-bytes", "32"}, .bars = {
        SERVED,
        BAR("share of inputs that arrived", "inputs.delivered_ratio", AT_LEAST, 0.999),
        SEEN}},
    {"live", "live-island", PROGRAM_LIVE, 100, .words = {"island"}},
    {"live", "live-loss", PROGRAM_LIVE, 2000, .words = {"arena", "--loss", "2", "--rtt-ms", "300"}},

    {"limit", "live-1000", PROGRAM_LIVE, 1000, .words = {"arena"}},
    {"limit", "live-largest", PROGRAM_LIVE, 0, .words = {"arena"}},
    {"limit", "live-overload", PROGRAM_LIVE, 25000, {"arena"}, OVERLOAD},
    {"limit", "live-twice", PROGRAM_LIVE, 0, {"arena"}, OVERLOAD},

    {"stress", "live-storm", PROGRAM_LIVE, 10000, {"storm"}, .bars = {STORMED}},
    /* Half of 10,000 clients' 140 kbit/s. */
    {"stress", "live-storm-limited", PROGRAM_LIVE, 10000, {"storm", "--egress-bits-per-s", "7e8"},
     .bars = {STORMED}},
    {"stress", "live-junk", PROGRAM_LIVE, 2000, {"arena", "--junk-per-s", "500000"}, .bars = {
        SERVED,
        BAR("junk packets a second", "junk.received_per_s", AT_LEAST, 490000),
        BAR("replies to them", "junk.replies", AT_MOST, 0),
        BAR("seconds for 100 newcomers", "newcomers.connect_s", AT_MOST, 2)}},

    {"ports", "port-memif", PROGRAM_LIVE, 2000, {"arena"}, .port = PORT_MEMIF},
    {"ports", "port-af_xdp", PROGRAM_LIVE, 2000, {"arena"}, .port = PORT_AF_XDP},
    {"ports", "port-af_packet", PROGRAM_LIVE, 2000, {"arena"}, .port = PORT_AF_PACKET},
    {"ports", "port-socket", PROGRAM_LIVE, 2000, {"arena"}, .port = PORT_SOCKET},

    {"cluster", "edge-latency", PROGRAM_LIVE, 100, .words = {"arena", "--edges=1"}},
    {"cluster", "edge-100", PROGRAM_LIVE, 100, .words = {"arena", "--edges=1", "--tick-hz=5"}},
    {"cluster", "edge-10000", PROGRAM_LIVE, 10000, .words = {"arena", "--edges=1", "--tick-hz=5"}},
    {"cluster", "edge-inputs", PROGRAM_LIVE, 10000,
     .words = {"arena", "--edges=1", "--tick-hz=5", "--input-bytes=32"}},

    {"survival", "drill-simulation", PROGRAM_DRILL, 2000, .words = {"simulation"}},
    {"survival", "drill-appliance", PROGRAM_DRILL, 2000, .words = {"appliance"}},

    {"textbook", "textbook-1000", PROGRAM_TEXTBOOK, .clients = 1000},
    {"textbook", "textbook-3000", PROGRAM_TEXTBOOK, .clients = 3000},
    {"textbook", "textbook-10000", PROGRAM_TEXTBOOK, .clients = 10000},
    {"textbook", "textbook-100000", PROGRAM_TEXTBOOK, .clients = 100000},

    {"peers", "colyseus-250", PROGRAM_COLYSEUS, .clients = 250},
    {"peers", "colyseus-500", PROGRAM_COLYSEUS, .clients = 500},
    {"peers", "colyseus-1000", PROGRAM_COLYSEUS, .clients = 1000},
    {"peers", "enet-1000", PROGRAM_ENET, .clients = 1000},
    {"peers", "enet-3000", PROGRAM_ENET, .clients = 3000},
};
/* clang-format on */

const struct run *plan_run(size_t index)
{
    return index < COUNT_OF(runs) ? &runs[index] : NULL;
}

bool run_is_base(const struct run *run)
{
    for (const struct run *other = runs; other < runs + COUNT_OF(runs); other++)
        for (const struct bar *bar = other->bars; bar < other->bars + MOST_BARS; bar++)
            if (bar->base == BASE_RUN && strcmp(bar->other, run->name) == 0)
                return true;
    return false;
}

bool run_is_plain_arena(const struct run *run)
{
    return run->program == PROGRAM_LIVE && run->port == PORT_MEMIF &&
           strcmp(run->words[0], "arena") == 0 && !run->words[1];
}

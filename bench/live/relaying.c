#include "bench/live/relaying.h"

#include "bench/host.h"
#include "bench/live/troupe.h"

/* The origin is asked last, so that it knows every frame that the edge has. */
static bool time_edge(const struct site *site, uint32_t place, struct relaying *relaying,
                      struct throng_error *error)
{
    struct passings edge, origin;
    return site_read_passings(site, place, &edge, error) &&
           site_read_passings(site, ORIGIN, &origin, error) &&
           transits_add(&relaying->transits, &relaying->timed[place - 1], &origin, &edge, error);
}

/* The server is asked first, so it cannot have counted more than was published. */
bool relaying_read(const struct site *site, struct relaying *relaying, struct throng_error *error)
{
    relaying->control_ns.origin = child_main_cpu_ns(&site->appliances[ORIGIN].daemon);
    relaying->broker_ns = child_cpu_ns(&site->broker.server);
    relaying->gaps = relaying->control_ns.edges = relaying->edges_ns = 0;
    if (!broker_read(&site->broker, &relaying->broker, error) ||
        !site_read_share(site, ORIGIN, &relaying->origin, error))
        return false;
    relaying->published_bytes = relaying->origin.nats_bytes_out;
    for (uint32_t place = ORIGIN + 1; place < site->count; place++) {
        struct share edge;
        if (!site_read_share(site, place, &edge, error) || !time_edge(site, place, relaying, error))
            return false;
        relaying->published_bytes += edge.nats_bytes_out;
        relaying->gaps += edge.gaps;
        relaying->control_ns.edges += child_main_cpu_ns(&site->appliances[place].daemon);
        relaying->edges_ns += child_cpu_ns(&site->appliances[place].daemon);
    }
    return true;
}

static void report_transits(json_t *report, const struct latencies *from,
                            const struct latencies *to)
{
    json_t *added = report_group(report, "edge_adds_ms");
    report_real(added, "p50", latencies_ms(from, to, 0.50), 3);
    report_real(added, "p99", latencies_ms(from, to, 0.99), 3);
    report_count(report, "edge_frames_timed", latencies_count(from, to));
}

#define GAINED(member) ((double)(to->relaying.member - from->relaying.member))

void relaying_report(json_t *report, const struct options *options, const struct sample *from,
                     const struct sample *to, const struct sample *last)
{
    double frames = GAINED(origin.frames);
    double elapsed_ns = (double)(to->swarm.at_us - from->swarm.at_us) * NS_PER_US;
    json_t *cpu = json_object_get(report, "cpu_share");
    report_real(cpu, "edge", ratio(GAINED(edges_ns) / options->edges, elapsed_ns), 3);
    report_real(cpu, "nats", ratio(GAINED(broker_ns), elapsed_ns), 3);

    report_count(report, "edges", options->edges);
    /* Up to `last`, so that a frame which is slow at the end counts too. */
    report_transits(report, &from->relaying.transits, &last->relaying.transits);
    report_real(report, "nats_bytes_per_frame", ratio(GAINED(origin.frame_bytes), frames), 0);
    report_real(report, "other_nats_bytes_per_frame",
                ratio(GAINED(published_bytes) - GAINED(origin.frame_bytes), frames), 0);

    json_t *totals = report_group(report, "nats_bytes");
    report_count(totals, "frames", last->relaying.origin.frame_bytes);
    report_count(totals, "published", last->relaying.published_bytes);
    report_count(totals, "server_in", last->relaying.broker.bytes_in);
    report_count(totals, "server_out", last->relaying.broker.bytes_out);
    report_count(report, "gaps", last->relaying.gaps);

    json_t *control = report_group(report, "control_ns_per_frame");
    report_real(control, "origin", ratio(GAINED(control_ns.origin), frames), 0);
    report_real(control, "edge", ratio(GAINED(control_ns.edges) / options->edges, frames), 0);
}

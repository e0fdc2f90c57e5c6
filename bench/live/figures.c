#include "bench/live/figures.h"

#include <math.h>

#include "bench/host.h"

#define KEPT_UP 0.98    /* of the tick rate */
#define LEAST_IDLE 0.05 /* of its time, for a swarm that keeps up */

enum {
    /* What the egress limit counts beside a frame: its preamble, checksum and gap. */
    FRAMING_BYTES = 24
};

/* A swarm is behind if it never finds its wire empty, or lets the appliance's ring stay full. */
static const char *find_bottleneck(const struct options *options, const struct figures *figures,
                                   const struct sample *from, const struct sample *to)
{
    /* The window's ends may each cut a frame in two. */
    double edges = 1 / (options->tick_hz * figures->seconds);
    double idle = (double)(to->swarm.idle_us - from->swarm.idle_us) / US_PER_S / figures->seconds;
    if (figures->served_ratio >= KEPT_UP * (1 - options->loss_percent / 100) - edges)
        return "none";
    if (idle < LEAST_IDLE || counts_between(&from->counts, &to->counts, COUNTER_TX_ABANDONED))
        return "swarm";
    if (figures->steps_ratio < KEPT_UP - edges)
        return "simulation";
    return counts_between(&from->counts, &to->counts, COUNTER_EGRESS_WAITS) ? "egress"
                                                                            : "appliance";
}

struct figures figures_between(const struct options *options, const struct sample *from,
                               const struct sample *to)
{
    const struct tally *before = &from->swarm.tally, *after = &to->swarm.tally;
    double seconds = (double)max_u64(to->swarm.at_us - from->swarm.at_us, 1) / US_PER_S;
    double ticks = options->tick_hz * seconds;
    struct figures figures = {
        .seconds = seconds,
        .served_ratio =
            (after->service.client_ticks - before->service.client_ticks) / ticks / options->clients,
        .steps_ratio = (to->steps - from->steps) / ticks,
        .updates_per_s = counts_between(&from->counts, &to->counts, COUNTER_UPDATES) / seconds,
        .kbit_per_client =
            (after->wire_bytes - before->wire_bytes) * 8 / 1e3 / seconds / options->clients,
        .p50_ms = latencies_ms(&before->service.latencies, &after->service.latencies, 0.50),
        .p99_ms = latencies_ms(&before->service.latencies, &after->service.latencies, 0.99),
    };
    for (enum process process = 0; process < PROCESS_COUNT; process++)
        figures.cpu_share[process] =
            (double)(to->cpu_ns[process] - from->cpu_ns[process]) / NS_PER_S / seconds;
    figures.bottleneck = find_bottleneck(options, &figures, from, to);
    return figures;
}

static void report_load(json_t *report, const struct options *options,
                        const struct figures *figures, const struct sample *from,
                        const struct sample *to)
{
    json_t *cpu = report_group(report, "cpu_share");
    if (!options->appliance_dir)
        report_real(cpu, "appliance", figures->cpu_share[PROCESS_APPLIANCE], 3);
    report_real(cpu, "simulation", figures->cpu_share[PROCESS_SIMULATION], 3);
    report_real(cpu, "swarm", figures->cpu_share[PROCESS_SWARM], 3);

    json_t *simulation = report_group(report, "simulation");
    report_real(simulation, "steps_ratio", figures->steps_ratio, 3);
    report_count(simulation, "commits_merged", to->commits_merged - from->commits_merged);

    json_t *drops = report_group(report, "swarm_drops");
    report_count(drops, "unsent", to->swarm.tally.unsent - from->swarm.tally.unsent);
    report_count(drops, "unread", counts_between(&from->counts, &to->counts, COUNTER_TX_ABANDONED));
    report_count(drops, "refused", to->swarm.tally.refused - from->swarm.tally.refused);
    json_object_set_new(report, "bottleneck", json_string(figures->bottleneck));
}

static void report_egress(json_t *report, const struct options *options, double seconds,
                          const struct sample *from, const struct sample *to)
{
    uint64_t bytes = counts_between(&from->counts, &to->counts, COUNTER_TX_BYTES) +
                     counts_between(&from->counts, &to->counts, COUNTER_TX_PACKETS) * FRAMING_BYTES;
    json_t *egress = report_group(report, "egress_bits_per_s");
    if (options->egress_bits_per_s > 0)
        report_real(egress, "limit", options->egress_bits_per_s, 0);
    report_real(egress, "reached", (double)bytes * 8 / seconds, 0);

    json_t *evenness = report_group(report, "least_over_mean");
    report_real(evenness, "served", to->swarm.tally.evenness.client_ticks, 3);
    report_real(evenness, "bytes", to->swarm.tally.evenness.bytes, 3);
}

static void report_inputs(json_t *report, const struct options *options, double seconds,
                          const struct sample *from, const struct sample *to,
                          const struct tally *last)
{
    double made = (double)(to->swarm.tally.inputs_made - from->swarm.tally.inputs_made);
    double arrived = (double)latencies_count(NULL, &last->input_delays);
    double added_ms = options->rtt_ms / 2;
    json_t *inputs = report_group(report, "inputs");
    report_count(inputs, "bytes", options->scene.input_bytes);
    report_real(inputs, "made_ratio", made / seconds / options->tick_hz / options->clients, 4);
    report_real(inputs, "delivered_ratio", ratio(arrived, (double)last->inputs_made), 6);
    json_t *delay = report_group(inputs, "delay_ms");
    report_real(delay, "p50", fmax(latencies_ms(NULL, &last->input_delays, 0.50) - added_ms, 0), 1);
    report_real(delay, "p99", fmax(latencies_ms(NULL, &last->input_delays, 0.99) - added_ms, 0), 1);
}

static void report_storm(json_t *report, const struct options *options, double seconds,
                         const struct sample *from, const struct sample *to,
                         const struct tally *last)
{
    json_t *storm = report_group(report, "storm");
    uint64_t rejoins = to->swarm.tally.rejoins - from->swarm.tally.rejoins;
    double steps = (double)(to->steps - from->steps);
    report_real(storm, "rejoins_per_s", (double)rejoins / seconds, 1);
    report_real(storm, "projectiles_per_s",
                steps / options->tick_hz * options->scene.shots_per_s / seconds, 1);
    report_count(storm, "rejoins_checked", last->full_rejoins);
    report_count(storm, "projectile_updates_checked", last->findings.shots);
}

static void report_junk(json_t *report, const struct options *options, double seconds,
                        const struct sample *calm, const struct sample *from,
                        const struct sample *to, const struct tally *last)
{
    const struct tally *before = &from->swarm.tally, *after = &to->swarm.tally;
    double received = (double)counts_between(&from->counts, &to->counts, COUNTER_RX_PACKETS) -
                      (double)(after->sent - before->sent);
    json_t *junk = report_group(report, "junk");
    report_count(junk, "asked_per_s", options->junk_per_s);
    report_real(junk, "sent_per_s", (double)(after->junk_sent - before->junk_sent) / seconds, 0);
    report_real(junk, "received_per_s", fmax(received, 0) / seconds, 0);
    report_count(junk, "replies", last->junk_replies);

    json_t *drops = report_group(report, "drops");
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        uint64_t count = counts_between(&from->counts, &to->counts, counter);
        if (count && strncmp(counter_name(counter), "drop_", strlen("drop_")) == 0)
            report_count(drops, counter_name(counter), count);
    }

    json_t *newcomers = report_group(report, "newcomers");
    report_count(newcomers, "clients", options->newcomers);
    report_real(newcomers, "connect_s", (double)last->newcomers_connect_us / US_PER_S, 3);

    json_t *resident = report_group(report, "resident_bytes");
    report_count(resident, "before_junk", calm->resident_bytes[PROCESS_APPLIANCE]);
    report_count(resident, "start", from->resident_bytes[PROCESS_APPLIANCE]);
    report_count(resident, "end", to->resident_bytes[PROCESS_APPLIANCE]);
}

json_t *figures_report(const struct options *options, const struct sample *calm,
                       const struct sample *from, const struct sample *to, const struct tally *last)
{
    struct figures figures = figures_between(options, from, to);
    json_t *report = report_start(options, last, &from->counts, &to->counts);
    json_object_set_new(report, "port",
                        json_string(options->appliance_dir ? "remote" : port_name(options->port)));
    report_real(report, "loss_percent", options->loss_percent, 3);
    report_real(report, "rtt_ms", options->rtt_ms, 3);
    report_real(report, "seconds", figures.seconds, 2);
    report_real(report, "connect_s", (double)last->connect_us / US_PER_S, 3);
    report_real(report, "served_ratio", figures.served_ratio, 4);
    report_real(report, "client_ticks_per_s",
                figures.served_ratio * options->tick_hz * options->clients, 0);
    json_t *latency = report_group(report, "latency_ms");
    report_real(latency, "p50", figures.p50_ms, 1);
    report_real(latency, "p99", figures.p99_ms, 1);
    report_real(report, "kbit_per_client", figures.kbit_per_client, 1);
    report_strain(report, &from->counts, &to->counts);
    report_egress(report, options, figures.seconds, from, to);
    if (options->scene.input_bytes)
        report_inputs(report, options, figures.seconds, from, to, last);
    if (options->scene.nearest)
        report_paces(report, &to->swarm.tally);
    if (options->scene.shots_per_s)
        report_storm(report, options, figures.seconds, from, to, last);
    if (options->junk_per_s)
        report_junk(report, options, figures.seconds, calm, from, to, last);
    report_load(report, options, &figures, from, to);
    return report;
}

#include "bench/suite/tables.h"

#include "bench/grouped.h"
#include "bench/host.h"
#include "bench/suite/bars.h"
#include "bench/suite/contest.h"

#define ABSENT "–"
#define SHARD_LOAD 0.5 /* of a core: the rest is for a NIC's driver, and for catching up */

enum {
    FRAMING_BITS = 8 * 24, /* a frame's preamble, checksum and gap */
};

struct table {
    FILE *out;
    const char *title, *columns;
    bool begun;
};

static void begin_row(struct table *table)
{
    if (!table->begun) {
        fprintf(table->out, "\n### %s\n\n| %s |\n|---|", table->title, table->columns);
        for (const char *at = table->columns; (at = strchr(at, '|')); at++)
            fputs("---|", table->out);
        fputc('\n', table->out);
    }
    table->begun = true;
    fputc('|', table->out);
}

/* Whole from 100 up, and else with so many digits. */
static void print_number(FILE *out, double number, int digits)
{
    if (!(fabs(number) < 0x1p63))
        fputs(ABSENT, out);
    else if (fabs(number) >= 100)
        fprintf(out, "%s%s", number < 0 ? "-" : "", GROUPED(round(fabs(number))));
    else
        fprintf(out, "%.*g", digits, number);
}

static void add_number(const struct table *table, double number)
{
    fputc(' ', table->out);
    print_number(table->out, number, 3);
    fputs(" |", table->out);
}

static void add_ms(const struct table *table, double ns)
{
    add_number(table, ns / NS_PER_US / US_PER_MS);
}

static void add_figures(const struct table *table, const json_t *try, const char *const *keys)
{
    for (; *keys; keys++)
        add_number(table, try_figure(try, *keys));
}

#define ADD_FIGURES(table, try, ...) add_figures(table, try, (const char *[]){__VA_ARGS__, NULL})

static void add_command(const struct table *table, const json_t *try)
{
    fprintf(table->out, " `%s` |", results_text(try, "command") ?: ABSENT);
}

static void print_bars(FILE *out, const json_t *results)
{
    struct table table = {out, "Bars", .columns = "run | measure | bar | figure | verdict"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        const json_t *try = results_best(results, run->name);
        for (size_t at = 0; try && at < MOST_BARS && run->bars[at].what; at++) {
            const struct bar *bar = &run->bars[at];
            struct judgement judged = bar_judge(results, run, bar, try);
            begin_row(&table);
            if (at)
                fputs(" |", out);
            else
                add_command(&table, try);
            fprintf(out, " %s | %s ", bar->what, bar->sense == AT_MOST ? "≤" : "≥");
            print_number(out, bar->limit, 3);
            fputs(" | ", out);
            print_number(out, judged.figure, 4);
            const char *stress = judged.verdict == BAR_MET ? "" : "**";
            fprintf(out, " | %s%s%s%s |\n", stress, verdict_name(judged.verdict), stress,
                    judged.apart ? ", against a separate run" : "");
        }
    }
}

static void print_live(FILE *out, const json_t *results)
{
    struct table table = {out, "Live runs",
                          .columns = "run | served | p50 ms | p99 ms | kbit/s a client | "
                                     "`throngd`'s cores | bottleneck | note"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        const json_t *try = results_best(results, run->name);
        if (run->program != PROGRAM_LIVE || !try || try_trouble(try) ||
            strcmp(run->part, "ports") == 0 || strcmp(run->part, "cluster") == 0)
            continue;
        begin_row(&table);
        add_command(&table, try);
        ADD_FIGURES(&table, try, "served_ratio", "latency_ms.p50", "latency_ms.p99",
                    "kbit_per_client", "cpu_share.appliance");
        fprintf(out, " %s |", results_text(try, "report.bottleneck") ?: ABSENT);
        size_t tries = json_array_size(results_tries(results, run->name));
        double input_ms = try_figure(try, "inputs.delay_ms.p99");
        if (!run->clients)
            fputs(" **the largest count that held**", out);
        else if (tries > 1)
            fprintf(out, " best of %zu%s", tries, isfinite(input_ms) ? ";" : "");
        if (isfinite(input_ms))
            fprintf(out, " inputs' p99 delay %.1f ms", input_ms);
        fputs(" |\n", out);
    }
}

static void print_cost(FILE *out, const json_t *results)
{
    struct table table = {out, "Cost",
                          .columns =
                              "run | ns a client-tick | × the floor | updates a client-tick | "
                              "bytes an update | bytes a connection | control, ms a frame"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        const json_t *try = results_best(results, run->name);
        if (run->program != PROGRAM_COST || !try || try_trouble(try))
            continue;
        begin_row(&table);
        add_command(&table, try);
        ADD_FIGURES(&table, try, "ns_per_client_tick", "floor_ratio", "updates_per_client_tick",
                    "payload_bytes_per_update", "bytes_per_connection");
        add_ms(&table, try_figure(try, "control_ns_per_frame"));
        fputc('\n', out);
    }
}

static void print_ports(FILE *out, const json_t *results)
{
    struct table table = {out, "Ports",
                          .columns = "port | clients | served | p99 ms | `throngd`'s cores | "
                                     "ns a client-tick | more than memif | "
                                     "clients a core (projection)"};
    double memif_ns = contest_live_ns(results_best(results, "port-memif"));
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        const json_t *try = results_best(results, run->name);
        if (strcmp(run->part, "ports") != 0 || !try || try_trouble(try))
            continue;
        begin_row(&table);
        fprintf(out, " %s |", port_name(run->port));
        ADD_FIGURES(&table, try, "clients", "served_ratio", "latency_ms.p99",
                    "cpu_share.appliance");
        add_number(&table, contest_live_ns(try));
        add_number(&table, contest_live_ns(try) - memif_ns);
        add_number(&table, contest_rounded(contest_live_clients_per_core(try)));
        fputc('\n', out);
    }
}

static void print_cluster(FILE *out, const json_t *results)
{
    struct table table = {out, "Through an edge",
                          .columns = "run | served | frames timed | an edge adds, p50 ms | "
                                     "p99 ms | a frame's bytes on NATS | other bytes a frame | "
                                     "origin's control, ms a frame | edge's"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        const json_t *try = results_best(results, run->name);
        if (strcmp(run->part, "cluster") != 0 || !try || try_trouble(try))
            continue;
        begin_row(&table);
        add_command(&table, try);
        ADD_FIGURES(&table, try, "served_ratio", "edge_frames_timed", "edge_adds_ms.p50",
                    "edge_adds_ms.p99", "nats_bytes_per_frame", "other_nats_bytes_per_frame");
        add_ms(&table, try_figure(try, "control_ns_per_frame.origin"));
        add_ms(&table, try_figure(try, "control_ns_per_frame.edge"));
        fputc('\n', out);
    }
}

static void print_contest(FILE *out, const json_t *results)
{
    struct table table = {out, "Beside the peers",
                          .columns = "arena on | clients | ns a client-tick | bytes an update | "
                                     "clients a core (projection) | leaves out"};
    for (enum contestant_kind kind = 0; kind < CONTESTANT_COUNT; kind++) {
        struct contestant contestant = contest_enter(results, kind);
        const struct curve *curve = &contestant.cost_ns;
        if (!curve->count)
            continue;
        const struct point *point = curve->points;
        while (point->clients < CONTEST_CLIENTS && point + 1 < curve->points + curve->count)
            point++;
        begin_row(&table);
        fprintf(out, " %s |", results_text(point->try, "report.library") ?: contestant.name);
        add_number(&table, point->clients);
        add_number(&table, point->value);
        add_number(&table, kind == CONTESTANT_FLOOR
                               ? NAN
                               : try_figure(point->try, "payload_bytes_per_update"));
        add_number(&table, contest_rounded(curve_clients_per_core(curve)));
        fprintf(out, " %s |\n", contestant.leaves_out);
    }
}

static void print_sizing(FILE *out, const json_t *results)
{
    struct table table = {out, "Sizing for arena (a projection)",
                          .columns = "players | shards | control's cores | shards' memory, MB | "
                                     "Gbit/s out | packets a second, each way"};
    struct curve curve = contest_enter(results, CONTESTANT_THRONG).cost_ns;
    for (const struct point *point = curve.points; point < curve.points + curve.count; point++) {
        double players = point->clients, packets = players * PLAN_TICK_HZ;
        double bits = players * try_figure(point->try, "kbit_per_client") * 1e3;
        begin_row(&table);
        add_number(&table, players);
        add_number(&table, ceil(packets * point->value / NS_PER_S / SHARD_LOAD));
        add_number(&table,
                   try_figure(point->try, "control_ns_per_frame") * PLAN_TICK_HZ / NS_PER_S);
        add_number(&table, players * try_figure(point->try, "bytes_per_connection") / 1e6);
        add_number(&table, (bits + packets * FRAMING_BITS) / 1e9);
        add_number(&table, packets);
        fputc('\n', out);
    }
}

static void print_troubles(FILE *out, const json_t *results)
{
    struct table table = {out, "Runs without a figure", .columns = "run | outcome | reason"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        size_t index;
        const json_t *try;
        json_array_foreach (results_tries(results, run->name), index, try) {
            if (!try_trouble(try))
                continue;
            begin_row(&table);
            add_command(&table, try);
            fprintf(out, " %s | %s |\n", results_text(try, "failed") ? "failed" : "skipped",
                    try_trouble(try));
        }
        if (try_figure(json_array_get(results_tries(results, run->name), 0), "clients") > 0 &&
            !results_best(results, run->name)) {
            begin_row(&table);
            fprintf(out, " %s | no answer | no count that was tried held |\n", run->name);
        }
    }
}

void tables_print(FILE *out, const json_t *results)
{
    fprintf(out, "Throng %s at the %s scale, on %.0f CPUs of %s%s, with %s, Linux %s and %s.\n",
            results_text(results, "throng") ?: ABSENT, results_text(results, "scale") ?: ABSENT,
            results_number(results, "hardware.cpus"),
            results_text(results, "hardware.cpu") ?: ABSENT,
            json_is_true(json_object_get(json_object_get(results, "hardware"), "virtual"))
                ? " in a virtual machine"
                : "",
            results_text(results, "hardware.os") ?: ABSENT,
            results_text(results, "hardware.kernel") ?: ABSENT,
            results_text(results, "hardware.dpdk") ?: ABSENT);
    print_bars(out, results);
    print_live(out, results);
    print_cost(out, results);
    print_ports(out, results);
    print_cluster(out, results);
    print_contest(out, results);
    print_sizing(out, results);
    print_troubles(out, results);
}

#include "bench/suite/tables.h"

#include "bench/suite/bars.h"
#include "bench/suite/contest.h"
#include "bench/suite/markdown.h"
#include "bench/suite/search.h"

static bool is_in(const struct run *run, const char *part)
{
    return strcmp(run->part, part) == 0;
}

/* The try that stands for the run, if it has figures. */
static const json_t *shown_try(const json_t *results, const struct run *run)
{
    const json_t *try = results_best(results, run->name);
    return try_trouble(try) ? NULL : try;
}

static void add_run(const struct table *table, const json_t *results, const struct run *run,
                    const json_t *try)
{
    size_t tries = json_array_size(results_tries(results, run->name));
    fprintf(table->out, " `%s`", results_text(try, "command") ?: ABSENT);
    if (tries > 1 && !run_is_search(run))
        fprintf(table->out, ", best of %zu", tries);
    fputs(" |", table->out);
}

static void add_judgement(FILE *out, const struct bar *bar, struct judgement judged)
{
    fprintf(out, " %s | %s %s |", bar->what, bar->sense == AT_MOST ? "≤" : "≥",
            FIGURE(bar->limit, 3));
    /* Rounding must not make a miss look like the bar. */
    if (judged.verdict == BAR_MISSED &&
        strcmp(FIGURE(judged.figure, 4), FIGURE(bar->limit, 3)) == 0)
        fprintf(out, " %.9g |", judged.figure);
    else
        fprintf(out, " %s |", FIGURE(judged.figure, 4));
    const char *stress = judged.verdict == BAR_MET ? "" : "**";
    fprintf(out, " %s%s%s%s", stress, verdict_name(judged.verdict), stress,
            judged.apart ? ", against a separate run" : "");
}

void table_bars(FILE *out, const json_t *results)
{
    struct table table = {out, .columns = "run | measure | bar | figure | verdict"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        const json_t *try = results_best(results, run->name);
        for (size_t at = 0; try && at < MOST_BARS && run->bars[at].what; at++) {
            table_begin_row(&table);
            if (at)
                fputs(" |", out);
            else
                add_run(&table, results, run, try);
            add_judgement(out, &run->bars[at], bar_judge(results, run, &run->bars[at], try));
            fputs(run->is_overload && search_holds(try) ? "; **it was no overload** |\n" : " |\n",
                  out);
        }
    }
}

static void add_live(struct table *table, const json_t *results, const struct run *run,
                     const json_t *try)
{
    if (!try || try_trouble(try))
        return;
    table_begin_row(table);
    add_run(table, results, run, try);
    TABLE_ADD_FIGURES(table, try, "served_ratio", "latency_ms.p50", "latency_ms.p99",
                      "kbit_per_client", "cpu_share.appliance");
    table_add_text(table, results_text(try, "report.bottleneck"));
    double input_ms = try_figure(try, "inputs.delay_ms.p99");
    if (json_equal(try, search_largest(results)))
        fputs(" **the largest count that held**", table->out);
    if (isfinite(input_ms))
        fprintf(table->out, " inputs' p99 delay %.1f ms", input_ms);
    fputs(" |\n", table->out);
}

/* The counts on each side of its answer, unless another run's row has them. */
static void add_search(struct table *table, const json_t *results, const struct run *run)
{
    const json_t *held = results_best(results, run->name), *try;
    if (!json_equal(held, results_best(results, "live-arena")))
        add_live(table, results, run, held);
    size_t index;
    json_array_foreach (results_tries(results, run->name), index, try)
        if (try == search_next_larger(results))
            add_live(table, results, run, try);
}

void table_live(FILE *out, const json_t *results)
{
    struct table table = {out, .columns = "run | served | p50 ms | p99 ms | kbit/s a client | "
                                          "`throngd`'s cores | bottleneck | note"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        if (run_is_search(run))
            add_search(&table, results, run);
        else if (run->program == PROGRAM_LIVE && !is_in(run, "ports") && !is_in(run, "cluster"))
            add_live(&table, results, run, results_best(results, run->name));
    }
}

void table_cost(FILE *out, const json_t *results)
{
    struct table table = {
        out, .columns = "run | ns a client-tick | × the floor | updates a client-tick | "
                        "payload bytes an update | bytes a connection | control, ms a frame"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        const json_t *try = shown_try(results, run);
        if (run->program != PROGRAM_COST || !try)
            continue;
        table_begin_row(&table);
        add_run(&table, results, run, try);
        TABLE_ADD_FIGURES(&table, try, "ns_per_client_tick", "floor_ratio",
                          "updates_per_client_tick", "payload_bytes_per_update",
                          "bytes_per_connection");
        table_add_ms(&table, try_figure(try, "control_ns_per_frame"));
        fputc('\n', out);
    }
}

void table_ports(FILE *out, const json_t *results)
{
    struct table table = {out, .columns = "port | clients | served | p99 ms | `throngd`'s cores | "
                                          "ns a client-tick | more than memif | "
                                          "clients a core (projection)"};
    double memif_ns = contest_live_ns(results_best(results, "port-memif"));
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        const json_t *try = shown_try(results, run);
        if (!is_in(run, "ports") || !try)
            continue;
        table_begin_row(&table);
        table_add_text(&table, port_name(run->port));
        TABLE_ADD_FIGURES(&table, try, "clients", "served_ratio", "latency_ms.p99",
                          "cpu_share.appliance");
        table_add_number(&table, contest_live_ns(try));
        table_add_number(&table, contest_live_ns(try) - memif_ns);
        table_add_number(&table, contest_rounded(contest_live_clients_per_core(try)));
        fputc('\n', out);
    }
}

void table_edge(FILE *out, const json_t *results)
{
    struct table table = {out, .columns =
                                   "run | served | frames timed | an edge adds, p50 ms | "
                                   "p99 ms | a frame's bytes on NATS | other bytes a frame | "
                                   "origin's control, ms a frame | edge's"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        const json_t *try = shown_try(results, run);
        if (!is_in(run, "cluster") || !try)
            continue;
        table_begin_row(&table);
        add_run(&table, results, run, try);
        TABLE_ADD_FIGURES(&table, try, "served_ratio", "edge_frames_timed", "edge_adds_ms.p50",
                          "edge_adds_ms.p99", "nats_bytes_per_frame", "other_nats_bytes_per_frame");
        table_add_ms(&table, try_figure(try, "control_ns_per_frame.origin"));
        table_add_ms(&table, try_figure(try, "control_ns_per_frame.edge"));
        fputc('\n', out);
    }
}

static void add_contestant(struct table *table, const json_t *results, enum contestant_kind kind)
{
    struct contestant contestant = contest_enter(results, kind);
    const struct curve *curve = &contestant.cost_ns;
    if (!curve->count)
        return;
    const struct point *point = curve->points;
    while (point->clients < CONTEST_CLIENTS && point + 1 < curve->points + curve->count)
        point++;
    table_begin_row(table);
    table_add_text(table, results_text(point->try, "report.library") ?: contestant.name);
    table_add_number(table, point->clients);
    table_add_number(table, point->value);
    table_add_number(
        table, kind == CONTESTANT_FLOOR ? NAN : try_figure(point->try, "payload_bytes_per_update"));
    table_add_number(table, contest_rounded(curve_clients_per_core(curve)));
    table_add_text(table, contestant.leaves_out);
    fputc('\n', table->out);
}

/* ENet pays for the kernel's sockets and the shard's row does not, so this is ENet's like. */
static void add_whole_appliance(struct table *table, const json_t *try)
{
    if (!isfinite(contest_live_ns(try)))
        return;
    table_begin_row(table);
    table_add_text(table, "all of `throngd`, on kernel sockets");
    table_add_number(table, try_figure(try, "clients"));
    table_add_number(table, contest_live_ns(try));
    table_add_number(table, try_figure(try, "payload_bytes_per_update"));
    table_add_number(table, contest_rounded(contest_live_clients_per_core(try)));
    fputs(" nothing |\n", table->out);
}

void table_peers(FILE *out, const json_t *results)
{
    struct table table = {out, .columns =
                                   "arena on | clients | ns a client-tick | payload bytes an "
                                   "update | clients a core (projection) | leaves out"};
    for (enum contestant_kind kind = 0; kind < CONTESTANT_COUNT; kind++) {
        add_contestant(&table, results, kind);
        if (kind == CONTESTANT_ENET)
            add_whole_appliance(&table, results_best(results, "port-socket"));
    }
}

static void add_outcome(const struct table *table, const json_t *try, const char *key)
{
    const json_t *span = json_object_get(json_object_get(try, "report"), key);
    if (json_is_object(span))
        fprintf(table->out, " %s (%s) |", FIGURE(results_number(span, "mean"), 3),
                FIGURE(results_number(span, "most"), 3));
    else
        table_add_number(table, try_figure(try, key));
}

void table_survival(FILE *out, const json_t *results)
{
    static const char *const rows[][2] = {
        {"clients", "clients"},
        {"kills", "kills"},
        {"second kills", "second_kills"},
        {"ms from the restart until the world is restored", "restart_to_restored_ms"},
        {"ms from the kill until then", "kill_to_restored_ms"},
        {"ms from the restart until all clients are exact", "restart_to_exact_ms"},
        {"ms from the kill until then", "kill_to_exact_ms"},
        {"of that, until the last client has timed out", "kill_to_noticed_ms"},
        {"and from there, for rejoining", "noticed_to_exact_ms"},
        {"rejoins", "rejoins"},
        {"reliable calls made", "calls_made"},
        {"of those, ended with their connection", "calls_cut_off"},
        {"mismatches", "mismatches"},
    };
    struct table table = {out, .columns = "measure | `drill simulation` | `drill appliance`"};
    const json_t *simulation = results_best(results, "drill-simulation");
    const json_t *appliance = results_best(results, "drill-appliance");
    for (size_t i = 0; i < COUNT_OF(rows) && (simulation || appliance); i++) {
        table_begin_row(&table);
        table_add_text(&table, rows[i][0]);
        add_outcome(&table, simulation, rows[i][1]);
        add_outcome(&table, appliance, rows[i][1]);
        fputc('\n', out);
    }
}

void table_troubles(FILE *out, const json_t *results)
{
    struct table table = {out, .columns = "run | outcome | reason"};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        size_t index;
        const json_t *try;
        json_array_foreach (results_tries(results, run->name), index, try) {
            if (!try_trouble(try))
                continue;
            table_begin_row(&table);
            table_add_command(&table, try);
            table_add_text(&table, results_text(try, "failed") ? "failed" : "skipped");
            table_add_text(&table, try_trouble(try));
            fputc('\n', out);
        }
        if (results_entry(results, run->name) && !results_best(results, run->name)) {
            table_begin_row(&table);
            fprintf(out, " %s | no answer | no count that was tried held |\n", run->name);
        }
    }
}

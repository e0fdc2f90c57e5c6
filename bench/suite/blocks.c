#include "bench/suite/blocks.h"

#include <stdlib.h>

#include "bench/host.h"
#include "bench/suite/bars.h"
#include "bench/suite/markdown.h"
#include "bench/suite/projections.h"
#include "bench/suite/search.h"
#include "bench/suite/tables.h"

#define MARK "<!-- suite:"
#define NOT_RUN "The results lack the runs for this.\n"

static const char *text_of(const json_t *results, const char *path)
{
    return results_text(results, path) ?: ABSENT;
}

static void print_cpus(FILE *out, const json_t *results)
{
    bool is_virtual =
        json_is_true(json_object_get(json_object_get(results, "hardware"), "virtual"));
    fprintf(out, "%s %sCPUs of %s", FIGURE(results_number(results, "hardware.cpus"), 3),
            is_virtual ? "virtual " : "", text_of(results, "hardware.cpu"));
}

static void print_machine(FILE *out, const json_t *results)
{
    fprintf(out, "Throng %s at the %s scale, on ", text_of(results, "throng"),
            text_of(results, "scale"));
    print_cpus(out, results);
    fprintf(out, ",\nwith %s, Linux %s and %s.\n", text_of(results, "hardware.os"),
            text_of(results, "hardware.kernel"), text_of(results, "hardware.dpdk"));
}

static size_t count_bars(const json_t *results, enum verdict verdict)
{
    size_t count = 0, index;
    const json_t *bar;
    json_array_foreach (json_object_get(results, "bars"), index, bar)
        count += strcmp(text_of(bar, "verdict"), verdict_name(verdict)) == 0;
    return count;
}

static void print_headline(FILE *out, const json_t *results)
{
    const json_t *held = search_largest(results), *next = search_next_larger(results);
    if (!held)
        return;
    fprintf(out,
            "One shard, on one core, held **%s encrypted clients at %d Hz**. Each got %s moving "
            "players a frame,\nin %s kbit/s, with a p99 of %s ms from commit to client.\n",
            FIGURE(results_number(held, "clients"), 3), PLAN_TICK_HZ,
            FIGURE(try_figure(held, "updates_per_client_tick"), 2),
            FIGURE(try_figure(held, "kbit_per_client"), 3),
            FIGURE(try_figure(held, "latency_ms.p99"), 2));
    if (!next)
        fputs("No larger count was tried.\n", out);
    else if (try_trouble(next))
        fprintf(out, "The run with %s failed.\n", FIGURE(results_number(next, "clients"), 3));
    else
        fprintf(out, "With %s it served %s%% of the frames.\n",
                FIGURE(results_number(next, "clients"), 3),
                FIGURE(100 * try_figure(next, "served_ratio"), 3));
    fputs("That was over memif, on ", out);
    print_cpus(out, results);
    fputs(",\nwhich also ran the control thread, the simulation and every client.\n", out);
    size_t met = count_bars(results, BAR_MET);
    fprintf(out, "Of %zu targets judged there, it met %zu.\n",
            met + count_bars(results, BAR_MISSED) + count_bars(results, BAR_FAILED), met);
}

static const struct block {
    const char *name, *title;
    void (*print)(FILE *out, const json_t *results);
    const char *if_empty;
} blocks[] = {
    {"machine", "The machine", print_machine, NOT_RUN},
    {"headline", "The largest count that held", print_headline, NOT_RUN},
    {"bars", "Bars", table_bars, NOT_RUN},
    {"live", "Live runs", table_live, NOT_RUN},
    {"cost", "Cost", table_cost, NOT_RUN},
    {"ports", "Ports", table_ports, NOT_RUN},
    {"peers", "Beside the peers", table_peers, NOT_RUN},
    {"survival", "Survival: the mean, and in brackets the most", table_survival, NOT_RUN},
    {"edge", "Through an edge", table_edge, NOT_RUN},
    {"cluster-costs", "A cluster's costs", project_cluster_costs, NOT_RUN},
    {"sizing", "Sizing for arena (a projection)", project_sizing, NOT_RUN},
    {"million", "A million players (a projection)", project_million, NOT_RUN},
    {"world-size", "The largest world (a projection)", project_world_size, NOT_RUN},
    {"troubles", "Runs without a figure", table_troubles, "No try failed or was skipped.\n"},
};

/* For free(). */
static char *block_text(const struct block *block, const json_t *results)
{
    char *text;
    size_t size;
    FILE *out = host_must(open_memstream(&text, &size));
    block->print(out, results);
    return host_must(fclose(out) == 0 ? text : NULL);
}

void blocks_print(FILE *out, const json_t *results)
{
    for (const struct block *block = blocks; block < blocks + COUNT_OF(blocks); block++) {
        char *text = block_text(block, results);
        if (*text)
            fprintf(out, "%s### %s\n\n%s", block == blocks ? "" : "\n", block->title, text);
        free(text);
    }
}

/* Pages --------------------------------------------------------------------------------------- */

static bool is_mark_of(const char *line, const char *name)
{
    char *mark = host_format(MARK " %s -->", name);
    bool is = strncmp(line, mark, strlen(mark)) == 0;
    free(mark);
    return is;
}

static bool fill_block(FILE *out, const char *line, const json_t *results)
{
    for (const struct block *block = blocks; block < blocks + COUNT_OF(blocks); block++) {
        if (!is_mark_of(line, block->name))
            continue;
        char *text = block_text(block, results);
        fprintf(out, "%s\n%s\n", line, *text ? text : block->if_empty);
        free(text);
        return true;
    }
    return false;
}

bool blocks_fill(FILE *out, FILE *page, const json_t *results, struct throng_error *error)
{
    char *line = NULL;
    size_t capacity, number = 0, opened = 0;
    bool good = true;
    while (good && getline(&line, &capacity, page) > 0) {
        number++;
        bool is_mark = strncmp(line, MARK, strlen(MARK)) == 0;
        if (is_mark && opened && !is_mark_of(line, "end"))
            break;
        if (is_mark && !opened) {
            opened = number;
            good = fill_block(out, line, results) ||
                   FAIL(error, THRONG_INVALID, "line %zu names no block of the suite", number);
        } else if (is_mark || !opened) {
            opened = 0;
            fputs(line, out);
        }
    }
    free(line);
    return good && (!ferror(page) || FAIL(error, THRONG_IO, "it cannot be read")) &&
           (!opened ||
            FAIL(error, THRONG_INVALID, "the block at line %zu lacks '" MARK " end -->'", opened));
}

#include "bench/suite/plots.h"

#include "bench/grouped.h"
#include "bench/suite/contest.h"
#include "bench/suite/search.h"
#include "bench/suite/svg.h"

#define NO_DATA "None of these runs is in the results."

enum {
    HEIGHT = 460,
    LEFT = 84,
    RIGHT = SVG_WIDTH - 170, /* leaves room for the legend */
    TOP = 100,
    BOTTOM = HEIGHT - 84,
    ROW_PX = 24,
    BARS_LEFT = 190,
    BARS_RIGHT = SVG_WIDTH - 150,
    MOST_ROWS = 16,
    CLASSES_BYTES = 16,
};

static void finish(FILE *out, int height, const json_t *results)
{
    const char *scale = results_text(results, "scale");
    char note[BUFSIZ];
    snprintf(note, sizeof note, "%s%s. No figure comes from a physical NIC.",
             scale && strcmp(scale, "quick") == 0 ? "Quick scale, for tests only. " : "",
             results_text(results, "hardware.cpu") ?: "An unknown CPU");
    svg_end(out, height, note);
}

static const char *classes_of(unsigned colour, bool hollow, char text[CLASSES_BYTES])
{
    snprintf(text, CLASSES_BYTES, "c%u%s", colour % SVG_COLOURS, hollow ? " hollow" : "");
    return text;
}

#define CLASSES(colour, hollow) classes_of(colour, hollow, (char[CLASSES_BYTES]){0})

/* Lines --------------------------------------------------------------------------------------- */

struct series {
    const char *name;
    unsigned colour;
    struct curve curve;
};

struct chart {
    const char *y_name;
    double y_included;                   /* or NAN */
    bool (*is_solid)(const json_t *try); /* NULL: every point is */
    struct axis x, y;
    double legend_px;
};

static bool fit_axes(struct chart *chart, const struct series *series, size_t count)
{
    double x[2] = {NAN, NAN}, y[2] = {chart->y_included, chart->y_included};
    for (const struct series *one = series; one < series + count; one++) {
        for (size_t i = 0; i < one->curve.count; i++) {
            const struct point *point = &one->curve.points[i];
            x[0] = fmin(x[0], point->clients), x[1] = fmax(x[1], point->clients);
            y[0] = fmin(y[0], point->value), y[1] = fmax(y[1], point->value);
        }
    }
    if (isnan(x[0]))
        return false;
    chart->x = svg_log_axis(x[0], x[1], LEFT, RIGHT);
    chart->y = svg_log_axis(y[0], y[1], BOTTOM, TOP);
    return true;
}

static void add_legend(FILE *out, struct chart *chart, const char *classes, const char *name)
{
    svg_dot(out, RIGHT + 26, TOP + chart->legend_px + 6, classes);
    svg_text(out, RIGHT + 38, TOP + chart->legend_px + 10, "", "%s", name);
    chart->legend_px += ROW_PX;
}

static void draw_series(FILE *out, struct chart *chart, const struct series *series)
{
    const struct point *first = series->curve.points, *end = first + series->curve.count;
    for (const struct point *at = first; at < end; at++) {
        double x = svg_place(&chart->x, at->clients), y = svg_place(&chart->y, at->value);
        if (at + 1 < end)
            svg_line(out, x, y, svg_place(&chart->x, at[1].clients),
                     svg_place(&chart->y, at[1].value), CLASSES(series->colour, false));
        svg_dot(out, x, y, CLASSES(series->colour, chart->is_solid && !chart->is_solid(at->try)));
    }
    if (first < end)
        add_legend(out, chart, CLASSES(series->colour, false), series->name);
}

/* The last series comes first in the legend. */
static bool draw_chart(FILE *out, struct chart *chart, const struct series *series, size_t count)
{
    if (!fit_axes(chart, series, count)) {
        svg_text(out, SVG_MARGIN, TOP, "", NO_DATA);
        return false;
    }
    svg_grid(out, &chart->x, &chart->y, "clients", chart->y_name);
    while (count--)
        draw_series(out, chart, &series[count]);
    return true;
}

void plot_cost(FILE *out, const json_t *results)
{
    struct series series[CONTESTANT_COUNT];
    for (enum contestant_kind kind = 0; kind < CONTESTANT_COUNT; kind++) {
        struct contestant contestant = contest_enter(results, kind);
        series[kind] = (struct series){contestant.name, kind, contestant.cost_ns};
    }
    svg_begin(out, HEIGHT, "Cost against clients",
              "Arena: every player moves, and sees about 100 others. Lower is better.");
    draw_chart(out, &(struct chart){"CPU ns for a client-tick", .y_included = NAN}, series,
               CONTESTANT_COUNT);
    finish(out, HEIGHT, results);
}

void plot_latency(FILE *out, const json_t *results)
{
    struct series series[] = {{"p50", .colour = 1}, {"p99", .colour = 3}};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        size_t index;
        const json_t *try, *best = results_best(results, run->name);
        json_array_foreach (results_tries(results, run->name), index, try)
            if (run_is_plain_arena(run) && (try == best || run_is_search(run)))
                curve_add(&series[1].curve, (struct point){results_number(try, "clients"),
                                                           try_figure(try, "latency_ms.p99"), try});
    }
    for (size_t i = 0; i < series[1].curve.count; i++) {
        struct point point = series[1].curve.points[i];
        point.value = try_figure(point.try, "latency_ms.p50");
        curve_add(&series[0].curve, point);
    }

    svg_begin(out, HEIGHT, "Latency against clients",
              "Live arena at 30 Hz, on one shard over memif: from a commit until a client has it.");
    struct chart chart = {"ms", PLAN_P99_MS, .is_solid = search_holds};
    if (draw_chart(out, &chart, series, COUNT_OF(series))) {
        double y = svg_place(&chart.y, PLAN_P99_MS);
        svg_line(out, LEFT, y, RIGHT, y, "c0 dashed");
        svg_text(out, LEFT + 6, y - 6, "soft", "the bar for p99: %d ms", PLAN_P99_MS);
        add_legend(out, &chart, "c0 hollow", "did not hold");
    }
    finish(out, HEIGHT, results);
}

/* Bars ---------------------------------------------------------------------------------------- */

struct rows {
    struct row {
        const char *group, *name;
        double clients;
        unsigned colour;
        bool projected;
    } at[MOST_ROWS];
    size_t count, groups;
    double most;
};

static void add_row(struct rows *rows, struct row row)
{
    if (!(row.clients > 0 && row.clients < UINT32_MAX) || rows->count == MOST_ROWS)
        return;
    rows->groups += !rows->count || rows->at[rows->count - 1].group != row.group;
    rows->at[rows->count++] = row;
    rows->most = fmax(rows->most, row.clients);
}

static void gather_rows(struct rows *rows, const json_t *results)
{
    add_row(rows, (struct row){"Held in a live run", "Throng over memif",
                               results_number(search_largest(results), "clients"),
                               CONTESTANT_THRONG, false});
    for (enum contestant_kind kind = 0; kind < CONTESTANT_COUNT; kind++) {
        struct contestant contestant = contest_enter(results, kind);
        add_row(rows, (struct row){"From the CPU time of the sending loop", contestant.name,
                                   curve_clients_per_core(&contestant.cost_ns), kind, true});
    }
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        double clients = contest_live_clients_per_core(results_best(results, run->name));
        if (strcmp(run->part, "ports") == 0)
            add_row(rows, (struct row){"From all of throngd's CPU time on each port, with its "
                                       "control thread and idle polling",
                                       port_name(run->port), clients, CONTESTANT_THRONG, true});
    }
}

void plot_clients(FILE *out, const json_t *results)
{
    struct rows rows = {0};
    gather_rows(&rows, results);
    int height = 120 + (int)(rows.count * ROW_PX + rows.groups * (ROW_PX + 10));
    svg_begin(out, height, "Clients on one core at 30 Hz",
              "Arena. ENet is transport alone; @colyseus/schema and the textbook loop have no "
              "transport.");
    if (!rows.count)
        svg_text(out, SVG_MARGIN, 80, "", NO_DATA);
    double y = 62;
    for (const struct row *row = rows.at; row < rows.at + rows.count; row++) {
        if (row == rows.at || row->group != row[-1].group)
            svg_text(out, SVG_MARGIN, y += ROW_PX + 10, "bold", "%s", row->group);
        y += ROW_PX;
        double width = (BARS_RIGHT - BARS_LEFT) * row->clients / rows.most;
        svg_text(out, BARS_LEFT - 10, y, "end", "%s", row->name);
        svg_box(out, BARS_LEFT, y - 12, width, 16, CLASSES(row->colour, row->projected));
        svg_text(out, BARS_LEFT + width + 8, y, row->projected ? "soft" : "bold", "%s%s",
                 GROUPED(row->projected ? contest_rounded(row->clients) : row->clients),
                 row->projected ? " (projection)" : "");
    }
    finish(out, height, results);
}

/* What the suite makes of its runs' reports: verdicts, the search, and projections. */

#include "bench/suite/bars.h"
#include "bench/suite/blocks.h"
#include "bench/suite/contest.h"
#include "bench/suite/search.h"
#include "tests/criterion.h"

static json_t *results;

static void start(void)
{
    results = results_create(json_object(), false);
}

static void finish(void)
{
    json_decref(results);
}

TestSuite(suite, .init = start, .fini = finish);

static json_t *add_try(const char *name, int clients, const char *outcome, json_t *value)
{
    if (!results_entry(results, name))
        json_object_set_new(json_object_get(results, "runs"), name,
                            json_pack("{ss s[]}", "suite_started", "now", "tries"));
    json_t *try = json_pack("{si so}", "clients", clients, outcome, value);
    json_array_append_new(results_tries(results, name), try);
    return try;
}

static void add_cost(const char *name, double shard_ns, double control_ns)
{
    add_try(
        name, 10000, "report",
        json_pack("{sf sf}", "ns_per_client_tick", shard_ns, "control_ns_per_frame", control_ns));
}

static json_t *add_live(const char *name, int clients, double served, double p99_ms)
{
    return add_try(name, clients, "report",
                   json_pack("{sf sf sf s{sf}}", "served_ratio", served, "client_ticks_per_s",
                             served * clients * PLAN_TICK_HZ, "updates_per_client_tick", 95.0,
                             "latency_ms", "p99", p99_ms));
}

/* The row of the bar whose name begins so. */
static const json_t *judged(const char *run, const char *what)
{
    bars_conclude(results);
    size_t index;
    const json_t *row;
    json_array_foreach (json_object_get(results, "bars"), index, row)
        if (strcmp(results_text(row, "run"), run) == 0 &&
            strncmp(results_text(row, "what"), what, strlen(what)) == 0)
            return row;
    cr_assert_fail("%s has no bar '%s'", run, what);
    return NULL;
}

static void expect(const char *run, const char *what, const char *verdict, double figure)
{
    const json_t *row = judged(run, what);
    double found = results_number(row, "figure");
    cr_assert_str_eq(results_text(row, "verdict"), verdict, "%s: %s", run, what);
    cr_assert(isnan(figure) ? isnan(found) : fabs(found - figure) < 1e-9, "%s: %g", what, found);
}

static bool prints(const char *part)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bars_conclude(results);
    blocks_print(out, results);
    fclose(out);
    bool has = strstr(text, part);
    free(text);
    return has;
}

Test(suite, a_figure_on_the_bar_meets_it_and_one_past_it_misses)
{
    add_live("live-arena", 10000, 0.98, 40.1);
    expect("live-arena", "served", "met", 0.98);
    expect("live-arena", "latency", "missed", 40.1);
}

Test(suite, a_ratio_is_to_the_other_runs_figure_and_says_if_that_is_from_another_start)
{
    add_cost("cost-idle", 1500, 2e6);
    expect("cost-idle", "× arena's cost", "not judged", NAN);
    add_cost("cost-arena", 1000, 1e6);
    expect("cost-arena", "control", "met", 100);
    expect("cost-idle", "× arena's cost", "met", 1.5);
    expect("cost-idle", "× arena's control", "missed", 2);
    cr_assert(json_is_false(json_object_get(judged("cost-idle", "× arena's cost"), "apart")));
    json_object_set_new(results_entry(results, "cost-arena"), "suite_started", json_string("then"));
    cr_assert(json_is_true(json_object_get(judged("cost-idle", "× arena's cost"), "apart")));
}

Test(suite, a_ratio_is_to_the_fastest_try_of_its_base)
{
    add_cost("cost-arena", 1400, 1e6);
    add_cost("cost-arena", 1000, 1e6);
    add_cost("cost-arena", 1200, 1e6);
    add_cost("cost-idle", 1600, 1e6);
    expect("cost-idle", "× arena's cost", "missed", 1.6);
}

Test(suite, no_bar_is_met_without_a_figure)
{
    add_cost("cost-arena", 1000, 1e6);
    expect("cost-arena", "bytes a connection", "not judged", NAN);
    expect("live-arena", "served", "not judged", NAN);
    add_try("live-arena", 10000, "failed", json_string("a mismatch"));
    expect("live-arena", "served", "failed", NAN);
}

Test(suite, one_try_stands_for_all_of_a_runs_bars)
{
    add_live("live-arena", 10000, 0.90, 30);
    add_live("live-arena", 10000, 0.99, 50);
    add_try("live-arena", 10000, "failed", json_string("a mismatch"));
    expect("live-arena", "served", "met", 0.99);
    expect("live-arena", "latency", "missed", 50);
    add_live("live-arena", 10000, 0.98, 35);
    expect("live-arena", "latency", "met", 35);
}

Test(suite, an_overload_is_judged_against_the_peak_that_the_search_saw)
{
    add_live("live-overload", 25000, 0.3, 500);
    add_live("live-1000", 1000, 1, 5);
    expect("live-overload", "client-ticks", "not judged", NAN);
    add_live("live-largest", 8000, 1, 30);
    add_live("live-largest", 12500, 0.8, 90);
    expect("live-overload", "client-ticks", "missed", 0.75);
}

Test(suite, an_overload_that_holds_is_called_none_and_is_the_largest_count_if_it_is_that)
{
    add_live("live-largest", 24000, 1, 30);
    add_live("live-largest", 40000, 0.9, 90);
    add_live("live-twice", 50000, 0.6, 200);
    cr_assert_not(prints("no overload"));
    add_live("live-overload", 25000, 0.99, 35);
    expect("live-overload", "client-ticks", "not judged", NAN);
    expect("live-overload", "updates", "not judged", 95);
    expect("live-twice", "updates", "met", 95);
    expect("live-twice", "client-ticks", "met", 50000 * 0.6 / (40000 * 0.9));
    cr_assert(prints("no overload"));
    cr_assert(prints("**25,000 encrypted clients"));
    cr_assert(prints("With 40,000 it served 90% of the frames."));
    cr_assert_eq(search_twice(results), 50000);
}

Test(suite, the_headline_counts_the_bars_that_are_missed_or_failed)
{
    add_live("live-largest", 10000, 1, 50);
    add_live("live-arena", 10000, 1, 50);
    add_try("live-storm", 10000, "failed", json_string("a mismatch"));
    cr_assert(prints("Of 4 targets judged there, it met 2."));
}

Test(suite, a_near_miss_is_not_rounded_to_its_bar)
{
    add_cost("cost-arena", 1000, 1502000);
    cr_assert(prints("| ≤ 150 | 150.2 | **missed** |"));
}

Test(suite, a_reason_stays_text_in_its_cell)
{
    add_try("live-arena", 10000, "failed", json_string("a|b <i>\nc"));
    cr_assert(prints("| failed | a\\|b \\<i> c |\n"));
}

static void add_edge(const char *name, int clients, double origin_ns, double edge_ns,
                     double other_bytes)
{
    add_try(name, clients, "report",
            json_pack("{si si s{sf sf} si sf s{sf sf}}", "clients", clients, "actors", clients,
                      "inputs", "made_ratio", 1.0, "delivered_ratio", 1.0, "nats_bytes_per_frame",
                      40 + 25 * clients, "other_nats_bytes_per_frame", other_bytes,
                      "control_ns_per_frame", "origin", origin_ns, "edge", edge_ns));
}

Test(suite, a_million_players_follow_from_differences_between_runs)
{
    add_edge("edge-100", 100, 4e6 + 100 * 500, 3e6 + 100 * 400, 150);
    add_edge("edge-10000", 10000, 4e6 + 10000 * 500, 3e6 + 10000 * 400, 150);
    cr_assert_not(prints("A cluster's costs"));
    add_edge("edge-inputs", 10000, 9e6 + 10000 * 300, 7e6 + 5000 * 600, 150 + 5000 * 50);
    add_try("cost-100000", 100000, "report",
            json_pack("{si sf}", "ns_per_client_tick", 2410, "kbit_per_client", 144.24));
    cr_assert(prints("| changed actor | 500 | 400 | 25 |"));
    cr_assert(prints("| input | 300 | 600 | 50 |"));
    cr_assert(prints("145, each half busy, and 150 Gbit/s to the players: 10 edges with 15 each"));
    cr_assert(prints("25 MB a frame, so 6 Gbit/s to each edge and 60 to all; 12 Gbit/s of inputs"));
    cr_assert(prints("origin's control thread | 15 cores for changes, and 9 for inputs"));
    cr_assert(prints("edge's control thread | 12 cores for changes, and 1.8 for inputs"));
    cr_assert(prints("| 30 | 42,000 | 67,000 | 83,000 | 48 |"));
}

Test(suite, an_origin_pays_no_less_for_a_change_than_one_appliance)
{
    add_edge("edge-100", 100, 4e6 + 100 * 40, 3e6 + 100 * 90, 0);
    add_edge("edge-10000", 10000, 4e6 + 10000 * 40, 3e6 + 10000 * 90, 0);
    add_edge("edge-inputs", 10000, 9e6, 7e6, 5000 * 50);
    cr_assert(prints("| changed actor | 40 | 90 | 25 | the third run less the second |"));
    add_try("cost-arena", 10000, "report",
            json_pack("{si sf}", "actors", 10000, "control_ns_per_frame", 1.1e6));
    cr_assert(
        prints("| changed actor | 110 | 90 | 25 | the third run less the second; the origin"));
}

Test(suite, an_inputs_cost_is_shared_among_those_that_came)
{
    add_edge("edge-100", 100, 1e6, 1e6, 0);
    add_edge("edge-10000", 10000, 2e6, 2e6, 0);
    add_edge("edge-inputs", 10000, 2e6 + 4000 * 300, 2e6 + 2000 * 600, 2000 * 50);
    json_t *try = json_array_get(results_tries(results, "edge-inputs"), 0);
    json_object_set_new(json_object_get(try, "report"), "inputs",
                        json_pack("{sf sf}", "made_ratio", 0.8, "delivered_ratio", 0.5));
    cr_assert(prints("| input | 300 | 600 | 50 |"));
}

Test(suite, the_search_closes_in_from_above_and_from_below)
{
    for (int most = 4500; most <= 72000; most += 4500) {
        json_object_clear(json_object_get(results, "runs"));
        for (int try = 0; try <= SEARCH_TRIES; try++) {
            int clients = (int)search_next(results_tries(results, "live-largest"), 10000);
            if (!clients)
                break;
            cr_assert_lt(try, SEARCH_TRIES);
            add_live("live-largest", clients, clients <= most ? 1 : 0.9, 20);
        }
        bars_conclude(results);
        double found = results_number(results_best(results, "live-largest"), "clients");
        cr_assert(found <= most && found >= 0.9 * most, "%g for %d", found, most);
    }
}

Test(suite, a_search_in_which_nothing_held_has_no_answer)
{
    add_live("live-largest", 5000, 0.97, 20);
    json_t *thin = add_live("live-largest", 4000, 1, 20);
    json_object_set_new(json_object_get(thin, "report"), "updates_per_client_tick", json_real(84));
    bars_conclude(results);
    cr_assert_null(results_best(results, "live-largest"));
}

Test(suite, a_projection_allows_for_a_cost_that_grows_with_the_world)
{
    double tick_ns = 1e9 / PLAN_TICK_HZ;
    struct curve flat = {0}, growing = {0};
    cr_assert(isnan(curve_clients_per_core(&flat)));
    curve_add(&flat, (struct point){1000, .value = 2000});
    cr_assert_float_eq(curve_clients_per_core(&flat), tick_ns / 2000, 0.1);
    curve_add(&flat, (struct point){100, .value = 4000});
    cr_assert_float_eq(curve_clients_per_core(&flat), tick_ns / 2000, 0.1);

    for (int clients = 100000; clients >= 100; clients /= 10)
        curve_add(&growing, (struct point){clients, .value = 2.0 * clients});
    cr_assert_float_eq(curve_clients_per_core(&growing), sqrt(tick_ns / 2), 0.1);
}

#include "bench/suite/bars.h"

#include "bench/suite/search.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"met", "missed", "failed", "not judged"};
    return names[verdict];
}

/* Only the search looks for the peak, so without it any overload would pass. */
static double find_peak(const json_t *results, const struct run *own, const char *key,
                        const char **source)
{
    double peak = NAN;
    bool searched = false;
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        if (run == own || !run_is_plain_arena(run))
            continue;
        size_t index;
        const json_t *try;
        json_array_foreach (results_tries(results, run->name), index, try) {
            double figure = try_figure(try, key);
            searched |= run_is_search(run) && isfinite(figure);
            if (isfinite(figure) && !(figure <= peak)) {
                peak = figure;
                *source = run->name;
            }
        }
    }
    return searched ? peak : NAN;
}

static const json_t *start_of(const json_t *results, const char *name)
{
    return json_object_get(results_entry(results, name), "suite_started");
}

struct judgement bar_judge(const json_t *results, const struct run *run, const struct bar *bar,
                           const json_t *try)
{
    if (results_text(try, "failed"))
        return (struct judgement){BAR_FAILED, .figure = NAN};
    const char *other = bar->other;
    double base = bar->base == BASE_CLIENTS ? results_number(try, "clients")
                  : bar->base == BASE_RUN   ? try_figure(results_best(results, other), bar->key)
                  : bar->base == BASE_PEAK  ? find_peak(results, run, bar->key, &other)
                                            : 1;
    double figure = try_figure(try, bar->key) / base;
    /* A run that holds sends all that it is asked for, however far below the peak that is. */
    if (!isfinite(figure) || (bar->base == BASE_PEAK && search_holds(try)))
        return (struct judgement){BAR_UNJUDGED, .figure = NAN};
    bool met = bar->sense == AT_MOST ? figure <= bar->limit : figure >= bar->limit;
    if (met && run->is_overload && search_holds(try)) /* it shows nothing of an overload */
        return (struct judgement){BAR_UNJUDGED, .figure = figure};
    return (struct judgement){
        met ? BAR_MET : BAR_MISSED, figure,
        other && !json_equal(start_of(results, run->name), start_of(results, other))};
}

unsigned bars_unmet(const json_t *results, const struct run *run, const json_t *try)
{
    unsigned unmet = 0;
    for (const struct bar *bar = run->bars; bar < run->bars + MOST_BARS && bar->what; bar++) {
        enum verdict verdict = bar_judge(results, run, bar, try).verdict;
        unmet += verdict == BAR_MISSED || verdict == BAR_FAILED;
    }
    return unmet;
}

/* One try stands for all of a run's bars: the figures of several are never mixed. */
static bool is_better(const json_t *results, const struct run *run, const json_t *try,
                      const json_t *best)
{
    if (run_is_search(run))
        return search_holds(try) &&
               !(results_number(try, "clients") <= results_number(best, "clients"));
    if (!best || try_trouble(try) || try_trouble(best))
        return !best || !try_trouble(try);
    unsigned unmet = bars_unmet(results, run, try), least = bars_unmet(results, run, best);
    if (unmet != least && !run_is_base(run))
        return unmet < least;
    if (run->program == PROGRAM_LIVE)
        return try_figure(try, "served_ratio") > try_figure(best, "served_ratio");
    const char *cost = run->program == PROGRAM_SDK ? "poll_ns_per_actor" : "ns_per_client_tick";
    return try_figure(try, cost) < try_figure(best, cost);
}

static void choose_best(json_t *results, const struct run *run)
{
    json_t *entry = results_entry(results, run->name);
    const json_t *try, *best = NULL;
    size_t index;
    json_object_del(entry, "best");
    json_array_foreach (results_tries(results, run->name), index, try) {
        if (!is_better(results, run, try, best))
            continue;
        best = try;
        json_object_set_new(entry, "best", json_integer((json_int_t)index));
    }
}

void bars_conclude(json_t *results)
{
    json_t *list = json_array();
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        choose_best(results, run);
        for (const struct bar *bar = run->bars; bar < run->bars + MOST_BARS && bar->what; bar++) {
            struct judgement judged =
                bar_judge(results, run, bar, results_best(results, run->name));
            json_array_append_new(
                list, json_pack("{ss ss sf so? ss sb}", "run", run->name, "what", bar->what,
                                bar->sense == AT_MOST ? "at_most" : "at_least", bar->limit,
                                "figure", json_real(judged.figure), "verdict",
                                verdict_name(judged.verdict), "apart", judged.apart));
        }
    }
    json_object_set_new(results, "bars", list);
}

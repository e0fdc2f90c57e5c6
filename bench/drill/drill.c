#include "bench/drill/drill.h"

#include <stdlib.h>

#include "bench/drill/blows.h"
#include "bench/host.h"

static const struct span {
    const char *key;
    enum moment from, to;
} spans[] = {
    {"kill_to_restored_ms", MOMENT_KILL, MOMENT_RESTORED},
    {"restart_to_restored_ms", MOMENT_RESTART, MOMENT_RESTORED},
    {"kill_to_exact_ms", MOMENT_KILL, MOMENT_EXACT},
    {"restart_to_exact_ms", MOMENT_RESTART, MOMENT_EXACT},
    {"kill_to_noticed_ms", MOMENT_KILL, MOMENT_NOTICED},
    {"noticed_to_exact_ms", MOMENT_NOTICED, MOMENT_EXACT},
    {"restart_to_serving_ms", MOMENT_RESTART, MOMENT_SERVING},
};

struct run {
    struct director director;
    const struct options *options;
    struct {
        uint32_t count;
        uint64_t total_us, most_us;
    } times[COUNT_OF(spans)];
};

static bool is_caught_up(const struct cast *cast)
{
    return cast->ledger->crowd.caught_up;
}

static bool is_settled(const struct cast *cast)
{
    return cast->ledger->crowd.settled;
}

static void note_times(struct run *run, const uint64_t at_us[MOMENT_COUNT])
{
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        uint64_t from_us = at_us[spans[i].from], to_us = at_us[spans[i].to];
        if (from_us < at_us[MOMENT_KILL] || to_us <= from_us)
            continue;
        run->times[i].count++;
        run->times[i].total_us += to_us - from_us;
        run->times[i].most_us = max_u64(run->times[i].most_us, to_us - from_us);
    }
}

/* The times of several kinds of blow would mean nothing together. */
static bool play_round(struct run *run, struct throng_error *error)
{
    struct director *director = &run->director;
    const struct ledger *ledger = director->cast.ledger;
    bool in_turn = run->options->drill == DRILL_CLUSTER;
    enum drill first = in_turn ? DRILL_EDGE : run->options->drill;
    for (enum drill blow = first; blow <= (in_turn ? DRILL_FREEZE : first) && !ledger->crowd.flawed;
         blow++) {
        report_progress(drill_name(blow));
        if (!blow_deal(director, blow, error))
            return FAIL_WITHIN(error, "round %u, %s", director->rounds + 1, drill_name(blow));
    }
    director->rounds++;
    if (!in_turn && !ledger->crowd.flawed)
        note_times(run, director->at_us);
    return true;
}

/* If the clients do not come to be exact, it is their judge that says what is wrong. */
static bool settle(struct run *run, struct throng_error *error)
{
    struct cast *cast = &run->director.cast;
    if (cast->ledger->crowd.flawed)
        return true;
    cast->ledger->director.act = ACT_SETTLE;
    uint64_t items_us = run->options->fault == FAULT_STALE ? PLANTED_PATIENCE_US : CAST_PATIENCE_US;
    return (cast_await(cast, is_caught_up, CAST_PATIENCE_US, "the last step", error) &&
            cast_await(cast, is_settled, items_us, "the last items", error)) ||
           (error->status == THRONG_LIMIT && cast->ledger->last_step);
}

static void report_times(const struct run *run, json_t *report)
{
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        if (!run->times[i].count)
            continue;
        json_t *group = report_group(report, spans[i].key);
        report_real(group, "mean", ratio(run->times[i].total_us, run->times[i].count) / US_PER_MS,
                    0);
        report_real(group, "most", ratio(run->times[i].most_us, US_PER_MS), 0);
    }
}

static void report_cluster(const struct director *director, json_t *report)
{
    report_count(report, "edges", director->cast.site.count - 1);
    report_count(report, "twins_denied", director->cast.ledger->crowd.twins_denied);
    report_count(report, "gaps", director->gaps);
    report_count(report, "slow_consumers", director->slow_consumers);
}

static json_t *make_report(const struct run *run)
{
    const struct ledger_crowd *crowd = &run->director.cast.ledger->crowd;
    json_t *report = report_heading(run->options, drill_name(run->options->drill));
    report_count(report, "clients", run->options->clients);
    report_count(report, "kills", run->director.rounds);
    report_count(report, "second_kills", run->director.second_kills);
    report_count(report, "kills_holding_calls", run->director.kills_holding_calls);
    report_count(report, "rejoins", crowd->rejoins);
    if (run->options->drill == DRILL_APPLIANCE)
        report_count(report, "timeout_s", DRILL_TIMEOUT_S);
    report_times(run, report);
    report_count(report, "calls_made", crowd->calls_made);
    report_count(report, "calls_cut_off", crowd->calls_cut_off);
    report_count(report, "owner_calls", crowd->owner_calls);
    report_count(report, "packets_lost", crowd->packets_lost);
    if (run->options->simulations > 1)
        report_count(report, "hand_overs", run->director.cast.ledger->hand_overs);
    if (run->options->edges)
        report_cluster(&run->director, report);
    report_count(report, "views_checked", crowd->views_checked);
    report_count(report, "verified_clients", crowd->verified);

    uint64_t mismatches = 0;
    json_t *kinds = report_group(report, "mismatches_by_kind");
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
        report_count(kinds, flaw_name(flaw), crowd->flaws[flaw]);
        mismatches += crowd->flaws[flaw];
    }
    report_count(report, "mismatches", mismatches);
    return report;
}

bool drill_run(struct options *options, json_t **report, struct throng_error *error)
{
    struct run *run = host_allocate(1, sizeof *run);
    run->options = options;
    run->director.dice = dice_from_seed(options->seed, DICE_KILLS);
    report_progress("Connecting");
    bool good = cast_start(&run->director.cast, options, error) &&
                director_await_exact(&run->director, error);
    const struct ledger *ledger = run->director.cast.ledger;
    while (good && run->director.rounds < options->kills && !ledger->crowd.flawed)
        good = play_round(run, error);
    good = good && settle(run, error) && cast_judge(&run->director.cast, error);
    if (good) {
        *report = make_report(run);
        good = !ledger->crowd.flawed || FAIL(error, THRONG_CONFLICT, "the drill failed; first %s",
                                             ledger->crowd.first_flaw.message);
    }
    if (!good && options->edges)
        site_show_logs(&run->director.cast.site);
    good = cast_stop(&run->director.cast, good ? error : NULL) && good;
    free(run);
    return good;
}

#include "bench/report.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "control/admin/json.h"

enum {
    REPORT_VERSION = 1,
    KEY_COLUMNS = 27,
};

void report_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, exact_uint(count));
}

void report_real(json_t *object, const char *key, double real, int decimals)
{
    double scale = pow(10, decimals);
    json_object_set_new(object, key, exact_real(round(real * scale) / scale));
}

json_t *report_group(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *report_heading(const struct options *options, const char *workload)
{
    json_t *report = json_pack("{si ss ss}", "version", REPORT_VERSION, "mode",
                               mode_name(options->mode), "workload", workload);
    report_count(report, "seed", options->seed);
    return report;
}

json_t *report_start(const struct options *options, const struct tally *last,
                     const struct counts *from, const struct counts *to)
{
    json_t *report = report_heading(options, options->workload->name);
    report_count(report, "shards", options->shards);
    report_count(report, "tick_hz", options->tick_hz);
    report_count(report, "actors", scene_actors(&options->scene));
    report_count(report, "clients", last->connected);
    report_updates(report, from, to);
    return report;
}

void report_updates(json_t *report, const struct counts *from, const struct counts *to)
{
    double updates = counts_between(from, to, COUNTER_UPDATES);
    report_real(report, "updates_per_client_tick",
                ratio(updates, counts_between(from, to, COUNTER_CLIENT_TICKS)), 1);
    report_real(report, "payload_bytes_per_update",
                ratio(counts_between(from, to, COUNTER_PAYLOAD_BYTES), updates), 2);
}

void report_strain(json_t *report, const struct counts *from, const struct counts *to)
{
    report_count(report, "packets_lost", counts_between(from, to, COUNTER_PACKETS_LOST));
    report_count(report, "slowdowns", counts_between(from, to, COUNTER_SLOWDOWNS));
    report_real(report, "saturated_ratio",
                ratio(counts_between(from, to, COUNTER_SATURATED),
                      counts_between(from, to, COUNTER_CLIENT_TICKS)),
                4);
}

void report_paces(json_t *report, const struct tally *tally)
{
    report_real(report, "nearest_hz", tally->paces.nearest_hz, 2);
    report_real(report, "mean_nearest_hz", tally->paces.mean_nearest_hz, 2);
    report_real(report, "slowest_hz", tally->paces.slowest_hz, 3);
}

bool report_finish(json_t *report, const struct tally *last, struct throng_error *error)
{
    const struct findings *findings = &last->findings;
    uint64_t mismatches = findings_mismatches(findings);
    report_count(report, "verified_clients", last->verified);
    report_count(report, "updates_checked", findings->sightings);
    report_count(report, "items_checked", findings->items);
    json_t *messages = report_group(report, "messages_checked");
    report_count(messages, "server_calls", last->messages[LANE_SERVER_CALLS]);
    report_count(messages, "owner_calls", last->messages[LANE_OWNER_CALLS]);
    report_count(messages, "inputs", last->messages[LANE_INPUTS]);
    report_count(report, "inputs_lost", last->inputs_lost);
    report_count(report, "audits", findings->audits);
    report_count(report, "audits_widened", findings->audits_widened);
    report_count(report, "mismatches", mismatches);
    json_t *kinds = report_group(report, "mismatches_by_kind");
    for (enum mismatch kind = 0; kind < MISMATCH_COUNT; kind++)
        report_count(kinds, mismatch_name(kind), findings->mismatches[kind]);

    if (mismatches)
        return FAIL(error, THRONG_CONFLICT,
                    "the replicas differ from the simulation's record %" PRIu64 " times; first %s",
                    mismatches, findings->first.message);
    if (findings->unjudged)
        return FAIL(error, THRONG_LIMIT,
                    "%" PRIu64 " updates came more than %d s late, too late to be checked",
                    findings->unjudged, RECORD_SECONDS);
    return tally_is_whole(last, error);
}

static void print_value(json_t *value)
{
    if (json_is_string(value))
        fputs(json_string_value(value), stdout);
    else
        write_json(stdout, value);
}

static void print_group(json_t *group)
{
    const char *key, *separator = "";
    json_t *value;
    json_object_foreach (group, key, value) {
        printf("%s%s ", separator, key);
        print_value(value);
        separator = ", ";
    }
}

void report_print(json_t *report, bool as_json)
{
    if (as_json) {
        write_json(stdout, report);
        putchar('\n');
        return;
    }
    const char *key;
    json_t *value;
    json_object_foreach (report, key, value) {
        if (strcmp(key, "version") == 0)
            continue;
        printf("%-*s", KEY_COLUMNS, key);
        if (json_is_object(value))
            print_group(value);
        else
            print_value(value);
        putchar('\n');
    }
}

bool report_flush(struct throng_error *error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL(error, THRONG_IO, "cannot write to standard output: %s", strerror(errno));
}

void report_progress(const char *news)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s...\n", news);
}

#include "bench/live/demo.h"

#include <stdlib.h>
#include <unistd.h>

#include "bench/grouped.h"
#include "bench/live/live.h"

#define KEEPS_UP 0.97 /* of the frames: three seconds' ends can hide one in ninety */
#define HEADROOM 0.8
#define LEAST_SHARE 0.5 /* an overloaded shard serves fewer than it could hold */

enum {
    BAR_COLUMNS = 30,
    TRIAL_SECONDS = 3, /* after which a count that the user did not choose may be given up */
    MOST_TRIES = 4,
    CLIENTS_STEP = 100,
};

/* All empty for a pipe. */
struct style {
    const char *bold, *faint, *good, *bad, *plain, *erase_line;
};

struct demo {
    const struct options *options;
    struct style style;
    bool terminal;
    bool may_shrink;
    char page[sizeof "http:///" + ADDRESS_TEXT_BYTES]; /* empty until throngd has said */
    uint64_t mismatches;
    double served_sum;
    uint32_t fewer; /* the clients to start again with, or 0 */
};

/* On a terminal, a line that the next one replaces. */
static void show_bar(const struct demo *demo, const char *label, double share)
{
    if (!demo->terminal)
        return;
    printf("%s%s%-11s[", demo->style.erase_line, demo->style.faint, label);
    for (int column = 0; column < BAR_COLUMNS; column++)
        putchar(column < share * BAR_COLUMNS ? '#' : '.');
    printf("]%s", demo->style.plain);
}

static void show_page(struct demo *demo)
{
    char address[ADDRESS_TEXT_BYTES];
    snprintf(demo->page, sizeof demo->page, "http://%s/",
             address_format(&demo->options->http, address));
    printf("Watch it live at %s%s%s  %s\n", demo->style.bold, demo->page, demo->style.plain,
           demo->options->keep_running ? "Ctrl-C ends it." : "--keep-running leaves time to look.");
}

/* The table scrolls, so on a terminal the line under it keeps the page's address in sight. */
static void show_progress(const struct demo *demo, uint32_t second)
{
    const struct options *options = demo->options;
    if (!options->keep_running)
        show_bar(demo, second < options->seconds ? "running" : "settling",
                 second / options->seconds);
    if (demo->terminal)
        printf("  %s", demo->page);
}

static bool on_joining(void *context, const struct tally *tally, struct throng_error *error)
{
    struct demo *demo = context;
    if (!*demo->page)
        show_page(demo);
    show_bar(demo, "connecting", ratio(tally->synced, demo->options->clients));
    if (tally->synced == demo->options->clients)
        printf("%sAll have shaken hands. %s of them keep replicas, which are checked as they "
               "change.\n\n%s%6s %8s %7s %10s %7s %13s %8s %11s %10s%s\n",
               demo->style.erase_line, GROUPED(tally->full), demo->style.bold, "second", "clients",
               "served", "updates/s", "Mbit/s", "p50/p99 ms", "CPU", "checked", "mismatches",
               demo->style.plain);
    return report_flush(error);
}

/* A demo that stutters shows nothing. One with a mismatch goes on, so that it fails with it. */
static bool keeps_up(struct demo *demo, uint32_t second, const struct figures *figures,
                     uint64_t mismatches, struct throng_error *error)
{
    demo->served_sum += figures->served_ratio;
    double served = demo->served_sum / second;
    if (!demo->may_shrink || second != TRIAL_SECONDS || served >= KEEPS_UP || mismatches)
        return true;
    double fewer = demo->options->clients * fmax(served * HEADROOM, LEAST_SHARE);
    demo->fewer = (uint32_t)ceil(fewer / CLIENTS_STEP) * CLIENTS_STEP;
    printf("%s\nThis machine runs the simulation and all the clients too, and it served %.0f%% of "
           "the frames.\nStarting again with %s players. --clients N keeps to one count.\n\n",
           demo->style.erase_line, 100 * served, GROUPED(demo->fewer));
    return FAIL(error, THRONG_LIMIT, "this machine does not hold so many clients");
}

static bool on_second(void *context, uint32_t second, const struct figures *figures,
                      const struct sample *sample, struct throng_error *error)
{
    struct demo *demo = context;
    const struct tally *tally = &sample->swarm.tally;
    const struct style *style = &demo->style;
    uint64_t mismatches = findings_mismatches(&tally->findings);
    char latency[GROUPED_BYTES];
    snprintf(latency, sizeof latency, "%.1f/%.1f", figures->p50_ms, figures->p99_ms);
    printf("%s%6u %8s %6.1f%% %8.2f M %7s %13s %7.0f%% %11s %s%10s%s\n", style->erase_line, second,
           GROUPED(tally->connected), 100 * figures->served_ratio, figures->updates_per_s / 1e6,
           GROUPED(figures->kbit_per_client * demo->options->clients / 1e3), latency,
           100 * figures->cpu_share[PROCESS_APPLIANCE], GROUPED(tally->findings.sightings),
           mismatches ? style->bad : style->good, GROUPED(mismatches), style->plain);
    demo->mismatches = mismatches;
    show_progress(demo, second);
    return report_flush(error) && keeps_up(demo, second, figures, mismatches, error);
}

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void summarise(const struct demo *demo, const json_t *report, bool good)
{
    const struct style *style = &demo->style;
    const json_t *latency = json_object_get(report, "latency_ms");
    const json_t *cpu = json_object_get(report, "cpu_share");
    printf("\n%sSummary%s\n", style->bold, style->plain);
    printf("  served      %.1f%% of the frames, to %s clients at %u Hz\n",
           100 * number(report, "served_ratio"), GROUPED(number(report, "clients")),
           demo->options->tick_hz);
    printf("  each frame  %.1f actors a client at %.2f bytes each, %.0f kbit/s on the wire\n",
           number(report, "updates_per_client_tick"), number(report, "payload_bytes_per_update"),
           number(report, "kbit_per_client"));
    printf("  latency     %.1f ms from commit to client, and %.1f ms at p99\n",
           number(latency, "p50"), number(latency, "p99"));
    printf("  CPU         throngd %.0f%% of a core, simulation %.0f%%, swarm %.0f%%\n",
           100 * number(cpu, "appliance"), 100 * number(cpu, "simulation"),
           100 * number(cpu, "swarm"));
    printf("  bottleneck  %s\n", json_string_value(json_object_get(report, "bottleneck")));
    printf("  replicas    %s%s clients verified, %s updates checked, %s mismatches%s\n",
           good ? style->good : style->bad, GROUPED(number(report, "verified_clients")),
           GROUPED(number(report, "updates_checked")), GROUPED(number(report, "mismatches")),
           style->plain);
}

static bool play(struct demo *demo, struct options *options, struct throng_error *error)
{
    const struct style *style = &demo->style;
    printf("%sThrong: %s players, all moving, each seeing about 100 others, at %u Hz.%s\n"
           "One throngd sends to them over %s%s, encrypted. CPU is its share of one core.\n",
           style->bold, GROUPED(options->clients), options->tick_hz, style->plain,
           options->port == PORT_SOCKET ? "" : "DPDK's ",
           options->port == PORT_SOCKET ? "kernel sockets" : port_name(options->port));
    json_t *report = NULL;
    bool good = report_flush(error) &&
                live_run(options, &(struct audience){on_joining, on_second, demo}, &report, error);
    fputs(style->erase_line, stdout);
    if (report)
        summarise(demo, report, good);
    json_decref(report);
    /* A signal is how one that keeps running is meant to end. */
    if (!good && options->keep_running && !signals_are_quiet(NULL))
        return !demo->mismatches ||
               FAIL(error, THRONG_CONFLICT, "there were %s mismatches", GROUPED(demo->mismatches));
    return good;
}

bool demo_run(struct options *options, struct throng_error *error)
{
    const char *term = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    struct demo demo = {options,
                        {"", "", "", "", "", ""},
                        .terminal = isatty(STDOUT_FILENO) && term && strcmp(term, "dumb") != 0};
    if (demo.terminal && !(no_colour && *no_colour))
        demo.style = (struct style){"\033[1m", "\033[2m", "\033[32m", "\033[31m", "\033[0m", ""};
    if (demo.terminal)
        demo.style.erase_line = "\r\033[K";

    for (int try = 1;; try++) {
        demo.may_shrink = !options->clients_given && try < MOST_TRIES;
        demo.served_sum = demo.fewer = 0;
        *demo.page = 0;
        bool good = play(&demo, options, error);
        if (!demo.fewer)
            return good;
        options->clients = demo.fewer;
        options->scene = options->workload->scene(options->clients);
    }
}

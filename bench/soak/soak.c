#include "bench/soak/soak.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>

#include "bench/live/live.h"

/* ASan reserves terabytes, and keeps what is freed. It looks for leaks itself, at each exit. */
#ifdef __SANITIZE_ADDRESS__
#define SANITIZED true
#else
#define SANITIZED false
#endif

enum {
    MIB = 1 << 20,
    WARM_UP_ONE_IN = 3,
    ROWS = 30, /* of progress */
};

static const struct {
    const char *key, *name;
} processes[PROCESS_COUNT] = {
    [PROCESS_APPLIANCE] = {"appliance", "throngd"},
    [PROCESS_SIMULATION] = {"simulation", "the simulation"},
    [PROCESS_SWARM] = {"swarm", "the swarm"},
};

struct soak {
    const struct options *options;
    uint32_t warm_up_s, row_s;
    uint64_t warm_bytes[PROCESS_COUNT], end_bytes[PROCESS_COUNT], peak_bytes[PROCESS_COUNT];
    uint64_t mismatches;
};

static uint64_t cap_bytes(const struct options *options)
{
    return (uint64_t)options->memory_mib * MIB;
}

/* The three processes inherit it. Beyond it, malloc() and a private mmap() fail. */
static bool impose_cap(const struct options *options, struct throng_error *error)
{
    struct rlimit cap = {cap_bytes(options), cap_bytes(options)};
    return SANITIZED || setrlimit(RLIMIT_DATA, &cap) == 0 ||
           FAIL(error, THRONG_LIMIT, "cannot cap memory at %u MiB: %s; see 'ulimit -Hd'",
                options->memory_mib, strerror(errno));
}

static void show_progress(struct soak *soak, uint32_t second, const struct sample *sample)
{
    const struct findings *findings = &sample->swarm.tally.findings;
    const char *workload = soak->options->workload->name;
    if (!soak->mismatches && findings_mismatches(findings))
        fprintf(stderr, "%s at %u s: %s\n", workload, second, findings->first.message);
    soak->mismatches = findings_mismatches(findings);
    if (second % soak->row_s)
        return;
    const uint64_t *bytes = sample->resident_bytes;
    fprintf(stderr,
            "%-6s %5u s  throngd %.2f MiB, simulation %.2f, swarm %.2f; %" PRIu64 " mismatches%s\n",
            workload, second, (double)bytes[PROCESS_APPLIANCE] / MIB,
            (double)bytes[PROCESS_SIMULATION] / MIB, (double)bytes[PROCESS_SWARM] / MIB,
            soak->mismatches, second <= soak->warm_up_s ? "; warming up" : "");
}

static bool on_second(void *context, uint32_t second, const struct figures *figures,
                      const struct sample *sample, struct throng_error *error)
{
    (void)figures;
    struct soak *soak = context;
    show_progress(soak, second, sample);
    for (enum process process = 0; process < PROCESS_COUNT; process++) {
        uint64_t bytes = sample->resident_bytes[process];
        if (!bytes)
            return FAIL(error, THRONG_IO, "cannot read the memory of %s in /proc",
                        processes[process].name);
        /* The kernel's limit leaves out shared memory. */
        if (bytes > cap_bytes(soak->options))
            return FAIL(error, THRONG_LIMIT, "%s has %.1f MiB, and the cap is %u MiB",
                        processes[process].name, (double)bytes / MIB, soak->options->memory_mib);
        if (second == soak->warm_up_s)
            soak->warm_bytes[process] = bytes;
        soak->end_bytes[process] = bytes;
        soak->peak_bytes[process] = max_u64(soak->peak_bytes[process], bytes);
    }
    return true;
}

static bool judges_growth(const struct options *options)
{
    return !SANITIZED || options->growth_given;
}

static void report_memory(const struct soak *soak, json_t *report)
{
    report_count(report, "memory_cap_bytes", cap_bytes(soak->options));
    if (judges_growth(soak->options))
        report_count(report, "growth_limit_bytes", (uint64_t)soak->options->growth_mib * MIB);
    report_count(report, "warm_up_s", soak->warm_up_s);
    json_t *warm = report_group(report, "warm_bytes"), *end = report_group(report, "end_bytes");
    json_t *peak = report_group(report, "peak_bytes");
    for (enum process process = 0; process < PROCESS_COUNT; process++) {
        report_count(warm, processes[process].key, soak->warm_bytes[process]);
        report_count(end, processes[process].key, soak->end_bytes[process]);
        report_count(peak, processes[process].key, soak->peak_bytes[process]);
    }
}

static bool is_flat(const struct soak *soak, struct throng_error *error)
{
    const struct options *options = soak->options;
    for (enum process process = 0; process < PROCESS_COUNT && judges_growth(options); process++) {
        double mib = ((double)soak->end_bytes[process] - (double)soak->warm_bytes[process]) / MIB;
        if (mib > options->growth_mib)
            return FAIL(error, THRONG_CONFLICT,
                        "%s grew by %.2f MiB after the warm-up of %u s, and may grow by %u MiB",
                        processes[process].name, mib, soak->warm_up_s, options->growth_mib);
    }
    return true;
}

bool soak_run(struct options *options, json_t **report, struct throng_error *error)
{
    struct soak soak = {options, .warm_up_s = (uint32_t)ceil(options->seconds / WARM_UP_ONE_IN),
                        .row_s = (uint32_t)ceil(options->seconds / ROWS)};
    struct audience audience = {.second = on_second, .context = &soak};
    bool good = impose_cap(options, error) && live_run(options, &audience, report, error);
    if (*report)
        report_memory(&soak, *report);
    return good && is_flat(&soak, error) &&
           (json_object_get(*report, "mbufs_lost") ||
            FAIL(error, THRONG_IO, "throngd did not count its mbufs as it ended"));
}

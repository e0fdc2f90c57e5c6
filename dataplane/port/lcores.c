#include "dataplane/port/lcores.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>

#include <rte_config.h>

/* The thread's own set cannot tell: it lacks isolated CPUs, which are the best for a shard. */
static bool cpu_is_usable(uint32_t cpu, const cpu_set_t *own)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0 &&
           sched_setaffinity(0, sizeof *own, own) == 0;
}

static bool keep_to_spare_cpus(const struct eal_options *options, cpu_set_t *spare,
                               struct throng_error *error)
{
    cpu_set_t own;
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        return FAIL(error, THRONG_IO, "cannot read the set of CPUs: %s", strerror(errno));
    *spare = own;
    for (uint32_t i = 0; options->cpus && i < options->lcore_count; i++) {
        if (!cpu_is_usable(options->cpus[i], &own))
            return FAIL(error, THRONG_INVALID,
                        "CPU %u is absent, offline or outside this process's cpuset: pick another",
                        options->cpus[i]);
        CPU_CLR(options->cpus[i], spare);
    }
    if (!CPU_COUNT(spare))
        *spare = own;
    if (sched_setaffinity(0, sizeof *spare, spare) != 0)
        return FAIL(error, THRONG_IO, "cannot narrow the set of CPUs: %s", strerror(errno));
    return true;
}

static void print_map(FILE *out, const struct eal_options *options, const cpu_set_t *spare)
{
    fprintf(out, "--lcores=(0-%u)@", options->cpus ? 0 : options->lcore_count);
    char separator = '(';
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, spare)) {
            fprintf(out, "%c%u", separator, cpu);
            separator = ',';
        }
    }
    fputc(')', out);
    for (uint32_t i = 0; options->cpus && i < options->lcore_count; i++)
        fprintf(out, ",%u@%u", i + 1, options->cpus[i]);
}

char *lcores_place(const struct eal_options *options, struct throng_error *error)
{
    if (options->lcore_count >= RTE_MAX_LCORE) {
        error_set(error, THRONG_LIMIT, "this build of DPDK runs at most %d shards, not %u",
                  RTE_MAX_LCORE - 1, options->lcore_count);
        return NULL;
    }
    cpu_set_t spare;
    if (!keep_to_spare_cpus(options, &spare, error))
        return NULL;

    char *map = NULL;
    size_t size;
    FILE *out = open_memstream(&map, &size);
    if (out) {
        print_map(out, options, &spare);
        fclose(out);
    }
    if (!map)
        error_set(error, THRONG_NO_MEMORY, "out of memory");
    return map;
}

/* What the benchmark asks of the machine: memory, clocks and CPUs. */
#pragma once

#include <time.h>

#include "protocol/base/common.h"
#include "protocol/bounds.h"

enum {
    NS_PER_US = 1000,
    NS_PER_S = 1000000000,
};

/* Returns `memory`. NULL ends the program with a message: no run can go on without its memory. */
void *host_must(void *memory);

/* Zeroed, aligned to a cache line, and with its pages in place: huge ones if it is large. For
 * free(). */
void *host_allocate(size_t count, size_t item_bytes);

/* As printf() would write it. For free(). */
__attribute__((format(printf, 1, 2))) char *host_format(const char *format, ...);

/* Zeroed, and shared with the processes that are forked afterwards. */
void *host_share(size_t bytes);
void host_unshare(void *memory, size_t bytes);

/* 0 if the clock is gone, as is that of a process that has ended. */
uint64_t host_clock_ns(clockid_t clock);

static inline uint64_t host_now_us(void)
{
    return host_clock_ns(CLOCK_MONOTONIC) / NS_PER_US;
}

static inline uint64_t host_thread_cpu_ns(void)
{
    return host_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* A signal may cut it short. */
void host_sleep_us(uint64_t duration_us);

/* The path of a file, given from this program's directory. For free(). */
char *host_beside_program(const char *name);

/* Picks a CPU for each shard. False if that would leave this thread none for the rest. */
bool host_pick_cpus(uint32_t shards, uint32_t cpus[MAX_SHARDS]);

/* Keeps this thread, and the processes that it forks, off those CPUs. */
void host_avoid_cpus(uint32_t shards, const uint32_t *cpus);

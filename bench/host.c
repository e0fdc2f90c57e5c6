#include "bench/host.h"

#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

void *host_must(void *memory)
{
    if (memory)
        return memory;
    fputs("throng-bench: out of memory; try fewer --clients\n", stderr);
    exit(EXIT_FAILURE);
}

void *host_allocate(size_t count, size_t item_bytes)
{
    size_t bytes = round_up(count * item_bytes + 1, CACHE_LINE_BYTES);
    if (bytes < HUGE_PAGE_BYTES)
        return memset(host_must(aligned_alloc(CACHE_LINE_BYTES, bytes)), 0, bytes);
    bytes = round_up(bytes, HUGE_PAGE_BYTES);
    void *memory = host_must(aligned_alloc(HUGE_PAGE_BYTES, bytes));
    madvise(memory, bytes, MADV_HUGEPAGE); /* only advice */
    return memset(memory, 0, bytes);
}

char *host_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return host_must(size < 0 ? NULL : text);
}

void *host_share(size_t bytes)
{
    /* Populated, so that finding its pages is no part of a measurement. */
    void *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return host_must(memory == MAP_FAILED ? NULL : memory);
}

void host_unshare(void *memory, size_t bytes)
{
    munmap(memory, bytes);
}

uint64_t host_clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

void host_sleep_us(uint64_t duration_us)
{
    struct timespec duration = {(time_t)(duration_us / US_PER_S),
                                (long)(duration_us % US_PER_S * NS_PER_US)};
    nanosleep(&duration, NULL);
}

char *host_beside_program(const char *name)
{
    char self[PATH_MAX] = "";
    bool known = readlink("/proc/self/exe", self, sizeof self - 1) > 0;
    return host_format("%s/%s", known ? dirname(self) : "/proc/self", name);
}

bool host_pick_cpus(uint32_t shards, uint32_t cpus[MAX_SHARDS])
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) <= (int)shards)
        return false;
    /* From the top: the first CPUs take most of the machine's interrupts. */
    for (uint32_t cpu = CPU_SETSIZE - 1, picked = 0; picked < shards; cpu--)
        if (CPU_ISSET(cpu, &allowed))
            cpus[picked++] = cpu;
    return true;
}

void host_avoid_cpus(uint32_t shards, const uint32_t *cpus)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    for (uint32_t i = 0; i < shards; i++)
        CPU_CLR(cpus[i], &allowed);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

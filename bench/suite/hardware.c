#include "bench/suite/hardware.h"

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <rte_version.h>

#include "bench/host.h"

#define CPUINFO "/proc/cpuinfo"

/* The value of the first line "KEY : VALUE" or KEY="VALUE", for free(). Else "unknown". */
static char *look_up(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    char *line = NULL, *found = NULL;
    for (size_t capacity; file && !found && getline(&line, &capacity, file) > 0;) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *value = line + strlen(key) + strspn(line + strlen(key), " \t");
        if (*value != ':' && *value != '=')
            continue;
        value += strspn(value, ":= \"");
        found = host_format("%.*s", (int)strcspn(value, "\"\n"), value);
    }
    free(line);
    if (file)
        fclose(file);
    return found ?: host_format("unknown");
}

/* A hypervisor may give every generation the same name. The numbers tell them apart. */
static json_t *name_cpu(void)
{
    char *name = look_up(CPUINFO, "model name"), *family = look_up(CPUINFO, "cpu family");
    char *model = look_up(CPUINFO, "model");
    json_t *cpu = json_sprintf("%s (family %s, model %s)", name, family, model);
    free(name);
    free(family);
    free(model);
    return cpu;
}

json_t *hardware_describe(void)
{
    cpu_set_t allowed = {0};
    struct utsname system = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    uname(&system);
    char *flags = look_up(CPUINFO, "flags"), *os = look_up("/etc/os-release", "PRETTY_NAME");
    json_t *hardware =
        json_pack("{so si sb sI ss ss ss}", "cpu", name_cpu(), "cpus", CPU_COUNT(&allowed),
                  "virtual", strstr(flags, "hypervisor") != NULL, "memory_bytes",
                  (json_int_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), "os", os, "kernel",
                  system.release, "dpdk", rte_version());
    free(flags);
    free(os);
    return host_must(hardware);
}

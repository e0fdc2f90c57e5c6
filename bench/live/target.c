#include "bench/live/target.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/host.h"
#include "bench/live/veth.h"
#include "bench/swarm/lan.h"
#include "control/admin/client.h"
#include "control/daemon/config.h"
#include "protocol/traits.h"

#define DAEMON "throngd"
#define KEY_NAME "key"
#define LOG_NAME "throngd.log"

enum {
    START_PATIENCE_US = 60 * US_PER_S,
    START_POLL_MS = 20,
    MAX_WORDS = 24,
    SOAK_TOKEN_LIFE_S = 60,   /* so that the table of spent ones is full within the warm-up */
    CLUSTER_PATIENCE_S = 120, /* no stall of a busy machine parts an edge */
    DRILL_CALLS_PER_HZ = 2,   /* what a client is sent while the swarm stalls for 8 s */
    SHORT_DIR_BYTES = 60,     /* leaves room in a socket's address for the rest of its path */
};

/* The run's own throngd ----------------------------------------------------------------------- */

struct launch {
    const struct target *target;
    char *words[MAX_WORDS];
    size_t count;
};

__attribute__((format(printf, 2, 3))) static void add(struct launch *launch, const char *format,
                                                      ...)
{
    assert(launch->count + 1 < MAX_WORDS);
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&launch->words[launch->count++], format, arguments) < 0)
        host_must(NULL);
    va_end(arguments);
}

static int open_in(const struct target *target, const char *name, int flags)
{
    int directory = open(target->run_dir, O_PATH | O_CLOEXEC);
    int fd = openat(directory, name, flags | O_CLOEXEC, 0600);
    close(directory);
    return fd;
}

static bool make_files(struct target *target, struct throng_error *error)
{
    const char *temporary = getenv("TMPDIR");
    /* A comma would end the memif socket's path, which is one of the device's arguments. */
    if (!temporary || *temporary != '/' || strlen(temporary) > SHORT_DIR_BYTES ||
        strpbrk(temporary, ",=[]"))
        temporary = "/tmp";
    snprintf(target->run_dir, sizeof target->run_dir, "%s/throng-bench.XXXXXX", temporary);
    target->own_dir = mkdtemp(target->run_dir);
    if (!target->own_dir)
        return FAIL(error, THRONG_IO, "cannot make a directory in %s: %s", temporary,
                    strerror(errno));

    struct random random = random_from_system();
    if (!target->place)
        random_fill(&random, target->realm.key, KEY_BYTES);
    char hex[2 * KEY_BYTES + 1];
    sodium_bin2hex(hex, sizeof hex, target->realm.key, KEY_BYTES);
    int fd = open_in(target, KEY_NAME, O_WRONLY | O_CREAT);
    bool written = (fd >= 0 && dprintf(fd, "%s\n", hex) > 0) ||
                   FAIL(error, THRONG_IO, "cannot write in %s: %s", temporary, strerror(errno));
    if (fd >= 0)
        close(fd);
    return written;
}

/* Beside this program when installed, where the build has it, or else on the PATH. */
static void add_program(struct launch *launch)
{
    static const char *const places[] = {DAEMON, "../control/daemon/" DAEMON};
    for (size_t i = 0; i < COUNT_OF(places) && !launch->count; i++) {
        char *path = host_beside_program(places[i]);
        if (access(path, X_OK) == 0)
            add(launch, "%s", path);
        free(path);
    }
    if (!launch->count)
        add(launch, DAEMON);
}

static void add_flags(struct launch *launch, const struct options *options)
{
    const char *run_dir = launch->target->run_dir;
    add(launch, "--dev");
    add(launch, "--key-file=%s/" KEY_NAME, run_dir);
    add(launch, "--shards=%u", options->shards);
    add(launch, "--tick-hz=%u", options->tick_hz);
    /* The page would warn of an appliance that is just full. */
    bool spare = options->http.family != ADDRESS_NONE;
    add(launch, "--max-connections=%u",
        (uint32_t)min_u64(options_connections(options) + spare, MAX_CONNECTIONS));
    add(launch, "--max-actors=%u", (uint32_t)min_u64(options_actors(options) + spare, MAX_ACTORS));
    add(launch, "--crowd-channels-per-connection=%u", options->scene.crowd_channels_per_connection);
    if (options->scene.channels_per_connection)
        add(launch, "--channels-per-connection=%u", options->scene.channels_per_connection);
    if (options->scene.drilled)
        add(launch, "--calls-per-connection=%u", DRILL_CALLS_PER_HZ * options->tick_hz);
    if (options->egress_bits_per_s > 0)
        add(launch, "--egress-bits-per-s=%.0f", options->egress_bits_per_s);
    char http[ADDRESS_TEXT_BYTES];
    if (options->http.family != ADDRESS_NONE && !launch->target->place)
        add(launch, "--http=%s", address_format(&options->http, http));
}

static void add_cluster(struct launch *launch)
{
    const struct target *target = launch->target;
    char nats[ADDRESS_TEXT_BYTES];
    add(launch, "--role=%s", target->place ? "edge" : "origin");
    add(launch, "--name=%s", target->name);
    add(launch, "--nats=nats://%s", address_format(&target->nats, nats));
    add(launch, "--edge-timeout-s=%d", CLUSTER_PATIENCE_S);
    add(launch, "--restore-wait-s=%d", CLUSTER_PATIENCE_S);
}

static void add_port(struct launch *launch, const struct options *options)
{
    if (options->port == PORT_SOCKET) {
        /* Clients' sockets are on 127.0.0.1, where one might take the port during a restart. */
        const struct target *target = launch->target;
        add(launch, "--listen=127.0.0.%u:%u", 2 + target->place, target->address.port); /* or 0 */
        return;
    }
    char *device = veth_carries(options->port) ? veth_device(options->port, options->shards)
                                               : memif_wire_device(launch->target->run_dir);
    add(launch, "--listen=" LAN_APPLIANCE_ADDRESS);
    add(launch, "--device=%s", device);
    free(device);
}

static void add_cpus(struct launch *launch, uint32_t shards, const uint32_t *cpus)
{
    char list[MAX_SHARDS * sizeof "1023,"];
    for (size_t i = 0, used = 0; i < shards; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%u", i ? "," : "", cpus[i]);
    add(launch, "--cpus=%s", list);
}

static int become_daemon(void *context)
{
    const struct launch *launch = context;
    int log = open_in(launch->target, LOG_NAME, O_WRONLY | O_CREAT | O_APPEND);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    setenv("THRONG_RUN_DIR", launch->target->run_dir, true);
    execvp(launch->words[0], launch->words);
    fprintf(stderr, "cannot run " DAEMON ", beside throng-bench or on the PATH: %s\n",
            strerror(errno));
    _exit(EXIT_FAILURE);
}

static bool launch_daemon(struct target *target, const struct options *options,
                          struct throng_error *error)
{
    if (veth_carries(options->port) && !veth_lay(options->port, error))
        return false;
    struct launch launch = {.target = target};
    uint32_t cpus[MAX_SHARDS] = {0};
    /* A cluster's appliances are compared with each other, so none gets a CPU to itself. */
    bool pinned = !options->edges && host_pick_cpus(options->shards, cpus);
    add_program(&launch);
    add_flags(&launch, options);
    add_port(&launch, options);
    if (options->edges)
        add_cluster(&launch);
    if (pinned)
        add_cpus(&launch, options->shards, cpus);
    bool started = child_start(&target->daemon, target->name, become_daemon, &launch, error);
    if (pinned && sched_getaffinity(0, sizeof target->cpus, &target->cpus) == 0)
        host_avoid_cpus(options->shards, cpus);
    while (launch.count)
        free(launch.words[--launch.count]);
    return started;
}

static void free_cpus(struct target *target)
{
    if (CPU_COUNT(&target->cpus))
        sched_setaffinity(0, sizeof target->cpus, &target->cpus);
}

bool target_restart(struct target *target, const struct options *options,
                    struct throng_error *error)
{
    free_cpus(target);
    return launch_daemon(target, options, error);
}

void target_show_log(const struct target *target)
{
    int fd = open_in(target, LOG_NAME, O_RDONLY);
    if (fd < 0)
        return;
    child_show_log(fd);
    close(fd);
}

bool target_is_well(struct target *target, struct throng_error *error)
{
    if (!target->daemon.pid || child_is_running(&target->daemon))
        return true;
    target_show_log(target);
    return child_explain(&target->daemon, error);
}

/* The count is made when the admin socket has gone, so only the log has it. */
static void read_mbufs(struct target *target)
{
    FILE *log = fdopen(open_in(target, LOG_NAME, O_RDONLY), "r");
    if (!log)
        return;
    for (char line[BUFSIZ]; fgets(line, sizeof line, log);) {
        const char *count = strstr(line, " packet buffers did not come back");
        target->mbufs_counted |= count || strstr(line, "every packet buffer is back");
        while (count && count > line && isdigit((unsigned char)count[-1]))
            count--;
        target->mbufs_lost += count ? strtoull(count, NULL, 10) : 0;
    }
    fclose(log);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

bool target_stop(struct target *target, uint64_t patience_us, struct throng_error *error)
{
    bool clean = true;
    if (target->daemon.pid) {
        kill(target->daemon.pid, SIGCONT); /* a drill may have left it frozen */
        kill(target->daemon.pid, SIGTERM);
        clean = child_finish(&target->daemon, patience_us, error);
        read_mbufs(target);
    }
    if (target->mbufs_lost)
        clean = FAIL(error, THRONG_CONFLICT, "%s lost %" PRIu64 " of its mbufs", target->name,
                     target->mbufs_lost);
    if (!clean && error)
        target_show_log(target);
    if (target->own_dir)
        nftw(target->run_dir, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    free_cpus(target);
    return clean;
}

/* Any throngd --------------------------------------------------------------------------------- */

/* Has throngd's own code read the file, so that the two take the same ones. */
static bool read_key(struct target *target, const char *path, struct throng_error *error)
{
    struct config config;
    char *const words[] = {"--key-file", (char *)path, NULL};
    bool good = config_parse_flags(&config, words, error) && config_load(&config, error);
    target->realm = config.realm;
    config_free(&config);
    return good;
}

static json_t *await_status(struct target *target, struct throng_error *error)
{
    uint64_t deadline_us = host_now_us() + (target->daemon.pid ? START_PATIENCE_US : 0);
    json_t *status;
    while (!(status = admin_call(target->run_dir, "status", NULL, START_POLL_MS, error)) &&
           signals_are_quiet(error) && target_is_well(target, error) && host_now_us() < deadline_us)
        continue;
    return status;
}

static bool read_status(struct target *target, json_t *status, struct options *options,
                        struct throng_error *error)
{
    const char *address;
    json_t *protocol_id, *shards;
    double tick_hz, actors;
    if (json_unpack(status, "{ss so so sF sF}", "public", &address, "protocol_id", &protocol_id,
                    "shards", &shards, "tick_hz", &tick_hz, "actors", &actors) != 0 ||
        !admin_read_u64(protocol_id, &target->realm.protocol_id))
        return FAIL(error, THRONG_INVALID, "the appliance's status is not one of this version");
    if (actors > 0 && options->mode != MODE_SWARM)
        return FAIL(error, THRONG_CONFLICT,
                    "the appliance's world must be empty, and it has %.0f actors", actors);
    if (!(tick_hz >= 1 && tick_hz <= MAX_TICK_HZ) || tick_hz != (uint32_t)tick_hz)
        return FAIL(error, THRONG_LIMIT,
                    "the appliance's tick rate must be a whole number up to %d, not %g",
                    MAX_TICK_HZ, tick_hz);
    options->tick_hz = (uint32_t)tick_hz;
    options->shards = (uint32_t)json_array_size(shards);
    const char *http = json_string_value(json_object_get(status, "http"));
    return (!http || address_parse(http, &options->http, error)) &&
           address_parse(address, &target->address, error);
}

bool target_start(struct target *target, struct options *options, struct throng_error *error)
{
    if (target->place)
        snprintf(target->name, sizeof target->name, "edge%u", target->place);
    else
        snprintf(target->name, sizeof target->name, options->edges ? "origin" : DAEMON);
    if (options->appliance_dir)
        snprintf(target->run_dir, sizeof target->run_dir, "%s", options->appliance_dir);
    if (options->appliance_dir
            ? !read_key(target, options->key_path, error)
            : !make_files(target, error) || !launch_daemon(target, options, error))
        return false;
    json_t *status = await_status(target, error);
    bool good = status && read_status(target, status, options, error);
    json_decref(status);
    return good;
}

struct swarm_config target_swarm_config(const struct target *target, const struct options *options,
                                        struct wire *wire)
{
    uint64_t rtt_us = (uint64_t)(options->rtt_ms * US_PER_MS);
    return (struct swarm_config){
        .wire = wire,
        .realm = target->realm,
        .appliance = target->address,
        .unix_s = (uint64_t)time(NULL),
        .random = random_from_system(),
        .seed = options->seed,
        .tick_hz = options->tick_hz,
        .token_life_s = options->mode == MODE_SOAK ? SOAK_TOKEN_LIFE_S : 0,
        .fault = options->fault,
        .loss = options->loss_percent / 100,
        .up_delay_us = rtt_us / 2,
        .down_delay_us = rtt_us / 2,
        .egress_limited = options->egress_bits_per_s > 0,
        .newcomers = options->newcomers,
        .junk_per_s = options->junk_per_s,
    };
}

bool target_read(const struct target *target, struct counts *counts, struct throng_error *error)
{
    json_t *status = admin_call(target->run_dir, "status", NULL, 0, error);
    if (!status)
        return false;
    json_t *counters = json_object_get(status, "counters");
    bool good = true;
    for (enum counter counter = 0; good && counter < COUNTER_COUNT; counter++)
        good =
            admin_read_u64(json_object_get(counters, counter_name(counter)),
                           &counts->values[counter]) ||
            FAIL(error, THRONG_INVALID, "the appliance has no counter %s", counter_name(counter));
    json_decref(status);
    return good;
}

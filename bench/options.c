#include "bench/options.h"

#include "control/admin/flags.h"

enum {
    LIVE_SECONDS = 10,
    DEMO_SECONDS = 15,
    MOST_SECONDS = 86400,
    NEWCOMERS = 100,
    DRILL_CLIENTS = 2000,
    DRILL_KILLS = 20,
    MOST_KILLS = 10000,
    DRILL_EDGES = 2,
    MOST_FROZEN_S = 50,
    SOAK_SECONDS = 1800,
    SOAK_LEAST_SECONDS = 2, /* a sample in the warm-up, and one after it */
    SOAK_LOSS_PERCENT = 5,
    SOAK_MEMORY_MIB = 1024,
    SOAK_GROWTH_MIB = 4, /* throngd's snapshots take memory in huge pages of 2 */
    MOST_MIB = 1 << 20,
};

const char *mode_name(unsigned mode)
{
    static const char *const names[MODE_COUNT + 1] = {"live",  "cost",  "demo", "textbook", "sdk",
                                                      "drill", "swarm", "soak", "suite"};
    return names[mode];
}

const char *drill_name(unsigned drill)
{
    static const char *const names[DRILL_COUNT + 1] = {
        "simulation", "appliance", "handover", "edge", "origin", "nats", "freeze", "cluster"};
    return names[drill];
}

static const char *workload_name(unsigned index)
{
    return workload_at(index) ? workload_at(index)->name : NULL;
}

/* Takes one of a few names, and lists them all when it is none of them. */
static bool choose(const char *word, const char *what, const char *(*name)(unsigned),
                   unsigned *chosen, struct throng_error *error)
{
    char names[sizeof error->message / 2] = "";
    for (*chosen = 0; name(*chosen); ++*chosen) {
        if (word && strcmp(word, name(*chosen)) == 0)
            return true;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", name(*chosen));
    }
    return word ? FAIL(error, THRONG_INVALID, "there is no %s '%.80s'; there are: %s", what, word,
                       names)
                : FAIL(error, THRONG_INVALID, "name a %s: %s", what, names);
}

static bool parse_name(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    return choose(text, field->name, field->choice, to, error);
}

static const struct field_type field_name = {parse_name, NULL};

/* clang-format off */
#define AT(member) .offset = offsetof(struct options, member)

static const struct field fields[] = {
    {"clients", &field_u32, AT(clients), "N", "how many: the workload's own, and for arena",
     .min = 1, MAX_CONNECTIONS},
    {"shards", &field_u32, AT(shards), "K", "the appliance's polling loops", .min = 1, MAX_SHARDS},
    {"seed", &field_u64, AT(seed), "N", "of the workload, and of the loss"},
    {"fault", &field_name, AT(fault), "KIND",
     "test the check, with a fault such as a missing, extra, torn or stale actor", .choice = fault_name},
    {"kills", &field_u32, AT(kills), "K", "drill: how many, or how many rounds", .min = 1, MOST_KILLS},
    {"simulations", &field_u32, AT(simulations), "N", "drill: two hand the players back and forth",
     .min = 1, MOST_SIMULATIONS},
    {"json", &field_bool, AT(json), NULL, "print the report as one JSON object", .use = 0},
    {"help", &field_bool, AT(help), NULL, "print this", .use = 0},
    {"version", &field_bool, AT(version), NULL, "print the program's version", .use = 0},

    /* From here on they are not for `cost`. */
    {"seconds", &field_real, AT(seconds), "S",
     "live, soak, swarm: how long to measure; drill: how long to freeze", .min = 0.1, MOST_SECONDS},
    {"edges", &field_u32, AT(edges), "N",
     "live, drill: share the clients with so many edges, over nats-server", .min = 0, MOST_EDGES},
    {"keep_running", &field_bool, AT(keep_running), NULL, "demo: until Ctrl-C, or for a day",
     .use = 0},
    {"http", &field_address, AT(http), "ADDR",
     "live: where its throngd serves the page; the demo takes a free port", .use = 0},
    {"tick_hz", &field_u32, AT(tick_hz), "HZ",
     "live, soak, drill: frames a second; storm has 15, the rest", .min = 1, MAX_TICK_HZ},
    {"port", &field_name, AT(port), "KIND",
     "live: what carries the packets, by default memif", .choice = port_name},
    {"loss", &field_real, AT(loss_percent), "PERCENT",
     "live, soak, drill, swarm: packets lost, in each direction", .min = 0, 50},
    {"rtt_ms", &field_real, AT(rtt_ms), "MS", "live, soak, swarm: added delay, half in each direction",
     .min = 0, 2000},
    {"input_bytes", &field_u32, AT(input_bytes), "B",
     "live: every client sends an input of this size in each frame; 0 for the workload's own",
     .min = 0, THRONG_MAX_INPUT_BYTES},
    {"egress_bits_per_s", &field_real, AT(egress_bits_per_s), "N",
     "live: the appliance's egress limit, or 0 for none", .min = 0, 1e13},
    {"junk_per_s", &field_u32, AT(junk_per_s), "N",
     "live arena, on memif: also send so many junk packets, while 100 more clients join",
     .min = 0, 1e8},
    {"appliance", &field_text, AT(appliance_dir), "DIR",
     "live, swarm: aim at the running throngd whose sockets are here", .use = 0},
    {"key_file", &field_text, AT(key_path), "FILE", "live, swarm: the key of that throngd", .use = 0},
    {"memory_mib", &field_u32, AT(memory_mib), "N", "soak: the cap on each process's memory",
     .min = 1, MOST_MIB},
    {"growth_mib", &field_u32, AT(growth_mib), "N",
     "soak: how much a process may grow after the warm-up", .min = 1, MOST_MIB},
    {0},
};
/* clang-format on */

static uint64_t flag_bit(size_t offset)
{
    size_t index = 0;
    while (fields[index].offset != offset)
        index++;
    return bit_at(index);
}

#define FLAG(member) flag_bit(offsetof(struct options, member))

static bool refuse(uint64_t flags, const char *reason, struct throng_error *error)
{
    char name[FLAG_NAME_BYTES];
    return !flags || FAIL(error, THRONG_INVALID, "%s %s",
                          flag_name(&fields[__builtin_ctzll(flags)], name), reason);
}

static bool check_junk(const struct options *options, struct throng_error *error)
{
    if (options->appliance_dir || options->port != PORT_MEMIF)
        return refuse(FLAG(junk_per_s), "goes only to the run's own throngd, over memif", error);
    return options->workload == workload_at(0) || refuse(FLAG(junk_per_s), "is for arena", error);
}

static bool check_drill(const struct options *options, uint64_t unusual, struct throng_error *error)
{
    uint64_t taken = FLAG(kills) | FLAG(shards) | FLAG(fault) | FLAG(tick_hz) | FLAG(loss_percent) |
                     FLAG(edges) | FLAG(simulations) | FLAG(seconds);
    enum drill drill = options->drill;
    if (!refuse(unusual & ~taken, "is not for `drill`", error))
        return false;
    if (drill == DRILL_APPLIANCE && options->edges)
        return refuse(FLAG(edges), "is not for `drill appliance`: try `drill origin`", error);
    if (drill >= DRILL_EDGE && !options->edges && unusual & FLAG(edges))
        return refuse(FLAG(edges), "must be at least 1 for this drill", error);
    if (drill == DRILL_HANDOVER && unusual & FLAG(simulations))
        return refuse(FLAG(simulations), "is not for `drill handover`, which has two", error);
    if (drill < DRILL_FREEZE)
        return refuse(unusual & FLAG(seconds), "is for a drill that freezes an edge", error);
    return options->seconds <= MOST_FROZEN_S ||
           FAIL(error, THRONG_LIMIT, "--seconds can be at most %d in a drill", MOST_FROZEN_S);
}

static bool check_soak(const struct options *options, uint64_t unusual, struct throng_error *error)
{
    uint64_t taken = FLAG(shards) | FLAG(fault) | FLAG(seconds) | FLAG(tick_hz) |
                     FLAG(loss_percent) | FLAG(rtt_ms) | FLAG(memory_mib) | FLAG(growth_mib);
    return refuse(unusual & ~taken, "is not for `soak`", error) &&
           (options->seconds >= SOAK_LEAST_SECONDS ||
            FAIL(error, THRONG_INVALID, "--seconds must be at least %d in a soak",
                 SOAK_LEAST_SECONDS));
}

static bool check_edges(const struct options *options, uint64_t given, struct throng_error *error)
{
    if (options->mode != MODE_LIVE)
        return refuse(FLAG(edges), "is for `live` and `drill`", error);
    return refuse(given & (FLAG(port) | FLAG(junk_per_s) | FLAG(appliance_dir)),
                  "does not go with --edges, whose appliances are the run's own, on sockets",
                  error);
}

static bool check_flags(const struct options *options, uint64_t given, struct throng_error *error)
{
    if (options->junk_per_s && options->mode == MODE_LIVE && !check_junk(options, error))
        return false;
    uint64_t unusual = given & ~(FLAG(clients) | FLAG(seed) | FLAG(json));
    if (options->mode == MODE_DRILL)
        return check_drill(options, unusual, error);
    if (options->mode == MODE_SOAK)
        return check_soak(options, unusual, error);
    if (!refuse(given & (FLAG(kills) | FLAG(simulations)), "is for `drill`", error) ||
        !refuse(given & (FLAG(memory_mib) | FLAG(growth_mib)), "is for `soak`", error) ||
        (options->edges && !check_edges(options, given, error)))
        return false;
    if (options->mode == MODE_COST)
        return refuse(given & ~(FLAG(seconds) - 1), "is for `live`, not for `cost`", error);
    if (options->mode == MODE_TEXTBOOK)
        return refuse(unusual, "is not for `textbook`", error);
    if (options->mode == MODE_SDK)
        return refuse(unusual & ~(options->fault == FAULT_STALE ? FLAG(fault) : 0),
                      "is not for `sdk`, whose one fault is 'stale'", error);
    uint64_t aim = FLAG(appliance_dir) | FLAG(key_path);
    if (options->mode == MODE_SWARM)
        return refuse(unusual & ~(aim | FLAG(seconds) | FLAG(loss_percent) | FLAG(rtt_ms)),
                      "is not for `swarm`", error) &&
               refuse(~given & aim, "is needed for `swarm`", error);
    if (options->keep_running && options->mode != MODE_DEMO)
        return refuse(FLAG(keep_running), "is for `demo`", error);
    if (options->keep_running && given & FLAG(seconds))
        return refuse(FLAG(seconds), "does not go with --keep-running", error);
    if (options->mode == MODE_DEMO)
        return refuse(given & (FLAG(json) | FLAG(junk_per_s) | aim),
                      "is for `live`, not for `demo`", error);
    if (!options->appliance_dir)
        return refuse(given & FLAG(key_path), "goes with --appliance", error);
    return refuse(given & (FLAG(shards) | FLAG(port) | FLAG(tick_hz) | FLAG(egress_bits_per_s) |
                           FLAG(http)),
                  "is the appliance's own to choose, with --appliance", error) &&
           refuse(~given & FLAG(key_path), "is needed with --appliance", error);
}

static void take_defaults(struct options *options, uint64_t given)
{
    bool demo = options->mode == MODE_DEMO, drill = options->mode == MODE_DRILL;
    bool soak = options->mode == MODE_SOAK;
    options->clients_given = given & FLAG(clients);
    options->growth_given = given & FLAG(growth_mib);
    if (!options->clients_given)
        options->clients = drill ? DRILL_CLIENTS : options->workload->clients;
    if (!(given & FLAG(tick_hz)))
        options->tick_hz = options->workload->tick_hz;
    if (!(given & FLAG(seconds)))
        options->seconds = options->keep_running ? MOST_SECONDS
                           : demo                ? DEMO_SECONDS
                           : soak                ? SOAK_SECONDS
                                                 : LIVE_SECONDS;
    if (soak && !(given & FLAG(loss_percent)))
        options->loss_percent = SOAK_LOSS_PERCENT;
    if (demo && !(given & FLAG(http)))
        options->http = (struct address){.ip = {127, 0, 0, 1}, .family = ADDRESS_IPV4};
    if (options->drill >= DRILL_EDGE && !options->edges)
        options->edges = DRILL_EDGES;
    if (options->drill == DRILL_HANDOVER)
        options->simulations = MOST_SIMULATIONS;
    if (options->appliance_dir || drill || options->edges)
        options->port = PORT_SOCKET;
    options->newcomers = options->junk_per_s ? NEWCOMERS : 0;
    options->clients += options->newcomers;
    options->scene = options->workload->scene(options->clients);
    options->scene.drilled = drill;
    options->scene.twinned = drill && options->edges;
    options->scene.frozen = options->drill >= DRILL_FREEZE;
    if (options->input_bytes)
        options->scene.input_bytes = options->input_bytes;
}

static bool check_scene(const struct options *options, struct throng_error *error)
{
    const struct workload *workload = options->workload;
    if (options->clients > workload->most_clients)
        return FAIL(error, THRONG_LIMIT, "%s takes at most %u clients, not %u", workload->name,
                    workload->most_clients, options->clients);
    if (options->edges && options->clients <= options->edges)
        return FAIL(error, THRONG_INVALID, "%u appliances need at least as many clients",
                    options->edges + 1);
    if (options->mode == MODE_COST && options->scene.rejoins_per_s > 0)
        return FAIL(error, THRONG_INVALID, "%s is for `live`, not for `cost`", workload->name);
    if (options->mode == MODE_SDK && workload != workload_at(0))
        return FAIL(error, THRONG_INVALID, "`sdk` takes arena, not %s", workload->name);
    if (options->scene.nearest && options->tick_hz > workload->tick_hz)
        return FAIL(error, THRONG_LIMIT, "%s's budget allows at most %u frames a second, not %u",
                    workload->name, workload->tick_hz, options->tick_hz);
    if (!fault_suits(options->fault, &options->scene))
        return FAIL(error, THRONG_INVALID, "%s has nothing for the fault '%s' to spoil",
                    options->scene.drilled ? "a drill" : workload->name,
                    fault_name(options->fault));
    return options_actors(options) <= MAX_ACTORS ||
           FAIL(error, THRONG_LIMIT, "%s with %u clients has %u actors, and the limit is %d",
                workload->name, options->clients, options_actors(options), MAX_ACTORS);
}

static struct options defaults(void)
{
    const struct workload *arena = workload_at(0);
    return (struct options){.workload = arena,
                            .clients = arena->clients,
                            .tick_hz = arena->tick_hz,
                            .shards = 1,
                            .seed = 1,
                            .kills = DRILL_KILLS,
                            .simulations = 1,
                            .memory_mib = SOAK_MEMORY_MIB,
                            .growth_mib = SOAK_GROWTH_MIB,
                            .seconds = LIVE_SECONDS};
}

static bool take_names(const char *const names[3], struct options *options,
                       struct throng_error *error)
{
    unsigned mode, workload = 0, drill = 0;
    if (!choose(names[0], "command", mode_name, &mode, error))
        return false;
    if (mode == MODE_SUITE)
        return FAIL(error, THRONG_INVALID, "`suite` must come before its flags");
    bool has_workload =
        mode == MODE_LIVE || mode == MODE_COST || mode == MODE_SDK || mode == MODE_SOAK;
    if (has_workload && !choose(names[1], "workload", workload_name, &workload, error))
        return false;
    if (mode == MODE_DRILL && !choose(names[1], "drill", drill_name, &drill, error))
        return false;
    if (mode == MODE_SWARM && !names[1])
        return FAIL(error, THRONG_INVALID, "name a file of client ids, one a line");
    options->ids_path = mode == MODE_SWARM ? names[1] : NULL;
    options->mode = mode;
    options->drill = drill;
    options->workload = workload_at(workload);
    const char *surplus = names[has_workload || mode == MODE_DRILL || mode == MODE_SWARM ? 2 : 1];
    return !surplus || FAIL(error, THRONG_INVALID, "'%.80s' is one word too many", surplus);
}

bool options_parse(char *const *words, struct options *options, struct throng_error *error)
{
    *options = defaults();
    const char *names[3] = {0};
    uint64_t given = 0;
    for (size_t named = 0; *words;) {
        struct flag flag;
        if (!is_flag(*words))
            names[min_u64(named++, COUNT_OF(names) - 1)] = *words++;
        else if (flag_take(&words, fields, options, &flag, error))
            given |= bit_at((uint64_t)(flag.field - fields));
        else
            return false;
    }
    if (options->help || options->version)
        return true;
    if (!take_names(names, options, error) || !check_flags(options, given, error))
        return false;
    take_defaults(options, given);
    return check_scene(options, error);
}

void options_print_help(FILE *out)
{
    fputs(
        "Usage: throng-bench live WORKLOAD [FLAG...]   throngd, a simulation and a swarm, in real "
        "time\n"
        "       throng-bench cost WORKLOAD [FLAG...]   a shard's CPU time, beside the floor\n"
        "       throng-bench sdk arena [FLAG...]       the server SDK's CPU time, by push and "
        "poll\n"
        "       throng-bench drill NAME [FLAG...]      kill or freeze a part, and check every "
        "client\n"
        "       throng-bench soak WORKLOAD [FLAG...]   live for 30 minutes, with loss and a memory "
        "cap\n"
        "       throng-bench swarm IDS FLAG...         only clients, unchecked, as for a replay\n"
        "       throng-bench demo [FLAG...]            live arena, with running figures\n"
        "       throng-bench textbook [FLAG...]        arena by each connection over each actor\n"
        "       throng-bench suite [FLAG...]           the standard set: see suite --help\n"
        "\nWorkloads:\n",
        out);
    for (size_t i = 0; workload_at(i); i++)
        fprintf(out, "  %-8s %s\n", workload_at(i)->name, workload_at(i)->summary);
    fputs("\nFlags:\n", out);
    struct options usual = defaults();
    flags_print(out, fields, &usual);
}

#include "control/daemon/settings.h"

#include <sched.h>
#include <stdio.h>

static bool parse_cpus(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    struct cpu_list *list = to;
    list->count = 0;
    for (bool more = true; more;) {
        char word[NUMBER_WORD_BYTES];
        size_t size = strcspn(text, ",");
        snprintf(word, sizeof word, "%.*s", (int)size, text);
        if (list->count == MAX_SHARDS)
            return FAIL(error, THRONG_LIMIT, "there are at most %d shards", MAX_SHARDS);
        if (!field_u32.parse(field, word, &list->cpus[list->count++], error))
            return false;
        more = text[size] == ',';
        text += size + 1;
    }
    return true;
}

static const struct field_type cpus = {parse_cpus, NULL};

/* clang-format off */
#define AT(member) .offset = offsetof(struct settings, member)
#define MODEL_FIELD(name, value, low, high, meaning) \
    {#name, &field_real, AT(model.name), "X", meaning, .min = (low), (high)},

const struct field setting_fields[] = {
    {"config", &field_text, AT(config_path), "FILE", "read settings from this YAML file",
     FIELD_NO_KEY},
    {"check", &field_bool, AT(check), NULL, "check the settings, schema and key, and exit",
     FIELD_NO_KEY},
    {"help", &field_bool, AT(help), NULL, "print this", FIELD_NO_KEY},
    {"version", &field_bool, AT(version), NULL, "print the program's version", FIELD_NO_KEY},
    {"version", .use = FIELD_NO_FLAG}, /* the file's */

    {"dev", &field_bool, AT(dev), NULL, "for trying things: no hugepages, and no need of a key"},
    {"listen", &field_address, AT(listen), "ADDR", "where clients send; port 0 takes a free one"},
    {"public", &field_address, AT(public_address), "ADDR",
     "the address in tokens, if not the same: behind a NAT or relay"},
    {"schema", &field_text, AT(schema_path), "FILE", "classes to start with", FIELD_PATH},
    {"key_file", &field_text, AT(key_path), "FILE", "one or two lines of 64 hex digits", FIELD_PATH},
    {"protocol_id", &field_u64, AT(protocol_id), "N", "the game's number in its tokens"},

    {"shards", &field_u32, AT(capacity.shards), "N", "polling loops", .min = 1, MAX_SHARDS},
    {"device", &field_text, AT(device), "ARGS",
     "a PCI address or DPDK virtual device, in place of kernel sockets"},
    {"cpus", &cpus, AT(cpus), "N,...", "the CPU of each shard", FIELD_LIST, 0, CPU_SETSIZE - 1},
    {"spin", &field_bool, AT(spin), NULL, "idle shards never sleep"},
    {"hugepages", &field_bool, AT(hugepages), NULL, "give the device ordinary memory"},

    {"max_connections", &field_u32, AT(capacity.connections), "N", "clients connected at once",
     .min = 1, MAX_CONNECTIONS},
    {"max_actors", &field_u32, AT(capacity.actors), "N", "actors alive at once",
     .min = 1, MAX_ACTORS},
    {"channels_per_connection", &field_u32, AT(capacity.channels_per_connection), "N",
     "actors that a client holds, on average", .min = 1, MAX_CHANNELS},
    {"admin_timeout_s", &field_real, AT(admin_timeout_s), "X",
     "how long an admin connection may idle", .min = 0.01, 3600},

    MODEL_SETTINGS(MODEL_FIELD)
    {"lan", &field_bool, AT(model.lan), NULL, "double the throttle's rate"},
    {"await_admission", &field_bool, AT(model.await_admission), NULL,
     "a client gets nothing until it is admitted"},
    {0},
};
/* clang-format on */

struct settings settings_defaults(void)
{
    return (struct settings){
        .listen = {.ip = {127, 0, 0, 1}, .port = 40000, .family = ADDRESS_IPV4},
        .hugepages = true,
        .admin_timeout_s = 10,
        .capacity = capacity_defaults(),
        .model = model_defaults(),
    };
}

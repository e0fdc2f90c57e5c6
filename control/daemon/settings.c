#include "control/daemon/settings.h"

#include <arpa/inet.h>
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

static bool parse_gateways(const struct field *field, const char *text, void *to,
                           struct throng_error *error)
{
    (void)field;
    struct address *both = memset(to, 0, STATION_FAMILIES * sizeof *both);
    for (size_t i = 0; i < STATION_FAMILIES; i++) {
        char word[INET6_ADDRSTRLEN + 1];
        size_t size = strcspn(text, ",");
        snprintf(word, sizeof word, "%.*s", (int)size, text);
        bool ipv6 = strchr(word, ':');
        both[i].family = ipv6 ? ADDRESS_IPV6 : ADDRESS_IPV4;
        if (inet_pton(ipv6 ? AF_INET6 : AF_INET, word, both[i].ip) != 1)
            return FAIL(error, THRONG_INVALID,
                        "'%s' is not an address without a port, such as 192.0.2.254 or fe80::1",
                        word);
        if (!text[size])
            return true;
        text += size + 1;
    }
    return FAIL(error, THRONG_LIMIT, "it takes at most one address of each family");
}

static const struct field_type cpus = {parse_cpus, NULL};
static const struct field_type gateways = {parse_gateways, NULL};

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
    {"checksum_offload", &field_bool, AT(checksum_offload), NULL, "keep checksums from the device"},

    {"also_listen", &field_address, AT(station.addresses[1]), "ADDR",
     "a device's second address, of the other family"},
    {"gateway", &gateways, AT(station.gateways), "IP,...", "a device's router, for each family",
     .use = FIELD_LIST},
    {"ipv4_prefix", &field_u32, AT(station.ipv4_prefix), "BITS", "peers within it need no gateway",
     .min = 0, 32},
    {"ipv6_prefix", &field_u32, AT(station.ipv6_prefix), "BITS", "the same for IPv6",
     .min = 0, 128},
    {"gateway_refresh_s", &field_real, AT(station.gateway_refresh_s), "X",
     "how long a gateway's MAC is good for", .min = 0.1, 3600},
    {"vlan", &field_u32, AT(station.vlan), "N", "a device's VLAN, or 0 for untagged",
     .min = 0, HIGHEST_VLAN},
    {"pings_per_s", &field_u32, AT(station.pings_per_s), "N", "most pings that a device answers",
     .min = 0, 100000},

    {"max_connections", &field_u32, AT(capacity.connections), "N", "clients connected at once",
     .min = 1, MAX_CONNECTIONS},
    {"max_actors", &field_u32, AT(capacity.actors), "N", "actors alive at once",
     .min = 1, MAX_ACTORS},
    {"channels_per_connection", &field_u32, AT(capacity.channels_per_connection), "N",
     "actors that a client holds, on average", .min = 1, MAX_CHANNELS},
    {"crowd_channels_per_connection", &field_u32, AT(capacity.crowd_channels_per_connection), "N",
     "and so many more of classes with nearest", .min = 0, MAX_CHANNELS},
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
        .checksum_offload = true,
        .station = {.ipv4_prefix = 24,
                    .ipv6_prefix = 64,
                    .pings_per_s = 100,
                    .gateway_refresh_s = 30},
        .admin_timeout_s = 10,
        .capacity = capacity_defaults(),
        .model = model_defaults(),
    };
}

struct station_config settings_station(const struct settings *settings)
{
    struct station_config config = settings->station;
    config.addresses[0] = settings->listen;
    return config;
}

bool settings_check_network(const struct settings *settings, struct throng_error *error)
{
    struct station_config config = settings_station(settings);
    if (settings->device)
        return station_check(&config, error);
    const char *flag = config.addresses[1].family  ? "--also-listen"
                       : config.gateways[0].family ? "--gateway"
                       : config.vlan               ? "--vlan"
                                                   : NULL;
    return !flag ||
           FAIL(error, THRONG_INVALID,
                "%s needs --device: kernel sockets use the kernel's network settings", flag);
}

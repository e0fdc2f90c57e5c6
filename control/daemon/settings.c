#include "control/daemon/settings.h"

#include <sched.h>

#include "control/admin/flags.h"
#include "control/daemon/setting_types.h"

/* clang-format off */
#define AT(member) .offset = offsetof(struct settings, member)
#define RELOADS .use = SETTING_RELOADS
#define NATS_FILE .use = (FIELD_PATH | SETTING_OF_CLUSTERS)

#define OR_IS(a, b) || offsetof(struct model, a) == offsetof(struct model, b)
#define IS_BUILT_IN(name) (false BUILT_IN_SETTINGS(OR_IS, name))
#define MODEL_FIELD(name, value, low, high, meaning) \
    {#name, &field_real, AT(model.name), "X", meaning, IS_BUILT_IN(name) ? 0 : SETTING_RELOADS, \
     (low), (high)},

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
    {"schema", &field_text, AT(schema_path), "FILE", "classes to start with",
     FIELD_PATH | SETTING_RELOADS},
    {"key_file", &field_text, AT(key_path), "FILE", "one or two lines of 64 hex digits",
     FIELD_PATH | SETTING_RELOADS},
    {"protocol_id", &field_u64, AT(protocol_id), "N", "the game's number in its tokens"},
    {"feed_listen", &field_address, AT(feed_listen), "ADDR",
     "where simulations on other hosts connect, by TCP"},
    {"feed_key_file", &field_text, AT(feed_key_path), "FILE",
     "the keys that they must prove, which are not those of tokens", FIELD_PATH | SETTING_RELOADS},

    {"role", &field_choice, AT(role), "ROLE", "its part in a cluster [alone]", .choice = role_name},
    {"name", &setting_name, AT(name), "NAME",
     "its own name there: an edge needs one, and the origin's is origin", SETTING_OF_CLUSTERS},
    {"cluster_name", &setting_name, AT(cluster_name), "NAME",
     "to tell clusters on the same NATS apart [throng]", SETTING_OF_CLUSTERS},
    {"nats", &setting_nats, AT(nats.urls), "URL,...",
     "its servers, as nats://HOST:PORT or tls://HOST:PORT", FIELD_LIST | SETTING_OF_CLUSTERS},
    {"nats_credentials_file", &field_text, AT(nats.credentials_path), "FILE",
     "a user's JWT and seed", NATS_FILE},
    {"nats_user", &field_text, AT(nats.user), "NAME", "or a user's name", SETTING_OF_CLUSTERS},
    {"nats_password_file", &field_text, AT(nats.password_path), "FILE", "with its password",
     NATS_FILE},
    {"nats_token_file", &field_text, AT(nats.token_path), "FILE", "or a token", NATS_FILE},
    {"nats_tls_ca_file", &field_text, AT(nats.ca_path), "FILE",
     "certificates to trust, beside the system's", NATS_FILE},
    {"nats_tls_cert_file", &field_text, AT(nats.cert_path), "FILE", "a certificate to show",
     NATS_FILE},
    {"nats_tls_key_file", &field_text, AT(nats.key_path), "FILE", "and its key", NATS_FILE},
    {"edge_timeout_s", &field_real, AT(edge_timeout_s), "X",
     "an edge that is silent for so long has lost its clients", SETTING_OF_CLUSTERS, 1, 3600},
    {"restore_wait_s", &field_real, AT(restore_wait_s), "X",
     "how long edges wait for simulations to return to a new origin", SETTING_OF_CLUSTERS, 0, 3600},

    {"log_level", &field_choice, AT(log_level), "LEVEL", "the least urgent that is logged [info]",
     RELOADS, .choice = log_level_name},
    {"http", &setting_http, AT(http), "ADDR",
     "for metrics and the page: an address, a port of loopback, or off (as under --dev)"},
    {"http_hosts", &setting_hosts, AT(http_hosts), "NAME,...",
     "more names that a request's Host may have", .use = FIELD_LIST},
    {"http_page", &field_bool, AT(http_page), NULL, "serve only /metrics and /health"},

    {"shards", &field_u32, AT(capacity.shards), "N", "polling loops", .min = 1, MAX_SHARDS},
    {"device", &field_text, AT(device), "ARGS",
     "a PCI address or DPDK virtual device, in place of kernel sockets"},
    {"interface", &field_text, AT(interface), "NAME",
     "or one of the kernel's, of which AF_XDP takes only the game's port"},
    {"cpus", &setting_cpus, AT(cpus), "N,...", "the CPU of each shard",
     FIELD_LIST, 0, CPU_SETSIZE - 1},
    {"spin", &field_bool, AT(spin), NULL, "idle shards never sleep"},
    {"hugepages", &field_bool, AT(hugepages), NULL, "give the device ordinary memory"},
    {"checksum_offload", &field_bool, AT(checksum_offload), NULL, "keep checksums from the device"},

    {"also_listen", &field_address, AT(station.addresses[1]), "ADDR",
     "a device's second address, of the other family"},
    {"gateway", &setting_gateways, AT(station.gateways), "IP,...",
     "a device's router, for each family", .use = FIELD_LIST},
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
    {"calls_per_connection", &field_u32, AT(capacity.calls_per_connection), "N",
     "reliable calls that await a client's ack, on average", .min = 2, 4096},
    {"admin_timeout_s", &field_real, AT(admin_timeout_s), "X",
     "how long an admin connection may idle", RELOADS, .min = 0.01, 3600},

    MODEL_SETTINGS(MODEL_FIELD)
    {"lan", &field_bool, AT(model.lan), NULL, "double the throttle's rate", RELOADS},
    {"await_admission", &field_bool, AT(model.await_admission), NULL,
     "a client gets nothing until it is admitted"},
    {0},
};
/* clang-format on */

static_assert(COUNT_OF(setting_fields) <= MOST_SETTINGS, "each has an origin");

struct settings settings_defaults(void)
{
    return (struct settings){
        .listen = {.ip = {127, 0, 0, 1}, .port = 40000, .family = ADDRESS_IPV4},
        .cluster_name = "throng",
        .edge_timeout_s = 20,
        .restore_wait_s = 10,
        .log_level = LOG_LEVEL_INFO,
        .http = {.ip = {127, 0, 0, 1}, .port = 9940, .family = ADDRESS_IPV4},
        .http_page = true,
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

struct origin *settings_origin(struct settings *settings, const char *name)
{
    return &settings->origins[setting_row(field_find(setting_fields, name, "key", NULL))];
}

struct station_config settings_station(const struct settings *settings)
{
    struct station_config config = settings->station;
    config.addresses[0] = settings->listen;
    config.is_shared = settings->interface;
    return config;
}

bool settings_check_network(const struct settings *settings, struct throng_error *error)
{
    struct station_config config = settings_station(settings);
    if (settings->device && settings->interface)
        return FAIL(error, THRONG_INVALID, "set only one of --device and --interface");
    if (settings->device && !strpbrk(settings->device, ":_"))
        return FAIL(
            error, THRONG_INVALID,
            "--device takes a PCI address, which 'throng-setup check' shows, or a name such "
            "as net_tap0; for the kernel's '%.40s', use --interface",
            settings->device);
    if (settings->interface && config.gateways[0].family)
        return FAIL(error, THRONG_INVALID,
                    "--gateway does not go with --interface, where replies return the way that "
                    "packets came: leave it out");
    if (settings->interface && config.vlan)
        return FAIL(error, THRONG_INVALID,
                    "--vlan does not go with --interface: name the VLAN's own interface");
    if (settings_use_dpdk(settings))
        return station_check(&config, error);
    const char *flag = config.addresses[1].family  ? "--also-listen"
                       : config.gateways[0].family ? "--gateway"
                       : config.vlan               ? "--vlan"
                                                   : NULL;
    return !flag ||
           FAIL(error, THRONG_INVALID,
                "%s needs --device: kernel sockets use the kernel's network settings", flag);
}

static bool check_alone(const struct settings *settings, struct throng_error *error)
{
    char flag[FLAG_NAME_BYTES];
    for (const struct field *field = setting_fields; field->name; field++)
        if (field->use & SETTING_OF_CLUSTERS &&
            settings->origins[setting_row(field)].source != SETTING_FROM_DEFAULT)
            return FAIL(error, THRONG_INVALID, "%s needs --role: origin or edge",
                        flag_name(field, flag));
    return true;
}

bool settings_check_cluster(const struct settings *settings, struct throng_error *error)
{
    if (settings->role == ROLE_ALONE)
        return check_alone(settings, error);
    if (!settings->nats.urls)
        return FAIL(error, THRONG_INVALID, "--role needs --nats: a server, as nats://HOST:PORT");
    if (!settings->name)
        return FAIL(error, THRONG_INVALID,
                    "--role edge needs --name: one that no other appliance of the cluster has");
    if (settings->role == ROLE_EDGE && settings->feed_listen.family != ADDRESS_NONE)
        return FAIL(error, THRONG_INVALID,
                    "--feed-listen does not go with an edge: simulations connect to the origin");
    return nats_check_access(&settings->nats, error);
}

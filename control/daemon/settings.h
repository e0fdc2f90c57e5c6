/* The one table of throngd's settings. The config file, the flags and the help follow from it. */
#pragma once

#include "control/admin/commands/upkeep.h"
#include "control/admin/field.h"
#include "control/cluster/nats/access.h"
#include "control/cluster/role.h"
#include "dataplane/net/station.h"
#include "dataplane/shard.h"

enum {
    MOST_SETTINGS = 112,
    SETTING_RELOADS = 1 << 15, /* a mark in a field's `use`: a running daemon can take a change */
    SETTING_OF_CLUSTERS = 1 << 14, /* another: it needs a role */
};

enum setting_source {
    SETTING_FROM_DEFAULT,
    SETTING_FROM_FILE,
    SETTING_FROM_FLAG,
    SETTING_FROM_SCHEMA,
    SETTING_FROM_COMMAND,
};

struct origin {
    enum setting_source source;
    uint32_t line; /* of the file */
};

struct cpu_list {
    uint32_t count; /* 0: pin nothing */
    uint32_t cpus[MAX_SHARDS];
};

/* Its text is borrowed, and NULL where none was given. */
struct settings {
    const char *config_path;
    bool check, help, version;

    bool dev;
    struct address listen, public_address;
    const char *schema_path, *key_path;
    uint64_t protocol_id;
    struct address feed_listen; /* ADDRESS_NONE: no TCP */
    const char *feed_key_path;

    enum cluster_role role;
    const char *cluster_name, *name;
    struct nats_access nats;
    double edge_timeout_s, restore_wait_s;

    enum log_level log_level;
    struct address http; /* ADDRESS_NONE: no server */
    const char *http_hosts;
    bool http_page;

    const char *device, *interface;
    struct cpu_list cpus;
    bool spin, hugepages, checksum_offload;
    struct station_config station; /* but for `listen`, which settings_station() adds */
    double admin_timeout_s;

    struct capacity capacity;
    struct model model;

    struct origin origins[MOST_SETTINGS]; /* by the rows of the table */
};

extern const struct field setting_fields[];

struct settings settings_defaults(void);

/* Whether the row is a setting, and not a flag such as --help or the file's version. */
static inline bool is_setting(const struct field *field)
{
    return !(field->use & (FIELD_NO_KEY | FIELD_NO_FLAG));
}

static inline size_t setting_row(const struct field *field)
{
    return (size_t)(field - setting_fields);
}

/* `name` must be a setting's. */
struct origin *settings_origin(struct settings *settings, const char *name);

/* Whether packets go through DPDK, and not through kernel sockets. */
static inline bool settings_use_dpdk(const struct settings *settings)
{
    return settings->device || settings->interface;
}

struct station_config settings_station(const struct settings *settings);

/* Checks the addresses of a device, or that nothing is set that needs one. */
bool settings_check_network(const struct settings *settings, struct throng_error *error);

/* Checks what a role needs, with its files, or that nothing is set that needs a role. */
bool settings_check_cluster(const struct settings *settings, struct throng_error *error);

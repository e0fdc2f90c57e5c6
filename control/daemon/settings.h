/* The one table of throngd's settings. The config file, the flags and the help follow from it. */
#pragma once

#include "control/admin/field.h"
#include "dataplane/net/station.h"
#include "dataplane/shard.h"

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

    const char *device;
    struct cpu_list cpus;
    bool spin, hugepages, checksum_offload;
    struct station_config station; /* but for `listen`, which settings_station() adds */
    double admin_timeout_s;

    struct capacity capacity;
    struct model model;
};

extern const struct field setting_fields[];

struct settings settings_defaults(void);

struct station_config settings_station(const struct settings *settings);

/* Checks the addresses of a device, or that nothing is set that needs one. */
bool settings_check_network(const struct settings *settings, struct throng_error *error);

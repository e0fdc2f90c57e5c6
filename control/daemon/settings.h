/* The one table of throngd's settings. The config file, the flags and the help follow from it. */
#pragma once

#include "control/admin/field.h"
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
    bool spin, hugepages;
    double admin_timeout_s;

    struct capacity capacity;
    struct model model;
};

extern const struct field setting_fields[];

struct settings settings_defaults(void);

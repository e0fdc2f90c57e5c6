/* The commands that look after the daemon: its settings, log, keys and end. */
#pragma once

#include "protocol/base/address.h"
#include "protocol/base/common.h"
#include "protocol/netcode/token.h"

#define UPKEEP_COMMANDS(DAEMON, LOCAL, BOTH) \
    BOTH(CONFIG_CHECK, config_check)         \
    DAEMON(CONFIG_SHOW, config_show)         \
    BOTH(CONFIG_RELOAD, config_reload)       \
    DAEMON(LOG_LEVEL, log_level)             \
    DAEMON(EVENTS, events)                   \
    BOTH(DRAIN, drain)                       \
    LOCAL(KEY_CREATE, key_create)            \
    BOTH(KEY_LIST, key_list)                 \
    BOTH(KEY_RELOAD, key_reload)             \
    LOCAL(KEY_ROTATE, key_rotate)            \
    LOCAL(KEY_RETIRE, key_retire)            \
    BOTH(TOKEN_CREATE, token_create)         \
    LOCAL(TOKEN_SHOW, token_show)

enum log_level {
    LOG_LEVEL_ERROR,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_INFO,
    LOG_LEVEL_DEBUG,
};

/* X(NAME, name). The first three are about one client. */
#define EVENT_KINDS(X)  \
    X(JOIN, join)       \
    X(LEAVE, leave)     \
    X(DENIAL, denial)   \
    X(FEED, feed)       \
    X(CLUSTER, cluster) \
    X(RELOAD, reload)   \
    X(DRAIN, drain)     \
    X(KEY, key)         \
    X(LINK, link)       \
    X(GATEWAY, gateway) \
    X(DEVICE, device)   \
    X(DAEMON, daemon)

enum event_kind {
#define X(NAME, name) EVENT_KIND_##NAME,
    EVENT_KINDS(X)
#undef X
    EVENT_KIND_COUNT
};

/* NULL after the last. */
const char *log_level_name(unsigned level);
const char *event_kind_name(unsigned kind);

struct address_list {
    uint32_t count;
    struct address items[TOKEN_MAX_ADDRESSES];
};

struct upkeep_arguments {
    const char *path, *key_path;
    bool feed;       /* the keys of TCP feeds, and not of tokens */
    uint64_t ticket; /* of a reload that was asked for already */

    enum log_level level;
    uint32_t kinds; /* a bit for each, or 0 for all */
    uint32_t last;
    bool follow;

    double deadline_s;
    bool wait, cancel, status;

    struct address_list addresses;
    uint64_t protocol_id;
};

static inline struct upkeep_arguments upkeep_defaults(void)
{
    return (struct upkeep_arguments){
        .level = LOG_LEVEL_INFO, .last = 10, .follow = true, .wait = true};
}

/*
 * A shard: some of the connections, and all the work of serving them.
 *
 * It is given its time, randomness, port and mailbox, and keeps no globals, so a test can run many
 * in one thread. It reserves all of its memory when it is created. Afterwards one thread polls it,
 * and it takes no lock and makes no system call of its own.
 */
#pragma once

#include "dataplane/mailbox.h"
#include "dataplane/meters.h"
#include "dataplane/model.h"
#include "dataplane/port/port.h"
#include "protocol/netcode/token.h"

struct shard;
struct snapshot;

struct instant {
    uint64_t us;     /* monotonic */
    uint64_t unix_s; /* for the expiry of tokens, and nothing else */
};

/* What every shard of an appliance has in common with control. */
struct capacity {
    uint32_t shards;
    uint32_t connections;
    uint32_t actors;
    uint32_t channels_per_connection;       /* on average: they come from a pool */
    uint32_t crowd_channels_per_connection; /* more, of half the size, for classes with `nearest` */
    uint32_t calls_per_connection; /* reliable ones that await an ack, by fragments; on average */
};

static inline struct capacity capacity_defaults(void)
{
    return (struct capacity){.shards = 1,
                             .connections = 10000,
                             .actors = MAX_ACTORS,
                             .channels_per_connection = 320,
                             .calls_per_connection = 6};
}

struct shard_config {
    uint32_t index;
    struct capacity capacity;
    struct model model;
    struct realm realm;
    struct address public_address; /* a token must list it */
    struct random random;
    struct port *port;             /* borrowed */
    struct mailbox *mailbox;       /* borrowed */
    struct address second_address; /* or this one, unless its family is ADDRESS_NONE */
};

struct shard *shard_create(const struct shard_config *config, struct throng_error *error);
void shard_destroy(struct shard *shard);

/*
 * One turn: mail from control, bursts of packets, and a slice of the current pass. It keeps no
 * pointer into `snapshot`, which must be the newest. Returns false when there was nothing to do.
 */
bool shard_poll(struct shard *shard, const struct snapshot *snapshot, struct instant now);

/* Has the next polls end every connection with a reason, and refuse new ones. */
void shard_shut_down(struct shard *shard);

struct port *shard_port(const struct shard *shard);

/* Any thread may call these. */
uint32_t shard_connection_count(const struct shard *shard);
const struct counters *shard_counters(const struct shard *shard);
const struct meters *shard_meters(const struct shard *shard);
/* By a class's index in the world, and a property's number in it. */
struct spending shard_class_spending(const struct shard *shard, uint32_t cls);
struct spending shard_property_spending(const struct shard *shard, uint32_t cls, uint32_t property);
size_t shard_reserved_bytes(const struct shard *shard);

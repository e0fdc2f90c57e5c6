/*
 * A shard's datagrams in: from its port and from other shards, each to whoever should have it.
 *
 * Junk cannot be told from the rest without some work, and a request takes most. While a pass
 * waits for the CPU, both get an allowance for each slice of it. At other times they get all.
 */
#pragma once

#include "dataplane/connection/handshake.h"
#include "dataplane/replication/replicator.h"

struct reception {
    struct connections *connections;
    struct handshakes *handshakes;
    struct rotation *rotation;
    struct replicator *replicator;
    int32_t allowance;
    bool pass_waits;   /* for the CPU */
    bool is_closed;    /* to all but link packets */
    bool acks_at_once; /* passes are too slow to carry them */
};

/* Takes some bursts. Returns whether there was anything. */
bool reception_poll(struct reception *reception, const struct snapshot *snapshot,
                    struct instant now);

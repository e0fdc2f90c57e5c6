/*
 * Keeping a pass out of main memory's way. The connections' state is far larger than the cache, and
 * one miss that is waited for costs as much as sealing a packet. None of this changes what is sent.
 */
#pragma once

#include "dataplane/replication/replicator.h"

/* Starts to load what the next few visits will need. */
void lookahead(const struct replicator *replicator, const struct snapshot *snapshot,
               const struct rotation *rotation);

/* The key of the connection at hand. Asked for apart from the rest, it does not queue behind it. */
void lookahead_for_sealing(const struct replicator *replicator, uint32_t slot);

/* Cards for operators, of a tick that tick_of() has made. These change no connection. */
#pragma once

#include "dataplane/inquiry.h"
#include "dataplane/replication/stages.h"

void inspect_client(struct tick *tick, struct client_card *card);

/* A page, from this slot on. */
void inspect_channels(struct tick *tick, uint32_t slot, struct reply *reply);

/* False if the index is no longer that actor's. */
bool inspect_actor(struct tick *tick, uint32_t index, uint64_t guid, struct reply *reply);

/* Writes how much of each pool is taken into the replicator's meters. */
void inspect_pools(const struct replicator *replicator);

/* What an operator or the cluster does to the world's shards and connections. */
#pragma once

#include "control/world/world.h"

/* Has every shard take these keys for tokens. No connection is affected. */
void world_set_realm(struct world *world, const struct realm *realm);

/*
 * Control and every shard follow this model from now on. What classes and snapshots were built by
 * must be as it was: see MAIL_MODEL.
 */
void world_set_model(struct world *world, const struct model *model);

/* While it drains, a client that asks to connect is told `drained`, and keeps its token. */
void world_set_draining(struct world *world, bool is_draining);

/* Ends up to `most` connections as `drained`, and fewer if a shard is behind. Returns how many. */
uint32_t world_drain_some(struct world *world, uint32_t most);

/* Ends the client's connection, wherever it is. False if it has none. */
bool world_dismiss(struct world *world, uint64_t client_id, enum throng_disconnect_reason reason);

/* The same, as `kicked`. */
bool world_kick(struct world *world, uint64_t client_id);

/* Ends every connection of this appliance's shards, and returns how many. */
uint32_t world_dismiss_own(struct world *world, enum throng_disconnect_reason reason);

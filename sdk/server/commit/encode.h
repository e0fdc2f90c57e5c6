/* What is held, as the operations of one commit. */
#pragma once

#include "sdk/server/server.h"

/*
 * The size of that commit's message once the drafts are held, with `other_bytes` of operations from
 * elsewhere: a bound, and close near the limit.
 */
size_t encode_bytes(const struct throng_server *server, size_t other_bytes);

/* These write the operations, in this order, and forget them. They return the end. */
uint8_t *encode_spawns(struct throng_server *server, uint8_t *at);
uint8_t *encode_changes(struct throng_server *server, uint8_t *at);

/* One actor's spawn, with its held owner. */
uint8_t *encode_one_spawn(uint8_t *at, const struct roster_actor *actor);

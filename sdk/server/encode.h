/* What is held, as the operations of one commit. */
#pragma once

#include "sdk/server/core.h"

/* The size of that commit's message once the drafts are held: a bound, and close near the limit. */
size_t encode_bytes(const struct throng_server *server);

/* Writes the operations and forgets them. Returns the end. */
uint8_t *encode_held(struct throng_server *server, uint8_t *at);

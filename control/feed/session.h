/* The appliance's end of one feed. It does no I/O: bytes go in, and bytes come out. */
#pragma once

#include "control/world/world.h"

struct session;

/* `on_output`, which may be NULL, is called when bytes begin to wait. It must not call back in. */
struct session *session_create(struct world *world, void (*on_output)(void *context),
                               void *context);
void session_destroy(struct session *session);

/* Applies each message that these bytes complete. */
void session_receive(struct session *session, const uint8_t *data, size_t size, uint64_t now_us);

/* The bytes waiting to be sent, and how many of them were. */
const uint8_t *session_output(const struct session *session, size_t *size);
void session_sent(struct session *session, size_t size);

/* Why the feed must end, or NULL. Send what output is left, and close it. */
const struct throng_error *session_failure(const struct session *session);

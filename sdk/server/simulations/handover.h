/*
 * Handing actors to other simulations, and receiving theirs.
 *
 * An actor that is handed over stays in the roster, and goes through the holds of enum roster_hold.
 * If it comes back it is firm again, under the same handle.
 */
#pragma once

#include <throng/server.h>

#include "sdk/server/state/roster.h"

/* A hand-over whose receiver may not have the actor yet. */
struct parting {
    uint64_t handle;
    uint64_t last_run; /* the number of the last kept call that the game had before it */
    uint64_t commit;   /* the game's, that it goes with */
    uint32_t tenure;   /* that it ends */
    char to[MAX_NAME_BYTES + 1];
};

/* All zero is empty. */
struct handovers {
    struct parting *partings;
    uint32_t count, capacity;
    bool has_stray_hidings;        /* orders may stand for aliases */
    char from[MAX_NAME_BYTES + 1]; /* the giver of the portrait that is coming, or "" */
};

/* Giving: handover.c -------------------------------------------------------------------------- */

/* At least what handover_encode() writes. */
size_t handover_bytes(const struct throng_server *server);

/*
 * Writes the hand-overs that are committed and unsent. One waits until its actor has a NetGUID:
 * without that, a restore could not tell that the receiver has the same actor.
 */
uint8_t *handover_encode(struct throng_server *server, uint8_t *at);

/* Whether it would write any. */
bool handover_is_due(const struct throng_server *server);

/* For a restore: appends tenures and aliases to `first`, and the sent hand-overs to `last`. */
bool handover_state(struct throng_server *server, struct buffer *first, struct buffer *last);

/* Makes aliases of a given actor and its subobjects. */
void handover_release(struct throng_server *server, struct roster_actor *root);

/* Forgets the hidings that have gone with their actors. */
void handover_tidy_orders(struct throng_server *server);

/* Receiving: handover_receive.c --------------------------------------------------------------- */

/* Acts on an ARRIVAL and its DECLAREs and FRAME, a RELEASED, an OVERRULED or a RESTORED. */
bool handover_take(struct throng_server *server, enum feed_type type, struct reader *in);

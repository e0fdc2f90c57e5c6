/*
 * The reliable calls of an edge's clients, each kept until the origin has finished with it or its
 * connection has ended, so that a new origin can be sent them again.
 *
 * A connection is paused while it holds 256 KiB, or any while all hold 64 MiB, and while the origin
 * says so.
 */
#pragma once

#include "control/cluster/clients/letters.h"

/* All zero is empty, but for `roll`. */
struct ledger {
    struct roll *roll;
    struct account *accounts; /* of connections that hold calls or are paused */
    uint32_t count, capacity;
    struct map by_connection;
    size_t bytes;
};

void ledger_keep(struct ledger *ledger, const struct caller *caller, const uint8_t *entry,
                 size_t size);
void ledger_finish(struct ledger *ledger, uint64_t connection_id, uint64_t serial);

/* The origin's wish, for a member. */
void ledger_pause(struct ledger *ledger, uint64_t connection_id, bool is_paused);

/* The connection has ended. */
void ledger_forget(struct ledger *ledger, uint64_t connection_id);

/* To a new origin, which has paused nobody. */
void ledger_resend(struct ledger *ledger, struct term *term);

void ledger_free(struct ledger *ledger);

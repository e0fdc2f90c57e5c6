/* One client of the drill, through all of its connections, and the check of what it holds. */
#pragma once

#include <throng/client.h>

#include "bench/drill/ledger.h"
#include "bench/drill/rules.h"

struct patron {
    const struct part *part;
    uint32_t player;
    struct throng_client *client;
    uint32_t place; /* of the appliance that it talks to */
    uint64_t dialled_us;
    bool has_rejoined;
    uint32_t flaws; /* a bit for each that it has had */

    uint64_t calls, first_call; /* the numbers of its last, and of this connection's first or 0 */
    uint32_t last_calls;        /* made since the steps stopped */
    uint64_t heard, cut_off, told;      /* as its player last had them */
    uint64_t last_told;                 /* the number of the last call that it got */
    uint64_t owed;                      /* a call that this connection must not pass, or 0 */
    uint64_t newest_steps[TABLE_SEATS]; /* that it ever saw of each player */
    uint64_t whole_step; /* the least of its whole table, once it has been heard; or 0 */
};

/* It starts a connection with nothing, and forgets any that it had. */
void patron_connect(struct patron *patron, const uint8_t token[THRONG_TOKEN_BYTES]);

/* Counts the flaw in the ledger, once for each client. */
void patron_blame(struct patron *patron, enum flaw flaw, const char *why);

/* Checks what it holds. Call it after every datagram. */
void patron_check(struct patron *patron);

/* Makes its next call, or returns false: it does not hold its player. */
bool patron_call(struct patron *patron);

/* Whether every call that it has made has had its effect, and it has had every one made to it. */
static inline bool patron_is_even(const struct patron *patron)
{
    return patron->heard == patron->calls && patron->last_told == patron->told;
}

/* Whether it is even, and holds all of that step, items too. */
bool patron_is_exact(const struct patron *patron, uint64_t step);

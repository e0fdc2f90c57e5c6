/*
 * What was sent before, stated again for an appliance that may have none of it.
 *
 * It is made from the held copies, so it has all that was committed and nothing later. It leaves
 * out the actors whose spawns are still held. The held commit has those, and what else it repeats
 * does no harm, so the two together are a WHOLE commit.
 */
#pragma once

#include "sdk/server/server.h"

struct statement {
    struct buffer spawns;     /* they go before the held commit's spawns */
    struct buffer rest;       /* and this after those, so that it can name any actor */
    struct buffer dismissals; /* last, since a held one has the better reason */
};

/* False when out of memory. Free it either way. */
bool statement_make(struct statement *statement, struct throng_server *server);
void statement_free(struct statement *statement);

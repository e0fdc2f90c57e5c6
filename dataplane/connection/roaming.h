/*
 * A connection's packets from another address. It moves only when that address has shown that it
 * hears us, so nobody can aim its stream at a stranger. Nothing is kept meanwhile: the secret is a
 * keyed hash of the connection, the address, the time, and how often it has moved.
 *
 * Until it moves, the connection counts as unheard, so an address that was left is not fed for
 * long.
 */
#pragma once

#include "dataplane/connection/connection.h"

/*
 * A late packet says nothing of where a client is. This is for its newest, which was authentic,
 * came `from` elsewhere, and had a payload of this size. `answer` is what it answered, or 0.
 */
void roaming_hear(struct connections *table, struct connection *connection, const struct peer *from,
                  size_t payload_size, uint64_t answer, uint64_t now_us);

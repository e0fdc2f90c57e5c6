/*
 * A connection's packets from another address. It moves only when that address has shown that it
 * hears us, so nobody can aim its stream at a stranger. Nothing is kept meanwhile: the secret is a
 * keyed hash of the connection, the address, and how often it has moved.
 */
#pragma once

#include "dataplane/connection/connection.h"

/*
 * For the connection's newest packet, which was authentic, came `from` elsewhere, and had a payload
 * of this size. `answer` is what it answered, or 0.
 */
void roaming_hear(struct connections *table, struct connection *connection, const struct peer *from,
                  size_t payload_size, uint64_t answer);

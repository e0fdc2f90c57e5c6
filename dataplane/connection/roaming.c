#include "dataplane/connection/roaming.h"

static uint64_t secret_for(const struct connections *table, const struct connection *connection,
                           const struct address *address)
{
    uint8_t text[2 * sizeof(uint64_t) + sizeof *address];
    uint8_t *at = put_u64(text, connection->link.connection_id);
    put_bytes(put_u64(at, table->intakes[connection_slot(connection)].moves), address,
              sizeof *address);
    return keyed_hash(table->hash_key, text, sizeof text) | 1;
}

void roaming_hear(struct connections *table, struct connection *connection, const struct peer *from,
                  size_t payload_size, uint64_t answer)
{
    /* The same address by another next hop: a router has taken over. */
    if (address_equal(&from->address, &connection->peer.address)) {
        connection->peer = *from;
        return;
    }
    uint64_t secret = secret_for(table, connection, &from->address);
    if (answer == secret) {
        connection_move(table, connection, from);
        return;
    }
    uint8_t *packet =
        payload_size >= CHALLENGE_MESSAGE_BYTES ? table->port->ops->reserve(table->port) : NULL;
    if (!packet)
        return;
    put_u64(put_tag(packet + LINK_HEADER_BYTES, MESSAGE_CHALLENGE, 0), secret);
    connection_send_to(table, connection, from, packet, CHALLENGE_MESSAGE_BYTES);
    counter_add(&table->port->counters, COUNTER_PATH_CHALLENGES, 1);
}

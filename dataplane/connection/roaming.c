#include "dataplane/connection/roaming.h"

enum {
    PERIOD_US = 4 * US_PER_S /* a secret is good in its own and the next */
};

static uint64_t secret_for(const struct connections *table, const struct connection *connection,
                           const struct address *address, uint64_t period)
{
    uint8_t text[3 * sizeof(uint64_t) + sizeof *address];
    uint8_t *at = put_u64(put_u64(text, connection->link.connection_id), period);
    put_bytes(put_u64(at, table->intakes[connection_slot(connection)].moves), address,
              sizeof *address);
    return keyed_hash(table->hash_key, text, sizeof text) | 1;
}

static void challenge(struct connections *table, struct connection *connection,
                      const struct peer *to, uint64_t secret)
{
    uint8_t *packet = table->port->ops->reserve(table->port);
    if (!packet)
        return;
    put_u64(put_tag(packet + LINK_HEADER_BYTES, MESSAGE_CHALLENGE, 0), secret);
    connection_send_to(table, connection, to, packet, CHALLENGE_MESSAGE_BYTES);
    counter_add(&table->port->counters, COUNTER_PATH_CHALLENGES, 1);
}

void roaming_hear(struct connections *table, struct connection *connection, const struct peer *from,
                  size_t payload_size, uint64_t answer, uint64_t now_us)
{
    uint64_t period = now_us / PERIOD_US;
    /* The same address by another next hop: a router has taken over. */
    if (address_equal(&from->address, &connection->peer.address)) {
        connection->peer = *from;
        connection->heard_us = now_us;
    } else if (answer && (answer == secret_for(table, connection, &from->address, period) ||
                          answer == secret_for(table, connection, &from->address, period - 1))) {
        connection_move(table, connection, from);
        connection->heard_us = now_us;
    } else if (payload_size >= CHALLENGE_MESSAGE_BYTES &&
               answer_is_due(&table->intakes[connection_slot(connection)].answered_us, now_us)) {
        challenge(table, connection, from, secret_for(table, connection, &from->address, period));
    }
}

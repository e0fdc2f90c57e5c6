#include "dataplane/connection/receive.h"

#include <sodium.h>

#include "dataplane/connection/impairer.h"
#include "dataplane/connection/intake.h"
#include "dataplane/connection/roaming.h"

/* Link packets -------------------------------------------------------------------------------- */

void receive_prefetch(const struct connections *table, const struct datagram *datagram)
{
    if (!is_link_packet(datagram->data, datagram->size))
        return;
    uint32_t slot = connection_id_slot(link_packet_connection(datagram->data));
    if (slot >= table->capacity)
        return;
    prefetch_bytes(&table->slots[slot], sizeof *table->slots);
    /* A short packet needs the round keys, and the hash key's lowest powers, which are last. */
    const uint8_t *key = table->keys[slot].to_server;
    prefetch_bytes(key, 4UL * CACHE_LINE_BYTES);
    prefetch_bytes(key + table->hot_key_bytes - 2UL * CACHE_LINE_BYTES, 2UL * CACHE_LINE_BYTES);
}

static void take_offerings(struct connections *table, struct connection *connection,
                           struct reader payload, uint64_t now_us)
{
    while (reader_left(&payload)) {
        struct tag tag = read_tag(&payload);
        if (tag.type == MESSAGE_ACK) {
            read_ack(&payload, &connection->link);
        } else if (tag.type == MESSAGE_ANSWER) {
            read_u64(&payload);
        } else if (tag.type != MESSAGE_BYE) {
            struct offering offering = intake_read(&payload, tag);
            intake_take(table, connection, &offering, now_us);
        }
    }
}

/* A payload takes effect whole, or not at all. */
static bool take_payload(struct connections *table, struct connection *connection,
                         struct reader payload, uint64_t now_us, uint64_t *answer)
{
    struct window acked = connection->acked;
    struct reader whole = payload;
    bool leaving = false, offers = false;
    uint64_t reason = 0, delay_ms = 0;
    while (reader_left(&payload)) {
        struct tag tag = read_tag(&payload);
        if (tag.type == MESSAGE_ACK) {
            window_merge(&acked, read_ack(&payload, &connection->link));
            delay_ms = min_u64(tag.operand, MAX_ACK_DELAY_MS);
        } else if (tag.type == MESSAGE_ANSWER) {
            *answer = read_u64(&payload);
        } else if (tag.type == MESSAGE_BYE) {
            leaving = true;
            reason = tag.operand;
        } else {
            intake_read(&payload, tag);
            offers = true;
        }
    }
    if (payload.failed)
        return false;

    if (acked.newest > connection->acked.newest) {
        connection->acked_us = (uint32_t)now_us;
        connection->ack_delay_us = (uint32_t)delay_ms * US_PER_MS;
    }
    connection->acked = acked;
    if (offers)
        take_offerings(table, connection, whole, now_us);
    if (leaving)
        connection_hear_goodbye(connection, reason);
    return true;
}

enum counter receive_link_of(struct connections *table, struct connection *connection,
                             const struct datagram *datagram, uint64_t now_us)
{
    struct link *link = &connection->link;
    if (!link->cipher || connection->state >= CONNECTION_ENDING)
        return COUNTER_DROP_OUT_OF_TURN;
    if (UNLIKELY(connection->state == CONNECTION_ACCEPTED) &&
        !address_equal(&connection->peer.address, &datagram->from.address))
        return COUNTER_DROP_WRONG_ADDRESS;
    uint64_t sequence = link_packet_sequence(link, datagram->data), answer = 0;
    if (window_refuses(&link->received, sequence))
        return COUNTER_DROP_REPLAYED;

    struct reader payload = {0};
    if (!link_open(link, table->keys[connection_slot(connection)].to_server, datagram->data,
                   datagram->size, &payload))
        return COUNTER_DROP_NOT_AUTHENTIC;
    if (!take_payload(table, connection, payload, now_us, &answer))
        return COUNTER_DROP_BAD_PAYLOAD;
    if (LIKELY(memcmp(&connection->peer, &datagram->from, sizeof datagram->from) == 0))
        connection->heard_us = now_us;
    else if (sequence == link->received.newest && connection->state < CONNECTION_ENDING)
        roaming_hear(table, connection, &datagram->from, reader_left(&payload), answer, now_us);
    if (UNLIKELY(connection->state == CONNECTION_ACCEPTED)) {
        connection->state = CONNECTION_LINKED;
        connection_keep_alive(table, connection, now_us);
    }
    return COUNTER_DATAGRAMS_HANDLED;
}

enum counter receive_link(struct connections *table, const struct datagram *datagram,
                          uint64_t now_us)
{
    struct connection *connection = connection_by_id(table, link_packet_connection(datagram->data));
    if (UNLIKELY(!connection))
        return COUNTER_DROP_STRANGER;
    if (UNLIKELY(connection->detour))
        return impairer_take_in(table, connection, datagram);
    return receive_link_of(table, connection, datagram, now_us);
}

/* netcode packets ----------------------------------------------------------------------------- */

/* The later in the enum, the faster. */
static const struct cipher *choose_cipher(const struct connections *table, unsigned offered)
{
    for (unsigned id = CIPHER_COUNT; id--;)
        if ((offered >> id & 1) && fast_ciphers_get(table->ciphers, id))
            return fast_ciphers_get(table->ciphers, id);
    return NULL;
}

static void negotiate(struct connections *table, struct connection *connection,
                      const struct hello *hello, const struct netcode_packet *packet,
                      uint64_t world_id)
{
    struct prelude *prelude = &table->preludes[connection_slot(connection)];
    const struct cipher *cipher = choose_cipher(table, hello->ciphers);
    if (!cipher || hello->lowest_version > PROTOCOL_VERSION ||
        hello->highest_version < PROTOCOL_VERSION) {
        welcome_write(&(struct welcome){0}, prelude->welcome);
        return;
    }

    struct welcome welcome = {PROTOCOL_VERSION, cipher->id,
                              .connection_id = connection->link.connection_id,
                              .world_id = world_id};
    random_fill(&table->random, welcome.random, sizeof welcome.random);
    welcome_write(&welcome, prelude->welcome);

    struct key_pair keys =
        negotiation_keys(&prelude->token_keys, packet->body, packet->body_size, prelude->welcome);
    cipher->expand(cipher, table->keys[connection_slot(connection)].to_client, keys.to_client);
    cipher->expand(cipher, table->keys[connection_slot(connection)].to_server, keys.to_server);
    sodium_memzero(&keys, sizeof keys);
    connection->link.cipher = cipher;
}

/* The first HELLO decides. A repeat gets the same WELCOME. */
static bool answer_hello(struct connections *table, struct connection *connection,
                         const struct netcode_packet *packet, uint64_t world_id, uint64_t now_us)
{
    struct hello hello;
    if (!hello_read(packet->body, packet->body_size, &hello))
        return false;
    if (!answer_is_due(&table->intakes[connection_slot(connection)].answered_us, now_us))
        return true;
    if (!connection->link.cipher)
        negotiate(table, connection, &hello, packet, world_id);
    connection_send_netcode(table, connection, NETCODE_PAYLOAD,
                            table->preludes[connection_slot(connection)].welcome, WELCOME_BYTES);
    if (!connection->link.cipher)
        connection_end(connection, THRONG_DISCONNECT_INCOMPATIBLE);
    return true;
}

enum counter receive_netcode(struct connections *table, const struct datagram *datagram,
                             struct netcode_packet *packet, uint64_t world_id, uint64_t now_us)
{
    struct connection *connection = connection_at(table, &datagram->from.address);
    if (!connection)
        return COUNTER_DROP_STRANGER;
    /* A response is repeated until one of our keep-alives arrives, and those go out anyway. */
    /* At an edge, a client may wait long enough for its grant to give up. */
    bool gives_up = connection->state == CONNECTION_ASKING && packet->type == NETCODE_DISCONNECT;
    if (!gives_up && (connection->state != CONNECTION_ACCEPTED || packet->type == NETCODE_RESPONSE))
        return COUNTER_DROP_OUT_OF_TURN;

    struct prelude *prelude = &table->preludes[connection_slot(connection)];
    if (window_refuses(&prelude->received, packet->sequence))
        return COUNTER_DROP_REPLAYED;
    if (!netcode_open(datagram->data, packet, table->config->realm.protocol_id,
                      prelude->token_keys.to_server))
        return COUNTER_DROP_NOT_AUTHENTIC;
    window_add(&prelude->received, packet->sequence);
    connection->heard_us = now_us;

    if (packet->type == NETCODE_DISCONNECT)
        connection_hear_goodbye(connection, THRONG_DISCONNECT_LEFT);
    if (packet->type == NETCODE_PAYLOAD &&
        !answer_hello(table, connection, packet, world_id, now_us))
        return COUNTER_DROP_BAD_PAYLOAD;
    return COUNTER_DATAGRAMS_HANDLED;
}

#include "dataplane/connection/handshake.h"

#include <sodium.h>

enum {
    FEWEST_HANDSHAKES = 1024,
    MOST_HANDSHAKES = 16384,
    SHORTEST_LIFE_S = 10,
    LONGEST_LIFE_S = 60,
    /* For this long no other request can displace it, so a replayed one does not end a join. */
    HANDSHAKE_HEAD_START_US = 2 * US_PER_S,
    SWEPT_AT_ONCE = 8,
};

struct handshake {
    struct credentials credentials;
    struct address address;
    uint64_t address_hash;
    uint64_t challenge_sequence;
    uint64_t began_us, answered_us;
};

void handshakes_init(struct handshakes *handshakes, struct connections *connections,
                     struct arena *arena)
{
    uint32_t capacity =
        (uint32_t)max_u64(min_u64(connections->capacity, MOST_HANDSHAKES), FEWEST_HANDSHAKES);
    *handshakes = (struct handshakes){.connections = connections, .capacity = capacity};
    handshakes->entries = arena_take(arena, capacity, sizeof *handshakes->entries);
    handshakes->by_address = map_fixed(arena_take(arena, 1, map_fixed_bytes(capacity)), capacity);
    handshakes->by_token = map_fixed(arena_take(arena, 1, map_fixed_bytes(capacity)), capacity);
    random_fill(&connections->random, handshakes->challenge_key, KEY_BYTES);
}

/* The table ----------------------------------------------------------------------------------- */

/* The MAC of a token that opened is a keyed hash already. */
static uint64_t token_hash(const uint8_t mac[MAC_BYTES])
{
    return load_uint(mac, sizeof(uint64_t));
}

static struct handshake *find(const struct handshakes *handshakes, const struct map *map,
                              uint64_t hash)
{
    uint32_t index = map_get(map, hash);
    return index == MAP_NONE ? NULL : &handshakes->entries[index];
}

static void file_at(struct handshakes *handshakes, uint32_t index, const struct handshake *entry)
{
    assert(handshakes->entries && index < handshakes->capacity);
    handshakes->entries[index] = *entry;
    bool filed = map_put(&handshakes->by_address, entry->address_hash, index) &&
                 map_put(&handshakes->by_token, token_hash(entry->credentials.mac), index);
    assert(filed);
}

static void forget(struct handshakes *handshakes, struct handshake *entry)
{
    if (!entry)
        return;
    map_remove(&handshakes->by_address, entry->address_hash);
    map_remove(&handshakes->by_token, token_hash(entry->credentials.mac));
    struct handshake *last = &handshakes->entries[--handshakes->count];
    if (last != entry)
        file_at(handshakes, (uint32_t)(entry - handshakes->entries), last);
    sodium_memzero(last, sizeof *last);
}

/*
 * A client that has its challenge never asks for another, and responds until its token's timeout.
 * To forget it sooner would leave it unanswered for all that time.
 */
static bool has_lapsed(const struct handshake *entry, uint64_t now_us)
{
    int32_t timeout_s = entry->credentials.timeout_s;
    uint64_t life_s = timeout_s > 0 ? min_u64((uint64_t)timeout_s, LONGEST_LIFE_S) : LONGEST_LIFE_S;
    return now_us >= max_u64(entry->began_us, entry->answered_us) +
                         max_u64(life_s, SHORTEST_LIFE_S) * US_PER_S;
}

void handshakes_sweep(struct handshakes *handshakes, uint64_t now_us)
{
    for (uint64_t left = min_u64(SWEPT_AT_ONCE, handshakes->count); left; left--) {
        if (++handshakes->cursor >= handshakes->count)
            handshakes->cursor = 0;
        if (has_lapsed(&handshakes->entries[handshakes->cursor], now_us))
            forget(handshakes, &handshakes->entries[handshakes->cursor]);
    }
}

static bool holds_its_place(const struct handshake *entry, uint64_t now_us)
{
    return entry && now_us < entry->began_us + HANDSHAKE_HEAD_START_US;
}

/* Finds or makes the entry for this token at this address. */
static enum counter enter(struct handshakes *handshakes, const struct request *request,
                          const struct address *address, uint64_t now_us, struct handshake **entry)
{
    uint64_t address_hash = connections_hash(handshakes->connections, address);
    *entry = find(handshakes, &handshakes->by_token, token_hash(request->mac));
    if (*entry && address_equal(&(*entry)->address, address))
        return COUNTER_DATAGRAMS_HANDLED;
    if (holds_its_place(*entry, now_us) ||
        holds_its_place(find(handshakes, &handshakes->by_address, address_hash), now_us))
        return COUNTER_DROP_HANDSHAKE_BUSY;
    forget(handshakes, *entry);
    forget(handshakes, find(handshakes, &handshakes->by_address, address_hash));
    if (handshakes->count == handshakes->capacity)
        return COUNTER_DROP_HANDSHAKES_FULL;

    const struct token_secret *secret = &request->secret;
    struct handshake fresh = {
        .credentials = {secret->client_id, request->expire_unix_s, secret->terms.timeout_s,
                        .keys = secret->terms.keys},
        .address = *address,
        .address_hash = address_hash,
        .challenge_sequence = handshakes->challenges++,
        .began_us = now_us,
    };
    memcpy(fresh.credentials.mac, request->mac, MAC_BYTES);
    file_at(handshakes, handshakes->count, &fresh);
    *entry = &handshakes->entries[handshakes->count++];
    return COUNTER_DATAGRAMS_HANDLED;
}

/* Requests ------------------------------------------------------------------------------------ */

static enum counter check_request(const struct connections *connections,
                                  const struct datagram *datagram, uint64_t now_unix_s,
                                  struct request *request)
{
    static const enum counter counters[] = {
        [REQUEST_MALFORMED] = COUNTER_DROP_MALFORMED,
        [REQUEST_OTHER_PROTOCOL] = COUNTER_DROP_OTHER_PROTOCOL,
        [REQUEST_EXPIRED] = COUNTER_DROP_TOKEN_EXPIRED,
        [REQUEST_FORGED] = COUNTER_DROP_TOKEN_FORGED,
    };
    const struct shard_config *config = connections->config;
    if (datagram->size == NETCODE_REQUEST_BYTES &&
        commons_is_spent(config->mailbox->commons, netcode_request_mac(datagram->data)))
        return COUNTER_DROP_TOKEN_SPENT;
    enum request_verdict verdict =
        netcode_request_open(datagram->data, datagram->size, &config->realm, now_unix_s, request);
    if (verdict != REQUEST_GOOD)
        return counters[verdict];

    const struct token_terms *terms = &request->secret.terms;
    bool listed = false;
    for (uint32_t i = 0; i < terms->address_count; i++)
        listed |= address_equal(&terms->addresses[i], &config->public_address) ||
                  address_equal(&terms->addresses[i], &config->second_address);
    if (!listed)
        return COUNTER_DROP_TOKEN_ADDRESS;
    if (request->secret.client_id == THRONG_NO_CLIENT)
        return COUNTER_DROP_TOKEN_CLIENT_ID;

    /* Unlike the standard, a new token may come from a connected address: its client crashed. */
    const struct connection *connection = connection_at(connections, &datagram->from.address);
    if (connection && memcmp(connections->preludes[connection_slot(connection)].token_mac,
                             request->mac, MAC_BYTES) == 0)
        return COUNTER_DROP_OUT_OF_TURN;
    return COUNTER_DATAGRAMS_HANDLED;
}

enum counter handshake_request(struct handshakes *handshakes, const struct datagram *datagram,
                               struct instant now)
{
    struct request request;
    enum counter outcome = check_request(handshakes->connections, datagram, now.unix_s, &request);
    struct handshake *entry = NULL;
    if (outcome == COUNTER_DATAGRAMS_HANDLED)
        outcome = enter(handshakes, &request, &datagram->from.address, now.us, &entry);
    if (outcome != COUNTER_DATAGRAMS_HANDLED)
        return outcome;
    if (!answer_is_due(&entry->answered_us, now.us))
        return COUNTER_DROP_HANDSHAKE_BUSY;

    /* A repeated request gets the same challenge, so its nonce never seals anything else. */
    struct challenge challenge = {entry->challenge_sequence, .client_id = request.secret.client_id};
    memcpy(challenge.user_data, request.secret.user_data, sizeof challenge.user_data);
    uint8_t body[CHALLENGE_BYTES];
    challenge_seal(&challenge, handshakes->challenge_key, body);
    connections_send_unconnected(
        handshakes->connections, &datagram->from, entry->credentials.keys.to_client,
        (struct netcode_packet){NETCODE_CHALLENGE, .body = body, .body_size = sizeof body});
    return COUNTER_DATAGRAMS_HANDLED;
}

/* Responses ----------------------------------------------------------------------------------- */

static void ask_control(struct ring *ring, const struct connection *connection,
                        const struct credentials *credentials, const struct challenge *challenge)
{
    struct mail ask = {
        .type = MAIL_ASK,
        .connection_id = connection->link.connection_id,
        .token.client_id = credentials->client_id,
        .token.expire_unix_s = credentials->expire_unix_s,
    };
    memcpy(ask.token.mac, credentials->mac, MAC_BYTES);
    memcpy(ask.token.user_data, challenge->user_data, sizeof ask.token.user_data);
    ring_push(ring, &ask);
}

enum counter handshake_response(struct handshakes *handshakes, const struct datagram *datagram,
                                struct netcode_packet *packet, uint64_t now_us,
                                struct connection **created)
{
    struct connections *connections = handshakes->connections;
    const struct peer *from = &datagram->from;
    struct handshake *entry =
        find(handshakes, &handshakes->by_address, connections_hash(connections, &from->address));
    if (!entry || !address_equal(&entry->address, &from->address))
        return COUNTER_DROP_STRANGER;

    const struct credentials *credentials = &entry->credentials;
    struct challenge challenge;
    if (!netcode_open(datagram->data, packet, connections->config->realm.protocol_id,
                      credentials->keys.to_server))
        return COUNTER_DROP_NOT_AUTHENTIC;
    if (!challenge_open(packet->body, handshakes->challenge_key, &challenge) ||
        challenge.sequence != entry->challenge_sequence)
        return COUNTER_DROP_BAD_CHALLENGE;
    struct ring *ring = &connections->config->mailbox->to_control;
    if (!ring_has_room(ring, 0))
        return COUNTER_DROP_CONTROL_BUSY;

    *created = connection_create(connections, from, credentials, now_us);
    if (*created) {
        ask_control(ring, *created, credentials, &challenge);
        forget(handshakes, entry);
    } else {
        connections_send_unconnected(connections, from, credentials->keys.to_client,
                                     (struct netcode_packet){.type = NETCODE_DENIED});
    }
    return COUNTER_DATAGRAMS_HANDLED;
}

#include "tests/unit/link/peer.h"

void peer_init(struct peer *peer, int32_t timeout_s, const char *const *addresses)
{
    *peer = (struct peer){.random = random_from_number(1), .realm.protocol_id = 42};
    random_fill(&peer->random, peer->realm.key, KEY_BYTES);

    struct address parsed[TOKEN_MAX_ADDRESSES];
    struct token_order order = {
        .client_id = PEER_CLIENT_ID,
        .create_unix_s = PEER_NOW_UNIX_S,
        .expire_unix_s = PEER_NOW_UNIX_S + PEER_LIFE_S,
        .timeout_s = timeout_s,
        .addresses = parsed,
    };
    for (; *addresses; addresses++)
        cr_assert(address_parse(*addresses, &parsed[order.address_count++], NULL));
    token_issue(&peer->realm, &order, &peer->random, peer->token_bytes);
    cr_assert(token_read(peer->token_bytes, THRONG_TOKEN_BYTES, &peer->token, NULL));
}

struct datagram peer_write(struct peer *peer, enum netcode_type type, const void *body, size_t size)
{
    struct datagram out = {0};
    struct netcode_packet packet = {type, peer->sequence++, body, size};
    out.size =
        netcode_seal(&packet, peer->realm.protocol_id, peer->token.terms.keys.to_client, out.data);
    return out;
}

struct netcode_packet peer_read(const struct peer *peer, struct datagram *datagram)
{
    struct netcode_packet packet;
    cr_assert(netcode_peek(datagram->data, datagram->size, &packet));
    cr_assert(netcode_open(datagram->data, &packet, peer->realm.protocol_id,
                           peer->token.terms.keys.to_server));
    return packet;
}

struct datagram peer_write_welcome(struct peer *peer, struct welcome welcome)
{
    uint8_t bytes[WELCOME_BYTES];
    welcome_write(&welcome, bytes);
    return peer_write(peer, NETCODE_PAYLOAD, bytes, sizeof bytes);
}

static struct datagram answer_request(struct peer *peer, const struct datagram *datagram)
{
    struct request request;
    cr_assert_eq(netcode_request_open(datagram->data, datagram->size, &peer->realm, PEER_NOW_UNIX_S,
                                      &request),
                 REQUEST_GOOD);
    uint8_t body[CHALLENGE_BYTES];
    struct challenge challenge = {.sequence = peer->sequence,
                                  .client_id = request.secret.client_id};
    challenge_seal(&challenge, peer->realm.key, body);
    return peer_write(peer, NETCODE_CHALLENGE, body, sizeof body);
}

static struct datagram answer_response(struct peer *peer, const struct netcode_packet *packet)
{
    struct challenge challenge;
    cr_assert(challenge_open(packet->body, peer->realm.key, &challenge));
    cr_assert_eq(challenge.client_id, PEER_CLIENT_ID);
    static const uint8_t body[NETCODE_KEEP_ALIVE_BYTES];
    return peer_write(peer, NETCODE_KEEP_ALIVE, body, sizeof body);
}

static struct datagram answer_hello(struct peer *peer, const struct netcode_packet *packet)
{
    struct hello hello;
    cr_assert(hello_read(packet->body, packet->body_size, &hello));
    struct welcome welcome = {
        .version = hello.highest_version,
        .cipher = bit_length(hello.ciphers & cipher_portable_set()) - 1,
        .connection_id = PEER_CONNECTION_ID,
        .world_id = PEER_WORLD_ID,
    };
    uint8_t bytes[WELCOME_BYTES];
    welcome_write(&welcome, bytes);
    peer->keys = negotiation_keys(&peer->token.terms.keys, packet->body, packet->body_size, bytes);

    const struct cipher *cipher = cipher_portable(welcome.cipher);
    cipher->expand(cipher, peer->seal_key, peer->keys.to_client);
    cipher->expand(cipher, peer->open_key, peer->keys.to_server);
    peer->link = (struct link){.connection_id = PEER_CONNECTION_ID, .cipher = cipher};
    return peer_write_welcome(peer, welcome);
}

struct datagram peer_answer(struct peer *peer, struct datagram datagram)
{
    cr_assert_gt(datagram.size, 0);
    if (datagram.data[0] == NETCODE_REQUEST)
        return answer_request(peer, &datagram);
    struct netcode_packet packet = peer_read(peer, &datagram);
    return packet.type == NETCODE_RESPONSE ? answer_response(peer, &packet)
                                           : answer_hello(peer, &packet);
}

struct datagram peer_seal(struct peer *peer, const void *payload, size_t size)
{
    struct datagram out = {0};
    cr_assert_leq(size, MAX_PAYLOAD_BYTES);
    put_bytes(out.data + LINK_HEADER_BYTES, payload, size);
    out.size = link_seal(&peer->link, peer->seal_key, out.data, size);
    return out;
}

struct reader peer_open(struct peer *peer, struct datagram *datagram)
{
    struct reader payload = {0};
    cr_assert(is_link_packet(datagram->data, datagram->size));
    cr_assert_eq(link_packet_connection(datagram->data), PEER_CONNECTION_ID);
    cr_assert(link_open(&peer->link, peer->open_key, datagram->data, datagram->size, &payload));
    return payload;
}

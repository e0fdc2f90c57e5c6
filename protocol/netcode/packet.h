/* The packets of the netcode 1.02 standard. */
#pragma once

#include "protocol/netcode/token.h"

/* The low four bits of a packet's first byte. */
enum netcode_type {
    NETCODE_REQUEST,
    NETCODE_DENIED,
    NETCODE_CHALLENGE,
    NETCODE_RESPONSE,
    NETCODE_KEEP_ALIVE,
    NETCODE_PAYLOAD,
    NETCODE_DISCONNECT,
};

enum {
    NETCODE_REQUEST_BYTES = 1078,
    NETCODE_KEEP_ALIVE_BYTES = 8, /* the body: u32 client index, u32 most clients */
    NETCODE_OVERHEAD_BYTES = 1 + 8 + MAC_BYTES,
};

/* A connection request, opened. */
struct request {
    uint64_t expire_unix_s;
    uint8_t mac[MAC_BYTES]; /* the token's identity */
    struct token_secret secret;
};

enum request_verdict {
    REQUEST_GOOD,
    REQUEST_MALFORMED, /* its size, its version, or the token's contents */
    REQUEST_OTHER_PROTOCOL,
    REQUEST_EXPIRED,
    REQUEST_FORGED,
};

void netcode_request_write(const struct token *token, uint8_t out[NETCODE_REQUEST_BYTES]);

/* The MAC of a whole request's token. Nothing vouches for it before the request is opened. */
static inline const uint8_t *netcode_request_mac(const uint8_t request[NETCODE_REQUEST_BYTES])
{
    return request + NETCODE_REQUEST_BYTES - MAC_BYTES;
}

enum request_verdict netcode_request_open(const uint8_t *data, size_t size,
                                          const struct realm *realm, uint64_t now_unix_s,
                                          struct request *request);

/* Any other packet. */
struct netcode_packet {
    enum netcode_type type;
    uint64_t sequence;
    const uint8_t *body;
    size_t body_size;
};

/*
 * Where a sender's sequence starts: a random 62-bit value, so that a token used again, on another
 * shard or after a restart, repeats no nonce. Challenges and denials also set the top bit.
 */
uint64_t netcode_first_sequence(struct random *random);

/* Returns the size written, at most NETCODE_OVERHEAD_BYTES more than the body. */
size_t netcode_seal(const struct netcode_packet *packet, uint64_t protocol_id,
                    const uint8_t key[KEY_BYTES], uint8_t *out);

/* Reads all but the body, and checks the sizes that the type allows. False for a request. */
bool netcode_peek(const uint8_t *data, size_t size, struct netcode_packet *packet);

/*
 * Decrypts, in place, a packet that netcode_peek() accepted, and points `packet->body` at it. A
 * failure wipes the body, so try a second key on a copy.
 */
bool netcode_open(uint8_t *data, struct netcode_packet *packet, uint64_t protocol_id,
                  const uint8_t key[KEY_BYTES]);

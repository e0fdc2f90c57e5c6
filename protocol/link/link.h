/*
 * The link: the extended packets that carry replication, in both directions.
 *
 *     u8 LINK_PREFIX | u56 connection id | u32 sequence | payload, encrypted | tag
 *
 * A stock netcode peer ignores type 7. Sequences count from 1 under keys that are new for each
 * connection, and the nonce is four zero bytes and the whole 64-bit sequence.
 */
#pragma once

#include "protocol/bounds.h"
#include "protocol/link/cipher.h"
#include "protocol/link/window.h"
#include "protocol/payload.h"

enum {
    LINK_PREFIX = 7,
    LINK_HEADER_BYTES = CIPHER_HEADER_BYTES,
    LINK_OVERHEAD_BYTES = LINK_HEADER_BYTES + MAC_BYTES,
    MAX_PAYLOAD_BYTES = MAX_DATAGRAM_BYTES - LINK_OVERHEAD_BYTES,
    KEEP_ALIVE_US = 100 * US_PER_MS,
    GOODBYE_COPIES = 3,
    ACK_BYTES = 9, /* and one more for a delay of 8 ms or longer */
    MAX_ACK_DELAY_MS = 1023,
    CHALLENGE_MESSAGE_BYTES = 9, /* no more than an ack, which is the least that draws one */
    ACK_SEQUENCES = 33,          /* how many packets one ack can speak of */
};

/* One end. The keys are the caller's, since their size is the cipher's. */
struct link {
    uint64_t connection_id;
    uint64_t sent; /* the last sequence used */
    struct window received;
    const struct cipher *cipher;
};

static inline bool is_link_packet(const uint8_t *packet, size_t size)
{
    return size >= LINK_OVERHEAD_BYTES && size <= MAX_DATAGRAM_BYTES && packet[0] == LINK_PREFIX;
}

static inline uint64_t link_packet_connection(const uint8_t *packet)
{
    return load_uint(packet, 8) >> 8;
}

/* The sequence of a packet from the other end. Nothing vouches for it before link_open(). */
static inline uint64_t link_packet_sequence(const struct link *link, const uint8_t *packet)
{
    uint64_t near = max_u64(link->received.newest, bit_at(31));
    return widen_u32((uint32_t)load_uint(packet + 8, 4), near);
}

/* Seals the payload at `packet + LINK_HEADER_BYTES` in place, and returns the packet's size. */
static inline size_t link_seal(struct link *link, const void *key, uint8_t *packet,
                               size_t payload_size)
{
    uint8_t nonce[CIPHER_NONCE_BYTES];
    put_nonce(nonce, ++link->sent);
    put_u32(put_u64(packet, link->connection_id << 8 | LINK_PREFIX), (uint32_t)link->sent);
    link->cipher->seal(link->cipher, key, nonce, packet, payload_size);
    return payload_size + LINK_OVERHEAD_BYTES;
}

/*
 * Decrypts in place and records the sequence. The caller has checked is_link_packet() and ruled
 * out a replay.
 */
static inline bool link_open(struct link *link, const void *key, uint8_t *packet, size_t size,
                             struct reader *payload)
{
    uint64_t sequence = link_packet_sequence(link, packet);
    uint8_t nonce[CIPHER_NONCE_BYTES];
    put_nonce(nonce, sequence);
    if (!link->cipher->open(link->cipher, key, nonce, packet, size - LINK_OVERHEAD_BYTES))
        return false;
    window_add(&link->received, sequence);
    *payload = reader_of(packet + LINK_HEADER_BYTES, size - LINK_OVERHEAD_BYTES);
    return true;
}

/* An ack of all that `link` has opened, which must be something, the newest at `heard_us`. */
static inline uint8_t *put_ack(uint8_t *at, const struct link *link, uint64_t heard_us,
                               uint64_t now_us)
{
    uint64_t delay_ms = min_u64((now_us - min_u64(heard_us, now_us)) / US_PER_MS, MAX_ACK_DELAY_MS);
    at = put_u32(put_tag(at, MESSAGE_ACK, delay_ms), (uint32_t)link->received.newest);
    return put_u32(at, (uint32_t)(link->received.seen >> 1));
}

/* Reads an ack's fields. An ack of a packet that was never sent fails the reader. */
static inline struct window read_ack(struct reader *in, const struct link *link)
{
    uint32_t age = (uint32_t)link->sent - read_u32(in);
    struct window acked = {link->sent - age, (uint64_t)read_u32(in) << 1 | 1};
    if (age >= link->sent || age > INT32_MAX)
        reader_fail(in);
    return acked;
}

/* The messages on the bus, and their timing. docs/cluster-format.md has each one's fields. */
#pragma once

#include "control/cluster/intake.h"
#include "dataplane/model.h"
#include "protocol/base/address.h"
#include "protocol/base/text.h"
#include "protocol/feed.h"

enum {
    CLUSTER_VERSION = 1,
    /* Each message begins with the version, its kind, and its sender's life. */
    MESSAGE_HEAD_BYTES = 1 + 1 + 8,
    LEAST_MESSAGE_BYTES = 512, /* any message that cannot be cut fits this */
    MOST_MESSAGE_BYTES = 128 << 10,
    MAX_WORDS_BYTES = 255,

    BEAT_US = 100 * US_PER_MS,
    ROSTER_US = 500 * US_PER_MS,
    PROBE_US = 20 * US_PER_MS,    /* for a late ack, unless the other end is silent */
    LOYALTY_US = 500 * US_PER_MS, /* an edge heeds no other origin while it hears its own */
    SILENT_US = US_PER_S,
    FROZEN_US = 250 * US_PER_MS, /* of a longer wait between polls, the rest does not count */
};

enum message_kind {
    /* To all edges. */
    MESSAGE_BEAT = 1,
    MESSAGE_PIECE,
    MESSAGE_ROSTER,
    MESSAGE_GOODBYE,
    /* To one edge. */
    MESSAGE_WELCOME,
    MESSAGE_REFUSAL,
    /* To the origin. */
    MESSAGE_CLAIM,
    MESSAGE_HELLO,
    MESSAGE_REPORT,
    /* Either way within a term. */
    MESSAGE_LETTERS,
    MESSAGE_PARTING,
};

enum {
    PIECE_FIRST = 1,
    PIECE_LAST = 2,
};

enum {
    REPORT_SERVING = 1,
    REPORT_DRAINING = 2,
};

enum refusal_kind {
    REFUSAL_DISPLACED,
    REFUSAL_UNFIT,
};

/* What an edge's model must share with the origin's, in the order of a HELLO. */
#define SHARED_SETTINGS(X) BUILT_IN_SETTINGS(X, ) X(await_admission, )

static inline uint8_t *put_words(uint8_t *at, const char *text)
{
    size_t size = min_u64(strlen(text), MAX_WORDS_BYTES);
    return put_bytes(put_u8(at, (uint8_t)size), text, size);
}

/* They come out fit for a log. */
static inline void read_words(struct reader *reader, char text[MAX_WORDS_BYTES + 1])
{
    size_t size = read_u8(reader);
    read_bytes(reader, text, size);
    text[size] = 0;
    text_make_printable(text);
}

/* It fails unless the name can be one token of a subject. */
static inline void read_appliance_name(struct reader *reader, char name[MAX_NAME_BYTES + 1])
{
    size_t size = read_u8(reader);
    const char *text = (const char *)read_span(reader, size);
    *name = 0;
    if (text && feed_name_is_valid(text, size) && !memchr(text, '.', size))
        *put_bytes((uint8_t *)name, text, size) = 0;
    else
        reader_fail(reader);
}

static inline uint8_t *put_public_address(uint8_t *at, const struct address *address)
{
    at = put_u16(put_u8(at, (uint8_t)address->family), address->port);
    return put_bytes(at, address->ip, sizeof address->ip);
}

static inline struct address read_public_address(struct reader *reader)
{
    struct address address = {.family = read_u8(reader)};
    address.port = read_u16(reader);
    read_bytes(reader, address.ip, sizeof address.ip);
    if (address.family > ADDRESS_IPV6)
        reader_fail(reader);
    return address;
}

/* All but the clock's lead, which only the origin can tell. */
static inline uint8_t *put_intake(uint8_t *at, const struct intake *intake)
{
    return put_u64(put_u64(put_u64(at, intake->protocol_id), intake->first_key), intake->last_key);
}

static inline struct intake read_intake(struct reader *reader)
{
    struct intake intake = {.protocol_id = read_u64(reader)};
    intake.first_key = read_u64(reader);
    intake.last_key = read_u64(reader);
    return intake;
}

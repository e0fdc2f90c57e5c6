/*
 * The letters about an edge's clients.
 *
 * A join is ASK, GRANT and JOINED. So the origin has a member only once the edge has its
 * connection, and nothing that a simulation does for it can come too early. A letter about a
 * connection that has ended is passed over. Admissions are not here: see tap/admissions.h.
 */
#pragma once

#include "control/cluster/office.h"
#include "control/world/clients/roll.h"

/* All but the last four begin with a u64 connection id. */
enum client_letter {
    /* From an edge. A *token* is u64 the start of its MAC, and u64 when it expires. */
    LETTER_ASK = FIRST_CLIENT_LETTER, /* u64 client id, the token */
    LETTER_JOINED,                    /* u64 client id, u64 its ticket, the token's user data */
    LETTER_LEFT,                      /* u8 reason */
    LETTER_INPUT, /* varint its number, varint how many before it were lost, the input */
    LETTER_CALL,  /* varint its serial or 0, u8 1 if it waited for this term, the entry */
    LETTER_LEVEL, /* struct level_news */
    LETTER_READY, /* u32 space */

    /* From the origin, which answers ASKs in order. */
    LETTER_GRANT,    /* u64 the start of the MAC, u64 a ticket, u64 the frame to have first */
    LETTER_DENY,     /* u8 enum denial */
    LETTER_DISMISS,  /* u64 client id, u8 reason, the words of a refusal */
    LETTER_PAUSE,    /* varint 1, or 0 to go on */
    LETTER_FINISHED, /* varint the serial of a call that need be kept no longer */

    /* An edge begins a term with SPENTs, JOINEDs with their LEVELs, and ANNOUNCED. */
    LETTER_SPENT,     /* a token; also from the origin, for each of its own clients */
    LETTER_ANNOUNCED, /* no fields */
    LETTER_REFUND,    /* from an edge: u64 the start of the MAC, for a GRANT that it did not use */
    LETTER_OPEN,      /* from the origin, no fields: ASKs may come */
};

enum {
    MOST_FIXED_BYTES = 32 /* of the numbers that follow a letter's connection id */
};

/* With room for those numbers, and `size` bytes more. */
static inline uint8_t *letter_about(struct term *term, enum client_letter type,
                                    uint64_t connection_id, size_t size)
{
    return put_u64(term_begin_letter(term, type, 8 + MOST_FIXED_BYTES + size), connection_id);
}

static inline uint8_t *put_token(uint8_t *at, struct spent_token token)
{
    return put_u64(put_u64(at, token.key), token.expire_unix_s);
}

static inline struct spent_token read_token(struct reader *in)
{
    struct spent_token token = {.key = read_u64(in)};
    token.expire_unix_s = read_u64(in);
    return token;
}

static inline void post_spent(struct term *term, struct spent_token token)
{
    term_post(term, put_token(term_begin_letter(term, LETTER_SPENT, MOST_FIXED_BYTES), token));
}

static inline bool read_spent(const struct cluster *cluster, struct roll *roll, struct reader *in)
{
    struct spent_token token = read_token(in);
    if (reader_finished(in))
        spent_tokens_add(&roll->spent, token, cluster_now(cluster).unix_s);
    return reader_finished(in);
}

static inline void post_call(struct term *term, uint64_t connection_id, uint64_t serial,
                             bool is_old, const uint8_t *entry, size_t size)
{
    uint8_t *at = put_varint(letter_about(term, LETTER_CALL, connection_id, size), serial);
    term_post(term, put_bytes(put_u8(at, is_old), entry, size));
}

extern const struct office origin_clients_office, edge_clients_office;

#include "control/cluster/clients/asks.h"

enum {
    /* Well within a token's timeout, so that the client is told to try its next address. */
    LONGEST_WAIT_US = 2 * US_PER_S
};

struct ask {
    struct mail mail;
    uint64_t deadline_us;
    enum denial denial; /* these three are the answer */
    uint64_t ticket, frame;
};

static size_t count_of(const struct asks *asks)
{
    return byte_queue_size(&asks->queue) / sizeof(struct ask);
}

static struct ask *ask_at(const struct asks *asks, size_t index)
{
    return (struct ask *)(asks->queue.buffer.data + asks->queue.taken) + index;
}

void asks_add(struct asks *asks, const struct mail *ask)
{
    struct ask waiting = {*ask, .deadline_us = cluster_now(asks->cluster).us + LONGEST_WAIT_US};
    must(buffer_append(&asks->queue.buffer, &waiting, sizeof waiting));
}

void asks_send(struct asks *asks, struct term *term)
{
    for (; asks->sent < count_of(asks); asks->sent++) {
        struct petition petition = petition_of(&ask_at(asks, asks->sent)->mail);
        uint8_t *at = letter_about(term, LETTER_ASK, petition.connection_id, 0);
        term_post(term, put_token(put_u64(at, petition.client_id), petition.token));
    }
}

static void refund(struct term *term, uint64_t key)
{
    term_post(term, put_u64(term_begin_letter(term, LETTER_REFUND, sizeof key), key));
}

bool asks_read_answer(struct asks *asks, struct term *term, enum client_letter type,
                      uint64_t connection_id, struct reader *in)
{
    bool grants = type == LETTER_GRANT;
    uint64_t key = 0, ticket = 0, frame = 0;
    enum denial denial = grants ? DENIAL_NONE : read_u8(in);
    if (grants) {
        key = read_u64(in);
        ticket = read_u64(in);
        frame = read_u64(in);
    }
    if (!reader_finished(in) || denial >= DENIAL_COUNT || grants == (denial != DENIAL_NONE))
        return false;
    if (asks->abandoned) {
        asks->abandoned--;
        if (grants)
            refund(term, key);
        return true;
    }
    if (asks->answered == asks->sent ||
        ask_at(asks, asks->answered)->mail.connection_id != connection_id)
        return false;
    struct ask *ask = ask_at(asks, asks->answered++);
    ask->denial = denial;
    ask->ticket = ticket;
    ask->frame = frame;
    return true;
}

/* An older frame could show the client what it has lost the right to, and repeat calls. */
static bool can_be_settled(const struct asks *asks, const struct ask *first)
{
    const struct progress *progress = cluster_progress(asks->cluster);
    return asks->answered &&
           (first->denial || (progress->is_serving && progress->frame >= first->frame));
}

/* Whether the first has joined. */
static bool settle(struct asks *asks, const struct ask *first)
{
    struct admission *admission = asks->admission;
    if (!admission_consider(admission, &first->mail))
        return false;
    enum denial denial = can_be_settled(asks, first) ? first->denial : DENIAL_NO_ORIGIN;
    if (denial) {
        admission_deny(admission, &first->mail, denial);
        return false;
    }
    /* For a later origin. */
    spent_tokens_add(&admission->roll.spent, petition_of(&first->mail).token,
                     cluster_now(asks->cluster).unix_s);
    return admission_grant(admission, &first->mail, first->ticket);
}

static void take_first(struct asks *asks)
{
    asks->abandoned += asks->sent && !asks->answered;
    asks->sent -= asks->sent != 0;
    asks->answered -= asks->answered != 0;
    byte_queue_take(&asks->queue, sizeof(struct ask));
}

const struct member *asks_settle(struct asks *asks, struct term *term)
{
    const struct member *member = NULL;
    /* A grant that waits for room in a ring may come too late for its shard. */
    while (!member && count_of(asks) && !asks->admission->overflow.size) {
        const struct ask *first = ask_at(asks, 0);
        if (!can_be_settled(asks, first) && cluster_now(asks->cluster).us < first->deadline_us)
            break;
        if (settle(asks, first))
            member = roll_find(&asks->admission->roll, first->mail.token.client_id);
        else if (asks->answered && !first->denial)
            refund(term, spent_token_key(first->mail.token.mac));
        take_first(asks);
    }
    return member;
}

void asks_rewind(struct asks *asks)
{
    asks->sent = asks->answered = asks->abandoned = 0;
}

void asks_free(struct asks *asks)
{
    buffer_free(&asks->queue.buffer);
}

/*
 * One end of a lane: a reliable stream of letters each way, over messages that may be lost.
 *
 * Nothing is sent again on a timer. A sender that waits for an ack sends an empty message with its
 * offset, the receiver says if it lacks anything before that, and only then does the sender go
 * back. So one that is frozen is sent one window, and then a few bytes now and then.
 */
#pragma once

#include "protocol/base/queue.h"

enum {
    LANE_HEAD_BYTES = 1 + 4 * MAX_VARINT_BYTES,
    LEAST_WINDOW_BYTES = 1 << 10,
    FIRST_WINDOW_BYTES = 64 << 10,
    MOST_WINDOW_BYTES = 1 << 20,
};

struct lane {
    struct byte_queue out; /* from `acked` on */
    uint64_t acked, sent, furthest_sent;
    uint64_t round; /* from 1, and one more each time that it goes back */
    size_t window_bytes;
    uint64_t asked_us;

    struct byte_queue in; /* up to `received` */
    size_t lent_bytes;    /* of the letter that was last taken */
    uint64_t received;
    uint64_t lacking_round; /* the other's round in which a gap showed, or 0 */
    bool owes_ack;
};

void lane_init(struct lane *lane);
void lane_destroy(struct lane *lane);

uint8_t *lane_begin_letter(struct lane *lane, size_t most_bytes);
void lane_post(struct lane *lane, const uint8_t *end);

/*
 * Writes the next message, in `room` of more than LANE_HEAD_BYTES, and returns its end; or NULL if
 * none is due. It asks for an ack that is late every `patience_us`.
 */
uint8_t *lane_write(struct lane *lane, uint8_t *at, size_t room, uint64_t now_us,
                    uint64_t patience_us, uint64_t *resent_bytes);

/* False, with no effect, if it is malformed. */
bool lane_read(struct lane *lane, struct reader message);

/*
 * The next whole letter, which lasts until the next read or take. One that is to be longer than
 * `most_bytes` comes at once, as a reader that has failed.
 */
bool lane_take(struct lane *lane, size_t most_bytes, struct reader *letter);

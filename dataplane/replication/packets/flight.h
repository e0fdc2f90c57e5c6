/*
 * The packets in flight on one connection, and what each said.
 *
 * There is no resend queue. An ack moves the channels in a packet on to its frame, and a loss marks
 * them pending, so that they are sent again with the values of that later time.
 */
#pragma once

#include "dataplane/connection/arena.h"

struct tick;

enum subject {
    SUBJECT_STATE,  /* opens and updates; of a block's lanes */
    SUBJECT_CLOSES, /* of a block's lanes */
    SUBJECT_CLASS,  /* of a class's parts */
    SUBJECT_STREAM, /* fragments of a kind; the mask is their round, plus one */
    SUBJECT_STAGE,
    SUBJECT_TAKEN,
};

/* One thing that a packet said. */
struct note {
    uint64_t mask;
    uint32_t about; /* note_about() */
};

enum {
    SUBJECT_BITS = 3
};

static inline uint32_t note_about(enum subject subject, uint32_t id)
{
    return id << SUBJECT_BITS | subject;
}

enum {
    NOTES_PER_SLIP = 4
};

/* A packet's notes, in as many of these as it takes. One cache line. */
struct slip {
    uint32_t next;
    uint32_t sequence : 21;   /* cut short, as are the frame and the time */
    uint32_t wire_bytes : 11; /* in the packet's first slip, and else 0 */
    uint32_t frame, sent_us;
    uint32_t abouts[NOTES_PER_SLIP];
    uint64_t masks[NOTES_PER_SLIP]; /* 0 where there is no note */
};

struct flight {
    uint32_t oldest, newest;
    uint16_t slip_count;
    uint16_t stalled_count;         /* so many of the oldest were out while the client was silent */
    uint8_t excused_count;          /* of such packets, less one for each other since */
    uint32_t rtt_us, rtt_spread_us; /* smoothed as in RFC 6298; 0 before the first sample */
    uint32_t timeout_us;
    uint32_t lost_count; /* of packets, ever; it wraps */
};

enum {
    SLIPS_PER_CONNECTION = 24, /* in the pool; a connection may take more while there are plenty */
    MOST_SLIPS = 1024,
};

static inline struct slip *pool_slip(const struct pool *slips, uint32_t id)
{
    return (struct slip *)slips->items + id;
}

/* How many more slips this connection may take. */
static inline uint32_t flight_room(const struct flight *flight, const struct pool *slips)
{
    uint32_t most = slips->available > slips->capacity / 2 ? MOST_SLIPS : SLIPS_PER_CONNECTION;
    return (uint32_t)min_u64(most - min_u64(flight->slip_count, most), slips->available);
}

struct flight flight_empty(void);
void flight_clear(struct flight *flight, struct pool *slips);

/* Records the packet that the connection has just sent. */
void flight_add(struct tick *tick, const struct note *notes, uint32_t count, size_t wire_size);

/* Settles, in order, each packet that is acked, was passed over by an ack, or is overdue. */
void flight_settle(struct tick *tick);

/* Makes the packets in flight count for nothing on these lanes. */
void flight_disregard(struct tick *tick, uint32_t about, uint64_t lanes);

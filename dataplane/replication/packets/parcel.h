/* The packet that is being filled for a connection. The budget is checked before each message. */
#pragma once

#include "dataplane/replication/packets/flight.h"
#include "protocol/link/clock.h"

enum {
    MOST_HEAD_BYTES = MAX_VARINT_BYTES + MOST_TIME_BYTES, /* FRAME and SATURATED */
    PARCEL_BYTES = MAX_PAYLOAD_BYTES - MOST_HEAD_BYTES,
    PARCEL_NOTES = 256,
    NOTES_PER_MESSAGE = 2, /* an open and its class */
    /* In one tick. More would outrun what an ack can speak of. */
    MOST_PARCELS = ACK_SEQUENCES - 1,
};

struct parcel {
    uint8_t *packet; /* the port's; NULL between parcels */
    uint8_t *at, *end;
    uint32_t note_count, note_limit;
    uint32_t sent_in_tick;
    struct note notes[PARCEL_NOTES];
};

static inline bool parcel_has_room(const struct parcel *parcel, size_t size)
{
    return size <= (size_t)(parcel->end - parcel->at) &&
           parcel->note_count + NOTES_PER_MESSAGE <= parcel->note_limit;
}

/* Begins a new packet, with room for so many bytes. False as for parcel_make_room(). */
bool parcel_renew(struct tick *tick, size_t size);

/* Sends what has been written, if anything has. */
void parcel_send(struct tick *tick);

/* What is left of the budget, once the parcel at hand is paid for. */
size_t parcel_credit(const struct tick *tick);

static inline struct note *parcel_find(struct parcel *parcel, uint32_t about)
{
    for (uint32_t i = 0; i < parcel->note_count; i++)
        if (parcel->notes[i].about == about)
            return &parcel->notes[i];
    return NULL;
}

static inline void parcel_note(struct parcel *parcel, uint32_t about, uint64_t mask)
{
    struct note *note = parcel_find(parcel, about);
    if (!note) {
        note = &parcel->notes[parcel->note_count++];
        *note = (struct note){.about = about};
    }
    note->mask |= mask;
}

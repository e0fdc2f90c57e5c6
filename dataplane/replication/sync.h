/*
 * A connection's *stage*: its time in one space, from when it is admitted or moved there.
 *
 *     waiting -- the client is ready --> scanning --> opening -- all are acked --> draining
 *             -- the streams are taken --> synced
 */
#pragma once

#include "dataplane/replication/streams/stream.h"

enum stage_phase {
    PHASE_WAITING,
    PHASE_SCANNING,
    PHASE_OPENING,
    PHASE_DRAINING,
    PHASE_SYNCED,
};

/* All zero is a connection that has not been admitted. */
struct stage {
    uint32_t number, space;
    uint8_t phase;  /* enum stage_phase */
    bool owes_word; /* to the client */
    bool owes_mail; /* to control */
    uint64_t scanned_frame;
    uint64_t stream_ends[STREAM_KINDS];
};

/* Takes in the view and what the client has said, and sets `tick->waits`. */
void sync_follow(struct tick *tick);

/* The client itself has said that it is not ready. One that has not linked yet has said nothing. */
bool sync_client_declines(const struct tick *tick);

/* For a channel whose open or close is not acked: whether it is as old as the first scan. */
bool sync_covers(const struct tick *tick, const struct block *block, uint64_t lane);

/* The channel's bulk was cut off on its way, and starts again. */
void sync_await_again(struct tick *tick, const struct block *block, uint64_t lane);

/* After the channels have been judged: sees how far the first sync is, and tells the client. */
void sync_report(struct tick *tick);

/*
 * What has happened on one full client's link, and so how much of the world it must have by now.
 *
 * Its *horizon* is the newest step that the appliance has served it in full, with nothing held
 * back and no loss left to repair. Slack is counted back from there and not from the clock, so that
 * a slow machine makes the check neither fail nor go easy.
 */
#pragma once

#include "bench/check/pace.h"

enum {
    /* Frames served after the ack that shows a loss: to read it, to resend, and one to spare. */
    WITNESS_REPAIR_FRAMES = 3,
    WITNESS_SERVINGS = 1024, /* more than a relevant timeout has, at any tick rate */
    WITNESS_DESPAWNS = 256,
    /* Longer than any slow start. After it a client is held to the frames that it has had. */
    WITNESS_SATURATED_S = 5,
    /* A frame so much slower than the quickest has met a queue, and the rate is cut anew. */
    WITNESS_QUEUE_US = 150 * US_PER_MS,
    /* A stall of this length looks like a queue to the appliance, which then cuts the rate. */
    WITNESS_JOLT_US = 50 * US_PER_MS,
};

struct witness {
    uint32_t player;
    bool mismatched;
    uint64_t first_frame, frame; /* that state has come from */
    uint64_t synced_frame; /* if it waits for a first sync: when that came, UINT64_MAX until then */
    uint64_t horizon;
    uint64_t frame_before_horizon; /* that it was served; 0 if there was none */
    uint64_t least_delay_us;       /* plus 1; 0 before the first */
    uint64_t delay_us; /* from a commit to this client: the worst of late, which fades */
    /* The most that a frame was overdue with no loss, for as long as a rate takes to recover. */
    uint64_t jolt_us, jolted_us;
    uint64_t recovered_us; /* from its slow start, or the last that may have cut its rate */

    /* The latest, as a ring: an actor starts to linger only when its client is served. */
    struct {
        uint64_t frame, heard_us;
    } servings[WITNESS_SERVINGS];
    uint64_t serving_count;

    uint64_t lost_us;  /* the last loss, in either direction */
    uint64_t acked_us; /* when the appliance was told of it, or UINT64_MAX until then */
    uint32_t calm_frames;
    bool was_saturated;        /* its newest frame left something unsent */
    uint32_t saturated_frames; /* in a row, since the last that met a queue */

    /* The latest, as a ring: such an actor may not return until its close has been acked. */
    struct {
        uint64_t guid, at_us;
    } despawns[WITNESS_DESPAWNS];
    uint32_t despawn_count;

    uint64_t blamed[LANE_KINDS]; /* of each lane's wrong messages */
    uint64_t inputs_at_rest;     /* how many it had sent when the world came to rest */
    struct pace *pace;           /* in a crowd, or else NULL; borrowed */
};

/* A packet was applied. Note any loss or saturation that it shows first. */
void witness_note_frame(struct witness *witness, const struct record *record, uint64_t frame,
                        uint64_t now_us);

/* The newest frame that it had by then, or else its first. */
uint64_t witness_frame_at(const struct witness *witness, uint64_t at_us);

/*
 * The frame that it was served so many frames before its newest. 0 unless it has had its whole
 * budget ever since: after its first sync, and with no loss or stall.
 */
uint64_t witness_calm_frame(const struct witness *witness, uint64_t servings);

static inline void witness_note_saturation(struct witness *witness)
{
    witness->was_saturated = true;
}

void witness_note_loss(struct witness *witness, uint64_t now_us);

/*
 * A packet that the client wrote at `written_us` is on the appliance's wire by now. One of the same
 * instant as a loss may have been written before it.
 */
void witness_note_ack(struct witness *witness, uint64_t written_us, uint64_t now_us);

void witness_note_despawn(struct witness *witness, uint64_t guid, uint64_t now_us);
bool witness_saw_despawn(const struct witness *witness, uint64_t guid, uint64_t since_us);

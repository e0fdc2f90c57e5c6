/*
 * A lane: the numbered messages of one kind between one client and the simulation. They count from
 * 1, and their bytes follow from their number, so the receiver can judge each as it comes.
 */
#pragma once

#include <stdatomic.h>
#include <throng/types.h>

enum lane_kind {
    LANE_SERVER_CALLS,
    LANE_OWNER_CALLS,
    LANE_INPUTS,
    LANE_KINDS,
};

struct lane {
    uint64_t name; /* these two never change; no other lane has the first */
    uint32_t message_bytes;

    /* The sender writes these, before it sends. */
    _Atomic uint64_t sent;
    _Atomic uint64_t rejoined; /* how many it had sent when its newest connection began */

    /* The receiver writes these. */
    _Atomic uint64_t newest; /* the highest number that it has taken */
    _Atomic uint64_t lost;   /* inputs that it was told of as missing */
    _Atomic uint64_t wrong;  /* messages out of turn, or with other bytes than were sent */
    uint64_t earlier;        /* `rejoined`, for the connection that it is hearing from */
};

void lane_init(struct lane lanes[LANE_KINDS], uint32_t player, uint32_t input_bytes);

/* Writes the next message, of `message_bytes`. */
void lane_next(struct lane *lane, uint8_t *data);

/* A message has come, with its number on its connection. `lost` are said to be missing before it.
 */
void lane_take(struct lane *lane, uint64_t number, uint64_t lost, const void *data, size_t size);

/* Calls --------------------------------------------------------------------------------------- */

enum {
    LANE_RPCS = LANE_INPUTS,
    LANE_CALL_ARGS = 2,
    LANE_CALL_BYTES = 16,
};

/* A player's class has an RPC for each lane of calls, under the number of its kind. */
extern const struct throng_rpc_spec lane_rpcs[LANE_RPCS];

/* The same two for a call. Its arguments borrow `data`. */
void lane_next_call(struct lane *lane, uint8_t data[LANE_CALL_BYTES],
                    struct throng_value args[LANE_CALL_ARGS]);
void lane_take_call(struct lane *lane, const struct throng_value args[LANE_CALL_ARGS]);

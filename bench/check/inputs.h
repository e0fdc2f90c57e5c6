/*
 * Follows the inputs that clients make during the measurement: how many reach the simulation, and
 * how soon. One counts however late it comes, so the window's ends lose none.
 *
 * It is part of the record. The swarm makes inputs, and the simulation takes them.
 */
#pragma once

#include "bench/check/lane.h"
#include "bench/check/latency.h"

enum {
    INPUT_STAMPS = 256 /* of each client: an input that so many have followed counts as that late */
};

struct input_stamp {
    uint32_t made_us; /* cut short */
    bool counts;
};

struct inputs {
    /* The swarm writes these. */
    bool counting;
    uint64_t made;

    /* The simulation writes this: one for each that came. */
    struct latencies delays;

    struct input_stamp stamps[][INPUT_STAMPS]; /* by player; the swarm writes them */
};

/* The input with this number in the player's lane is about to be sent. */
static inline void inputs_note_made(struct inputs *inputs, uint32_t player, uint64_t number,
                                    uint64_t now_us)
{
    inputs->stamps[player][number % INPUT_STAMPS] =
        (struct input_stamp){(uint32_t)now_us, inputs->counting};
    inputs->made += inputs->counting;
}

/* The lane has just taken its newest. */
static inline void inputs_note_taken(struct inputs *inputs, uint32_t player,
                                     const struct lane *lane, uint64_t now_us)
{
    uint64_t sent = lane->sent, oldest = sent - min_u64(sent, INPUT_STAMPS - 1);
    struct input_stamp stamp = inputs->stamps[player][max_u64(lane->newest, oldest) % INPUT_STAMPS];
    if (stamp.counts)
        latencies_add(&inputs->delays, (uint32_t)now_us - stamp.made_us);
}

/*
 * Congestion control: the most that a connection's path seems to carry.
 *
 * State is worthless when it is late, so the first signal is delay: the least round trip in a
 * *round*, over the least ever. Loss counts only when it is heavy, since radio links lose packets
 * at any rate. Either cuts the rate, which then grows back, slowly at first, or by probe.h's leaps.
 * Beyond the initial rate it grows only while it is used, so a quiet spell earns no flood.
 */
#pragma once

#include "dataplane/replication/packets/lateness.h"

enum {
    ROUND_US = 90 * US_PER_MS /* three ticks at 30 Hz, also when they jitter */
};

struct tolerance {
    uint32_t queue_us;
    float loss;
    uint32_t initial_bytes_per_s; /* what a path is taken to carry, unseen */
    struct lateness late;
};

struct path_probe {
    uint32_t sent_us, acked_bytes, rtt_us;
    uint8_t pause_rounds; /* left */
    uint8_t retry_count;
    bool is_wanted, is_bold, is_out, has_lost, has_stalled;
};

/* Times are cut short. */
struct congestion {
    uint32_t rate_bytes_per_s;
    uint32_t round_began_us;
    uint32_t acked_bytes, lost_bytes, least_rtt_us; /* in the round */
    uint32_t base_rtt_us, last_rtt_us;
    uint32_t jitter_us; /* by how much a round trip is shorter than the last, on average */
    float excess_loss;  /* packets lost beyond the tolerance, since that was last none */

    uint32_t delivered_bytes_per_s; /* in the round before */
    uint32_t cut_us, cut_queue_us;  /* at the last cut whose effect can be seen yet */
    uint32_t rate_before_queue;
    uint32_t ceiling_bytes_per_s; /* what was delivered at the last cut */
    uint8_t vain_cuts, calm_rounds, half_full_rounds;
    /* By the last round that had a sample: past the tolerance, or half. */
    bool is_queued, is_filling;
    bool is_pressed; /* in the round, most of the rate was used */
    struct path_probe probe;
};

struct congestion congestion_start(uint32_t rate_bytes_per_s, uint64_t now_us);

/* For a new path. The rate stays. */
void congestion_restart(struct congestion *congestion, uint64_t now_us);

static inline void congestion_ack(struct congestion *congestion, const struct tolerance *tolerance,
                                  uint32_t bytes)
{
    congestion->acked_bytes += bytes;
    if (UNLIKELY(congestion->excess_loss > 0))
        congestion->excess_loss -= tolerance->loss;
}

static inline void congestion_sample(struct congestion *congestion, uint32_t rtt_us)
{
    congestion->least_rtt_us = (uint32_t)min_u64(congestion->least_rtt_us, rtt_us);
    uint32_t fall_us = congestion->last_rtt_us - (uint32_t)min_u64(congestion->last_rtt_us, rtt_us);
    congestion->jitter_us = (15 * congestion->jitter_us + fall_us) / 16;
    congestion->last_rtt_us = rtt_us;
}

void congestion_lose(struct congestion *congestion, const struct tolerance *tolerance,
                     uint32_t bytes, uint32_t sent_us, uint64_t now_us);

/* When ROUND_US has passed. Returns whether it cut the rate. */
bool congestion_end_round(struct congestion *congestion, const struct tolerance *tolerance,
                          bool in_flight, uint64_t now_us);

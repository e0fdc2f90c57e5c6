/*
 * Slow start, by probes: how a connection finds that its path carries more than its rate.
 *
 * A tick that has more to send than the rate allows may borrow, and what it then sends is a probe.
 * The time that its last packet waited behind the others gives a rate that the path surely carries.
 * On a wide path that is about three times the old one. On a full path a probe queues for a packet
 * and a twelfth of a second, however long the round trip, which a doubled rate or window would not
 * keep to.
 *
 * Between probes only the rate binds, so acks that are late never close a window.
 */
#pragma once

#include "dataplane/replication/packets/congestion.h"

enum {
    LEAST_LOAN_BYTES = 600,
    LEAST_BOLD_LOAN_BYTES = 1500,
};

static inline bool probe_is_allowed(const struct congestion *congestion)
{
    const struct path_probe *probe = &congestion->probe;
    return probe->is_wanted && !probe->is_out && !probe->pause_rounds;
}

/* Beyond one packet. It is bold at first, and after a probe that met no queue at all. */
static inline uint64_t probe_loan_bytes(const struct congestion *congestion)
{
    return congestion->probe.is_bold
               ? max_u64(congestion->rate_bytes_per_s / 12, LEAST_BOLD_LOAN_BYTES)
               : max_u64(congestion->rate_bytes_per_s / 16, LEAST_LOAN_BYTES);
}

static inline void probe_begin(struct path_probe *probe, uint64_t now_us)
{
    probe->is_out = true;
    probe->sent_us = (uint32_t)now_us;
}

static inline bool probe_has(const struct path_probe *probe, uint32_t sent_us)
{
    return probe->is_out && sent_us == probe->sent_us;
}

/* For each of its packets, in order. `rtt_us` may be too long, but not too short. */
static inline void probe_settle(struct congestion *congestion, uint32_t bytes, uint32_t rtt_us,
                                bool acked, bool stalled)
{
    struct path_probe *probe = &congestion->probe;
    probe->has_stalled |= stalled;
    probe->has_lost |= !acked;
    if (!acked)
        return;
    probe->acked_bytes += bytes;
    probe->rtt_us = rtt_us;
    congestion->base_rtt_us = (uint32_t)min_u64(congestion->base_rtt_us, rtt_us);
}

/* When all of its packets are settled. `packet_bytes` is a full one. */
void probe_end(struct congestion *congestion, const struct tolerance *tolerance,
               uint32_t packet_bytes);

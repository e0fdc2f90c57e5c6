/* Where congestion control meets a connection's tick. */
#pragma once

#include "dataplane/replication/packets/probe.h"
#include "dataplane/replication/stages.h"

static inline bool pace_probe_is_settled(const struct tick *tick)
{
    const struct recipient *recipient = tick->recipient;
    uint32_t oldest = recipient->flight.oldest;
    return !oldest || (int32_t)(pool_slip(&tick->replicator->slips, oldest)->sent_us -
                                recipient->congestion.probe.sent_us) > 0;
}

/* In every pass: settles the packets in flight, and judges the path by them. */
static inline void pace_follow_path(struct tick *tick)
{
    struct replicator *replicator = tick->replicator;
    struct recipient *recipient = tick->recipient;
    struct congestion *congestion = &recipient->congestion;
    if (UNLIKELY(tick->connection->has_moved))
        congestion_restart(congestion, tick->now_us);
    tick->connection->has_moved = false;
    flight_settle(tick);
    if (UNLIKELY(congestion->probe.is_out) && pace_probe_is_settled(tick)) {
        probe_end(congestion, &replicator->tolerance, (uint32_t)replicator->allowance.least_bytes);
        budget_forgive(&recipient->budget); /* those bytes are in no queue now */
    }
    if ((uint32_t)tick->now_us - congestion->round_began_us >= ROUND_US &&
        congestion_end_round(congestion, &replicator->tolerance, recipient->flight.oldest,
                             tick->now_us))
        counter_add(replicator->counters, COUNTER_SLOWDOWNS, 1);
}

/* These two go around all that a tick sends, once its budget is refilled. */

static inline void pace_begin_tick(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    if (probe_is_allowed(&recipient->congestion))
        budget_lend(&recipient->budget, &tick->replicator->allowance,
                    probe_loan_bytes(&recipient->congestion));
}

static inline void pace_end_tick(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    if (UNLIKELY(budget_end_loan(&recipient->budget)))
        probe_begin(&recipient->congestion.probe, tick->now_us);
    recipient->congestion.is_pressed |=
        budget_presses_path(&recipient->budget, &tick->replicator->allowance);
}

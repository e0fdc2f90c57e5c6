/*
 * ServerReplicateActors: one tick of one connection.
 *
 * BuildConsiderList and CompareProperties have run already, once for all, on the control thread.
 */
#include "dataplane/replication/lookahead.h"
#include "dataplane/replication/packets/pace.h"

struct tick tick_of(struct replicator *replicator, const struct snapshot *snapshot,
                    struct connection *connection, uint64_t now_us)
{
    return (struct tick){
        .replicator = replicator,
        .snapshot = snapshot,
        .connection = connection,
        .recipient = &replicator->recipients[connection_slot(connection)],
        .now_us = now_us,
        .now_ms = (uint32_t)(now_us / US_PER_MS),
    };
}

/* The ticks that are tallied are also the sample for the shard's histograms. */
static void time_tick(const struct tick *tick)
{
    const struct replicator *replicator = tick->replicator;
    uint64_t served = tick->recipient->served_frame, rtt_us = tick->recipient->flight.rtt_us;
    if (served && timeline_has(&replicator->timeline, served + 1))
        histogram_add(&replicator->meters->latency,
                      timeline_age_us(&replicator->timeline, served + 1, tick->now_us),
                      tick->tally_weight);
    if (rtt_us)
        histogram_add(&replicator->meters->round_trips, rtt_us, tick->tally_weight);
}

void server_replicate_actors(struct replicator *replicator, const struct snapshot *snapshot,
                             struct connection *connection, const struct rotation *rotation,
                             bool has_turn, uint64_t now_us)
{
    struct tick tick = tick_of(replicator, snapshot, connection, now_us);
    pace_follow_path(&tick);
    if (UNLIKELY(tick.recipient->has_streamed))
        reliable_settle(&tick);
    if (tick.recipient->next_call < snapshot->call_end)
        calls_queue(&tick);
    if (!has_turn || connection->state != CONNECTION_LINKED || !prep_connection(&tick))
        return;
    lookahead_for_sealing(replicator, connection_slot(connection));
    tick.tally_weight = tally_next(&replicator->tally);
    if (UNLIKELY(tick.tally_weight))
        time_tick(&tick);
    pace_begin_tick(&tick);
    scan_if_due(&tick, rotation->pass);
    prioritize_actors(&tick);
    process_prioritized_actors(&tick);
    if (UNLIKELY(tick.recipient->may_await_closes))
        repeat_closes(&tick);
    lookahead(replicator, snapshot, rotation); /* here, since sealing hides the wait */
    parcel_send(&tick);
    pace_end_tick(&tick);
    counter_add(replicator->counters, COUNTER_CLIENT_TICKS, 1);
}

void replicator_acknowledge(struct replicator *replicator, const struct snapshot *snapshot,
                            struct connection *connection, uint64_t now_us)
{
    if (!connection->owes_taken || connection->state != CONNECTION_LINKED)
        return;
    struct tick tick = tick_of(replicator, snapshot, connection, now_us);
    budget_refill(&tick.recipient->budget, &replicator->allowance, now_us);
    replicator->parcel.sent_in_tick = 0;
    reliable_send_taken(&tick);
    parcel_send(&tick);
}

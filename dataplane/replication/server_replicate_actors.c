/*
 * ServerReplicateActors: one tick of one connection.
 *
 * BuildConsiderList and CompareProperties have run already, once for all, on the control thread.
 */
#include "dataplane/replication/lookahead.h"
#include "dataplane/replication/stages.h"

void server_replicate_actors(struct driver *driver, const struct snapshot *snapshot,
                             struct connection *connection, const struct rotation *rotation,
                             bool has_turn, uint64_t now_us)
{
    struct tick tick = {
        .driver = driver,
        .snapshot = snapshot,
        .connection = connection,
        .recipient = &driver->recipients[connection_slot(connection)],
        .now_us = now_us,
        .now_ms = (uint32_t)(now_us / US_PER_MS),
    };

    flight_settle(&tick);
    if (UNLIKELY(tick.recipient->has_streamed))
        reliable_settle(&tick);
    if (tick.recipient->next_call < snapshot->call_end)
        calls_queue(&tick);
    if (!has_turn || connection->state != CONNECTION_LINKED || !prep_connection(&tick))
        return;
    scan_if_due(&tick, rotation->pass);
    prioritize_actors(&tick);
    process_prioritized_actors(&tick);
    lookahead(driver, snapshot, rotation); /* here, since sealing hides the wait */
    parcel_send(&tick);
    counter_add(driver->counters, COUNTER_CLIENT_TICKS, 1);
}

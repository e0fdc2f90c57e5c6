#include "dataplane/replication/packets/parcel.h"

#include "dataplane/replication/stages.h"

size_t parcel_credit(const struct tick *tick)
{
    const struct parcel *parcel = &tick->replicator->parcel;
    size_t credit = budget_bytes(&tick->recipient->budget);
    if (parcel->packet)
        credit -= (size_t)(parcel->at - parcel->packet) - LINK_HEADER_BYTES + parcel_overhead(tick);
    return credit;
}

/* In every so many packets, and in all until one is acked, if it leaves the room that was asked. */
static void offer_clock(const struct tick *tick, size_t size)
{
    const struct connection *connection = tick->connection;
    struct parcel *parcel = &tick->replicator->parcel;
    if (UNLIKELY(connection->link.sent % PACKETS_PER_CLOCK == 0 || !connection->acked.newest) &&
        clock_size(tick->now_us) + size <= (size_t)(parcel->end - parcel->at))
        parcel->at = put_clock(parcel->at, &connection->link, connection->heard_us, tick->now_us);
}

static bool begin_parcel(struct tick *tick, size_t size)
{
    struct replicator *replicator = tick->replicator;
    struct parcel *parcel = &replicator->parcel;
    size_t credit = budget_bytes(&tick->recipient->budget), overhead = parcel_overhead(tick);
    if (credit < overhead + parcel_head_size(tick) + size || parcel->sent_in_tick == MOST_PARCELS)
        return false;

    struct port *port = replicator->connections->port;
    uint32_t slips = flight_room(&tick->recipient->flight, &replicator->slips);
    parcel->packet = slips ? port->ops->reserve(port) : NULL;
    if (UNLIKELY(!parcel->packet)) {
        counter_add(replicator->counters, COUNTER_POOL_EMPTY, 1);
        return false;
    }
    uint8_t *payload = parcel->packet + LINK_HEADER_BYTES;
    parcel->at = put_tag(payload, MESSAGE_FRAME, tick->snapshot->frame);
    parcel->at = put_time(parcel->at, tick->snapshot->time_us);
    if (UNLIKELY(tick->recipient->owes_saturated))
        parcel->at = put_tag(parcel->at, MESSAGE_CHALLENGE, SATURATED_OPERAND);
    tick->recipient->owes_saturated = false;
    parcel->end = payload + min_u64(credit - overhead, MAX_PAYLOAD_BYTES);
    offer_clock(tick, size);
    parcel->note_limit = (uint32_t)min_u64((uint64_t)slips * NOTES_PER_SLIP, PARCEL_NOTES);
    return true;
}

bool parcel_renew(struct tick *tick, size_t size)
{
    assert(size <= PARCEL_BYTES);
    if (tick->replicator->parcel.packet)
        parcel_send(tick);
    return begin_parcel(tick, size);
}

void parcel_send(struct tick *tick)
{
    struct parcel *parcel = &tick->replicator->parcel;
    if (!parcel->packet)
        return;
    assert(parcel->at <= parcel->end);
    size_t size = (size_t)(parcel->at - parcel->packet) - LINK_HEADER_BYTES;
    connection_send(tick->replicator->connections, tick->connection, parcel->packet, size,
                    tick->now_us);
    size += parcel_overhead(tick);
    budget_spend(&tick->recipient->budget, size);
    flight_add(tick, parcel->notes, parcel->note_count, size);

    parcel->packet = parcel->at = parcel->end = NULL;
    parcel->note_count = parcel->note_limit = 0;
    parcel->sent_in_tick++;
}

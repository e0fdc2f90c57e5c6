#include "dataplane/reception.h"

#include "dataplane/connection/receive.h"

enum {
    /* Clients keep their own rate, so a pass that takes n ticks meets n bursts a slice. */
    MOST_BURSTS = 16,

    /* The allowance is in steps, each of about the work of refusing one short link packet. */
    BYTES_PER_STEP = 128,
    REQUEST_STEPS = 16,
    STEPS_PER_SLICE = 128,
    MOST_STEPS = 32 * STEPS_PER_SLICE,
};

/* The shard that a datagram is for. Where that cannot be told, it is the one that has it. */
static uint32_t shard_for(const struct shard_config *config, const struct datagram *datagram)
{
    uint32_t shards = config->capacity.shards;
    if (LIKELY(is_link_packet(datagram->data, datagram->size))) {
        uint32_t shard = connection_id_shard(link_packet_connection(datagram->data));
        return shard < shards ? shard : config->index;
    }
    if (!config->port->needs_steering || datagram->size > MAX_DATAGRAM_BYTES)
        return config->index;
    const struct address *from = &datagram->from.address;
    return (uint32_t)(keyed_hash(config->mailbox->commons->secret, from, sizeof *from) % shards);
}

static enum counter take_link(const struct reception *reception, const struct snapshot *snapshot,
                              const struct datagram *datagram, uint64_t now_us)
{
    enum counter outcome = receive_link(reception->connections, datagram, now_us);
    if (UNLIKELY(reception->acks_at_once) && outcome == COUNTER_DATAGRAMS_HANDLED)
        replicator_acknowledge(
            reception->replicator, snapshot,
            connection_by_id(reception->connections, link_packet_connection(datagram->data)),
            now_us);
    return outcome;
}

static enum counter take_netcode(struct reception *reception, const struct snapshot *snapshot,
                                 const struct datagram *datagram, struct instant now)
{
    if (reception->is_closed)
        return COUNTER_DROP_OUT_OF_TURN;
    if (datagram->size == NETCODE_REQUEST_BYTES && datagram->data[0] == NETCODE_REQUEST) {
        if (reception->allowance <= 0 && reception->pass_waits)
            return COUNTER_DROP_SHARD_BUSY;
        reception->allowance -= REQUEST_STEPS;
        return handshake_request(reception->handshakes, datagram, now);
    }

    struct netcode_packet packet;
    if (!netcode_peek(datagram->data, datagram->size, &packet) || packet.type < NETCODE_RESPONSE)
        return COUNTER_DROP_MALFORMED;
    if (packet.type == NETCODE_RESPONSE) {
        struct connection *created = NULL;
        enum counter outcome =
            handshake_response(reception->handshakes, datagram, &packet, now.us, &created);
        if (created)
            rotation_add(reception->rotation, connection_slot(created));
        if (outcome != COUNTER_DROP_STRANGER)
            return outcome;
    }
    return receive_netcode(reception->connections, datagram, &packet, snapshot->world_id, now.us);
}

static void take_burst(struct reception *reception, const struct snapshot *snapshot,
                       const struct datagram *datagrams, size_t count, struct instant now)
{
    const struct shard_config *config = reception->connections->config;
    for (size_t i = 0; i < count; i++)
        receive_prefetch(reception->connections, &datagrams[i]);

    for (const struct datagram *datagram = datagrams; datagram < datagrams + count; datagram++) {
        uint32_t shard = config->capacity.shards > 1 ? shard_for(config, datagram) : 0;
        enum counter outcome;
        if (UNLIKELY(shard != config->index))
            outcome = forward_ring_push(&config->mailbox->commons->forward_rings[shard], datagram)
                          ? COUNTER_FORWARDED
                          : COUNTER_DROP_FORWARD_FULL;
        else if (LIKELY(is_link_packet(datagram->data, datagram->size)))
            outcome = take_link(reception, snapshot, datagram, now.us);
        else
            outcome = take_netcode(reception, snapshot, datagram, now);
        counter_add(&config->port->counters, outcome, 1);
        if (UNLIKELY(outcome != COUNTER_DATAGRAMS_HANDLED) && outcome != COUNTER_FORWARDED &&
            outcome != COUNTER_IMPAIRED)
            reception->allowance -= 1 + (outcome == COUNTER_DROP_NOT_AUTHENTIC
                                             ? (int32_t)(datagram->size / BYTES_PER_STEP)
                                             : 0);
    }
}

/* Returns the longer of the two bursts, in which what the port dropped counts too. */
static size_t take_bursts(struct reception *reception, const struct snapshot *snapshot,
                          struct instant now)
{
    const struct shard_config *config = reception->connections->config;
    struct port *port = config->port;
    struct datagram datagrams[PORT_BURST];

    uint64_t before = counter_read(&port->counters, COUNTER_RX_PACKETS);
    size_t count = port->ops->receive(port, datagrams);
    size_t packets = max_u64(counter_read(&port->counters, COUNTER_RX_PACKETS) - before, count);
    reception->allowance -= (int32_t)(packets - count);
    take_burst(reception, snapshot, datagrams, count, now);
    if (config->capacity.shards == 1)
        return packets;

    struct forward_ring *ring = &config->mailbox->commons->forward_rings[config->index];
    count = forward_ring_peek(ring, datagrams);
    if (count) {
        take_burst(reception, snapshot, datagrams, count, now);
        forward_ring_pop(ring, count);
    }
    return max_u64(packets, count);
}

bool reception_poll(struct reception *reception, const struct snapshot *snapshot,
                    struct instant now)
{
    int32_t allowance = reception->allowance < 0 ? 0 : reception->allowance;
    reception->allowance =
        reception->pass_waits && allowance < MOST_STEPS ? allowance + STEPS_PER_SLICE : MOST_STEPS;

    size_t first = take_bursts(reception, snapshot, now), last = first;
    for (int bursts = 1; last >= PORT_BURST && bursts < MOST_BURSTS && reception->allowance > 0;
         bursts++)
        last = take_bursts(reception, snapshot, now);
    return first;
}

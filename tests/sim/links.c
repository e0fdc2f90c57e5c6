/* The rig's network: datagrams in transit, and the ports that shards find them at. */
#include "tests/sim/rig.h"

struct transit {
    struct player *player;
    bool upward;
    uint64_t due_us;
    struct packet packet;
};

static void launch(struct player *player, bool upward, const uint8_t *data, size_t size)
{
    struct rig *rig = player->rig;
    const struct path *path = upward ? &player->up : &player->down;
    struct packet *last = upward ? &player->last_up : &player->last_down;
    last->size = size;
    memmove(last->data, data, size);

    for (int copies = 1 + (rig_chance(rig) < path->duplication); copies; copies--) {
        if (rig_chance(rig) < path->loss)
            continue;
        rig->transits = array_grow(rig->transits, &rig->transit_capacity, rig->transit_count + 1,
                                   sizeof *rig->transits);
        uint64_t delay_ms = path->delay_ms + rig_pick(rig, path->jitter_ms + 1);
        rig->transits[rig->transit_count++] =
            (struct transit){player, upward, rig->now.us + delay_ms * US_PER_MS, *last};
    }
}

void links_send_up(struct player *from, const uint8_t *data, size_t size)
{
    launch(from, true, data, size);
}

/* Hands over, in the order that they were sent, those that `take` accepts. */
static void arrive(struct rig *rig, bool (*take)(void *context, const struct transit *transit),
                   void *context)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < rig->transit_count; i++) {
        if (rig->transits[i].due_us <= rig->now.us && take(context, &rig->transits[i]))
            continue;
        if (kept != i)
            rig->transits[kept] = rig->transits[i];
        kept++;
    }
    rig->transit_count = kept;
}

static bool take_down(void *context, const struct transit *transit)
{
    const struct rig *rig = context;
    struct player *player = transit->player;
    if (!transit->upward && player->client && !player->frozen) {
        throng_client_receive(player->client, transit->packet.data, transit->packet.size,
                              rig->now.us);
        if (rig->taps.heard)
            rig->taps.heard(player);
    }
    return !transit->upward;
}

void links_deliver_down(struct rig *rig)
{
    arrive(rig, take_down, rig);
}

struct burst {
    struct rig_port *port;
    struct datagram *datagrams;
    size_t count;
};

static bool take_up(void *context, const struct transit *transit)
{
    struct burst *burst = context;
    if (!transit->upward || transit->player->shard != burst->port->shard ||
        burst->count == PORT_BURST)
        return false;
    struct packet *packet = &burst->port->in[burst->count];
    *packet = transit->packet;
    burst->datagrams[burst->count++] =
        (struct datagram){packet->data, packet->size, {.address = transit->player->address}};
    return true;
}

static size_t port_receive(struct port *port, struct datagram datagrams[PORT_BURST])
{
    struct burst burst = {CONTAINER_OF(port, struct rig_port, port), .datagrams = datagrams};
    arrive(burst.port->rig, take_up, &burst);
    counter_add(&port->counters, COUNTER_RX_PACKETS, burst.count);
    return burst.count;
}

static uint8_t *port_reserve(struct port *port)
{
    struct rig_port *own = CONTAINER_OF(port, struct rig_port, port);
    return own->full ? NULL : own->out.data;
}

static void port_send(struct port *port, const struct peer *to, size_t size)
{
    struct rig_port *own = CONTAINER_OF(port, struct rig_port, port);
    struct rig *rig = own->rig;
    assert(size <= MAX_DATAGRAM_BYTES && !own->full);
    for (struct player *player = rig->players; player < rig->players + rig->player_count;
         player++) {
        if (!address_equal(&player->address, &to->address))
            continue;
        player->packets_down++;
        player->wire_bytes_down += wire_bytes(&to->address, size);
        if (rig->taps.sent)
            rig->taps.sent(player, own->out.data, size);
        launch(player, false, own->out.data, size);
    }
}

static bool port_flush(struct port *port, uint64_t now_us)
{
    (void)port;
    (void)now_us;
    return true;
}

void links_init_port(struct rig *rig, uint32_t shard)
{
    static const struct port_ops ops = {port_receive, port_reserve, port_send, .flush = port_flush};
    rig->ports[shard].port.ops = &ops;
    rig->ports[shard].rig = rig;
    rig->ports[shard].shard = shard;
}

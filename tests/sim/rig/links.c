/* The rig's network: datagrams in transit, and the ports that shards find them at. */
#include "tests/sim/rig/rig.h"

struct transit {
    struct player *player;
    bool upward;
    struct address address; /* the player's end, and the port that it led to, when it was sent */
    uint32_t shard;
    uint64_t due_us;
    struct packet packet;
};

static uint64_t time_to_send_us(const struct path *path, size_t bytes)
{
    return bytes * 8 * US_PER_S / path->bits_per_s;
}

/* False if the bottleneck drops it. */
static bool enqueue(struct path *path, size_t bytes, uint64_t now_us, uint64_t *wait_us)
{
    *wait_us = 0;
    if (!path->bits_per_s)
        return true;
    uint64_t paid_us = max_u64(path->busy_until_us, now_us) + time_to_send_us(path, bytes);
    uint64_t grace_us = now_us + time_to_send_us(path, path->burst_bytes);
    *wait_us = max_u64(paid_us, grace_us) - grace_us;
    if (*wait_us > (uint64_t)path->queue_ms * US_PER_MS) {
        path->dropped_bytes += bytes;
        return false;
    }
    path->busy_until_us = paid_us;
    path->passed_bytes += bytes;
    path->longest_wait_us = max_u64(path->longest_wait_us, *wait_us);
    return true;
}

static void launch(struct player *player, bool upward, const uint8_t *data, size_t size)
{
    struct rig *rig = player->rig;
    struct path *path = upward ? &player->up : &player->down;
    struct packet *last = upward ? &player->last_up : &player->last_down;
    last->size = size;
    memmove(last->data, data, size);

    for (int copies = 1 + (rig_chance(rig) < path->duplication); copies; copies--) {
        uint64_t wait_us;
        if (rig_chance(rig) < path->loss ||
            !enqueue(path, wire_bytes(&player->address, size), rig->now.us, &wait_us))
            continue;
        rig->transits = array_grow(NULL, rig->transits, &rig->transit_capacity,
                                   rig->transit_count + 1, sizeof *rig->transits);
        uint64_t delay_ms = path->delay_ms + rig_pick(rig, path->jitter_ms + 1);
        uint64_t due_us = rig->now.us + wait_us + delay_ms * US_PER_MS;
        rig->transits[rig->transit_count++] =
            (struct transit){player, upward, player->address, player->shard, due_us, *last};
    }
}

void links_send_up(struct player *from, const uint8_t *data, size_t size)
{
    launch(from, true, data, size);
}

static void leave_address(struct player *player, uint32_t shard)
{
    player->former_addresses =
        array_grow(NULL, player->former_addresses, &player->former_capacity,
                   player->former_count + 1, sizeof *player->former_addresses);
    player->former_addresses[player->former_count++] = player->address;
    player->shard = shard;
}

/* Each move takes a new port, so that no address is used twice. */
void rig_change_port(struct player *player, uint32_t shard)
{
    leave_address(player, shard);
    player->address.port++;
}

void rig_change_host(struct player *player, uint32_t shard)
{
    rig_change_port(player, shard);
    player->address.ip[2]++;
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
    if (!transit->upward && player->client && !player->frozen &&
        address_equal(&transit->address, &player->address)) {
        throng_client_receive(player->client, transit->packet.data, transit->packet.size,
                              player_now_us(player));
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
    if (!transit->upward || transit->shard != burst->port->shard || burst->count == PORT_BURST)
        return false;
    struct packet *packet = &burst->port->in[burst->count];
    *packet = transit->packet;
    burst->datagrams[burst->count++] =
        (struct datagram){packet->data, packet->size, {.address = transit->address}};
    return true;
}

static size_t port_receive(struct port *port, struct datagram datagrams[PORT_BURST])
{
    struct burst burst = {CONTAINER_OF(port, struct rig_port, port), .datagrams = datagrams};
    arrive(burst.port->rig, take_up, &burst);
    for (; burst.port->flood && burst.count < PORT_BURST; burst.count++) {
        struct packet *packet = &burst.port->in[burst.count];
        struct peer from = {0};
        burst.port->flood(burst.port->rig, packet, &from.address);
        datagrams[burst.count] = (struct datagram){packet->data, packet->size, from};
    }
    counter_add(&port->counters, COUNTER_RX_PACKETS, burst.count);
    return burst.count;
}

static uint8_t *port_reserve(struct port *port)
{
    struct rig_port *own = CONTAINER_OF(port, struct rig_port, port);
    return own->full ? NULL : own->out.data;
}

static bool has_left(const struct player *player, const struct address *address)
{
    for (uint32_t i = player->former_count; i-- > 0;)
        if (address_equal(&player->former_addresses[i], address))
            return true;
    return false;
}

static void port_send(struct port *port, const struct peer *to, size_t size)
{
    struct rig_port *own = CONTAINER_OF(port, struct rig_port, port);
    struct rig *rig = own->rig;
    assert(size <= MAX_DATAGRAM_BYTES && !own->full);
    bool astray = true;
    for (struct player *player = rig->players; player < rig->players + rig->player_count;
         player++) {
        bool there = address_equal(&player->address, &to->address);
        if (!there && !has_left(player, &to->address))
            continue;
        astray = false;
        player->served_by = own->shard;
        player->packets_down++;
        player->wire_bytes_down += wire_bytes(&to->address, size);
        if (rig->taps.sent)
            rig->taps.sent(player, own->out.data, size);
        if (there)
            launch(player, false, own->out.data, size);
    }
    own->packets_astray += astray;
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
    rig->ports[shard].port.needs_steering = rig->options.needs_steering;
    rig->ports[shard].port.link_bits_per_s = rig->options.link_bits_per_s;
    rig->ports[shard].rig = rig;
    rig->ports[shard].shard = shard;
}

#include "tests/sim/cluster/fake_bus.h"

#include "tests/sim/rig/rig.h"

struct envelope {
    uint64_t due_us;
    size_t size;
};

void fake_bus_init(struct fake_bus *bus, uint64_t seed)
{
    *bus = (struct fake_bus){
        .delay_ms = 1, .most_bytes = 1 << 20, .most_pending_bytes = 64 << 20, .dice = seed};
    for (int i = 0; i < BUS_PORTS; i++)
        bus->ports[i].bus = bus;
}

void fake_bus_destroy(struct fake_bus *bus)
{
    for (int i = 0; i < BUS_PORTS; i++)
        buffer_free(&bus->ports[i].pending.buffer);
}

static size_t most_bytes(void *context)
{
    const struct bus_port *port = context;
    return port->is_down || port->bus->is_down ? 0 : port->bus->most_bytes;
}

static bool is_subscribed(const struct bus_port *port, const char *subject)
{
    const char *own;
    for (uint32_t i = 0; port->cluster && (own = cluster_subject_at(port->cluster, i)); i++)
        if (strcmp(own, subject) == 0)
            return true;
    return false;
}

static void forget_pending(struct bus_port *port)
{
    byte_queue_take(&port->pending, byte_queue_size(&port->pending));
}

static void offer(struct bus_port *port, const uint8_t *data, size_t size)
{
    struct fake_bus *bus = port->bus;
    port->bytes_in += size;
    if (port->lose_next) {
        port->lose_next--;
        return;
    }
    if (port->is_deaf || !most_bytes(port) || dice_chance(&bus->dice) < bus->loss)
        return;
    struct envelope envelope = {bus->now_us + (uint64_t)bus->delay_ms * US_PER_MS, size};
    if (!buffer_append(&port->pending.buffer, &envelope, sizeof envelope) ||
        !buffer_append(&port->pending.buffer, data, size))
        cr_assert_fail("out of memory");
    if (byte_queue_size(&port->pending) > bus->most_pending_bytes) {
        forget_pending(port);
        port->cuts++;
    }
}

void fake_bus_carry(struct fake_bus *bus, const char *subject, const uint8_t *data, size_t size)
{
    for (struct bus_port *port = bus->ports; port < bus->ports + BUS_PORTS; port++)
        if (is_subscribed(port, subject))
            offer(port, data, size);
}

static void publish(void *context, const char *subject, const uint8_t *data, size_t size)
{
    struct bus_port *from = context;
    struct fake_bus *bus = from->bus;
    if (size > most_bytes(from))
        cr_assert_fail("a message of %zu bytes, and the bus takes %zu", size, most_bytes(from));
    from->messages_out++;
    if (bus->tap)
        bus->tap(from, subject, data, size);
    if (!from->is_mute)
        fake_bus_carry(bus, subject, data, size);
}

struct bus bus_of(struct bus_port *port)
{
    return (struct bus){publish, most_bytes, port};
}

void bus_port_plug(struct bus_port *port, struct cluster *cluster)
{
    port->cluster = cluster;
    forget_pending(port);
}

/* Each is handed over in a block of its own size, for the sanitizer's sake. */
void bus_port_serve(struct bus_port *port, struct instant now)
{
    port->bus->now_us = now.us;
    if (!most_bytes(port))
        forget_pending(port);
    for (struct envelope envelope; byte_queue_size(&port->pending);) {
        const uint8_t *front = byte_queue_front(&port->pending);
        memcpy(&envelope, front, sizeof envelope);
        if (envelope.due_us > now.us)
            break;
        uint8_t *data = malloc(envelope.size);
        assert(data);
        memcpy(data, front + sizeof envelope, envelope.size);
        byte_queue_take(&port->pending, sizeof envelope + envelope.size);
        cluster_receive(port->cluster, data, envelope.size, now);
        free(data);
    }
    cluster_poll(port->cluster, now);
}

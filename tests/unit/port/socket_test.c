#include <errno.h>
#include <unistd.h>

#include "dataplane/port/socket.h"
#include "tests/unit/port/helpers.h"

static struct throng_error error;
static struct datagram datagrams[PORT_BURST];

static struct peer open_on(const char *text, struct port **ports, uint32_t count)
{
    struct peer self = {0};
    cr_assert(address_parse(text, &self.address, NULL));
    bool opened = socket_ports_open(&self.address, ports, count, &error);
    if (!opened && self.address.family == ADDRESS_IPV6)
        cr_skip_test("no IPv6 on loopback: %s", error.message);
    cr_assert(opened, "%s", error.message);
    return self;
}

static void close_all(struct port **ports, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ports[i]->ops->close(ports[i]);
}

static void send_now(struct port *port, const struct peer *to, const void *data, size_t size)
{
    cr_assert(try_send(port, to, data, size) && port->ops->flush(port, 0));
}

static void expect_echo(const char *text, size_t header_bytes)
{
    struct port *ends[2];
    struct peer server = open_on(text, &ends[0], 1);
    struct peer client = open_on(text, &ends[1], 1);
    send_now(ends[1], &server, "hello", 5);
    cr_assert_eq(await_datagrams(ends[0], datagrams), 1);
    cr_assert(address_equal(&datagrams[0].from.address, &client.address));
    send_now(ends[0], &datagrams[0].from, datagrams[0].data, datagrams[0].size);
    cr_assert_eq(await_datagrams(ends[1], datagrams), 1);
    cr_assert_eq(datagrams[0].size, 5);
    cr_assert_arr_eq(datagrams[0].data, "hello", 5);
    cr_assert_eq(counted(ends[0], COUNTER_RX_BYTES), header_bytes + 5);
    cr_assert_eq(counted(ends[0], COUNTER_TX_BYTES), header_bytes + 5);
    close_all(ends, 2);
}

TestSuite(socket_port, .timeout = 120);

Test(socket_port, echoes_over_ipv4)
{
    expect_echo("127.0.0.1:0", 42);
}

Test(socket_port, echoes_over_ipv6)
{
    expect_echo("[::1]:0", 62);
}

Test(socket_port, lends_the_same_buffer_across_a_flush)
{
    struct port *port;
    struct peer self = open_on("127.0.0.1:0", &port, 1);
    cr_assert(try_send(port, &self, "a", 1));
    uint8_t *room = port->ops->reserve(port);
    cr_assert(port->ops->flush(port, 0));
    cr_assert_eq(port->ops->reserve(port), room);
    close_all(&port, 1);
}

Test(socket_port, sends_past_a_destination_that_the_kernel_refuses)
{
    struct port *port;
    struct peer self = open_on("127.0.0.1:0", &port, 1);
    struct peer nowhere = self;
    nowhere.address.port = 0;
    /* Rounds of 45 make the backlog wrap round at a new place each time. */
    for (int round = 0; round < 10; round++) {
        for (uint8_t i = 0; i < 45; i++)
            cr_assert(try_send(port, i % 9 ? &self : &nowhere, &i, 1));
        cr_assert(port->ops->flush(port, 0));
        for (uint64_t seen = 0; count_bits(seen) < 40;) {
            for (size_t i = await_datagrams(port, datagrams); i--;)
                seen |= bit_at(datagrams[i].data[0]);
        }
    }
    cr_assert_eq(counted(port, COUNTER_TX_UNSENDABLE), 50);
    cr_assert_eq(counted(port, COUNTER_TX_PACKETS), 400);
    cr_assert_eq(counted(port, COUNTER_RX_PACKETS), 400);
    close_all(&port, 1);
}

Test(socket_port, drops_a_datagram_over_the_limit)
{
    static const uint8_t data[MAX_DATAGRAM_BYTES + 1];
    struct port *port;
    struct peer self = open_on("127.0.0.1:0", &port, 1);
    struct sockaddr_storage name;
    socklen_t name_size = address_to_socket(&self.address, &name);
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    for (size_t size = sizeof data; size >= MAX_DATAGRAM_BYTES; size--)
        cr_assert_eq(sendto(fd, data, size, 0, (void *)&name, name_size), (ssize_t)size);
    close(fd);

    size_t count = 0;
    while (counted(port, COUNTER_RX_PACKETS) < 2)
        count += port->ops->receive(port, datagrams);
    cr_assert_eq(count, 1);
    cr_assert_eq(datagrams[0].size, MAX_DATAGRAM_BYTES);
    cr_assert_eq(counted(port, COUNTER_DROP_OVERSIZE), 1);
    close_all(&port, 1);
}

/* The place in `ports` of the next one that gets a datagram. */
static size_t await_any(struct port **ports, size_t count)
{
    size_t at = 0;
    while (!ports[at]->ops->receive(ports[at], datagrams))
        at = (at + 1) % count;
    return at;
}

Test(socket_port, shares_clients_out_and_keeps_each_on_one_port)
{
    struct port *ports[3];
    struct peer server = open_on("127.0.0.1:0", ports, COUNT_OF(ports));
    uint64_t reached = 0;
    for (int i = 0; i < 100; i++) {
        struct port *client;
        open_on("127.0.0.1:0", &client, 1);
        send_now(client, &server, "a", 1);
        size_t first = await_any(ports, COUNT_OF(ports));
        send_now(client, &server, "b", 1);
        cr_assert_eq(await_any(ports, COUNT_OF(ports)), first);
        reached |= bit_at(first);
        close_all(&client, 1);
    }
    cr_assert_eq(count_bits(reached), COUNT_OF(ports));
    close_all(ports, COUNT_OF(ports));
}

Test(socket_port, does_not_join_the_ports_of_another_appliance)
{
    for (uint32_t theirs = 1; theirs <= 2; theirs++) {
        struct port *ports[2];
        struct port *ours[2];
        struct peer taken = open_on("127.0.0.1:0", ports, theirs);
        for (uint32_t count = 1; count <= 2; count++) {
            cr_assert_not(socket_ports_open(&taken.address, ours, count, &error));
            ASSERT_MENTIONS(error, strerror(EADDRINUSE));
        }
        close_all(ports, theirs);
    }
}

Test(socket_port, wakes_for_a_datagram)
{
    struct port *port;
    struct peer self = open_on("127.0.0.1:0", &port, 1);
    send_now(port, &self, "a", 1);
    port->ops->wait(port, UINT64_C(3600) * US_PER_S);
    cr_assert_eq(port->ops->receive(port, datagrams), 1);
    close_all(&port, 1);
}

/* The socket layer, against sockets of the test's own on loopback. */
#include <poll.h>
#include <unistd.h>

#include "tests/unit/client/fixture.h"

struct endpoint {
    int fd;
    char text[ADDRESS_TEXT_BYTES];
    struct sockaddr_storage client; /* who spoke last */
    socklen_t client_size;
};

static struct throng_socket *udp;

static void stop(void)
{
    throng_socket_close(udp);
    fixture_stop();
}

TestSuite(socket, .init = fixture_start, .fini = stop, .timeout = 60);

/* Its `fd` is negative if this host has no such address. */
static struct endpoint endpoint_open(const char *text)
{
    struct address address;
    struct sockaddr_storage name;
    cr_assert(address_parse(text, &address, NULL));
    socklen_t size = address_to_socket(&address, &name);
    struct endpoint endpoint = {.fd = socket(name.ss_family, SOCK_DGRAM | SOCK_NONBLOCK, 0)};
    if (bind(endpoint.fd, (struct sockaddr *)&name, size) != 0 ||
        getsockname(endpoint.fd, (struct sockaddr *)&name, &size) != 0)
        return (struct endpoint){.fd = -1};
    address = address_from_socket(&name);
    address_format(&address, endpoint.text);
    return endpoint;
}

static void dial(int32_t timeout_s, const char *first, const char *second)
{
    peer_init(&peer, timeout_s, (const char *[]){first, second, NULL});
    peer.token.create_unix_s = 0; /* a long life, so that no delay fails a test */
    token_write(&peer.token, peer.token_bytes);
    create_client(false);
    udp = throng_socket_open(client, NULL);
    cr_assert_not_null(udp);
}

static void pump(int timeout_ms)
{
    cr_assert_eq(throng_socket_poll(udp, timeout_ms, NULL), THRONG_OK);
}

static struct datagram hear(struct endpoint *endpoint)
{
    struct datagram datagram = {0};
    while (udp && poll(&(struct pollfd){.fd = endpoint->fd, .events = POLLIN}, 1, 0) == 0)
        pump(1);
    cr_assert_eq(poll(&(struct pollfd){.fd = endpoint->fd, .events = POLLIN}, 1, -1), 1);
    endpoint->client_size = sizeof endpoint->client;
    ssize_t size = recvfrom(endpoint->fd, datagram.data, sizeof datagram.data, 0,
                            (struct sockaddr *)&endpoint->client, &endpoint->client_size);
    cr_assert_gt(size, 0);
    datagram.size = (size_t)size;
    return datagram;
}

static void say(const struct endpoint *endpoint, struct datagram datagram)
{
    cr_assert_eq(sendto(endpoint->fd, datagram.data, datagram.size, 0,
                        (const struct sockaddr *)&endpoint->client, endpoint->client_size),
                 (ssize_t)datagram.size);
}

static void serve(struct endpoint *endpoint)
{
    for (struct datagram heard; (heard = hear(endpoint)).data[0] != LINK_PREFIX;)
        say(endpoint, peer_answer(&peer, heard));
    say(endpoint, seal());
    while (throng_client_state(client) == THRONG_CLIENT_CONNECTING)
        pump(-1);
    expect_events("connected; ");
}

Test(socket, connects_and_says_goodbye_when_closed)
{
    struct endpoint appliance = endpoint_open("127.0.0.1:0");
    dial(-1, appliance.text, NULL);
    serve(&appliance);
    throng_socket_close(udp);
    udp = NULL;
    expect_events("disconnected left; ");
    for (int goodbyes = 0; goodbyes < GOODBYE_COPIES;) {
        struct datagram heard = hear(&appliance);
        struct reader payload = peer_open(&peer, &heard);
        goodbyes += reader_left(&payload) && read_tag(&payload).type == MESSAGE_BYE;
    }
}

Test(socket, outlasts_port_unreachable_until_the_appliance_starts)
{
    /* A socket keeps its port through a disconnect only if it asked for that port by number. */
    struct endpoint probe = endpoint_open("127.0.0.1:0");
    close(probe.fd);
    struct endpoint appliance = endpoint_open(probe.text);
    if (appliance.fd < 0)
        cr_skip_test("another program took the port");

    /* While it is connected to itself, the kernel refuses everyone else. */
    struct address address;
    struct sockaddr_storage name;
    cr_assert(address_parse(appliance.text, &address, NULL));
    socklen_t size = address_to_socket(&address, &name);
    cr_assert_eq(connect(appliance.fd, (struct sockaddr *)&name, size), 0);

    dial(-1, appliance.text, NULL);
    while (throng_client_stats(client).packets_sent < 3)
        pump(50);
    cr_assert_eq(poll(&(struct pollfd){.fd = appliance.fd, .events = POLLIN}, 1, 0), 0);
    cr_assert_eq(connect(appliance.fd, &(struct sockaddr){AF_UNSPEC, {0}}, sizeof(struct sockaddr)),
                 0);
    serve(&appliance);
}

Test(socket, follows_a_denial_to_an_address_of_the_other_family)
{
    struct endpoint full = endpoint_open("127.0.0.1:0"), vacant = endpoint_open("[::1]:0");
    if (vacant.fd < 0)
        cr_skip_test("this host has no IPv6 loopback");
    dial(-1, full.text, vacant.text);
    hear(&full);
    for (int copy = 0; copy < 3; copy++)
        say(&full, peer_write(&peer, NETCODE_DENIED, NULL, 0));
    serve(&vacant);
}

Test(socket, takes_datagrams_only_from_the_appliance)
{
    struct endpoint appliance = endpoint_open("127.0.0.1:0"), other = endpoint_open("127.0.0.1:0");
    dial(-1, appliance.text, NULL);
    hear(&appliance);
    other.client = appliance.client;
    other.client_size = appliance.client_size;
    say(&other, peer_write(&peer, NETCODE_DENIED, NULL, 0));
    serve(&appliance);
}

Test(socket, acks_every_packet_of_a_burst)
{
    struct endpoint appliance = endpoint_open("127.0.0.1:0");
    dial(-1, appliance.text, NULL);
    serve(&appliance);
    while (peer.link.sent < WINDOW_SEQUENCES)
        say(&appliance, seal());
    struct window acked = {0};
    while (acked.newest < WINDOW_SEQUENCES) {
        struct datagram heard = hear(&appliance);
        struct reader payload = peer_open(&peer, &heard);
        if (read_tag(&payload).type == MESSAGE_ACK)
            window_merge(&acked, read_ack(&payload, &peer.link));
    }
    cr_assert_eq(acked.seen, UINT64_MAX);
}

Test(socket, an_endless_wait_still_runs_the_timers)
{
    struct endpoint silent = endpoint_open("127.0.0.1:0");
    dial(1, silent.text, NULL);
    while (throng_client_state(client) == THRONG_CLIENT_CONNECTING)
        pump(-1);
    expect_events("disconnected no_answer; ");
}

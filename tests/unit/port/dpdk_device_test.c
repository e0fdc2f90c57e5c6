#include <unistd.h>

#include "dataplane/port/dpdk.h"
#include "dataplane/port/eal.h"
#include "tests/unit/port/helpers.h"
#include "tests/unit/port/samples.h"

#include <rte_ethdev.h>

static struct throng_error error;
static struct station_config addresses;

static struct dpdk_device *open_device(const char *name, uint32_t shards)
{
    return dpdk_device_open(&(struct dpdk_options){name, shards, .station = addresses}, &error);
}

static void start_with(const char *device, uint32_t memory_mib)
{
    struct eal_options options = {.device = device, .memory_mib = memory_mib, .lcore_count = 1};
    cr_assert(eal_start(&options, &error), "%s", error.message);
}

/* Its socket's name is abstract, and this process's own. */
static const char *memif(const char *role)
{
    static char device[128];
    snprintf(device, sizeof device, "net_memif_%s,role=%s,socket=throng-test-%d", role, role,
             getpid());
    return device;
}

TestSuite(dpdk_device, .timeout = 120);

Test(dpdk_device, that_eal_lacks_is_named)
{
    start_with(NULL, 0);
    cr_assert_null(open_device("3b:00.0,x=1", 1));
    ASSERT_MENTIONS(error, "no device '0000:3b:00.0'");
    eal_stop();
}

Test(dpdk_device, without_memory_for_its_pool_says_so)
{
    start_with("net_ring0", 12);
    cr_assert_null(open_device("net_ring0", 1));
    cr_assert_eq(error.status, THRONG_NO_MEMORY);
    ASSERT_MENTIONS(error, "more memory");
    eal_stop();
}

Test(dpdk_device, that_will_not_start_gives_the_reason_of_its_driver)
{
    start_with(memif("client"), 0);
    cr_assert_null(open_device(memif("client"), 1));
    ASSERT_MENTIONS(error, "Failed to connect socket");
    eal_stop();
}

Test(dpdk_device, has_the_memory_for_a_queue_on_each_lcore_by_default)
{
    struct eal_options options = {.device = "net_ring0", .lcore_count = 4};
    cr_assert(eal_start(&options, &error), "%s", error.message);
    struct dpdk_device *device = open_device("net_ring0", 4);
    cr_assert(device, "%s", error.message);
    dpdk_device_close(device);
    eal_stop();
}

struct end {
    struct dpdk_device *device;
    struct port *ports[2];
    struct peer self;
};

static struct end open_memif(const char *role, const struct peer *self)
{
    struct end end = {.self = *self};
    cr_assert_eq(rte_dev_probe(memif(role)), 0);
    addresses.addresses[0] = self->address;
    end.device = open_device(memif(role), COUNT_OF(end.ports));
    cr_assert(end.device, "%s", error.message);
    rte_eth_macaddr_get(dpdk_device_id(end.device), (void *)end.self.mac);
    for (uint32_t queue = 0; queue < COUNT_OF(end.ports); queue++)
        end.ports[queue] = dpdk_port_open(end.device, queue, NULL);
    return end;
}

static void await_link(const struct end *end)
{
    struct rte_eth_link link;
    while (rte_eth_link_get_nowait(dpdk_device_id(end->device), &link) != 0 || !link.link_status)
        usleep(US_PER_MS);
}

static void expect_delivery(const struct end *from, const struct end *to, uint32_t queue)
{
    struct datagram datagrams[PORT_BURST];
    struct port *sender = from->ports[queue];
    struct port *receiver = to->ports[queue];
    /* A memif client offers its buffers when it polls. */
    cr_assert_eq(receiver->ops->receive(receiver, datagrams), 0);
    cr_assert(try_send(sender, &to->self, &queue, sizeof queue) && sender->ops->flush(sender, 0));
    cr_assert_eq(await_datagrams(receiver, datagrams), 1);
    cr_assert_arr_eq(datagrams[0].data, &queue, sizeof queue);
    cr_assert(peer_equal(&datagrams[0].from, &from->self));
}

Test(dpdk_device, of_memif_carries_each_queue_both_ways)
{
    start_with(NULL, 256);
    struct end server = open_memif("server", &APPLIANCE);
    struct end client = open_memif("client", &PLAYER);
    await_link(&server);
    await_link(&client);
    for (uint32_t queue = 0; queue < COUNT_OF(server.ports); queue++) {
        expect_delivery(&client, &server, queue);
        expect_delivery(&server, &client, queue);
        server.ports[queue]->ops->close(server.ports[queue]);
        client.ports[queue]->ops->close(client.ports[queue]);
    }
    dpdk_device_close(client.device);
    dpdk_device_close(server.device);
    eal_stop();
}

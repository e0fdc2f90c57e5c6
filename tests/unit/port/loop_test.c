/* The loop with a real shard, on a port that watches how it is driven. */
#include <urcu/urcu-qsbr.h>

#include "control/world/world.h"
#include "dataplane/loop.h"
#include "tests/criterion.h"

enum {
    POLLS = 2000
};

static struct board board;
static struct loop loop;

static struct {
    bool flooded; /* with packets that it drops itself */
    bool jammed;
} weather;

static struct {
    uint32_t polls, sleeps;
    uint64_t first_sleep_us, longest_sleep_us;
} seen;

static size_t watch_receive(struct port *port, struct datagram datagrams[PORT_BURST])
{
    (void)datagrams;
    if (!urcu_qsbr_read_ongoing())
        cr_assert_fail("it polled while offline");
    counter_add(&port->counters, COUNTER_RX_PACKETS, weather.flooded);
    if (++seen.polls == POLLS)
        loop.stop = true;
    return 0;
}

static uint8_t *watch_reserve(struct port *port)
{
    static uint8_t room[MAX_DATAGRAM_BYTES + PORT_SLACK_BYTES];
    (void)port;
    return room;
}

static bool watch_flush(struct port *port, uint64_t now_us)
{
    (void)port, (void)now_us;
    return !weather.jammed;
}

static void watch_wait(struct port *port, uint64_t timeout_us)
{
    (void)port;
    if (urcu_qsbr_read_ongoing())
        cr_assert_fail("it slept while online, which holds up every grace period");
    if (!seen.sleeps++)
        seen.first_sleep_us = timeout_us;
    seen.longest_sleep_us = max_u64(seen.longest_sleep_us, timeout_us);
}

static void publish(void *context, const struct snapshot *snapshot)
{
    (void)context;
    board.newest = snapshot;
}

static void retire(void *context, struct garbage *garbage)
{
    (void)context;
    garbage_release(garbage);
}

static void run(bool spin)
{
    static const struct port_ops ops = {
        .receive = watch_receive,
        .reserve = watch_reserve,
        .flush = watch_flush,
        .wait = watch_wait,
    };
    struct port port = {.ops = &ops};
    struct world_config common = {
        .capacity = {.shards = 1, .connections = 4, .actors = 64, .channels_per_connection = 64},
        .model = model_defaults(),
        .hooks = {.publish = publish, .retire = retire},
        .random = random_from_number(6),
        .first_frame = 1,
    };
    struct world *world = world_create(&common);
    struct shard_config config = {
        .capacity = common.capacity,
        .model = common.model,
        .random = random_from_number(7),
        .port = &port,
        .mailbox = world_mailbox(world, 0),
    };
    loop = (struct loop){.shard = shard_create(&config, NULL), .board = &board, .spin = spin};
    cr_assert(loop.shard);
    loop_run(&loop);
    shard_destroy(loop.shard);
    world_destroy(world);
}

TestSuite(loop, .timeout = 120);

Test(loop, backs_off_gradually_to_a_millisecond)
{
    run(false);
    cr_assert_gt(seen.sleeps, 0);
    cr_assert_lt(seen.first_sleep_us, 20);
    cr_assert_eq(seen.longest_sleep_us, US_PER_MS);
}

Test(loop, never_sleeps_when_set_to_spin)
{
    run(true);
    cr_assert_eq(seen.sleeps, 0);
}

Test(loop, never_sleeps_while_its_port_is_dropping_packets)
{
    weather.flooded = true;
    run(false);
    cr_assert_eq(seen.sleeps, 0);
}

Test(loop, stops_after_a_second_if_its_port_never_drains)
{
    weather.jammed = true;
    uint64_t start_us = instant_now().us;
    run(false);
    cr_assert_geq(instant_now().us - start_us, US_PER_S);
}

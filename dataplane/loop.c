#include "dataplane/loop.h"

#include <time.h>

#define URCU_INLINE_SMALL_FUNCTIONS
#include <urcu/urcu-qsbr.h>

enum {
    NS_PER_US = 1000,
    FIRST_SLEEP_US = 8,
    LONGEST_SLEEP_US = 1000, /* bounds the delay of a publish, and what an RX ring must hold */
    GOODBYE_LIMIT_US = US_PER_S,
};

struct instant instant_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (struct instant){
        .us = (uint64_t)now.tv_sec * US_PER_S + (uint64_t)now.tv_nsec / NS_PER_US,
        .unix_s = (uint64_t)time(NULL),
    };
}

void loop_enter(void)
{
    urcu_qsbr_register_thread();
}

bool loop_step(struct loop *loop, struct instant now)
{
    bool busy = shard_poll(loop->shard, rcu_dereference(loop->board->newest), now);
    urcu_qsbr_quiescent_state();
    return busy;
}

void loop_leave(void)
{
    urcu_qsbr_unregister_thread();
}

/* One step, then a sleep if it was idle. Each sleep in a row is a quarter longer than the last. */
static void step_or_sleep(struct loop *loop, uint64_t *sleep_us)
{
    /* The shard never sees what the port drops, but a flood of that must be drained as fast. */
    struct port *port = shard_port(loop->shard);
    uint64_t received = counter_read(&port->counters, COUNTER_RX_PACKETS);
    if (loop_step(loop, instant_now()) || loop->spin ||
        counter_read(&port->counters, COUNTER_RX_PACKETS) != received) {
        *sleep_us = FIRST_SLEEP_US;
        return;
    }
    urcu_qsbr_thread_offline();
    port->ops->wait(port, *sleep_us);
    urcu_qsbr_thread_online();
    *sleep_us = min_u64(*sleep_us + *sleep_us / 4, LONGEST_SLEEP_US);
}

static bool has_said_goodbye(const struct loop *loop)
{
    struct port *port = shard_port(loop->shard);
    return shard_connection_count(loop->shard) == 0 && port->ops->flush(port, instant_now().us);
}

int loop_run(void *argument)
{
    struct loop *loop = argument;
    uint64_t sleep_us = FIRST_SLEEP_US;
    loop_enter();
    while (!atomic_load_explicit(&loop->stop, memory_order_acquire))
        step_or_sleep(loop, &sleep_us);

    shard_shut_down(loop->shard);
    uint64_t deadline_us = instant_now().us + GOODBYE_LIMIT_US;
    do
        step_or_sleep(loop, &sleep_us);
    while (!has_said_goodbye(loop) && instant_now().us < deadline_us);
    loop_leave();
    return 0;
}

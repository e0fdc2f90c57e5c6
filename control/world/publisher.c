#include "control/world/publisher.h"

#define URCU_INLINE_SMALL_FUNCTIONS
#include <urcu/urcu-qsbr.h>

static_assert(sizeof(struct rcu_head) <= sizeof(struct garbage), "garbage has room for liburcu");

static void publish(void *context, const struct snapshot *snapshot)
{
    struct board *board = context;
    rcu_assign_pointer(board->newest, snapshot);
}

static void after_grace_period(struct rcu_head *head)
{
    garbage_release((struct garbage *)head);
}

/*
 * call_rcu() wants its caller online. Control reads nothing through RCU, and an online thread that
 * sleeps would hold up every grace period, so it is online for just this call.
 */
static void retire(void *context, struct garbage *garbage)
{
    (void)context;
    urcu_qsbr_thread_online();
    urcu_qsbr_call_rcu((struct rcu_head *)garbage, after_grace_period);
    urcu_qsbr_thread_offline();
}

struct world_hooks publisher_start(struct board *board)
{
    urcu_qsbr_register_thread();
    urcu_qsbr_thread_offline();
    return (struct world_hooks){publish, retire, board};
}

void publisher_stop(void)
{
    urcu_qsbr_barrier();
    urcu_qsbr_unregister_thread();
}

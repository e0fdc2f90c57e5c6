/*
 * ProcessPrioritizedActors: sends what is due, in order, until the budget is spent.
 *
 * It stops at the first message that does not fit, so that the credit is saved for it. What is left
 * over stays pending, on this connection alone.
 */
#include "dataplane/replication/stages.h"

static bool send_all(struct tick *tick)
{
    const struct driver *driver = tick->driver;
    for (uint32_t i = 0; i < tick->run_count; i++)
        if (!send_properties(tick, &driver->runs[i]))
            return false;
    for (uint32_t i = 0; i < tick->item_count; i++)
        if (!replicate_actor(tick, &driver->items[tick->order ? (uint32_t)tick->order[i] : i]))
            return false;
    return true;
}

void process_prioritized_actors(struct tick *tick)
{
    tick->driver->parcel.sent_in_tick = 0;
    if (UNLIKELY(!send_all(tick)))
        counter_add(tick->driver->counters, COUNTER_SATURATED, 1);
}

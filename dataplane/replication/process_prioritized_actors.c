/*
 * ProcessPrioritizedActors: sends what is due, in order, until the budget is spent.
 *
 * It stops at the first message that does not fit, so that the credit is saved for it. What is left
 * over stays pending, on this connection alone.
 */
#include "dataplane/replication/stages.h"

bool send_prioritized(struct tick *tick)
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

static bool send_state(struct tick *tick)
{
    bool all =
        UNLIKELY(tick->recipient->channels.crowd_count) ? crowd_send(tick) : send_prioritized(tick);
    if (UNLIKELY(!all))
        counter_add(tick->driver->counters, COUNTER_SATURATED, 1);
    return all;
}

/* Whichever of the two has gone longer without sending goes first, and may save credit. */
static bool take_turns(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    if (!recipient->has_streamed && !tick->connection->owes_taken)
        return send_state(tick);
    if (recipient->calls_go_first) {
        int sent = reliable_send(tick);
        recipient->calls_go_first = sent <= 0;
        return sent >= 0 && send_state(tick);
    }
    size_t credit = parcel_credit(tick);
    bool all = send_state(tick);
    recipient->calls_go_first = all || parcel_credit(tick) < credit;
    return all && reliable_send(tick) >= 0;
}

static bool send_state_and_calls(struct tick *tick, bool has_budget)
{
    bool all = has_budget && take_turns(tick);
    if (UNLIKELY(tick->call_count))
        calls_send_unreliable(tick, all);
    return all;
}

void process_prioritized_actors(struct tick *tick)
{
    const struct recipient *recipient = tick->recipient;
    tick->driver->parcel.sent_in_tick = 0;
    if (UNLIKELY(recipient->has_bulk))
        bulk_review(tick);
    if (UNLIKELY(!recipient->is_settled))
        sync_report(tick);
    if (LIKELY(!recipient->has_bulk)) {
        send_state_and_calls(tick, true);
        return;
    }
    bool has_budget = bulk_send_share(tick);
    size_t credit = parcel_credit(tick);
    bool all = send_state_and_calls(tick, has_budget);
    bulk_send_rest(tick, credit - parcel_credit(tick), !all);
}

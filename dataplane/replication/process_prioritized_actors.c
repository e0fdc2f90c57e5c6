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

static bool send_state(struct tick *tick)
{
    bool all = send_all(tick);
    if (UNLIKELY(!all))
        counter_add(tick->driver->counters, COUNTER_SATURATED, 1);
    return all;
}

/* Whichever of the two has gone longer without sending goes first, and may save credit. */
static bool take_turns(struct tick *tick)
{
    struct stream *stream = &tick->recipient->stream;
    const struct parcel *parcel = &tick->driver->parcel;
    if (stream->goes_first) {
        int sent = stream_send(tick);
        stream->goes_first = sent <= 0;
        return sent >= 0 && send_state(tick);
    }
    bool all = send_state(tick);
    stream->goes_first = all || parcel->packet || parcel->sent_in_tick;
    return all && stream_send(tick) >= 0;
}

void process_prioritized_actors(struct tick *tick)
{
    tick->driver->parcel.sent_in_tick = 0;
    bool has_stream = tick->recipient->has_streamed || tick->connection->owes_taken;
    bool all = UNLIKELY(has_stream) ? take_turns(tick) : send_state(tick);
    if (UNLIKELY(tick->call_count))
        calls_send_unreliable(tick, all);
}

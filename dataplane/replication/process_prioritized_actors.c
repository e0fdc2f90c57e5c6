/*
 * ProcessPrioritizedActors: sends what is due, in order, until the budget is spent.
 *
 * It stops at the first message that does not fit, so that the credit is saved for it. What is left
 * over stays pending, on this connection alone.
 */
#include "dataplane/replication/stages.h"

static bool send_unranked(struct tick *tick)
{
    const struct replicator *replicator = tick->replicator;
    for (uint32_t i = 0; i < tick->run_count; i++)
        if (!send_properties(tick, &replicator->runs[i]))
            return false;
    for (uint32_t i = 0; i < tick->item_count; i++)
        if (!replicate_actor(tick, &replicator->items[i]))
            return false;
    return true;
}

/* So many bytes of runs, in as many packets as send_deltas() would take for them. */
static bool can_afford(const struct tick *tick, size_t size)
{
    enum {
        RUNS_PER_PARCEL_BYTES = PARCEL_BYTES - LEAST_RUN_BYTES /* one may be split at its start */
    };
    const struct parcel *parcel = &tick->replicator->parcel;
    size_t beyond = size - min_u64(size, (size_t)(parcel->end - parcel->at));
    size_t packets = round_up(beyond, RUNS_PER_PARCEL_BYTES) / RUNS_PER_PARCEL_BYTES;
    if (packets > !parcel->packet) {
        size_t last = beyond - (packets - 1) * RUNS_PER_PARCEL_BYTES;
        size += max_u64(last, LEAST_FURTHER_BYTES) - last +
                (packets - !parcel->packet) * LEAST_RUN_BYTES;
    }
    return size + packets * (parcel_overhead(tick) + MOST_HEAD_BYTES) <= parcel_credit(tick);
}

/*
 * The runs that have lanes chosen, by their most urgent. The port or the pools may stop them short
 * of the budget, and in the order of slots the same ones would always be left.
 */
struct chosen {
    struct run *runs[MAX_BLOCKS];
    size_t count, bytes;
};

static bool send_chosen(struct tick *tick, struct chosen *chosen)
{
    bool all = true;
    for (size_t i = 0; i < chosen->count; i++) {
        struct run *run = chosen->runs[i];
        uint64_t unfit = 0;
        all = all && send_deltas(tick, run->block, &run->lanes, &unfit);
        run->lanes = 0;
    }
    chosen->count = chosen->bytes = 0;
    return all;
}

/* Short deltas are chosen one by one, and then still travel in runs. */
static bool send_ranked(struct tick *tick)
{
    const struct replicator *replicator = tick->replicator;
    struct chosen chosen;
    chosen.count = chosen.bytes = 0;
    for (uint32_t i = 0; i < tick->item_count; i++) {
        const struct item *item = &replicator->items[(uint32_t)tick->order[i]];
        struct run *run = item->type == MESSAGE_DELTA_MAP ? &replicator->runs[item->run] : NULL;
        size_t size = item->size + (run && !run->lanes ? LEAST_RUN_BYTES : 0U);
        /* Any other message goes at once and whole, so it must not end a packet ahead of those. */
        bool fits = (run || parcel_has_room(&replicator->parcel, size)) &&
                    can_afford(tick, chosen.bytes + size);
        if (!fits && (!send_chosen(tick, &chosen) || run))
            return false;
        if (run) {
            if (!run->lanes)
                chosen.runs[chosen.count++] = run;
            run->lanes |= bit_at(item->lane);
            chosen.bytes += size;
        } else if (!replicate_actor(tick, item)) {
            send_chosen(tick, &chosen);
            return false;
        }
    }
    return send_chosen(tick, &chosen);
}

bool send_prioritized(struct tick *tick)
{
    return UNLIKELY(tick->order) ? send_ranked(tick) : send_unranked(tick);
}

static bool send_state(struct tick *tick)
{
    return UNLIKELY(tick->recipient->channels.crowd_count) ? crowd_send(tick)
                                                           : send_prioritized(tick);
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

static bool send_with_bulk(struct tick *tick)
{
    bool has_budget = bulk_send_share(tick);
    size_t credit = parcel_credit(tick);
    bool all = send_state_and_calls(tick, has_budget);
    bulk_send_rest(tick, credit - parcel_credit(tick), !all);
    return all;
}

void process_prioritized_actors(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    tick->replicator->parcel.sent_in_tick = 0;
    if (UNLIKELY(recipient->has_bulk))
        bulk_review(tick);
    if (UNLIKELY(!recipient->is_settled))
        sync_report(tick);
    bool all =
        LIKELY(!recipient->has_bulk) ? send_state_and_calls(tick, true) : send_with_bulk(tick);
    recipient->is_saturated = !all;
    if (UNLIKELY(!all)) {
        recipient->owes_saturated = true;
        counter_add(tick->replicator->counters, COUNTER_SATURATED, 1);
    }
}

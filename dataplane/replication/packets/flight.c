#include "dataplane/replication/packets/flight.h"

#include "dataplane/replication/packets/probe.h"
#include "dataplane/replication/stages.h"

enum {
    FIRST_TIMEOUT_US = 500 * US_PER_MS,
    LEAST_MARGIN_US = 50 * US_PER_MS, /* a client acks on its own frames, not at once */
    LONGEST_TIMEOUT_US = 3 * US_PER_S,
    STALL_US = KEEP_ALIVE_US + 25 * US_PER_MS, /* one packet is overdue */
    MOST_EXCUSED = 96,
    SEQUENCE_MASK = (1 << 21) - 1,
};

struct flight flight_empty(void)
{
    return (struct flight){.timeout_us = FIRST_TIMEOUT_US};
}

static void drop_oldest(struct flight *flight, struct pool *slips)
{
    uint32_t id = flight->oldest;
    flight->oldest = pool_slip(slips, id)->next;
    flight->slip_count--;
    flight->stalled_count -= flight->stalled_count > 0;
    pool_give(slips, id);
}

void flight_clear(struct flight *flight, struct pool *slips)
{
    while (flight->oldest)
        drop_oldest(flight, slips);
}

void flight_add(struct tick *tick, const struct note *notes, uint32_t count, size_t wire_size)
{
    struct flight *flight = &tick->recipient->flight;
    struct pool *slips = &tick->replicator->slips;

    for (uint32_t first = 0; first < count; first += NOTES_PER_SLIP) {
        uint32_t id = pool_take(slips);
        struct slip *slip = pool_slip(slips, id);
        *slip = (struct slip){
            .sequence = tick->connection->link.sent & SEQUENCE_MASK,
            .wire_bytes = first ? 0 : wire_size,
            .frame = (uint32_t)tick->snapshot->frame,
            .sent_us = (uint32_t)tick->now_us,
        };
        for (uint32_t i = 0; i < NOTES_PER_SLIP && first + i < count; i++) {
            slip->abouts[i] = notes[first + i].about;
            slip->masks[i] = notes[first + i].mask;
        }
        *(flight->oldest ? &pool_slip(slips, flight->newest)->next : &flight->oldest) = id;
        flight->newest = id;
        flight->slip_count++;
    }
}

void flight_disregard(struct tick *tick, uint32_t about, uint64_t lanes)
{
    for (uint32_t id = tick->recipient->flight.oldest; id;) {
        struct slip *slip = pool_slip(&tick->replicator->slips, id);
        for (size_t i = 0; i < NOTES_PER_SLIP; i++)
            if (slip->abouts[i] == about)
                slip->masks[i] &= ~lanes;
        id = slip->next;
    }
}

static void settle_other(const struct tick *tick, enum subject subject, uint32_t id, uint64_t mask,
                         bool acked)
{
    struct recipient *recipient = tick->recipient;
    if (subject == SUBJECT_CLASS) {
        package_map_settle(&recipient->package_map, id, mask, acked);
    } else if (!acked && subject == SUBJECT_STREAM) {
        stream_lose(&recipient->streams[id], mask);
    } else if (!acked && subject == SUBJECT_TAKEN) {
        tick->connection->owes_taken = true;
    } else if (!acked) {
        recipient->stage.owes_word = true;
        recipient->is_settled = false;
    }
}

/*
 * Packets are settled in order, and a slot is free only once its close is acked. So a note is never
 * about a slot's former actor, nor about a block that has been given back.
 */
static inline void settle_note(struct tick *tick, uint32_t about, uint64_t mask, uint32_t frame,
                               bool acked)
{
    enum subject subject = about & low_bits(SUBJECT_BITS);
    if (UNLIKELY(subject > SUBJECT_CLOSES)) {
        settle_other(tick, subject, about >> SUBJECT_BITS, mask, acked);
        return;
    }
    struct block *block = pool_block(&tick->replicator->blocks, about >> SUBJECT_BITS);
    if (subject == SUBJECT_STATE)
        mask &= ~block->closing;

    if (UNLIKELY(!acked)) {
        block->pending |= mask;
    } else if (subject == SUBJECT_STATE) {
        shared_set(&block->acked, block->own_acked, mask, frame);
        block->opening &= ~mask;
    } else {
        channels_free(block, mask);
    }
}

static void sample_rtt(struct flight *flight, uint32_t rtt_us)
{
    rtt_us = (uint32_t)min_u64(rtt_us + 1UL, LONGEST_TIMEOUT_US);
    uint32_t miss_us = rtt_us > flight->rtt_us ? rtt_us - flight->rtt_us : flight->rtt_us - rtt_us;
    flight->rtt_spread_us = flight->rtt_us ? (3 * flight->rtt_spread_us + miss_us) / 4 : rtt_us / 2;
    flight->rtt_us = flight->rtt_us ? (7 * flight->rtt_us + rtt_us) / 8 : rtt_us;
    flight->timeout_us = flight->rtt_us + 4 * flight->rtt_spread_us + LEAST_MARGIN_US;
}

/*
 * A game's hitch or a radio's scan holds packets up at any rate, and a queue on the way down
 * silences nobody. But a client that is always slow must still be slowed down.
 */
static inline bool is_excused(struct flight *flight)
{
    if (LIKELY(!flight->stalled_count)) {
        flight->excused_count -= flight->excused_count > 0;
        return false;
    }
    if (flight->excused_count == MOST_EXCUSED)
        return false;
    flight->excused_count++;
    return true;
}

static inline void measure(struct tick *tick, const struct slip *slip, uint64_t sequence,
                           bool acked)
{
    const struct connection *connection = tick->connection;
    const struct tolerance *tolerance = &tick->replicator->tolerance;
    struct congestion *congestion = &tick->recipient->congestion;
    /* Exact for the newest packet that is acked, and too long for the others. */
    uint32_t rtt_us = connection->acked_us - slip->sent_us;
    uint32_t path_us = rtt_us - (uint32_t)min_u64(rtt_us, connection->ack_delay_us);
    if (sequence == connection->acked.newest)
        sample_rtt(&tick->recipient->flight, rtt_us);
    bool stalled = is_excused(&tick->recipient->flight);
    if (UNLIKELY(probe_has(&congestion->probe, slip->sent_us)))
        probe_settle(congestion, slip->wire_bytes, path_us, acked, stalled);
    else if (sequence == connection->acked.newest && !stalled)
        congestion_sample(congestion, path_us);
    if (LIKELY(acked)) {
        congestion_ack(congestion, tolerance, slip->wire_bytes);
        return;
    }
    counter_add(tick->replicator->counters, COUNTER_PACKETS_LOST, 1);
    tick->recipient->flight.lost_count++;
    /* While nothing at all is acked the link is down, which no rate would mend. */
    if ((uint32_t)tick->now_us - connection->acked_us < ROUND_US && !stalled)
        congestion_lose(congestion, tolerance, slip->wire_bytes, slip->sent_us, tick->now_us);
}

void flight_settle(struct tick *tick)
{
    const struct connection *connection = tick->connection;
    struct flight *flight = &tick->recipient->flight;
    struct pool *slips = &tick->replicator->slips;
    bool timed_out = false;
    if (UNLIKELY(tick->now_us - connection->heard_us > STALL_US))
        flight->stalled_count = flight->slip_count;

    while (flight->oldest) {
        const struct slip *slip = pool_slip(slips, flight->oldest);
        uint64_t sequence =
            connection->link.sent - ((connection->link.sent - slip->sequence) & SEQUENCE_MASK);
        bool answered = sequence <= connection->acked.newest;
        if (!answered && (uint32_t)tick->now_us - slip->sent_us <
                             flight->timeout_us + tick->replicator->tolerance.late.us)
            break;

        bool acked = window_has(&connection->acked, sequence);
        for (size_t i = 0; i < NOTES_PER_SLIP; i++)
            if (slip->masks[i])
                settle_note(tick, slip->abouts[i], slip->masks[i], slip->frame, acked);
        if (slip->wire_bytes)
            measure(tick, slip, sequence, acked);
        timed_out |= !answered;
        drop_oldest(flight, slips);
    }
    /* An ack that comes too late gives no sample, so the timeout itself must find a slower path. */
    if (UNLIKELY(timed_out))
        flight->timeout_us = (uint32_t)min_u64(2UL * flight->timeout_us, LONGEST_TIMEOUT_US);
}

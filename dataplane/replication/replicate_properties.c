/*
 * ReplicateProperties and SendProperties: the common update, as one short copy of bytes that the
 * control thread encoded for everyone. Nothing is sent for an actor that has not changed.
 */
#include "dataplane/replication/stages.h"

/* `in_step`: all the lanes have acked the same frame. It is a constant in each copy of this. */
__attribute__((always_inline)) static inline uint64_t
copy_deltas(const struct tick *tick, struct block *block, uint64_t lanes, bool in_step,
            uint8_t *restrict out, struct run *run)
{
    const struct snapshot *snapshot = tick->snapshot;
    /* As ages, frames that were cut short compare rightly across their wrap. */
    uint32_t frame = (uint32_t)snapshot->frame;
    uint32_t served_age = frame - (uint32_t)tick->recipient->served_frame;
    uint32_t acked_age = frame - block->acked.value;
    uint64_t unchanged = 0, unfit = 0;
    uint8_t *at = out;

    FOR_EACH_BIT (lane, lanes) {
        const struct brief *brief = snapshot_brief(snapshot, block->actors[lane]);
        uint32_t age = frame - brief->version;
        if (!in_step)
            acked_age = frame - shared_get(&block->acked, block->own_acked, lane);
        if (__builtin_expect(age >= served_age, !in_step)) {
            unchanged |= bit_at(lane);
        } else if (UNLIKELY(age + brief->reach < acked_age)) {
            unfit |= bit_at(lane);
        } else {
            size_t size = brief->delta_size; /* first, or it would be loaded behind the copy */
            memcpy(at, brief, sizeof *brief);
            at += size;
        }
    }
    *run = (struct run){block, lanes & ~unchanged & ~unfit, out, (uint32_t)(at - out)};
    return unfit;
}

FOR_EACH_CPU uint64_t replicate_properties(const struct tick *tick, struct block *block,
                                           uint64_t lanes, uint8_t *out, struct run *run)
{
    return lanes & ~block->acked.lanes ? copy_deltas(tick, block, lanes, false, out, run)
                                       : copy_deltas(tick, block, lanes, true, out, run);
}

static uint8_t *put_lanes(uint8_t *at, const struct run *run)
{
    unsigned count = count_bits(run->lanes);
    if (count >= sizeof run->lanes - 1)
        return put_u64(put_tag(at, MESSAGE_DELTA_MAP, run->block->number), run->lanes);
    if (count == 1)
        return put_tag(at, MESSAGE_DELTA, channel_slot(run->block, bit_length(run->lanes) - 1));

    at = put_u8(put_tag(at, MESSAGE_DELTA_LIST, run->block->number), (uint8_t)count);
    FOR_EACH_BIT (lane, run->lanes)
        at = put_u8(at, (uint8_t)lane);
    return at;
}

bool send_properties(struct tick *tick, const struct run *run)
{
    struct parcel *parcel = &tick->driver->parcel;
    if (!parcel_make_room(tick, RUN_HEADER_BYTES + run->size))
        return false;
    parcel->at = put_bytes(put_lanes(parcel->at, run), run->deltas, run->size);
    tick_note_sent(tick, run->block, run->lanes);
    return true;
}

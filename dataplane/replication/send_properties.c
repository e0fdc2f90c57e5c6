/* SendProperties: a run of short deltas, whole or as far as there is room. */
#include "dataplane/replication/channels/lanes.h"
#include "dataplane/replication/stages.h"

static uint8_t *put_slots(uint8_t *at, const uint16_t *slots, uint64_t lanes)
{
    at = put_tag(at, MESSAGE_DELTA_SLOTS, count_bits(lanes));
    FOR_EACH_BIT (lane, lanes)
        at = put_u16(at, slots[lane]);
    return at;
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
    struct parcel *parcel = &tick->replicator->parcel;
    bool is_front = run->block->kind == BLOCK_FRONT;
    size_t slots_size = is_front ? FRONT_SLOT_BYTES * count_bits(run->lanes) : 0;
    if (!parcel_make_room(tick, RUN_HEADER_BYTES + slots_size + run->size))
        return false;
    uint8_t *at = is_front ? put_slots(parcel->at, tick_annex(tick, run->block)->slots, run->lanes)
                           : put_lanes(parcel->at, run);
    parcel->at = put_bytes(at, run->deltas, run->size);
    if (UNLIKELY(tick->tally_weight))
        tally_run(tick, run);
    tick_note_sent(tick, run->block, run->lanes);
    return true;
}

static size_t room_for_a_run(const struct tick *tick)
{
    const struct parcel *parcel = &tick->replicator->parcel;
    if (parcel_has_room(parcel, LEAST_RUN_BYTES))
        return (size_t)(parcel->end - parcel->at) - RUN_HEADER_BYTES;
    size_t credit = parcel_credit(tick);
    size_t overhead = parcel_overhead(tick) + parcel_head_size(tick);
    if (credit < overhead + (parcel->packet ? LEAST_FURTHER_BYTES : LEAST_RUN_BYTES))
        return 0;
    return min_u64(credit - overhead, PARCEL_BYTES) - RUN_HEADER_BYTES;
}

/*
 * Takes from `lanes` as many as are sure to fit, again and again, and sends them as one run. False
 * if that ends at one that is due, with nothing sent.
 */
static bool send_run(struct tick *tick, struct block *block, uint64_t *lanes, uint64_t *unfit)
{
    size_t room = room_for_a_run(tick),
           slot_size = block->kind == BLOCK_FRONT ? FRONT_SLOT_BYTES : 0;
    struct run run = {block, .deltas = tick->replicator->run_deltas};
    while (*lanes) {
        size_t used = run.size + slot_size * count_bits(run.lanes);
        size_t left = room - min_u64(used, room);
        size_t count =
            slot_size ? left / (BRIEF_DELTA_BYTES + FRONT_SLOT_BYTES) : left / BRIEF_DELTA_BYTES;
        if (!count && run.lanes)
            break;
        uint64_t some = lanes_first(*lanes, max_u64(count, 1));
        *unfit |= replicate_properties(tick, some, &run);
        *lanes &= ~some;
    }
    if (!run.lanes || (room && send_properties(tick, &run)))
        return true;
    *lanes |= run.lanes;
    return false;
}

bool send_deltas(struct tick *tick, struct block *block, uint64_t *lanes, uint64_t *unfit)
{
    while (*lanes)
        if (!send_run(tick, block, lanes, unfit))
            return false;
    return true;
}

/*
 * ReplicateActor and SerializeNewActor: one channel on its own. That is each open and close, each
 * full record, the owner's sections, and everything when the budget is short.
 *
 * Entitlement is judged here, from the same snapshot that the message is built from.
 */
#include "dataplane/replication/stages.h"

static unsigned sections_of(const struct actor *actor, bool is_owner)
{
    return actor->cls->layout->section_set & (is_owner ? SECTIONS_OF_OWNER : SECTIONS_OF_BYSTANDER);
}

/* Assessing ----------------------------------------------------------------------------------- */

/* A channel whose sections change opens again, and what was sent before then proves nothing. */
static void follow_owner(struct tick *tick, struct block *block, uint64_t lane,
                         const struct actor *actor)
{
    bool has_more = actor->owner == tick->viewer.client_id &&
                    sections_of(actor, true) != sections_of(actor, false);
    if (LIKELY(has_more == (block->owners >> lane & 1)))
        return;
    block->owners ^= bit_at(lane);
    block->opening |= bit_at(lane);
    block->pending |= bit_at(lane);
    if (block->announced >> lane & 1)
        flight_disregard(tick, note_about(SUBJECT_STATE, block->id), bit_at(lane));
}

/* A channel's sections, taken together. */
struct summary {
    uint64_t version, since;
    size_t full_size, delta_size;
};

static struct summary summarise(const struct actor *actor, unsigned sections)
{
    struct summary sum = {0};
    FOR_EACH_BIT (number, sections) {
        const struct encoded *section = &actor->sections[number];
        sum.version = max_u64(sum.version, section->version);
        sum.since = max_u64(sum.since, section->since);
        sum.full_size += section->full_size;
        sum.delta_size += section->delta_size;
    }
    return sum;
}

static bool assess_state(const struct tick *tick, struct block *block, uint64_t lane,
                         const struct actor *actor, struct item *item)
{
    unsigned sections = sections_of(actor, block->owners >> lane & 1);
    struct summary sum = summarise(actor, sections);
    uint64_t acked = channel_acked_frame(block, lane, tick->snapshot->frame);
    bool opening = block->opening >> lane & 1;

    if (sum.version > tick->recipient->served_frame)
        block->pending |= bit_at(lane);
    if (!opening && sum.version <= acked)
        block->pending &= ~bit_at(lane);

    if (opening) {
        item->type = MESSAGE_OPEN;
        item->size += varint_size(actor->guid) + varint_size(actor->cls->guid) +
                      varint_size(sections) + sum.full_size;
    } else if (sum.since <= acked && sum.delta_size <= sum.full_size) {
        item->type = MESSAGE_DELTA;
        item->size += sum.delta_size;
    } else {
        item->type = MESSAGE_FULL;
        item->size += sum.full_size;
    }
    return block->pending >> lane & 1;
}

/* An open in flight, with nothing new behind it: the actor need not even be loaded. */
static bool is_quiet(const struct tick *tick, const struct block *block, uint64_t lane)
{
    return !((block->pending | block->owners) >> lane & 1) &&
           !frame_is_after(snapshot_brief(tick->snapshot, block->actors[lane])->version,
                           tick->recipient->served_frame, tick->snapshot->frame);
}

bool replicate_actor_assess(struct tick *tick, struct block *block, uint64_t lane,
                            struct item *item)
{
    *item = (struct item){block, (uint16_t)tag_size(channel_slot(block, lane)), .lane = lane};
    if (!(block->closing >> lane & 1)) {
        if (is_quiet(tick, block, lane))
            return false;
        const struct actor *actor = channel_actor(tick, block, lane);
        if (actor && verdict_is_relevant(relevancy_entitlement(tick->snapshot, &tick->viewer,
                                                               block->actors[lane]))) {
            follow_owner(tick, block, lane, actor);
            return assess_state(tick, block, lane, actor, item);
        }
        /* The scan took this channel for that of a newcomer with the same index. */
        tick->recipient->must_scan |= !actor && snapshot_actor(tick->snapshot, block->actors[lane]);
        channel_close(block, lane, !actor);
    }
    item->type = MESSAGE_CLOSE;
    item->size++;
    return block->pending >> lane & 1;
}

/* Sending ------------------------------------------------------------------------------------- */

static bool send_close(struct tick *tick, const struct item *item)
{
    struct parcel *parcel = &tick->driver->parcel;
    struct block *block = item->block;
    if (!parcel_make_room(tick, item->size))
        return false;
    bool destroyed = block->destroyed >> item->lane & 1;
    parcel->at = put_u8(put_tag(parcel->at, MESSAGE_CLOSE, channel_slot(block, item->lane)),
                        destroyed ? THRONG_DESPAWN_DESTROYED : THRONG_DESPAWN_IRRELEVANT);
    parcel_note(parcel, note_about(SUBJECT_CLOSES, block->id), bit_at(item->lane));
    block->pending &= ~bit_at(item->lane);
    counter_add(tick->driver->counters, COUNTER_CLOSES, 1);
    return true;
}

static uint8_t *serialize_new_actor(uint8_t *at, const struct actor *actor, unsigned sections)
{
    return put_varint(put_varint(put_varint(at, actor->guid), actor->cls->guid), sections);
}

static void put_state(struct tick *tick, const struct item *item, const struct actor *actor)
{
    struct parcel *parcel = &tick->driver->parcel;
    struct block *block = item->block;
    unsigned sections = sections_of(actor, block->owners >> item->lane & 1);

    uint8_t *at = put_tag(parcel->at, item->type, channel_slot(block, item->lane));
    if (item->type == MESSAGE_OPEN) {
        at = serialize_new_actor(at, actor, sections);
        if (!(block->announced >> item->lane & 1))
            block->linger_ms[item->lane] = actor->cls->linger_ms;
        block->announced |= bit_at(item->lane);
        counter_add(tick->driver->counters, COUNTER_OPENS, 1);
    }
    FOR_EACH_BIT (number, sections) {
        const struct encoded *section = &actor->sections[number];
        const uint8_t *full = actor->bytes + section->at;
        at = item->type == MESSAGE_DELTA
                 ? put_bytes(at, full + section->full_size, section->delta_size)
                 : put_bytes(at, full, section->full_size);
    }
    assert(at == parcel->at + item->size);
    parcel->at = at;
    tick_note_sent(tick, block, bit_at(item->lane));
}

bool replicate_actor(struct tick *tick, const struct item *item)
{
    if (item->type == MESSAGE_CLOSE)
        return send_close(tick, item);

    const struct actor *actor = snapshot_actor(tick->snapshot, item->block->actors[item->lane]);
    if (item->type == MESSAGE_OPEN) {
        enum introduction introduction = package_map_introduce(tick, actor->cls, item->size);
        if (introduction != INTRODUCED)
            return introduction == INTRODUCTION_WAITS;
    } else if (!parcel_make_room(tick, item->size)) {
        return false;
    }
    put_state(tick, item, actor);
    return true;
}

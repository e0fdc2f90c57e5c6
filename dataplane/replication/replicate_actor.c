/*
 * ReplicateActor and SerializeNewActor: one channel on its own. That is each open and close, each
 * full record, a share that is not a bystander's, and everything when the budget is short.
 *
 * Entitlement is judged here, from the same snapshot that the message is built from.
 */
#include "dataplane/replication/stages.h"

/* Assessing ----------------------------------------------------------------------------------- */

/*
 * A channel whose share may have changed opens again, and what was sent before then proves nothing.
 * Of a bystander's share, only the custom section can come and go.
 */
static unsigned follow_share(struct tick *tick, struct block *block, uint64_t lane,
                             const struct actor *actor)
{
    unsigned share =
        actor_share(actor, actor->owner == tick->viewer.client_id, tick->viewer.view->groups);
    bool was_uncommon = block->uncommon >> lane & 1, is_uncommon = share != actor->common;
    block->uncommon ^= (uint64_t)(was_uncommon != is_uncommon) << lane;

    bool ruled = tick->rejudges || actor->ruled > tick->recipient->served_frame;
    bool can_differ =
        was_uncommon || is_uncommon || actor->cls->section_set >> THRONG_CONDITION_CUSTOM & 1;
    if (UNLIKELY(ruled && can_differ) && block->announced >> lane & 1) {
        block->opening |= bit_at(lane);
        block->pending |= bit_at(lane);
        flight_disregard(tick, note_about(SUBJECT_STATE, block->id), bit_at(lane));
    }
    return share;
}

static bool assess_state(const struct tick *tick, struct block *block, uint64_t lane,
                         const struct actor *actor, struct item *item)
{
    struct summary sum = actor_summarise(actor, item->share);
    uint64_t acked = channel_acked_frame(block, lane, tick->snapshot->frame);
    bool opening = block->opening >> lane & 1;

    if (sum.version > tick->recipient->served_frame)
        block->pending |= bit_at(lane);
    if (!opening && sum.version <= acked)
        block->pending &= ~bit_at(lane);

    if (opening) {
        item->type = MESSAGE_OPEN;
        item->size += varint_size(actor->guid) + varint_size(actor->cls->guid) +
                      varint_size(item->share & SHARE_ON_WIRE) + sum.full_size;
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
    return !tick->rejudges && !((block->pending | block->uncommon) >> lane & 1) &&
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
        bool in_range = (block->near | block->lingering) >> lane & 1;
        if (actor && verdict_admits(
                         relevancy_entitlement(tick->snapshot, &tick->viewer, block->actors[lane]),
                         in_range)) {
            item->share = (uint16_t)follow_share(tick, block, lane, actor);
            return assess_state(tick, block, lane, actor, item);
        }
        /* The scan took this channel for that of a newcomer with the same index. */
        tick->recipient->must_scan |= !actor && snapshot_actor(tick->snapshot, block->actors[lane]);
        channel_close(block, lane, !actor);
    }
    item->type = MESSAGE_CLOSE;
    item->size++;
    return (block->pending & ~block->pinned) >> lane & 1;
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

uint8_t *serialize_new_actor(uint8_t *at, const struct actor *actor, unsigned share)
{
    return put_varint(put_varint(put_varint(at, actor->guid), actor->cls->guid),
                      share & SHARE_ON_WIRE);
}

uint8_t *put_full_records(const struct actor *actor, unsigned share, uint8_t *at)
{
    FOR_EACH_BIT (section, share & SHARE_SECTIONS) {
        const struct encoded *part = actor_part(actor, share, section);
        at = put_bytes(at, actor_full_record(actor, part), part->full_size);
    }
    return at;
}

static void put_state(struct tick *tick, const struct item *item, const struct actor *actor)
{
    struct parcel *parcel = &tick->driver->parcel;
    struct block *block = item->block;

    uint8_t *at = put_tag(parcel->at, item->type, channel_slot(block, item->lane));
    if (item->type == MESSAGE_OPEN) {
        at = serialize_new_actor(at, actor, item->share);
        if (!(block->announced >> item->lane & 1))
            block->linger_ms[item->lane] = actor->cls->linger_ms;
        block->announced |= bit_at(item->lane);
        counter_add(tick->driver->counters, COUNTER_OPENS, 1);
    }
    at = item->type == MESSAGE_DELTA ? actor_put_deltas(actor, item->share, at)
                                     : put_full_records(actor, item->share, at);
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

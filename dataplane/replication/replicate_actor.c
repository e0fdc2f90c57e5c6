/*
 * ReplicateActor: one channel on its own. That is each open and close, each
 * full record, a share that is not a bystander's, and everything when the budget is short.
 *
 * Entitlement is judged here, from the same snapshot that the message is built from.
 */
#include "dataplane/replication/stages.h"

/* Assessing ----------------------------------------------------------------------------------- */

/*
 * A channel whose share may have changed opens again.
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
    if (UNLIKELY(ruled && can_differ) && block->announced >> lane & 1)
        tick_reopen(tick, block, lane);
    return share;
}

/* The nearer of two ticks is taken, so that a band keeps its rate. */
static bool waits_for_band(const struct tick *tick, const struct item *item,
                           const struct actor *actor, uint64_t acked)
{
    const struct actor_class *cls = actor->cls;
    if (actor->extras && actor->extras->urged > acked)
        return false;
    float distance =
        viewer_distance(&tick->viewer, snapshot_place(tick->snapshot, item_actor(item)));
    uint32_t period_ms = 0;
    for (size_t i = 0; i < cls->band_count && distance > cls->bands[i].beyond_squared; i++)
        period_ms = cls->bands[i].period_ms;
    return tick_waited_ms(tick, item->block, item->lane) +
               (uint64_t)tick->replicator->half_tick_ms <
           period_ms;
}

static bool assess_state(const struct tick *tick, struct block *block, uint64_t lane,
                         const struct actor *actor, struct item *item)
{
    struct summary sum = actor_summarise(actor, item->share);
    uint64_t acked = channel_acked_frame(block, lane, tick->snapshot->frame);
    bool opening = block->opening >> lane & 1;

    /* Bulk keeps to a band by waiting for a record, if only an empty one. */
    if (UNLIKELY(actor->cls->band_count) && actor->extras)
        sum.version = max_u64(sum.version, actor->extras->changed);
    if (sum.version > tick_noticed_frame(tick, block))
        block->pending |= bit_at(lane);
    if (!opening && sum.version <= acked)
        block->pending &= ~bit_at(lane);

    if (opening) {
        item->type = MESSAGE_OPEN;
        item->size += new_actor_size(&tick->viewer, actor, item->share, sum.full_size);
    } else if (sum.since <= acked && sum.delta_size <= sum.full_size) {
        item->type = MESSAGE_DELTA;
        item->size += sum.delta_size;
    } else {
        item->type = MESSAGE_FULL;
        item->size += sum.full_size;
    }
    return block->pending >> lane & 1 && (LIKELY(!actor->cls->band_count) || opening ||
                                          !waits_for_band(tick, item, actor, acked));
}

/* An open in flight, with nothing new behind it: the actor need not even be loaded. */
static bool is_quiet(const struct tick *tick, const struct block *block, uint64_t lane)
{
    return !tick->rejudges && !((block->pending | block->uncommon) >> lane & 1) &&
           !frame_is_after(snapshot_brief(tick->snapshot, block->actors[lane])->version,
                           tick_noticed_frame(tick, block), tick->snapshot->frame);
}

/* A temporary actor's channel stays, silent, from when its open is acked or may not be repeated. */
static bool has_been_sent(struct tick *tick, struct block *block, uint64_t lane, bool relevant)
{
    if (!(block->announced >> lane & 1) || (relevant && block->opening >> lane & 1))
        return false;
    flight_disregard(tick, note_about(SUBJECT_STATE, block->id), bit_at(lane));
    block->opening &= ~bit_at(lane);
    block->pending &= ~bit_at(lane);
    block->uncommon &= ~bit_at(lane);
    return true;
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
        bool relevant = actor && verdict_admits(relevancy_entitlement(tick->snapshot, &tick->viewer,
                                                                      block->actors[lane]),
                                                in_range);
        if (actor && UNLIKELY(actor->cls->temporary) && has_been_sent(tick, block, lane, relevant))
            return false;
        if (relevant) {
            item->share = (uint16_t)follow_share(tick, block, lane, actor);
            bool is_due = assess_state(tick, block, lane, actor, item);
            if (UNLIKELY(actor->cls->has_bulk) && (is_due || !actor->cls->band_count))
                bulk_follow(tick, block, lane, actor, item->share, !(block->announced >> lane & 1));
            return is_due;
        }
        /* The scan took this channel for that of a newcomer with the same index. */
        tick->recipient->must_scan |= !actor && snapshot_actor(tick->snapshot, block->actors[lane]);
        tick_close(tick, block, lane, !actor);
    }
    item->type = MESSAGE_CLOSE;
    item->size++;
    return (block->pending & ~block->pinned) >> lane & 1;
}

/* Sending ------------------------------------------------------------------------------------- */

static void put_close(struct parcel *parcel, const struct block *block, uint64_t lane)
{
    bool destroyed = block->destroyed >> lane & 1;
    parcel->at = put_u8(put_tag(parcel->at, MESSAGE_CLOSE, channel_slot(block, lane)),
                        destroyed ? THRONG_DESPAWN_DESTROYED : THRONG_DESPAWN_IRRELEVANT);
}

static bool send_close(struct tick *tick, const struct item *item)
{
    struct parcel *parcel = &tick->replicator->parcel;
    struct block *block = item->block;
    if (!parcel_make_room(tick, item->size))
        return false;
    put_close(parcel, block, item->lane);
    tick->recipient->may_await_closes = true;
    parcel_note(parcel, note_about(SUBJECT_CLOSES, block->id), bit_at(item->lane));
    block->pending &= ~bit_at(item->lane);
    counter_add(tick->replicator->counters, COUNTER_CLOSES, 1);
    return true;
}

/* The copies need no notes: a slot is used again only by a later packet than all of them. */
void repeat_closes(struct tick *tick)
{
    enum {
        MOST_REPEATS = 16,
        MOST_CLOSE_BYTES = 4,
    };
    struct parcel *parcel = &tick->replicator->parcel;
    if (!parcel->packet || tick->recipient->is_saturated)
        return;
    size_t left = min_u64((size_t)(parcel->end - parcel->at) / MOST_CLOSE_BYTES, MOST_REPEATS);
    tick->recipient->may_await_closes = false;
    for (uint32_t number = 0; number < tick->recipient->channels.block_count; number++) {
        const struct block *block = tick_block(tick, number);
        uint64_t lanes = block->closing & ~block->pending;
        if (!lanes)
            continue;
        tick->recipient->may_await_closes = true;
        for (uint32_t i = 0; i < parcel->note_count; i++)
            if (parcel->notes[i].about == note_about(SUBJECT_CLOSES, block->id))
                lanes &= ~parcel->notes[i].mask;
        for (; lanes && left; lanes &= lanes - 1, left--)
            put_close(parcel, block, (uint64_t)__builtin_ctzll(lanes));
    }
}

static void put_state(struct tick *tick, const struct item *item, const struct actor *actor)
{
    struct parcel *parcel = &tick->replicator->parcel;
    struct block *block = item->block;

    uint8_t *at = put_tag(parcel->at, item->type, channel_slot(block, item->lane));
    if (item->type == MESSAGE_OPEN) {
        at = serialize_new_actor(at, &tick->viewer, actor, item->share);
        block->announced |= bit_at(item->lane);
        counter_add(tick->replicator->counters, COUNTER_OPENS, 1);
    } else if (item->type == MESSAGE_DELTA) {
        at = actor_put_deltas(actor, item->share, at);
    } else {
        at = put_full_records(actor, item->share, at);
        if (item->share == actor->common && snapshot_brief(tick->snapshot, item_actor(item))->reach)
            tick->replicator->deep_wanted = tick->snapshot->frame;
    }
    assert(at == parcel->at + item->size);
    parcel->at = at;
    if (UNLIKELY(tick->tally_weight))
        tally_item(tick, item, actor);
    tick_note_sent(tick, block, bit_at(item->lane));
}

static bool may_name_new_assets(const struct tick *tick, const struct item *item,
                                const struct actor *actor)
{
    return item->type == MESSAGE_OPEN ||
           (actor->extras && actor->extras->changed > channel_acked_frame(item->block, item->lane,
                                                                          tick->snapshot->frame));
}

/* Sends what the client must know first, and makes room. */
static enum introduction introduce(struct tick *tick, const struct item *item,
                                   const struct actor *actor)
{
    if (UNLIKELY(actor->cls->has_assets) && may_name_new_assets(tick, item, actor)) {
        enum introduction assets =
            assets_introduce(tick, (struct mention){actor, .share = item->share});
        if (assets != INTRODUCED)
            return assets;
    }
    if (item->type == MESSAGE_OPEN)
        return package_map_introduce(tick, actor->cls, item->size);
    return parcel_make_room(tick, item->size) ? INTRODUCED : INTRODUCTION_HAS_NO_ROOM;
}

bool replicate_actor(struct tick *tick, const struct item *item)
{
    if (item->type == MESSAGE_CLOSE)
        return send_close(tick, item);

    const struct actor *actor = snapshot_actor(tick->snapshot, item_actor(item));
    enum introduction introduction = introduce(tick, item, actor);
    if (introduction == INTRODUCED)
        put_state(tick, item, actor);
    return introduction != INTRODUCTION_HAS_NO_ROOM;
}

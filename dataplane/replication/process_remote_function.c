/*
 * ProcessRemoteFunction: RPCs to one connection. Each is judged once, before the snapshot that
 * brought it is served.
 *
 * A reliable call goes into the stream with a whole open of its actor. So it waits for no channel,
 * runs on values at least as new as its own, and outlives an actor that is destroyed. An unreliable
 * one follows that tick's state, or is skipped.
 */
#include "dataplane/replication/streams/call_audience.h"
#include "dataplane/replication/streams/call_walk.h"

enum {
    MAX_CALL_HEAD_BYTES = 2 * MAX_VARINT_BYTES + MAX_OPEN_BYTES
};

/* Rules out most actors without a search of the channels. */
struct held {
    bool filled;
    uint64_t bits[64];
};

static void held_add(struct held *held, uint32_t index)
{
    held->bits[index / 64 % COUNT_OF(held->bits)] |= bit_at(index % 64);
}

static bool may_hold(const struct tick *tick, struct held *held, uint32_t index)
{
    if (tick->recipient->channels.crowd_count) /* it is too large to go through */
        return true;
    for (uint32_t number = 0; !held->filled && number < tick->recipient->channels.block_count;
         number++)
        FOR_EACH_BIT (lane, tick_block(tick, number)->used)
            held_add(held, tick_block(tick, number)->actors[lane]);
    held->filled = true;
    return held->bits[index / 64 % COUNT_OF(held->bits)] >> index % 64 & 1;
}

/* It closes the channel of any earlier actor of that index, which must not pass for this one's. */
static struct channel find_channel(struct tick *tick, struct held *held, const struct call *call)
{
    struct channel found = {0};
    uint64_t last = living(tick, call) ? tick->snapshot->frame : call->frame;
    if (!may_hold(tick, held, call->index))
        return found;
    const struct channels *channels = &tick->recipient->channels;
    struct finder finder = finder_of(channels, &tick->replicator->blocks, call->index);
    uint64_t lanes;
    for (struct block *block;
         (block = finder_next(channels, &tick->replicator->blocks, &finder, &lanes));) {
        FOR_EACH_BIT (lane, lanes) {
            uint64_t acked = channel_acked_frame(block, lane, tick->snapshot->frame);
            if (acked >= call->actor->born && acked <= last)
                found = (struct channel){block, lane};
            else if (acked < call->actor->born && !(block->closing >> lane & 1))
                tick_close(tick, block, lane, true);
        }
    }
    return found;
}

/* Reliable calls ------------------------------------------------------------------------------ */

/* Has the channel open anew. A close that was sent is overtaken, since packets apply in order. */
static void reopen(struct tick *tick, struct channel channel)
{
    struct block *block = channel.block;
    uint64_t lane = bit_at(channel.lane);
    flight_disregard(tick, note_about(SUBJECT_CLOSES, block->id), lane);
    block->closing &= ~lane;
    block->destroyed &= ~lane;
    tick_reopen(tick, block, channel.lane);
}

/* Leaves the call a channel that counts as announced. False if there is no room for one. */
static bool bind_channel(struct tick *tick, struct held *held, const struct call *call,
                         struct channel *channel)
{
    struct replicator *replicator = tick->replicator;
    bool is_new = !is_live(*channel);
    if (!channel->block) {
        *channel = channel_open(&tick->recipient->channels, &replicator->blocks, BLOCK_MOVING,
                                call->index, call->frame, tick->now_ms - replicator->spawn_wait_ms);
        if (!channel->block)
            return false;
        held_add(held, call->index);
    } else if (is_new) {
        reopen(tick, *channel);
    }
    if (call->actor->cls->has_bulk && (is_new || !(channel->block->announced >> channel->lane & 1)))
        bulk_follow(tick, channel->block, channel->lane, call->actor, call->actor->common, true);
    channel->block->announced |= bit_at(channel->lane);
    tick->recipient->must_scan |= is_new;
    return true;
}

static bool add_class(struct tick *tick, const struct actor_class *cls)
{
    struct recipient *recipient = tick->recipient;
    uint16_t *streamed =
        &recipient->streamed_classes[cls->index % COUNT_OF(recipient->streamed_classes)];
    if (package_map_knows(&recipient->package_map, cls) || *streamed == cls->index + 1)
        return true;
    uint8_t head[1 + MAX_VARINT_BYTES];
    struct piece pieces[] = {
        {head, (size_t)(put_varint(put_u8(head, RELIABLE_CLASS), cls->guid) - head)},
        {cls->layout->layout.data, cls->layout->layout.size}};
    *streamed = (uint16_t)(cls->index + 1);
    return reliable_put(tick, pieces, COUNT_OF(pieces), NULL, 0);
}

/* An actor as of a frame, and the client's groups then. */
struct showing {
    const struct actor *actor;
    uint64_t frame, groups;
};

static bool add_call(struct tick *tick, const struct call *call, struct showing shown,
                     struct channel channel)
{
    const struct actor *actor = shown.actor;
    unsigned share = actor_share(actor, actor->owner == tick->viewer.client_id, shown.groups);
    channel.block->uncommon |= (uint64_t)(share != actor->common) << channel.lane;
    if (actor->cls->has_bulk)
        bulk_follow(tick, channel.block, channel.lane, actor, share, false);
    if (!assets_queue(tick, (struct mention){actor, share, .call = call}))
        return false;

    uint8_t head[MAX_CALL_HEAD_BYTES];
    uint8_t *at = put_u8(head, call->tears_off ? RELIABLE_TEAR_OFF : RELIABLE_CALL);
    at = put_varint(put_varint(at, channel_slot(channel.block, channel.lane)), shown.frame);
    at = serialize_new_actor(at, &tick->viewer, actor, share);
    if (!call->tears_off)
        at = put_u8(at, call->rpc);
    struct piece pieces[] = {{head, (size_t)(at - head)}, {call->args, call->args_size}};
    return reliable_put(tick, pieces, COUNT_OF(pieces), channel.block, channel.lane);
}

/*
 * A client sees a subobject only with its actor. If that one's close passed the entry, the
 * subobject would be despawned ahead of its call, or torn off without its last values.
 */
static void keep_outer(struct tick *tick, struct held *held, const struct call *call)
{
    struct call outer = {call->frame, call->leaders[0].actor, .index = call->leaders[0].index};
    struct channel channel = find_channel(tick, held, &outer);
    bool lives = living(tick, &outer);
    bool is_kept = channel.block && channel.block->pinned >> channel.lane & 1;
    if (is_kept || ((lives || is_live(channel)) && bind_channel(tick, held, &outer, &channel)))
        reliable_pin_outer(tick, channel.block, channel.lane);
}

/* An unreliable call is not worth anyone's connection. */
static bool has_room_to_spare(const struct tick *tick, const struct call *call,
                              struct channel channel)
{
    size_t most = call->actor->cls->layout->layout.size + MAX_CALL_HEAD_BYTES + call->args_size;
    return reliable_has_spare(tick, most + FRAGMENT_BYTES) &&
           (channel.block ||
            channels_room(&tick->recipient->channels, &tick->replicator->blocks, false));
}

/* False if the client is due the call, and there is no room for it. */
static bool queue_call(struct tick *tick, struct held *held, const struct call *call)
{
    const struct actor *now = living(tick, call);
    if (!call->reliable && now)
        return true;
    struct past past;
    const struct viewer *then = recall_viewer(tick, call, &past);
    if (!then)
        return true;
    bool near = false;
    struct channel channel = find_channel(tick, held, call);
    enum due due = call->to_owner ? judge_owner_call(tick, call, then)
                                  : judge_multicast(tick, call, then, channel, &near);
    if (due == NOT_DUE)
        return true;

    if (!call->reliable && !has_room_to_spare(tick, call, channel)) {
        counter_add(tick->replicator->counters, COUNTER_CALLS_SKIPPED, 1);
        return true;
    }

    struct showing shown = {call->actor, call->frame, then->view->groups};
    if (now && due == DUE_AS_IT_IS)
        shown = (struct showing){now, tick->snapshot->frame, tick->viewer.view->groups};
    if (!bind_channel(tick, held, call, &channel) || !add_class(tick, call->actor->cls) ||
        !add_call(tick, call, shown, channel))
        return false;
    if (call->actor->extras && call->actor->extras->outer)
        keep_outer(tick, held, call);
    if (near && !is_in_range(channel)) {
        channel.block->near |= bit_at(channel.lane);
        tick->recipient->must_scan = true;
    }
    if (!now)
        tick_close(tick, channel.block, channel.lane, true);
    else if (due == DUE_AS_IT_WAS)
        reopen(tick, channel);
    counter_add(tick->replicator->counters, COUNTER_CALLS_QUEUED, 1);
    return true;
}

static struct call_walk walk_of(const struct tick *tick)
{
    return (struct call_walk){tick->snapshot, tick->viewer.client_id,
                              .number = tick->snapshot->call_end - tick->call_count};
}

void calls_queue(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    struct held held = {0};
    prep_viewer(tick);
    if (!recipient->stage.number)
        recipient->next_call = tick->snapshot->call_end; /* it has not been admitted */
    tick->call_count = tick->snapshot->call_end - recipient->next_call;
    recipient->next_call = tick->snapshot->call_end;
    struct call_walk walk = walk_of(tick);
    for (const struct call *call; (call = call_walk_next(&walk));) {
        if (!queue_call(tick, &held, call)) {
            reliable_overflow(tick->replicator, tick->connection);
            return;
        }
    }
}

/* Unreliable calls ---------------------------------------------------------------------------- */

/* Whether the client has been sent that version. If not, it would drop the call. */
static bool is_sent(const struct tick *tick, struct channel channel, uint64_t version)
{
    const struct block *block = channel.block;
    if (!block_is_ordinary(block) && front_covers(tick, block) >> channel.lane & 1)
        return true;
    return !(block->pending >> channel.lane & 1) && version <= tick_noticed_frame(tick, block);
}

static bool send_call(struct tick *tick, const struct call *call, const struct actor *actor,
                      struct channel channel)
{
    struct parcel *parcel = &tick->replicator->parcel;
    unsigned share =
        actor_share(actor, actor->owner == tick->viewer.client_id, tick->viewer.view->groups);
    /* Until an open is acked, the client may have the sections of an earlier share. */
    uint64_t version = actor_summarise(actor, share).version, frame = version;
    if (channel.block->opening >> channel.lane & 1)
        frame = max_u64(frame, max_u64(actor->ruled, tick->viewer.view->ruled));
    uint8_t head[5 * MAX_VARINT_BYTES];
    uint8_t *at = put_varint(put_tag(head, MESSAGE_CALL, channel_slot(channel.block, channel.lane)),
                             actor->guid);
    at = put_varint(put_u8(put_varint(at, frame), call->rpc), call->args_size);

    size_t head_size = (size_t)(at - head);
    if (!is_sent(tick, channel, version) ||
        assets_introduce(tick, (struct mention){.call = call}) != INTRODUCED ||
        !parcel_make_room(tick, head_size + call->args_size))
        return false;
    parcel->at = put_bytes(put_bytes(parcel->at, head, head_size), call->args, call->args_size);
    return true;
}

/* The channels have just been judged, so to hold an actor is to be entitled to it. */
void calls_send_unreliable(struct tick *tick, bool has_budget)
{
    struct held held = {0};
    struct call_walk walk = walk_of(tick);
    for (const struct call *call; (call = call_walk_next(&walk));) {
        const struct actor *actor = living(tick, call);
        if (call->reliable || !actor)
            continue;
        struct channel channel = find_channel(tick, &held, call);
        if (is_live(channel) && was_entitled(tick, call)) {
            bool sent = has_budget && send_call(tick, call, actor, channel);
            counter_add(tick->replicator->counters,
                        sent ? COUNTER_CALLS_SENT : COUNTER_CALLS_SKIPPED, 1);
        }
    }
    tick->call_count = 0;
}

/* One tick of one connection: what its stages share, and their common steps. */
#pragma once

#include "dataplane/replication/replicator.h"

/* Who is looking, and from where. */
struct viewer {
    const struct view *view;
    uint64_t client_id, connection_id;
    uint32_t count;                          /* of these, some of which may be empty */
    uint32_t targets[THRONG_MAX_VIEWERS];    /* or NO_ACTOR */
    struct place places[THRONG_MAX_VIEWERS]; /* which may have no location */
};

static inline bool viewer_looks_from(const struct viewer *viewer, uint32_t actor)
{
    for (uint32_t i = 0; i < viewer->count; i++)
        if (viewer->targets[i] == actor && actor != NO_ACTOR)
            return true;
    return false;
}

struct tick {
    struct replicator *replicator;
    const struct snapshot *snapshot;
    struct connection *connection;
    struct recipient *recipient;
    uint64_t now_us;
    uint32_t now_ms; /* cut short */
    struct viewer viewer;
    bool rejudges; /* the client's side of the rules has changed since it was served */
    bool waits;    /* it is not ready, or not admitted */
    bool has_scanned;
    uint32_t tally_weight; /* 0 unless it is tallied */

    uint64_t call_count; /* the newest in the log, which this tick has judged */

    /* What is due, in the replicator's scratch. */
    uint32_t run_count, item_count;
    size_t due_bytes;
    const uint64_t *order; /* of the items, in the low halves; NULL when any will do */
};

static inline struct block *tick_block(const struct tick *tick, uint32_t number)
{
    return pool_block(&tick->replicator->blocks, tick->recipient->channels.block_ids[number]);
}

static inline struct bulk_lanes *tick_bulk_lanes(const struct tick *tick, const struct block *block)
{
    return &tick->replicator->bulk_lanes[block->kind == BLOCK_LEAN ? 0 : block->id];
}

static inline union block_annex *tick_annex(const struct tick *tick, const struct block *block)
{
    return &tick->replicator->blocks.annexes[block->id];
}

/* A slot that the connection has no block for is a lane of the block of zeros. */
static inline struct channel tick_channel(const struct tick *tick, uint32_t slot)
{
    bool has_block = slot / BLOCK_SLOTS < tick->recipient->channels.block_count;
    return (struct channel){has_block ? tick_block(tick, slot / BLOCK_SLOTS)
                                      : pool_block(&tick->replicator->blocks, 0),
                            slot % BLOCK_SLOTS};
}

/* Each change to one of the block's actors after this frame is still to be noticed. */
static inline uint64_t tick_noticed_frame(const struct tick *tick, const struct block *block)
{
    uint64_t frame = tick->snapshot->frame;
    return block_is_ordinary(block) ? tick->recipient->served_frame
                                    : frame - ((uint32_t)frame - block->visited);
}

/* Not for a lean block. */
static inline uint32_t tick_waited_ms(const struct tick *tick, const struct block *block,
                                      uint64_t lane)
{
    const uint32_t *own = tick_annex(tick, block)->own_sent_ms;
    return tick->now_ms -
           (block_is_ordinary(block) ? shared_get(&block->sent_ms, own, lane) : own[lane]);
}

static inline bool tick_crowd_is_ruled(const struct tick *tick)
{
    return tick->recipient->channels.crowd_count &&
           tick->snapshot->crowd_ruled > tick->recipient->served_frame;
}

static inline void tick_close(struct tick *tick, struct block *block, uint64_t lane, bool destroyed)
{
    channel_close(block, lane, destroyed);
    if (!block_is_ordinary(block))
        crowd_upset(tick, block, lane);
}

/* Has it open anew: what was sent before proves nothing. */
static inline void tick_reopen(struct tick *tick, struct block *block, uint64_t lane)
{
    block->opening |= bit_at(lane);
    block->pending |= bit_at(lane);
    flight_disregard(tick, note_about(SUBJECT_STATE, block->id), bit_at(lane));
    if (!block_is_ordinary(block))
        crowd_upset(tick, block, lane);
}

static inline const struct intake *tick_intake(const struct tick *tick)
{
    return &tick->replicator->connections->intakes[connection_slot(tick->connection)];
}

/* The actor of a channel, or NULL if it has been destroyed, whoever has its index now. */
static inline const struct actor *channel_actor(const struct tick *tick, const struct block *block,
                                                uint64_t lane)
{
    const struct actor *actor = snapshot_actor(tick->snapshot, block->actors[lane]);
    bool same = actor && actor->born <= channel_acked_frame(block, lane, tick->snapshot->frame);
    return same ? actor : NULL;
}

/*
 * Makes room for a message at `parcel->at`, in a new packet if it must. False when the budget, the
 * port or the pool does not allow it.
 */
static inline bool parcel_make_room(struct tick *tick, size_t size)
{
    return LIKELY(parcel_has_room(&tick->replicator->parcel, size)) || parcel_renew(tick, size);
}

/* What a packet with no messages takes of the budget. */
static inline size_t parcel_overhead(const struct tick *tick)
{
    return wire_bytes(&tick->connection->peer.address, LINK_OVERHEAD_BYTES);
}

/* The messages that the next packet begins with. */
static inline size_t parcel_head_size(const struct tick *tick)
{
    return tag_size(tick->snapshot->frame) + time_size(tick->snapshot->time_us) +
           tick->recipient->owes_saturated;
}

/* Notes that the parcel carries these channels' state. */
static inline void tick_note_sent(struct tick *tick, struct block *block, uint64_t lanes)
{
    parcel_note(&tick->replicator->parcel, note_about(SUBJECT_STATE, block->id), lanes);
    if (LIKELY(block_is_ordinary(block)))
        shared_set(&block->sent_ms, tick_annex(tick, block)->own_sent_ms, lanes, tick->now_ms);
    FOR_EACH_BIT (lane, block->kind == BLOCK_CROWD ? lanes : 0)
        tick_annex(tick, block)->own_sent_ms[lane] = tick->now_ms;
    block->pending &= ~lanes;
    counter_add(tick->replicator->counters, COUNTER_UPDATES, count_bits(lanes));
}

/*
 * The front: a connection's nearest, whose channels may lie in as many blocks, gathered in one or a
 * few. A front's lane stands in for an open channel with a bystander's share, and has an acked
 * frame of its own, so the channel is not touched. The channel's own stays true, if ever older.
 *
 * A lane that is `uncommon` stands in for nothing, and only says which channel to send.
 */
#include "dataplane/replication/channels/lanes.h"
#include "dataplane/replication/stages.h"

struct block *front_at(const struct tick *tick, size_t which)
{
    uint32_t id = which < MAX_FRONTS ? tick->recipient->channels.front_ids[which] : 0;
    return id ? pool_block(&tick->replicator->blocks, id) : NULL;
}

static void drop_lanes(struct tick *tick, struct block *front, uint64_t lanes)
{
    if (lanes)
        flight_disregard(tick, note_about(SUBJECT_STATE, front->id), lanes);
    channels_free(front, lanes);
}

/* Drops the lanes whose actors have no mark, and takes the marks of the others. */
static void keep_marked(struct tick *tick, struct block *front)
{
    uint8_t *marks = tick->replicator->marks;
    uint64_t kept = 0;
    FOR_EACH_BIT (lane, front->used)
        kept |= (uint64_t)marks[front->actors[lane]] << lane;
    FOR_EACH_BIT (lane, kept)
        marks[front->actors[lane]] = 0;
    drop_lanes(tick, front, front->used & ~kept);
}

static void add_lane(struct tick *tick, struct channel channel)
{
    for (uint32_t which = 0; which < MAX_FRONTS; which++) {
        if (!channels_add_front(&tick->recipient->channels, &tick->replicator->blocks, which))
            return;
        struct block *front = front_at(tick, which);
        if (!~front->used)
            continue;
        if (!front->used)
            front->visited = (uint32_t)tick->snapshot->frame;
        unsigned lane = (unsigned)__builtin_ctzll(~front->used);
        front->used |= bit_at(lane);
        front->uncommon |= bit_at(lane);
        front->actors[lane] = channel.block->actors[channel.lane];
        tick_annex(tick, front)->slots[lane] = (uint16_t)channel_slot(channel.block, channel.lane);
        prefetch(&channel.block->own_acked[channel.lane]);
        return;
    }
}

void front_choose(struct tick *tick, const uint32_t *actors, uint32_t count)
{
    const struct channels *channels = &tick->recipient->channels;
    const struct blocks *blocks = &tick->replicator->blocks;
    uint8_t *marks = tick->replicator->marks;
    for (uint32_t i = 0; i < count; i++)
        marks[actors[i]] = 1;
    for (size_t which = 0; front_at(tick, which); which++)
        keep_marked(tick, front_at(tick, which));

    uint32_t newcomers[MAX_NEAREST], newcomer_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        newcomers[newcomer_count] = actors[i];
        newcomer_count += marks[actors[i]];
    }
    for (uint32_t i = 0; i < newcomer_count; i++)
        channels_prefetch(channels, blocks, newcomers[i]);
    for (uint32_t i = 0; i < newcomer_count; i++)
        channels_prefetch_block(channels, blocks, newcomers[i]);
    for (uint32_t i = 0; i < newcomer_count; i++) {
        struct channel channel = channels_find(channels, blocks, newcomers[i]);
        if (marks[newcomers[i]] && channel.block && !block_is_ordinary(channel.block))
            add_lane(tick, channel);
        marks[newcomers[i]] = 0;
    }
}

void front_upset(struct tick *tick, uint32_t slot)
{
    for (size_t which = 0; front_at(tick, which); which++) {
        struct block *front = front_at(tick, which);
        front->uncommon |=
            front->used & lanes_naming(tick_annex(tick, front)->slots, UINT16_MAX, (uint16_t)slot);
    }
}

void front_follow(struct tick *tick, struct block *front)
{
    uint64_t gone = 0;
    FOR_EACH_BIT (lane, front->uncommon) {
        struct channel channel = tick_channel(tick, tick_annex(tick, front)->slots[lane]);
        const struct block *home = channel.block;
        if (!((home->used & ~home->closing) >> channel.lane & 1) || block_is_ordinary(home) ||
            home->actors[channel.lane] != front->actors[lane]) {
            gone |= bit_at(lane);
        } else if (!((home->opening | home->uncommon) >> channel.lane & 1)) {
            shared_set_one(&front->acked, front->own_acked, lane,
                           shared_get(&home->acked, home->own_acked, channel.lane));
            front->uncommon &= ~bit_at(lane);
            front->pending |= bit_at(lane);
        }
    }
    drop_lanes(tick, front, gone);
}

uint64_t front_covers(const struct tick *tick, const struct block *block)
{
    uint64_t lanes = 0;
    for (size_t which = 0; front_at(tick, which); which++) {
        const uint16_t *slots = tick_annex(tick, front_at(tick, which))->slots;
        uint64_t here =
            lanes_naming(slots, (uint16_t)-BLOCK_SLOTS, (uint16_t)channel_slot(block, 0));
        FOR_EACH_BIT (lane, here & front_at(tick, which)->used)
            lanes |= bit_at(slots[lane] % BLOCK_SLOTS);
    }
    return lanes;
}

size_t crowd_front_bytes(const struct tick *tick)
{
    size_t count = 0;
    for (size_t which = 0; front_at(tick, which); which++)
        count += count_bits(front_at(tick, which)->used);
    return parcel_overhead(tick) + count * (FRONT_SLOT_BYTES + BRIEF_DELTA_BYTES);
}

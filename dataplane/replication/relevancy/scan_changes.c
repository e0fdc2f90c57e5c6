/*
 * A scan of what may have changed: the *suspects*. An actor has come into range or left it either
 * by steps, and then it is near the rim, or by something that the snapshot lists as a stir.
 */
#include "dataplane/replication/relevancy/scan.h"

enum {
    /* Beyond these, a whole scan is the cheaper. */
    LEAST_SUSPECTS = 32,
    SUSPECTS_PER_BLOCK = 2,
    STIRS_PER_BLOCK = 128,
};

static_assert(LEAST_SUSPECTS + SUSPECTS_PER_BLOCK * MAX_BLOCKS < MOST_SUSPECTS, "they fit");

/* Finding them: each step returns the end of the list, or NULL if it has passed `most` -------- */

/* A viewer without a location passes only the always relevant, whose reach is infinite. */
static bool concerns(const struct tick *tick, const struct stir *stir, float margin)
{
    if (stir->rules)
        return tick->recipient->channels.crowd_count;
    struct place place = {.x = stir->x, .y = stir->y, .z = stir->z};
    float extent = (stir->reach + margin) * (1 + 0x1p-16F);
    return isinf(extent) || viewer_distance(&tick->viewer, &place) <= extent * extent;
}

static uint32_t *find_stirred(const struct tick *tick, float travel, uint32_t *end,
                              const uint32_t *most)
{
    const struct recipient *recipient = tick->recipient;
    uint64_t count = tick->snapshot->stir_end - recipient->next_stir;
    if (LIKELY(!count))
        return end;
    if (count > min_u64((recipient->channels.block_count + 1UL) * STIRS_PER_BLOCK, STIR_RING))
        return NULL;

    float walked = 0;
    for (uint32_t i = 0; i < tick->viewer.count; i++)
        walked = fmaxf(
            walked, place_distance_squared(&tick->viewer.places[i], &recipient->scanned_from[i]));
    float margin = travel + sqrtf(walked);
    for (uint64_t number = recipient->next_stir; number < tick->snapshot->stir_end; number++) {
        const struct stir *stir = snapshot_stir(tick->snapshot, number);
        if (!concerns(tick, stir, margin))
            continue;
        if (end == most)
            return NULL;
        *end++ = stir->actor;
    }
    return end;
}

static uint32_t *find_rim(const struct tick *tick, uint32_t viewer, float travel, uint32_t *end,
                          const uint32_t *most)
{
    const struct snapshot *snapshot = tick->snapshot;
    const struct sieve *sieve = &tick->replicator->sieve;
    struct probe probe = {tick->viewer.places[viewer],
                          tick->recipient->scanned_from[viewer],
                          tick->viewer.view->space,
                          .out_end = tick->replicator->found + tick->replicator->found_room,
                          .is_rim = true,
                          .travel = travel};
    if (!place_is_located(&probe.now))
        return end;
    FOR_EACH_BIT (tier, snapshot->tier_set & ~bit_at(TIER_EVERYWHERE)) {
        if (snapshot->tiers[tier].moving && travel > snapshot->tiers[tier].reach)
            return NULL;
        end = nearby_moving(sieve, snapshot, tier, probe, end);
        end = nearby_resting(sieve, snapshot, tier, probe, end);
    }
    return end <= most ? end : NULL;
}

/* Judging them -------------------------------------------------------------------------------- */

/* The mark that a whole scan would give it. */
static uint8_t mark_of(const struct tick *tick, uint32_t actor)
{
    const struct entry *entry = snapshot_entry(tick->snapshot, actor);
    bool everywhere = isinf(entry->reach_squared);
    bool near = !everywhere && entry->reach_squared > 0 &&
                viewer_distance(&tick->viewer, &entry->place) <= entry->reach_squared;
    unsigned how = 1U << MARK_FOUND_BIT | (unsigned)near << MARK_NEAR_BIT |
                   (unsigned)entry->rests << MARK_RESTING_BIT;
    return near || everywhere ? (uint8_t)how : tick->replicator->marks[actor];
}

/* A stirred actor's channel wakes, unless it turns out to be that of an earlier one. */
static struct channel channel_of(struct tick *tick, uint32_t actor, bool stirred)
{
    for (;;) {
        struct channel channel =
            channels_find(&tick->recipient->channels, &tick->replicator->blocks, actor);
        struct block *block = channel.block;
        if (!block || !stirred)
            return channel;
        block->resting &= ~bit_at(channel.lane);
        block->asleep &= ~bit_at(channel.lane);
        if (channel_actor(tick, block, channel.lane))
            return channel;
        if (block->closing >> channel.lane & 1)
            block->destroyed |= bit_at(channel.lane);
        else
            tick_close(tick, block, channel.lane, true);
    }
}

static void reconsider(struct tick *tick, uint32_t actor, bool stirred)
{
    struct recipient *recipient = tick->recipient;
    struct channel channel = channel_of(tick, actor, stirred);
    struct block *block = channel.block;
    uint64_t how = mark_of(tick, actor), lane = channel.lane;
    if (block && !(block->closing >> lane & 1)) {
        scan_follow(tick, block,
                    (struct sighting){bit_at(lane), (how >> MARK_FOUND_BIT & 1) << lane,
                                      (how >> MARK_NEAR_BIT & 1) << lane,
                                      (how >> MARK_RESTING_BIT & 1) << lane});
        if (stirred && !block_is_ordinary(block))
            crowd_judge(tick, block, bit_at(lane));
    } else if (how && scan_admits(tick, actor, (uint8_t)how)) {
        /* One that must wait for a close, or for room, is left to whole scans. */
        recipient->must_scan |= block || !scan_open(tick, actor, (uint8_t)how, true);
    }
}

/* Each step in turn for all, so that the waits overlap. One that is near is likely to be opened. */
static void load_suspects(const struct tick *tick, const uint32_t *suspects, const uint32_t *end)
{
    for (const uint32_t *actor = suspects; actor < end; actor++) {
        prefetch(snapshot_entry(tick->snapshot, *actor));
        prefetch(&tick->replicator->marks[*actor]);
        channels_prefetch(&tick->recipient->channels, &tick->replicator->blocks, *actor);
    }
    for (const uint32_t *actor = suspects; actor < end; actor++) {
        const struct entry *entry = snapshot_entry(tick->snapshot, *actor);
        bool near = viewer_distance(&tick->viewer, &entry->place) <= entry->reach_squared;
        prefetch_bytes(near ? (const void *)entry->actor : entry, 2UL * CACHE_LINE_BYTES);
    }
}

bool scan_changes(struct tick *tick)
{
    const struct recipient *recipient = tick->recipient;
    struct replicator *replicator = tick->replicator;
    float travel = (float)(tick->snapshot->travel - recipient->scanned_travel);
    uint32_t *suspects = replicator->found;
    const uint32_t *most =
        suspects + LEAST_SUSPECTS + (size_t)SUSPECTS_PER_BLOCK * recipient->channels.block_count;

    uint32_t *stirred_end = find_stirred(tick, travel, suspects, most), *end = stirred_end;
    for (uint32_t i = 0; end && i < tick->viewer.count; i++)
        end = find_rim(tick, i, travel, end, most);
    bool may_have_gained = tick->viewer.view->version != recipient->view_version;
    if (!end || (end == suspects && !may_have_gained))
        return end;

    load_suspects(tick, suspects, end);
    uint32_t *granted_end = find_granted(tick, end);
    const uint32_t *last = may_have_gained ? granted_end : end;
    for (const uint32_t *actor = suspects; last <= most && actor < last; actor++)
        reconsider(tick, *actor, actor < stirred_end);
    mark(replicator->marks, end, granted_end, 0);
    return last <= most;
}

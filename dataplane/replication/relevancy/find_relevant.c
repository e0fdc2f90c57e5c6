/* The first half of a scan: the actors in range of a viewer, and those that it has by right. */
#include "dataplane/replication/relevancy/scan.h"

const struct place *eye_in(uint64_t tier, const struct place *place)
{
    /* The always relevant are seen from anywhere, and by a client without a view. */
    static const struct place origin;
    if (tier == TIER_EVERYWHERE)
        return &origin;
    return place_is_located(place) ? place : NULL;
}

/* Four loads and then four stores, for a core that will not load past a store still unresolved. */
uint32_t *mark(uint8_t *marks, const uint32_t *actor, uint32_t *end, uint8_t how)
{
    for (; end - actor >= 4; actor += 4) {
        uint32_t a = actor[0], b = actor[1], c = actor[2], d = actor[3];
        marks[a] = marks[b] = marks[c] = marks[d] = how;
    }
    for (; actor < end; actor++)
        marks[*actor] = how;
    return end;
}

static uint32_t *keep_unmarked(const uint8_t *marks, uint32_t *begin, const uint32_t *end)
{
    uint32_t *kept = begin;
    for (const uint32_t *actor = begin; actor < end; actor++)
        if (!marks[*actor])
            *kept++ = *actor;
    return kept;
}

static uint32_t *find_in_range(const struct tick *tick, uint32_t viewer, uint32_t *end)
{
    const struct snapshot *snapshot = tick->snapshot;
    const struct sieve *sieve = &tick->replicator->sieve;
    uint8_t *marks = tick->replicator->marks;
    uint32_t space = tick->viewer.view->space;
    const uint32_t *out_end = tick->replicator->found + tick->replicator->found_room;

    FOR_EACH_BIT (tier, snapshot->tier_set) {
        const struct place *eye = eye_in(tier, &tick->viewer.places[viewer]);
        unsigned how = 1U << MARK_FOUND_BIT | (unsigned)(tier != TIER_EVERYWHERE) << MARK_NEAR_BIT;
        for (unsigned resting = 0; eye && resting < 2; resting++) {
            uint32_t *more = (resting ? nearby_resting : nearby_moving)(
                sieve, snapshot, tier, (struct probe){*eye, .space = space, out_end}, end);
            if (viewer)
                more = keep_unmarked(marks, end, more);
            end = mark(marks, end, more, (uint8_t)(how | resting << MARK_RESTING_BIT));
        }
    }
    return end;
}

static uint32_t *grant(const struct replicator *replicator, uint32_t *end, uint32_t actor)
{
    uint8_t *marks = replicator->marks;
    if (marks[actor] >> MARK_GRANTED_BIT & 1 ||
        end == replicator->found + 2UL * replicator->found_room)
        return end;
    marks[actor] |= 1U << MARK_FOUND_BIT | 1U << MARK_GRANTED_BIT;
    *end = actor;
    return end + 1;
}

/* What was granted is also the queue of actors whose dependants are still to be judged. */
static uint32_t *grant_dependants(const struct tick *tick, const uint32_t *granted, uint32_t *end)
{
    const struct snapshot *snapshot = tick->snapshot;
    for (; granted < end; granted++) {
        const struct actor_list *list = snapshot_dependants(snapshot, *granted);
        for (uint32_t i = 0; list && i < list->count; i++)
            if (verdict_admits(relevancy_entitlement(snapshot, &tick->viewer, list->actors[i]),
                               false))
                end = grant(tick->replicator, end, list->actors[i]);
    }
    return end;
}

uint32_t *find_granted(const struct tick *tick, uint32_t *end)
{
    const struct viewer *viewer = &tick->viewer;
    const struct actor_list *owned = viewer->view->owned;
    const uint32_t *granted = end;
    for (uint32_t i = 0; owned && i < owned->count; i++)
        end = grant(tick->replicator, end, owned->actors[i]);
    for (uint32_t i = 0; i < viewer->count; i++)
        if (viewer->targets[i] != NO_ACTOR)
            end = grant(tick->replicator, end, viewer->targets[i]);
    return tick->snapshot->has_traits ? grant_dependants(tick, granted, end) : end;
}

uint32_t *find_relevant(const struct tick *tick)
{
    uint32_t *end = tick->replicator->found;
    for (uint32_t i = 0; i < tick->viewer.count; i++)
        end = find_in_range(tick, i, end);
    return find_granted(tick, end);
}

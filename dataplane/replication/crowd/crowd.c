#include "dataplane/replication/crowd/crowd.h"

#include "dataplane/replication/stages.h"

/* What cannot wait for its turn --------------------------------------------------------------- */

void crowd_judge(struct tick *tick, struct block *block, uint64_t lanes)
{
    const struct snapshot *snapshot = tick->snapshot;
    FOR_EACH_BIT (lane, lanes & block->used & ~block->closing) {
        const struct brief *brief = snapshot_brief(snapshot, block->actors[lane]);
        struct item unused;
        if (tick->rejudges || frame_is_after(brief->version - brief->reach,
                                             tick->recipient->served_frame, snapshot->frame))
            replicate_actor_assess(tick, block, lane, &unused);
    }
}

void crowd_upset(struct tick *tick, const struct block *block, uint64_t lane)
{
    tick->recipient->channels.urgent[block->number / 64] |= bit_at(block->number % 64);
    front_upset(tick, channel_slot(block, lane));
}

uint64_t crowd_urgent_opens(const struct tick *tick, const struct block *block)
{
    bool is_urgent = tick->recipient->channels.urgent[block->number / 64] >> block->number % 64 & 1;
    return is_urgent && tick->recipient->crowd.is_short ? block->opening : 0;
}

/* A block stays urgent until its closes are acked. */
static void collect_urgent(struct tick *tick)
{
    struct channels *channels = &tick->recipient->channels;
    for (uint32_t number = 0;
         (number = channels_next(channels, channels->urgent, true, number)) < channels->block_count;
         number++) {
        struct block *block = tick_block(tick, number);
        uint64_t opens = crowd_urgent_opens(tick, block) & block->pending;
        prioritize_lanes(tick, block, opens | (block->closing & block->pending));
        if (opens || block->closing)
            continue;
        channels->urgent[number / 64] &= ~bit_at(number % 64);
        channels_trim(channels, &tick->replicator->blocks, number);
    }
}

uint32_t crowd_waited_ms(const struct tick *tick, const struct block *block, uint64_t lane)
{
    uint64_t acked = channel_acked_frame(block, lane, tick->snapshot->frame);
    return (uint32_t)min_u64(timeline_outdated_ms(&tick->replicator->timeline, acked, tick->now_us),
                             INT32_MAX);
}

/* The front lasts until the round has been whole in every tick from one scan to the next. */
static void choose_front(struct tick *tick)
{
    struct crowd *crowd = &tick->recipient->crowd;
    if (crowd->is_short ? !tick->has_scanned : !crowd->fell_short)
        return;
    uint32_t actors[MAX_NEAREST];
    front_choose(tick, actors, crowd->fell_short ? find_nearest(tick, actors) : 0);
    crowd->is_short = crowd->fell_short;
    crowd->fell_short = false;
}

/* The first sync waits for the bulk that is owed now, so that must be known without a round. */
static void notice_bulk(struct tick *tick)
{
    for (uint32_t number = 0; number < tick->recipient->channels.block_count; number++) {
        struct block *block = tick_block(tick, number);
        struct item unused;
        FOR_EACH_BIT (lane, block->kind == BLOCK_CROWD ? block->used & ~block->closing : 0)
            replicate_actor_assess(tick, block, lane, &unused);
    }
}

void crowd_prepare(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    if (UNLIKELY(!recipient->is_settled) && recipient->stage.phase == PHASE_SCANNING)
        notice_bulk(tick);
    choose_front(tick);
    round_prefetch(tick);
    collect_urgent(tick);
    if (recipient->channels.crowd_count)
        return;
    front_choose(tick, NULL, 0);
    channels_drop_fronts(&recipient->channels, &tick->replicator->blocks);
    recipient->crowd = (struct crowd){0};
}

/* Sharing the budget -------------------------------------------------------------------------- */

static bool send_claim(struct tick *tick, enum claimant claimant)
{
    size_t credit = parcel_credit(tick);
    bool all = claimant == CLAIMANT_FRONT      ? round_send_front(tick)
               : claimant == CLAIMANT_ORDINARY ? send_prioritized(tick)
                                               : round_send(tick);
    if (all || parcel_credit(tick) < credit)
        tick->recipient->crowd.sent_ms[claimant] = tick->now_ms;
    /* A round that is short would leave them nothing. */
    if (all && claimant == CLAIMANT_ORDINARY && tick->recipient->crowd.is_short && tick->call_count)
        calls_send_unreliable(tick, true);
    return all;
}

/*
 * The first that does not fit stops the rest, and so saves credit. Ordinary channels go ahead of
 * the round while they need less than half of the budget, and else the two take turns. Whichever
 * has waited for too long goes ahead of all.
 */
static bool send_claims(struct tick *tick)
{
    const uint32_t *sent_ms = tick->recipient->crowd.sent_ms;
    uint32_t front = tick->now_ms - sent_ms[CLAIMANT_FRONT],
             round = tick->now_ms - sent_ms[CLAIMANT_ROUND];
    uint32_t ordinary = tick->now_ms - sent_ms[CLAIMANT_ORDINARY];
    bool front_first =
        (float)front * tick->replicator->weights.nearest >= (float)max_u64(round, ordinary);
    bool round_first = round > ordinary && (tick->order || !front_first);

    return (!front_first || send_claim(tick, CLAIMANT_FRONT)) &&
           send_claim(tick, round_first ? CLAIMANT_ROUND : CLAIMANT_ORDINARY) &&
           send_claim(tick, round_first ? CLAIMANT_ORDINARY : CLAIMANT_ROUND) &&
           (front_first || send_claim(tick, CLAIMANT_FRONT));
}

bool crowd_send(struct tick *tick)
{
    struct crowd *crowd = &tick->recipient->crowd;
    for (size_t claimant = 0; !crowd->is_short && claimant < CLAIMANT_COUNT; claimant++)
        crowd->sent_ms[claimant] = tick->now_ms;
    bool all = send_claims(tick);
    crowd->fell_short |= !all;
    return all;
}

/*
 * The scan: what is relevant to a connection, set against the channels that it has.
 *
 * Distance changes slowly, so a connection scans only every few passes, each on its own phase. What
 * cannot wait raises an alert in the snapshot, or changes the view's version. Mostly it is enough
 * to look at what may have changed since the last scan.
 */
#include "dataplane/replication/relevancy/scan.h"

/* When ---------------------------------------------------------------------------------------- */

static bool has_alert(const struct tick *tick, uint64_t number, const struct place *place)
{
    const struct tier *tier = &tick->snapshot->tiers[number];
    const struct place *eye = eye_in(number, place);
    if (!eye)
        return false;
    struct cell cell = cell_at(eye->x, eye->y, tier->cells_per_unit, tick->viewer.view->space);
    return frame_is_after(tier->alerts->frames[cell.y % ALERT_SIDE][cell.x % ALERT_SIDE],
                          tick->recipient->scanned_frame, tick->snapshot->frame);
}

/* Newcomers concern where a viewer is, and sleeping channels where it was. */
static bool is_alerted(const struct tick *tick)
{
    const struct recipient *recipient = tick->recipient;
    FOR_EACH_BIT (tier, tick->snapshot->tier_set) {
        if (tick->snapshot->tiers[tier].alerted <= recipient->scanned_frame)
            continue;
        for (uint32_t i = 0; i < tick->viewer.count; i++)
            if (has_alert(tick, tier, &tick->viewer.places[i]) ||
                has_alert(tick, tier, &recipient->scanned_from[i]))
                return true;
    }
    return false;
}

static bool has_teleported(const struct tick *tick)
{
    for (uint32_t i = 0; i < tick->viewer.count; i++) {
        const struct place *here = &tick->viewer.places[i],
                           *there = &tick->recipient->scanned_from[i];
        if (place_is_located(here) != place_is_located(there) ||
            place_distance_squared(here, there) > tick->replicator->teleport_squared)
            return true;
    }
    return false;
}

static bool is_due(const struct tick *tick, uint64_t pass)
{
    const struct replicator *replicator = tick->replicator;
    const struct recipient *recipient = tick->recipient;
    return replicator_scans_in(replicator, connection_slot(tick->connection), pass) ||
           tick->now_us - recipient->scanned_us >= replicator->notice_us ||
           tick->viewer.view->version != recipient->view_version || tick_crowd_is_ruled(tick);
}

/* Sleepers ------------------------------------------------------------------------------------ */

static void wake_all(const struct tick *tick)
{
    for (uint32_t number = 0; number < tick->recipient->channels.block_count; number++)
        if (tick_block(tick, number)->used)
            tick_block(tick, number)->resting = tick_block(tick, number)->asleep = 0;
}

static void wake_some(const struct tick *tick, struct block *block, uint64_t lanes)
{
    const struct snapshot *snapshot = tick->snapshot;
    FOR_EACH_BIT (lane, block->resting & lanes) {
        uint32_t woke =
            snapshot->wakes->frames[block->actors[lane] % COUNT_OF(snapshot->wakes->frames)];
        if (UNLIKELY(frame_is_after(woke, tick->recipient->served_frame, snapshot->frame))) {
            block->resting &= ~bit_at(lane);
            block->asleep &= ~bit_at(lane);
        }
    }
}

/* An alert covers the sleepers that are in range. Those that linger may be anywhere. */
static void wake_lingerers(const struct tick *tick)
{
    FOR_EACH_ORDINARY_BLOCK (number, &tick->recipient->channels)
        wake_some(tick, tick_block(tick, number), tick_block(tick, number)->lingering);
}

/* The scan ------------------------------------------------------------------------------------ */

static void scan(struct tick *tick, bool whole, bool wakes)
{
    struct recipient *recipient = tick->recipient;
    struct channels *channels = &recipient->channels;
    recipient->must_scan = false;
    linger_prefetch(tick);
    if (whole || !recipient->has_all || !scan_changes(tick)) {
        for (uint32_t number = 0; wakes && number < channels->block_count; number++)
            wake_some(tick, tick_block(tick, number), UINT64_MAX);
        scan_whole(tick);
    }
    linger_review(tick);
    FOR_EACH_ORDINARY_BLOCK (number, channels)
        channels_trim(channels, &tick->replicator->blocks, number);

    recipient->scanned_frame = tick->snapshot->frame;
    recipient->scanned_us = tick->now_us;
    recipient->scanned_space = tick->viewer.view->space;
    recipient->scanned_travel = tick->snapshot->travel;
    recipient->next_stir = tick->snapshot->stir_end;
    for (uint32_t i = 0; i < tick->viewer.count; i++)
        recipient->scanned_from[i] = tick->viewer.places[i];
    recipient->view_version = tick->viewer.view->version;
    tick->has_scanned = true;
    counter_add(tick->replicator->counters, COUNTER_SCANS, 1);
}

void scan_if_due(struct tick *tick, uint64_t pass)
{
    bool alerted = is_alerted(tick), woke = tick->snapshot->woke > tick->recipient->served_frame;
    if (UNLIKELY(tick->rejudges))
        wake_all(tick);
    else if (woke)
        wake_lingerers(tick);
    bool whole = tick->rejudges || tick->recipient->must_scan || has_teleported(tick);
    if (whole || alerted || is_due(tick, pass))
        scan(tick, whole, alerted && woke);
}

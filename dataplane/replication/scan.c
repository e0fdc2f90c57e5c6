/*
 * The scan: what is relevant to a connection, set against the channels that it has.
 *
 * Distance changes slowly, so a connection scans only every few passes, each on its own phase. What
 * cannot wait raises an alert in the snapshot, or changes the view's version.
 */
#include "dataplane/replication/stages.h"

/* When ---------------------------------------------------------------------------------------- */

static bool has_alert(const struct tick *tick, uint64_t number, const struct place *place)
{
    const struct level *level = &tick->snapshot->levels[number];
    const struct place *eye = eye_in(number, place);
    if (!eye)
        return false;
    struct cell cell = cell_at(eye->x, eye->y, level->cells_per_unit, tick->viewer.view->space);
    return frame_is_after(level->alerts->frames[cell.y % ALERT_SIDE][cell.x % ALERT_SIDE],
                          tick->recipient->scanned_frame, tick->snapshot->frame);
}

/* Newcomers concern where a viewer is, and sleeping channels where it was. */
static bool is_alerted(const struct tick *tick)
{
    const struct recipient *recipient = tick->recipient;
    FOR_EACH_BIT (level, tick->snapshot->level_set) {
        if (tick->snapshot->levels[level].alerted <= recipient->scanned_frame)
            continue;
        for (uint32_t i = 0; i < tick->viewer.count; i++)
            if (has_alert(tick, level, &tick->viewer.places[i]) ||
                has_alert(tick, level, &recipient->scanned_from[i]))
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
            place_distance_squared(here, there) > tick->driver->teleport_squared)
            return true;
    }
    return false;
}

static bool is_due(const struct tick *tick, uint64_t pass)
{
    const struct driver *driver = tick->driver;
    const struct recipient *recipient = tick->recipient;
    return driver_scans_in(driver, connection_slot(tick->connection), pass) ||
           tick->now_us - recipient->scanned_us >= driver->notice_us || recipient->must_scan ||
           tick->viewer.view->version != recipient->view_version || has_teleported(tick);
}

static void wake_all(const struct tick *tick)
{
    for (uint32_t number = 0; number < tick->recipient->channels.block_count; number++)
        if (tick_block(tick, number)->used)
            tick_block(tick, number)->resting = tick_block(tick, number)->asleep = 0;
}

/* An alert covers the sleepers that are in range. Those that linger may be anywhere. */
static void wake_sleepers(const struct tick *tick, bool alerted)
{
    const struct snapshot *snapshot = tick->snapshot;
    const struct recipient *recipient = tick->recipient;
    for (uint32_t number = 0; number < recipient->channels.block_count; number++) {
        struct block *block = tick_block(tick, number);
        FOR_EACH_BIT (lane, block->resting & (alerted ? UINT64_MAX : block->lingering)) {
            uint32_t woke =
                snapshot->wakes->frames[block->actors[lane] % COUNT_OF(snapshot->wakes->frames)];
            if (UNLIKELY(frame_is_after(woke, recipient->served_frame, snapshot->frame))) {
                block->resting &= ~bit_at(lane);
                block->asleep &= ~bit_at(lane);
            }
        }
    }
}

/* The channels that it has -------------------------------------------------------------------- */

/* One bit of each of 64 bytes. The product moves the eight bits of a word to its top byte. */
static uint64_t lanes_marked(const uint8_t marks[BLOCK_SLOTS], unsigned bit)
{
    uint64_t lanes = 0;
    for (size_t first = 0; first < BLOCK_SLOTS; first += 8) {
        uint64_t bits = load_uint(marks + first, 8) >> bit & UINT64_C(0x0101010101010101);
        lanes |= bits * UINT64_C(0x0102040810204080) >> 56 << first;
    }
    return lanes;
}

static void close_channel(const struct tick *tick, struct block *block, uint64_t lane)
{
    bool asleep = block->asleep >> lane & 1;
    const struct actor *actor = asleep ? NULL : channel_actor(tick, block, lane);
    if (UNLIKELY(actor && actor->cls->temporary) && block->announced >> lane & 1) {
        block->lingering |= bit_at(lane);
        block->linger_ms[lane] = tick->now_ms + actor->cls->linger_ms;
        return;
    }
    channel_close(block, lane, !asleep && !actor);
}

/*
 * Only an actor that the client has, and that was in range, may linger. If it lost an entitlement
 * as well, then it has been ruled anew, and ReplicateActor closes it in this same tick.
 */
static void follow_range(const struct tick *tick, struct block *block, uint64_t found)
{
    uint64_t lost = block->used & ~block->closing & ~found & ~block->lingering;
    uint64_t leaving = lost & block->near & block->announced;
    FOR_EACH_BIT (lane, block->lingering & found) {
        const struct actor *actor = channel_actor(tick, block, lane);
        block->linger_ms[lane] = actor ? actor_linger_ms(actor) : 0;
    }
    FOR_EACH_BIT (lane, leaving)
        block->linger_ms[lane] += tick->now_ms;
    block->lingering = (block->lingering & ~found) | leaving;

    uint64_t closing = lost & ~leaving;
    FOR_EACH_BIT (lane, block->lingering)
        closing |= (uint64_t)((int32_t)(tick->now_ms - block->linger_ms[lane]) >= 0) << lane;
    FOR_EACH_BIT (lane, closing)
        close_channel(tick, block, lane);
}

/* Takes the marks of the block's actors, so that only newcomers keep theirs. */
FOR_EACH_CPU static void review(struct tick *tick, struct block *block)
{
    uint8_t *marks = tick->driver->marks, taken[BLOCK_SLOTS] = {0};
    uint32_t held[BLOCK_SLOTS], *end = held;
    /* A destroyed actor's index may be a newcomer's, which need not wait for this close. */
    FOR_EACH_BIT (lane, block->closing & ~block->destroyed)
        if (marks[block->actors[lane]] && !channel_actor(tick, block, lane))
            block->destroyed |= bit_at(lane);
    FOR_EACH_BIT (lane, block->used & ~block->destroyed) {
        *end = block->actors[lane];
        taken[lane] = marks[*end++];
    }
    mark(marks, held, end, 0);
    uint64_t found = lanes_marked(taken, MARK_FOUND_BIT);
    /* Such an actor can be opened again as soon as its close is acked. */
    tick->recipient->must_scan |= (found & block->closing) != 0;
    follow_range(tick, block, found);

    block->near = lanes_marked(taken, MARK_NEAR_BIT) & ~block->closing;
    block->resting &= block->lingering;
    block->resting |= lanes_marked(taken, MARK_RESTING_BIT) & ~block->closing;
    block->asleep &= block->resting;
}

/* Newcomers ----------------------------------------------------------------------------------- */

/* Keeps, once each, those that still have a mark and pass rule 0. The others lose their marks. */
static uint32_t keep_newcomers(const struct tick *tick, const uint32_t *end)
{
    uint8_t *marks = tick->driver->marks;
    uint32_t *actors = tick->driver->found, count = 0;
    for (const uint32_t *actor = actors; actor < end; actor++) {
        uint8_t how = marks[*actor];
        if (LIKELY(!how) || how >> MARK_LISTED_BIT & 1)
            continue;
        bool kept = !tick->snapshot->has_traits ||
                    verdict_admits(relevancy_entitlement(tick->snapshot, &tick->viewer, *actor),
                                   how >> MARK_NEAR_BIT & 1);
        marks[*actor] = kept ? how | 1U << MARK_LISTED_BIT : 0;
        if (kept)
            actors[count++] = *actor;
    }
    return count;
}

static void open_channels(struct tick *tick, const uint32_t *actors, uint32_t count)
{
    struct driver *driver = tick->driver;
    struct block *blocks[2] = {NULL, NULL}; /* by whether they rest */
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(snapshot_entry(tick->snapshot, actors[i]));

    for (const uint32_t *actor = actors; actor < actors + count; actor++) {
        uint8_t how = driver->marks[*actor];
        bool resting = how >> MARK_RESTING_BIT & 1;
        if (!blocks[resting] || !~blocks[resting]->used)
            blocks[resting] =
                channels_find_room(&tick->recipient->channels, &driver->blocks, resting);
        struct block *block = blocks[resting];
        unsigned lane = channel_open(block, *actor, tick->snapshot->frame,
                                     tick->now_ms - driver->spawn_wait_ms);
        block->near |= (uint64_t)(how >> MARK_NEAR_BIT & 1) << lane;
        block->resting |= (uint64_t)resting << lane;
    }
}

static void take_newcomers(struct tick *tick, const uint32_t *end)
{
    struct driver *driver = tick->driver;
    uint32_t count = keep_newcomers(tick, end);
    if (!count)
        return;
    uint32_t room = tick->waits ? 0 : channels_room(&tick->recipient->channels, &driver->blocks);
    if (UNLIKELY(count > room) && !tick->waits) {
        priority_select(tick, driver->found, count, room);
        counter_add(driver->counters, COUNTER_CHANNELS_REFUSED, count - room);
    }
    open_channels(tick, driver->found, (uint32_t)min_u64(count, room));
    mark(driver->marks, driver->found, driver->found + count, 0);
}

void scan_if_due(struct tick *tick, uint64_t pass)
{
    struct recipient *recipient = tick->recipient;
    bool alerted = is_alerted(tick);
    if (UNLIKELY(tick->rejudges))
        wake_all(tick);
    else if (tick->snapshot->woke > recipient->served_frame)
        wake_sleepers(tick, alerted);
    if (!alerted && !is_due(tick, pass))
        return;

    recipient->must_scan = false;
    const uint32_t *end = find_relevant(tick);
    for (uint32_t number = 0; number < recipient->channels.block_count; number++)
        if (tick_block(tick, number)->used)
            review(tick, tick_block(tick, number));
    take_newcomers(tick, end);
    channels_trim(&recipient->channels, &tick->driver->blocks);

    recipient->scanned_frame = tick->snapshot->frame;
    recipient->scanned_us = tick->now_us;
    for (uint32_t i = 0; i < tick->viewer.count; i++)
        recipient->scanned_from[i] = tick->viewer.places[i];
    recipient->view_version = tick->viewer.view->version;
    counter_add(tick->driver->counters, COUNTER_SCANS, 1);
}

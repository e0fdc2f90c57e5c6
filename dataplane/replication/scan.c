/*
 * The scan: what is relevant to a connection, set against the channels that it has.
 *
 * Distance changes slowly, so a connection scans only every few passes, each on its own phase. What
 * cannot wait raises an alert in the snapshot, or changes the view's version.
 */
#include "dataplane/replication/stages.h"

/* How an actor was found: a bit each, in its mark. */
enum {
    MARK_FOUND_BIT,
    MARK_NEAR_BIT,
    MARK_RESTING_BIT,
    MARK_GRANTED = 1 << MARK_FOUND_BIT,
    MARK_MOVING = MARK_GRANTED | 1 << MARK_NEAR_BIT,
    MARK_RESTING = MARK_MOVING | 1 << MARK_RESTING_BIT,
};

/* When ---------------------------------------------------------------------------------------- */

/* The always relevant are seen from anywhere, and by a client without a view. */
static const struct place *eye_in(uint64_t level, const struct place *place)
{
    static const struct place origin;
    if (level == LEVEL_EVERYWHERE)
        return &origin;
    return place_is_located(place) ? place : NULL;
}

static bool has_alert(const struct tick *tick, uint64_t number, const struct place *place)
{
    const struct level *level = &tick->snapshot->levels[number];
    const struct place *eye = eye_in(number, place);
    if (!eye)
        return false;
    uint32_t x = (uint32_t)cell_of(eye->x, level->cells_per_unit) % ALERT_SIDE;
    uint32_t y = (uint32_t)cell_of(eye->y, level->cells_per_unit) % ALERT_SIDE;
    return frame_is_after(level->alerts->frames[y][x], tick->recipient->scanned_frame,
                          tick->snapshot->frame);
}

/* Newcomers concern where the viewer is, and sleeping channels where it was. */
static bool is_alerted(const struct tick *tick)
{
    const struct recipient *recipient = tick->recipient;
    FOR_EACH_BIT (level, tick->snapshot->level_set)
        if (tick->snapshot->levels[level].alerted > recipient->scanned_frame &&
            (has_alert(tick, level, &tick->viewer.place) ||
             has_alert(tick, level, &recipient->scanned_from)))
            return true;
    return false;
}

static bool is_due(const struct tick *tick, uint64_t pass)
{
    const struct driver *driver = tick->driver;
    const struct recipient *recipient = tick->recipient;
    const struct place *here = &tick->viewer.place, *there = &recipient->scanned_from;
    return (uint32_t)(pass + connection_slot(tick->connection)) % driver->passes_per_scan == 0 ||
           tick->now_us - recipient->scanned_us >= driver->notice_us || recipient->must_scan ||
           tick->viewer.view->version != recipient->view_version ||
           place_is_located(here) != place_is_located(there) ||
           place_distance_squared(here, there) > driver->teleport_squared;
}

/* Finding ------------------------------------------------------------------------------------- */

static uint32_t *mark(uint8_t *marks, const uint32_t *begin, uint32_t *end, uint8_t how)
{
    for (const uint32_t *actor = begin; actor < end; actor++)
        marks[*actor] = how;
    return end;
}

static uint32_t *grant(uint8_t *marks, uint32_t *end, uint32_t actor)
{
    if (marks[actor])
        return end;
    marks[actor] = MARK_GRANTED;
    *end = actor;
    return end + 1;
}

/* Lists and marks every relevant actor, and returns the end of the list. */
static uint32_t *find_relevant(const struct tick *tick)
{
    const struct snapshot *snapshot = tick->snapshot;
    const struct sieve *sieve = &tick->driver->sieve;
    uint8_t *marks = tick->driver->marks;
    uint32_t *end = tick->driver->found;

    FOR_EACH_BIT (level, snapshot->level_set) {
        const struct place *eye = eye_in(level, &tick->viewer.place);
        if (!eye)
            continue;
        end = mark(marks, end, nearby_moving(sieve, snapshot, level, eye, end), MARK_MOVING);
        end = mark(marks, end, nearby_resting(sieve, snapshot, level, eye, end), MARK_RESTING);
    }
    const struct actor_list *owned = tick->viewer.view->owned;
    for (uint32_t i = 0; owned && i < owned->count; i++)
        end = grant(marks, end, owned->actors[i]);
    return tick->viewer.target == NO_ACTOR ? end : grant(marks, end, tick->viewer.target);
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

/* Only an actor that the client has, and lost by distance alone, may linger. */
static void part_with(struct tick *tick, struct block *block, uint64_t lane)
{
    const struct actor *actor = channel_actor(tick, block, lane);
    if (actor && ((block->near & block->announced) >> lane & 1) &&
        relevancy_entitlement(tick->snapshot, &tick->viewer, block->actors[lane]) ==
            VERDICT_IN_RANGE) {
        block->lingering |= bit_at(lane);
        block->leave_ms[lane] = tick->now_ms + actor->cls->linger_ms;
    } else {
        channel_close(block, lane, !actor);
    }
}

/* Takes the marks of the block's actors, so that only newcomers keep theirs. */
static void review(struct tick *tick, struct block *block, bool alerted)
{
    uint8_t *marks = tick->driver->marks, taken[BLOCK_SLOTS] = {0};
    FOR_EACH_BIT (lane, block->used) {
        uint32_t actor = block->actors[lane];
        taken[lane] = marks[actor];
        marks[actor] = 0;
    }
    uint64_t found = lanes_marked(taken, MARK_FOUND_BIT), live = block->used & ~block->closing;
    /* Such an actor can be opened again as soon as its close is acked. */
    tick->recipient->must_scan |= (found & block->closing) != 0;

    block->lingering &= ~found;
    FOR_EACH_BIT (lane, live & ~found & ~block->lingering)
        part_with(tick, block, lane);
    FOR_EACH_BIT (lane, block->lingering)
        if ((int32_t)(tick->now_ms - block->leave_ms[lane]) >= 0)
            channel_close(block, lane, !channel_actor(tick, block, lane));

    block->near = lanes_marked(taken, MARK_NEAR_BIT) & live;
    block->resting = lanes_marked(taken, MARK_RESTING_BIT) & live;
    block->asleep &= alerted ? 0 : block->resting;
}

/* Newcomers ----------------------------------------------------------------------------------- */

static uint32_t keep_marked(const uint8_t *marks, uint32_t *actors, const uint32_t *end)
{
    uint32_t count = 0;
    for (const uint32_t *actor = actors; actor < end; actor++)
        if (UNLIKELY(marks[*actor]))
            actors[count++] = *actor;
    return count;
}

static void open_channels(struct tick *tick, const uint32_t *actors, uint32_t count)
{
    struct driver *driver = tick->driver;
    uint32_t number = 0;
    for (const uint32_t *actor = actors; actor < actors + count; actor++) {
        struct block *block =
            channels_find_room(&tick->recipient->channels, &driver->blocks, number);
        unsigned lane = channel_open(block, *actor, tick->snapshot->frame,
                                     tick->now_ms - driver->spawn_wait_ms);
        block->near |= (uint64_t)(driver->marks[*actor] >> MARK_NEAR_BIT & 1) << lane;
        block->resting |= (uint64_t)(driver->marks[*actor] >> MARK_RESTING_BIT & 1) << lane;
        __builtin_prefetch(snapshot_brief(tick->snapshot, *actor));
        number = block->number;
    }
}

static void take_newcomers(struct tick *tick, const uint32_t *end)
{
    struct driver *driver = tick->driver;
    uint32_t count = keep_marked(driver->marks, driver->found, end);
    if (!count)
        return;
    uint32_t room = channels_room(&tick->recipient->channels, &driver->blocks);
    if (UNLIKELY(count > room)) {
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
    if (!alerted && !is_due(tick, pass))
        return;

    recipient->must_scan = false;
    const uint32_t *end = find_relevant(tick);
    for (uint32_t number = 0; number < recipient->channels.block_count; number++)
        if (tick_block(tick, number)->used)
            review(tick, tick_block(tick, number), alerted);
    take_newcomers(tick, end);
    channels_trim(&recipient->channels, &tick->driver->blocks);

    recipient->scanned_frame = tick->snapshot->frame;
    recipient->scanned_us = tick->now_us;
    recipient->scanned_from = tick->viewer.place;
    recipient->view_version = tick->viewer.view->version;
    counter_add(tick->driver->counters, COUNTER_SCANS, 1);
}

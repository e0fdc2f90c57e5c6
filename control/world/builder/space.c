#include "control/world/builder/space.h"

#include <stdlib.h>

#include "control/world/builder/crowds.h"
#include "control/world/builder/spots.h"

enum {
    SWEEP_US = REST_US / 8 /* the movers are searched for those at rest no more often */
};

void space_init(struct space *space, struct draft *draft, const struct model *model)
{
    double teleport = model->teleport_m * model->units_per_metre;
    *space = (struct space){
        .draft = draft,
        .teleport_squared = (float)(teleport * teleport),
        .next_rest_us = UINT64_MAX,
    };
}

void space_destroy(struct space *space)
{
    free(space->lodgings);
    free(space->rested.items);
    free(space->crowd_movers.items);
    for (size_t tier = 0; tier < COUNT_OF(space->movers); tier++)
        free(space->movers[tier].items);
}

uint8_t space_tier(struct space *space, const struct actor_class *cls, float cull_distance)
{
    struct snapshot *next = space->draft->next;
    unsigned number = TIER_EVERYWHERE;
    space->has_crowds |= cls->nearest != 0;
    if (!cls->always_relevant) {
        if (cls->only_relevant_to_owner || !cls->layout->location)
            return TIER_NOWHERE;
        number = bit_length((uint64_t)ceilf(cull_distance) - 1);
        assert(number < TIER_EVERYWHERE);
        next->tiers[number].reach = fmaxf(next->tiers[number].reach, cull_distance);
        next->tiers[number].cells_per_unit = ldexpf(1, -(int)number);
    }
    next->tier_set |= 1U << number;
    return (uint8_t)number;
}

static uint8_t tier_of(const struct filing *filing)
{
    bool placed = place_is_located(&filing->place) || filing->tier == TIER_EVERYWHERE;
    return placed ? filing->tier : TIER_NOWHERE;
}

static struct mover mover_of(uint32_t actor, const struct filing *filing)
{
    const struct place *at = &filing->place;
    if (filing->tier == TIER_EVERYWHERE)
        return (struct mover){.reach_squared = INFINITY, .actor = actor, .space = filing->space};
    return (struct mover){
        at->x, at->y, at->z, filing->reach * filing->reach, actor, .space = filing->space};
}

static uint32_t resting_cell(const struct space *space, uint8_t tier, const struct mover *at)
{
    struct cell cell =
        cell_at(at->x, at->y, space->draft->next->tiers[tier].cells_per_unit, at->space);
    return resting_cell_index(tier, cell.x, cell.y);
}

/* Has every connection that could be in reach of this resting cell scan at once. */
static void alert(struct space *space, uint32_t cell)
{
    static_assert(RESTING_SIDE % ALERT_SIDE == 0, "a resting cell lies in one cell of the alerts");
    struct tier *tier = &space->draft->next->tiers[cell / RESTING_SIDE / RESTING_SIDE];
    struct alerts *alerts = draft_own(space->draft, tier->alerts, sizeof *alerts, &tier->alerted);
    tier->alerts = alerts;
    uint32_t x = cell - 1, y = cell / RESTING_SIDE - 1;
    for (uint32_t i = 0; i < 9; i++)
        alerts->frames[(y + i / 3) % ALERT_SIDE][(x + i % 3) % ALERT_SIDE] =
            (uint32_t)tier->alerted;
}

/* Records that the actor is or was where its entry says. */
static void stir(struct space *space, struct edit edit)
{
    const struct entry *entry = edit.entry;
    if (entry->reach_squared > 0)
        draft_add_stir(space->draft,
                       (struct stir){entry->place.x, entry->place.y, entry->place.z,
                                     sqrtf(entry->reach_squared), .actor = edit.index});
}

/* A crowd's channels are not looked at in every tick, so their connections have to be told. */
static void rule(struct space *space, struct edit edit)
{
    if (!edit.entry->crowds)
        return;
    draft_add_stir(space->draft, (struct stir){.actor = edit.index, .rules = true});
    space->draft->next->crowd_ruled = space->draft->next->frame;
}

static void file(struct entry *entry, const struct filing *filing, const struct mover *mover,
                 bool rests)
{
    entry->place = filing->place;
    entry->reach_squared = tier_of(filing) == TIER_NOWHERE ? 0 : mover->reach_squared;
    entry->rests = rests;
}

/* Resting ------------------------------------------------------------------------------------- */

static void lay_to_rest(struct space *space, uint8_t tier, const struct mover *mover)
{
    struct lodging *lodging = &space->lodgings[mover->actor];
    *lodging = (struct lodging){.tier = tier};
    if (tier == TIER_NOWHERE)
        return;
    lodging->cell = resting_cell(space, tier, mover);
    lodging->spot = cell_add(space->draft, lodging->cell, mover);
    space->draft->next->tiers[tier].resting_count++;
}

/* Connections do not look at a resting actor that they hold, so they have to be told. */
static void wake(struct space *space, uint32_t actor)
{
    struct lodging lodging = space->lodgings[actor];
    if (lodging.tier == TIER_NOWHERE)
        return;
    space->lodgings[cell_remove(space->draft, lodging.cell, lodging.spot)].spot = lodging.spot;
    space->draft->next->tiers[lodging.tier].resting_count--;
    alert(space, lodging.cell);

    struct snapshot *next = space->draft->next;
    struct wakes *wakes = draft_own(space->draft, next->wakes, sizeof *wakes, &next->woke);
    wakes->frames[actor % COUNT_OF(wakes->frames)] = (uint32_t)next->frame;
    next->wakes = wakes;
}

/* Moving -------------------------------------------------------------------------------------- */

static void enlist(struct space *space, uint32_t actor, uint8_t tier, uint64_t now_us)
{
    struct movers *movers = &space->movers[tier];
    MUST_GROW(movers->items, movers->capacity, movers->count + 1);
    space->lodgings[actor] = (struct lodging){movers->count++, .tier = tier, .moving = true};
    space->next_rest_us = min_u64(space->next_rest_us, now_us + REST_US);
}

static void delist(struct space *space, uint32_t actor)
{
    struct lodging lodging = space->lodgings[actor];
    struct movers *movers = &space->movers[lodging.tier];
    movers->items[lodging.spot] = movers->items[--movers->count];
    space->lodgings[movers->items[lodging.spot].actor].spot = lodging.spot;
    space->unsorted |= bit_at(lodging.tier);
}

void space_add(struct space *space, struct edit edit, const struct filing *filing)
{
    struct mover mover = mover_of(edit.index, filing);
    MUST_GROW(space->lodgings, space->lodging_capacity, edit.index + 1);
    space->draft->next->actor_end =
        (uint32_t)max_u64(space->draft->next->actor_end, edit.index + 1);
    lay_to_rest(space, tier_of(filing), &mover);
    file(edit.entry, filing, &mover, true);
    stir(space, edit);
    if (space->lodgings[edit.index].tier != TIER_NOWHERE)
        alert(space, space->lodgings[edit.index].cell);
}

static void dislodge(struct space *space, struct edit edit)
{
    if (space->lodgings[edit.index].moving) {
        delist(space, edit.index);
    } else {
        wake(space, edit.index);
        stir(space, edit);
    }
}

void space_remove(struct space *space, struct edit edit)
{
    dislodge(space, edit);
    rule(space, edit);
    edit.entry->reach_squared = 0;
}

static struct mover *find_mover(const struct space *space, uint32_t actor)
{
    struct lodging lodging = space->lodgings[actor];
    assert(lodging.moving);
    return &space->movers[lodging.tier].items[lodging.spot];
}

void space_move(struct space *space, struct edit edit, const struct filing *to, bool is_ruled,
                uint64_t now_us)
{
    const struct lodging *lodging = &space->lodgings[edit.index];
    uint8_t tier = tier_of(to);
    bool is_placed = tier < TIER_EVERYWHERE;
    float step_squared = is_placed ? place_distance_squared(&edit.entry->place, &to->place) : 0;
    bool jumps = is_ruled || lodging->tier != tier || !(step_squared <= space->teleport_squared);
    bool strides = jumps || space_is_stride(step_squared, to->reach * to->reach);
    if (UNLIKELY(strides))
        stir(space, edit);
    else if (step_squared > space->longest_step_squared)
        space->longest_step_squared = step_squared;
    if (UNLIKELY(!lodging->moving || lodging->tier != tier)) {
        dislodge(space, edit);
        enlist(space, edit.index, tier, now_us);
    }

    struct mover *mover = find_mover(space, edit.index);
    *mover = mover_of(edit.index, to);
    mover->changed_us = now_us;
    if (edit.entry->crowds)
        mover->crowd = (uint16_t)(edit.entry->actor->cls->index + 1);
    file(edit.entry, to, mover, false);
    space->unsorted |= bit_at(tier);
    if (UNLIKELY(strides))
        stir(space, edit);
    if (UNLIKELY(jumps) && tier != TIER_NOWHERE)
        alert(space, resting_cell(space, tier, mover));
    if (UNLIKELY(is_ruled))
        rule(space, edit);
}

void space_rest(struct space *space, struct edit edit)
{
    struct mover mover = *find_mover(space, edit.index);
    uint8_t tier = space->lodgings[edit.index].tier;
    delist(space, edit.index);
    lay_to_rest(space, tier, &mover);
    edit.entry->rests = true;
    stir(space, edit);
    indices_push(&space->rested, edit.index);
}

static void sweep(struct space *space, uint64_t now_us)
{
    uint64_t soonest_us = UINT64_MAX;
    for (size_t tier = 0; tier < COUNT_OF(space->movers); tier++) {
        for (uint32_t spot = space->movers[tier].count; spot--;) {
            const struct mover *mover = &space->movers[tier].items[spot];
            if (now_us >= mover->changed_us + REST_US)
                space_rest(space, draft_actor(space->draft, mover->actor));
            else
                soonest_us = min_u64(soonest_us, mover->changed_us + REST_US);
        }
    }
    space->next_rest_us = max_u64(soonest_us, now_us + SWEEP_US);
}

void space_finish(struct space *space, uint64_t now_us)
{
    if (now_us >= space->next_rest_us)
        sweep(space, now_us);
    FOR_EACH_BIT (tier, space->unsorted & ~bit_at(TIER_NOWHERE))
        grid_rebuild(space->draft, &space->draft->next->tiers[tier], &space->movers[tier]);
    if (space->unsorted && space->has_crowds)
        crowds_rebuild(space);
    space->unsorted = 0;
    space->draft->next->travel += sqrt((double)space->longest_step_squared);
    space->longest_step_squared = 0;
}

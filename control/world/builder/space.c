#include "control/world/builder/space.h"

#include <stdlib.h>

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
    for (size_t level = 0; level < COUNT_OF(space->movers); level++)
        free(space->movers[level].items);
}

void space_add_class(struct space *space, struct actor_class *cls)
{
    struct snapshot *next = space->draft->next;
    if (cls->always_relevant) {
        cls->level = LEVEL_EVERYWHERE;
    } else if (cls->only_relevant_to_owner || !cls->layout->location) {
        cls->level = LEVEL_NOWHERE;
        return;
    } else {
        cls->level = (uint8_t)bit_length((uint64_t)ceilf(cls->cull_distance) - 1);
        assert(cls->level < LEVEL_EVERYWHERE);
        struct level *level = &next->levels[cls->level];
        level->reach = fmaxf(level->reach, cls->cull_distance);
        level->cells_per_unit = ldexpf(1, -cls->level);
    }
    next->level_set |= 1U << cls->level;
}

static uint8_t level_of(const struct actor_class *cls, const struct place *place)
{
    return place_is_located(place) || cls->always_relevant ? cls->level : LEVEL_NOWHERE;
}

static struct mover mover_at(uint32_t actor, uint8_t level, const struct place *place, float reach)
{
    if (level == LEVEL_EVERYWHERE)
        return (struct mover){.reach_squared = INFINITY, .actor = actor};
    return (struct mover){place->x, place->y, place->z, reach * reach, .actor = actor};
}

/* Has every connection that could be in reach of this spot scan at once. */
static void alert(struct space *space, uint8_t number, const struct mover *at)
{
    if (number == LEVEL_NOWHERE)
        return;
    struct level *level = &space->draft->next->levels[number];
    struct alerts *alerts = draft_own(space->draft, level->alerts, sizeof *alerts, &level->alerted);
    level->alerts = alerts;
    uint32_t x = (uint32_t)cell_of(at->x, level->cells_per_unit) - 1;
    uint32_t y = (uint32_t)cell_of(at->y, level->cells_per_unit) - 1;
    for (uint32_t i = 0; i < 9; i++)
        alerts->frames[(y + i / 3) % ALERT_SIDE][(x + i % 3) % ALERT_SIDE] =
            (uint32_t)level->alerted;
}

/* Resting ------------------------------------------------------------------------------------- */

static uint32_t resting_cell(const struct space *space, uint8_t level, const struct mover *at)
{
    float cells_per_unit = space->draft->next->levels[level].cells_per_unit;
    return resting_cell_index(level, cell_of(at->x, cells_per_unit),
                              cell_of(at->y, cells_per_unit));
}

static void lay_to_rest(struct space *space, uint8_t level, const struct mover *mover)
{
    struct lodging *lodging = &space->lodgings[mover->actor];
    *lodging = (struct lodging){.level = level};
    if (level == LEVEL_NOWHERE)
        return;
    lodging->spot = cell_add(space->draft, resting_cell(space, level, mover), mover);
    space->draft->next->levels[level].resting_count++;
}

/* Connections do not look at a resting actor that they hold, so they have to be told. */
static void wake(struct space *space, uint32_t actor, const struct place *place)
{
    struct lodging lodging = space->lodgings[actor];
    if (lodging.level == LEVEL_NOWHERE)
        return;
    struct mover at = mover_at(actor, lodging.level, place, 0);
    uint32_t moved =
        cell_remove(space->draft, resting_cell(space, lodging.level, &at), lodging.spot);
    space->lodgings[moved].spot = lodging.spot;
    space->draft->next->levels[lodging.level].resting_count--;
    alert(space, lodging.level, &at);

    struct snapshot *next = space->draft->next;
    struct wakes *wakes = draft_own(space->draft, next->wakes, sizeof *wakes, &next->woke);
    wakes->frames[actor % COUNT_OF(wakes->frames)] = (uint32_t)next->frame;
    next->wakes = wakes;
}

/* Moving -------------------------------------------------------------------------------------- */

static void enlist(struct space *space, uint32_t actor, uint8_t level, uint64_t now_us)
{
    struct movers *movers = &space->movers[level];
    MUST_GROW(movers->items, movers->capacity, movers->count + 1);
    space->lodgings[actor] = (struct lodging){movers->count++, level, .moving = true};
    space->next_rest_us = min_u64(space->next_rest_us, now_us + REST_US);
}

static void delist(struct space *space, uint32_t actor)
{
    struct lodging lodging = space->lodgings[actor];
    struct movers *movers = &space->movers[lodging.level];
    movers->items[lodging.spot] = movers->items[--movers->count];
    space->lodgings[movers->items[lodging.spot].actor].spot = lodging.spot;
    space->unsorted |= bit_at(lodging.level);
}

void space_add(struct space *space, uint32_t actor, const struct actor_class *cls,
               const struct place *place)
{
    uint8_t level = level_of(cls, place);
    struct mover mover = mover_at(actor, level, place, cls->cull_distance);
    MUST_GROW(space->lodgings, space->lodging_capacity, actor + 1);
    lay_to_rest(space, level, &mover);
    alert(space, level, &mover);
}

void space_remove(struct space *space, uint32_t actor, const struct place *place)
{
    if (space->lodgings[actor].moving)
        delist(space, actor);
    else
        wake(space, actor, place);
}

void space_move(struct space *space, uint32_t actor, const struct actor_class *cls,
                const struct place *from, const struct place *to, uint64_t now_us)
{
    struct lodging *lodging = &space->lodgings[actor];
    uint8_t level = level_of(cls, to);
    if (UNLIKELY(!lodging->moving || lodging->level != level)) {
        space_remove(space, actor, from);
        enlist(space, actor, level, now_us);
    }

    struct mover *mover = &space->movers[level].items[lodging->spot];
    *mover = mover_at(actor, level, to, cls->cull_distance);
    mover->changed_us = now_us;
    space->unsorted |= bit_at(level);
    /* Written so that gaining a location, from NaN, counts as a teleport too. */
    if (UNLIKELY(!(place_distance_squared(from, to) <= space->teleport_squared)) &&
        level != LEVEL_EVERYWHERE)
        alert(space, level, mover);
}

static void sweep(struct space *space, uint64_t now_us, struct indices *rested)
{
    uint64_t soonest_us = UINT64_MAX;
    for (size_t level = 0; level < COUNT_OF(space->movers); level++) {
        for (uint32_t spot = space->movers[level].count; spot--;) {
            struct mover mover = space->movers[level].items[spot];
            if (now_us < mover.changed_us + REST_US) {
                soonest_us = min_u64(soonest_us, mover.changed_us + REST_US);
                continue;
            }
            delist(space, mover.actor);
            lay_to_rest(space, (uint8_t)level, &mover);
            indices_push(rested, mover.actor);
        }
    }
    space->next_rest_us = max_u64(soonest_us, now_us + SWEEP_US);
}

void space_finish(struct space *space, uint64_t now_us, struct indices *rested)
{
    if (now_us >= space->next_rest_us)
        sweep(space, now_us, rested);
    FOR_EACH_BIT (level, space->unsorted & ~bit_at(LEVEL_NOWHERE))
        grid_rebuild(space->draft, &space->draft->next->levels[level], &space->movers[level]);
    space->unsorted = 0;
}

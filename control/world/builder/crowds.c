#include "control/world/builder/crowds.h"

#include "control/world/builder/spots.h"

enum {
    CELLS_PER_CULL_DISTANCE = 32
};

static size_t crowds_size(uint32_t count)
{
    return sizeof(struct crowds) + count * sizeof(struct crowd_grid);
}

static void retire(struct draft *draft, const struct crowds *crowds)
{
    for (uint32_t i = 0; i < crowds->count; i++)
        grid_retire(draft, crowds->classes[i].grid);
    heap_retire(draft->heap, crowds, crowds_size(crowds->count));
}

/* One that is always relevant is filed at the origin, and one that is not filed may be nowhere. */
static bool locate(const struct snapshot *snapshot, struct mover *mover)
{
    const struct place *place = snapshot_place(snapshot, mover->actor);
    mover->x = place->x;
    mover->y = place->y;
    mover->z = place->z;
    return place_is_located(place);
}

static void gather(struct space *space)
{
    struct movers all = space->crowd_movers;
    all.count = 0;
    for (size_t tier = 0; tier < COUNT_OF(space->movers); tier++) {
        struct movers movers = space->movers[tier];
        MUST_GROW(all.items, all.capacity, all.count + movers.count);
        for (uint32_t i = 0; i < movers.count; i++) {
            if (!movers.items[i].crowd)
                continue;
            struct mover *mover = &all.items[all.count];
            *mover = movers.items[i];
            mover->reach_squared = (union spot_field){.space = movers.items[i].space}.real;
            if (tier < TIER_EVERYWHERE || locate(space->draft->next, mover))
                all.count++;
        }
    }
    space->crowd_movers = all;
}

/* Moves those of the first one's class to the start, and takes them from `rest`. */
static struct movers take_class(struct movers *rest)
{
    struct movers taken = {.items = rest->items};
    uint16_t crowd = rest->items->crowd;
    while (taken.count < rest->count && rest->items[taken.count].crowd == crowd)
        taken.count++;
    for (uint32_t i = taken.count; i < rest->count; i++) {
        if (rest->items[i].crowd != crowd)
            continue;
        struct mover mover = rest->items[i];
        rest->items[i] = taken.items[taken.count];
        taken.items[taken.count++] = mover;
    }
    rest->items += taken.count;
    rest->count -= taken.count;
    return taken;
}

void crowds_rebuild(struct space *space)
{
    struct draft *draft = space->draft;
    struct crowd_grid grids[MAX_CLASSES];
    uint32_t count = 0;
    gather(space);
    for (struct movers rest = space->crowd_movers; rest.count; count++) {
        struct movers movers = take_class(&rest);
        const struct actor_class *cls = snapshot_actor(draft->next, movers.items->actor)->cls;
        grids[count] = (struct crowd_grid){
            cls, grid_create(draft, &movers, CELLS_PER_CULL_DISTANCE / cls->cull_distance)};
    }

    if (draft->next->crowds)
        retire(draft, draft->next->crowds);
    struct crowds *crowds = heap_alloc(draft->heap, crowds_size(count));
    crowds->count = count;
    memcpy(crowds->classes, grids, count * sizeof *grids);
    draft->next->crowds = crowds;
}

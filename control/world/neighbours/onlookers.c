/* Who watches, and where. */
#include <stdlib.h>

#include "control/world/neighbours/lookout.h"

enum {
    CELL_METRES = 32
};

/* Every actor is noted, for the next review to file. */
static struct lookout *lookout_create(const struct world *world)
{
    struct lookout *lookout = must_have(calloc(1, sizeof *lookout));
    lookout->world = world;
    lookout->atlas.cells_per_unit =
        (float)(1 / (CELL_METRES * world->config.model.units_per_metre));
    MUST_GROW(lookout->watched, lookout->watched_capacity, world->sequencer.actor_end);
    for (uint32_t index = 0; index < world->sequencer.actor_end; index++)
        indices_push(&lookout->noted, index);
    return lookout;
}

static void lookout_destroy(struct lookout *lookout)
{
    free(lookout->watched);
    free(lookout->noted.items);
    free(lookout->found.items);
    free(lookout->atlas.entries);
    free(lookout);
}

static struct onlooker *find_onlooker(const struct lookout *lookout, const struct source *source)
{
    FOR_EACH_BIT (seat, lookout ? lookout->seats : 0)
        if (lookout->onlookers[seat]->source == source)
            return lookout->onlookers[seat];
    return NULL;
}

static struct onlooker *add_onlooker(struct lookout *lookout, const struct source *source,
                                     const struct neighbour_hooks *hooks)
{
    if (!~lookout->seats)
        return NULL;
    struct onlooker *onlooker = must_have(malloc(sizeof *onlooker));
    *onlooker = (struct onlooker){source, hooks, .seat = (uint8_t)__builtin_ctzll(~lookout->seats)};
    lookout->onlookers[onlooker->seat] = onlooker;
    lookout->seats |= bit_at(onlooker->seat);
    sketches_reset(onlooker);
    return onlooker;
}

void world_unwatch(struct world *world, const struct source *source)
{
    struct lookout *lookout = world->lookout;
    struct onlooker *onlooker = find_onlooker(lookout, source);
    if (!onlooker)
        return;
    for (uint32_t index = 0; index < lookout->watched_capacity; index++) {
        lookout->watched[index].stale_for &= ~bit_at(onlooker->seat);
        if (onlooker_has_sketch(lookout, onlooker, index))
            sketch_free(lookout, onlooker, index);
    }
    lookout->seats &= ~bit_at(onlooker->seat);
    buffer_free(&onlooker->stale.buffer);
    buffer_free(&onlooker->records);
    free(onlooker);
    if (!lookout->seats) {
        lookout_destroy(lookout);
        world->lookout = NULL;
    }
}

/* Regions ------------------------------------------------------------------------------------- */

/* Places are floats. Rounding keeps the order, so an actor that is on a bound stays within it. */
static bool read_region(struct reader *in, struct region *region, struct throng_error *error)
{
    double low[3], high[3];
    *region = (struct region){read_u32(in), .is_whole = true};
    read_bytes(in, low, sizeof low);
    read_bytes(in, high, sizeof high);
    for (size_t axis = 0; axis < 3; axis++) {
        region->low[axis] = (float)low[axis];
        region->high[axis] = (float)high[axis];
        region->is_whole &= low[axis] == -INFINITY && high[axis] == INFINITY;
    }
    return region_check(low, high, error);
}

static bool is_among(const struct region *region, const struct region *others, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (memcmp((const void *)region, (const void *)&others[i], sizeof *region) == 0)
            return true;
    return false;
}

/* Doubts the actors of each of `regions` that `others` lack, if they have entered or left. */
static void survey(struct lookout *lookout, struct onlooker *onlooker, const struct region *regions,
                   uint32_t count, const struct region *others, uint32_t other_count)
{
    for (const struct region *region = regions; region < regions + count; region++) {
        lookout->found.count = 0;
        if (!is_among(region, others, other_count))
            atlas_find(&lookout->atlas, region, &lookout->found);
        for (uint32_t i = 0; i < lookout->found.count; i++) {
            uint32_t index = lookout->found.items[i];
            if (onlooker_has_sketch(lookout, onlooker, index) !=
                onlooker_wants(lookout, onlooker, index))
                onlooker_doubt(lookout, onlooker, index);
        }
    }
}

bool world_watch_regions(struct world *world, const struct source *source, struct reader regions,
                         const struct neighbour_hooks *hooks, struct throng_error *error)
{
    struct region fresh[MAX_REGIONS], former[MAX_REGIONS];
    if (reader_left(&regions) % REGION_BYTES || reader_left(&regions) / REGION_BYTES > MAX_REGIONS)
        return FAIL(error, THRONG_INVALID, "WATCH has up to %d regions of %d bytes, not %zu bytes",
                    MAX_REGIONS, REGION_BYTES, reader_left(&regions));
    uint32_t count = 0;
    while (reader_left(&regions))
        if (!read_region(&regions, &fresh[count++], error))
            return false;

    struct lookout *lookout = world->lookout = world->lookout ?: lookout_create(world);
    lookout_review(lookout);
    struct onlooker *onlooker =
        find_onlooker(lookout, source) ?: add_onlooker(lookout, source, hooks);
    if (!onlooker)
        return FAIL(error, THRONG_LIMIT, "at most %d simulations can watch at once", MAX_ONLOOKERS);
    uint32_t former_count = onlooker->region_count;
    memcpy(former, onlooker->regions, former_count * sizeof *former);
    memcpy(onlooker->regions, fresh, count * sizeof *fresh);
    onlooker->region_count = count;
    survey(lookout, onlooker, former, former_count, fresh, count);
    survey(lookout, onlooker, fresh, count, former, former_count);
    return true;
}

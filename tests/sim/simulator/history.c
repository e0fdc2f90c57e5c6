#include "tests/sim/simulator/history.h"

#include <math.h>
#include <stdlib.h>

#include "protocol/base/buffer.h"

/* The appliance measures in floats, so this close to a limit either answer is right. */
static const double tolerance_m = 0.001;

/* Boxes --------------------------------------------------------------------------------------- */

static void box_add(struct box *box, const double point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (!box->exists || point[axis] < box->low[axis])
            box->low[axis] = point[axis];
        if (!box->exists || point[axis] > box->high[axis])
            box->high[axis] = point[axis];
    }
    box->exists = true;
}

/* Whether two places are within `range` of each other. */
static enum standing box_compare(const struct model *model, const struct box *a,
                                 const struct box *b, double range)
{
    double least = 0, most = 0, tolerance = tolerance_m * model->units_per_metre;
    for (int axis = 0; axis < 3; axis++) {
        double above = a->low[axis] - b->high[axis], below = b->low[axis] - a->high[axis];
        double gap = above > below ? above : below, span = above > below ? below : above;
        least += gap > 0 ? gap * gap : 0;
        most += span * span;
    }
    return sqrt(least) > range + tolerance ? FAR : sqrt(most) < range - tolerance ? NEAR : EDGE;
}

static bool is_teleport(const struct model *model, const struct box *from, const struct box *to)
{
    return !from->exists ||
           box_compare(model, from, to, model->teleport_m * model->units_per_metre) == FAR;
}

/* Actors -------------------------------------------------------------------------------------- */

uint64_t history_lag_us(const struct history *history, const struct throng_class_spec *cls)
{
    if (cls->update_hz == 0 || cls->update_hz >= history->model.tick_hz)
        return 0;
    return (uint64_t)(US_PER_S / cls->update_hz) + model_tick_us(&history->model);
}

static bool is_made_due(const struct ref_world *before, const struct ref_world *after,
                        uint32_t actor)
{
    const struct ref_actor *was = &before->actors[actor], *is = &after->actors[actor];
    for (enum throng_trait trait = 0; trait <= THRONG_TRAIT_CUSTOM; trait++) {
        bool link = trait >= THRONG_TRAIT_OWNER_ACTOR && trait <= THRONG_TRAIT_PARENT;
        bool both_none =
            link && !after->actors[was->traits[trait]].alive && !ref_link(after, actor, trait);
        if (was->traits[trait] != is->traits[trait] && !both_none)
            return true;
    }
    return was->owner != is->owner || was->hidden_from != is->hidden_from ||
           was->forced != is->forced;
}

static void locate(struct history *history, const struct moment *before, struct moment *now,
                   uint32_t actor)
{
    const struct ref_actor *it = &now->world->actors[actor];
    struct bearing *bearing = &now->bearings[actor];
    uint64_t lag_us = history_lag_us(history, it->cls);

    bearing->oldest = history->count - 1;
    if (actor < before->world->end && lag_us && it->alive &&
        !is_made_due(before->world, now->world, actor))
        bearing->oldest = (uint32_t)max_u64(before->bearings[actor].oldest,
                                            history_at(history, now->us - lag_us));
    for (uint32_t i = bearing->oldest; it->located && i < history->count; i++)
        box_add(&bearing->location, history->moments[i]->world->actors[actor].location);
}

/* Viewers ------------------------------------------------------------------------------------- */

static bool is_remembered(const struct history *history, const struct ref_world *world,
                          uint32_t client)
{
    const struct ref_client *it = &world->clients[client];
    bool remembered = history->connected[client];
    for (int trait = 0; trait < REF_CLIENT_TRAITS; trait++)
        remembered |= it->traits[trait] != 0;
    for (int viewer = 0; viewer < THRONG_MAX_VIEWERS; viewer++)
        remembered |= it->views[viewer].at_point || world->actors[it->views[viewer].target].alive;
    for (uint32_t actor = 1; !remembered && actor < world->end; actor++)
        remembered = world->actors[actor].alive && world->actors[actor].owner == client;
    return remembered;
}

/* A commit destroys last, so a rider that goes with its vehicle leaves its view at the vehicle. */
static uint32_t last_anchor(const struct ref_world *before, const struct ref_world *after,
                            uint32_t target)
{
    if (after->actors[target].alive)
        return ref_anchor(after, target);
    struct ref_world *spared = ref_copy(after);
    for (uint32_t actor = 1; actor < after->end; actor++)
        spared->actors[actor].alive = actor >= before->end || before->actors[actor].alive;
    uint32_t anchor = ref_anchor(spared, target);
    free(spared);
    return anchor;
}

static struct sight look(const struct history *history, const struct moment *before,
                         const struct moment *now, uint32_t client, int viewer)
{
    const struct ref_view *view = &now->world->clients[client].views[viewer];
    const struct sight *last = &before->sights[client][viewer];
    struct sight sight = {0};

    if (view->at_point)
        box_add(&sight.place, view->point);
    else if (view->target && view->target < before->world->end &&
             !before->world->actors[view->target].alive)
        sight = *last;
    else if (view->target)
        sight.place = now->bearings[last_anchor(before->world, now->world, view->target)].location;

    if (view->target && !now->world->actors[view->target].alive)
        sight.doubtful |= !is_remembered(history, now->world, client);
    sight.jumped = is_teleport(&history->model, &last->place, &sight.place);
    return sight;
}

/* Rule 6. */
static enum standing measure(const struct model *model, const struct moment *before,
                             const struct moment *now, uint32_t client, uint32_t actor)
{
    uint32_t anchor = ref_anchor(now->world, actor);
    const struct ref_actor *it = &now->world->actors[anchor];
    const struct box *place = &now->bearings[anchor].location;
    double cull = (double)it->traits[THRONG_TRAIT_CULL_DISTANCE];
    if (cull == 0)
        cull = it->cls->cull_distance;
    if (cull == 0)
        cull = model->cull_distance_m * model->units_per_metre;

    enum standing best = FAR;
    for (int viewer = 0; place->exists && viewer < THRONG_MAX_VIEWERS; viewer++) {
        const struct sight *sight = &now->sights[client][viewer];
        enum standing standing =
            sight->place.exists ? box_compare(model, place, &sight->place, cull) : FAR;
        if (standing == NEAR && sight->doubtful)
            standing = EDGE;
        if (standing == NEAR && (sight->jumped || anchor >= before->world->end ||
                                 is_teleport(model, &before->bearings[anchor].location, place)))
            standing = LANDED;
        if (standing > best)
            best = standing;
    }
    return best;
}

static void judge(const struct model *model, const struct moment *before, struct moment *now,
                  uint32_t client, uint32_t actor)
{
    enum ruling ruling = ref_rule(now->world, client, actor);
    enum standing standing =
        ruling == RULED_OUT ? FORBIDDEN : measure(model, before, now, client, actor);
    now->bearings[actor].in_range[client] = standing >= EDGE;
    now->bearings[actor].standings[client] = ruling == RULED_IN ? GRANTED : standing;
}

/* Moments ------------------------------------------------------------------------------------- */

void history_add(struct history *history, const struct ref_world *world, uint64_t frame,
                 uint64_t us)
{
    struct moment *now = calloc(1, sizeof *now + world->end * sizeof *now->bearings);
    history->moments = array_grow(history->moments, &history->capacity, history->count + 1,
                                  sizeof(struct moment *));
    assert(now && history->moments);
    *now = (struct moment){frame, us, .world = world};
    const struct moment *before = history->count ? history_last(history) : now;
    history->moments[history->count++] = now;

    for (uint32_t actor = 1; actor < world->end; actor++)
        locate(history, before, now, actor);
    for (uint32_t client = 0; client < REF_CLIENTS; client++) {
        for (int viewer = 0; viewer < THRONG_MAX_VIEWERS; viewer++)
            now->sights[client][viewer] = look(history, before, now, client, viewer);
        for (uint32_t actor = 1; actor < world->end; actor++)
            judge(&history->model, before, now, client, actor);
    }
}

void history_free(struct history *history)
{
    for (uint32_t i = 0; i < history->count; i++)
        free(history->moments[i]);
    free(history->moments);
}

uint32_t history_of_frame(const struct history *history, uint64_t frame)
{
    uint32_t moment = history->count - 1;
    while (moment && history->moments[moment - 1]->frame >= frame)
        moment--;
    return moment;
}

uint32_t history_at(const struct history *history, uint64_t us)
{
    uint32_t moment = history->count - 1;
    while (moment && history->moments[moment]->us > us)
        moment--;
    return moment;
}

/* How urgent an actor is to a viewer: its class's priority, times its wait, times a weight. */
#include "dataplane/replication/stages.h"

static float squared(double value)
{
    return (float)(value * value);
}

struct weights weights_of(const struct model *model)
{
    double unit = model->units_per_metre;
    return (struct weights){
        .target = (float)model->target_weight,
        .nearest = (float)model->nearest_weight,
        .behind_far = (float)model->behind_far_weight,
        .behind_far_beyond = squared(model->behind_far_m * unit),
        .behind_near = (float)model->behind_near_weight,
        .behind_near_beyond = squared(model->behind_near_m * unit),
        .sight = (float)model->sight_weight,
        .sight_within = squared(model->sight_m * unit),
        .sight_cosine_squared = squared(cos(model->sight_degrees * M_PI / 180)),
        .ahead_far = (float)model->ahead_far_weight,
        .ahead_far_beyond = squared(model->ahead_far_m * unit),
    };
}

struct gaze gaze_of(const struct weights *weights, const struct viewer *viewer)
{
    struct gaze gaze = {weights, .viewer = viewer};
    for (uint32_t i = 0; i < viewer->count; i++) {
        gaze.ahead_x[i] = cosf(viewer->places[i].yaw);
        gaze.ahead_y[i] = sinf(viewer->places[i].yaw);
    }
    return gaze;
}

/* For one viewer. */
static float weight_of(const struct gaze *gaze, uint32_t viewer, uint32_t index,
                       const struct entry *entry)
{
    const struct weights *weights = gaze->weights;
    const struct place *eye = &gaze->viewer->places[viewer], *place = &entry->place;
    const struct rules *rules = entry->actor->rules;
    uint32_t target = gaze->viewer->targets[viewer];
    if (target != NO_ACTOR && (index == target || (rules && rules->instigator == target)))
        return weights->target;
    if (!place_is_located(place) || !place_is_located(eye))
        return 1;

    float distance = place_distance_squared(place, eye);
    float ahead =
        (place->x - eye->x) * gaze->ahead_x[viewer] + (place->y - eye->y) * gaze->ahead_y[viewer];
    if (ahead < 0) {
        if (distance > weights->behind_far_beyond)
            return weights->behind_far;
        return distance > weights->behind_near_beyond ? weights->behind_near : 1;
    }
    if (distance < weights->sight_within &&
        ahead * ahead > distance * weights->sight_cosine_squared)
        return weights->sight;
    return distance > weights->ahead_far_beyond ? weights->ahead_far : 1;
}

float priority_of(const struct gaze *gaze, const struct snapshot *snapshot, uint32_t index,
                  uint32_t waited_ms)
{
    const struct entry *entry = snapshot_entry(snapshot, index);
    const struct viewer *viewer = gaze->viewer;
    float weight = weight_of(gaze, viewer->count - 1, index, entry);
    for (uint32_t i = 0; i + 1 < viewer->count; i++)
        if (viewer->view->kinds[i] != VIEW_NONE)
            weight = fmaxf(weight, weight_of(gaze, i, index, entry));
    return entry->actor->cls->priority * ((float)waited_ms / 1000) * weight;
}

/* Eight buckets to an octave, over the priorities that the settings' ranges allow. */
static unsigned bucket_of(const struct gaze *gaze, const struct snapshot *snapshot, uint32_t index)
{
    int rank = priority_rank(priority_of(gaze, snapshot, index, 1000)) >> 4;
    return (unsigned)(rank - (priority_rank(0x1p-21F) >> 4));
}

void priority_select(const struct tick *tick, uint32_t *actors, uint32_t count, uint32_t wanted)
{
    if (!wanted)
        return;
    struct gaze gaze = gaze_of(&tick->replicator->weights, &tick->viewer);
    uint32_t sizes[42 * 8] = {0};
    for (uint32_t i = 0; i < count; i++)
        sizes[bucket_of(&gaze, tick->snapshot, actors[i])]++;

    unsigned last = COUNT_OF(sizes) - 1; /* the bucket that is taken in part */
    uint32_t from_last = wanted;
    for (; sizes[last] < from_last; last--)
        from_last -= sizes[last];

    for (uint32_t i = 0, chosen = 0; chosen < wanted; i++) {
        uint32_t actor = actors[i];
        unsigned bucket = bucket_of(&gaze, tick->snapshot, actor);
        if (bucket < last || (bucket == last && !from_last))
            continue;
        from_last -= bucket == last;
        actors[i] = actors[chosen];
        actors[chosen++] = actor;
    }
}

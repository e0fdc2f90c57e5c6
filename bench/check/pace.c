#include "bench/check/pace.h"

#include <math.h>
#include <stdlib.h>

#include "bench/host.h"

/* One actor's updates. The times are 0 for none. */
struct beat {
    uint64_t before_us, last_us; /* the last before the window, and the last of all */
    uint32_t count;              /* in the window */
};

struct neighbour {
    int64_t distance; /* squared */
    uint32_t actor;
};

struct pace {
    const struct record *record;
    uint32_t player, nearest_count;
    uint64_t began_us; /* UINT64_MAX until then */
    uint64_t nearest_updates;
    uint64_t step;                          /* that the next is of */
    struct neighbour nearest[PACE_NEAREST]; /* nearest first */
    struct beat beats[];
};

struct pace *pace_create(const struct record *record, uint32_t player)
{
    uint32_t players = record->scene.players;
    struct pace *pace = host_allocate(1, sizeof *pace + players * sizeof *pace->beats);
    pace->record = record;
    pace->player = player;
    pace->nearest_count = min_u64(PACE_NEAREST, players - 1);
    pace->began_us = UINT64_MAX;
    for (uint32_t i = 0; i < pace->nearest_count; i++)
        pace->nearest[i].actor = i + (i >= player);
    return pace;
}

void pace_destroy(struct pace *pace)
{
    free(pace);
}

/* The nearest --------------------------------------------------------------------------------- */

/* Any players, as many as are wanted, bound how far the nearest are. The last step's do it well. */
static uint32_t reach_cm(const struct pace *pace, const struct pose *poses)
{
    uint64_t farthest = 0;
    for (uint32_t i = 0; i < pace->nearest_count; i++)
        farthest = max_u64(
            farthest, pose_distance_squared(&poses[pace->nearest[i].actor], &poses[pace->player]));
    return (uint32_t)sqrt((double)farthest) + 1;
}

static void offer(struct pace *pace, struct neighbour neighbour)
{
    uint32_t place = pace->nearest_count - 1;
    if (neighbour.distance >= pace->nearest[place].distance)
        return;
    for (; place && neighbour.distance < pace->nearest[place - 1].distance; place--)
        pace->nearest[place] = pace->nearest[place - 1];
    pace->nearest[place] = neighbour;
}

static void find_nearest(struct pace *pace, uint64_t step)
{
    const struct pose *poses = record_pose(pace->record, step, 0), eye = poses[pace->player];
    uint32_t reach = reach_cm(pace, poses), players = pace->record->scene.players;
    for (uint32_t i = 0; i < pace->nearest_count; i++)
        pace->nearest[i].distance = INT64_MAX;
    for (uint32_t actor = 0; actor < players; actor++)
        if (UNLIKELY(pose_is_in_square(&poses[actor], &eye, reach)) && actor != pace->player)
            offer(pace, (struct neighbour){pose_distance_squared(&poses[actor], &eye), actor});
    pace->step = step;
}

static bool is_among_nearest(struct pace *pace, uint32_t actor, uint64_t step)
{
    if (!pace->nearest_count)
        return false;
    if (step != pace->step)
        find_nearest(pace, step);
    bool found = false;
    for (uint32_t i = 0; i < pace->nearest_count; i++)
        found |= pace->nearest[i].actor == actor;
    return found;
}

/* Rates --------------------------------------------------------------------------------------- */

void pace_note(struct pace *pace, uint32_t actor, uint64_t step, uint64_t heard_us)
{
    struct beat *beat = &pace->beats[actor];
    beat->last_us = heard_us;
    if (heard_us <= pace->began_us) {
        beat->before_us = heard_us;
        return;
    }
    beat->count++;
    pace->nearest_updates += is_among_nearest(pace, actor, step);
}

void pace_begin(struct pace *pace, uint64_t now_us)
{
    pace->began_us = now_us;
}

double pace_nearest_hz(const struct pace *pace, uint64_t now_us)
{
    if (now_us <= pace->began_us || !pace->nearest_count)
        return 0;
    return (double)pace->nearest_updates / pace->nearest_count * US_PER_S /
           (double)(now_us - pace->began_us);
}

double pace_slowest_hz(const struct pace *pace, uint64_t now_us)
{
    double longest_us = 0;
    for (uint32_t actor = 0; actor < pace->record->scene.players; actor++) {
        const struct beat *beat = &pace->beats[actor];
        if (!beat->count)
            return 0;
        uint64_t from_us = beat->before_us ?: pace->began_us;
        double ended_us = (double)(beat->last_us - from_us) / beat->count;
        double going_us = (double)(now_us - from_us) / (beat->count + 1);
        if (ended_us > longest_us || going_us > longest_us)
            longest_us = fmax(ended_us, going_us);
    }
    return US_PER_S / longest_us;
}

/* Reads replicas of libthrong-client into the form that the checker takes. */
#pragma once

#include <throng/client.h>

#include "bench/check/checker.h"

/* If its class has a kit, the result borrows `gear`. */
struct sighting sight_replica(const struct scene *scene, const struct throng_replica *replica,
                              struct gear *gear);

/* All that one client holds. All zero is empty. */
struct view {
    struct sighting *sightings;
    struct gear *gear;
    uint32_t count, capacity, gear_capacity;
};

void sight_all(struct view *view, const struct scene *scene, const struct throng_client *client);
void view_free(struct view *view);

/* Reads replicas of libthrong-client into the form that the checker takes. */
#pragma once

#include <string.h>
#include <throng/client.h>

#include "bench/check/checker.h"

/* What a replica's user pointer holds. All zero is one that has not been seen. */
struct memo {
    uint64_t frame : 40; /* that it was last seen with */
    uint64_t actor : 24; /* as a sighting's */
};

static_assert(sizeof(struct memo) == sizeof(void *), "it takes a pointer's place");

static inline struct memo memo_of(const struct throng_replica *replica)
{
    struct memo memo;
    memcpy(&memo, &(void *){throng_replica_user(replica)}, sizeof memo);
    return memo;
}

static inline void memo_set(struct throng_replica *replica, struct memo memo)
{
    void *user;
    memcpy(&user, &memo, sizeof user);
    throng_replica_set_user(replica, user);
}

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

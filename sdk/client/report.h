/* Turns what has happened to a scene into the game's callbacks. It needs no memory. */
#pragma once

#include "sdk/client/scene.h"

/*
 * After a good payload, or with an empty journal when a review is due. False if more calls wait
 * than can be kept.
 */
bool report_all(struct scene *scene);

/* Spawns a replica that is in no slot, and that must be despawned before the report ends. */
void report_passing(struct scene *scene, struct throng_replica *replica);

/* Does nothing for one that the game has not seen. */
void report_despawn(const struct scene *scene, struct throng_replica *replica);

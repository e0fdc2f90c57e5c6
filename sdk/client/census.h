/* Keeps a replica's mentions in step with its values. */
#pragma once

#include "sdk/client/scene.h"

/*
 * For the spawn or the update of a replica with extras, once its payload has been read. False when
 * out of memory. Nothing undoes this: a failure ends the connection, and mentions with it.
 */
bool census_take(struct scene *scene, const struct change *change);

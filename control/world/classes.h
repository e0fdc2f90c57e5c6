/* The world's classes and assets. */
#pragma once

#include "control/world/world.h"
#include "protocol/schema/class.h"

/* Takes `cls`, also when it fails. Returns the world's class of that path, if the two agree. */
const struct throng_class *world_add_class(struct world *world, struct throng_class *cls,
                                           struct throng_error *error);
const struct throng_class *world_find_class(const struct world *world, const char *path);

/*
 * The next frame builds each class that was added since the last. One who adds many at leisure
 * stops while this is false, and a frame is then made soon.
 */
bool world_pace_classes(struct world *world);

/* In the order that they were added, and NULL after the last. */
const struct throng_class *world_class_at(const struct world *world, uint32_t index);

/* Gives one of the world's classes the source's `number` for it, which must be the next. */
bool world_declare(struct world *world, struct source *source, uint32_t number,
                   const struct throng_class *cls, struct throng_error *error);

/* Assets -------------------------------------------------------------------------------------- */

/* A commit may name only assets that were added. They last as long as the world. */
bool world_add_asset(struct world *world, const char *path, size_t size,
                     struct throng_error *error);

/* Or NULL. */
const char *world_asset_path(const struct world *world, uint64_t guid);

/* In the order that they were added; NULL past the last. */
const char *world_asset_at(const struct world *world, uint32_t index);

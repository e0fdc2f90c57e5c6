/*
 * A portrait: what a source would send to rebuild a part of the world, with the same NetGUIDs.
 *
 * Its commit is WHOLE. All the spawns come first, each with its claim; then what is set for
 * clients; and then each actor's initial and present values, items, traits and hidings.
 *
 * It is made between commits, in one go. Each fails if it would not fit a feed message. The passage
 * must be freed either way.
 */
#pragma once

#include "control/world/heap.h"
#include "control/world/tap/passage.h"
#include "control/world/world.h"

/* For a simulation that takes up: the source's actors under its handles, as last written. */
bool portrait_of_source(const struct world *world, const struct source *source,
                        struct passage *passage, struct throng_error *error);

/* For an observer: everything as of the last frame, in the names that the tap goes on with. */
bool portrait_of_world(const struct world *world, struct passage *passage,
                       struct throng_error *error);

/* For a receiver, and not WHOLE: these actors in transit and their subobjects, by NetGUID. */
void portrait_of_arrivals(const struct world *world, const struct source *source,
                          const struct indices *roots, struct passage *passage);

/* Hand-overs between simulations, around a commit's frame. See sequencer/tenure.h. */
#pragma once

#include "control/world/source.h"

struct world;

/* Before the frame: puts what the commit hands over in transit. An unknown name sends it back. */
void handover_transfer(struct world *world, struct source *source);

/* After it, and before calls are consumed: settings and kept calls follow their actors. */
void handover_follow(struct world *world, const struct source *source);

/* Last: tells the other sources. This one is told after its receipt, by world_tell_waiting(). */
void handover_tell_others(struct world *world, const struct source *source, bool has_restored);

/* Sends portraits of the arrivals that its stream has not had, if it hears calls. */
void handover_tell(struct world *world, struct source *source);

/* How many actors are in transit to it, without their subobjects. */
uint32_t handover_count(const struct world *world, const struct source *source);

/* Sends those back to their givers, or else ends them. A commit of the source's must follow. */
void handover_give_back(struct world *world, struct source *source);

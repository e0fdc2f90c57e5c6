/* A world's part in getting each reliable call to every edge once: see sequencer/call_numbers.h. */
#pragma once

#include "control/world/world.h"
#include "protocol/base/buffer.h"

enum numbering_role {
    NUMBERING_ALONE,  /* a call is settled as soon as it is applied */
    NUMBERING_ORIGIN, /* each reliable call in its frames has a number of its own before it */
    NUMBERING_EDGE,   /* it heeds the numbers of every series, from any source */
};

/* Before the first commit. */
void world_number_calls(struct world *world, enum numbering_role role);

/* Every edge has this frame. Call it at each poll: simulations are told, and let go of calls. */
void world_settle(struct world *world, uint64_t frame);

/* Appends a NUMBER for each series, by which an edge sees whether it lacks a call. */
void world_put_numbers(const struct world *world, struct buffer *out);

/* Whether that simulation has brought back its calls from a former life of the appliance. */
bool world_has_calls_of(const struct world *world, const char *name);

/* The connections that were ended since they might lack a call. */
uint64_t world_calls_cut_off(const struct world *world);

/* The world's side ---------------------------------------------------------------------------- */

/* For a commit that is applied. It comes before the frame, whose calls would follow the gap. */
void numbering_review(struct world *world, struct source *source);

/* A frame's entries as operations. */
#pragma once

#include "control/world/tap/gist.h"

/*
 * A frame has an actor's spawn beside its values, and may have its initial items last. A commit
 * needs every handle before any value, and initial values before others. So it has three parts.
 */
struct retelling {
    struct pen pen;
    struct buffer *spawns; /* and what is set for clients; the others are appended in the end */
    struct buffer *initial, *rest;
    struct gist *gist; /* or NULL */
};

/* Of the sequencer's frame, which the pen's snapshot does not have yet. */
void retell_frame(struct retelling *retelling);

/* retell_bulk.c. Takes what follows the actor in an ENTRY_BULK. */
void retell_bulk(struct retelling *retelling, uint32_t index, struct reader *in);

/* Revives those of these 64 placements, from `first`, that the level does not have as destroyed. */
void retell_revivals(struct pen *pen, uint32_t level, uint32_t first, uint64_t placements);

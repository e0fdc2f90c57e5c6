/*
 * The gist of a frame: its commit, cut down to what a reliable call or a tear-off depends on.
 *
 * It has the spawns with their values, owners, traits, hidings, what is set for clients, reliable
 * calls and endings, and the whole core of each actor that it calls or tears off. It has no other
 * write or item, and no move of a viewer from one point to another. So a world that has missed
 * frames can apply their gists and then a portrait, and its clients get what they would from a
 * shard that had skipped those snapshots.
 */
#pragma once

#include "control/world/tap/pen.h"

/* All zero is empty. */
struct gist {
    struct buffer frame; /* a FRAME, or nothing if the gist is empty */
    bool has_calls;      /* or tear-offs */
    struct buffer rest;  /* as in struct retelling */
    uint32_t last_shown;
};

/* The parts of a commit, as retelling.c has them. Each is the end of a buffer. */
struct retold {
    struct reader spawns, initial, rest;
};

/* Takes the start of a FRAME, up to its operations. */
void gist_begin(struct gist *gist, const struct buffer *frame);

/* For each entry of the frame, with what was written for it. */
void gist_note(struct gist *gist, struct pen *pen, const uint8_t *entry, struct retold retold);

/* Takes all the initial values, and the endings as the rest. */
void gist_finish(struct gist *gist, struct retold retold);

void gist_free(struct gist *gist);

/*
 * The tap: each frame as a commit, made once for all who follow it, and not at all for nobody.
 *
 * A portrait and the commits that follow it give another world what the clients of this one get,
 * frame for frame. They have nothing about connections: admissions, loaded levels or kicks. In each
 * commit the spawns and all that is set for clients come before the first WRITE.
 *
 * Until a world has issued a NetGUID its id may change. So its portrait then names none, and the
 * commit with its first NetGUID is WHOLE too.
 */
#pragma once

#include "control/world/tap/passage.h"
#include "control/world/world.h"

struct gist;

struct follower {
    /* The passage is lent. This must not call the world. */
    void (*told)(void *context, const struct passage *passage);
    void *context;
    struct gist *gist; /* unless NULL, it has each frame's when that is told; for one follower */
    struct follower *next; /* the tap's */
};

/* Tells the follower of a portrait at once, and then of each frame. It fails as portraits do. */
bool world_follow(struct world *world, struct follower *follower, struct throng_error *error);

/* Tells it of each frame, for one that has its portraits made apart. */
void world_follow_frames(struct world *world, struct follower *follower);

/* Each must, before the world is destroyed. It does nothing to one that does not follow. */
void world_unfollow(struct world *world, struct follower *follower);

/* The world's side ---------------------------------------------------------------------------- */

/* All zero has no follower. */
struct world_tap {
    struct follower *followers;
    bool was_blank; /* no NetGUID had been issued */
    struct passage passage;
    struct buffer initial, rest; /* the later parts of the commit in hand */
    struct buffer strays;        /* since the last commit: see builder/views.h */
};

/* For a frame that the sequencer has made but not finished, and the builder has not seen. */
void tap_frame(struct world *world);

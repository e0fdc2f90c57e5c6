/*
 * A mirror: a world that follows another's tap, with that one's NetGUIDs, frame numbers and time.
 *
 * It makes no frame of its own. What waits for one, such as a client's level, goes into the
 * original's next.
 */
#pragma once

#include "control/world/world.h"

/* A FRAME of a passage or of a gist. */
struct told_frame {
    uint64_t number, time_us;
    struct reader operations;
};

/* Takes the next message off `messages`. False unless it is a FRAME. */
bool told_frame_read(struct reader *messages, struct told_frame *frame);

enum mirror_outcome {
    MIRROR_APPLIED,
    MIRROR_REFUSED, /* no frame was made */
    MIRROR_ASTRAY,  /* one was, and it lacks an actor */
    MIRROR_UNFIT,   /* this world cannot be like the original: a class disagrees, or it is full */
};

enum {
    FRAME_BITS = 62, /* of a number that is taken from another world */
    /* Besides one for each gist, a portrait may need so many numbers after the mirror's last. */
    PORTRAIT_FRAMES = 3,
};

/* The world must have had no actor. Close it before the world is destroyed. */
void mirror_open(struct world *world);
void mirror_close(struct world *world);

/* The original is another process from now on. Actors stay, and it may claim them. */
void mirror_change_original(struct world *world);

/* Whether it has had actors of a world with another id. */
bool mirror_is_foreign(const struct world *world, uint64_t world_id);

/* Takes the id, and makes a frame to be rid of all that is foreign. */
void mirror_adopt(struct world *world, uint64_t world_id, uint64_t now_us);

/* Adds the classes and assets that it lacks, and gives the FRAME that follows them. */
enum mirror_outcome mirror_read_passage(struct world *world, struct reader passage,
                                        struct told_frame *frame, struct throng_error *error);

/* A number that it has passed already is replaced by the next. */
enum mirror_outcome mirror_take_frame(struct world *world, const struct told_frame *frame,
                                      uint64_t now_us, struct throng_error *error);

/* Shards see nothing of the frames between these two calls but the last, and every call. */
void mirror_cover(struct world *world);
void mirror_uncover(struct world *world);

/*
 * While covered: ends the connections whose space or groups were others in that earlier snapshot.
 * Returns how many.
 */
uint32_t mirror_dismiss_moved(struct world *world, const struct snapshot *earlier);

/* Something has waited for a frame for so long that any other world would make one. */
bool world_wants_frame(const struct world *world, uint64_t now_us);

/* The world's side ---------------------------------------------------------------------------- */

/* All zero in any other world. */
struct mirror {
    struct source *source;
    uint64_t frame, time_us;  /* of the commit in hand */
    uint64_t offset_us;       /* from the original's time, where that is behind an earlier one's */
    bool has_had_actors;      /* under this id */
    struct world_hooks hooks; /* the world's own, while it is covered */
    struct garbage *withheld;
};

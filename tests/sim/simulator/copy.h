/* A second world that is given what portraits and the tap say, and is held against the first. */
#pragma once

#include "control/world/tap/gist.h"
#include "control/world/tap/tap.h"
#include "tests/sim/simulator/copies.h"

struct copy {
    struct rig *rig;
    struct play_tallies *tallies;
    struct world *world;
    struct source *source;
    uint32_t declared;
    bool is_foreign;  /* it ignores claims, as a world does that has another id */
    struct map guids; /* by its own NetGUID: where `originals` has the original's */
    struct buffer originals;
    struct map places; /* by the original's NetGUID: the index here */
    uint64_t call_end;
    uint64_t own_frame; /* before the last commit, which need not have made one */

    struct follower follower;
    bool follows, has_news;
    bool lags;               /* a mirror that takes only the gists */
    uint64_t frame, time_us; /* of the last FRAME */
};

/* Criterion's assertions are slow even when they hold. */
static inline void require(bool holds, const char *what)
{
    if (!holds)
        cr_assert_fail("%s", what);
}

/* What copy_compare() holds equal. */
enum likeness {
    LIKE_THE_FRAME,    /* all that a shard reads, and what happened in the last frame */
    LIKE_THE_SNAPSHOT, /* the same without those events */
    LIKE_THE_GIST,     /* who may have each actor, its initial values, and the reliable calls */
    LIKE_THE_WRITES,   /* the values as last written, in place of those in the snapshot */
};

/* copy_compare.c. `calls` is how many the last frame had. */
void copy_compare(struct copy *copy, enum likeness likeness, uint64_t calls);

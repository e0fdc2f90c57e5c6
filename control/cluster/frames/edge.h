/* An edge's frames office, for the files that make it up. */
#pragma once

#include "control/cluster/frames/letters.h"
#include "control/world/mirror.h"
#include "dataplane/snapshot.h"
#include "protocol/base/queue.h"

struct edge {
    struct cluster *cluster;
    struct world *world;
    struct progress *progress;
    struct term *term;      /* or NULL */
    uint64_t life;          /* of the origin whose frames the world has, or 0 */
    struct buffer names;    /* of that one's simulations */
    struct byte_queue held; /* bulletins that cannot be applied yet, each after a u32 size */
    uint64_t dropped_frame; /* at most the number of the last for which there was no room */
    unsigned doublings;     /* of that room */
    bool has_missed;        /* and no bulletin has come since, to show whether that matters */
    bool has_asked_for_frame;
    bool is_unfit; /* it has reported that as fatal, and asks for no more */
    uint64_t cut_off;
};

static inline uint64_t now_us(const struct edge *edge)
{
    return cluster_now(edge->cluster).us;
}

static inline void note_frame(struct edge *edge)
{
    cluster_pass_frame(edge->cluster, world_snapshot(edge->world)->frame);
    edge->has_asked_for_frame = false;
}

/* catch_up.c */

/* It stops serving frames until the portrait has come. */
void catch_up_ask(struct edge *edge);

/* Reports a frame that was not applied, and asks if that can help. */
void catch_up_after(struct edge *edge, enum mirror_outcome outcome,
                    const struct throng_error *error);

/* Takes a LETTER_PORTRAIT. False if it is malformed, or was not asked for. */
bool catch_up_read(struct edge *edge, struct reader letter);

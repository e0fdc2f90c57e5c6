/* The origin's frames office, for the files that make it up. */
#pragma once

#include "control/cluster/frames/history.h"
#include "control/cluster/frames/letters.h"
#include "control/world/mirror.h"
#include "control/world/numbering.h"
#include "control/world/origin.h"
#include "control/world/tap/tap.h"

struct edge {
    struct term *term; /* or NULL */
    bool wants_portrait, has_portrait, has_names;
    uint64_t last_frame, lacks_after; /* these three are from its letter */
    struct buffer awaited;
    uint64_t due_us, calm_us; /* when it may have a portrait, and when that is not soon */
    unsigned doublings;
};

struct origin {
    struct cluster *cluster;
    struct world *world;
    struct follower follower;
    struct gist gist;
    struct frame_history history;
    struct buffer names, spare_names;
    uint64_t rested_us; /* from the last portrait */
    uint64_t cut_off;
    uint32_t edge_count, edge_end;
    struct edge edges[MAX_EDGES];
};

#define FOR_EACH_EDGE(each, origin)                                                             \
    for (struct edge * (each) = (origin)->edges; (each) < (origin)->edges + (origin)->edge_end; \
         (each)++)                                                                              \
        if ((each)->term)

/* portraits.c. Paints one for all edges that have asked and need wait no longer, if it is time. */
void portraits_poll(struct origin *origin, uint64_t now_us);

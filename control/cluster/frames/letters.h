/*
 * What the frames' offices say to each other.
 *
 * A bulletin is a frame: u64 world id, u64 the number of the frame before, and the tap's passage.
 * *Names* are those of simulations, each followed by a zero.
 */
#pragma once

#include "control/cluster/office.h"
#include "control/world/numbering.h"

enum frame_letter {
    /*
     * From an edge, for a portrait: u64 the number of its last frame; u64 the origin's frame after
     * which it lacks the calls, or LACKS_NOTHING; the names that must first have restored.
     */
    LETTER_PORTRAIT_WANTED = FIRST_FRAME_LETTER,
    LETTER_FRAME_WANTED, /* no fields: something at the edge waits for a frame */

    /* From the origin. */
    /* u64 world id, u8 1 if all those names came back, u32 a size, gists of it, the passage. */
    LETTER_PORTRAIT,
    LETTER_SIMULATIONS, /* names; after the term's first portrait, and whenever they change */
};

#define LACKS_NOTHING UINT64_MAX

enum {
    MAX_NAMES_BYTES = 64 << 10
};

static inline bool names_are_valid(struct reader names)
{
    return reader_left(&names) <= MAX_NAMES_BYTES && (!reader_left(&names) || !names.end[-1]);
}

#define MAY_LACK_A_CALL "they may lack a reliable call"

static inline void report_cut_off(struct cluster *cluster, uint32_t count, const char *why)
{
    cluster_counts(cluster)->clients_cut_off += count;
    if (count)
        cluster_report(cluster, NEWS_TROUBLE, "%u clients must join again: %s", count, why);
}

/* For the connections that the world has ended for a gap in the numbers of calls. */
static inline void count_cut_off(struct cluster *cluster, uint64_t *counted)
{
    uint64_t count = world_calls_cut_off(cluster_config(cluster)->world);
    report_cut_off(cluster, (uint32_t)(count - *counted), MAY_LACK_A_CALL);
    *counted = count;
}

extern const struct office origin_frames_office, edge_frames_office;

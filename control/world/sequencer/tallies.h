/*
 * Tallies: how far this world has had each series of reliable calls to clients.
 *
 * A simulation's series is its instance, or that of the process that it took up from. It makes its
 * unsettled calls again when it restores, and an origin tells an edge again what that may have
 * missed. A world drops what it has had, and notes whose connections must end for what it will
 * never have.
 */
#pragma once

#include "control/world/numbering.h"
#include "control/world/source.h"

struct operation;

enum {
    MAX_TALLIES = 1024 /* beyond that, the one that has been idle for longest is forgotten */
};

struct tally {
    uint64_t series, had;
    uint64_t settled;                /* as its source was told */
    uint64_t awaited, awaited_frame; /* what will be, once every edge has that frame */
    bool has_returned;               /* it began here with a REPEAT */
};

struct tallies {
    enum numbering_role role;
    uint64_t own_series;           /* for calls that come to an origin without numbers */
    struct tally all[MAX_TALLIES]; /* the latest first */
    uint32_t count;
    uint64_t cut_off; /* connections */

    /* By the commit in hand. */
    struct buffer *entries; /* the frame's calls */
    bool is_numbered;       /* in the series of the first tally */
    uint64_t last;          /* the number of the last call or lapse */
    bool has_repeat;
    uint64_t repeated;     /* as its REPEAT says, or 0 */
    uint64_t foreign;      /* calls up to this were for connections that are not this world's */
    struct buffer lacking; /* u64 client ids */
    bool all_lack;
};

/* Or NULL. */
struct tally *tallies_find(struct tallies *tallies, uint64_t series);

/* Appends a NUMBER for the last that it has had of a series, if it has had any. */
void tallies_put(const struct tallies *tallies, uint64_t series, struct buffer *out);

/* Around each commit. */
void tallies_begin(struct tallies *tallies, struct buffer *entries);
void tallies_finish(struct tallies *tallies, const struct source *source);

/* Applies a NUMBER, a LAPSE or a REPEAT. */
void tallies_apply(struct tallies *tallies, struct source *source,
                   const struct operation *operation);

/* At an origin, between commits: the next frame ends that client's connection to an edge. */
void tallies_tell_edges_of_loss(struct tallies *tallies, uint64_t client_id);

/* Counts a reliable call. If it returns true, the call's entry must follow at once. */
bool tallies_take_call(struct tallies *tallies, bool has_actor);

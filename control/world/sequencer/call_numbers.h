/*
 * Call numbers: how far this world has had each series of reliable calls to clients.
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
    MAX_SERIES = 1024 /* beyond that, the one that has been idle for longest is forgotten */
};

struct series_count {
    uint64_t series, had;
    uint64_t settled;                /* as its source was told */
    uint64_t awaited, awaited_frame; /* what will be, once every edge has that frame */
    bool has_returned;               /* it began here with a REPEAT */
};

struct call_numbers {
    enum numbering_role role;
    uint64_t own_series;                 /* for calls that come to an origin without numbers */
    struct series_count all[MAX_SERIES]; /* the latest first */
    uint32_t count;
    uint64_t cut_off; /* connections */

    /* By the commit in hand. */
    struct buffer *entries; /* the frame's calls */
    bool is_numbered;       /* in the series of the first count */
    uint64_t last;          /* the number of the last call or lapse */
    bool has_repeat;
    uint64_t repeated;     /* as its REPEAT says, or 0 */
    uint64_t foreign;      /* calls up to this were for connections that are not this world's */
    struct buffer lacking; /* u64 client ids */
    bool all_lack;
};

/* Or NULL. */
struct series_count *call_numbers_find(struct call_numbers *numbers, uint64_t series);

/* Appends a NUMBER for the last that it has had of a series, if it has had any. */
void call_numbers_put(const struct call_numbers *numbers, uint64_t series, struct buffer *out);

/* Around each commit. */
void call_numbers_begin(struct call_numbers *numbers, struct buffer *entries);
void call_numbers_finish(struct call_numbers *numbers, const struct source *source);

/* Applies a NUMBER, a LAPSE or a REPEAT. */
void call_numbers_apply(struct call_numbers *numbers, struct source *source,
                        const struct operation *operation);

/* At an origin, between commits: the next frame ends that client's connection to an edge. */
void call_numbers_tell_edges_of_loss(struct call_numbers *numbers, uint64_t client_id);

/* Counts a reliable call. If it returns true, the call's entry must follow at once. */
bool call_numbers_take_call(struct call_numbers *numbers, bool has_actor);

/*
 * The feed's two messages about watching.
 *
 * WATCH has all of a source's regions: each u32 space, f64 low x, y, z, f64 high x, y, z.
 *
 * NEIGHBOURS has records, to the end: each u8 enum neighbour_record, u64 its subject, u32 size, and
 * a body of that size. They say how the neighbours differ from what this stream was last told. All
 * actors are named by NetGUID, also within values.
 */
#pragma once

#include <math.h>

#include "protocol/base/error.h"
#include "protocol/feed.h"
#include "protocol/traits.h"

enum {
    MAX_REGIONS = 64,
    REGION_BYTES = 4 + 6 * 8,
    NEIGHBOUR_HEAD_BYTES = 1 + 8 + 4,
};

enum neighbour_record {
    NEIGHBOUR_RESET = 1, /* all that were told of before are void */
    NEIGHBOUR_CLASS = 2, /* the subject is a number for the class; its path */
    /* u16 class, u64 outer or 0, u64 level's key or 0, u32 placement, parts beyond the defaults */
    NEIGHBOUR_ENTER = 3,
    NEIGHBOUR_CHANGE = 4, /* parts */
    NEIGHBOUR_LEAVE = 5,  /* u8 enum departure */
};

/* A u8, and its fields. */
enum neighbour_part {
    PART_VALUE = 1,    /* u8 core property, its stored form */
    PART_CELL = 2,     /* u8 bulk property, u16 cell, u32 size (0: it is empty), the item */
    PART_STANDING = 3, /* u64 owner, u16 a bit for each trait that is not 0; a u64 for each */
};

/* As enum throng_departure. */
enum departure {
    DEPARTURE_UNWATCHED,
    DEPARTURE_DESTROYED,
    DEPARTURE_TORN_OFF,
    DEPARTURE_RECEIVED,
    DEPARTURE_COUNT,
};

static_assert(TRAIT_COUNT <= 16, "a standing has a bit for each");

static inline bool region_check(const double low[3], const double high[3],
                                struct throng_error *error)
{
    for (size_t axis = 0; axis < 3; axis++)
        if (!(low[axis] <= high[axis]))
            return FAIL(error, THRONG_INVALID,
                        "a region's %c runs from %g to %g; give two numbers, the lower first",
                        "xyz"[axis], low[axis], high[axis]);
    return true;
}

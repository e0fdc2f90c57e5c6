/* A snapshot's spatial index: where the actors are, and what has happened among them. */
#pragma once

#include <math.h>

#include "protocol/base/common.h"

struct place {
    float x, y, z; /* x is NaN without a location */
    float yaw;     /* in radians */
};

static inline bool place_is_located(const struct place *place)
{
    return !isnan(place->x);
}

static inline float place_distance_squared(const struct place *a, const struct place *b)
{
    float dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
    return dx * dx + dy * dy + dz * dz;
}

/*
 * Tier n holds the actors whose cull distance is at most 2^n. Each of its grids is a torus: far
 * cells share a place, and the exact test of distance tells them apart.
 */
enum {
    TIER_EVERYWHERE = 31, /* the always relevant, at the origin and with endless reach */
    TIER_COUNT = 32,
    TIER_NOWHERE = 32, /* not in the index */
    RESTING_SIDE = 256,
    ALERT_SIDE = 64,
    SPOTS_SLACK = 8, /* a vector may be read from any spot */
};

enum spot_column {
    SPOT_X,
    SPOT_Y,
    SPOT_Z,
    SPOT_REACH_SQUARED,
    SPOT_ACTOR,
    SPOT_COLUMNS,
    SPOT_SPACE = SPOT_REACH_SQUARED, /* in a crowd's grid */
};

union spot_field {
    float real;
    uint32_t actor, space;
};

/* Actors' positions, a column at a time. */
struct spots {
    uint64_t made_in; /* a frame */
    uint32_t count, capacity;
    union spot_field fields[];
};

static inline const union spot_field *spots_column(const struct spots *spots,
                                                   enum spot_column column)
{
    return spots->fields + (size_t)column * spots->capacity;
}

enum {
    BOX_SPOTS = 256
};

/* The bounds of so many spots in a row, by column. A crowd that is all in range is passed over. */
struct box {
    float low[SPOT_ACTOR], high[SPOT_ACTOR];
};

/* The actors that changed lately, sorted by cell, row after row. */
struct grid {
    const struct spots *spots;
    const struct box *boxes; /* one for each whole BOX_SPOTS; none in a crowd's grid */
    float cells_per_unit;
    uint32_t side;     /* a power of two */
    uint32_t starts[]; /* each cell's first spot, and then the count */
};

/* For each class with `nearest`, its actors that changed lately, in a grid of small cells. */
struct crowds {
    uint32_t count;
    struct crowd_grid {
        const struct actor_class *cls;
        const struct grid *grid;
    } classes[];
};

/*
 * An actor came to or left a place otherwise than by a short step, came to rest there, or was
 * woken. Stirs are numbered, and the ring has the newest.
 */
struct stir {
    float x, y, z, reach;
    uint32_t actor : 31;
    bool rules : 1; /* an actor of a crowd was ruled anew or destroyed, wherever it is */
};

enum {
    STIR_RING = 16384
};

/*
 * For each cell, the last frame in which something happened nearby that cannot wait for the next
 * scan: a spawn, a teleport, or any change to a resting actor.
 */
struct alerts {
    uint32_t frames[ALERT_SIDE][ALERT_SIDE];
};

struct tier {
    float reach;          /* the longest cull distance in it */
    float cells_per_unit; /* of resting cells and alerts, which are at least `reach` wide */
    uint32_t resting_count;
    uint64_t alerted; /* the frame of the newest alert */
    const struct alerts *alerts;
    const struct grid *moving; /* or NULL */
};

static inline int32_t cell_of(float coordinate, float cells_per_unit)
{
    float cell = coordinate * cells_per_unit;
    return (int32_t)floorf(cell < -1e9F ? -1e9F : cell > 1e9F ? 1e9F : cell);
}

/* Each space lies turned on the tori by its own amount, so that matches on one map seldom meet. */
struct cell {
    uint32_t x, y;
};

static inline struct cell cell_at(float x, float y, float cells_per_unit, uint32_t space)
{
    uint32_t turn = space * 0x9e3779b1U;
    return (struct cell){(uint32_t)cell_of(x, cells_per_unit) + (turn >> 24),
                         (uint32_t)cell_of(y, cells_per_unit) + (turn >> 12)};
}

static inline uint32_t resting_cell_index(uint32_t tier, uint32_t x, uint32_t y)
{
    return (tier * RESTING_SIDE + y % RESTING_SIDE) * RESTING_SIDE + x % RESTING_SIDE;
}

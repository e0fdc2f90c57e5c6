/*
 * A snapshot: the world after one frame, as shards read it.
 *
 * The control thread writes it, and nothing changes once it is published. Successive snapshots
 * share all that did not change. A shard may follow these pointers until its next quiescent state;
 * across one it keeps only indices, and frames to tell whether they still mean the same.
 */
#pragma once

#include <math.h>

#include "dataplane/actor.h"
#include "dataplane/session.h"
#include "protocol/bounds.h"

/* Tables -------------------------------------------------------------------------------------- */

enum {
    PAGE_ENTRIES = 64,
    BRANCH_PAGES = 256,
    TABLE_BRANCHES = 128,
    TABLE_ENTRIES = TABLE_BRANCHES * BRANCH_PAGES * PAGE_ENTRIES,
};

struct branch {
    const void *pages[BRANCH_PAGES];
};

/* An array in pages, so that a change copies one page. What was never written reads as zero. */
struct table {
    const struct branch *branches[TABLE_BRANCHES];
};

static inline const void *table_page(const struct table *table, uint32_t index)
{
    uint32_t page = index / PAGE_ENTRIES;
    return table->branches[page / BRANCH_PAGES]->pages[page % BRANCH_PAGES];
}

/* Actors -------------------------------------------------------------------------------------- */

/*
 * All that the common update needs, in a quarter of a cache line: a bystander's delta, when it is
 * short. It is copied whole, and what follows in the packet then overwrites the excess.
 *
 * A channel may take it without another look if it has acked `version - reach`. That is never
 * before `ruled`, so such a channel was judged under the rules as they stand. When there is no
 * delta to take, or no actor, `reach` is 0, which no channel that is behind can meet.
 */
struct brief {
    uint8_t delta[10];
    uint8_t delta_size;
    uint8_t reach;    /* in frames */
    uint32_t version; /* cut short */
};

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

struct entry {
    const struct actor *actor; /* NULL when the index is free */
    struct place place;
};

/*
 * For each index, modulo the size, the last frame in which its actor was changed or destroyed while
 * at rest. It stays in the cache, so that a shard need not look at the actors that it rules out.
 */
struct wakes {
    uint32_t frames[4096];
};

/* Views --------------------------------------------------------------------------------------- */

struct actor_list {
    uint64_t made_in; /* a frame */
    uint32_t count, capacity;
    uint32_t actors[];
};

enum view_kind {
    VIEW_NONE,
    VIEW_POINT,
    VIEW_ACTOR,
};

union eye {
    uint32_t target; /* VIEW_ACTOR: alive in this snapshot */
    struct place point;
};

/* What the world says about one client id. With one viewer it is one cache line. */
struct view {
    _Alignas(CACHE_LINE_BYTES) uint64_t version; /* when it last had reason to scan */
    uint64_t ruled;                 /* when what it is entitled to last changed on its own side */
    const struct actor_list *owned; /* or NULL */
    uint64_t groups;
    uint32_t space;
    uint32_t rate_bytes_per_s;         /* 0: the default */
    uint8_t kinds[THRONG_MAX_VIEWERS]; /* enum view_kind */
    union eye eyes[THRONG_MAX_VIEWERS];
    const struct session *session; /* or NULL; it may be of an earlier connection */
};

static inline const struct session *view_session(const struct view *view, uint64_t connection_id)
{
    static const struct session none;
    return view->session && view->session->connection_id == connection_id ? view->session : &none;
}

/* The spatial index --------------------------------------------------------------------------- */

/*
 * Level n holds the actors whose cull distance is at most 2^n. Each of its grids is a torus: far
 * cells share a place, and the exact test of distance tells them apart.
 */
enum {
    LEVEL_EVERYWHERE = 31, /* the always relevant, at the origin and with endless reach */
    LEVEL_COUNT = 32,
    LEVEL_NOWHERE = 32, /* not in the index */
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
};

union spot_field {
    float real;
    uint32_t actor;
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

/* The actors that changed lately, sorted by cell, row after row. */
struct grid {
    const struct spots *spots;
    float cells_per_unit;
    uint32_t side;     /* a power of two */
    uint32_t starts[]; /* each cell's first spot, and then the count */
};

/*
 * For each cell, the last frame in which something happened nearby that cannot wait for the next
 * scan: a spawn, a teleport, or any change to a resting actor.
 */
struct alerts {
    uint32_t frames[ALERT_SIDE][ALERT_SIDE];
};

struct level {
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

static inline uint32_t resting_cell_index(uint32_t level, uint32_t x, uint32_t y)
{
    return (level * RESTING_SIDE + y % RESTING_SIDE) * RESTING_SIDE + x % RESTING_SIDE;
}

/* Calls --------------------------------------------------------------------------------------- */

/* An actor as of a call's frame. It may be gone since. */
struct party {
    const struct actor *actor;
    uint32_t index;
};

/*
 * An RPC for clients, or a tear-off. Calls form a log, numbered from 0, since a shard may skip a
 * snapshot but not a call. Each lasts, with all that it points to, until every shard has said that
 * it is past it.
 */
struct call {
    uint64_t frame;
    const struct actor *actor; /* as of that frame; it may be gone since */
    struct place place;
    uint32_t index;
    uint32_t args_size;
    const struct party *leaders; /* whose answers it took then, in turn */
    uint8_t leader_count;
    uint8_t rpc;
    bool reliable, to_owner, tears_off;
    uint8_t args[];
};

/* Assets -------------------------------------------------------------------------------------- */

/* It lasts as long as the world. */
struct asset {
    uint64_t guid;
    uint32_t index;
    uint32_t size;
    char path[];
};

/* The whole ----------------------------------------------------------------------------------- */

struct snapshot {
    uint64_t frame;
    uint64_t world_id;
    uint32_t level_set; /* those in use */
    bool has_traits;    /* some actor or client has had one; until then, there is less to check */
    uint64_t woke;      /* the frame of the newest wake */
    const struct wakes *wakes;
    uint64_t call_end;       /* the number of the next call */
    struct table calls;      /* of pointers to struct call, as a ring */
    struct table briefs;     /* of struct brief, by actor */
    struct table entries;    /* of struct entry, by actor */
    struct table dependants; /* of pointers to struct actor_list, or NULL: those that link to it */
    struct table views;      /* of struct view */
    struct table resting_cells; /* of pointers to struct spots, or NULL */
    struct table assets;        /* of pointers to struct asset, or NULL: a hash table */
    struct level levels[LEVEL_COUNT];
};

static_assert(MAX_ACTORS <= (int)TABLE_ENTRIES && MAX_CLIENTS <= (int)TABLE_ENTRIES, "tables fit");
static_assert(LEVEL_COUNT * RESTING_SIDE * RESTING_SIDE <= TABLE_ENTRIES, "cells fit");

static inline const struct brief *snapshot_brief(const struct snapshot *snapshot, uint32_t actor)
{
    const struct brief *page = table_page(&snapshot->briefs, actor);
    return &page[actor % PAGE_ENTRIES];
}

static inline const struct entry *snapshot_entry(const struct snapshot *snapshot, uint32_t actor)
{
    const struct entry *page = table_page(&snapshot->entries, actor);
    return &page[actor % PAGE_ENTRIES];
}

static inline const struct actor *snapshot_actor(const struct snapshot *snapshot, uint32_t actor)
{
    return snapshot_entry(snapshot, actor)->actor;
}

static inline const struct place *snapshot_place(const struct snapshot *snapshot, uint32_t actor)
{
    return &snapshot_entry(snapshot, actor)->place;
}

static inline const struct actor_list *snapshot_dependants(const struct snapshot *snapshot,
                                                           uint32_t actor)
{
    const struct actor_list *const *page = table_page(&snapshot->dependants, actor);
    return page[actor % PAGE_ENTRIES];
}

static inline const struct call *snapshot_call(const struct snapshot *snapshot, uint64_t number)
{
    const struct call *const *page = table_page(&snapshot->calls, number % TABLE_ENTRIES);
    return page[number % PAGE_ENTRIES];
}

static inline const struct view *snapshot_view(const struct snapshot *snapshot, uint32_t view)
{
    const struct view *page = table_page(&snapshot->views, view);
    return &page[view % PAGE_ENTRIES];
}

static inline const struct spots *snapshot_cell(const struct snapshot *snapshot, uint32_t cell)
{
    const struct spots *const *page = table_page(&snapshot->resting_cells, cell);
    return page[cell % PAGE_ENTRIES];
}

static inline const struct asset *snapshot_asset_at(const struct snapshot *snapshot, uint32_t place)
{
    const struct asset *const *page = table_page(&snapshot->assets, place);
    return page[place % PAGE_ENTRIES];
}

/* Where an asset is, or would go. Its NetGUID is a hash already. */
static inline uint32_t snapshot_asset_place(const struct snapshot *snapshot, uint64_t guid)
{
    for (uint64_t probe = guid >> 1;; probe++) {
        uint32_t place = probe % (2UL * MAX_ASSETS);
        const struct asset *asset = snapshot_asset_at(snapshot, place);
        if (!asset || asset->guid == guid)
            return place;
    }
}

/* Whether a frame that was cut short lies after `then`, and not after `now`. */
static inline bool frame_is_after(uint32_t frame, uint64_t then, uint64_t now)
{
    return (uint32_t)now - frame < (uint32_t)(now - then);
}

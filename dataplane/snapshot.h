/*
 * A snapshot: the world after one frame, as shards read it.
 *
 * The control thread writes it, and nothing changes once it is published. Successive snapshots
 * share all that did not change. A shard may follow these pointers until its next quiescent state;
 * across one it keeps only indices, and frames to tell whether they still mean the same.
 */
#pragma once

#include "dataplane/actor.h"
#include "dataplane/connection_view.h"
#include "dataplane/spatial.h"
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

enum {
    BRIEF_DELTA_BYTES = 10
};

/*
 * All that the common update needs, in a quarter of a cache line: a bystander's delta, when it is
 * short. It is copied whole, and what follows in the packet then overwrites the excess.
 *
 * A channel may take it without another look if it has acked `version - reach`. That is never
 * before `ruled`, so such a channel was judged under the rules as they stand. When there is no
 * delta to take, or no actor, `reach` is 0, which no channel that is behind can meet.
 */
struct brief {
    uint8_t delta[BRIEF_DELTA_BYTES];
    uint8_t delta_size;
    uint8_t reach;    /* in frames */
    uint32_t version; /* cut short */
};

/* A *deep* brief reaches hundreds of changes back, and counts its reach in units of this. */
enum {
    DEEP_REACH_SHIFT = 2
};

enum {
    LINGERS_FOR_EVER = (1 << 28) - 1
};

/* All that a scan needs of an actor, in half a cache line. */
struct entry {
    const struct actor *actor; /* NULL when the index is free */
    struct place place;
    float reach_squared; /* infinite if it is always relevant; 0 if distance never makes it so */
    uint32_t linger_ms : 28;
    bool rests : 1;
    bool crowds : 1;  /* its class has `nearest` */
    bool is_lean : 1; /* and neither bulk nor bands */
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
    const struct connection_view *connection; /* or NULL; it may be of an earlier connection */
};

static inline const struct connection_view *view_of_connection(const struct view *view,
                                                               uint64_t connection_id)
{
    static const struct connection_view none;
    return view->connection && view->connection->connection_id == connection_id ? view->connection
                                                                                : &none;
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
    const struct snapshot *snapshot;  /* of that frame */
    const struct party *leaders;      /* whose answers it took then, in turn */
    const struct call_chains *chains; /* of that frame */
    const struct call *next;          /* in its chain */
    uint32_t order;                   /* in that frame */
    uint8_t leader_count;
    uint8_t rpc;
    bool reliable, to_owner, tears_off;
    uint8_t args[];
};

/* A frame's calls, chained so that a connection need not look at those for other owners. */
struct call_chains {
    uint32_t call_count; /* and there are as many chains to owners */
    const struct call *to_all;
    const struct call *to_owners[];
};

static inline uint32_t call_chain_of(const struct call_chains *chains, uint64_t owner)
{
    uint64_t hash = owner * 0x9e3779b97f4a7c15 >> 32;
    return (uint32_t)(hash * chains->call_count >> 32);
}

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
    uint64_t time_us; /* that its values are of, on the clock that shards are given */
    uint64_t world_id;
    uint32_t tier_set;  /* those in use */
    uint32_t actor_end; /* no index from here on has been used */
    bool has_traits;    /* some actor or client has had one; until then, there is less to check */
    uint64_t woke;      /* the frame of the newest wake */
    const struct wakes *wakes;
    double travel;               /* the sum of each frame's longest step that made no stir */
    uint64_t stir_end;           /* the number of the next stir */
    uint64_t crowd_ruled;        /* the frame of the newest stir that `rules` */
    const struct crowds *crowds; /* or NULL */
    uint64_t deep_since; /* each later change has a deep brief; UINT64_MAX while none is made */
    uint64_t call_end;   /* the number of the next call */
    struct table calls;  /* of pointers to struct call, as a ring */
    struct table briefs; /* of struct brief, by actor */
    struct table deep_briefs; /* the same; one is current if it has the other's version */
    struct table stirs;       /* of struct stir, as a ring */
    struct table entries;     /* of struct entry, by actor */
    struct table dependants;  /* of pointers to struct actor_list, or NULL: those that link to it */
    struct table views;       /* of struct view */
    struct table resting_cells; /* of pointers to struct spots, or NULL */
    struct table assets;        /* of pointers to struct asset, or NULL: a hash table */
    struct tier tiers[TIER_COUNT];
};

static_assert(MAX_ACTORS <= (int)TABLE_ENTRIES && MAX_CLIENTS <= (int)TABLE_ENTRIES, "tables fit");
static_assert(TIER_COUNT * RESTING_SIDE * RESTING_SIDE <= TABLE_ENTRIES, "cells fit");

static inline const struct brief *table_brief(const struct table *briefs, uint32_t actor)
{
    const struct brief *page = table_page(briefs, actor);
    return &page[actor % PAGE_ENTRIES];
}

static inline const struct brief *snapshot_brief(const struct snapshot *snapshot, uint32_t actor)
{
    return table_brief(&snapshot->briefs, actor);
}

static inline const struct brief *snapshot_deep_brief(const struct snapshot *snapshot,
                                                      uint32_t actor)
{
    return table_brief(&snapshot->deep_briefs, actor);
}

static inline const struct stir *snapshot_stir(const struct snapshot *snapshot, uint64_t number)
{
    const struct stir *page = table_page(&snapshot->stirs, number % STIR_RING);
    return &page[number % PAGE_ENTRIES];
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

/* Replication on one shard: its state for each connection, and the call that serves one. */
#pragma once

#include "dataplane/connection/connection.h"
#include "dataplane/replication/brief_copy.h"
#include "dataplane/replication/channels/channels.h"
#include "dataplane/replication/channels/linger.h"
#include "dataplane/replication/crowd/crowd.h"
#include "dataplane/replication/figures/tally.h"
#include "dataplane/replication/figures/timeline.h"
#include "dataplane/replication/package_map.h"
#include "dataplane/replication/packets/budget.h"
#include "dataplane/replication/packets/congestion.h"
#include "dataplane/replication/packets/parcel.h"
#include "dataplane/replication/relevancy/nearby.h"
#include "dataplane/replication/rotation.h"
#include "dataplane/replication/streams/assets.h"
#include "dataplane/replication/streams/bulk.h"
#include "dataplane/replication/streams/reliable.h"
#include "dataplane/replication/sync.h"

/* A connection, as replication knows it. What each tick needs comes first. */
struct recipient {
    _Alignas(CACHE_LINE_BYTES) struct place scanned_from[THRONG_MAX_VIEWERS];
    uint64_t served_frame; /* each later change is still to be noticed */
    uint64_t scanned_frame, scanned_us;
    uint64_t view_version; /* at the last scan */
    uint64_t next_stir;
    double scanned_travel;
    uint32_t scanned_space;
    struct budget budget;
    struct flight flight;
    struct congestion congestion;
    struct view_ref view;
    uint32_t lingerers;    /* the first leaf */
    bool must_scan;        /* whole, and at once */
    bool has_all;          /* the last scan left nothing without a channel */
    bool is_saturated;     /* its last tick left state unsent */
    bool owes_saturated;   /* to be told so */
    bool may_await_closes; /* to be acked */
    /* While these three are at rest, what they speak of is not touched. */
    bool has_streamed, has_bulk, is_settled;
    uint64_t next_call;
    struct channels channels;
    struct known_assets assets;
    bool calls_go_first; /* they take turns with state, so that neither starves the other */
    _Alignas(CACHE_LINE_BYTES) struct crowd crowd; /* one line, which is loaded ahead */
    struct package_map package_map;
    struct stage stage;
    struct bulk_sender bulk;
    struct stream streams[STREAM_KINDS];
    /* 1 plus the index of classes whose layout has gone into a stream. One pushed out goes again.
     */
    uint16_t streamed_classes[32];
};

/* The priority table, in the game's units, with distances squared. */
struct weights {
    float target, nearest;
    float behind_far, behind_far_beyond;
    float behind_near, behind_near_beyond;
    float sight, sight_within, sight_cosine_squared;
    float ahead_far, ahead_far_beyond;
};

/* A block's short deltas, copied in a row. */
struct run {
    struct block *block;
    uint64_t lanes;
    uint8_t *deltas;
    uint32_t size;
};

/* Any other message that a channel is due. Once runs are ranked, each of their lanes is one too. */
struct item {
    struct block *block;
    uint16_t size; /* of the message */
    uint8_t lane;
    uint8_t type; /* enum message_type; DELTA_MAP for a lane of a run */
    union {
        uint16_t share;
        uint16_t run;
    };
};

static inline uint32_t item_actor(const struct item *item)
{
    return item->block->actors[item->lane];
}

enum {
    MOST_SUSPECTS = 2048,          /* in a scan of changes */
    MOST_FOUND = 8 * MAX_CHANNELS, /* in a whole one: half by distance, and half by right */
};

struct replicator {
    struct connections *connections;
    struct counters *counters;
    struct meters *meters;
    struct recipient *recipients; /* by slot */
    struct blocks blocks;
    struct brief_pages briefs, deep_briefs;
    brief_copy_fn *brief_copy_wide; /* or NULL */
    struct bulk_lanes *bulk_lanes;  /* by block id */
    struct pool slips, leaves, fragments[STREAM_KINDS], asset_pages;
    struct lending lending; /* of the reliable stream's fragments */
    uint64_t deep_wanted; /* the last frame in which a deep brief was of use, or would have been */
    struct tally tally;
    struct timeline timeline;

    /* From the model. */
    struct allowance allowance;
    struct tolerance tolerance;
    struct weights weights;
    uint64_t silence_us, notice_us, keep_alive_us;
    uint32_t passes_per_scan, spawn_wait_ms;
    uint32_t half_tick_ms;
    float teleport_squared;
    float cells_per_unit; /* of the order of the connections */
    float bulk_per_byte;  /* what bulk earns for each byte of the rest */
    bool awaits_admission;

    /* Scratch, for one connection at a time. */
    uint32_t *found;     /* actors */
    uint32_t found_room; /* for each of its two halves */
    uint8_t *marks;      /* by actor; all zero between scans */
    uint8_t *deltas;
    struct run *runs;
    uint8_t run_deltas[BLOCK_SLOTS * BRIEF_DELTA_BYTES + BRIEF_COPY_SLACK_BYTES];
    struct item *items;
    uint64_t *ranks;
    struct parcel parcel;
    struct sieve sieve;
};

void replicator_init(struct replicator *replicator, struct connections *connections,
                     struct meters *meters, struct arena *arena);

/* Also later, for a model with the same tick rate. */
void replicator_take_model(struct replicator *replicator, const struct model *model);

void replicator_add(struct replicator *replicator, uint32_t slot, const struct mail *grant,
                    uint64_t now_us);

/* Harmless for a slot that was never added. */
void replicator_remove(struct replicator *replicator, uint32_t slot);

/* For rotation_tidy(): close for connections that look from close together. */
uint32_t replicator_place_key(void *context, uint32_t slot);

/* Each connection scans on its own phase. */
static inline bool replicator_scans_in(const struct replicator *replicator, uint32_t slot,
                                       uint64_t pass)
{
    return (uint32_t)(pass + slot) % replicator->passes_per_scan == 0;
}

/*
 * One tick for a connection that has been granted; the rotation has stepped past it. Its calls are
 * queued in any case. It is served only if it `has_turn` and is LINKED.
 */
void server_replicate_actors(struct replicator *replicator, const struct snapshot *snapshot,
                             struct connection *connection, const struct rotation *rotation,
                             bool has_turn, uint64_t now_us);

/* Tells the client what has been taken of its reliable stream, if that is owed, within its budget.
 */
void replicator_acknowledge(struct replicator *replicator, const struct snapshot *snapshot,
                            struct connection *connection, uint64_t now_us);

/* Sends a keep-alive if the connection has had nothing lately, within its budget. */
void replicator_keep_alive(struct replicator *replicator, struct connection *connection,
                           uint64_t now_us);

/* The stages of one connection's tick. server_replicate_actors.c calls them in order. */
#pragma once

#include "dataplane/replication/tick.h"
#include "dataplane/verdict.h"

/* For a loop over bits, which takes a quarter fewer instructions with BMI2. */
#if defined(__x86_64__) && !defined(__clang__)
#define FOR_EACH_CPU __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FOR_EACH_CPU
#endif

/* server_replicate_actors.c */

struct tick tick_of(struct replicator *replicator, const struct snapshot *snapshot,
                    struct connection *connection, uint64_t now_us);

/* prep_connections.c */

void viewer_init(struct viewer *viewer, const struct snapshot *snapshot, uint64_t client_id,
                 uint64_t connection_id, struct view_ref ref);

/* Sets the tick's viewer, and whether it waits. */
void prep_viewer(struct tick *tick);

/* False if the connection is to get no state. */
bool prep_connection(struct tick *tick);

/* process_remote_function.c */

/* Judges each call that is new to the connection, and queues the reliable ones, or ends it. */
void calls_queue(struct tick *tick);

/* Sends or skips each of the others, once. */
void calls_send_unreliable(struct tick *tick, bool has_budget);

/* relevancy/relevancy.c */

bool relevancy_hides(const struct actor *actor, uint64_t client_id);

/* The rules that need no other actor and no place. VERDICT_IN_RANGE means that none matched. */
enum verdict relevancy_screen(const struct viewer *viewer, const struct actor *actor);

/* As relevancy_entitlement(). `*index` ends as the actor that decided. */
enum verdict relevancy_judge(const struct snapshot *snapshot, const struct viewer *viewer,
                             uint32_t *index);

/* The same for a call's actor, and those that it followed, as they were at the call. */
enum verdict relevancy_judge_call(const struct snapshot *snapshot, const struct viewer *viewer,
                                  const struct call *call, const struct actor **decider);

/* The rules before distance. VERDICT_IN_RANGE here means that distance decides. */
enum verdict relevancy_entitlement(const struct snapshot *snapshot, const struct viewer *viewer,
                                   uint32_t index);

/* Whether it is relevant, given whether distance would let it be. */
bool verdict_admits(enum verdict verdict, bool in_range);

/* relevancy/scan.c */

/* Opens a channel for each actor that has become relevant, and closes those that are no longer. */
void scan_if_due(struct tick *tick, uint64_t pass);

/* priority.c */

struct weights weights_of(const struct model *model);

/* What priority_of() needs of a viewer, worked out once. */
struct gaze {
    const struct weights *weights;
    const struct viewer *viewer;
    float ahead_x[THRONG_MAX_VIEWERS], ahead_y[THRONG_MAX_VIEWERS];
};
struct gaze gaze_of(const struct weights *weights, const struct viewer *viewer);
float priority_of(const struct gaze *gaze, const struct snapshot *snapshot, uint32_t index,
                  uint32_t waited_ms);

/* From the nearest viewer, squared. NaN if the actor or every viewer has no location. */
static inline float viewer_distance(const struct viewer *viewer, const struct place *place)
{
    float nearest = place_distance_squared(place, &viewer->places[0]);
    for (uint32_t i = 1; i < viewer->count; i++)
        nearest = fminf(nearest, place_distance_squared(place, &viewer->places[i]));
    return nearest;
}

/* A priority's top 16 bits, which order as it does, to within 1%. */
static inline uint16_t priority_rank(float priority)
{
    uint32_t bits;
    memcpy(&bits, &priority, sizeof bits);
    return (uint16_t)(bits >> 16);
}

/* Moves the `wanted` most urgent of `count` actors that have no channel yet to the front. */
void priority_select(const struct tick *tick, uint32_t *actors, uint32_t count, uint32_t wanted);

/* prioritize_actors.c */

/* Finds what is due. If it may not all fit, it is all left as items, in an order. */
void prioritize_actors(struct tick *tick);

/* Adds to the tick's items what these channels are due. */
void prioritize_lanes(struct tick *tick, struct block *block, uint64_t lanes);

/* process_prioritized_actors.c */

/* It leaves the last parcel to be sent. */
void process_prioritized_actors(struct tick *tick);

/* The tick's runs and items. False when there is no room for all. */
bool send_prioritized(struct tick *tick);

/* replicate_actor.c */

/* Judges one channel afresh, and says what it is due, if anything. */
bool replicate_actor_assess(struct tick *tick, struct block *block, uint64_t lane,
                            struct item *item);

/* False when there is no room. */
bool replicate_actor(struct tick *tick, const struct item *item);

/*
 * Adds some closes that are in flight to the parcel at hand, if it has room to spare. After a lost
 * one, an actor would otherwise stand frozen on the client's screen for a round trip.
 */
void repeat_closes(struct tick *tick);

/* serialize_new_actor.c */

enum {
    MAX_OPEN_BYTES = 5 * MAX_VARINT_BYTES + MAX_CORE_BYTES
};

/* The fields of an open, for a viewer that has passed rule 0, and their size. */
uint8_t *serialize_new_actor(uint8_t *at, const struct viewer *viewer, const struct actor *actor,
                             unsigned share);
size_t new_actor_size(const struct viewer *viewer, const struct actor *actor, unsigned share,
                      size_t full_size);
uint8_t *put_full_records(const struct actor *actor, unsigned share, uint8_t *at);

/* replicate_properties.c */

/*
 * Adds to the run the short delta of each of these open channels that is due one. They lie above
 * those that it has. Returns the lanes that are due something else.
 */
uint64_t replicate_properties(const struct tick *tick, uint64_t lanes, struct run *run);

/* send_properties.c */

/* False when there is no room. */
bool send_properties(struct tick *tick, const struct run *run);

/*
 * Both steps, for a budget that may run out. It takes from `lanes` those that it deals with, and
 * adds to `unfit` those that are due something else. False if some are left.
 */
bool send_deltas(struct tick *tick, struct block *block, uint64_t *lanes, uint64_t *unfit);

/* The most that send_properties() writes besides the deltas, and for each of a front's. */
enum {
    RUN_HEADER_BYTES = 2 + sizeof(uint64_t),
    FRONT_SLOT_BYTES = sizeof(uint16_t),
    LEAST_RUN_BYTES = RUN_HEADER_BYTES + FRONT_SLOT_BYTES + BRIEF_DELTA_BYTES, /* of room */
    /* Credit is saved, rather than spent on a further packet of runs that would hold less. */
    LEAST_FURTHER_BYTES = PARCEL_BYTES / 4,
};

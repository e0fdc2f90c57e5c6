/*
 * An appliance's part in a cluster: as the origin, which takes the feeds, or as an edge.
 *
 * Like the world it does no I/O and reads no clock, and the control thread calls it.
 */
#pragma once

#include "control/cluster/bus.h"
#include "control/cluster/intake.h"
#include "control/cluster/role.h"
#include "control/world/world.h"

struct cluster;

enum cluster_news {
    NEWS_PLAIN,
    NEWS_TROUBLE,
    NEWS_FATAL, /* the appliance cannot go on, and a restart may help */
};

struct cluster_config {
    enum cluster_role role;
    const char *cluster_name, *name; /* each is one token of a subject */
    struct address public_address;
    uint64_t edge_timeout_us; /* an edge that is silent for so long has lost its clients */
    uint64_t restore_wait_us; /* how long edges wait for simulations to return to a new origin */
    size_t first_held_bytes;  /* of frames that may wait at an edge, at first; 0 for 64 MiB */
    struct world *world;
    const struct realm *realm; /* borrowed, and its keys may change */
    struct bus bus;
    struct random random;
    void (*report)(void *context, enum cluster_news kind, const char *text);
    /* Optional. The origin is about to put that frame on the bus, or an edge's shards have it. */
    void (*frame_passed)(void *context, uint64_t frame);
    void *context;
};

/* The world must have had no client yet, and at an edge no actor. */
struct cluster *cluster_create(const struct cluster_config *config);

/* Says goodbye, if the bus is up. Call it before the world is destroyed. */
void cluster_destroy(struct cluster *cluster);

/* What to subscribe to; NULL after the last. */
const char *cluster_subject_at(const struct cluster *cluster, uint32_t index);

/* Any message of those subjects. One that is malformed is counted and dropped. */
void cluster_receive(struct cluster *cluster, const uint8_t *data, size_t size, struct instant now);

/* Sends what waits, and minds the timers. Call it after world_poll(), and after receiving. */
void cluster_poll(struct cluster *cluster, struct instant now);

/* For operators ------------------------------------------------------------------------------- */

enum peer_state {
    PEER_SEEKING,     /* an edge that has no origin */
    PEER_CATCHING_UP, /* it waits for a portrait */
    PEER_SERVING,
    PEER_DRAINING,
    PEER_SILENT,     /* not heard for a second or more */
    PEER_OUT,        /* displaced or refused, for the rest of its life */
    PEER_MISMATCHED, /* an edge that would be serving, but ignores the origin's tokens */
    PEER_STATES,
};

struct peer_info {
    char name[MAX_NAME_BYTES + 1];
    enum cluster_role role;
    enum peer_state state;
    struct address public_address;
    struct intake intake;
    uint32_t clients;
    uint64_t frame; /* the origin's last that it has */
    uint64_t lag_frames, lag_us, silent_us;
};

/* The origin and then each edge, as the origin last told of them. False after the last. */
bool cluster_peer_at(const struct cluster *cluster, uint32_t index, struct peer_info *info);

/* Whether a token that is sealed here now, to last for so long, is of use at `peer`. */
bool cluster_peer_takes_token(const struct cluster *cluster, const struct peer_info *peer,
                              uint64_t life_s);

/* An edge's own, or at the origin the worst of any edge. If there is one, `text` tells of it. */
enum mismatch cluster_mismatch(const struct cluster *cluster, char text[MISMATCH_TEXT_BYTES]);

struct cluster_status {
    enum peer_state state;
    uint64_t frames, frame_bytes; /* published or received, with all headers of ours */
    uint64_t gaps, portraits;     /* noticed; painted or applied */
    uint64_t resent_bytes, malformed, clients_cut_off;
    uint64_t inputs_dropped; /* and unreliable calls, by an edge that could not pass them on */
};

struct cluster_status cluster_status(const struct cluster *cluster);

/* At the origin: how far its letters to one edge have been written. */
struct postmark {
    uint64_t term_id, offset;
};

struct postmark cluster_postmark(const struct cluster *cluster, const char *edge);

/* The edge has acknowledged every letter up to there. Never, once that term has ended. */
bool cluster_is_delivered(const struct cluster *cluster, struct postmark postmark);

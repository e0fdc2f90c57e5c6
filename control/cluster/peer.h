/*
 * A peer: the appliance at the other end of a *term*, which lasts while one life of the origin and
 * one of an edge know each other. Within a term, letters arrive once and in order.
 */
#pragma once

#include "control/cluster/cluster.h"
#include "protocol/base/bytes.h"

struct peer;

/* A letter is a u8 type and its fields, of any size. Each office has a range of types. */
enum {
    FIRST_FRAME_LETTER = 1,  /* frames/letters.h */
    FIRST_CLIENT_LETTER = 64 /* clients/letters.h */
};

/* Room for a letter's fields, which peer_post() then ends. */
uint8_t *peer_begin_letter(struct peer *peer, uint8_t type, size_t most_bytes);
void peer_post(struct peer *peer, const uint8_t *end);

/* What the other end has yet to acknowledge. */
size_t peer_waiting_bytes(const struct peer *peer);

/* Ends the term, at the next poll. */
void peer_dismiss(struct peer *peer, const char *why);

/* At the origin, below MAX_EDGES and its own during the term. */
uint32_t peer_index(const struct peer *peer);

enum {
    MAX_EDGES = 256
};

/* One side of one job. Any hook may be NULL. */
struct office {
    /* `is_same_origin`: at an edge, the last term was with this life of the origin too. */
    void (*met)(void *context, struct peer *peer, bool is_same_origin);
    /* False if the letter is malformed, which ends the term. */
    bool (*read)(void *context, struct peer *peer, uint8_t type, struct reader fields);
    void (*parted)(void *context, struct peer *peer);
    /* At an edge: a whole bulletin. `follows` is false for a term's first, and after a loss. */
    void (*bulletin)(void *context, struct reader bulletin, bool follows);
    void (*poll)(void *context, struct instant now);
    void *context;
};

/* A bulletin is published once for all edges, at once, and may be lost. It has any size. */
void cluster_publish(struct cluster *cluster, const struct reader *parts, uint32_t part_count);

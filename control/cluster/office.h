/*
 * What the cluster's core and its two offices, frames/ and clients/, ask of each other.
 *
 * A *term* lasts while one life of the origin and one of an edge know each other. Within it,
 * letters arrive once and in order. An outage of the bus does not end it, and an edge keeps its
 * term with a silent origin until it hears another.
 */
#pragma once

#include "control/cluster/cluster.h"
#include "protocol/base/bytes.h"

struct term;

/* A letter is a u8 type and its fields. Each office has a range of types. */
enum {
    FIRST_FRAME_LETTER = 1,  /* frames/letters.h */
    FIRST_CLIENT_LETTER = 64 /* clients/letters.h */
};

enum {
    MAX_EDGES = 256,
    /* Of a bulletin, and of a term's unacknowledged letters: more ends the term. */
    MAX_POST_BYTES = 1 << 30,
};

/*
 * One side of one job. All hooks but `open` may be NULL. They run only within the calls of
 * cluster.h, the frames' before the clients', and nothing in this header calls them back.
 */
struct office {
    void *(*open)(struct cluster *cluster); /* returns the others' `context` */
    void (*close)(void *context);           /* terms that remain are then freed, and not parted */
    /* `is_same_origin`: at an edge, the last term was with this life of the origin too. */
    void (*met)(void *context, struct term *term, bool is_same_origin);
    /* False if the letter is malformed, which ends the term. The fields last for the call. */
    bool (*read)(void *context, struct term *term, uint8_t type, struct reader fields);
    void (*parted)(void *context, struct term *term); /* which is then freed */
    /* At an edge: a whole bulletin. `follows` is false for a term's first, and after a loss. */
    void (*bulletin)(void *context, struct reader bulletin, bool follows);
    /* At an edge, as soon as it shows: one that was published during this term is lost. */
    void (*missed)(void *context);
    void (*poll)(void *context, struct instant now); /* what it posts goes out in this poll */
};

/* cluster_create() with other offices, of which either may be NULL. */
struct cluster *cluster_create_with(const struct cluster_config *config,
                                    const struct office *frames, const struct office *clients);

/* Terms --------------------------------------------------------------------------------------- */

/* Room for a letter's fields, which term_post() then ends. */
uint8_t *term_begin_letter(struct term *term, uint8_t type, size_t most_bytes);
void term_post(struct term *term, const uint8_t *end);

/* What the other end has yet to acknowledge. */
size_t term_waiting_bytes(const struct term *term);

/* The bus is down, or the other end has not been heard for a second. */
bool term_is_silent(const struct term *term);

/* No more is read, and the next poll ends the term. The edge then asks for a new one. */
void term_dismiss(struct term *term, const char *why);

/* Below MAX_EDGES, and its own during the term. At an edge it is 0. */
uint32_t term_index(const struct term *term);

/* Of the other end. A life is a random number, never 0, that lasts as long as the process. */
const char *term_name(const struct term *term);
uint64_t term_life(const struct term *term);

/* The term with that index, or NULL. */
struct term *cluster_term_at(const struct cluster *cluster, uint32_t index);

/* The appliance ------------------------------------------------------------------------------- */

/* At the origin. A bulletin goes out once for all edges, at once, and may be lost. */
void cluster_publish(struct cluster *cluster, const struct reader *parts, uint32_t part_count);

/* How far an appliance has come. The offices keep it current, and the core tells the others. */
struct progress {
    /* The frames office's. When an edge meets another life of the origin, the core zeroes them. */
    uint64_t frame;  /* the origin's number of the last that was published, or applied here */
    bool is_serving; /* at an edge: it follows the bulletins, and waits for no portrait */
    /* The clients office's. */
    bool is_draining;
    uint32_t clients; /* on this appliance's own shards */
};

struct progress *cluster_progress(struct cluster *cluster);

/* Sets the progress's `frame`, and calls the configuration's `frame_passed`. */
void cluster_pass_frame(struct cluster *cluster, uint64_t frame);

/* At the origin: as that edge last said, which it does ten times a second. Zeros until then. */
const struct progress *term_progress(const struct term *term);

/* The core counts `frames`, `frame_bytes`, `gaps`, `resent_bytes` and `malformed`. */
struct cluster_status *cluster_counts(struct cluster *cluster);

const struct cluster_config *cluster_config(const struct cluster *cluster);

/* As of the last poll or message. */
struct instant cluster_now(const struct cluster *cluster);

/* A clock for timeouts, from 0. It stands while the bus is down or this process is frozen. */
uint64_t cluster_awake_us(const struct cluster *cluster);

__attribute__((format(printf, 3, 4))) void
cluster_report(struct cluster *cluster, enum cluster_news kind, const char *format, ...);

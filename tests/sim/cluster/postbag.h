/* A fleet whose only office writes numbered letters and bulletins, and checks those it gets. */
#pragma once

#include "tests/sim/cluster/fleet.h"

/* At an edge only the first of each array counts. */
struct postbag {
    struct cluster *cluster;
    uint32_t meetings, reunions, partings; /* a reunion is a meeting with the same origin */
    uint32_t posted[FLEET_NODES], read[FLEET_NODES]; /* in this term, by its index */
    uint32_t published;
    uint32_t bulletins, last_bulletin, misses;
    bool is_warned; /* of a loss, since the last bulletin */
};

extern struct fleet *fleet;
extern struct node *origin;

/* An origin that has started, with nobody else; and with edges that it has met. */
void postbag_start_alone(uint64_t seed);
void postbag_start(uint64_t seed, uint32_t edges);
void postbag_stop(void);

struct postbag *bag_of(const struct node *node);

/* The term that an edge has, and the origin's with an edge; or NULL. */
struct term *term_up(const struct node *edge);
struct term *term_down(const struct node *edge);

/* With so many bytes, which follow from its number. */
void post_letter(const struct node *from, struct term *term, size_t size);
void publish_bulletin(size_t size);

static inline enum peer_state state_at(const struct node *node)
{
    return cluster_status(node->cluster).state;
}

static inline void run_ms(uint64_t ms)
{
    rig_run_ms(origin->rig, ms);
}

#define WITHIN_MS(ms, condition)                                      \
    do {                                                              \
        for (int patience = (ms); !(condition); run_ms(1))            \
            if (!patience--)                                          \
                cr_assert_fail("%s", "never came true: " #condition); \
    } while (0)

#define EXPECT_NEWS(node, words) cr_assert(strstr((node)->news, words), "%s", (node)->news)

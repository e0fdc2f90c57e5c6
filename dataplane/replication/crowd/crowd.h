/*
 * A connection's *crowd*: its channels of classes with `nearest`. There may be far more of them
 * than a tick can carry, so the work follows what is sent. A cursor goes round their blocks as far
 * as the budget takes it. When that is not all the way, the nearest are also kept in the *front*,
 * which goes out in every tick.
 *
 * So a tick does not look at these channels, and the scan must judge those whose rules change.
 */
#pragma once

#include "dataplane/replication/channels/channels.h"

struct tick;

/* What shares the budget. */
enum claimant {
    CLAIMANT_FRONT,
    CLAIMANT_ORDINARY,
    CLAIMANT_ROUND,
    CLAIMANT_COUNT,
};

struct cursor {
    uint64_t left; /* of the block at hand, if the budget ran out in it */
    uint32_t number;
};

/* All zero is a crowd that has not been short. */
struct crowd {
    struct cursor round, front;
    uint32_t sent_ms[CLAIMANT_COUNT]; /* when each last sent something, or had nothing to send */
    float radii[4];                   /* that held the nearest last time, by a hash of the class */
    bool is_short;                    /* there is a front */
    bool fell_short;                  /* in some tick since the last scan */
};

/* crowd.c */

/* Closes or reopens those of these channels whose rules have changed. */
void crowd_judge(struct tick *tick, struct block *block, uint64_t lanes);

/* The channel has closed, or must open without waiting for its turn. */
void crowd_upset(struct tick *tick, const struct block *block, uint64_t lane);

/* Adds such opens and closes to the tick's items, and chooses the front. */
void crowd_prepare(struct tick *tick);

/* The lanes whose opens go out as such items. While the round is whole, none needs to. */
uint64_t crowd_urgent_opens(const struct tick *tick, const struct block *block);

/* Since the first frame after its open began, or after the last that was acked. */
uint32_t crowd_waited_ms(const struct tick *tick, const struct block *block, uint64_t lane);

/* The front, the tick's runs and items, and the round. False when there is no room for all. */
bool crowd_send(struct tick *tick);

/* round.c */

/* Starts to load the blocks where the round goes on. */
void round_prefetch(const struct tick *tick);

/* Each goes on from where it stopped, once round at most. False when there is no more room. */
bool round_send(struct tick *tick);
bool round_send_front(struct tick *tick);

/* front.c */

/* Its blocks from 0, and then NULL. */
struct block *front_at(const struct tick *tick, size_t which);

/* Makes the front of these actors, as far as they are in the crowd. They may repeat. */
void front_choose(struct tick *tick, const uint32_t *actors, uint32_t count);

/* Has a slot's lane, if it has one, look at its channel again. */
void front_upset(struct tick *tick, uint32_t slot);

/* Has those lanes do so. Those that are still `uncommon` must be sent from their channels. */
void front_follow(struct tick *tick, struct block *front);

/* The lanes of a block that the front stands in for. */
uint64_t front_covers(const struct tick *tick, const struct block *block);

/* The most that its deltas take. */
size_t crowd_front_bytes(const struct tick *tick);

/* find_nearest.c */

/* Lists each class's nearest that have changed lately, MAX_NEAREST at most. Returns how many. */
uint32_t find_nearest(struct tick *tick, uint32_t *actors);

/* A simulation with a class that has RPCs and initial values, and what it sends, in words. */
#pragma once

#include "tests/unit/feed/rig.h"

/* The properties of /Gun. All its numbers are uint8. */
enum {
    SERIAL, /* initial_only */
    SKIN,   /* initial_or_owner */
    AMMO,
    SLOTS, /* a collection of at most 3 */
    MARKS, /* an initial_only set */
};

/* Its RPCs. */
enum {
    BANG,  /* multicast, reliable: a uint8 and an actor */
    FIRE,  /* the same, to the server */
    PAINT, /* owner, reliable: bytes */
    PUFF,  /* the same, unreliable */
};

extern struct simulation *game;
extern struct throng_server *server;
extern const struct throng_class *gun_class;

void gun_start(void);
throng_actor gun_spawn(void);

/* Sends an empty commit, and leaves it uncarried. Those after it are put off. */
void stall(void);

/*
 * Carries all that waits to the world, and checks the operations, such as "spawn 0; write 0 2=30;".
 * Actors are given by their handles' indices, a BANG by its number, and an item by its bytes.
 */
void assert_sends(const char *expected);

/* Commits first. */
void assert_commits(const char *expected);

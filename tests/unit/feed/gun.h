/* A simulation with a class that has RPCs and initial values, and what it sends, in words. */
#pragma once

#include "tests/unit/feed/rig.h"

/* The properties of /Gun, each a uint8. */
enum {
    SERIAL, /* initial_only */
    SKIN,   /* initial_or_owner */
    AMMO,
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

void gun_start(void);
throng_actor gun_spawn(void);

/* Sends an empty commit, and leaves it uncarried. Those after it are put off. */
void stall(void);

/*
 * Carries all that waits to the world, and checks the operations, such as "spawn 0; write 0 2=30;".
 * Actors are given by their handles' indices, and a BANG by its number.
 */
void assert_sends(const char *expected);

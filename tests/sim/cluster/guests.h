/* For story.h: an origin and two edges, whose simulation also writes down joins and leaves. */
#pragma once

#include "tests/sim/cluster/fleet.h"

struct guests {
    struct fleet *fleet;
    struct node *origin, *east, *west;
    uint32_t inputs, inputs_lost; /* as the simulation was told */
};

extern struct guests guests;

/* Edges are parted after 3 s. */
void guests_start(void);
void guests_start_with(struct rig_options options);
void guests_stop(void);

/* The simulation comes to have heard exactly this, since it was last asked. */
#define TOLD(entries)                                                \
    do {                                                             \
        AWAIT(strlen(transcript_of(SIMULATION)) >= strlen(entries)); \
        game_frames(rig, 3);                                         \
        HAS_HEARD(SIMULATION, entries);                              \
    } while (0)

struct pass {
    uint64_t client_id;
    uint8_t token[THRONG_TOKEN_BYTES];
};

/* It lists all three appliances. */
struct pass pass_for(uint64_t client_id);

/* It looks from the origin, and counts the calls that it gets in its place of `guest_calls`. */
struct player *guest_dial(const struct node *node, const struct pass *pass);
uint32_t *guest_calls(const struct player *player);

/* Returns why it failed, if it did. */
enum throng_disconnect_reason guest_try(const struct node *node, const struct pass *pass);

/* With a new token. It is then synced, and the simulation has nothing on record. */
struct player *guest_join(const struct node *node, uint64_t client_id);

/* An actor of its own, which it has come to hold. */
throng_actor guest_pawn(const struct player *player);

static inline enum throng_disconnect_reason reason_of(const struct player *player)
{
    return throng_client_reason(player->client);
}

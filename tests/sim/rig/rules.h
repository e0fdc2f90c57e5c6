/* Two players on a rig, and the words in which the tests of rules and scenarios are told. */
#pragma once

#include "tests/sim/rig/game.h"

/* Both look along +X from the origin. */
extern struct rig *rig;
extern struct player *ann, *bob;

/* Classes: by distance, always relevant, only relevant to the owner, and at one update a second. */
extern const struct throng_class *plain, *global, *personal, *slow;

void rules_start(void);
void rules_start_with(struct rig_options options);
void rules_stop(void);

enum {
    FAR = 9000,       /* out of everybody's range */
    REST_FRAMES = 80, /* an actor that does not change for so long is at rest */
};

/* Sets of players. */
enum {
    NOBODY = 0,
    ANN = 1,
    BOB = 2,
    BOTH = ANN | BOB,
};

unsigned holders_of(throng_actor actor);

#define EXPECT_HOLDERS(actor, expected) \
    cr_assert_eq(holders_of(actor), expected, #actor " is held by set %u", holders_of(actor))

/* Asserts that a call of the server's succeeded. */
void expect_ok(enum throng_status status);

/* A trait's value is a number, a bool or an actor, as its kind has it. */
void give_trait(throng_actor actor, enum throng_trait trait, uint64_t value);
void give_client_trait(const struct player *player, enum throng_client_trait trait, uint64_t value);
void give_to(throng_actor actor, const struct player *owner); /* or to NULL */
void hide_from(throng_actor actor, const struct player *player, bool hidden);
void view_from(const struct player *player, unsigned viewer, throng_actor actor);

/* A new actor, far away, with that link to `target`. */
throng_actor spawn_linked(const struct throng_class *cls, enum throng_trait link,
                          throng_actor target);

/* Makes the actor's record most of a packet. */
void fatten(throng_actor actor);

/* A frame in which nothing arrives over this path. */
void frame_without(struct path *path);

/* Gives a player a packet that was held back. */
void hand_over(const struct player *player, const struct packet *packet);

/* Lets every loss be mended, and expects that no state travels after that. */
void expect_traffic_to_stop(void);

/* Joins with callbacks of its own, whose `user` is the player, and looks from the origin. */
struct player *join_with(uint64_t client_id, struct throng_client_callbacks callbacks);

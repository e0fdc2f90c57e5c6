/* A small game for the tests to play on a rig. */
#pragma once

#include "tests/sim/rig/rig.h"

/* The properties of every class that game_class() makes. */
enum {
    POSITION,
    YAW,
    HEALTH,
    SECRET, /* owner only */
    NAME,
    TARGET,
    GAME_PROPERTIES,
};

/* Adds a class with the given settings, and a path of its own unless it has one. */
const struct throng_class *game_class(struct rig *rig, struct throng_class_spec spec);

throng_actor game_spawn(struct rig *rig, const struct throng_class *cls, double x, double y);
void game_set(struct rig *rig, throng_actor actor, int property, struct throng_value value);
void game_move(struct rig *rig, throng_actor actor, double x, double y);
void game_view(struct player *player, double x, double y);

/* Joins, and looks along +X from the origin. */
struct player *game_join(struct rig *rig, uint64_t client_id);

/* Commits for so many ticks. */
void game_frames(struct rig *rig, uint32_t count);

/* The player's replica of a living actor, or NULL. */
const struct throng_replica *game_replica(const struct player *player, throng_actor actor);

/* An unsigned property of a replica that must be there. */
uint64_t game_seen(const struct player *player, throng_actor actor, int property);

static inline const struct event *last_event(const struct player *player)
{
    cr_assert_gt(player->event_count, 0);
    return &player->events[player->event_count - 1];
}

#include "tests/sim/rig/game.h"

#include <stdio.h>

static const struct throng_property_spec properties[GAME_PROPERTIES] = {
    [POSITION] = {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION, .precision = 0.01},
    [YAW] = {"yaw", THRONG_TYPE_ANGLE, .role = THRONG_ROLE_FACING, .bits = 8},
    [HEALTH] = {"health", .type = THRONG_TYPE_UINT32},
    [SECRET] = {"secret", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_OWNER_ONLY},
    [NAME] = {"name", THRONG_TYPE_STRING, .max_bytes = 1000},
    [TARGET] = {"target", .type = THRONG_TYPE_ACTOR},
};

const struct throng_class *game_class(struct rig *rig, struct throng_class_spec spec)
{
    char path[32];
    snprintf(path, sizeof path, "/Test/%u", rig_pick(rig, UINT32_MAX));
    if (!spec.path)
        spec.path = path;
    if (!spec.properties) {
        spec.properties = properties;
        spec.property_count = GAME_PROPERTIES;
    }
    const struct throng_class *cls = throng_server_add_class(rig->server, &spec);
    cr_assert_not_null(cls, "%s", throng_server_error(rig->server));
    return cls;
}

void game_set(struct rig *rig, throng_actor actor, int property, struct throng_value value)
{
    if (throng_server_set(rig->server, actor, property, value) != THRONG_OK)
        cr_assert_fail("%s", throng_server_error(rig->server));
}

void game_move(struct rig *rig, throng_actor actor, double x, double y)
{
    game_set(rig, actor, POSITION, throng_vec3(x, y, 0));
}

throng_actor game_spawn(struct rig *rig, const struct throng_class *cls, double x, double y)
{
    throng_actor actor = throng_server_spawn(rig->server, cls, THRONG_NO_CLIENT);
    game_move(rig, actor, x, y);
    return actor;
}

void game_view(struct player *player, double x, double y)
{
    cr_assert_eq(throng_server_view_point(player->rig->server, player->id, x, y, 0, 0), THRONG_OK);
}

struct player *game_join(struct rig *rig, uint64_t client_id)
{
    struct player *player = rig_join(rig, client_id);
    game_view(player, 0, 0);
    return player;
}

void game_frames(struct rig *rig, uint32_t count)
{
    for (; count; count--)
        rig_frame(rig);
}

const struct throng_replica *game_replica(const struct player *player, throng_actor actor)
{
    return throng_client_find(player->client, throng_server_guid(player->rig->server, actor));
}

uint64_t game_seen(const struct player *player, throng_actor actor, int property)
{
    const struct throng_replica *replica = game_replica(player, actor);
    cr_assert_not_null(replica);
    struct throng_value value = throng_replica_get(replica, property);
    cr_assert_neq(value.kind, THRONG_KIND_NONE);
    return value.as.natural;
}

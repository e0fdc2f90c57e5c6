/* The server's calls, each with its twin in the model's draft. */
#include "tests/sim/simulator/steps.h"

void act_expect_ok(struct play *play, enum throng_status status)
{
    play_require(play, status == THRONG_OK, throng_server_error(play->rig->server));
}

bool act_is_taken(struct play *play, enum throng_status status, uint32_t actor, uint32_t other)
{
    const struct ref_actor *actors = play->draft->actors;
    if ((!actor || actors[actor].alive) && (!other || actors[other].alive)) {
        act_expect_ok(play, status);
        return true;
    }
    play_require(play, status == THRONG_NOT_FOUND, "a call on a destroyed actor was not refused");
    play->tallies->refused_calls++;
    return false;
}

static uint64_t id_of(const struct play *play, uint32_t client)
{
    return client == REF_NOBODY ? THRONG_NO_CLIENT : play->clients[client].id;
}

/* Lives --------------------------------------------------------------------------------------- */

uint32_t act_adopt(struct play *play, throng_actor handle, const struct play_class *cls)
{
    play_require(play, handle, throng_server_error(play->rig->server));
    play_require(play, map_get(&play->actor_by_handle, handle) == MAP_NONE, "a handle was reused");
    uint32_t actor = play->draft->end++;
    map_put(&play->actor_by_handle, handle, actor);
    play->actors[actor] = (struct play_actor){handle, .cls = cls};
    play->draft->actors[actor] =
        (struct ref_actor){&cls->spec, .alive = true, .located = cls->location >= 0,
                           .owner = REF_NOBODY, .born = play->draft->commit};
    act_read_first_values(play, actor);
    return actor;
}

uint32_t act_spawn(struct play *play, uint32_t owner)
{
    if (play->draft->end == REF_ACTORS)
        return 0;
    struct play_class *cls = &play->classes[play_pick(play, PLAY_CLASSES)];
    uint32_t actor = act_adopt(
        play, throng_server_spawn(play->rig->server, schema_add(play, cls), id_of(play, owner)),
        cls);
    play->draft->actors[actor].owner = (uint8_t)owner;
    return actor;
}

uint32_t act_spawn_subobject(struct play *play, uint32_t outer)
{
    if (play->draft->end == REF_ACTORS)
        return 0;
    struct play_class *cls = &play->classes[play_pick(play, PLAY_CLASSES)];
    const struct ref_actor *whole = &play->draft->actors[outer];
    throng_actor handle = throng_server_spawn_subobject(play->rig->server, schema_add(play, cls),
                                                        play->actors[outer].handle);
    if (!whole->alive || whole->outer || whole->cls->temporary || cls->spec.temporary ||
        cls->spec.always_relevant) {
        play_require(play, !handle, "a subobject that cannot be was not refused");
        play->tallies->refused_calls++;
        return 0;
    }
    uint32_t actor = act_adopt(play, handle, cls);
    play->draft->actors[actor].outer = (uint16_t)outer;
    return actor;
}

void act_bury(struct play *play, uint32_t actor, bool torn_off)
{
    for (uint32_t part = actor; part < play->draft->end; part++) {
        struct ref_actor *it = &play->draft->actors[part];
        if (!it->alive || (part != actor && it->outer != actor))
            continue;
        it->alive = false;
        it->torn_off = torn_off && !it->cls->temporary;
        if (it->torn_off)
            calls_add(play, part, TEAR_OFF);
    }
}

void act_destroy(struct play *play, uint32_t actor, bool tear_off)
{
    enum throng_status status = (tear_off ? throng_server_tear_off : throng_server_destroy_actor)(
        play->rig->server, play->actors[actor].handle);
    if (!act_is_taken(play, status, actor, 0))
        return;
    act_bury(play, actor, tear_off);
    play->actors[actor].destroyed_in = play->draft->commit;
}

/* Owners and traits --------------------------------------------------------------------------- */

/* The same as act_is_taken(), for what a living actor may have to refuse. */
static bool is_taken_unless(struct play *play, enum throng_status status, uint32_t actor,
                            bool refused)
{
    play->draft->actors[actor].ordered++;
    if (!refused)
        return act_is_taken(play, status, actor, 0);
    play_require(play, status != THRONG_OK, "a subobject or a placed actor took what it cannot");
    play->tallies->refused_calls++;
    return false;
}

static bool is_subobject(const struct play *play, uint32_t actor)
{
    return play->draft->actors[actor].outer;
}

void act_set_owner(struct play *play, uint32_t actor, uint32_t owner)
{
    enum throng_status status =
        throng_server_set_owner(play->rig->server, play->actors[actor].handle, id_of(play, owner));
    if (is_taken_unless(play, status, actor, is_subobject(play, actor)))
        play->draft->actors[actor].owner = (uint8_t)owner;
}

static bool closes_loop(const struct ref_world *world, uint32_t actor, uint32_t target)
{
    bool reached[REF_ACTORS];
    ref_reach(world, target, reached);
    return reached[actor];
}

void act_set_trait(struct play *play, uint32_t actor, enum throng_trait trait, uint64_t value)
{
    bool link = trait >= THRONG_TRAIT_OWNER_ACTOR && trait <= THRONG_TRAIT_PARENT;
    bool number = trait <= THRONG_TRAIT_SECRET_GROUPS || trait == THRONG_TRAIT_CULL_DISTANCE;
    uint32_t target = link ? (uint32_t)value : 0;
    enum throng_status status =
        throng_server_set_trait(play->rig->server, play->actors[actor].handle, trait,
                                link     ? throng_reference(play->actors[target].handle)
                                : number ? throng_uint(value)
                                         : throng_bool(value));
    if ((is_subobject(play, actor) && trait != THRONG_TRAIT_CUSTOM) ||
        (play->actors[actor].instance && trait == THRONG_TRAIT_SPACE &&
         value != play->draft->actors[actor].traits[trait])) {
        is_taken_unless(play, status, actor, true);
    } else if (play->actors[actor].instance && trait == THRONG_TRAIT_SPACE) {
        return;
    } else if (trait != THRONG_TRAIT_INSTIGATOR && closes_loop(play->draft, actor, target)) {
        play_require(play, status == THRONG_INVALID, "a loop of links was not refused");
        play->tallies->refused_calls++;
    } else if (act_is_taken(play, status, actor, target)) {
        play->draft->actors[actor].ordered++;
        play->draft->actors[actor].traits[trait] = value;
    }
}

void act_hide(struct play *play, uint32_t actor, uint32_t client, bool hidden)
{
    uint8_t *from = &play->draft->actors[actor].hidden_from;
    enum throng_status status = throng_server_hide(play->rig->server, play->actors[actor].handle,
                                                   id_of(play, client), hidden);
    if (is_taken_unless(play, status, actor, is_subobject(play, actor)))
        *from = (uint8_t)(hidden ? *from | bit_at(client) : *from & ~bit_at(client));
}

void act_force(struct play *play, uint32_t actor, bool sleep)
{
    enum throng_status status = (sleep ? throng_server_sleep : throng_server_force_update)(
        play->rig->server, play->actors[actor].handle);
    play->draft->actors[actor].forced += act_is_taken(play, status, actor, 0);
}

/* Clients ------------------------------------------------------------------------------------- */

void act_view(struct play *play, uint32_t client, unsigned viewer, struct ref_view view)
{
    struct throng_server *server = play->rig->server;
    uint64_t id = id_of(play, client);
    throng_actor handle = play->actors[view.target].handle;
    double x = view.point[0], y = view.point[1], z = view.point[2], yaw = play_spread(play, 180);
    enum throng_status status;
    if (view.at_point)
        status = viewer ? throng_server_viewer_point(server, id, viewer, x, y, z, yaw)
                        : throng_server_view_point(server, id, x, y, z, yaw);
    else
        status = viewer ? throng_server_viewer_actor(server, id, viewer, handle)
                        : throng_server_view_actor(server, id, handle);
    if (is_taken_unless(play, status, view.target, is_subobject(play, view.target))) {
        struct ref_client *it = &play->draft->clients[client];
        it->ruled += !view.at_point || !it->views[viewer].at_point;
        it->views[viewer] = view;
    }
}

void act_set_client_trait(struct play *play, uint32_t client, enum throng_client_trait trait,
                          uint64_t value)
{
    act_expect_ok(play, throng_server_set_client_trait(play->rig->server, id_of(play, client),
                                                       trait, throng_uint(value)));
    play->draft->clients[client].ruled++;
    if (trait == THRONG_CLIENT_TRAIT_SPACE)
        ledger_order(play, client, 0, (uint32_t)value);
    else
        play->draft->clients[client].traits[trait] = value;
}

void act_kick(struct play *play, uint32_t client)
{
    struct visit *visit = play->clients[client].visit;
    act_expect_ok(play, throng_server_kick(play->rig->server, id_of(play, client)));
    play->clients[client].kicks++;
    if (visit && throng_client_state(visit->witness.client) == THRONG_CLIENT_CONNECTED)
        visit->kicked = true;
}

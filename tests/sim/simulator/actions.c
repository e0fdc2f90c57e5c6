/* The server's calls, each with its twin in the model's draft. */
#include "tests/sim/simulator/play.h"

static void expect_ok(struct play *play, enum throng_status status)
{
    play_require(play, status == THRONG_OK, throng_server_error(play->rig->server));
}

/* Whether the call took effect. One that names a destroyed actor must not. */
static bool is_taken(struct play *play, enum throng_status status, uint32_t actor, uint32_t other)
{
    const struct ref_actor *actors = play->draft->actors;
    if ((!actor || actors[actor].alive) && (!other || actors[other].alive)) {
        expect_ok(play, status);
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

/* Properties ---------------------------------------------------------------------------------- */

/* The model does not quantise: it takes the server's word for what a write came to. */
static void read_back(struct play *play, uint32_t actor, int property)
{
    struct ref_actor *it = &play->draft->actors[actor];
    struct throng_value value =
        throng_server_get(play->rig->server, play->actors[actor].handle, property);
    it->values[property] = value.kind == THRONG_KIND_ACTOR ? 0 : fingerprint(value);
    if (property == play->actors[actor].cls->location)
        memcpy(it->location, value.as.vector, sizeof it->location);
}

static bool write_value(struct play *play, uint32_t actor, int property, struct throng_value value,
                        uint32_t target)
{
    enum throng_status status =
        throng_server_set(play->rig->server, play->actors[actor].handle, property, value);
    if (!is_taken(play, status, actor, target))
        return false;
    read_back(play, actor, property);
    return true;
}

void act_write(struct play *play, uint32_t actor, int property, uint32_t target)
{
    const struct play_actor *it = &play->actors[actor];
    const struct throng_property_spec *spec = &it->cls->properties[property];
    if (spec->type == THRONG_TYPE_ACTOR) {
        const struct play_actor *named = &play->actors[target];
        bool by_guid = named->guid && play_one_in(play, 2);
        if (write_value(play, actor, property,
                        throng_reference(by_guid ? named->guid : named->handle),
                        by_guid ? 0 : target))
            play->draft->actors[actor].values[property] = target;
    } else if (property != it->cls->location) {
        char text[PLAY_TEXT_BYTES];
        struct throng_value last = throng_server_get(play->rig->server, it->handle, property);
        write_value(play, actor, property, schema_value(play, spec, last, text), 0);
    }
}

void act_move(struct play *play, uint32_t actor, const double to[3])
{
    int location = play->actors[actor].cls->location;
    if (location >= 0)
        write_value(play, actor, location, throng_vec3(to[0], to[1], to[2]), 0);
}

/* Actors -------------------------------------------------------------------------------------- */

uint32_t act_spawn(struct play *play, uint32_t owner)
{
    struct throng_server *server = play->rig->server;
    if (play->draft->end == REF_ACTORS)
        return 0;
    const struct play_class *cls = &play->classes[play_pick(play, PLAY_CLASSES)];
    const struct throng_class *added = throng_server_find_class(server, cls->path);
    if (!added)
        added = throng_server_add_class(server, &cls->spec);
    throng_actor handle = added ? throng_server_spawn(server, added, id_of(play, owner)) : 0;
    play_require(play, handle, throng_server_error(server));
    play_require(play, map_get(&play->actor_by_handle, handle) == MAP_NONE, "a handle was reused");

    uint32_t actor = play->draft->end++;
    map_put(&play->actor_by_handle, handle, actor);
    play->actors[actor] = (struct play_actor){handle, .cls = cls};
    play->draft->actors[actor] = (struct ref_actor){
        &cls->spec, .alive = true, .located = cls->location >= 0, .owner = (uint8_t)owner};
    for (int property = 0; property < (int)cls->spec.property_count; property++)
        read_back(play, actor, property);
    return actor;
}

void act_set_owner(struct play *play, uint32_t actor, uint32_t owner)
{
    enum throng_status status =
        throng_server_set_owner(play->rig->server, play->actors[actor].handle, id_of(play, owner));
    if (is_taken(play, status, actor, 0))
        play->draft->actors[actor].owner = (uint8_t)owner;
}

/* Whether owner actors and parents, in any mix, lead from `target` back to `actor`. */
static bool closes_loop(const struct ref_world *world, uint32_t actor, uint32_t target)
{
    bool reached[REF_ACTORS] = {0};
    uint32_t queue[2 * REF_ACTORS + 1] = {target};
    for (uint32_t next = 0, end = 1; next < end; next++) {
        uint32_t at = queue[next];
        if (!world->actors[at].alive || reached[at])
            continue;
        reached[at] = true;
        queue[end++] = ref_link(world, at, THRONG_TRAIT_OWNER_ACTOR);
        queue[end++] = ref_link(world, at, THRONG_TRAIT_PARENT);
    }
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
    if (trait != THRONG_TRAIT_INSTIGATOR && closes_loop(play->draft, actor, target)) {
        play_require(play, status == THRONG_INVALID, "a loop of links was not refused");
        play->tallies->refused_calls++;
    } else if (is_taken(play, status, actor, target)) {
        play->draft->actors[actor].traits[trait] = value;
    }
}

void act_hide(struct play *play, uint32_t actor, uint32_t client, bool hidden)
{
    uint8_t *from = &play->draft->actors[actor].hidden_from;
    enum throng_status status = throng_server_hide(play->rig->server, play->actors[actor].handle,
                                                   id_of(play, client), hidden);
    if (is_taken(play, status, actor, 0))
        *from = (uint8_t)(hidden ? *from | bit_at(client) : *from & ~bit_at(client));
}

void act_force(struct play *play, uint32_t actor, bool sleep)
{
    enum throng_status status = (sleep ? throng_server_sleep : throng_server_force_update)(
        play->rig->server, play->actors[actor].handle);
    play->draft->actors[actor].forced += is_taken(play, status, actor, 0);
}

void act_destroy(struct play *play, uint32_t actor)
{
    enum throng_status status =
        throng_server_destroy_actor(play->rig->server, play->actors[actor].handle);
    if (is_taken(play, status, actor, 0))
        play->draft->actors[actor].alive = false;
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
    if (is_taken(play, status, view.target, 0))
        play->draft->clients[client].views[viewer] = view;
}

void act_set_client_trait(struct play *play, uint32_t client, enum throng_client_trait trait,
                          uint64_t value)
{
    expect_ok(play, throng_server_set_client_trait(play->rig->server, id_of(play, client), trait,
                                                   throng_uint(value)));
    play->draft->clients[client].traits[trait] = value;
}

void act_kick(struct play *play, uint32_t client)
{
    struct visit *visit = play->clients[client].visit;
    expect_ok(play, throng_server_kick(play->rig->server, id_of(play, client)));
    play->clients[client].kicks++;
    if (visit && throng_client_state(visit->witness.client) == THRONG_CLIENT_CONNECTED)
        visit->kicked = true;
}

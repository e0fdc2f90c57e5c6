/* Walking and reading a server's own actors and its neighbours. See also properties.c. */
#include "protocol/schema/value.h"
#include "sdk/server/server.h"
#include "sdk/server/simulations/neighbours.h"
#include "sdk/server/state/bulk.h"
#include "sdk/server/state/family.h"

/* A level's own actor is the SDK's, and not the game's. */
static bool is_shown(const struct roster_actor *actor)
{
    return actor && actor->kind != ACTOR_LEVEL && actor->hold == HOLD_FIRM &&
           !(roster_changes(actor) & CHANGE_DESTROY);
}

static struct roster_actor *find_shown(const struct throng_server *server, throng_actor handle)
{
    struct roster_actor *actor = server ? roster_find(&server->roster, handle) : NULL;
    return is_shown(actor) ? actor : NULL;
}

/* Actors -------------------------------------------------------------------------------------- */

throng_actor throng_server_next(const struct throng_server *server, throng_actor after)
{
    for (uint32_t i = after ? handle_index(after) + 1 : 0; server && i < server->roster.slot_count;
         i++)
        if (is_shown(server->roster.slots[i].actor))
            return server->roster.slots[i].actor->handle;
    return 0;
}

throng_actor throng_server_find(const struct throng_server *server, uint64_t reference)
{
    const struct roster_actor *actor =
        server ? roster_find_named(&server->roster, reference) : NULL;
    return is_shown(actor) ? actor->handle : 0;
}

const struct throng_class *throng_server_class(const struct throng_server *server,
                                               throng_actor actor)
{
    const struct roster_actor *found = find_shown(server, actor);
    const struct neighbour *neighbour = found ? NULL : neighbours_find(server, actor);
    return found ? found->cls : neighbour ? neighbour->cls : NULL;
}

uint64_t throng_server_owner(const struct throng_server *server, throng_actor actor)
{
    const struct roster_actor *found = family_outer(find_shown(server, actor));
    if (found)
        return found->edits[STAGE_DRAFT].owner;
    const struct neighbour *neighbour = neighbours_find(server, actor);
    return neighbour ? neighbour->owner : THRONG_NO_CLIENT;
}

throng_actor throng_server_outer(const struct throng_server *server, throng_actor actor)
{
    const struct roster_actor *found = find_shown(server, actor);
    if (found)
        return found->kind == ACTOR_SUBOBJECT ? found->family->head->handle : 0;
    const struct neighbour *neighbour = neighbours_find(server, actor);
    return neighbour ? neighbour->outer : 0;
}

uint64_t throng_server_level(const struct throng_server *server, throng_actor actor,
                             uint32_t *placement)
{
    const struct roster_actor *found = find_shown(server, actor);
    const struct neighbour *neighbour = found ? NULL : neighbours_find(server, actor);
    if (found ? found->kind != ACTOR_PLACED : !neighbour || !neighbour->level_key)
        return 0;
    if (placement)
        *placement = found ? found->family->placement : neighbour->placement;
    return found ? found->family->head->family->key : neighbour->level_key;
}

struct throng_value throng_server_trait(const struct throng_server *server, throng_actor actor,
                                        enum throng_trait trait)
{
    struct roster_actor *found = find_shown(server, actor);
    const struct neighbour *neighbour = found ? NULL : neighbours_find(server, actor);
    if ((!found && !neighbour) || (unsigned)trait >= TRAIT_COUNT)
        return throng_value_of_kind(THRONG_KIND_NONE);
    uint64_t bits = 0;
    if (found)
        bits = roster_trait(trait == THRONG_TRAIT_CUSTOM ? found : family_outer(found), trait);
    else if (neighbour->traits)
        bits = neighbour->traits[trait];
    switch (actor_traits[trait].kind) {
    case THRONG_KIND_BOOL:
        return throng_bool(bits);
    case THRONG_KIND_REAL:
        return throng_real(trait_real(bits));
    case THRONG_KIND_ACTOR:
        return throng_reference(!is_handle(bits) || roster_find_target(&server->roster, bits) ? bits
                                                                                              : 0);
    default:
        return throng_uint(bits);
    }
}

/* Items --------------------------------------------------------------------------------------- */

/* One of `own` and `theirs` is NULL. */
struct collection {
    const struct property *property;
    const struct roster_actor *own;
    const struct items *theirs;
};

static bool find_collection(const struct throng_server *server, throng_actor actor, int property,
                            struct collection *collection)
{
    const struct roster_actor *own = find_shown(server, actor);
    const struct neighbour *neighbour = own ? NULL : neighbours_find(server, actor);
    const struct throng_class *cls = own ? own->cls : neighbour ? neighbour->cls : NULL;
    if (!cls || (uint32_t)property >= cls->property_count || !cls->properties[property].key)
        return false;
    const struct property *shape = &cls->properties[property];
    *collection = (struct collection){shape, own, own ? NULL : &neighbour->bulk[shape->offset]};
    return true;
}

static bool give_item(const struct collection *from, const struct stored_item *found,
                      struct throng_item *item)
{
    if (found && item)
        *item = item_load(from->property, found);
    return found;
}

size_t throng_server_item_count(const struct throng_server *server, throng_actor actor,
                                int property)
{
    struct collection from;
    if (!find_collection(server, actor, property, &from))
        return 0;
    return from.own ? bulk_count(from.own, from.property) : from.theirs->count;
}

bool throng_server_next_item(const struct throng_server *server, throng_actor actor, int property,
                             uint32_t *cursor, struct throng_item *item)
{
    struct collection from;
    if (!cursor || !find_collection(server, actor, property, &from))
        return false;
    const struct stored_item *found = from.own ? bulk_next(from.own, from.property, cursor) : NULL;
    while (!from.own && !found && *cursor < from.theirs->end)
        found = items_at(from.theirs, (*cursor)++);
    return give_item(&from, found, item);
}

bool throng_server_find_item(const struct throng_server *server, throng_actor actor, int property,
                             struct throng_value key, struct throng_item *item)
{
    struct collection from;
    uint8_t stored[2 + MAX_KEY_BYTES];
    if (!find_collection(server, actor, property, &from) ||
        !value_store(from.property->key, &key, stored, NULL))
        return false;
    const struct stored_item *found =
        from.own ? bulk_find(from.own, from.property, stored)
                 : items_at(from.theirs, items_find(from.theirs, from.property, stored));
    return give_item(&from, found, item);
}

/* Settings ------------------------------------------------------------------------------------ */

static bool read_setting(const struct throng_server *server, const struct order *order,
                         struct throng_setting *setting)
{
    struct throng_setting found;
    if (!order || !orders_read(&server->orders, order, &found) ||
        (is_handle(found.actor) && !roster_find_target(&server->roster, found.actor)) ||
        (found.kind == THRONG_SETTING_HIDING && !find_shown(server, found.actor)))
        return false;
    *setting = found;
    return true;
}

bool throng_server_next_setting(const struct throng_server *server, uint32_t *cursor,
                                struct throng_setting *setting)
{
    while (server && cursor && setting && *cursor < server->orders.end)
        if (read_setting(server, &server->orders.items[(*cursor)++], setting))
            return true;
    return false;
}

bool throng_server_find_setting(const struct throng_server *server, struct throng_setting *setting)
{
    if (!server || !setting)
        return false;
    struct topic topic = {(enum topic_kind)setting->kind, setting->client_id,
                          setting->kind == THRONG_SETTING_HIDING ? setting->actor : setting->which};
    return read_setting(server, orders_find(&server->orders, topic), setting);
}

/* Properties, and changing items. These calls check all that the appliance would. */
#include "protocol/base/error.h"
#include "protocol/schema/value.h"
#include "sdk/server/api/names.h"
#include "sdk/server/api/plain.h"
#include "sdk/server/server.h"
#include "sdk/server/simulations/neighbours.h"
#include "sdk/server/state/bulk.h"
#include "sdk/server/state/initial.h"

/* One property of one actor. */
struct target {
    struct roster_actor *actor;
    const struct property *property;
};

static inline bool find_target(const struct throng_server *server, throng_actor actor, int property,
                               struct target *target)
{
    target->actor = roster_find_living(&server->roster, actor);
    if (!target->actor || (uint32_t)property >= target->actor->cls->property_count)
        return false;
    target->property = &target->actor->cls->properties[property];
    return true;
}

/* The same, and it reports why not. */
static bool need_target(struct throng_server *server, throng_actor actor, int property,
                        struct target *target)
{
    if (find_target(server, actor, property, target))
        return true;
    if (target->actor)
        return FAIL(&server->error, THRONG_NOT_FOUND, "class %s has no property number %d",
                    target->actor->cls->spec.path, property);
    server_lacks_actor(server, actor);
    return false;
}

/* Checks and stores one value, or one half of an item. Returns the end, or NULL. */
static uint8_t *store(struct throng_server *server, const struct property *shape,
                      const struct throng_value *value, uint8_t *at)
{
    bool good =
        value_store(shape, value, at, &server->error) && names_check(server, shape, value, at);
    return good ? at + property_size(shape, at) : NULL;
}

/* The last step before a draft changes. */
static bool prepare_change(struct throng_server *server, struct target target)
{
    return !property_is_initial(target.property) || initial_keep(&server->roster, target.actor) ||
           server_lacks_memory(server);
}

/* The item is in the server's scratch. */
static bool set_bulk(struct throng_server *server, struct target target, size_t size)
{
    return prepare_change(server, target) && names_announce(server) &&
           (bulk_set(&server->roster, target.actor, target.property, server->scratch, size) ||
            server_lacks_memory(server));
}

/* Properties ---------------------------------------------------------------------------------- */

/* For one that is no collection. */
static const uint8_t *draft_of(const struct throng_server *server, struct target target)
{
    if (!target.property->bulk)
        return roster_state(target.actor, STAGE_DRAFT) + target.property->offset;
    const struct stored_item *item = bulk_find(target.actor, target.property, NULL);
    return item ? item->bytes
                : catalogue_entry_of(&server->catalogue, target.actor->cls)
                      ->bulk_defaults[target.property->offset];
}

static void set_core(struct roster *roster, struct target target, uint32_t number,
                     const uint8_t *stored)
{
    uint8_t *draft = roster_state(target.actor, STAGE_DRAFT) + target.property->offset;
    property_copy(target.property, draft, stored);
    target.actor->edits[STAGE_DRAFT].dirty[number / 64] |= bit_at(number % 64);
    roster_mark(roster, target.actor, STAGE_DRAFT, CHANGE_WRITE);
}

static bool write_with_care(struct throng_server *server, struct target target, uint32_t number,
                            const struct throng_value *value)
{
    const struct property *shape = target.property;
    if (shape->key)
        return FAIL(&server->error, THRONG_INVALID,
                    "%s is a collection: change it with throng_server_set_item()",
                    shape->spec->name);
    names_begin(server);
    const uint8_t *end = store(server, shape, value, server->scratch);
    if (!end)
        return false;
    bool frozen = target.actor->cls->spec.temporary &&
                  !(target.actor->edits[STAGE_DRAFT].changes & CHANGE_SPAWN);
    const uint8_t *draft = draft_of(server, target);
    size_t size = (size_t)(end - server->scratch);
    if (frozen || (property_size(shape, draft) == size && !memcmp(draft, server->scratch, size)))
        return true;
    if (shape->bulk)
        return set_bulk(server, target, size);
    if (!prepare_change(server, target) || !names_announce(server))
        return false;
    set_core(&server->roster, target, number, server->scratch);
    return true;
}

__attribute__((noinline)) static enum throng_status write_in_turn(struct throng_server *server,
                                                                  throng_actor actor, int property,
                                                                  const struct throng_value *value)
{
    struct target target;
    writers_begin_turn(server);
    if (!value)
        error_missing(&server->error, "a value");
    return writers_end_turn(server, value && need_target(server, actor, property, &target) &&
                                        write_with_care(server, target, (uint32_t)property, value));
}

/* A plain write that fails is made again, to say why. */
enum throng_status throng_server_write(struct throng_server *server, throng_actor actor,
                                       int property, const struct throng_value *value)
{
    if (UNLIKELY(!server))
        return THRONG_INVALID;
    struct target target;
    if (LIKELY(value && find_target(server, actor, property, &target) &&
               target.actor->plain[property] &&
               plain_write(&server->roster, target.actor, (uint32_t)property, value)))
        return THRONG_OK;
    return write_in_turn(server, actor, property, value);
}

struct throng_value throng_server_get(const struct throng_server *server, throng_actor actor,
                                      int property)
{
    if (!server)
        return throng_value_of_kind(THRONG_KIND_NONE);
    struct target target;
    if (!find_target(server, actor, property, &target))
        return neighbours_get(server, actor, property);
    if (target.property->key)
        return throng_value_of_kind(THRONG_KIND_NONE);
    return value_load(target.property, draft_of(server, target));
}

/* Items --------------------------------------------------------------------------------------- */

static bool find_collection(struct throng_server *server, throng_actor actor, int property,
                            struct target *target)
{
    if (!need_target(server, actor, property, target))
        return false;
    return target->property->key || FAIL(&server->error, THRONG_INVALID, "%s is not a collection",
                                         target->property->spec->name);
}

static bool set_item(struct throng_server *server, struct target target,
                     const struct throng_value *key, const struct throng_value *value)
{
    const struct property *shape = target.property;
    if (!shape->element && value->kind != THRONG_KIND_NONE)
        return FAIL(&server->error, THRONG_INVALID, "%s is a set, whose items have no value",
                    shape->spec->name);
    names_begin(server);
    uint8_t *end = store(server, shape->key, key, server->scratch);
    if (end && shape->element)
        end = store(server, shape->element, value, end);
    if (!end)
        return false;

    size_t size = (size_t)(end - server->scratch);
    const struct stored_item *draft = bulk_find(target.actor, shape, server->scratch);
    if (!draft && bulk_count(target.actor, shape) == shape->spec->max_count)
        return FAIL(&server->error, THRONG_LIMIT, "%s holds at most %u items (max_count)",
                    shape->spec->name, shape->spec->max_count);
    return stored_item_is(draft, server->scratch, size) || set_bulk(server, target, size);
}

enum throng_status throng_server_set_item(struct throng_server *server, throng_actor actor,
                                          int property, struct throng_value key,
                                          struct throng_value value)
{
    if (!server)
        return THRONG_INVALID;
    struct target target;
    writers_begin_turn(server);
    return writers_end_turn(server, find_collection(server, actor, property, &target) &&
                                        set_item(server, target, &key, &value));
}

enum throng_status throng_server_remove_item(struct throng_server *server, throng_actor actor,
                                             int property, struct throng_value key)
{
    if (!server)
        return THRONG_INVALID;
    struct target target;
    writers_begin_turn(server);
    bool good = find_collection(server, actor, property, &target) &&
                value_store(target.property->key, &key, server->scratch, &server->error) &&
                prepare_change(server, target);
    if (good)
        bulk_remove(&server->roster, target.actor, target.property, server->scratch);
    return writers_end_turn(server, good);
}

enum throng_status throng_server_clear_items(struct throng_server *server, throng_actor actor,
                                             int property)
{
    if (!server)
        return THRONG_INVALID;
    struct target target;
    writers_begin_turn(server);
    bool good = find_collection(server, actor, property, &target) && prepare_change(server, target);
    if (good)
        bulk_clear(&server->roster, target.actor, target.property);
    return writers_end_turn(server, good);
}

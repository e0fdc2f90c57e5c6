/* The calls that change classes and actors. They check all that the appliance would refuse. */
#include <inttypes.h>

#include "protocol/base/error.h"
#include "protocol/schema/definition.h"
#include "protocol/schema/value.h"
#include "sdk/server/core.h"
#include "sdk/server/initial.h"

/* Classes ------------------------------------------------------------------------------------- */

static bool declare_once(struct throng_server *server, struct catalogue_entry *entry)
{
    if (entry->declared)
        return true;
    struct buffer fields = {0};
    entry->number = (uint16_t)server->catalogue.declared_count;
    if (buffer_append(&fields, &entry->number, sizeof entry->number) &&
        definition_write(entry->cls, &fields))
        entry->declared = server_queue(server, FEED_DECLARE, fields.data, fields.size);
    buffer_free(&fields);
    server->catalogue.declared_count += entry->declared;
    return entry->declared || FAIL(&server->error, THRONG_NO_MEMORY, "out of memory");
}

const struct throng_class *throng_server_add_class(struct throng_server *server,
                                                   const struct throng_class_spec *spec)
{
    struct throng_class *cls = class_create(spec, &server->error);
    if (!cls)
        return NULL;
    struct catalogue_entry *entry = catalogue_find(&server->catalogue, spec->path);
    if (entry) {
        if (!definition_agrees(entry->cls, cls, &server->error))
            entry = NULL;
        class_destroy(cls);
    } else {
        entry = catalogue_add(&server->catalogue, cls, &server->error);
    }
    return entry && declare_once(server, entry) ? entry->cls : NULL;
}

const struct throng_class *throng_server_find_class(struct throng_server *server, const char *path)
{
    const struct catalogue_entry *entry = catalogue_find(&server->catalogue, path);
    if (!entry)
        error_set(&server->error, THRONG_NOT_FOUND, "there is no class %s", path);
    return entry ? entry->cls : NULL;
}

/* Actors -------------------------------------------------------------------------------------- */

enum throng_status server_lacks_actor(struct throng_server *server, throng_actor handle)
{
    error_set(&server->error, THRONG_NOT_FOUND,
              "%#" PRIx64 " is not the handle of a living actor of this server", handle);
    return THRONG_NOT_FOUND;
}

static bool may_spawn(struct throng_server *server, struct catalogue_entry *entry)
{
    if (!entry)
        return FAIL(&server->error, THRONG_INVALID, "that is not a class of this server");
    /* A commit spawns before it destroys, so a destroyed actor counts until that is sent. */
    if (server->roster.population >= server->actor_limit)
        return FAIL(&server->error, THRONG_LIMIT, "the appliance holds at most %u actors",
                    server->actor_limit);
    return declare_once(server, entry);
}

throng_actor throng_server_spawn(struct throng_server *server, const struct throng_class *cls,
                                 uint64_t owner)
{
    struct catalogue_entry *entry = catalogue_entry_of(&server->catalogue, cls);
    if (!may_spawn(server, entry))
        return 0;
    const struct roster_actor *actor = roster_spawn(&server->roster, cls, entry->number, owner);
    if (!actor)
        error_set(&server->error, THRONG_NO_MEMORY, "out of memory");
    return actor ? actor->handle : 0;
}

enum throng_status throng_server_write(struct throng_server *server, throng_actor actor,
                                       int property, const struct throng_value *value)
{
    struct roster_actor *found = roster_find_living(&server->roster, actor);
    if (!found)
        return server_lacks_actor(server, actor);
    uint32_t number = (uint32_t)property;
    if (UNLIKELY(number >= found->cls->property_count)) {
        error_set(&server->error, THRONG_NOT_FOUND, "class %s has no property number %d",
                  found->cls->spec.path, property);
        return THRONG_NOT_FOUND;
    }

    const struct property *shape = &found->cls->properties[number];
    uint8_t stored[MAX_CORE_BYTES];
    if (UNLIKELY(!value_store(shape, value, stored, &server->error)))
        return server->error.status;
    if (shape->reference && is_handle(value->as.actor) &&
        !roster_find_living(&server->roster, value->as.actor))
        return server_lacks_actor(server, value->as.actor);

    uint8_t *draft = roster_state(found, STAGE_DRAFT) + shape->offset;
    if (property_equal(shape, stored, draft))
        return THRONG_OK;
    if (UNLIKELY(property_is_initial(shape)) && !initial_keep(&server->roster, found))
        return server_status(server, FAIL(&server->error, THRONG_NO_MEMORY, "out of memory"));
    property_copy(shape, draft, stored);
    found->edits[STAGE_DRAFT].dirty[number / 64] |= bit_at(number % 64);
    roster_mark(&server->roster, found, STAGE_DRAFT, CHANGE_WRITE);
    return THRONG_OK;
}

enum throng_status throng_server_set_owner(struct throng_server *server, throng_actor actor,
                                           uint64_t owner)
{
    struct roster_actor *found = roster_find_living(&server->roster, actor);
    if (!found)
        return server_lacks_actor(server, actor);
    if (found->edits[STAGE_DRAFT].owner != owner) {
        found->edits[STAGE_DRAFT].owner = owner;
        server->audience_changed = true;
        roster_mark(&server->roster, found, STAGE_DRAFT, CHANGE_OWNER);
    }
    return THRONG_OK;
}

static enum throng_status mark(struct throng_server *server, throng_actor actor, uint32_t changes)
{
    struct roster_actor *found = roster_find_living(&server->roster, actor);
    if (!found)
        return server_lacks_actor(server, actor);
    server->audience_changed |= changes & CHANGE_DESTROY && found->chained_to;
    roster_mark(&server->roster, found, STAGE_DRAFT, changes);
    return THRONG_OK;
}

enum throng_status throng_server_force_update(struct throng_server *server, throng_actor actor)
{
    return mark(server, actor, CHANGE_FORCE);
}

enum throng_status throng_server_sleep(struct throng_server *server, throng_actor actor)
{
    return mark(server, actor, CHANGE_FORCE | CHANGE_SLEEP);
}

enum throng_status throng_server_destroy_actor(struct throng_server *server, throng_actor actor)
{
    return mark(server, actor, CHANGE_DESTROY);
}

struct throng_value throng_server_get(const struct throng_server *server, throng_actor actor,
                                      int property)
{
    struct roster_actor *found = roster_find_living(&server->roster, actor);
    if (!found || (uint32_t)property >= found->cls->property_count)
        return throng_value_of_kind(THRONG_KIND_NONE);
    const struct property *shape = &found->cls->properties[property];
    return value_load(shape, roster_state(found, STAGE_DRAFT) + shape->offset);
}

uint64_t throng_server_guid(const struct throng_server *server, throng_actor actor)
{
    const struct roster_actor *found = roster_find_living(&server->roster, actor);
    return found ? found->guid : 0;
}

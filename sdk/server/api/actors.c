/* An actor's life. These calls check all that the appliance would refuse. */
#include <inttypes.h>

#include "protocol/base/error.h"
#include "sdk/server/server.h"
#include "sdk/server/simulations/neighbours.h"
#include "sdk/server/state/family.h"

enum throng_status server_lacks_actor(struct throng_server *server, throng_actor handle)
{
    const struct roster_actor *actor = roster_find_named(&server->roster, handle);
    if (actor ? actor->hold != HOLD_FIRM : neighbours_find(server, handle) != NULL) {
        error_set(&server->error, THRONG_CONFLICT,
                  "simulation %s has no authority over actor %#" PRIx64 ": %s", server->stream.name,
                  handle, actor ? "it has handed that over" : "that is a neighbour");
        return THRONG_CONFLICT;
    }
    error_set(&server->error, THRONG_NOT_FOUND,
              "%#" PRIx64 " is not the handle of a living actor of this server%s", handle,
              throng_server_find(server, handle)
                  ? ", but a NetGUID: throng_server_find() gives its handle"
                  : "");
    return THRONG_NOT_FOUND;
}

struct roster_actor *server_find_outer(struct throng_server *server, throng_actor handle,
                                       const char *what)
{
    struct roster_actor *actor = roster_find_living(&server->roster, handle);
    if (actor && actor->kind != ACTOR_SUBOBJECT)
        return actor;
    if (actor)
        error_set(&server->error, THRONG_INVALID, "a subobject cannot %s: its actor can", what);
    else
        server_lacks_actor(server, handle);
    return NULL;
}

/* Spawning ------------------------------------------------------------------------------------ */

/* A commit spawns before it destroys, so a destroyed actor counts until that is sent. */
bool server_has_room(struct throng_server *server, uint64_t actors)
{
    if (UNLIKELY(server->stream.intent == INTENT_TAKE_UP))
        return FAIL(&server->error, THRONG_CONFLICT,
                    "the actors that this server takes up have not come yet: "
                    "spawn once it is attached");
    return server->roster.population + actors <= server->actor_limit ||
           FAIL(&server->error, THRONG_LIMIT, "the appliance holds at most %u actors",
                server->actor_limit);
}

struct roster_actor *server_spawn(struct throng_server *server, const struct throng_class *cls,
                                  uint64_t owner)
{
    struct catalogue_entry *entry = server_find_entry(server, cls);
    if (!entry || !server_has_room(server, 1) || !server_declare(server, entry))
        return NULL;
    struct roster_actor *actor =
        roster_spawn(&server->roster, cls, entry->plain, entry->number, owner);
    if (!actor)
        server_lacks_memory(server);
    return actor;
}

throng_actor throng_server_spawn(struct throng_server *server, const struct throng_class *cls,
                                 uint64_t owner)
{
    if (!server || !server_check_client_id(server, owner))
        return 0;
    const struct roster_actor *actor = server_spawn(server, cls, owner);
    return actor ? actor->handle : 0;
}

static bool may_be_within(struct throng_server *server, const struct throng_class *cls,
                          const struct roster_actor *outer)
{
    if (outer->cls->spec.temporary)
        return FAIL(&server->error, THRONG_INVALID, "a temporary actor cannot have subobjects");
    if (!server_find_entry(server, cls))
        return false;
    return !(cls->spec.temporary || cls->spec.always_relevant) ||
           FAIL(&server->error, THRONG_INVALID, "class %s is %s, which a subobject cannot be",
                cls->spec.path, cls->spec.temporary ? "temporary" : "always_relevant");
}

throng_actor throng_server_spawn_subobject(struct throng_server *server,
                                           const struct throng_class *cls, throng_actor outer)
{
    if (!server)
        return 0;
    struct roster_actor *head = server_find_outer(server, outer, "have subobjects");
    struct roster_actor *actor = head && may_be_within(server, cls, head)
                                     ? server_spawn(server, cls, THRONG_NO_CLIENT)
                                     : NULL;
    if (!actor)
        return 0;
    if (!family_join(actor, head)) {
        roster_remove(&server->roster, actor);
        server_lacks_memory(server);
        return 0;
    }
    actor->kind = ACTOR_SUBOBJECT;
    return actor->handle;
}

uint64_t throng_server_guid(const struct throng_server *server, throng_actor actor)
{
    if (!server || !is_handle(actor))
        return server ? actor : 0;
    const struct roster_actor *found = roster_find_target(&server->roster, actor);
    return found ? found->guid : 0;
}

/* Living -------------------------------------------------------------------------------------- */

enum throng_status throng_server_set_owner(struct throng_server *server, throng_actor actor,
                                           uint64_t owner)
{
    if (!server)
        return THRONG_INVALID;
    struct roster_actor *found = server_find_outer(server, actor, "be given an owner");
    if (!found || !server_check_client_id(server, owner))
        return server->error.status;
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
    roster_mark(&server->roster, found, STAGE_DRAFT, changes);
    return THRONG_OK;
}

enum throng_status throng_server_force_update(struct throng_server *server, throng_actor actor)
{
    if (!server)
        return THRONG_INVALID;
    return mark(server, actor, CHANGE_FORCE);
}

enum throng_status throng_server_sleep(struct throng_server *server, throng_actor actor)
{
    if (!server)
        return THRONG_INVALID;
    return mark(server, actor, CHANGE_FORCE | CHANGE_SLEEP);
}

/* Ending -------------------------------------------------------------------------------------- */

static enum throng_status end(struct throng_server *server, throng_actor actor, uint32_t changes)
{
    struct roster_actor *root = roster_find_living(&server->roster, actor);
    if (!root)
        return server_lacks_actor(server, actor);
    for (struct roster_actor *at = root; at; at = family_next(root, at)) {
        if (roster_changes(at) & CHANGE_DESTROY)
            continue;
        server->audience_changed |= at->chained_to;
        if (changes & CHANGE_TEAR_OFF)
            family_pin(at);
        roster_mark(&server->roster, at, STAGE_DRAFT,
                    at == root ? changes : CHANGE_DESTROY | CHANGE_WITH_HEAD);
    }
    return THRONG_OK;
}

enum throng_status throng_server_destroy_actor(struct throng_server *server, throng_actor actor)
{
    if (!server)
        return THRONG_INVALID;
    return end(server, actor, CHANGE_DESTROY);
}

enum throng_status throng_server_tear_off(struct throng_server *server, throng_actor actor)
{
    if (!server)
        return THRONG_INVALID;
    if (!bonds_poll_family(server, roster_find_living(&server->roster, actor)))
        return server->error.status;
    return end(server, actor, CHANGE_DESTROY | CHANGE_TEAR_OFF);
}

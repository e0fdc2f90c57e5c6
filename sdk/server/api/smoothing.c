/* The two roles that clients smooth and predict by. Each call is an ordinary write. */
#include <inttypes.h>

#include "protocol/base/error.h"
#include "protocol/schema/last_input.h"
#include "sdk/server/server.h"

/* False, and it reports why, unless the actor has a property with this role. */
static bool find_role(struct throng_server *server, throng_actor handle, enum throng_role role,
                      int *number)
{
    const struct roster_actor *actor = roster_find_living(&server->roster, handle);
    if (!actor) {
        server_lacks_actor(server, handle);
        return false;
    }
    const struct throng_class *cls = actor->cls;
    const struct property *property =
        role == THRONG_ROLE_TELEPORTS ? cls->teleports : cls->last_input;
    if (!property)
        return FAIL(&server->error, THRONG_NOT_FOUND,
                    "class %s needs a property with role %s for that", cls->spec.path,
                    role_names[role]);
    *number = (int)(property - cls->properties);
    return true;
}

enum throng_status throng_server_teleport(struct throng_server *server, throng_actor actor)
{
    if (!server)
        return THRONG_INVALID;
    int property = -1;
    writers_begin_turn(server);
    enum throng_status status =
        writers_end_turn(server, find_role(server, actor, THRONG_ROLE_TELEPORTS, &property));
    uint8_t count = (uint8_t)(throng_server_get(server, actor, property).as.natural + 1);
    return status ?: throng_server_set(server, actor, property, throng_uint(count));
}

enum throng_status throng_server_input_done(struct throng_server *server, throng_actor actor,
                                            uint64_t client_id, uint64_t number)
{
    if (!server)
        return THRONG_INVALID;
    int property = -1;
    const struct known_member *member = members_find(&server->members, client_id);
    writers_begin_turn(server);
    bool good = find_role(server, actor, THRONG_ROLE_LAST_INPUT, &property) &&
                (member || FAIL(&server->error, THRONG_NOT_FOUND,
                                "client %" PRIu64 " is not connected", client_id));
    enum throng_status status = writers_end_turn(server, good);
    return good ? throng_server_set(server, actor, property,
                                    throng_uint(last_input_make(member->connection_id, number)))
                : status;
}

/* The calls that a game makes about a client id: its views, traits, hidings and admission. */
#include <inttypes.h>
#include <math.h>

#include "protocol/base/error.h"
#include "protocol/base/text.h"
#include "sdk/server/server.h"
#include "sdk/server/state/family.h"

bool throng_server_is_connected(const struct throng_server *server, uint64_t client_id)
{
    return server && members_find(&server->members, client_id);
}

bool server_check_client_id(struct throng_server *server, uint64_t client_id)
{
    return !is_handle(client_id) || !roster_find_target(&server->roster, client_id) ||
           members_find(&server->members, client_id) ||
           FAIL(&server->error, THRONG_INVALID,
                "%#" PRIx64 " is the handle of an actor, where a client id belongs", client_id);
}

static bool is_viewer(unsigned viewer, struct throng_error *error)
{
    return viewer < THRONG_MAX_VIEWERS ||
           FAIL(error, THRONG_INVALID, "a client has viewers 0 to %d, and no viewer %u",
                THRONG_MAX_VIEWERS - 1, viewer);
}

/* For the operations that are a client id, a u8 subject and then `fields`. */
static bool put_order(struct throng_server *server, enum feed_operation operation,
                      struct topic topic, const void *fields, size_t size)
{
    uint8_t text[MAX_ORDER_BYTES];
    uint8_t *at = put_u8(put_u64(put_u8(text, operation), topic.client_id), (uint8_t)topic.subject);
    uint8_t *end = put_bytes(at, fields, size);
    return server_check_client_id(server, topic.client_id) &&
           orders_put(&server->orders, topic, text, end - text, &server->error);
}

enum throng_status throng_server_viewer_actor(struct throng_server *server, uint64_t client_id,
                                              unsigned viewer, throng_actor actor)
{
    if (!server)
        return THRONG_INVALID;
    bool is_own = actor && !roster_is_foreign(&server->roster, actor);
    if (is_own && !server_find_outer(server, actor, "be viewed from"))
        return server->error.status;
    struct topic topic = {TOPIC_VIEW, client_id, viewer};
    if (!is_viewer(viewer, &server->error) ||
        !put_order(server, OPERATION_VIEW_ACTOR, topic, &actor, sizeof actor))
        return server->error.status;
    family_pin(roster_find(&server->roster, actor));
    return THRONG_OK;
}

enum throng_status throng_server_viewer_point(struct throng_server *server, uint64_t client_id,
                                              unsigned viewer, double x, double y, double z,
                                              double yaw_degrees)
{
    if (!server)
        return THRONG_INVALID;
    double view[] = {x, y, z, yaw_degrees};
    for (size_t i = 0; i < COUNT_OF(view); i++)
        if (!isfinite(view[i]))
            return server_status(server, FAIL(&server->error, THRONG_INVALID,
                                              "a view's point and yaw must be finite"));
    struct topic topic = {TOPIC_VIEW, client_id, viewer};
    bool done = is_viewer(viewer, &server->error) &&
                put_order(server, OPERATION_VIEW_POINT, topic, view, sizeof view);
    return server_status(server, done);
}

enum throng_status throng_server_view_actor(struct throng_server *server, uint64_t client_id,
                                            throng_actor actor)
{
    if (!server)
        return THRONG_INVALID;
    return throng_server_viewer_actor(server, client_id, 0, actor);
}

enum throng_status throng_server_view_point(struct throng_server *server, uint64_t client_id,
                                            double x, double y, double z, double yaw_degrees)
{
    if (!server)
        return THRONG_INVALID;
    return throng_server_viewer_point(server, client_id, 0, x, y, z, yaw_degrees);
}

enum throng_status throng_server_set_client_trait(struct throng_server *server, uint64_t client_id,
                                                  enum throng_client_trait trait,
                                                  struct throng_value value)
{
    if (!server)
        return THRONG_INVALID;
    if ((unsigned)trait >= CLIENT_TRAIT_COUNT)
        return server_status(
            server, FAIL(&server->error, THRONG_INVALID, "a client has no trait number %d", trait));
    uint64_t bits;
    server->audience_changed = true;
    struct topic topic = {TOPIC_TRAIT, client_id, trait};
    bool done = trait_store(&client_traits[trait], &value, &bits, &server->error) &&
                put_order(server, OPERATION_SET_CLIENT_TRAIT, topic, &bits, sizeof bits);
    return server_status(server, done);
}

enum throng_status throng_server_hide(struct throng_server *server, throng_actor actor,
                                      uint64_t client_id, bool hidden)
{
    if (!server)
        return THRONG_INVALID;
    struct roster_actor *found = server_find_outer(server, actor, "be hidden");
    if (!found || !server_check_client_id(server, client_id))
        return server->error.status;
    found->was_hidden = true;
    uint8_t text[HIDE_BYTES];
    put_u8(put_u64(put_u64(put_u8(text, OPERATION_HIDE), actor), client_id), hidden);
    server->audience_changed = true;
    struct topic topic = {TOPIC_HIDING, client_id, actor};
    bool done = orders_put(&server->orders, topic, text, sizeof text, &server->error);
    return server_status(server, done);
}

/* `member` may be NULL. */
static void note_dismissal(const struct throng_server *server, struct known_member *member)
{
    if (member && !member->dismissed_in)
        member->dismissed_in = server->commits + 1;
}

enum throng_status throng_server_kick(struct throng_server *server, uint64_t client_id)
{
    if (!server)
        return THRONG_INVALID;
    if (!server_check_client_id(server, client_id))
        return server->error.status;
    uint8_t text[KICK_BYTES];
    put_u64(put_u8(text, OPERATION_KICK), client_id);
    struct topic topic = {TOPIC_KICK, client_id, 0};
    bool done = orders_put(&server->orders, topic, text, sizeof text, &server->error);
    if (done)
        note_dismissal(server, members_find(&server->members, client_id));
    return server_status(server, done);
}

/* Admission ----------------------------------------------------------------------------------- */

static struct known_member *find_member(struct throng_server *server, uint64_t client_id)
{
    struct known_member *member = members_find(&server->members, client_id);
    if (!member)
        error_set(&server->error, THRONG_NOT_FOUND, "client %" PRIu64 " is not connected",
                  client_id);
    return member;
}

enum throng_status throng_server_admit(struct throng_server *server, uint64_t client_id,
                                       uint32_t space)
{
    if (!server)
        return THRONG_INVALID;
    struct known_member *member = find_member(server, client_id);
    if (!member)
        return server->error.status;
    if (member->refused)
        return server_status(server, FAIL(&server->error, THRONG_CONFLICT,
                                          "client %" PRIu64 " has been refused", client_id));
    uint8_t text[ADMIT_BYTES];
    put_u32(put_for_member(text, OPERATION_ADMIT, member), space);
    server->audience_changed = true;
    struct topic topic = {TOPIC_ADMISSION, client_id, 0};
    bool done = orders_put(&server->orders, topic, text, sizeof text, &server->error);
    if (done && !member->admitted_in)
        member->admitted_in = server->commits + 1;
    return server_status(server, done);
}

static bool refuse(struct throng_server *server, struct known_member *member, const char *reason)
{
    size_t size = strlen(reason);
    if (size > THRONG_MAX_REFUSAL_BYTES)
        return FAIL(&server->error, THRONG_LIMIT,
                    "a refusal's reason has at most %d bytes, not %zu", THRONG_MAX_REFUSAL_BYTES,
                    size);
    if (!text_is_utf8(reason, size))
        return FAIL(&server->error, THRONG_INVALID, "a refusal's reason must be UTF-8");
    if (member->refused)
        return true;
    if (server->refusals.count == MAX_ORDERS)
        return FAIL(&server->error, THRONG_LIMIT, "at most %d refusals can wait to be sent",
                    MAX_ORDERS);

    if (!member_refuse(member, reason, &server->refusals.operations))
        return server_lacks_memory(server);
    server->refusals.count++;
    member->refused = true;
    note_dismissal(server, member);
    return true;
}

enum throng_status throng_server_refuse(struct throng_server *server, uint64_t client_id,
                                        const char *reason)
{
    if (!server)
        return THRONG_INVALID;
    struct known_member *member = find_member(server, client_id);
    return server_status(server, member && refuse(server, member, reason ?: ""));
}

/*
 * Part of <throng/server.h>: clients, by the ids in their tokens.
 *
 * Ids and handles are both numbers, so the compiler cannot tell that two were swapped. As an owner,
 * or for a view or a client trait, the handle of an actor is THRONG_INVALID unless a client with
 * that very id is connected.
 */
#ifndef THRONG_SERVER_CLIENTS_H
#define THRONG_SERVER_CLIENTS_H

#include <throng/server/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* From the start of its `joined` until that of its `left`. */
THRONG_API bool throng_server_is_connected(const struct throng_server *server, uint64_t client_id);

/*
 * Puts a connected client in a space. Under the appliance's `await_admission` it has had nothing
 * until then. Both calls are for the connection that `joined` last told of, and for no later one.
 * After `left` they fail with THRONG_NOT_FOUND.
 */
THRONG_API enum throng_status throng_server_admit(struct throng_server *server, uint64_t client_id,
                                                  uint32_t space);

/* Ends its connection, with up to THRONG_MAX_REFUSAL_BYTES of UTF-8 for the player. */
THRONG_API enum throng_status throng_server_refuse(struct throng_server *server, uint64_t client_id,
                                                   const char *reason);

/* Ends the client's connection with the commit, if it has one then. */
THRONG_API enum throng_status throng_server_kick(struct throng_server *server, uint64_t client_id);

/*
 * Tells the actor's owner, which is this connected client, that its values now hold the effect of
 * its inputs up to this number. The class needs the role `last_input`.
 */
THRONG_API enum throng_status throng_server_input_done(struct throng_server *server,
                                                       throng_actor actor, uint64_t client_id,
                                                       uint64_t number);

/* Settings: what a client sees ----------------------------------------------------------------- */

/*
 * Where a client looks from: any actor, or with 0 nowhere. A view belongs to the client id, and can
 * be set before it connects. When the actor is destroyed, the view stays where it last was
 * until the client neither is connected nor owns an actor.
 */
THRONG_API enum throng_status throng_server_view_actor(struct throng_server *server,
                                                       uint64_t client_id, throng_actor actor);
THRONG_API enum throng_status throng_server_view_point(struct throng_server *server,
                                                       uint64_t client_id, double x, double y,
                                                       double z, double yaw_degrees);

/* The same for any of a client's viewers, below THRONG_MAX_VIEWERS. The two above set viewer 0. */
THRONG_API enum throng_status throng_server_viewer_actor(struct throng_server *server,
                                                         uint64_t client_id, unsigned viewer,
                                                         throng_actor actor);
THRONG_API enum throng_status throng_server_viewer_point(struct throng_server *server,
                                                         uint64_t client_id, unsigned viewer,
                                                         double x, double y, double z,
                                                         double yaw_degrees);

/* Like a view, it belongs to the client id. Set all back to zero when that will not return. */
THRONG_API enum throng_status throng_server_set_client_trait(struct throng_server *server,
                                                             uint64_t client_id,
                                                             enum throng_client_trait trait,
                                                             struct throng_value value);

/* Hides an actor from one client, even its owner, or shows it again. */
THRONG_API enum throng_status throng_server_hide(struct throng_server *server, throng_actor actor,
                                                 uint64_t client_id, bool hidden);

enum throng_setting_kind {
    THRONG_SETTING_VIEW,         /* of viewer `which`: from `actor`, or if that is 0 from `point` */
    THRONG_SETTING_CLIENT_TRAIT, /* trait `which` has `value`; an admission sets the space too */
    THRONG_SETTING_HIDING,       /* `actor` is hidden from the client */
};

/* Something that this server has set for a client id, other than its default. */
struct throng_setting {
    enum throng_setting_kind kind;
    unsigned which;
    uint64_t client_id;
    throng_actor actor;
    double point[3], yaw_degrees;
    uint64_t value;
};

/* Walks them in no order: start with `*cursor` at 0, and stop at false. */
THRONG_API bool throng_server_next_setting(const struct throng_server *server, uint32_t *cursor,
                                           struct throng_setting *setting);

/* Give `kind`, `client_id`, and `which` or for a hiding `actor`. False: it has its default. */
THRONG_API bool throng_server_find_setting(const struct throng_server *server,
                                           struct throng_setting *setting);

#ifdef __cplusplus
}
#endif
#endif

/* Part of <throng/server.h>: reading actors, as they were last written or were taken up. */
#ifndef THRONG_SERVER_READING_H
#define THRONG_SERVER_READING_H

#include <throng/server/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The last value written, as quantised, or one of THRONG_KIND_NONE. */
THRONG_API struct throng_value throng_server_get(const struct throng_server *server,
                                                 throng_actor actor, int property);

/* A collection. Its items last until the next change. */
THRONG_API size_t throng_server_item_count(const struct throng_server *server, throng_actor actor,
                                           int property);
THRONG_API bool throng_server_find_item(const struct throng_server *server, throng_actor actor,
                                        int property, struct throng_value key,
                                        struct throng_item *item);

/* Walks a collection in no order: start with `*cursor` at 0, and stop at false. */
THRONG_API bool throng_server_next_item(const struct throng_server *server, throng_actor actor,
                                        int property, uint32_t *cursor, struct throng_item *item);

/* The actor's NetGUID, or 0 until the appliance has applied its spawn. A NetGUID gives itself. */
THRONG_API uint64_t throng_server_guid(const struct throng_server *server, throng_actor actor);

/* The path of an asset that this server has written or the appliance has told of, or else NULL. */
THRONG_API const char *throng_server_asset_path(const struct throng_server *server, uint64_t asset);

/* Walks the living actors: start with 0, and stop at 0. `after` may have been destroyed since. */
THRONG_API throng_actor throng_server_next(const struct throng_server *server, throng_actor after);

/* The handle of a living actor of this server, by either form that a reference can have. Else 0. */
THRONG_API throng_actor throng_server_find(const struct throng_server *server, uint64_t reference);

/* NULL unless the actor lives. */
THRONG_API const struct throng_class *throng_server_class(const struct throng_server *server,
                                                          throng_actor actor);

/* Its own owner, or for a subobject its actor's; not one by THRONG_TRAIT_OWNER_ACTOR. */
THRONG_API uint64_t throng_server_owner(const struct throng_server *server, throng_actor actor);

/* A subobject's actor, or else 0. */
THRONG_API throng_actor throng_server_outer(const struct throng_server *server, throng_actor actor);

/* For a map-placed actor, throng_asset_guid() of its level's name; else 0. NULL is no placement. */
THRONG_API uint64_t throng_server_level(const struct throng_server *server, throng_actor actor,
                                        uint32_t *placement);

/* A link to an actor that is gone is 0. */
THRONG_API struct throng_value throng_server_trait(const struct throng_server *server,
                                                   throng_actor actor, enum throng_trait trait);

#ifdef __cplusplus
}
#endif
#endif

/* Part of <throng/server.h>: making and changing actors, as of the next commit. */
#ifndef THRONG_SERVER_ACTORS_H
#define THRONG_SERVER_ACTORS_H

#include <throng/server/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Classes: these return NULL when they fail ---------------------------------------------------- */

/* Adding a class that the appliance has already succeeds if the two agree. */
THRONG_API const struct throng_class *throng_server_add_class(struct throng_server *server,
                                                              const struct throng_class_spec *spec);

/* A class from the appliance's schema, or one that any simulation has added. */
THRONG_API const struct throng_class *throng_server_find_class(struct throng_server *server,
                                                               const char *path);

/* Spawning and ending -------------------------------------------------------------------------- */

/*
 * Returns 0 when it fails. `owner` is a client id, or THRONG_NO_CLIENT: 0 is an id like any other.
 * A destroyed actor counts against the appliance's limit until the commit that destroys it is sent.
 * A server that takes up cannot spawn while it is THRONG_SERVER_CONNECTING.
 */
THRONG_API throng_actor throng_server_spawn(struct throng_server *server,
                                            const struct throng_class *cls, uint64_t owner);

/*
 * A subobject has its own class and NetGUID, and the owner, the traits and the relevancy of its
 * actor, with which it ends. It cannot be given those, but for THRONG_TRAIT_CUSTOM, nor be hidden,
 * be viewed from or have subobjects. If its class is only relevant to its owner, then so is it.
 * That class cannot be always relevant or temporary, nor the actor temporary.
 */
THRONG_API throng_actor throng_server_spawn_subobject(struct throng_server *server,
                                                      const struct throng_class *cls,
                                                      throng_actor outer);

/*
 * Spawns a level's actors in a space, and writes the handle of each placement to `actors`. They go
 * to clients that have loaded the same level. A space can have a level of one name once.
 * `actors` may be NULL. The first call for a level that was taken up spawns nothing, and gives the
 * handles of what is left of it, with 0 for each placement that was destroyed.
 */
THRONG_API enum throng_status throng_server_add_level(struct throng_server *server,
                                                      const struct throng_level_spec *spec,
                                                      uint32_t space, throng_actor *actors);

/* Destroys what is left of its actors. The level can then be added afresh. */
THRONG_API enum throng_status throng_server_remove_level(struct throng_server *server,
                                                         const char *name, uint32_t space);

THRONG_API enum throng_status throng_server_destroy_actor(struct throng_server *server,
                                                          throng_actor actor);

/* Ends its replication: those who hold it get its last core values, and may keep their copy. */
THRONG_API enum throng_status throng_server_tear_off(struct throng_server *server,
                                                     throng_actor actor);

/*
 * Gives another simulation authority over the actor and its subobjects, with the next commit and
 * after its changes: see docs/simulations.md. A bound struct is read once more, now. From now on a
 * change of the actor fails with THRONG_CONFLICT, and its calls go to the receiver. The handle
 * stays good in references, links and views, and is the actor's again if that comes back.
 */
THRONG_API enum throng_status throng_server_hand_over(struct throng_server *server,
                                                      throng_actor actor, const char *simulation);

/* Whether this server may change the actor. It takes a handle or a NetGUID. */
THRONG_API bool throng_server_has_authority(const struct throng_server *server, throng_actor actor);

/* Changes -------------------------------------------------------------------------------------- */

/* A value that quantises to the last one written is no change, and is not sent. */
THRONG_API enum throng_status throng_server_write(struct throng_server *server, throng_actor actor,
                                                  int property, const struct throng_value *value);

/* The same by value. It is inline, so that the value is built in place and not copied. */
static inline enum throng_status throng_server_set(struct throng_server *server, throng_actor actor,
                                                   int property, struct throng_value value)
{
    return throng_server_write(server, actor, property, &value);
}

/* Adds an item to a collection, or changes it. For a set, `value` is of THRONG_KIND_NONE. */
THRONG_API enum throng_status throng_server_set_item(struct throng_server *server,
                                                     throng_actor actor, int property,
                                                     struct throng_value key,
                                                     struct throng_value value);

/* A key that is not there is no change. */
THRONG_API enum throng_status throng_server_remove_item(struct throng_server *server,
                                                        throng_actor actor, int property,
                                                        struct throng_value key);
THRONG_API enum throng_status throng_server_clear_items(struct throng_server *server,
                                                        throng_actor actor, int property);

THRONG_API enum throng_status throng_server_set_owner(struct throng_server *server,
                                                      throng_actor actor, uint64_t owner);

/*
 * A link is given as throng_reference(actor), with a handle, a NetGUID or 0. One that would close a
 * loop of this server's owner actors and parents is refused. The value that a trait has is no
 * change, and is not sent.
 */
THRONG_API enum throng_status throng_server_set_trait(struct throng_server *server,
                                                      throng_actor actor, enum throng_trait trait,
                                                      struct throng_value value);

/*
 * Sends the actor's changes with this commit, whatever its class's update rate. So does any change
 * of its owner, its traits or whom it is hidden from.
 */
THRONG_API enum throng_status throng_server_force_update(struct throng_server *server,
                                                         throng_actor actor);

/* Clients will not interpolate across this commit. The class needs the role `teleports`. */
THRONG_API enum throng_status throng_server_teleport(struct throng_server *server,
                                                     throng_actor actor);

/*
 * Dormancy: forces an update, and puts the actor to rest at once. Any later change wakes it, so it
 * needs no flush. An actor that stops changing comes to rest by itself after 2 s.
 */
THRONG_API enum throng_status throng_server_sleep(struct throng_server *server, throng_actor actor);

/*
 * Calls an RPC on the actor's owner, or on all who hold it, with the next commit. It runs on values
 * at least as new as that commit's, even if the actor is spawned or destroyed in the same one.
 * While the feed is full, calls wait up to a limit, and then fail with THRONG_LIMIT.
 */
THRONG_API enum throng_status throng_server_call(struct throng_server *server, throng_actor actor,
                                                 int rpc, const struct throng_value *args,
                                                 size_t count);

/* Threads ------------------------------------------------------------------------------------- */

/*
 * Several threads may make these calls at once, each on actors of its own, while no other call on
 * the server runs: throng_server_write(), _set(), _set_item(), _remove_item(), _clear_items(),
 * _teleport(), _input_done(), _get(), _item_count(), _find_item(), _next_item(), _guid(), _class()
 * and _write_error(). A subobject is an actor of its own, and a value may name any actor. The game
 * must order those calls with all others, as a join or a barrier does.
 *
 * Most writes take no lock. These take turns under a mutex: items, bulk and initial values, those
 * that name actors or assets, those of a temporary actor, _teleport(), _input_done(), and any call
 * that fails. So the allocator is called by one thread at a time.
 *
 * This says why the calling thread's last write of a value or an item failed, whatever others have
 * done since. It lasts until that thread's next failure, or the next commit. It is "" if there was
 * none, or no memory to keep it.
 */
THRONG_API const char *throng_server_write_error(struct throng_server *server);

#ifdef __cplusplus
}
#endif
#endif

/*
 * libthrong-server: a simulation's end of the feed.
 *
 * The simulation spawns, writes and destroys, and then commits. Clients see a commit whole or not
 * at all. Only connecting and throng_server_sync() wait: while the feed is full, changes merge into
 * the next commit. One thread at a time may use a server, but for the calls under "Threads"
 * below, and the library starts none of its own.
 *
 * While the appliance is away, commit and poll succeed and changes merge. When it is back the
 * server resumes the feed, or restores its whole world, by itself: see docs/survival.md.
 *
 * A call that fails changes nothing, and throng_server_error() says why. Only what trying again
 * cannot cure ends a server. Then commit, poll, sync and receive all fail with that reason. Given a
 * NULL server, a call fails with THRONG_INVALID, or answers as if there were nothing.
 */
#ifndef THRONG_SERVER_H
#define THRONG_SERVER_H

#include <throng/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct throng_server;

#define THRONG_FEED_KEY_BYTES 32

/*
 * A handle to an actor that this server spawned, took up or received; 0 is none. It works at once,
 * also as the value of a reference, and never comes to name another actor.
 */
typedef uint64_t throng_actor;

enum throng_server_state {
    THRONG_SERVER_CONNECTING, /* no appliance has taken it yet */
    THRONG_SERVER_ATTACHED,
    THRONG_SERVER_AWAY,      /* the feed is cut, and commits merge */
    THRONG_SERVER_RESTORING, /* the appliance is back, and has yet to apply the whole world */
    THRONG_SERVER_ENDED,     /* for good */
};

/* Why an actor is a neighbour no longer. */
enum throng_departure {
    THRONG_DEPARTURE_UNWATCHED, /* it or a watch has moved, or the watch was removed */
    THRONG_DEPARTURE_DESTROYED,
    THRONG_DEPARTURE_TORN_OFF,
    THRONG_DEPARTURE_RECEIVED, /* it is handed to this simulation */
    THRONG_DEPARTURE_RESET,    /* the feed has begun anew; if it is still there, it enters again */
};

/*
 * Any of these may be NULL. They run inside poll, sync, receive and cut. They may make changes and
 * commit, but not call those four or destroy the server.
 */
struct throng_server_callbacks {
    void (*joined)(void *user, uint64_t client_id, const uint8_t user_data[THRONG_USER_DATA_BYTES]);
    /* THRONG_DISCONNECT_SHUTDOWN: it went with the appliance, or unseen, and may soon be back. */
    void (*left)(void *user, uint64_t client_id, enum throng_disconnect_reason reason);
    /*
     * The actor is gone, not by this server's doing: an operator destroyed it (THRONG_NOT_FOUND),
     * or the world had no room to spawn it (THRONG_LIMIT). It runs for each subobject too.
     */
    void (*lost)(void *user, throng_actor actor, enum throng_status why);
    /* The appliance has applied one more commit that was sent, as this frame. */
    void (*committed)(void *user, uint64_t frame);
    /*
     * The owner of one of this server's actors has called an RPC, and its arguments are valid. This
     * server's actors among them are handles, and others NetGUIDs. They last until this returns.
     * The next commit, even one made in here, must hold all of a reliable call's effects: until
     * that is applied, the appliance keeps the call for any process that takes this one up.
     */
    void (*called)(void *user, uint64_t client_id, throng_actor actor, int rpc,
                   const struct throng_value *args, size_t count);
    /* A connection's inputs come once each and in order, from 1. `lost` are missing before this. */
    void (*input)(void *user, uint64_t client_id, uint64_t number, uint64_t lost, const void *data,
                  size_t size);
    /* The client is ready in this space: after it is admitted, and after each change of space. */
    void (*ready)(void *user, uint64_t client_id, uint32_t space);
    /*
     * It has loaded a level (THRONG_OK), loaded one with other values than this server's of that
     * name (THRONG_CONFLICT), or unloaded one (THRONG_NOT_FOUND).
     */
    void (*level)(void *user, uint64_t client_id, const char *name, enum throng_status status);
    /*
     * Under THRONG_START_TAKE_UP, for each actor that was read back, and for a subobject after its
     * actor. It runs before any other callback, and all the actors can be read by then.
     */
    void (*recovered)(void *user, throng_actor actor);
    /* `joined` and `left` have told of all: after attaching, and whenever the world is restored. */
    void (*greeted)(void *user);
    /* `why` is the reason that the appliance is away or the server has ended, and else "". */
    void (*state_changed)(void *user, enum throng_server_state state, const char *why);
    /*
     * The actors were restored to an appliance that had begun another world, so they have new
     * NetGUIDs. Handles are as they were. A NetGUID that the game kept or wrote is now wrong.
     */
    void (*renumbered)(void *user);
    /* See <throng/neighbours.h>. A neighbour can be read in all three. */
    void (*neighbour_entered)(void *user, uint64_t guid);
    /* `properties` are in rising order. There are none if only its owner or traits have changed. */
    void (*neighbour_changed)(void *user, uint64_t guid, const uint16_t *properties, size_t count);
    void (*neighbour_left)(void *user, uint64_t guid, enum throng_departure why);
    /*
     * This server has been given authority over the actor. It runs for a subobject after its actor,
     * and all that came together can be read by then. `from` lasts until it returns. It is this
     * server's own name if the actor was handed to a name that the appliance does not know.
     */
    void (*received)(void *user, throng_actor actor, const char *from);
};

/* What a new process does with what the appliance has under its name. */
enum throng_start {
    THRONG_START_FRESH,   /* its first commit replaces that; it waits while the name is attached */
    THRONG_START_TAKE_UP, /* it carries on with that, and ends any process that has the name */
};

struct throng_server_options {
    struct throng_server_callbacks callbacks;
    void *user;
    const char *name; /* 1 to 64 letters, digits, '_', '.' or '-'; NULL is "main" */
    enum throng_start start;
    const uint8_t *key; /* THRONG_FEED_KEY_BYTES, for a feed over TCP */
    struct throng_allocator allocator;
    struct throng_logger logger;
};

static inline struct throng_abi throng_server_abi(void)
{
    struct throng_abi abi = {THRONG_SPEC_VERSION, sizeof(struct throng_server_options),
                             sizeof(struct throng_server_callbacks)};
    return abi;
}

struct throng_server_stats {
    uint64_t commits_sent;
    uint64_t commits_merged;        /* put off because the feed was full */
    uint64_t commits_applied;       /* of those sent */
    uint64_t frame;                 /* of the last one applied */
    uint64_t commits_abandoned;     /* sent, and never answered: a restore took their place */
    uint64_t cuts;                  /* how often the appliance went away */
    uint64_t resumes, restores;     /* and how it came back */
    uint64_t kept_bytes;            /* of the feed, unsent or unanswered */
    uint64_t handed_over, received; /* actors, without their subobjects */
};

/*
 * Connects to an appliance, and waits up to `timeout_ms` for it to appear and answer. With 0 it
 * returns at once, and polls go on trying, as they do whenever the feed is cut. `address` is a Unix
 * socket's path, NULL for feed.sock in $THRONG_RUN_DIR or else in /run/throng, or
 * "tcp://host:port", which needs the option `key`. A host's name is looked up here and not again.
 * That may outlast the timeout, and uses libc's memory.
 */
THRONG_API struct throng_server *
throng_server_connect_sized(const char *address, int timeout_ms,
                            const struct throng_server_options *options, struct throng_abi abi,
                            struct throng_error *error);

static inline struct throng_server *
throng_server_connect(const char *address, int timeout_ms,
                      const struct throng_server_options *options, struct throng_error *error)
{
    return throng_server_connect_sized(address, timeout_ms, options, throng_server_abi(), error);
}

/* Reads the first key of a file that `throngctl key create` has made. */
THRONG_API enum throng_status throng_server_read_key(const char *path,
                                                     uint8_t key[THRONG_FEED_KEY_BYTES],
                                                     struct throng_error *error);

/*
 * Gives the address and the key for the next reconnect, and leaves a feed that works alone. It
 * waits only to look up a host's name.
 */
THRONG_API enum throng_status throng_server_retarget(struct throng_server *server,
                                                     const char *address, const uint8_t *key);

/* The actors stay in the world. Call throng_server_sync() first to be sure of the last commit. */
THRONG_API enum throng_status throng_server_destroy(struct throng_server *server);

THRONG_API const char *throng_server_error(const struct throng_server *server);

/* Writes the first `size` bytes of the statistics, with zeros for any that this library lacks. */
THRONG_API void throng_server_stats_sized(const struct throng_server *server,
                                          struct throng_server_stats *stats, size_t size);

static inline struct throng_server_stats throng_server_stats(const struct throng_server *server)
{
    struct throng_server_stats stats;
    throng_server_stats_sized(server, &stats, sizeof stats);
    return stats;
}

THRONG_API enum throng_server_state throng_server_state(const struct throng_server *server);

/* NetGUIDs are unique within this. It is 0 until the appliance has answered. */
THRONG_API uint64_t throng_server_world_id(const struct throng_server *server);

/* Classes: these return NULL when they fail ---------------------------------------------------- */

/* Adding a class that the appliance has already succeeds if the two agree. */
THRONG_API const struct throng_class *throng_server_add_class(struct throng_server *server,
                                                              const struct throng_class_spec *spec);

/* A class from the appliance's schema, or one that any simulation has added. */
THRONG_API const struct throng_class *throng_server_find_class(struct throng_server *server,
                                                               const char *path);

/* Changes ------------------------------------------------------------------------------------- */

/*
 * Returns 0 when it fails. `owner` is a client id, or THRONG_NO_CLIENT. A destroyed actor counts
 * against the appliance's limit until the commit that destroys it is sent. A server that takes up
 * cannot spawn while it is THRONG_SERVER_CONNECTING.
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

/* As last written. They last until the next change. */
THRONG_API size_t throng_server_item_count(const struct throng_server *server, throng_actor actor,
                                           int property);
THRONG_API bool throng_server_find_item(const struct throng_server *server, throng_actor actor,
                                        int property, struct throng_value key,
                                        struct throng_item *item);

/* Walks a collection in no order: start with `*cursor` at 0, and stop at false. */
THRONG_API bool throng_server_next_item(const struct throng_server *server, throng_actor actor,
                                        int property, uint32_t *cursor, struct throng_item *item);

THRONG_API enum throng_status throng_server_set_owner(struct throng_server *server,
                                                      throng_actor actor, uint64_t owner);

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

/*
 * A link is given as throng_reference(actor), with a handle, a NetGUID or 0. One that would close a
 * loop of this server's owner actors and parents is refused. The value that a trait has is no
 * change, and is not sent.
 */
THRONG_API enum throng_status throng_server_set_trait(struct throng_server *server,
                                                      throng_actor actor, enum throng_trait trait,
                                                      struct throng_value value);

/* Like a view, it belongs to the client id. Set all back to zero when that will not return. */
THRONG_API enum throng_status throng_server_set_client_trait(struct throng_server *server,
                                                             uint64_t client_id,
                                                             enum throng_client_trait trait,
                                                             struct throng_value value);

/* Hides an actor from one client, even its owner, or shows it again. */
THRONG_API enum throng_status throng_server_hide(struct throng_server *server, throng_actor actor,
                                                 uint64_t client_id, bool hidden);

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
 * Tells the actor's owner, which is this connected client, that its values now hold the effect of
 * its inputs up to this number. The class needs the role `last_input`.
 */
THRONG_API enum throng_status throng_server_input_done(struct throng_server *server,
                                                       throng_actor actor, uint64_t client_id,
                                                       uint64_t number);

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

/* Ends the client's connection with the commit, if it has one then. */
THRONG_API enum throng_status throng_server_kick(struct throng_server *server, uint64_t client_id);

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

/*
 * Ends a frame: everything since the last commit takes effect together. Commit every frame, also
 * with no change. Past the feed's limit on size it fails with THRONG_LIMIT, and the changes stay.
 */
THRONG_API enum throng_status throng_server_commit(struct throng_server *server);

/*
 * The same, stamped with the moment that the values are of, by a steady clock of the simulation's
 * own. Clients then see motion as evenly as it was simulated: see docs/smoothing.md.
 */
THRONG_API enum throng_status throng_server_commit_at(struct throng_server *server,
                                                      uint64_t time_us);

/* Reading: all is as last written, or as it was taken up --------------------------------------- */

/* The last value written, as quantised, or one of THRONG_KIND_NONE. */
THRONG_API struct throng_value throng_server_get(const struct throng_server *server,
                                                 throng_actor actor, int property);

/* The actor's NetGUID, or 0 until the appliance has applied its spawn. */
THRONG_API uint64_t throng_server_guid(const struct throng_server *server, throng_actor actor);

/* The path of an asset that this server has written or the appliance has told of, or else NULL. */
THRONG_API const char *throng_server_asset_path(const struct throng_server *server, uint64_t asset);

/* Walks the living actors: start with 0, and stop at 0. `after` may have been destroyed since. */
THRONG_API throng_actor throng_server_next(const struct throng_server *server, throng_actor after);

/* This server's living actor with that NetGUID, or 0. */
THRONG_API throng_actor throng_server_find(const struct throng_server *server, uint64_t guid);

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

/* Binding a struct: commits find the changes -------------------------------------------------- */

enum throng_c_type {
    THRONG_C_BOOL,
    THRONG_C_INT,    /* signed, of 1, 2, 4 or 8 bytes; also a C enum */
    THRONG_C_UINT,   /* the same, unsigned; a uint64_t may be a handle or an asset's NetGUID */
    THRONG_C_FLOAT,  /* one, or three or four in a row for a vec3, a normal or a quat */
    THRONG_C_DOUBLE, /* the same */
    THRONG_C_CHARS,  /* an array: bytes, or up to any NUL a string or an asset's path */
    THRONG_C_STRUCT, /* `parts` has a member for each field */
    THRONG_C_ARRAY,  /* `parts` has one, the element, at offset 0 */
};

/* Where a property, or a part of one, lies in the game's memory. */
struct throng_member {
    const char *name; /* of the property or the field */
    enum throng_c_type type;
    size_t offset, size; /* within what holds it */
    const struct throng_member *parts;
    size_t part_count;
    /* For chars or an array: an integer beside it that says how many are in use. NULL: all are. */
    const struct throng_member *length;
};

/* The first four fields, for a member named as its property: {THRONG_MEMBER(...), .parts = ...}. */
#define THRONG_MEMBER(holder, member, c_type)                              \
    .name = #member, .type = (c_type), .offset = offsetof(holder, member), \
    .size = sizeof(((holder *)0)->member)

/* A checked table of members. It lives as long as the server. */
struct throng_binding;

/* For any of a class's properties but collections. It copies the table. NULL when it fails. */
THRONG_API const struct throng_binding *
throng_server_add_binding(struct throng_server *server, const struct throng_class *cls,
                          const struct throng_member *members, size_t count);

/*
 * The next commit writes every member of `object`, and each later one those that have changed. So
 * does a tear-off. If one is no value of its property, that call fails, though it may have written
 * others. The handle of an actor that is gone is written as none. The actor is of the binding's
 * class, or of one that extends it. `object` must last until the actor ends or is bound anew.
 */
THRONG_API enum throng_status throng_server_bind(struct throng_server *server, throng_actor actor,
                                                 const struct throng_binding *binding,
                                                 const void *object);

/*
 * For an actor that has its values already, as one that was taken up: sets each member of `object`
 * from those, and binds it. Commits write only what changes after that. If a value does not fit its
 * member it fails with THRONG_LIMIT, though it may have set others.
 */
THRONG_API enum throng_status throng_server_rebind(struct throng_server *server, throng_actor actor,
                                                   const struct throng_binding *binding,
                                                   void *object);

/* Its struct is not read again. */
THRONG_API enum throng_status throng_server_unbind(struct throng_server *server,
                                                   throng_actor actor);

/* The feed ------------------------------------------------------------------------------------ */

/* Sends and receives what it can without waiting, and runs callbacks. Call it once a frame. */
THRONG_API enum throng_status throng_server_poll(struct throng_server *server);

/*
 * A descriptor that is readable when a poll has work, which includes the next try to reconnect. It
 * is the same for the server's life. Only wait on it. -1 for a server without a socket.
 */
THRONG_API int throng_server_fd(const struct throng_server *server);

/* Polls until the appliance has applied every commit. THRONG_LIMIT: `timeout_ms` was too short. */
THRONG_API enum throng_status throng_server_sync(struct throng_server *server, int timeout_ms);

/* A server without a socket, whose bytes the caller carries with the four calls after it. */
THRONG_API struct throng_server *
throng_server_create_sized(const struct throng_server_options *options, struct throng_abi abi,
                           struct throng_error *error);

static inline struct throng_server *
throng_server_create(const struct throng_server_options *options, struct throng_error *error)
{
    return throng_server_create_sized(options, throng_server_abi(), error);
}

/*
 * The bytes waiting to be sent. They last until the next call that changes the server. Sending and
 * receiving can release a commit that was put off, so ask again after either.
 */
THRONG_API const void *throng_server_output(const struct throng_server *server, size_t *size);
THRONG_API void throng_server_sent(struct throng_server *server, size_t size);
THRONG_API enum throng_status throng_server_receive(struct throng_server *server, const void *data,
                                                    size_t size);

/*
 * Says that the carrier is lost. The output then starts with a greeting, for the next one. When the
 * appliance turns the server away for now, there is no output and input is dropped until this.
 */
THRONG_API enum throng_status throng_server_cut(struct throng_server *server);

#ifdef __cplusplus
}
#endif
#endif

/* Part of <throng/server.h>: what a server is made with, and what it calls back. */
#ifndef THRONG_SERVER_OPTIONS_H
#define THRONG_SERVER_OPTIONS_H

#include <throng/key.h>

#ifdef __cplusplus
extern "C" {
#endif

struct throng_server;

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

/* What a client has done with a level. */
enum throng_level_change {
    THRONG_LEVEL_LOADED,
    THRONG_LEVEL_UNLOADED,
    THRONG_LEVEL_REFUSED, /* loaded, with other values than this server's levels of that name */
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
    void (*level)(void *user, uint64_t client_id, const char *name,
                  enum throng_level_change change);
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
    /* See neighbours.h. A neighbour can be read in all three. */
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
    const uint8_t *key; /* THRONG_KEY_BYTES, for a feed over TCP */
    struct throng_allocator allocator;
    struct throng_logger logger;
};

static inline struct throng_abi throng_server_abi(void)
{
    struct throng_abi abi = {THRONG_SPEC_VERSION, sizeof(struct throng_server_options),
                             sizeof(struct throng_server_callbacks)};
    return abi;
}

#ifdef __cplusplus
}
#endif
#endif

/*
 * libthrong-client: a player's end of a connection, and its copy of the world.
 *
 * A `throng_client` does no I/O and reads no clock: it is given datagrams and the time, and is
 * asked for datagrams. A `throng_socket` does that over UDP, for games that want it done. One
 * thread at a time may use a client, and the library starts none of its own.
 *
 * Given a NULL handle, a call fails with THRONG_INVALID, or answers as if there were nothing.
 */
#ifndef THRONG_CLIENT_H
#define THRONG_CLIENT_H

#include <throng/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct throng_client;

/* The client's copy of an actor. It lives until its despawn callback returns, unless it is kept. */
struct throng_replica;

enum throng_item_change {
    THRONG_ITEM_ADDED,
    THRONG_ITEM_CHANGED,
    THRONG_ITEM_REMOVED,
};

/*
 * Any of these may be NULL. They run after a whole packet has been applied, so every replica
 * already has its new values. They may read or disconnect the client, but not feed, poll or
 * destroy it. `connected`, `asset_named`, `entered` and `class_needed` come first, before the
 * packet's new replicas can be found or its references followed.
 */
struct throng_client_callbacks {
    /* The first callback of a client that the appliance serves. */
    void (*connected)(void *user);
    void (*spawned)(void *user, struct throng_replica *replica);
    /*
     * `properties` are the numbers, in rising order, of those whose value changed, and of those
     * that the client began or ceased to be sent. There is at least one. A collection is never
     * among them. Any other bulk property is when it first arrives, some time after the spawn.
     */
    void (*updated)(void *user, struct throng_replica *replica, const uint16_t *properties,
                    size_t count);
    /* The replica is still readable, but the client no longer finds it. */
    void (*despawned)(void *user, struct throng_replica *replica,
                      enum throng_despawn_reason reason);
    /* The last callback, also when connecting fails. The replicas stay readable. */
    void (*disconnected)(void *user, enum throng_disconnect_reason reason);
    /* It has become an autonomous proxy, or a simulated one. It runs before that `updated`. */
    void (*proxy_changed)(void *user, struct throng_replica *replica, enum throng_proxy proxy);
    /*
     * throng_replica_follow() of this property now gives `target`, which may be NULL, and gave
     * something else before: the value has changed, or its actor has come or gone. A new replica
     * starts from NULL. These run after the packet's other callbacks.
     */
    void (*resolved)(void *user, struct throng_replica *replica, int property,
                     struct throng_replica *target);
    /*
     * An RPC, after the packet's spawns, updates and despawns. The replica is at least as new as
     * the call. The arguments, and their strings, last until this returns.
     */
    void (*called)(void *user, struct throng_replica *replica, int rpc,
                   const struct throng_value *args, size_t count);
    /*
     * One item of a collection, after the replica's `updated`. `item` is NULL when it is removed,
     * and `old` when it is added. A collection that the client ceases to be sent is emptied with
     * this too, but not one that goes with its replica. Items that a replica has by its spawn are
     * added right after it, so these callbacks alone give the contents.
     */
    void (*item_changed)(void *user, struct throng_replica *replica, int property,
                         enum throng_item_change change, const struct throng_item *item,
                         const struct throng_item *old);
    /*
     * As `resolved`, for the references within a struct, an array or a collection, and those that
     * are bulk: the property has come to name an actor that is here, or one that it names has come
     * or gone. It runs once for a NetGUID, however often the property names it.
     */
    void (*resolved_within)(void *user, struct throng_replica *replica, int property, uint64_t guid,
                            struct throng_replica *target);
    /*
     * An asset's path has arrived, before the packet's other callbacks. It comes ahead of the first
     * value that names it, unless a packet is lost.
     */
    void (*asset_named)(void *user, uint64_t asset, const char *path);
    /*
     * Before the first spawn of a class. After false its replicas wait unseen, with their reliable
     * calls, for throng_client_class_loaded(). One that ends meanwhile is shown only if it has such
     * calls: as a spawn, the calls and a despawn. Beyond 4,096 waiting calls or 1 MiB of their
     * arguments, the connection ends with THRONG_DISCONNECT_OVERFLOW.
     */
    bool (*class_needed)(void *user, const struct throng_class *cls);
    /* The client is admitted to a space, or moved to another. With `manual_ready` it now waits. */
    void (*entered)(void *user, uint32_t space);
    /* Once after each `entered`: all that was relevant when it became ready has arrived. */
    void (*synced)(void *user);
    /*
     * A map-placed actor of a loaded level is gone, however far away and however long ago. It is
     * told again after each load of that level, and each return to its space.
     */
    void (*placement_destroyed)(void *user, const char *level, uint32_t placement);
    /* The simulation has other values for this level, so none of its actors will come. */
    void (*level_refused)(void *user, const char *level);
};

struct throng_client_options {
    struct throng_client_callbacks callbacks;
    void *user;
    bool without_aes; /* offer only ChaCha20-Poly1305 */
    /* For tests that must replay: 32 bytes in place of the system's randomness. */
    const uint8_t *seed;
    /* In each space, get no new actor before throng_client_ready(), but with a reliable call. */
    bool manual_ready;
    /*
     * Above 0, and up to a second, it turns smoothing on. It is how long an update waits between
     * its usual time of arrival and being drawn: the way from the appliance comes on top.
     */
    uint32_t buffer_us;
    uint32_t extrapolation_us; /* the longest that motion goes on across a loss [100 ms] */
    double teleport_speed;     /* a location that moves more units a second jumps [no limit] */
    struct throng_allocator allocator;
    struct throng_logger logger;
};

static inline struct throng_abi throng_client_abi(void)
{
    struct throng_abi abi = {THRONG_SPEC_VERSION, sizeof(struct throng_client_options),
                             sizeof(struct throng_client_callbacks)};
    return abi;
}

enum throng_client_state {
    THRONG_CLIENT_CONNECTING,
    THRONG_CLIENT_CONNECTED,
    THRONG_CLIENT_DISCONNECTED,
};

struct throng_client_stats {
    uint64_t frame; /* the newest that state has come from */
    uint64_t packets_sent;
    uint64_t packets_received; /* and applied */
    uint64_t packets_dropped;  /* late, repeated, malformed or not authentic */
    uint64_t payload_bytes;    /* received, once decrypted; keep-alives aside */
    uint64_t records;          /* spawns and updates received */
    uint64_t saturations;      /* ticks that followed one in which not all state fitted the rate */
    /* The link over the last few seconds. Down is from the appliance. Each is 0 until measured. */
    uint64_t round_trip_us;
    uint64_t jitter_us;        /* the mean difference between two packets' delays on the way down */
    double loss_down, loss_up; /* from 0 to 1; down, a packet that was overtaken is lost */
    uint64_t packets_down_per_s, packets_up_per_s;
    uint64_t bytes_down_per_s, bytes_up_per_s; /* of UDP payload */
};

/*
 * `token` is a netcode 1.02 connect token. It and `options`, which may be NULL, are copied.
 * Connecting starts at the first throng_client_send(). Every `now_us` is from one monotonic clock.
 */
THRONG_API struct throng_client *
throng_client_create_sized(const void *token, size_t token_size,
                           const struct throng_client_options *options, struct throng_abi abi,
                           struct throng_error *error);

static inline struct throng_client *
throng_client_create(const void *token, size_t token_size,
                     const struct throng_client_options *options, struct throng_error *error)
{
    return throng_client_create_sized(token, token_size, options, throng_client_abi(), error);
}

/*
 * Frees it with its replicas and classes. No callback runs, and no goodbye is sent. In a callback,
 * or before its socket is closed, it does nothing but log that, and is THRONG_INVALID.
 */
THRONG_API enum throng_status throng_client_destroy(struct throng_client *client);

/*
 * Where datagrams go, as "192.0.2.1:40000". While connecting it moves along the token's list, so
 * read it after each throng_client_send().
 */
THRONG_API const char *throng_client_server_address(const struct throng_client *client);

/* Gives the client a datagram from that address. A bad one is only counted: misuse alone fails. */
THRONG_API enum throng_status throng_client_receive(struct throng_client *client, const void *data,
                                                    size_t size, uint64_t now_us);

/*
 * Runs the timers and writes the next datagram to send. Call it until it returns 0, each frame,
 * and after every 16 datagrams received, so that no packet goes unacknowledged. Calls and
 * inputs can make several datagrams due at once, but fewer than 128.
 */
THRONG_API size_t throng_client_send(struct throng_client *client,
                                     uint8_t out[THRONG_MAX_DATAGRAM_BYTES], uint64_t now_us);

/*
 * When throng_client_send() next has work, unless a datagram or a call of the game's comes first.
 * It may have passed. It is UINT64_MAX once the client has ended and said its goodbyes.
 */
THRONG_API uint64_t throng_client_due_us(const struct throng_client *client);

/* Leaves, with the `disconnected` callback. The goodbyes come out of throng_client_send(). */
THRONG_API void throng_client_disconnect(struct throng_client *client);

THRONG_API enum throng_client_state throng_client_state(const struct throng_client *client);
THRONG_API enum throng_disconnect_reason throng_client_reason(const struct throng_client *client);

/* Writes the first `size` bytes of the statistics, with zeros for any that this library lacks. */
THRONG_API void throng_client_stats_sized(const struct throng_client *client,
                                          struct throng_client_stats *stats, size_t size);

static inline struct throng_client_stats throng_client_stats(const struct throng_client *client)
{
    struct throng_client_stats stats;
    throng_client_stats_sized(client, &stats, sizeof stats);
    return stats;
}

/* NetGUIDs are unique within this. It is 0 until connected. */
THRONG_API uint64_t throng_client_world_id(const struct throng_client *client);

/* What the simulation said with THRONG_DISCONNECT_REFUSED, or else "". It is UTF-8. */
THRONG_API const char *throng_client_refusal(const struct throng_client *client);

/* NULL until it has arrived, and "" for 0. It lasts as long as the client. */
THRONG_API const char *throng_client_asset_path(const struct throng_client *client, uint64_t asset);

/* Joining: also from inside a callback -------------------------------------------------------- */

/* For `manual_ready`: it is ready in the space that it last entered, or else in its first. */
THRONG_API void throng_client_ready(struct throng_client *client);

/* Whether `synced` has run since the last `entered`. */
THRONG_API bool throng_client_is_synced(const struct throng_client *client);

/* The replicas that waited for it are spawned within the next throng_client_send(). */
THRONG_API void throng_client_class_loaded(struct throng_client *client,
                                           const struct throng_class *cls);

/*
 * Says that the game has this level, whose actors then replicate. It may come before connecting.
 * The spec is copied, and kept as long as the client, also once it is unloaded. Loading it
 * twice is no change; with other values it is THRONG_CONFLICT until the first is unloaded.
 */
THRONG_API enum throng_status throng_client_load_level(struct throng_client *client,
                                                       const struct throng_level_spec *spec,
                                                       struct throng_error *error);
THRONG_API enum throng_status throng_client_unload_level(struct throng_client *client,
                                                         const char *name,
                                                         struct throng_error *error);

/* Replicas ------------------------------------------------------------------------------------ */

THRONG_API size_t throng_client_replica_count(const struct throng_client *client);

/* The replica with this NetGUID, or NULL. */
THRONG_API struct throng_replica *throng_client_find(const struct throng_client *client,
                                                     uint64_t guid);

/* Walks the replicas: pass NULL for the first, and get NULL after the last. */
THRONG_API struct throng_replica *throng_client_next(const struct throng_client *client,
                                                     const struct throng_replica *previous);

THRONG_API uint64_t throng_replica_guid(const struct throng_replica *replica);
THRONG_API const struct throng_class *throng_replica_class(const struct throng_replica *replica);

/* The frame whose values it holds. */
THRONG_API uint64_t throng_replica_frame(const struct throng_replica *replica);

/*
 * A property's value. Its kind is THRONG_KIND_NONE if the class has no such property, or if this
 * client is not sent it; also for a collection, and for a bulk value that has not arrived. A string
 * or a list lasts until the next datagram.
 */
THRONG_API struct throng_value throng_replica_get(const struct throng_replica *replica,
                                                  int property);

/* In the replica's `updated` callback, a property's value before that packet. Else its value. */
THRONG_API struct throng_value throng_replica_get_old(const struct throng_replica *replica,
                                                      int property);

/* The replica that a reference names, or NULL while this client does not hold that actor. */
THRONG_API struct throng_replica *throng_replica_follow(const struct throng_replica *replica,
                                                        int property);

/* A subobject's is that of its actor. */
THRONG_API enum throng_proxy throng_replica_proxy(const struct throng_replica *replica);

THRONG_API size_t throng_replica_item_count(const struct throng_replica *replica, int property);

/* Walks a collection in no order: start with `*cursor` at 0, and stop at false. */
THRONG_API bool throng_replica_next_item(const struct throng_replica *replica, int property,
                                         uint32_t *cursor, struct throng_item *item);
THRONG_API bool throng_replica_find_item(const struct throng_replica *replica, int property,
                                         struct throng_value key, struct throng_item *item);

/*
 * A subobject's actor, or NULL. It is spawned after that actor, and despawned before it. One that
 * ends with reliable calls before its actor has come is shown for those calls, and has NULL here.
 */
THRONG_API struct throng_replica *throng_replica_outer(const struct throng_replica *replica);

/* For a map-placed actor, its level's name and its place in that level's spec. Else NULL. */
THRONG_API const char *throng_replica_level(const struct throng_replica *replica,
                                            uint32_t *placement);

/*
 * In `despawned`: keeps the replica readable, as it is, until it is released or its client is
 * destroyed. It then leads to no other replica. A temporary actor is despawned as torn off, right
 * after its spawn.
 */
THRONG_API void throng_replica_keep(struct throng_replica *replica);
THRONG_API void throng_replica_release(struct throng_replica *replica);

/* A pointer of the game's own, NULL at first. */
THRONG_API void throng_replica_set_user(struct throng_replica *replica, void *user);
THRONG_API void *throng_replica_user(const struct throng_replica *replica);

/* Time and smoothing: see docs/smoothing.md --------------------------------------------------- */

/*
 * World time now, in microseconds: the appliance's clock, the same for all its clients. It never
 * runs backwards, and is 0 until it is known. It moves on with each send, receive and poll.
 */
THRONG_API uint64_t throng_client_time_us(const struct throng_client *client);

/* The same for the moment to draw: the time of the frames that arrive now, less `buffer_us`. */
THRONG_API uint64_t throng_client_render_time_us(const struct throng_client *client);

/* The world time of throng_replica_frame(); an estimate if that came with a late reliable call. */
THRONG_API uint64_t throng_replica_time_us(const struct throng_replica *replica);

/* That of its first values. Nothing is known of it before: draw it from this render time on. */
THRONG_API uint64_t throng_replica_spawn_time_us(const struct throng_replica *replica);

/*
 * A property's value to draw now. A core float, double, vec3, normal, angle or quat is interpolated
 * at the render time, less the replica's lag. Any other is as throng_replica_get() gives it, and so
 * are all without `buffer_us`, or for lack of memory.
 */
THRONG_API struct throng_value throng_replica_get_smooth(const struct throng_replica *replica,
                                                         int property);

/* It is 0 unless the replica is updated too seldom for the buffer to bridge. */
THRONG_API uint64_t throng_replica_lag_us(const struct throng_replica *replica);

/* The same value at any world time. Before the oldest that is still buffered, it is that one. */
THRONG_API struct throng_value throng_replica_get_at(const struct throng_replica *replica,
                                                     int property, uint64_t time_us);

/* To the simulation: also from inside a callback ---------------------------------------------- */

/*
 * Calls an RPC of an actor that this client owns; for any other the appliance drops it. A
 * reliable one runs once and in order, or else the connection ends. When too many wait, this fails
 * with THRONG_LIMIT: 1 MiB of reliable ones, or 16 KiB of others. Unless connected it fails with
 * THRONG_IO, and what still waits at throng_client_disconnect() is not sent.
 */
THRONG_API enum throng_status throng_client_call(struct throng_client *client,
                                                 const struct throng_replica *replica, int rpc,
                                                 const struct throng_value *args, size_t count,
                                                 struct throng_error *error);

/*
 * Sends the next input, of at most THRONG_MAX_INPUT_BYTES, in several packets in a row. It fails
 * unless connected, and with THRONG_LIMIT while 64 wait for throng_client_send().
 */
THRONG_API enum throng_status throng_client_input(struct throng_client *client, const void *data,
                                                  size_t size, struct throng_error *error);

/* The number of the last input that was accepted here. A client counts them from 1. */
THRONG_API uint64_t throng_client_last_input(const struct throng_client *client);

/*
 * The number of the last of this client's inputs whose effect is in the replica's values, by its
 * property with role `last_input`. It is 0 if there is none, also after another connection's.
 */
THRONG_API uint64_t throng_client_input_done(const struct throng_client *client,
                                             const struct throng_replica *replica);

/* The socket layer ---------------------------------------------------------------------------- */

struct throng_socket;

/* Carries the datagrams of a client, which can have one socket and must outlive it. */
THRONG_API struct throng_socket *throng_socket_open(struct throng_client *client,
                                                    struct throng_error *error);

/*
 * Sends what is due, waits up to `timeout_ms` (negative: without limit) for datagrams, applies them
 * and answers. A signal or the connection's end cuts the wait short, and neither is a failure. Nor
 * is an appliance that cannot be reached: the token's timeout decides when to give up.
 */
THRONG_API enum throng_status throng_socket_poll(struct throng_socket *udp, int timeout_ms,
                                                 struct throng_error *error);

#ifdef _WIN32
typedef uintptr_t throng_descriptor; /* a SOCKET */
#else
typedef int throng_descriptor;
#endif

/*
 * For a game with an event loop of its own: wait until the descriptor is readable, but at most
 * throng_socket_wait_ms(), and then poll with a timeout of 0. Do not read or close the descriptor,
 * which stays the same. Ask for the wait anew each time. It is -1 once nothing more will be due.
 */
THRONG_API throng_descriptor throng_socket_fd(const struct throng_socket *udp);
THRONG_API int throng_socket_wait_ms(const struct throng_socket *udp);

/* Disconnects the client, unless it has ended, and sends its goodbyes. Not in a callback. */
THRONG_API enum throng_status throng_socket_close(struct throng_socket *udp);

#ifdef __cplusplus
}
#endif
#endif

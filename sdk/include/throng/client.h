/*
 * libthrong-client: a player's end of a connection, and its copy of the world.
 *
 * A `throng_client` does no I/O and reads no clock: it is given datagrams and the time, and is
 * asked for datagrams. A `throng_socket` does that over UDP, for games that want it done. One
 * thread at a time may use a client, and the library starts none of its own.
 */
#ifndef THRONG_CLIENT_H
#define THRONG_CLIENT_H

#include <throng/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct throng_client;

/* The client's copy of an actor. It lives until its despawn callback returns. */
struct throng_replica;

/*
 * Any of these may be NULL. They run after a whole packet has been applied, so every replica
 * already has its new values. They may read or disconnect the client, but not feed, poll or
 * destroy it.
 */
struct throng_client_callbacks {
    /* The first callback of a client that the appliance serves. */
    void (*connected)(void *user);
    void (*spawned)(void *user, struct throng_replica *replica);
    /*
     * `properties` are the numbers, in rising order, of those whose value changed, and of those
     * that the client began or ceased to be sent. There is at least one.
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
};

struct throng_client_options {
    struct throng_client_callbacks callbacks;
    void *user;
    bool without_aes; /* offer only ChaCha20-Poly1305 */
    /* For tests that must replay: 32 bytes in place of the system's randomness. */
    const uint8_t *seed;
};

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
    uint64_t payload_bytes;    /* received, once decrypted */
    uint64_t records;          /* spawns and updates received */
};

/*
 * `token` is a netcode 1.02 connect token. It and `options`, which may be NULL, are copied.
 * Connecting starts at the first throng_client_send(). Every `now_us` is from one monotonic clock.
 */
THRONG_API struct throng_client *throng_client_create(const void *token, size_t token_size,
                                                      const struct throng_client_options *options,
                                                      struct throng_error *error);

/* Frees it with its replicas and classes. No callback runs, and no goodbye is sent. */
THRONG_API void throng_client_destroy(struct throng_client *client);

/*
 * Where datagrams go, as "192.0.2.1:40000". While connecting it moves along the token's list, so
 * read it after each throng_client_send().
 */
THRONG_API const char *throng_client_server_address(const struct throng_client *client);

/* Gives the client a datagram from that address. */
THRONG_API void throng_client_receive(struct throng_client *client, const void *data, size_t size,
                                      uint64_t now_us);

/*
 * Runs the timers and writes the next datagram to send. Call it until it returns 0, each frame,
 * and after every 16 datagrams received, so that no packet goes unacknowledged. Calls and
 * inputs can make several datagrams due at once, but fewer than 128.
 */
THRONG_API size_t throng_client_send(struct throng_client *client,
                                     uint8_t out[THRONG_MAX_DATAGRAM_BYTES], uint64_t now_us);

/* Leaves, with the `disconnected` callback. The goodbyes come out of throng_client_send(). */
THRONG_API void throng_client_disconnect(struct throng_client *client);

THRONG_API enum throng_client_state throng_client_state(const struct throng_client *client);
THRONG_API enum throng_disconnect_reason throng_client_reason(const struct throng_client *client);
THRONG_API struct throng_client_stats throng_client_stats(const struct throng_client *client);

/* NetGUIDs are unique within this. It is 0 until connected. */
THRONG_API uint64_t throng_client_world_id(const struct throng_client *client);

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
 * client is not sent it. A string's bytes last until the next datagram.
 */
THRONG_API struct throng_value throng_replica_get(const struct throng_replica *replica,
                                                  int property);

/* In the replica's `updated` callback, a property's value before that packet. Else its value. */
THRONG_API struct throng_value throng_replica_get_old(const struct throng_replica *replica,
                                                      int property);

/* The replica that a reference names, or NULL while this client does not hold that actor. */
THRONG_API struct throng_replica *throng_replica_follow(const struct throng_replica *replica,
                                                        int property);

THRONG_API enum throng_proxy throng_replica_proxy(const struct throng_replica *replica);

/* A pointer of the game's own, NULL at first. */
THRONG_API void throng_replica_set_user(struct throng_replica *replica, void *user);
THRONG_API void *throng_replica_user(const struct throng_replica *replica);

/* To the simulation: also from inside a callback ---------------------------------------------- */

/*
 * Calls an RPC of an actor that this client owns; for any other the appliance refuses it. A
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

/* The socket layer ---------------------------------------------------------------------------- */

struct throng_socket;

/* Carries `client`'s datagrams, which must outlive it. */
THRONG_API struct throng_socket *throng_socket_open(struct throng_client *client,
                                                    struct throng_error *error);

/*
 * Sends what is due, waits up to `timeout_ms` (negative: without limit) for datagrams, applies them
 * and answers. A signal or the connection's end cuts the wait short, and neither is a failure. Nor
 * is an appliance that cannot be reached: the token's timeout decides when to give up.
 */
THRONG_API enum throng_status throng_socket_poll(struct throng_socket *udp, int timeout_ms,
                                                 struct throng_error *error);

/* Disconnects the client, if it has not ended already, and sends its goodbyes. */
THRONG_API void throng_socket_close(struct throng_socket *udp);

#ifdef __cplusplus
}
#endif
#endif

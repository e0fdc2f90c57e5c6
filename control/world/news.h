/* What the world tells a source: of clients, of their calls, and of what others have done. */
#pragma once

#include "control/world/world.h"
#include "protocol/base/buffer.h"
#include "protocol/marks.h"

struct throng_class;

/* A connected client. */
struct member {
    uint64_t connection_id;
    uint64_t client_id;
    uint8_t user_data[THRONG_USER_DATA_BYTES];
    bool has_been_ready;
    uint32_t ready_space; /* the last that it was ready in */
    struct buffer levels; /* see clients/loaded_levels.h */
};

/* What a source is told. Any may be NULL, and none may call the world. */
struct source_events {
    void (*class_added)(void *context, const struct throng_class *cls);
    void (*destroyed)(void *context, uint64_t handle); /* by another source */
    void (*joined)(void *context, const struct member *member);
    void (*left)(void *context, const struct member *member, enum throng_disconnect_reason reason);
    void *context;
    /* The owner has called an RPC of an actor that this source spawned. See FEED_CALLED. */
    void (*called)(void *context, uint64_t client_id, uint64_t handle, uint8_t rpc,
                   const uint8_t *args, size_t size);
    void (*input)(void *context, uint64_t client_id, uint64_t number, uint64_t lost,
                  const uint8_t *data, size_t size);
    void (*ready)(void *context, uint64_t client_id, uint32_t space);
    void (*level)(void *context, uint64_t client_id, bool loaded, uint64_t hash, const char *name,
                  size_t size);
    void (*adopted)(void *context, uint64_t world_id);
    /* These five are for a source with a name. The second is in place of a reliable `called`. */
    void (*asset_added)(void *context, const char *path, size_t size);
    void (*kept_call)(void *context, uint64_t number, struct mark mark, uint64_t client_id,
                      uint64_t handle, uint8_t rpc, const uint8_t *args, size_t size);
    void (*settled)(void *context, uint64_t number);                   /* see FEED_SETTLED */
    void (*told)(void *context, const uint8_t *messages, size_t size); /* as a feed has them */
    /* The last event: the source is another's now, or forgotten. */
    void (*displaced)(void *context, const struct throng_error *why);
    /* Only for the watcher. `reason` is a word that lasts. */
    void (*denied)(void *context, uint64_t client_id, const char *reason);
};

/* One who commits nothing is told from now on of classes, and all about clients but their input. */
void world_watch(struct world *world, const struct source_events *events);

/* Tells of each connected client, then of their levels, and then who is ready. */
void world_tell_of_clients(const struct world *world, const struct source_events *events);

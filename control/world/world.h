/*
 * The world: all that the control thread owns, behind one door.
 *
 * A commit goes through the sequencer, which makes a frame, and the builder, which makes a snapshot
 * of that. The world does no I/O and reads no clock, and one thread calls it. Its memory is bounded
 * by the capacity; if the system cannot give that much, it aborts.
 */
#pragma once

#include "dataplane/shard.h"
#include "dataplane/verdict.h"
#include "protocol/base/buffer.h"
#include "protocol/feed.h"
#include "protocol/marks.h"
#include "protocol/schema/class.h"

struct world;

/* One who commits: a simulation's feed, or an operator's command. */
struct source;

/* Memory that older snapshots use and the newest does not. */
struct garbage {
    void *hook_space[2];  /* the retire hook's to use: a struct rcu_head fits */
    struct garbage *next; /* these two are the world's, until then */
    uint64_t call_end;
};

struct world_hooks {
    void (*publish)(void *context, const struct snapshot *snapshot);
    /* Must lead to garbage_release(), once no shard can hold a snapshot from before this call. */
    void (*retire)(void *context, struct garbage *garbage);
    void *context;
};

/* Any thread may call it. */
void garbage_release(struct garbage *garbage);

struct world_config {
    struct capacity capacity;
    struct model model;
    struct world_hooks hooks;
    struct random random;
    uint64_t first_frame;   /* the number of the empty snapshot */
    size_t most_kept_bytes; /* of calls, before connections are paused; 0 for 64 MiB */
};

/* It publishes an empty snapshot before it returns. */
struct world *world_create(const struct world_config *config);

/* The shards must have stopped, the sources been detached, and all garbage been released. */
void world_destroy(struct world *world);

struct mailbox *world_mailbox(struct world *world, uint32_t shard);

/*
 * Answers the shards' mail, and makes a frame if changes have fallen due and no commit has come.
 * Call it every few milliseconds.
 */
void world_poll(struct world *world, struct instant now);

/* Too much memory waits for a slow shard. Read no feed until this clears. */
bool world_is_backed_up(const struct world *world);

/* Classes ------------------------------------------------------------------------------------- */

/* Takes `cls`, also when it fails. Returns the world's class of that path, if the two agree. */
const struct throng_class *world_add_class(struct world *world, struct throng_class *cls,
                                           struct throng_error *error);
const struct throng_class *world_find_class(const struct world *world, const char *path);

/*
 * The next frame builds each class that was added since the last. One who adds many at leisure
 * stops while this is false, and a frame is then made soon.
 */
bool world_pace_classes(struct world *world);

/* In the order that they were added, and NULL after the last. */
const struct throng_class *world_class_at(const struct world *world, uint32_t index);

/* Assets -------------------------------------------------------------------------------------- */

/* A commit may name only assets that were added. They last as long as the world. */
bool world_add_asset(struct world *world, const char *path, size_t size,
                     struct throng_error *error);

/* Or NULL. */
const char *world_asset_path(const struct world *world, uint64_t guid);

/* In the order that they were added; NULL past the last. */
const char *world_asset_at(const struct world *world, uint32_t index);

/* Sources ------------------------------------------------------------------------------------- */

struct member {
    uint64_t connection_id;
    uint64_t client_id;
    uint8_t user_data[THRONG_USER_DATA_BYTES];
    bool has_been_ready;
    uint32_t ready_space; /* the last that it was ready in */
    struct buffer levels; /* see loaded_levels.h */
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

/* A source without a name. It is told what happens from now on. */
struct source *world_attach(struct world *world, const struct source_events *events);

/* Its actors stay. One with a name is away, unless it has nothing. No event follows. */
void world_detach(struct world *world, struct source *source);

/* Tells of each connected client, then of their levels, and then who is ready. */
void world_tell_of_clients(const struct world *world, const struct source_events *events);

/* Gives one of the world's classes the source's `number` for it, which must be the next. */
bool world_declare(struct world *world, struct source *source, uint32_t number,
                   const struct throng_class *cls, struct throng_error *error);

struct spawned {
    uint64_t handle;
    uint64_t guid; /* 0: the world is full, and it was not spawned */
};

/* Valid until the next commit. */
struct receipt {
    uint64_t frame; /* the newest; a commit that changes nothing makes none */
    const struct spawned *spawned;
    uint32_t spawned_count;
};

/* Applies the operations of protocol/feed.h and publishes, or refuses them all. */
bool world_commit(struct world *world, struct source *source, const uint8_t *operations,
                  size_t size, uint64_t now_us, struct receipt *receipt,
                  struct throng_error *error);

/* Sources with a name ------------------------------------------------------------------------- */

struct applicant {
    char name[MAX_NAME_BYTES + 1];
    uint64_t instance; /* not 0 */
    enum feed_intent intent;
};

/*
 * The source of that name, which is made if need be; or NULL if this process may not have it. The
 * caller must go on to start it or resume it.
 */
struct source *world_find_named(struct world *world, const struct applicant *applicant,
                                struct throng_error *error);

/* Of the events that it has now, or NULL. */
void *source_context(const struct source *source);

/* A new stream, with no class declared. Unless it takes up, its first commit must be WHOLE. */
void source_start(struct source *source, const struct applicant *applicant,
                  const struct source_events *events);

/* The same stream goes on, with other events. */
void world_resume(struct world *world, struct source *source, const struct source_events *events);

/* It is away, and `events` hear for it, of all but calls, until they are displaced. */
void world_leave(struct world *world, struct source *source, const struct source_events *events);

/* Tells of the arrivals and kept calls that its stream has not had, unless a WHOLE commit is due.
 */
void world_tell_waiting(struct world *world, struct source *source);

/* Takes the fields of an ACCEPT. An actor that is in transit to it no longer is passed over. */
bool world_accept(struct world *world, struct source *source, struct reader *in,
                  struct throng_error *error);

struct simulation_info {
    const char *name;
    bool is_away;
    uint64_t left_us;
    uint32_t actors;
    uint32_t in_transit; /* of those: handed to it, and not yet received */
    uint64_t kept_calls;
};

/* False after the last. */
bool world_simulation_at(const struct world *world, uint32_t index, struct simulation_info *info);

/* Destroys all that one who is away has left, and forgets it. */
bool world_forget(struct world *world, const char *name, uint64_t now_us,
                  struct throng_error *error);

/* For operators ------------------------------------------------------------------------------- */

struct world_status {
    uint64_t world_id;
    uint64_t frame;
    uint32_t classes, actors, connections;
    uint32_t sources;      /* that are attached; an operator's is only while it commits */
    uint64_t committed_us; /* when the last commit was applied, or 0 */
    uint64_t commits, commits_refused, joins, joins_denied;
    uint64_t calls_out, calls_in; /* RPCs to clients, and from them to a simulation */
    /* From clients: not the owner, or no such actor; bad arguments; no simulation to hear it. */
    uint64_t calls_not_owned, calls_malformed, calls_unheard;
    uint64_t calls_kept, kept_bytes, connections_paused; /* now */
    uint64_t resumes, restores; /* streams; WHOLE commits whose claims counted */
    size_t retired_bytes;       /* waiting for a grace period */
};

struct world_status world_status(const struct world *world);
const struct world_config *world_config(const struct world *world);

struct actor_info {
    const struct throng_class *cls;
    uint64_t owner;
    const uint8_t *state;         /* as last written; valid until the next commit */
    uint64_t owner_actor, parent; /* NetGUIDs, or 0 */
    uint64_t outer;               /* of a subobject */
    const struct items *bulk;     /* by a bulk property's offset; an empty one has its default */
    bool placed;                  /* it is a map-placed actor */
    const char *simulation;       /* with authority; NULL if none has, or it has no name */
    bool in_transit;              /* that one has not received it yet */
};

bool world_find_actor(const struct world *world, uint64_t guid, struct actor_info *info);

/* A trait as it was set, by the actor's index. A link is a NetGUID. */
uint64_t world_actor_trait(const struct world *world, uint32_t index, enum throng_trait trait);

/* How many actors have the class with this index. */
uint32_t world_class_actors(const struct world *world, uint32_t index);

/* The NetGUID of the actor of the level with this key in a space, or 0. It looks at every actor. */
uint64_t world_find_level(const struct world *world, uint64_t key, uint32_t space);

/* The newest. It is valid until the next commit or poll. */
const struct snapshot *world_snapshot(const struct world *world);

/* An actor's index in that snapshot, or NO_ACTOR. */
uint32_t world_actor_index(const struct world *world, uint64_t guid);

/* The id of the client's connection to this appliance's own shards, or 0. */
uint64_t world_connection(const struct world *world, uint64_t client_id);

/* At an origin, to any appliance. */
bool world_is_connected(const struct world *world, uint64_t client_id);

/* The client must be connected and the actor must exist. */
struct explanation world_explain(const struct world *world, uint64_t client_id, uint64_t guid);

/* Has every shard take these keys for tokens. No connection is affected. */
void world_set_realm(struct world *world, const struct realm *realm);

/*
 * Control and every shard follow this model from now on. What classes and snapshots were built by
 * must be as it was: see MAIL_MODEL.
 */
void world_set_model(struct world *world, const struct model *model);

/* While it drains, a client that asks to connect is told `drained`, and keeps its token. */
void world_set_draining(struct world *world, bool is_draining);

/* Ends up to `most` connections as `drained`, and fewer if a shard is behind. Returns how many. */
uint32_t world_drain_some(struct world *world, uint32_t most);

/* Ends the client's connection. False if it has none. */
bool world_kick(struct world *world, uint64_t client_id);

/*
 * A new origin has yet to hear who is on its edges, and answers no join. Greet no simulation
 * meanwhile, or it will think its clients gone.
 */
bool world_is_gathering(const struct world *world);

/* The name of the edge that the client is on; NULL if it is here, or not connected. */
const char *world_client_appliance(const struct world *world, uint64_t client_id);

/* Ends the client's connection, wherever it is. False if it has none. */
bool world_dismiss(struct world *world, uint64_t client_id, enum throng_disconnect_reason reason);

/* Ends every connection of this appliance's shards, and returns how many. */
uint32_t world_dismiss_own(struct world *world, enum throng_disconnect_reason reason);

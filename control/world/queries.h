/* Questions about the world as it is. None changes it. */
#pragma once

#include "control/world/world.h"
#include "dataplane/verdict.h"
#include "protocol/schema/class.h"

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

/* An actor's index in world_snapshot(), or NO_ACTOR. */
uint32_t world_actor_index(const struct world *world, uint64_t guid);

/* The id of the client's connection to this appliance's own shards, or 0. */
uint64_t world_connection(const struct world *world, uint64_t client_id);

/* At an origin, to any appliance. */
bool world_is_connected(const struct world *world, uint64_t client_id);

/* The client must be connected and the actor must exist. */
struct explanation world_explain(const struct world *world, uint64_t client_id, uint64_t guid);
/*
 * A new origin has yet to hear who is on its edges, and answers no join. Greet no simulation
 * meanwhile, or it will think its clients gone.
 */
bool world_is_gathering(const struct world *world);

/* The name of the edge that the client is on; NULL if it is here, or not connected. */
const char *world_client_appliance(const struct world *world, uint64_t client_id);

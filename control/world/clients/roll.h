/*
 * The roll: who is connected, and which tokens are spent. A token is good for one connection and a
 * client id has one, whichever shard or appliance they reach.
 *
 * An origin's roll has the whole cluster, and any other only the appliance's own clients. Sources
 * are told the same of every member.
 */
#pragma once

#include "control/world/builder/views.h"
#include "control/world/clients/loaded_levels.h"
#include "control/world/clients/spent_tokens.h"
#include "control/world/sequencer/sequencer.h"

enum {
    /* Client ids that are connected or have anything set, beyond which no edge's client joins. */
    MAX_CLUSTER_CLIENTS = MAX_CLIENTS - MAX_CONNECTIONS,
    MAX_CALL_ENTRY_BYTES = MAX_VARINT_BYTES + 1 + MAX_CALL_BYTES, /* in a client's stream */
};

/* The way to one appliance's connections. No hook may change the roll. */
struct door {
    const char *name; /* NULL for this appliance's own */
    void (*dismiss)(void *context, const struct dismissal *dismissal);
    void (*pause)(void *context, uint64_t connection_id, bool is_paused);
    void (*finish_call)(void *context, uint64_t connection_id, uint64_t serial); /* or NULL */
    void *context;
    uint32_t count; /* of its members; the roll writes it */
};

/* How a member came in. Of two connections of a client id, the one with the later ticket stays. */
struct arrival {
    struct door *door;
    uint64_t ticket;
};

struct roll {
    struct member *members;
    uint32_t count, capacity;
    struct arrival *arrivals; /* by member */
    struct map by_client, by_connection;
    struct spent_tokens spent;
    uint64_t last_ticket;
    bool is_gathering; /* a new origin has yet to hear who is on its edges */
    struct views *views;
    struct sequencer *sequencer;
    struct source_events events; /* all that is about a client */
};

/* `roll` starts zeroed, but for its last three fields. It grows beyond `capacity` if it must. */
void roll_init(struct roll *roll, uint32_t capacity, const uint8_t secret[MAP_SECRET_BYTES]);
void roll_destroy(struct roll *roll);

/* Or NULL. A member lasts until the next join or leave. */
static inline const struct member *roll_find(const struct roll *roll, uint64_t client_id)
{
    uint32_t index = map_get(&roll->by_client, client_id);
    return index == MAP_NONE ? NULL : &roll->members[index];
}

static inline const struct member *roll_find_connection(const struct roll *roll, uint64_t id)
{
    uint32_t index = map_get(&roll->by_connection, id);
    return index == MAP_NONE ? NULL : &roll->members[index];
}

static inline const struct arrival *roll_arrival(const struct roll *roll,
                                                 const struct member *member)
{
    return &roll->arrivals[member - roll->members];
}

/* Joining ------------------------------------------------------------------------------------- */

/* The numbers travel in a cluster. */
enum denial {
    DENIAL_NONE,
    DENIAL_DRAINED,
    DENIAL_FULL,
    DENIAL_TOKEN_EXPIRED,
    DENIAL_TOKEN_SPENT,
    DENIAL_TOO_MANY_TOKENS,
    DENIAL_ID_TAKEN, /* by chance, a connection on another appliance has the same id */
    DENIAL_NO_ORIGIN,
    DENIAL_COUNT,
};

const char *denial_name(enum denial denial);

struct petition {
    uint64_t connection_id, client_id;
    struct spent_token token;
};

/* Spends the token, or says why the client may not come in by that door. */
enum denial roll_judge(struct roll *roll, const struct door *door, const struct petition *petition,
                       uint64_t now_unix_s);

/* Later than any that it has seen, and than those of an origin's earlier lives. */
uint64_t roll_issue_ticket(struct roll *roll, uint64_t now_unix_s);

/* Replaces the client's former connection. False if it has dismissed this one instead. */
bool roll_enter(struct roll *roll, struct arrival arrival, uint64_t connection_id,
                uint64_t client_id, const uint8_t user_data[THRONG_USER_DATA_BYTES]);

/* Leaving ------------------------------------------------------------------------------------- */

/* Its connection has ended. */
void roll_leave(struct roll *roll, const struct member *member,
                enum throng_disconnect_reason reason);

/* The member is gone at once, and its door is told to end the connection. False if it has none. */
bool roll_dismiss(struct roll *roll, const struct dismissal *dismissal);

/* All its members leave, and the door is not told. Nor are sources, for THRONG_DISCONNECT_NONE. */
void roll_shut_door(struct roll *roll, const struct door *door,
                    enum throng_disconnect_reason reason);

/* What a member says, and is told ------------------------------------------------------------- */

void roll_take_level(struct roll *roll, const struct member *member, const struct level_news *news);
void roll_take_ready(struct roll *roll, const struct member *member, uint32_t space);

/* Whose call it is. A reliable one has a serial, which rises within a connection; any other 0. */
struct caller {
    uint64_t client_id, connection_id, serial;
};

/* These two pass over a connection that has ended. */

/* While it is paused, its shard takes no more of its reliable stream. */
void roll_pause(struct roll *roll, uint64_t connection_id, bool is_paused);

/* A reliable call has had its effect, or never will, so no edge need keep it. In any order. */
void roll_finish_call(struct roll *roll, uint64_t connection_id, uint64_t serial);

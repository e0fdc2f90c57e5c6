/*
 * Clients' reliable calls to sources with a name, each kept until a commit has consumed it.
 *
 * At the cap, a client that holds at least an even share of it is paused at its next call: its
 * shard takes no more of its reliable stream. At twice the cap that goes for any who holds a call.
 * A call to a source that has less than its own share of the cap pauses nobody.
 */
#pragma once

#include "control/world/clients/roll.h"

/* Its arguments follow it. */
struct kept_call {
    uint64_t number;
    struct caller caller; /* its serial is 0 unless an edge keeps it too */
    uint64_t guid;        /* 0 once it is known that no source will hear it */
    uint32_t size;
    uint16_t cls;
    uint8_t rpc;
} __attribute__((packed));

static inline struct mark mark_of(struct caller caller)
{
    return (struct mark){caller.connection_id, caller.serial};
}

/* A client id with calls that are kept. */
struct holder {
    uint64_t client_id;
    uint64_t paused_connection; /* or 0 */
    size_t bytes;
};

struct kept_calls {
    struct sequencer *sequencer;
    struct roll *roll;
    size_t most_bytes, bytes;
    uint64_t count, next_number;
    struct holder *holders;
    uint32_t holder_count, holder_capacity, paused_count;
    struct map holders_by_client;
    struct buffer renamed; /* the arguments of the call being told */
};

void kept_calls_init(struct kept_calls *kept, struct roll *roll);
void kept_calls_destroy(struct kept_calls *kept);

/* Numbers it, and tells the source if that hears calls. The client is connected. */
void kept_calls_add(struct kept_calls *kept, struct source *source, struct kept_call call,
                    const uint8_t *args);

/* See world_tell_waiting(). A call whose actor is gone is dropped. */
void kept_calls_tell(struct kept_calls *kept, struct source *source);

/* Those of actors that have just left it go to the ends of their heirs' queues, untold. */
void kept_calls_move(struct kept_calls *kept, struct source *from);

/* Drops those up to this number. One that this world has not given is passed over. */
void kept_calls_consume(struct kept_calls *kept, struct source *source, uint64_t number);

/* Drops them all. */
void kept_calls_drop(struct kept_calls *kept, struct source *source);

/* Its calls stay. */
void kept_calls_lose_connection(struct kept_calls *kept, uint64_t client_id);

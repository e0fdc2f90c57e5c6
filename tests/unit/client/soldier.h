/* A class with the player's properties and some RPCs, and the appliance's end of its calls. */
#pragma once

#include "protocol/schema/call.h"
#include "tests/unit/client/fixture.h"

extern struct throng_class *soldier;
enum {
    SOLDIER_GUID = 20
};

/* Each takes one argument: a uint8 up to 100, or bytes. */
enum {
    HIT,    /* to the owner, reliable: a number */
    LETTER, /* to the owner, reliable: bytes */
    SPARK,  /* multicast, unreliable: a number */
    UPLOAD, /* to the server, reliable: bytes */
    WAVE,   /* to the server, unreliable: bytes */
};

/* A suite's set-up: a connected client that holds `hero` in slot 0, as of frame 10. */
extern struct actor hero;
void soldier_start(void);
void soldier_stop(void);

/* How many fragments have been added. */
extern uint64_t fragments_added;

/* The entry that is being built. The first two start a new one; arguments go after the second. */
extern struct buffer entry;
void entry_of_class(uint64_t guid, const struct throng_class *cls);
void entry_of_call(uint64_t slot, uint64_t frame, const struct actor *actor, int rpc);

/* Moves the end of the pending payload, from `start` on, into a new entry. */
void begin_entry(uint8_t kind, size_t start);

/* These append to the next payload. The first returns whether the entry has more fragments. */
bool add_fragment(void);
void add_soldier_open(uint64_t slot, const struct actor *actor);
void add_hit(uint64_t slot, uint64_t frame, const struct actor *actor, uint8_t number);
void add_spark(uint64_t slot, uint64_t frame, uint64_t guid, uint8_t number);

/* Delivers what is left of the entry, a fragment in each payload, while the client is connected. */
void deliver_entry(uint64_t frame);

/* A payload from the client, whose messages must all be well formed. */
struct sent_message {
    uint64_t operand; /* of a call, its NetGUID */
    uint8_t rpc;
    size_t size;
    uint8_t data[FRAGMENT_BYTES];
};
struct sent {
    size_t size;                      /* of the datagram: 0 if none was due */
    int64_t taken, bulk_taken, stage; /* or -1 */
    uint64_t level_entries;
    size_t fragment_count, call_count, input_count;
    struct sent_message fragments[64], calls[64], inputs[64];
};

/* It lasts until the next one. */
const struct sent *take_sent(void);

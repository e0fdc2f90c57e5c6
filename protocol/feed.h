/*
 * The feed: the byte stream between a simulation and the appliance.
 *
 * A message is a u32 size, then that many bytes: a u8 type and its fields. The source speaks
 * first, with HELLO. The appliance answers with a CLASS for each class that it has, then WELCOME.
 * A message that breaks a rule changes nothing: it gets an ERROR, and the feed ends.
 *
 * A source with a name has a *stream*, which outlasts a cut. Each end counts the bytes of the whole
 * messages that it has *heard*, all but those that feed_is_counted() leaves out. Unless a HELLO is
 * answered by RESUMED or ERROR a new stream begins: the appliance's count and the source's class
 * numbers start again from 0, and the source's count from feed_next_stream().
 */
#pragma once

#include "protocol/base/bytes.h"
#include "protocol/bounds.h"

#define FEED_MAGIC "THRONGFD"

/* The socket is in the directory that the variable names, or else in the default one. */
#define FEED_SOCKET "feed.sock"
#define RUN_DIR_VARIABLE "THRONG_RUN_DIR"
#define RUN_DIR_DEFAULT "/run/throng"

enum {
    FEED_VERSION = 1,
    FEED_MAGIC_BYTES = 8,
    FEED_HEADER_BYTES = 5,
    CLAIM_BITS = 62, /* of a NetGUID that is claimed */
    STREAM_BITS = 48,
};

/* A world that adopts an id issues from at least this far above the highest NetGUID named. */
#define ADOPTION_MARGIN (UINT64_C(1) << 33)

enum feed_type {
    /* From a source. */
    /*
     * The magic, u16 version. A source with a name goes on: u8 enum feed_intent, u64 its instance,
     * u64 bytes of whole messages that it has heard, the name to the end.
     */
    FEED_HELLO = 1,
    FEED_DECLARE = 2, /* u16 the source's number for a class, counting from 0; its definition */
    FEED_COMMIT = 3,  /* operations, to the end */
    FEED_ASSET = 4,   /* a path, to the end; before the first commit with its NetGUID */
    FEED_HEARD = 5,   /* u64 bytes of whole messages, which the appliance need keep no longer */
    FEED_ACCEPT = 6,  /* for each actor of an ARRIVAL: u64 its handle, u64 NetGUID, u32 tenure */
    FEED_WATCH = 8,   /* all the regions that it watches: see neighbours.h */

    /* From the appliance, which also tells a source with a name of every ASSET. */
    FEED_WELCOME = 64,   /* u16 version, u64 world id, u32 most actors, f64 tick rate */
    FEED_CLASS = 65,     /* a definition */
    FEED_COMMITTED = 66, /* u64 frame; for each spawn u64 handle, u64 NetGUID (0: world full) */
    FEED_DESTROYED = 67, /* u64 handle of an actor that another source destroyed */
    FEED_JOINED = 68,    /* u64 connection id, u64 client id, the token's user data */
    FEED_LEFT = 69,      /* u64 connection id, u64 client id, u8 reason */
    FEED_ERROR = 70,     /* u8 status, a message to the end */
    /* u64 client id, u64 handle, u8 RPC, its arguments, where this source's actors are handles */
    FEED_CALLED = 71,
    /* u64 client id, u64 its number, u64 how many before it were lost, the input */
    FEED_INPUT = 72,
    FEED_READY = 73, /* u64 client id, u32 the space that it is ready in */
    FEED_LEVEL = 74, /* u64 client id, u8 1 if loaded or 0 if no longer, u64 its hash, its name */
    /* u64 frame, u64 its time in microseconds, operations; after their DECLAREs and ASSETs */
    FEED_FRAME = 75,
    /* u64 its number, its mark (marks.h; serial 0: none), then as CALLED: a reliable one */
    FEED_KEPT_CALL = 76,
    FEED_GREETED = 77, /* it has now been told of every client */
    FEED_RESUMED = 78, /* in place of WELCOME: u64 bytes of whole messages that were heard */
    FEED_WORLD = 79,   /* u64 the id that the world has adopted; before that commit's COMMITTED */
    /* the giver's name; a FRAME follows, of the actors that it has handed over, by NetGUID */
    FEED_ARRIVAL = 80,
    FEED_RELEASED = 81, /* u64 handle of an actor that was handed over: its receiver has it */
    /* u64 client id, u8 a viewer, or THRONG_MAX_VIEWERS and a trait: it is another's setting now */
    FEED_OVERRULED = 82,
    FEED_RESTORED = 83,   /* another simulation has restored its actors */
    FEED_NEIGHBOURS = 84, /* see neighbours.h */
    FEED_SETTLED = 87,    /* u64: every appliance has its numbered calls up to this one */
};

static inline bool feed_is_counted(enum feed_type type)
{
    return type != FEED_HELLO && type != FEED_HEARD && type != FEED_RESUMED && type != FEED_ERROR;
}

/* No two streams of a source share a count, so no appliance can resume another's. */
static inline uint64_t feed_next_stream(uint64_t heard_in_hello)
{
    return round_up(heard_in_hello, bit_at(STREAM_BITS));
}

enum feed_intent {
    INTENT_FRESH,   /* a new process, whose first commit replaces what its name had */
    INTENT_TAKE_UP, /* a new process, which is sent what its name has */
    INTENT_RETURN,  /* the same process, after a cut */
    INTENT_OBSERVE, /* it commits nothing, and is sent the world and then each frame */
};

#define FEED_NAME_RULE "a simulation's name is 1 to 64 letters, digits, '_', '.' or '-'"

static inline bool feed_name_is_valid(const char *name, size_t size)
{
    static_assert(MAX_NAME_BYTES == 64, "as the rule says");
    for (size_t i = 0; i < size; i++) {
        int lower = name[i] | ('a' - 'A');
        if ((lower < 'a' || lower > 'z') && (!name[i] || !strchr("0123456789_.-", name[i])))
            return false;
    }
    return size && size <= MAX_NAME_BYTES;
}

/*
 * A commit's operations, each a u8 and its fields. They apply in order. An *actor* is a u64, a
 * handle or a NetGUID, as is the value of a reference. One that is gone is passed over.
 */
enum feed_operation {
    OPERATION_SPAWN = 1, /* u64 handle, u16 class, u64 owner */
    OPERATION_WRITE = 2, /* actor, u16 class, u16 count; each u8 core property, its stored form */
    OPERATION_SET_OWNER = 3,  /* actor, u64 client id */
    OPERATION_DESTROY = 4,    /* actor */
    OPERATION_VIEW_ACTOR = 5, /* u64 client id, u8 viewer, actor (0: no view) */
    OPERATION_VIEW_POINT = 6, /* u64 client id, u8 viewer, f64 x, y, z, f64 yaw in degrees */
    /* actor, u8 trait, u64 as in protocol/traits.h; a link to one that is gone is none */
    OPERATION_SET_TRAIT = 7,
    OPERATION_SET_CLIENT_TRAIT = 8, /* u64 client id, u8 trait, u64 */
    OPERATION_HIDE = 9,             /* actor, u64 client id, u8 1 to hide or 0 to show */
    OPERATION_FORCE_UPDATE = 10,    /* actor */
    OPERATION_SLEEP = 11,           /* actor */
    OPERATION_KICK = 12,            /* u64 client id; passed over if it is not connected */
    OPERATION_CALL = 13,            /* actor, u16 class, u8 RPC, u32 size, its arguments */
    /* actor, spawned in this commit: its initial values are those written so far, not the last */
    OPERATION_FIX_INITIAL = 14,
    /* actor, u16 class, u8 bulk property, u8 enum item_edit, u32 size, bytes */
    OPERATION_ITEM = 15,
    OPERATION_TEAR_OFF = 16, /* actor */

    /*
     * These three are spawns, which give NetGUID 0 if their actor or level is gone. A subobject and
     * a map-placed actor are destroyed or torn off with it.
     */
    OPERATION_SUBOBJECT = 17, /* u64 handle, u16 class, actor */
    OPERATION_LEVEL = 18,     /* u64 handle, u64 its name's key, u64 its hash */
    /* u64 handle, u16 class, the level's actor, u32 placement; it starts as the level has it */
    OPERATION_PLACE = 19,

    /* These two are passed over unless the client has that connection, or for 0 any. */
    OPERATION_ADMIT = 20,  /* u64 client id, u64 connection id, u32 space */
    OPERATION_REFUSE = 21, /* u64 client id, u64 connection id, u8 size, the reason in UTF-8 */

    /* u64 world id or 0, u64 the highest NetGUID known; first in a commit of all a source has */
    OPERATION_WHOLE = 22,
    OPERATION_CLAIM = 23,    /* u64 NetGUID, for the spawn that follows at once */
    OPERATION_CONSUMED = 24, /* u64: the kept calls up to this number have had their effect */
    OPERATION_RAZE = 25,     /* the level's actor, u32 a placement that was destroyed before */
    OPERATION_TIME = 26,     /* u64 the source's own time for this commit, in microseconds */
    /* no fields: what the source has written of its actors waits for no update rate */
    OPERATION_DUE = 27,

    /*
     * handle, u64 the last kept call that has run, u8 size, the receiver's name. It takes effect
     * after the rest of the commit, and the handle is then an *alias*.
     */
    OPERATION_HAND_OVER = 28,
    /* These two are for a WHOLE commit. u64 NetGUID, u32 tenure, u8 1 if it was handed over */
    OPERATION_TENURE = 29,
    OPERATION_ALIAS = 30, /* u64 handle, u64 NetGUID; it is answered as a spawn is */

    /* u64 series, u64 a number: the reliable calls and lapses that follow count on from it */
    OPERATION_NUMBER = 32,
    OPERATION_LAPSE = 33, /* u8 enum lapse, u64 client id: for a call that cannot be made again */
    /* u64 series, u64 the last call that a former life may have had; before the NUMBER */
    OPERATION_REPEAT = 34,
    OPERATION_MARK = 35, /* actor, u64 connection id, u64 serial: see marks.h */

    OPERATION_REVIVE = 38, /* as RAZE, which it takes back */
};

/* Whose connections end, in a world that has not had the call. */
enum lapse {
    LAPSE_NOBODY,
    LAPSE_OWNER,
    LAPSE_ANYBODY,
};

enum {
    NUMBERING_BYTES = 1 + 8 + 8,
    LAPSE_BYTES = 1 + 1 + 8,
};

static inline uint8_t *put_number(uint8_t *at, uint64_t series, uint64_t had)
{
    return put_u64(put_u64(put_u8(at, OPERATION_NUMBER), series), had);
}

static inline uint8_t *put_lapse(uint8_t *at, enum lapse whose, uint64_t client_id)
{
    return put_u64(put_u8(put_u8(at, OPERATION_LAPSE), whose), client_id);
}

enum item_edit {
    ITEM_SET,    /* the bytes are an item: see protocol/schema/nested.h */
    ITEM_REMOVE, /* of a collection; they are a key */
    ITEM_CLEAR,  /* of a collection; there are none */
};

/*
 * A handle is a source's own name for an actor that it spawns: the top bit, a generation and an
 * index below MAX_HANDLES. An index may return, with another generation, in a commit after the one
 * that destroyed its actor, or once the appliance has said that the actor is gone.
 */
enum {
    HANDLE_INDEX_BITS = 22,
    MAX_HANDLES = 1 << HANDLE_INDEX_BITS,
};

static inline bool is_handle(uint64_t actor)
{
    return actor >> 63;
}

static inline uint64_t handle_make(uint32_t index, uint64_t generation)
{
    return bit_at(63) | generation << HANDLE_INDEX_BITS | index;
}

static inline uint32_t handle_index(uint64_t handle)
{
    return handle & (MAX_HANDLES - 1);
}

static inline uint8_t *put_feed_header(uint8_t *at, enum feed_type type, size_t field_bytes)
{
    return put_u8(put_u32(at, (uint32_t)field_bytes + 1), type);
}

enum {
    HELLO_HEAD_BYTES = FEED_HEADER_BYTES + FEED_MAGIC_BYTES + 2 + 1 + 8 + 8, /* before the name */
    MOST_HELLO_BYTES = HELLO_HEAD_BYTES + MAX_NAME_BYTES,
};

/* The whole message. Only an observer's `name` may be empty. */
static inline uint8_t *put_feed_hello(uint8_t *at, enum feed_intent intent, uint64_t instance,
                                      uint64_t heard, const char *name)
{
    size_t size = strlen(name);
    at = put_feed_header(at, FEED_HELLO, HELLO_HEAD_BYTES - FEED_HEADER_BYTES + size);
    at = put_u16(put_bytes(at, FEED_MAGIC, FEED_MAGIC_BYTES), FEED_VERSION);
    return put_bytes(put_u64(put_u64(put_u8(at, intent), instance), heard), name, size);
}

enum feed_cut {
    FEED_CUT_WHOLE,
    FEED_CUT_PARTIAL,  /* more bytes must come; `stream` is as it was */
    FEED_CUT_BAD_SIZE, /* empty, or over `most_bytes` */
};

/* Takes the next message off `stream`. */
static inline enum feed_cut feed_cut(struct reader *stream, size_t most_bytes, enum feed_type *type,
                                     struct reader *fields)
{
    struct reader rest = *stream;
    size_t size = read_u32(&rest);
    if (!rest.failed && (size == 0 || size > most_bytes))
        return FEED_CUT_BAD_SIZE;
    const uint8_t *message = read_span(&rest, size);
    if (rest.failed)
        return FEED_CUT_PARTIAL;
    *type = message[0];
    *fields = reader_of(message + 1, size - 1);
    *stream = rest;
    return FEED_CUT_WHOLE;
}

/* A source with a name, whose messages a test writes by hand. */
#pragma once

#include "control/feed/session.h"
#include "protocol/base/buffer.h"
#include "tests/criterion.h"

/* Its classes, by its numbers for them. A pebble has the first two properties of a chest. */
enum {
    CHEST,
    PEBBLE,
};
enum {
    AT,
    WEIGHT,
    STAMP, /* initial only */
    NEXT,  /* an actor, for the owner only */
    BAG,   /* bytes by bytes */
    NOTE,  /* bulk */
};
enum {
    KNOCK, /* a chest's RPCs to the server, with a byte and an actor: this one is reliable */
    TAP,
};
extern const struct throng_class_spec scribe_classes[2];

struct scribe {
    struct world *world;
    const char *name;
    uint64_t instance;
    uint64_t now_us;
    struct session *session; /* or NULL */
    size_t fuse; /* unless 0, the feed is cut after so many bytes, either way, and it returns */

    struct buffer commit;
    struct buffer said, heard; /* its stream, both ways */
    struct buffer inbox;       /* part of a message */
    size_t said_sent, heard_seen;
    uint64_t heard_start; /* the count before `heard` */
    bool is_answered, was_resumed;
};

/* Writes the message, and returns its size. */
size_t scribe_hello(const struct scribe *scribe, enum feed_intent intent, uint8_t hello[256]);

/* Sends HELLO, and on a new stream declares its classes. False if it is refused. */
bool scribe_dial(struct scribe *scribe, enum feed_intent intent);
void scribe_cut(struct scribe *scribe);
void scribe_free(struct scribe *scribe);

/* Carries all that waits, and says HEARD. */
void scribe_carry(struct scribe *scribe);

/* Adds an operation to the commit: `widths` has a digit for the size of each field. */
void scribe_put(struct scribe *scribe, enum feed_operation type, const char *widths,
                const uint64_t *fields);
#define PUT(scribe, type, widths, ...) \
    scribe_put(scribe, OPERATION_##type, widths, (const uint64_t[]){__VA_ARGS__})

/* False if the feed has failed. */
bool scribe_commit(struct scribe *scribe);

/* The fields of the next message of this type that the test has not passed. NULL `at`: none. */
struct reader scribe_next(struct scribe *scribe, enum feed_type type);

/* Commits, and returns the NetGUID that the last spawn was given. */
uint64_t scribe_commit_spawn(struct scribe *scribe);

/* All that a commit can set, of these actors, and of client ids up to the last. Free it. */
char *describe_world(const struct world *world, const uint64_t *guids, size_t guid_count,
                     uint64_t last_client);

/*
 * The server's end of its stream: see protocol/feed.h. What it sends is kept until the commit at
 * its end is answered, so that after a cut it can go on from any message.
 */
#pragma once

#include "protocol/base/queue.h"
#include "protocol/feed.h"

enum {
    /* More would only add delay: the appliance is behind, and a merged commit is less work. */
    MAX_UNANSWERED_COMMITS = 4,
};

struct stream {
    char name[MAX_NAME_BYTES + 1];
    uint64_t instance;
    enum feed_intent intent; /* of the next HELLO */

    bool flows; /* else the output is what is left of `hello` */
    uint8_t hello[MOST_HELLO_BYTES];
    size_t hello_size, hello_sent;

    struct byte_queue kept;     /* whole messages */
    uint64_t front;             /* the counted bytes before those */
    size_t sent;                /* of `kept`, on this carrier */
    size_t unsent_commit_bytes; /* from there to the end of the last commit */
    uint32_t unanswered;        /* commits in `kept` */

    uint64_t heard, acknowledged;
    uint64_t greeting_bytes; /* heard since the HELLO, while it is not settled of which stream */
};

/* Only a fresh server's first stream flows without waiting for an answer. */
bool stream_open(struct stream *stream, const char *name, enum feed_intent intent,
                 struct throng_error *error);

const uint8_t *stream_output(const struct stream *stream, size_t *size);
void stream_sent(struct stream *stream, size_t size);

/* Notes that `kept` now ends with one more commit. */
void stream_add_commit(struct stream *stream);

/* Lets go of the first commit, and all before it. False if none was sent. */
bool stream_answer(struct stream *stream);

/* There is no output until the next cut. */
void stream_stop(struct stream *stream);

/* The output is a HELLO, and nothing more until one of the two below. */
void stream_cut(struct stream *stream);

/* Goes on from a position. False if no kept message begins or ends there. */
bool stream_resume(struct stream *stream, uint64_t position);

/* Starts anew, with nothing kept. */
void stream_restart(struct stream *stream);

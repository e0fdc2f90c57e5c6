/*
 * A session's hold on its source, from HELLO to the end.
 *
 * When the feed of a source with a name is cut, its stream moves to an attachment without a
 * session. The world ends that one: when the source comes back, is taken over or is forgotten.
 */
#pragma once

#include "control/feed/replies.h"
#include "control/world/sources.h"
#include "control/world/tap/tap.h"

/* A *lap* is a stretch of the stream with a set share of NEIGHBOURS messages. */
struct watching {
    const struct source *source;    /* NULL until a WATCH, and once the stream has moved on */
    uint64_t lap_start, told_until; /* positions */
    size_t lap_bytes;
};

struct attachment {
    struct replies replies; /* first, since it is the context of the source's events */
    struct world *world;
    struct source *source;      /* NULL until HELLO, and once it has let go */
    struct applicant applicant; /* all zero without a name */
    bool was_resumed;
    struct follower follower; /* of an observer, which has no source */
    struct watching watching;

    /* Of the stream from the source. */
    bool has_spoken; /* it has said more than HELLO, and so knows which stream this is */
    uint64_t heard;
    uint32_t declared_count;
};

/* Takes the fields of a HELLO, and answers it. */
bool attachment_begin(struct attachment *attachment, struct reader *hello,
                      struct throng_error *error);

/* Takes the fields of a WATCH. */
bool attachment_watch(struct attachment *attachment, struct reader regions,
                      struct throng_error *error);

/* Lets go of the source, if it has one. Its stream is kept unless the outbox has failed. */
void attachment_end(struct attachment *attachment);

/* Always false. */
bool refuse_stranger(struct throng_error *error);

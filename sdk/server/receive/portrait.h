/*
 * Reading a portrait: a commit that would rebuild actors, sent by the appliance that has them.
 *
 * What is read enters the roster as if it had been committed and sent. No other actor, draft or
 * held change is touched, so a portrait may be of any number of actors and come at any time. That
 * of a take-up has the roster's handles. That of a hand-over has NetGUIDs, which are given handles.
 */
#pragma once

#include <throng/server.h>

#include "protocol/base/buffer.h"

/* All zero but for the allocator of `arrivals` is empty. */
struct portrait {
    const struct throng_class **classes; /* by the portrait's numbers; NULL: one of Throng's own */
    uint32_t class_count, class_capacity;
    struct buffer arrivals; /* the handles that the game has yet to be told of */
};

/* Class numbers start again. */
static inline void portrait_begin(struct portrait *portrait)
{
    portrait->class_count = 0;
}

static inline struct reader portrait_arrivals(const struct portrait *portrait)
{
    return reader_of(portrait->arrivals.data ?: (const uint8_t *)"", portrait->arrivals.size);
}

/* These take the fields of a DECLARE, and operations. After a failure the feed must end. */
bool portrait_declare(struct throng_server *server, struct reader *in);
bool portrait_read(struct throng_server *server, struct reader *in);

/* Runs `recovered` for each arrival that still lives. */
void portrait_tell(struct throng_server *server);

void portrait_free(struct portrait *portrait);

/*
 * A stream to a client: entries cut into fragments, which the client takes strictly in line. When a
 * packet with any of them is lost, sending starts again from the first one not taken.
 */
#pragma once

#include "dataplane/connection/connection.h"
#include "dataplane/replication/channels/channels.h"

struct tick;

enum {
    WINDOW_FRAGMENTS = 128 /* in flight: all after a lost one are wasted */
};

struct fragment {
    _Alignas(CACHE_LINE_BYTES) uint32_t next;
    uint32_t block;       /* with `lane`, the channel that it is for; or 0 */
    uint32_t outer_block; /* with `outer_lane`, that of a subobject's actor; or 0 */
    uint8_t lane, outer_lane;
    uint8_t size;
    bool ends_entry;
    uint8_t bytes[FRAGMENT_BYTES];
};

static inline struct fragment *pool_fragment(const struct pool *fragments, uint32_t id)
{
    return (struct fragment *)fragments->items + id;
}

static inline size_t fragments_for(size_t bytes)
{
    return round_up(bytes, FRAGMENT_BYTES) / FRAGMENT_BYTES;
}

/* All zero is empty. */
struct stream {
    uint32_t count;
    uint32_t oldest, newest, unsent;
    uint32_t round; /* of sending: a loss from an earlier one has been dealt with */
    uint64_t taken; /* the oldest fragment's number */
    uint64_t unsent_number, sent_end;
};

/* An empty one, last in line. The pool must have room. `block` may be NULL. */
struct fragment *stream_add_fragment(struct stream *stream, struct pool *fragments,
                                     const struct block *block, uint64_t lane);

/* Adds to the entry at hand, or begins one. */
void stream_append(struct stream *stream, struct pool *fragments, const void *bytes, size_t size,
                   const struct block *block, uint64_t lane);

static inline void stream_end_entry(const struct stream *stream, const struct pool *fragments)
{
    pool_fragment(fragments, stream->newest)->ends_entry = true;
}

static inline uint64_t stream_end(const struct stream *stream)
{
    return stream->taken + stream->count;
}

static inline bool stream_has_window(const struct stream *stream)
{
    return stream->unsent_number < stream->taken + WINDOW_FRAGMENTS;
}

/* How many of its oldest fragments the client has taken. */
uint64_t stream_delivered(const struct tick *tick, enum stream_kind kind);
void stream_drop_oldest(struct stream *stream, struct pool *fragments);

void stream_lose(struct stream *stream, uint64_t round);

/* Sends the next unsent fragment. False when there is no room. */
bool stream_send(struct tick *tick, enum stream_kind kind);

void stream_clear(struct stream *stream, struct pool *fragments);

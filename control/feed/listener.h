/*
 * Feeds over Unix and TCP: accepts simulations, and carries the bytes of their sessions. It runs
 * on the control thread's event loop, and reads no feed while the world is backed up. It takes
 * no HELLO while a new origin gathers its clients.
 *
 * A feed fails, is sent the reason and is closed, when
 *  - it breaks a rule of protocol/feed.h;
 *  - over TCP, it does not prove the key (see gate.h), or a record is not authentic;
 *  - `max_feeds` others are open, or `may_feed` refuses it;
 *  - its HELLO is late, or its first message is longer than a HELLO could be;
 *  - more than `max_unread_bytes` wait for its simulation to read them.
 * However a feed ends, its whole commits stay in the world and no client is disconnected.
 */
#pragma once

#include "control/world/world.h"

struct event_base;
struct listener;

enum feed_event {
    FEED_EVENT_ATTACHED, /* its HELLO was accepted */
    FEED_EVENT_DETACHED, /* an attached simulation hung up between two messages */
    FEED_EVENT_FAILED,   /* any other end, attached or not; a silent hang-up is not reported */
};

struct feed_report {
    enum feed_event event;
    uint64_t feed;                    /* counts from 1; 0 for a peer that did not prove the key */
    int pid;                          /* of a simulation on the Unix socket, or 0 */
    const struct address *address;    /* of a TCP peer, or NULL */
    const char *name;                 /* of the simulation, or NULL */
    bool is_resumed;                  /* it goes on with the stream of an earlier feed */
    const struct throng_error *error; /* why it failed, or NULL */
};

struct listener_config {
    struct event_base *base;
    struct world *world;
    int socket; /* bound and listening; the caller closes it, after listener_destroy() */

    uint64_t (*now_us)(void *context); /* the clock that world_poll() is given */
    void (*report)(void *context, const struct feed_report *report); /* must not call back in */
    bool (*may_feed)(void *context, struct throng_error *error);     /* optional */
    void *context;

    /* Zero takes the default, given in brackets. */
    uint32_t max_feeds;        /* [64] */
    uint32_t hello_timeout_ms; /* [5,000] */
    size_t max_unread_bytes;   /* [256 MiB, which is 900,000 joins] */

    struct address *tcp;      /* where else to listen, or NULL; a port of 0 is filled in */
    const struct realm *keys; /* for `tcp`; each handshake goes by those that it has then */
};

struct listener *listener_create(const struct listener_config *config, struct throng_error *error);

/* Closes every feed, without reports. Call it before the world or the event base goes. */
void listener_destroy(struct listener *listener);

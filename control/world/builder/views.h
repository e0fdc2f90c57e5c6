/*
 * The snapshot's views, as they are written: for each client id, where it looks from and what it
 * owns. An id keeps its index while it is connected, owns an actor, or has a view or a trait.
 */
#pragma once

#include "control/world/builder/draft.h"
#include "protocol/base/map.h"
#include "protocol/traits.h"

enum {
    CLIENT_SETTINGS = THRONG_MAX_VIEWERS + CLIENT_TRAIT_COUNT /* its viewers, then its traits */
};

/* A viewer, among those of one target. Each is named by its client's index and its own, plus one.
 */
struct watcher {
    uint32_t next, previous;
};

struct client {
    uint64_t id;
    uint64_t connection_id; /* or 0 */
    uint64_t since;         /* the first frame that can write its entry */
    struct watcher watchers[THRONG_MAX_VIEWERS];
    uint32_t setters[CLIENT_SETTINGS]; /* the number of the source that last set each, or 0 */
    uint32_t owned_count;
    bool is_remote; /* that connection is on an edge */
    bool written;
    bool has_traits;
    bool under_review;
    uint8_t viewers; /* a set: those that a source set, and no destroyed target has left behind */
    uint8_t strays;  /* and those that one has */
};

/* An actor's part in views. */
struct ties {
    uint32_t first_watcher;
    uint32_t owned_at; /* in its owner's list */
};

/* Viewers that a destroyed target has left behind, or that were and have now been forgotten. */
struct strays {
    uint64_t client_id;
    unsigned viewers;
};

struct views {
    struct draft *draft;
    struct client *clients;
    uint32_t client_end, client_capacity;
    struct indices free_clients;
    struct indices reviews; /* clients that may have lost their last reason for an index */
    struct map clients_by_id;
    struct ties *ties; /* by actor */
    uint32_t tie_capacity;
    struct buffer *strays; /* unless NULL, it is told of them as they come */
};

void views_destroy(struct views *views);

/* A client's index, or MAP_NONE. */
static inline uint32_t views_find(const struct views *views, uint64_t client_id)
{
    return map_get(&views->clients_by_id, client_id);
}

/* The client's connection, or 0. */
static inline uint64_t views_connection(const struct views *views, uint64_t client_id)
{
    uint32_t index = views_find(views, client_id);
    return index == MAP_NONE ? 0 : views->clients[index].connection_id;
}

static inline uint32_t views_count(const struct views *views)
{
    return views->clients_by_id.count;
}

/* For a client that has an index. */
static inline struct view_ref views_ref(const struct views *views, uint64_t client_id)
{
    uint32_t index = views_find(views, client_id);
    return (struct view_ref){views->clients[index].since, index};
}

/* These two are called between frames, and leave the snapshot as it is. */
void views_connect(struct views *views, uint64_t client_id, uint64_t connection_id, bool is_remote);
void views_disconnect(struct views *views, uint64_t client_id);

/* At the end of a frame. */
void views_release_unused(struct views *views);

/* The draft's own view at a client's index, which that client will scan. */
struct view *views_edit(struct views *views, uint32_t index);

/* `actor` may be NO_ACTOR, for no view. */
void views_set_target(struct views *views, uint64_t client_id, unsigned viewer, uint32_t actor);
void views_set_point(struct views *views, uint64_t client_id, unsigned viewer, struct place point);
void views_set_trait(struct views *views, uint64_t client_id, enum throng_client_trait trait,
                     uint64_t value);

/* These have clients scan at once: one that may be THRONG_NO_CLIENT, or all who view from an actor.
 */
void views_alert(struct views *views, uint64_t client_id);
void views_alert_watchers(struct views *views, uint32_t actor);

/* Walks the viewers that look from an actor. Start with all zero. */
struct viewing {
    struct client *client;
    unsigned viewer;
};
bool views_next_viewing(const struct views *views, uint32_t actor, struct viewing *at);

/* Either owner may be THRONG_NO_CLIENT. */
void views_change_owner(struct views *views, uint32_t actor, uint64_t from, uint64_t to);

/* Those who viewed from a destroyed actor stay where it was. */
void views_lose_target(struct views *views, uint32_t actor, struct place last);

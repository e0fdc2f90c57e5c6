/*
 * The inside of a server.
 *
 * A write goes api/ (or binding/) -> state/ -> commit/ -> stream.c -> socket/. A client's RPC comes
 * socket/ -> receive/ -> the game's callback. simulations/ is about the world's other simulations.
 * Only socket/ does I/O.
 */
#pragma once

#include <throng/server.h>

#include "protocol/base/queue.h"
#include "protocol/schema/asset.h"
#include "sdk/server/api/levels.h"
#include "sdk/server/api/writers.h"
#include "sdk/server/binding/bonds.h"
#include "sdk/server/receive/portrait.h"
#include "sdk/server/receive/presence.h"
#include "sdk/server/simulations/handover.h"
#include "sdk/server/state/backlog.h"
#include "sdk/server/state/catalogue.h"
#include "sdk/server/state/marking.h"
#include "sdk/server/state/members.h"
#include "sdk/server/state/orders.h"
#include "sdk/server/state/pending.h"
#include "sdk/server/state/roster.h"
#include "sdk/server/stream.h"

/* What a server asks of the socket layer. */
struct server_transport {
    void (*send)(struct throng_server *server); /* what it can of the output, without waiting */
    void (*close)(struct throng_server *server);
};

/* Numbers of kept calls, or 0: the last that the game was given, and that a commit names. */
struct consumption {
    uint64_t delivered, held, sent;
};

struct commit_time {
    bool is_given;
    uint64_t us;
};

struct throng_server {
    struct roster roster;
    struct orders orders;
    struct pending calls, refusals;
    struct catalogue catalogue;
    struct levels levels;
    struct members members;
    struct bonds bonds;
    struct handovers handovers;
    struct writers writers;
    struct neighbours *neighbours;    /* NULL until the game first watches */
    struct assets assets, new_assets; /* see api/names.h */

    struct byte_queue input;
    struct stream stream;
    struct presence presence;
    struct portrait portrait;
    struct consumption consumed;
    struct marking marking;
    struct backlog backlog;
    uint64_t commits;          /* that the game has made */
    uint64_t unpolled_commits; /* put off since it last polled or received */
    size_t held_commit_bytes;  /* room kept in the stream for a put-off commit; 0: there is none */
    struct commit_time held_time;

    bool audience_changed; /* since the last commit: an owner, a trait or a hiding */
    bool welcomed;         /* since the last cut; under a take-up, the portrait is read too */
    bool dispatching;      /* callbacks may be running */
    uint64_t world_id;
    uint32_t actor_limit;

    struct throng_server_options options;
    struct throng_server_stats stats;
    struct throng_error error;   /* of the last call that failed */
    struct throng_error failure; /* what ended the feed; THRONG_OK while it works */
    struct throng_error absence; /* why the appliance is away; the socket layer may write it */

    const struct server_transport *transport; /* or NULL */
    struct feed_socket *socket;

    uint8_t scratch[MAX_ITEM_BYTES]; /* for the stored form that a call is checking */
};

/* What a public call returns after a step that reports to `server->error`. */
static inline enum throng_status server_status(const struct throng_server *server, bool succeeded)
{
    return succeeded ? THRONG_OK : server->error.status;
}

/* Reports that the handle names no living actor, or another simulation's. Returns the status. */
__attribute__((cold)) enum throng_status server_lacks_actor(struct throng_server *server,
                                                            throng_actor handle);

/* Reports that, and returns false. */
__attribute__((cold)) bool server_lacks_memory(struct throng_server *server);

/* False, with the reason in `server->error`, once the feed has ended. */
bool server_is_working(struct throng_server *server);

/* Ends the feed because of `server->error`, unless it has ended. Returns false. */
bool server_end_feed(struct throng_server *server);

/* Queues a message that is not a commit. */
bool server_queue(struct throng_server *server, enum feed_type type, const void *fields,
                  size_t size);

/* Actors and classes: api/ -------------------------------------------------------------------- */

/* A living actor that is no subobject. Else NULL, and it reports that one cannot do `what`. */
struct roster_actor *server_find_outer(struct throng_server *server, throng_actor handle,
                                       const char *what);

/* False, and it reports that, for a handle that was given in place of a client id. */
bool server_check_client_id(struct throng_server *server, uint64_t client_id);

/* Whether so many more actors may be spawned. */
bool server_has_room(struct throng_server *server, uint64_t actors);

/* NULL when it fails. */
struct roster_actor *server_spawn(struct throng_server *server, const struct throng_class *cls,
                                  uint64_t owner);

/* For an actor whose links did not come by throng_server_set_trait(). */
void server_note_links(struct throng_server *server, const struct roster_actor *actor);

/* NULL, and it reports that, for any pointer but one of this server's classes. */
struct catalogue_entry *server_find_entry(struct throng_server *server,
                                          const struct throng_class *cls);

/* Gives the class its number on the feed, unless it has one. */
bool server_declare(struct throng_server *server, struct catalogue_entry *entry);

/* For a new stream: declares each class that has a number. */
bool server_declare_again(struct throng_server *server);

/* Commits: commit/ ---------------------------------------------------------------------------- */

/* Queues the put-off commit, if there is one and the feed has room. */
void server_release_commit(struct throng_server *server);

/* Puts off a commit of its own for what is held, unless there is one. */
bool server_commit_held(struct throng_server *server);

/* Queues all that was committed as one WHOLE commit. After a failure the feed must end. */
bool server_restate(struct throng_server *server);

/* Input: receive/ ----------------------------------------------------------------------------- */

/* Whether the appliance is there, and has applied every commit. */
bool server_is_synced(const struct throng_server *server);

/* Whether input may be added and dispatched: the feed works, and no callback is running. */
bool server_may_receive(struct throng_server *server);

/* Reports a message from the appliance that makes no sense, and returns false. */
bool server_got_malformed(struct throng_server *server, enum feed_type type);

/* Acts on a CALLED, a KEPT_CALL or an INPUT. */
bool server_take_call(struct throng_server *server, enum feed_type type, struct reader *in);

/* Acts on any other message about a client. One of any other type is malformed. */
bool server_take_client_news(struct throng_server *server, enum feed_type type, struct reader *in);

/* Acts on the input's whole messages. With `greeting_only` it stops short of any callback. */
bool server_dispatch(struct throng_server *server, bool greeting_only);

/* Part of <throng/server.h>: connecting, polling and committing. */
#ifndef THRONG_SERVER_FEED_H
#define THRONG_SERVER_FEED_H

#include <throng/server/options.h>

#ifdef __cplusplus
extern "C" {
#endif

struct throng_server_stats {
    uint64_t commits_sent;
    uint64_t commits_merged;        /* put off because the feed was full */
    uint64_t commits_applied;       /* of those sent */
    uint64_t frame;                 /* of the last one applied */
    uint64_t commits_abandoned;     /* sent, and never answered: a restore took their place */
    uint64_t cuts;                  /* how often the appliance went away */
    uint64_t resumes, restores;     /* and how it came back */
    uint64_t kept_bytes;            /* of the feed, unsent or unanswered */
    uint64_t handed_over, received; /* actors, without their subobjects */
};

/*
 * Connects to an appliance, and waits up to `timeout_ms` (negative: without limit) for it to appear
 * and answer. With 0 it returns at once, and polls go on trying, as they do whenever the feed is
 * cut. `address` is a Unix socket's path, NULL for feed.sock in $THRONG_RUN_DIR or else in
 * /run/throng, or "tcp://host:port", which needs the option `key`. A host's name is looked up here
 * and not again. That may outlast the timeout, and uses libc's memory.
 */
THRONG_API struct throng_server *
throng_server_connect_sized(const char *address, int timeout_ms,
                            const struct throng_server_options *options, struct throng_abi abi,
                            struct throng_error *error);

static inline struct throng_server *
throng_server_connect(const char *address, int timeout_ms,
                      const struct throng_server_options *options, struct throng_error *error)
{
    return throng_server_connect_sized(address, timeout_ms, options, throng_server_abi(), error);
}

/*
 * Gives the address and the key for the next reconnect, and leaves a feed that works alone. It
 * waits only to look up a host's name.
 */
THRONG_API enum throng_status throng_server_retarget(struct throng_server *server,
                                                     const char *address, const uint8_t *key);

/* The actors stay in the world. Call throng_server_sync() first to be sure of the last commit. */
THRONG_API enum throng_status throng_server_destroy(struct throng_server *server);

THRONG_API const char *throng_server_error(const struct throng_server *server);

/* Writes the first `size` bytes of the statistics, with zeros for any that this library lacks. */
THRONG_API void throng_server_stats_sized(const struct throng_server *server,
                                          struct throng_server_stats *stats, size_t size);

static inline struct throng_server_stats throng_server_stats(const struct throng_server *server)
{
    struct throng_server_stats stats;
    throng_server_stats_sized(server, &stats, sizeof stats);
    return stats;
}

THRONG_API enum throng_server_state throng_server_state(const struct throng_server *server);

/* NetGUIDs are unique within this. It is 0 until the appliance has answered. */
THRONG_API uint64_t throng_server_world_id(const struct throng_server *server);

/* Each frame ----------------------------------------------------------------------------------- */

/* Sends and receives what it can without waiting, and runs callbacks. Call it once a frame. */
THRONG_API enum throng_status throng_server_poll(struct throng_server *server);

/*
 * Ends a frame: everything since the last commit takes effect together. Commit every frame, also
 * with no change. Past the feed's limit on size it fails with THRONG_LIMIT, and the changes stay.
 * After a bad member of a bound struct it fails too, but has committed all else: see binding.h.
 */
THRONG_API enum throng_status throng_server_commit(struct throng_server *server);

/*
 * The same, stamped with the moment that the values are of, by a steady clock of the simulation's
 * own. Clients then see motion as evenly as it was simulated: see docs/smoothing.md.
 */
THRONG_API enum throng_status throng_server_commit_at(struct throng_server *server,
                                                      uint64_t time_us);

/*
 * As throng_server_commit(), but while the appliance is there it does not wait its turn to merge
 * with later ones, which costs the appliance a frame each time. At the start of `called` it keeps a
 * call that crashes the game from coming again: see docs/survival.md. It does wait, and merge,
 * while more than 256 MiB of the feed are unanswered.
 */
THRONG_API enum throng_status throng_server_commit_now(struct throng_server *server);

/*
 * A descriptor that is readable when a poll has work, which includes the next try to reconnect. It
 * is the same for the server's life. Only wait on it. -1 for a server without a socket.
 */
THRONG_API int throng_server_fd(const struct throng_server *server);

/*
 * Polls until the appliance has applied every commit. It makes none itself. THRONG_LIMIT:
 * `timeout_ms` was too short. A negative one is no limit.
 */
THRONG_API enum throng_status throng_server_sync(struct throng_server *server, int timeout_ms);

#ifdef __cplusplus
}
#endif
#endif

/*
 * The world: all that the control thread owns.
 *
 * A commit goes through the sequencer, which makes a frame, and the builder, which makes a snapshot
 * of that. The world does no I/O and reads no clock, and one thread calls it. Its memory is bounded
 * by the capacity; if the system cannot give that much, it aborts.
 *
 * The rest of its interface is in classes.h, sources.h, news.h, queries.h and controls.h.
 */
#pragma once

#include "dataplane/shard.h"
#include "protocol/feed.h"

struct world;

/* One who commits: a simulation's feed, or an operator's command. */
struct source;

/* Memory that older snapshots use and the newest does not. */
struct garbage {
    void *hook_space[2];  /* the retire hook's to use: a struct rcu_head fits */
    struct garbage *next; /* these two are the world's, until then */
    uint64_t call_end;
};

struct world_hooks {
    void (*publish)(void *context, const struct snapshot *snapshot);
    /* Must lead to garbage_release(), once no shard can hold a snapshot from before this call. */
    void (*retire)(void *context, struct garbage *garbage);
    void *context;
};

/* Any thread may call it. */
void garbage_release(struct garbage *garbage);

struct world_config {
    struct capacity capacity;
    struct model model;
    struct world_hooks hooks;
    struct random random;
    uint64_t first_frame;   /* the number of the empty snapshot */
    size_t most_kept_bytes; /* of calls, before connections are paused; 0 for 64 MiB */
};

/* It publishes an empty snapshot before it returns. */
struct world *world_create(const struct world_config *config);

/* The shards must have stopped, the sources been detached, and all garbage been released. */
void world_destroy(struct world *world);

const struct world_config *world_config(const struct world *world);
struct mailbox *world_mailbox(struct world *world, uint32_t shard);

/* The newest. It is valid until the next commit or poll. */
const struct snapshot *world_snapshot(const struct world *world);

/*
 * Answers the shards' mail, and makes a frame if changes have fallen due and no commit has come.
 * Call it every few milliseconds.
 */
void world_poll(struct world *world, struct instant now);

/* Too much memory waits for a slow shard. Read no feed until this clears. */
bool world_is_backed_up(const struct world *world);

struct spawned {
    uint64_t handle;
    uint64_t guid; /* 0: the world is full, and it was not spawned */
};

/* Valid until the next commit. */
struct receipt {
    uint64_t frame; /* the newest; a commit that changes nothing makes none */
    const struct spawned *spawned;
    uint32_t spawned_count;
};

/* Applies the operations of protocol/feed.h and publishes, or refuses them all. */
bool world_commit(struct world *world, struct source *source, const uint8_t *operations,
                  size_t size, uint64_t now_us, struct receipt *receipt,
                  struct throng_error *error);

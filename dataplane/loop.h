/* The polling loop that runs a shard on an lcore, as a liburcu QSBR reader. */
#pragma once

#include "dataplane/shard.h"

/* Where control publishes. Written with rcu_assign_pointer(), by the control thread only. */
struct board {
    const struct snapshot *newest;
};

struct loop {
    struct shard *shard;
    const struct board *board;
    bool spin;        /* never sleep */
    atomic_bool stop; /* set by control: say goodbye to every client, and return */
};

/* Runs `argument`, a `struct loop`, in real time until it is told to stop. For eal_launch(). */
int loop_run(void *argument);

/* The clocks that loop_run() reads. Control reads the same. */
struct instant instant_now(void);

/*
 * The same steps, for a caller with a clock of its own. A thread enters before its first step and
 * leaves before it blocks or ends. A step is one shard_poll() and a quiescent state.
 */
void loop_enter(void);
bool loop_step(struct loop *loop, struct instant now);
void loop_leave(void);

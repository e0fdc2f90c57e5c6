/* The appliance of a live run: a throngd that the run starts, or one that is running already. */
#pragma once

#include <limits.h>
#include <sched.h>

#include "bench/live/child.h"
#include "bench/report.h"

struct target {
    char run_dir[PATH_MAX];
    bool own_dir;
    struct child daemon; /* if it is the run's own */
    cpu_set_t cpus;      /* that this process had before it kept off the shards', or none */
    struct realm realm;
    struct address address;

    /* In a cluster the caller sets these, and for an edge `realm`, before the start. */
    uint32_t place; /* 0 for the origin, and edges from 1 */
    struct address nats;

    char name[sizeof "edge4294967295"];

    /* After target_stop(): what the run's own throngd found in its packet pools as it ended. */
    bool mbufs_counted;
    uint64_t mbufs_lost;
};

/*
 * Returns once the appliance answers, with its tick rate, number of shards and HTTP address in
 * `options`. `target` is otherwise zero. Call target_stop() whatever happens.
 */
bool target_start(struct target *target, struct options *options, struct throng_error *error);

/* Starts the run's own throngd again, after its end, on the same address. It does not wait. */
bool target_restart(struct target *target, const struct options *options,
                    struct throng_error *error);

/* False if the run's own throngd has ended. Its log then goes to standard error. */
bool target_is_well(struct target *target, struct throng_error *error);

void target_show_log(const struct target *target);

/* For a swarm that aims at it. The caller adds the scene, and any record. */
struct swarm_config target_swarm_config(const struct target *target, const struct options *options,
                                        struct wire *wire);

bool target_read(const struct target *target, struct counts *counts, struct throng_error *error);

/* Ends the run's own throngd, removes its files, and frees its CPUs. False unless it exited
 * cleanly. */
bool target_stop(struct target *target, uint64_t patience_us, struct throng_error *error);

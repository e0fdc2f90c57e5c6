/* A whole deployment in one process, in lockstep on a clock of its own. Once a process. */
#pragma once

#include "bench/report.h"

enum {
    RIG_ACK_LAG_TICKS =
        3 /* the ack of one tick's packet arrives as that much later a tick begins */
};

/* Running totals. */
struct reading {
    uint64_t at_us;
    uint64_t shard_ns;   /* CPU time in the shards' polls */
    uint64_t control_ns; /* CPU time from reading the feed to publishing */
    size_t reserved_bytes;
    struct counts counts;
    struct tally tally;
};

struct rig;

struct rig *rig_create(const struct options *options, struct throng_error *error);
void rig_destroy(struct rig *rig);

const struct options *rig_options(const struct rig *rig);

/* In turn: the simulation if it is `moving`, control, the shards all at once, and the swarm. */
bool rig_tick(struct rig *rig, bool moving, struct throng_error *error);

/* A moving one, in which control has more turns, so that many clients can get in. */
bool rig_tick_for_joins(struct rig *rig, struct throng_error *error);

/* Runs a function on a shard's thread, since cores can differ in speed from moment to moment. */
void rig_run_as_shard(struct rig *rig, void (*function)(void *context), void *context);

/* As swarm_cue() and swarm_is_settled(). */
void rig_cue(struct rig *rig, enum cue cue);
bool rig_is_settled(struct rig *rig, bool final);

void rig_read(const struct rig *rig, struct reading *reading);

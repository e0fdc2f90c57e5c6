/* The processes that a drill forks, and the memory through which it directs and observes them. */
#pragma once

#include "bench/live/site.h"

enum {
    /* In the tokens of an appliance's drill, where it is how clients notice. */
    DRILL_TIMEOUT_S = 2,
    DRILL_MOST_AHEAD = 8,
};

enum act {
    ACT_PLAY,
    ACT_SETTLE, /* steps stop, and clients make their last calls */
    ACT_JUDGE,  /* a client that is not exact by now is stale */
    ACT_EXIT,
};

/* What can be wrong with a client. Each is named as the fault that plants it. */
enum flaw {
    FLAW_DISCONNECTED,
    FLAW_MISSING,
    FLAW_TORN,
    FLAW_BACKWARDS,
    FLAW_LOST_CALL,
    FLAW_DOUBLED_CALL,
    FLAW_LOST_OWNER_CALL,
    FLAW_DOUBLED_OWNER_CALL,
    FLAW_RENAMED,
    FLAW_DISOWNED,
    FLAW_OTHER_WORLD,
    FLAW_REUSED_TOKEN,
    FLAW_STALE,
    FLAW_COUNT,
};

static inline const char *flaw_name(enum flaw flaw)
{
    static const enum fault faults[FLAW_COUNT] = {
        FAULT_DISCONNECTED,
        FAULT_MISSING,
        FAULT_TORN,
        FAULT_BACKWARDS,
        FAULT_LOST_CALL,
        FAULT_DOUBLED_CALL,
        FAULT_LOST_OWNER_CALL,
        FAULT_DOUBLED_OWNER_CALL,
        FAULT_RENAMED,
        FAULT_DISOWNED,
        FAULT_OTHER_WORLD,
        FAULT_REUSED_TOKEN,
        FAULT_STALE,
    };
    return fault_name(faults[flaw]);
}

/* Each group has one writer. What is not atomic is for the director once that has exited. */
struct ledger {
    struct {
        _Atomic enum act act;
        _Atomic uint32_t closed; /* 1 more than the place of an appliance to keep away from, or 0 */
        _Atomic uint32_t twins_wanted;
        atomic_bool ballast;  /* the frames are to be large */
        atomic_bool planting; /* a fault is due, in a drill that restarts no feed */
    } director;

    /* The step that the first simulation has reached. If there are two, both go by this. */
    _Atomic uint64_t step;
    _Atomic uint64_t last_step;  /* 0 until it has stopped */
    _Atomic uint64_t hand_overs; /* both count those that they receive */

    /* No simulation reads this. The director clears `restored_us` before each restart. */
    struct ledger_game {
        _Atomic uint64_t restored_us;   /* when a commit was first applied, since a greeting */
        _Atomic uint64_t restored_step; /* newer than any that a client saw before that greeting */
        atomic_bool holding_calls;      /* whose effects are not committed */
        struct throng_error error;
    } games[MOST_SIMULATIONS];

    struct ledger_crowd {
        _Atomic uint64_t least_step; /* that every client holds whole, or 0 */
        _Atomic uint64_t noticed_us; /* when a client last timed out */
        _Atomic uint32_t twins_denied;
        atomic_bool flawed;
        atomic_bool caught_up, settled; /* all have the last step and were heard; and the items */
        uint32_t flaws[FLAW_COUNT], verified; /* clients */
        uint64_t rejoins, views_checked, calls_made, calls_cut_off, owner_calls, packets_lost;
        struct throng_error first_flaw, error;
    } crowd;

    /* As the first simulation had them, before any client starts. Clients compare with these. */
    uint64_t world_id, guids[];
};

struct part {
    const struct options *options;
    const struct site *site;
    struct ledger *ledger;
    uint32_t simulation; /* which of them */
    bool takes_up;       /* a simulation that follows a dead one */
};

/*
 * Whether steps or calls that are so far ahead of their effect must wait. Where nothing is killed,
 * that keeps a slow machine from falling ever further behind.
 */
static inline bool part_must_wait(const struct part *part, uint64_t made, uint64_t arrived)
{
    return part->options->drill == DRILL_HANDOVER && made >= arrived + DRILL_MOST_AHEAD;
}

/* For child_start(), with a `struct part`. */
int role_game(void *context);
int role_crowd(void *context);

/* The parts of a world, for the files that make it up. Others use world.h. */
#pragma once

#include "control/world/builder/builder.h"
#include "control/world/classes.h"
#include "control/world/clients/admission.h"
#include "control/world/controls.h"
#include "control/world/mirror.h"
#include "control/world/queries.h"
#include "control/world/sequencer/sequencer.h"
#include "control/world/sources.h"
#include "control/world/tap/tap.h"

struct world {
    struct world_config config;
    struct heap heap;
    struct sequencer sequencer;
    struct builder builder;
    struct admission admission;
    struct upstream upstream;
    struct world_tap tap;
    struct mirror mirror;
    struct lookout *lookout; /* NULL while no simulation watches: see neighbours/ */
    struct source watcher;   /* no source, but the head of their list */
    uint32_t sources_made;
    uint64_t now_us;       /* as of the last poll or commit */
    uint64_t next_step_us; /* until then, the next commit will do */
    bool owes_frame;       /* even an empty one */
    bool has_led_others;   /* their changes have been given the time of the leader's last commit */
    uint64_t commits, commits_refused, resumes, restores;
    uint64_t committed_us;
};

static inline struct source *world_listeners(struct world *world)
{
    return &world->watcher;
}

/* news.c */

/* Each of these events is passed on to every source. */
struct source_events news_of_clients(struct world *world);
void news_of_adoption(struct world *world);

/* sources.c */

/* By name, or NULL. */
struct source *sources_find(const struct world *world, const char *name);

/* Adds one that is away, for any process to have. NULL if there are too many. */
struct source *sources_expect(struct world *world, const char *name);

/* Forgets those that have been away for a while, and have nothing left or never came. */
void sources_review(struct world *world);

/* None may be attached. */
void sources_destroy(struct world *world);

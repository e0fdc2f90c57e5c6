/*
 * One actor, or one client's settings, as operations.
 *
 * An actor takes two steps, since its values and links may name any other: first the spawns of all
 * that are described together, by rising rank, and then the rest of each.
 */
#pragma once

#include "control/world/tap/pen.h"

/* An actor belongs only to one of a lower rank. */
enum rank {
    RANK_FREE, /* also a level's own actor */
    RANK_PLACED,
    RANK_SUBOBJECT,
    RANK_COUNT,
};

static inline enum rank rank_of(const struct tracked *actor)
{
    if (!actor->annex || actor->annex->outer == NO_ACTOR)
        return RANK_FREE;
    return actor->annex->level_key ? RANK_PLACED : RANK_SUBOBJECT;
}

/* Whether a client can get any of its values as they were at the spawn. */
static inline bool keeps_initial(const struct tracked *actor, const struct throng_class *layout)
{
    unsigned initial =
        1U << THRONG_CONDITION_INITIAL_ONLY | 1U << THRONG_CONDITION_INITIAL_OR_OWNER;
    return layout->section_set & initial || layout->spec.temporary || rank_of(actor) == RANK_PLACED;
}

/* Its claim and its spawn. */
void describe_spawn(struct pen *pen, uint32_t index);

/*
 * The rest of an actor that the snapshot has. For a source its values are as last written. For an
 * observer they are as of the snapshot, which lacks the items that no client is ever sent.
 */
void describe_state(struct pen *pen, uint32_t index);

void describe_viewer(struct pen *pen, uint64_t client_id, const struct view *view, uint8_t viewer);

/* The views and traits of every client id; for a source, those that it was the last to set. */
void describe_clients(struct pen *pen);

/* Those that are in transit with an actor. */
void describe_viewers(struct pen *pen, uint32_t index);

/*
 * Which reliable calls of edges' clients have run here: see protocol/marks.h.
 *
 * A mark is committed with its call's effects. A restore that stated it sooner would make the
 * origin drop a call that must run again if this process dies before its next commit.
 */
#pragma once

#include "protocol/marks.h"
#include "sdk/server/state/pending.h"

struct marking {
    struct marks ran, held; /* by slot and handle */
    struct pending unsent;  /* a MARK for each call */
};

void marking_init(struct marking *marking, const struct throng_allocator *allocator);
void marking_free(struct marking *marking);

bool marking_has_run(const struct marking *marking, uint64_t handle, struct mark call);

/* These are false when out of memory. */

/* A call is about to run. */
bool marking_note(struct marking *marking, uint64_t handle, struct mark call);

/* It ran in the process that had the actor before. */
bool marking_inherit(struct marking *marking, uint64_t handle, struct mark mark);

/* The game commits. */
bool marking_hold(struct marking *marking, const struct roster *roster);

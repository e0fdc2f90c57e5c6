/*
 * The admissions of clients on edges, as operations. They go with the frame that makes them: a
 * shard passes over calls for a connection that is not admitted, so an edge must not learn later.
 */
#pragma once

#include "control/world/tap/pen.h"

/* Takes the rest of an ENTRY_ADMIT. A change of the client's space must be written after it. */
void admissions_retell(struct pen *pen, struct reader *in);

/* All that the newest snapshot has. */
void admissions_paint(struct pen *pen);

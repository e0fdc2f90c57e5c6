/* Writing a connection's view: whether it is admitted, and its levels. */
#pragma once

#include "control/world/builder/views.h"
#include "control/world/frame.h"

/* Takes the rest of an ENTRY_ADMIT or ENTRY_LEVEL. One for a connection that has ended is void. */
void connection_views_apply(struct views *views, enum entry_type type, struct reader *in);

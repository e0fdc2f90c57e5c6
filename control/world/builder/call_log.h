/* Writing the snapshot's log of calls. */
#pragma once

#include "control/world/builder/draft.h"

/* Takes a frame's calls from `in`, and adds the tear-offs among the endings that it leaves there.
 */
void call_log_extend(struct draft *draft, struct reader *in);

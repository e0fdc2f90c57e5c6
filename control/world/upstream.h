/* Calls from clients: checked here, and handed to the source that spawned their actor. */
#pragma once

#include "control/world/builder/draft.h"
#include "control/world/sequencer/sequencer.h"

struct upstream {
    struct sequencer *sequencer;
    const struct draft *draft;
    uint64_t handed_on, not_owned, malformed, unheard;
};

/* `entry` is as in a client's reliable stream, and may be overwritten. */
void upstream_call(struct upstream *upstream, uint64_t client_id, uint8_t *entry, size_t size);

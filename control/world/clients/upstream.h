/* Calls from clients: checked here, and handed to the source that has their actor. */
#pragma once

#include "control/world/builder/draft.h"
#include "control/world/clients/kept_calls.h"
#include "control/world/sequencer/sequencer.h"

struct upstream {
    struct sequencer *sequencer;
    const struct draft *draft;
    struct kept_calls kept;
    uint64_t handed_on, not_owned, malformed, unheard;
};

/*
 * `entry` is as in a client's reliable stream, and may be overwritten. A reliable call leads to one
 * roll_finish_call(), now or when it is consumed. One that has run before does not run again.
 */
void upstream_call(struct upstream *upstream, const struct caller *caller, uint8_t *entry,
                   size_t size);

/* For a call that an earlier origin may have had: whether the marks cannot tell that it has run. */
bool upstream_may_have_run(const struct upstream *upstream, const struct caller *caller,
                           const uint8_t *entry, size_t size);

/* Puts a call's arguments in the words of its actor's source, and returns the actor's handle. */
uint64_t upstream_rename(const struct sequencer *sequencer, uint32_t index, uint8_t rpc,
                         uint8_t *args);

/* The calls that may be for one client, in the log's order: its chain of each frame, and all's. */
#pragma once

#include "dataplane/snapshot.h"

struct call_walk {
    const struct snapshot *snapshot;
    uint64_t client_id;
    uint64_t number; /* of the first call of a frame that is not begun */
    const struct call *to_all, *to_owner;
};

static inline void call_walk_begin_frame(struct call_walk *walk)
{
    const struct call_chains *chains = snapshot_call(walk->snapshot, walk->number)->chains;
    walk->to_all = chains->to_all;
    walk->to_owner = chains->to_owners[call_chain_of(chains, walk->client_id)];
    walk->number += chains->call_count;
}

/* NULL after the last. */
static inline const struct call *call_walk_next(struct call_walk *walk)
{
    for (;;) {
        while (walk->to_owner && walk->to_owner->actor->owner != walk->client_id)
            walk->to_owner = walk->to_owner->next;
        if (walk->to_all || walk->to_owner)
            break;
        if (walk->number == walk->snapshot->call_end)
            return NULL;
        call_walk_begin_frame(walk);
    }
    bool is_own = !walk->to_all || (walk->to_owner && walk->to_owner->order < walk->to_all->order);
    const struct call **chain = is_own ? &walk->to_owner : &walk->to_all, *call = *chain;
    *chain = call->next;
    return call;
}

/* How often each kind of check had something to judge, and what the plays came to. */
#pragma once

#include <stdint.h>

#define TALLIES(X)          \
    X(packets)              \
    X(records)              \
    X(withheld_values)      \
    X(stale_records)        \
    X(carried_records)      \
    X(banded_records)       \
    X(despawns)             \
    X(old_values)           \
    X(proxy_changes)        \
    X(resolutions)          \
    X(resolutions_within)   \
    X(assets)               \
    X(bulk_values)          \
    X(items)                \
    X(removed_items)        \
    X(withdrawn_items)      \
    X(tapped_marks)         \
    X(client_calls)         \
    X(due_calls)            \
    X(server_calls)         \
    X(subobjects)           \
    X(tear_offs)            \
    X(temporaries)          \
    X(placed_spawns)        \
    X(stale_despawns)       \
    X(destroyed_placements) \
    X(refused_levels)       \
    X(admissions)           \
    X(awaited_spawns)       \
    X(synced_replicas)      \
    X(inherited_spawns)     \
    X(deadlines)            \
    X(bulk_deadlines)       \
    X(full_budgets)         \
    X(merged_commits)       \
    X(refused_calls)        \
    X(hand_overs)           \
    X(address_changes)      \
    X(slowdowns)            \
    X(kicks)                \
    X(waiting_cards)        \
    X(closing_cards)        \
    X(gone_cards)           \
    X(crowd_cards)          \
    X(cuts)                 \
    X(recovered_actors)     \
    X(repeated_calls)       \
    X(restored_actors)      \
    X(abandoned_commits)    \
    X(copied_frames)        \
    X(copied_calls)         \
    X(caught_up)            \
    X(gist_calls)           \
    X(waiting_sitters)      \
    X(unsent_items)         \
    X(converged_replicas)

struct play_tallies {
#define X(name) uint64_t name;
    TALLIES(X)
#undef X
    uint64_t digest; /* of every packet sent, and its time */
};

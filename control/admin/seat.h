/* The appliance's seat in a cluster, as operators see it. */
#pragma once

#include "control/cluster/cluster.h"
#include "control/cluster/nats/status.h"

enum {
    TIMED_FRAMES = 512
};

/* All zero is a lone appliance. */
struct seat {
    enum cluster_role role;
    const char *cluster_name, *name;
    struct cluster *cluster;
    struct nats_status nats; /* of a few milliseconds ago */
    /* When the last frames passed, as cluster_config's `frame_passed` has it: a ring. */
    struct frame_time {
        uint64_t frame, us;
    } frame_times[TIMED_FRAMES];
    uint64_t frames_timed;
};

const char *peer_state_name(enum peer_state state);

/* False after the last, and always for a lone appliance. */
bool seat_peer_at(const struct seat *seat, uint32_t index, struct peer_info *peer);

/* The origin has refused it, for the rest of its life. */
bool seat_is_out(const struct seat *seat);

/* At an edge it fails, and says where to go. `deed` is as in "takes no feeds". */
bool seat_check_not_edge(const struct seat *seat, const char *deed, struct throng_error *error);

/*
 * The addresses of the others that serve, and would take a token of that life from here. Those with
 * the fewest clients are first. Returns how many.
 */
uint32_t seat_other_addresses(const struct seat *seat, uint64_t life_s, struct address *addresses,
                              uint32_t most);

#include "control/admin/seat.h"

#include <stdlib.h>

#include "control/cluster/office.h"

const char *peer_state_name(enum peer_state state)
{
    static const char *const names[] = {
        [PEER_SEEKING] = "seeking",       [PEER_CATCHING_UP] = "catching_up",
        [PEER_SERVING] = "serving",       [PEER_DRAINING] = "draining",
        [PEER_SILENT] = "silent",         [PEER_OUT] = "out",
        [PEER_MISMATCHED] = "mismatched",
    };
    return names[state];
}

bool seat_peer_at(const struct seat *seat, uint32_t index, struct peer_info *peer)
{
    return seat->cluster && cluster_peer_at(seat->cluster, index, peer);
}

bool seat_is_out(const struct seat *seat)
{
    return seat->role == ROLE_EDGE && cluster_status(seat->cluster).state == PEER_OUT;
}

bool seat_check_not_edge(const struct seat *seat, const char *deed, struct throng_error *error)
{
    if (seat->role != ROLE_EDGE)
        return true;
    struct peer_info origin;
    char address[ADDRESS_TEXT_BYTES];
    if (!seat_peer_at(seat, 0, &origin) || origin.role != ROLE_ORIGIN)
        return FAIL(error, THRONG_CONFLICT,
                    "appliance %s is an edge, and %s: go to the origin of cluster %s", seat->name,
                    deed, seat->cluster_name);
    return FAIL(error, THRONG_CONFLICT,
                "appliance %s is an edge, and %s: go to the origin, %s, which serves %s",
                seat->name, deed, origin.name, address_format(&origin.public_address, address));
}

/* An edge may have the origin's name. */
static bool is_self(const struct seat *seat, const struct peer_info *peer)
{
    return peer->role == seat->role && strcmp(peer->name, seat->name) == 0;
}

struct choice {
    uint32_t clients;
    struct address address;
};

static int compare_choices(const void *a, const void *b)
{
    uint32_t first = ((const struct choice *)a)->clients;
    uint32_t second = ((const struct choice *)b)->clients;
    return (first > second) - (first < second);
}

uint32_t seat_other_addresses(const struct seat *seat, uint64_t life_s, struct address *addresses,
                              uint32_t most)
{
    struct choice choices[1 + MAX_EDGES];
    struct peer_info peer;
    uint32_t count = 0;
    for (uint32_t i = 0; i < COUNT_OF(choices) && seat_peer_at(seat, i, &peer); i++)
        if (peer.state == PEER_SERVING && !is_self(seat, &peer) &&
            cluster_peer_takes_token(seat->cluster, &peer, life_s))
            choices[count++] = (struct choice){peer.clients, peer.public_address};
    qsort(choices, count, sizeof *choices, compare_choices);
    count = min_u64(count, most);
    for (uint32_t i = 0; i < count; i++)
        addresses[i] = choices[i].address;
    return count;
}

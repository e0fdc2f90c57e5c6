#include "control/cluster/intake.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <stdio.h>

#include "control/cluster/cluster.h"

struct intake intake_of(const struct realm *realm)
{
    uint64_t first = intake_fingerprint(realm->key);
    return (struct intake){
        .protocol_id = realm->protocol_id,
        .first_key = first,
        .last_key = realm->has_second_key ? intake_fingerprint(realm->second_key) : first,
    };
}

static bool has_key(const struct intake *intake, uint64_t key)
{
    return intake->first_key == key || intake->last_key == key;
}

static bool is_loopback(const struct address *address)
{
    return address->family == ADDRESS_IPV6
               ? memcmp(address->ip, &in6addr_loopback, sizeof address->ip) == 0
               : address->ip[0] == IN_LOOPBACKNET;
}

/* Where both are on loopback, the cluster is taken to be on one machine. */
static bool is_out_of_reach(const struct peer_info *peer, const struct peer_info *from)
{
    return is_loopback(&peer->public_address) && !is_loopback(&from->public_address);
}

bool intake_takes_token(const struct peer_info *peer, const struct peer_info *maker,
                        uint64_t life_s)
{
    return peer->intake.protocol_id == maker->intake.protocol_id &&
           has_key(&peer->intake, maker->intake.first_key) &&
           peer->intake.clock_lead_s < maker->intake.clock_lead_s + life_s &&
           !is_out_of_reach(peer, maker);
}

static enum mismatch find_worst(const struct peer_info *edge, const struct peer_info *origin)
{
    bool has_first_key = has_key(&edge->intake, origin->intake.first_key);
    if (edge->intake.protocol_id != origin->intake.protocol_id)
        return MISMATCH_PROTOCOL_ID;
    if (!has_first_key && !has_key(&edge->intake, origin->intake.last_key))
        return MISMATCH_KEYS;
    if (is_out_of_reach(edge, origin))
        return MISMATCH_LOOPBACK;
    if (edge->intake.clock_lead_s > MOST_CLOCK_LEAD_S)
        return MISMATCH_CLOCK;
    return has_first_key ? MISMATCH_NONE : MISMATCH_NEW_KEY;
}

static void explain(enum mismatch mismatch, const struct peer_info *edge,
                    const struct peer_info *origin, char text[MISMATCH_TEXT_BYTES])
{
    char address[ADDRESS_TEXT_BYTES];
    switch (mismatch) {
    case MISMATCH_NONE:
        snprintf(text, MISMATCH_TEXT_BYTES, "edge %s takes the origin's tokens", edge->name);
        break;
    case MISMATCH_NEW_KEY:
        snprintf(text, MISMATCH_TEXT_BYTES,
                 "edge %s lacks the origin's new key, %016" PRIx64
                 ": run 'throngctl key rotate --from FILE' there before the backend uses it",
                 edge->name, origin->intake.first_key);
        break;
    case MISMATCH_CLOCK:
        snprintf(text, MISMATCH_TEXT_BYTES,
                 "the clock of edge %s is %" PRIu64
                 " s ahead of the origin's, so tokens expire that much sooner there: set both",
                 edge->name, edge->intake.clock_lead_s);
        break;
    case MISMATCH_LOOPBACK:
        snprintf(text, MISMATCH_TEXT_BYTES,
                 "edge %s has the address %s, which no other machine can reach: set its listen "
                 "or public",
                 edge->name, address_format(&edge->public_address, address));
        break;
    case MISMATCH_KEYS:
        snprintf(text, MISMATCH_TEXT_BYTES,
                 "edge %s ignores the origin's tokens: its key is %016" PRIx64
                 " and the origin's %016" PRIx64 "; give both the same key_file",
                 edge->name, edge->intake.first_key, origin->intake.first_key);
        break;
    case MISMATCH_PROTOCOL_ID:
        snprintf(text, MISMATCH_TEXT_BYTES,
                 "edge %s ignores the origin's tokens: its protocol_id is %" PRIu64
                 " and the origin's %" PRIu64 "; start both with the same",
                 edge->name, edge->intake.protocol_id, origin->intake.protocol_id);
        break;
    }
}

enum mismatch intake_compare(const struct peer_info *edge, const struct peer_info *origin,
                             char text[MISMATCH_TEXT_BYTES])
{
    enum mismatch mismatch = find_worst(edge, origin);
    if (text)
        explain(mismatch, edge, origin, text);
    return mismatch;
}

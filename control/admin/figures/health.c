#include "control/admin/figures/health.h"

#include <stdarg.h>

#include "control/admin/figures/figure.h"
#include "control/daemon/upkeep.h"
#include "protocol/base/text.h"

enum {
    /* An idle shard polls every millisecond, and passes at least every other tick of 1 Hz. */
    STUCK_US = 2 * US_PER_S,
    PASS_OVERDUE_US = 5 * US_PER_S,
    STALLED_US = 3 * US_PER_S,
};

__attribute__((format(printf, 2, 3))) static bool because(char *reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, HEALTH_REASON_BYTES, format, arguments);
    va_end(arguments);
    return true;
}

/* Problems ------------------------------------------------------------------------------------ */

/* `meter` is an offset in struct meters. It names the first that is late, and counts them all. */
static bool has_late_shard(const struct appliance *appliance, size_t meter, uint64_t limit_us,
                           const char *deed, char *reason)
{
    uint64_t now_us = appliance->now().us, first_us = 0;
    uint32_t shards = appliance_shard_count(appliance), late = 0, first = 0;
    for (uint32_t i = 0; i < shards; i++) {
        const void *last_us = (const char *)shard_meters(appliance->shards[i]) + meter;
        uint64_t since_us = age_us(appliance, meter_read(last_us), now_us);
        if (since_us > limit_us && !late++) {
            first = i;
            first_us = since_us;
        }
    }
    return late && because(reason, "shard %u has not %s for %.1f s (%u of %u shards)", first, deed,
                           (double)first_us / US_PER_S, late, shards);
}

static bool shard_is_stuck(const struct appliance *appliance, char *reason)
{
    return has_late_shard(appliance, offsetof(struct meters, polled_us), STUCK_US, "polled",
                          reason);
}

static bool pass_is_overdue(const struct appliance *appliance, char *reason)
{
    return has_late_shard(appliance, offsetof(struct meters, passed_us), PASS_OVERDUE_US,
                          "finished a pass", reason);
}

static bool link_is_down(const struct appliance *appliance, char *reason)
{
    return appliance->nic && !appliance->nic->link.up &&
           because(reason, "the device's link is down");
}

static bool is_draining(const struct appliance *appliance, char *reason)
{
    return appliance->is_draining && because(reason, "it is draining, and lets nobody join");
}

static bool is_backed_up(const struct appliance *appliance, char *reason)
{
    return world_is_backed_up(appliance->world) &&
           because(reason, "a shard is so far behind that no feed is being read");
}

/* A drain and a mismatch have checks of their own. */
static bool is_out_of_step(const struct appliance *appliance, char *reason)
{
    static const char *const reasons[PEER_STATES] = {
        [PEER_SEEKING] = "this edge hears no origin, so its world is paused and joins are denied",
        [PEER_CATCHING_UP] = "this edge waits for the whole world from the origin",
        [PEER_OUT] = "this appliance is out of the cluster: see its log",
    };
    const struct cluster *cluster = appliance->seat.cluster;
    const char *text = cluster ? reasons[cluster_status(cluster).state] : NULL;
    return text && because(reason, "%s", text);
}

static bool ignores_tokens(const struct appliance *appliance, char *reason)
{
    static_assert((int)MISMATCH_TEXT_BYTES <= HEALTH_REASON_BYTES, "it is written in place");
    const struct seat *seat = &appliance->seat;
    return seat->role == ROLE_EDGE && mismatch_shuts_out(cluster_mismatch(seat->cluster, reason));
}

/* Warnings ------------------------------------------------------------------------------------ */

static bool has_no_simulation(const struct appliance *appliance, char *reason)
{
    return appliance->seat.role != ROLE_EDGE && !world_status(appliance->world).sources &&
           because(reason, "no simulation is attached");
}

static bool simulation_is_stalled(const struct appliance *appliance, char *reason)
{
    struct world_status world = world_status(appliance->world);
    uint64_t since_us = age_us(appliance, world.committed_us, appliance->now().us);
    return appliance->seat.role != ROLE_EDGE && world.sources && since_us > STALLED_US &&
           because(reason, "a simulation is attached, but nothing was committed for %.1f s",
                   (double)since_us / US_PER_S);
}

static bool gateway_is_unheard(const struct appliance *appliance, char *reason)
{
    const struct station *station = appliance->nic ? appliance->nic->station : NULL;
    for (size_t i = 0; station && i < COUNT_OF(station->gateways); i++) {
        const struct gateway *gateway = &station->gateways[i];
        if (gateway->peer.address.family != ADDRESS_NONE && gateway_is_silent(gateway))
            return because(reason, "the IPv%d gateway does not answer",
                           gateway->peer.address.family == ADDRESS_IPV6 ? 6 : 4);
    }
    return false;
}

static bool connections_are_full(const struct appliance *appliance, char *reason)
{
    uint32_t most = world_config(appliance->world)->capacity.connections;
    return world_status(appliance->world).connections >= most &&
           because(reason, "max_connections (%u) is reached, so joins are denied", most);
}

static bool actors_are_full(const struct appliance *appliance, char *reason)
{
    uint32_t most = world_config(appliance->world)->capacity.actors;
    return world_status(appliance->world).actors >= most &&
           because(reason, "max_actors (%u) is reached, so spawns fail", most);
}

/* SIGHUP has no answer, and the next start would fail on the same files. */
static bool reload_was_refused(const struct appliance *appliance, char *reason)
{
    if (!appliance->upkeep)
        return false;
    const struct reload_queue *queue = &appliance->upkeep->reloader.queues[RELOAD_ALL];
    if (!queue->done || queue->result)
        return false;
    because(reason, "the last reload was refused: %s", queue->error.message);
    text_make_printable(reason);
    return true;
}

static bool nats_fails(const struct appliance *appliance, char *reason)
{
    const struct nats_status *nats = &appliance->seat.nats;
    if (!appliance->seat.cluster || (nats->max_payload && !nats->trouble.status))
        return false;
    because(reason, "%s", nats->trouble.status ? nats->trouble.message : "NATS is being dialled");
    text_make_printable(reason);
    return true;
}

static bool edge_is_silent(const struct appliance *appliance, char *reason)
{
    const struct seat *seat = &appliance->seat;
    struct peer_info edge;
    for (uint32_t i = 1; seat->role == ROLE_ORIGIN && seat_peer_at(seat, i, &edge); i++)
        if (edge.state == PEER_SILENT)
            return because(reason, "edge %s has been silent for %.1f s", edge.name,
                           (double)edge.silent_us / US_PER_S);
    return false;
}

static bool edge_is_mismatched(const struct appliance *appliance, char *reason)
{
    const struct cluster *cluster = appliance->seat.cluster;
    return cluster && !ignores_tokens(appliance, reason) &&
           cluster_mismatch(cluster, reason) != MISMATCH_NONE;
}

/* The verdict --------------------------------------------------------------------------------- */

const struct health_check health_checks[] = {
    {"shard_stuck", true, shard_is_stuck},
    {"pass_overdue", true, pass_is_overdue},
    {"link_down", true, link_is_down},
    {"draining", true, is_draining},
    {"backed_up", true, is_backed_up},
    {"out_of_step", true, is_out_of_step},
    {"ignores_tokens", true, ignores_tokens},
    {"no_simulation", false, has_no_simulation},
    {"simulation_stalled", false, simulation_is_stalled},
    {"gateway_silent", false, gateway_is_unheard},
    {"connections_full", false, connections_are_full},
    {"actors_full", false, actors_are_full},
    {"reload_refused", false, reload_was_refused},
    {"nats_failing", false, nats_fails},
    {"edge_silent", false, edge_is_silent},
    {"edge_mismatched", false, edge_is_mismatched},
};
const uint32_t health_check_count = COUNT_OF(health_checks);

bool health_check_fails(const struct appliance *appliance, uint32_t check)
{
    char reason[HEALTH_REASON_BYTES];
    return health_checks[check].fails(appliance, reason);
}

bool health_is_good(const struct appliance *appliance)
{
    for (uint32_t i = 0; i < health_check_count; i++)
        if (health_checks[i].is_problem && health_check_fails(appliance, i))
            return false;
    return true;
}

void health_put(json_t *object, const struct appliance *appliance)
{
    json_t *problems = json_array(), *warnings = json_array();
    for (uint32_t i = 0; i < health_check_count; i++) {
        const struct health_check *check = &health_checks[i];
        char reason[HEALTH_REASON_BYTES];
        if (check->fails(appliance, reason))
            json_array_append_new(check->is_problem ? problems : warnings,
                                  json_pack("{ss ss}", "check", check->name, "reason", reason));
    }
    put(object, "healthy", json_boolean(!json_array_size(problems)));
    put(object, "problems", problems);
    put(object, "warnings", warnings);
}

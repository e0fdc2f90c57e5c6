#include "control/admin/figures/all_counters.h"

#include "control/admin/figures/figure.h"

/* X(member of struct world_status, meaning) */
#define WORLD_COUNTERS(X)                                                              \
    X(commits, "commits of simulations and of throngctl")                              \
    X(commits_refused, "commits that were refused whole")                              \
    X(joins, "clients that were let in")                                               \
    X(joins_denied, "clients with a good token that were not let in")                  \
    X(calls_out, "calls that simulations and throngctl made")                          \
    X(calls_in, "clients' calls that were handed to a simulation, or kept for one")    \
    X(calls_not_owned, "clients' calls on an actor that is not theirs, or is gone")    \
    X(calls_malformed, "clients' calls of no server RPC, or with bad arguments")       \
    X(calls_unheard, "clients' calls on an actor that has no simulation to hear them") \
    X(resumes, "feeds that went on with their stream after a cut")                     \
    X(restores, "whole commits whose claims of NetGUIDs counted")

/* X(member of struct cluster_status, meaning) */
#define CLUSTER_COUNTERS(X)                                                         \
    X(frames, "frames that the origin published, or an edge received")              \
    X(frame_bytes, "their bytes, with the cluster's own headers")                   \
    X(gaps, "times that an edge noticed a lost frame")                              \
    X(portraits, "whole worlds that the origin sent, or an edge applied")           \
    X(resent_bytes, "bytes sent again between the origin and an edge")              \
    X(malformed, "messages from NATS that made no sense")                           \
    X(inputs_dropped, "inputs and unreliable calls that an edge could not send on") \
    X(clients_cut_off, "connections ended because they may have missed a reliable call")

#define OF_SHARDS(NAME, name, meaning) {name, meaning, COUNTED_BY_SHARDS, COUNTER_##NAME},
#define OF_WORLD(name, meaning) \
    {#name, meaning, COUNTED_BY_WORLD, offsetof(struct world_status, name)},
#define OF_CONTROL(NAME, name, meaning) {name, meaning, COUNTED_BY_CONTROL, CONTROL_##NAME},
#define OF_NIC(NAME, name, meaning) {"nic_" name, meaning, COUNTED_BY_NIC, NIC_##NAME},
#define OF_CLUSTER(name, meaning) \
    {CLUSTER_PREFIX #name, meaning, COUNTED_BY_CLUSTER, offsetof(struct cluster_status, name)},
#define OF_NATS(name, meaning) \
    {#name, meaning, COUNTED_BY_NATS, offsetof(struct nats_status, name)},

/* clang-format off */
const struct any_counter all_counters[] = {
    COUNTERS(OF_SHARDS)
    WORLD_COUNTERS(OF_WORLD)
    CONTROL_COUNTERS(OF_CONTROL)
    NIC_COUNTERS(OF_NIC)
    CLUSTER_COUNTERS(OF_CLUSTER)
    NATS_COUNTERS(OF_NATS)
};
/* clang-format on */
const uint32_t all_counters_count = COUNT_OF(all_counters);

static_assert(COUNT_OF(all_counters) <= MOST_COUNTERS, "each has room for its samples");

bool any_counter_is_drop(const struct any_counter *counter)
{
    if (counter->source == COUNTED_BY_NIC)
        return counter->which == NIC_RX_MISSED || counter->which == NIC_RX_ERRORS;
    return strncmp(counter->name, DROP_PREFIX, strlen(DROP_PREFIX)) == 0;
}

bool any_counter_is_known(const struct any_counter *counter, const struct appliance *appliance)
{
    if (counter->source == COUNTED_BY_CLUSTER || counter->source == COUNTED_BY_NATS)
        return appliance->seat.cluster;
    return counter->source != COUNTED_BY_NIC ||
           (appliance->nic && appliance->nic->figures.known & bit_at(counter->which));
}

static uint64_t sum_shards(const struct appliance *appliance, enum counter counter)
{
    uint64_t sum = 0;
    for (uint32_t i = 0, count = appliance_shard_count(appliance); i < count; i++)
        sum += counter_read(shard_counters(appliance->shards[i]), counter);
    return sum;
}

static uint64_t read_member(const void *status, size_t offset)
{
    uint64_t count;
    memcpy(&count, (const char *)status + offset, sizeof count);
    return count;
}

static uint64_t read_world(const struct world *world, size_t offset)
{
    struct world_status status = world_status(world);
    return read_member(&status, offset);
}

static uint64_t read_cluster(const struct cluster *cluster, size_t offset)
{
    struct cluster_status status = cluster_status(cluster);
    return read_member(&status, offset);
}

uint64_t any_counter_read(const struct any_counter *counter, const struct appliance *appliance)
{
    if (!any_counter_is_known(counter, appliance))
        return 0;
    switch (counter->source) {
    case COUNTED_BY_SHARDS:
        return sum_shards(appliance, counter->which);
    case COUNTED_BY_WORLD:
        return read_world(appliance->world, counter->which);
    case COUNTED_BY_CONTROL:
        return appliance->counters[counter->which];
    case COUNTED_BY_CLUSTER:
        return read_cluster(appliance->seat.cluster, counter->which);
    case COUNTED_BY_NATS:
        return read_member(&appliance->seat.nats, counter->which);
    default:
        return appliance->nic->figures.counters[counter->which];
    }
}

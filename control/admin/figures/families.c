/* Numbered in this order: the values, the histograms, and one for each counter. */
#include "control/admin/figures/families.h"

#include "control/admin/figures/all_counters.h"
#include "control/admin/figures/figure.h"
#include "control/admin/figures/health.h"

/* clang-format off */

/* X(name, type, rows, value, help). A value may use what family_value() declares. */
#define VALUES(X)                                                                                  \
    X(build_info, GAUGE, VERSION, 1, "always 1; its label is the daemon's version")                \
    X(uptime_seconds, GAUGE, NOTHING, seconds_since(at, 0), "how long the daemon has run")         \
    X(healthy, GAUGE, NOTHING, health_is_good(appliance), "1 unless a check has found a problem")  \
    X(check_failing, GAUGE, CHECK, health_check_fails(appliance, at->item),                        \
      "1 while this check finds its problem, or gives its warning")                                \
    X(tick_interval_seconds, GAUGE, NOTHING, 1 / config->model.tick_hz,                            \
      "the time that a pass may take without lowering the tick rate")                              \
    X(frames, COUNTER, NOTHING, at->world.frame - config->first_frame, "frames published")         \
    X(feeds, GAUGE, NOTHING, at->world.sources, "simulations that are attached")                   \
    X(kept_calls, GAUGE, NOTHING, at->world.calls_kept,                                            \
      "clients' reliable calls that no commit has consumed yet")                                   \
    X(kept_call_bytes, GAUGE, NOTHING, at->world.kept_bytes, "the size of those calls")            \
    X(paused_connections, GAUGE, NOTHING, at->world.connections_paused,                            \
      "connections whose reliable calls are not taken, since too many are kept")                   \
    X(commit_age_seconds, GAUGE, NOTHING, seconds_since(at, at->world.committed_us),               \
      "the time since the last commit, or since the start")                                        \
    X(actors, GAUGE, NOTHING, at->world.actors, "actors, and one more for each level")             \
    X(max_actors, GAUGE, NOTHING, config->capacity.actors, "the limit on actors")                  \
    X(connections, GAUGE, NOTHING, at->world.connections, "clients that are connected")            \
    X(max_connections, GAUGE, NOTHING, config->capacity.connections, "the limit on connections")   \
    X(retired_bytes, GAUGE, NOTHING, at->world.retired_bytes,                                      \
      "memory of old snapshots that waits for the shards to move on")                              \
    X(admin_longest_turn_seconds, GAUGE, NOTHING, seconds_of(&appliance->admin_turns.longest_us),  \
      "the longest that an admin request has held the control thread")                             \
    X(shard_connections, GAUGE, SHARD, shard_connection_count(shard), "a shard's connections")     \
    X(shard_busy_seconds, COUNTER, SHARD, seconds_of(&meters->busy_us),                            \
      "time in which a shard had work; its rate is the load")                                      \
    X(shard_reserved_bytes, GAUGE, SHARD, shard_reserved_bytes(shard),                             \
      "memory that a shard reserved at its start")                                                 \
    X(snapshot_age_seconds, GAUGE, SHARD, seconds_since(at, meter_read(&meters->frame_us)),        \
      "the time since a shard last saw a new frame")                                               \
    X(snapshot_frames_behind, GAUGE, SHARD, frames_behind(meters, at->world.frame),                \
      "frames published since the one that a shard's last pass ended with")                        \
    X(pool_used, GAUGE, SHARD_AND_POOL, meter_read(&meters->pools[at->item].used),                 \
      "entries of a pool that are in use")                                                         \
    X(pool_capacity, GAUGE, SHARD_AND_POOL, meter_read(&meters->pools[at->item].capacity),         \
      "entries that a pool has")                                                                   \
    X(drops, COUNTER, SHARD_AND_DROP, counter_read(shard_counters(shard), at->item),               \
      "packets that a shard received and dropped")                                                 \
    X(class_actors, GAUGE, CLASS, world_class_actors(appliance->world, at->item),                  \
      "actors of a class")                                                                         \
    X(class_updates, COUNTER, CLASS, class_spending(appliance, at->item).updates,                  \
      "records and bulk items sent of a class's actors")                                           \
    X(class_sent_bytes, COUNTER, CLASS, class_spending(appliance, at->item).bytes,                 \
      "bytes sent of a class's actors, without packets' headers")                                  \
    X(nic_link_up, GAUGE, NOTHING, nic ? (double)nic->link.up : NAN, "1 while the link is up")     \
    X(nic_link_bytes_per_second, GAUGE, NOTHING,                                                   \
      nic && nic->link.bits_per_s ? (double)nic->link.bits_per_s / 8 : NAN,                        \
      "the link's speed, if the device knows it")                                                  \
    X(nic_resets, COUNTER, NOTHING, has_pools ? (double)nic->link.resets : NAN,                    \
      "resets that the driver asked for and got")                                                  \
    X(nic_buffers_used, GAUGE, SHARD,                                                              \
      has_pools ? (double)nic->figures.buffers_in_use[at->shard] : NAN,                            \
      "packet buffers that are in use, those in the device's rings included")                      \
    X(nic_buffers_capacity, GAUGE, SHARD, has_pools ? (double)nic->plan->pool_mbufs : NAN,         \
      "packet buffers that a shard has")                                                           \
    X(nats_connected, GAUGE, NOTHING, seat->cluster ? seat->nats.max_payload != 0 : NAN,           \
      "1 while there is a connection to NATS")                                                     \
    X(edge_connections, GAUGE, EDGE, at->edge.clients, "an edge's clients")                        \
    X(edge_lag_frames, GAUGE, EDGE, at->edge.lag_frames, "frames that an edge is behind")          \
    X(edge_lag_seconds, GAUGE, EDGE, (double)at->edge.lag_us / US_PER_S,                           \
      "the time that an edge is behind")                                                           \
    X(edge_silent_seconds, GAUGE, EDGE, (double)at->edge.silent_us / US_PER_S,                     \
      "the time since the origin heard an edge")

/* X(name, rows, histogram, help) */
#define HISTOGRAMS(X)                                                                              \
    X(pass_seconds, SHARD, meters->passes, "the time of each pass over a shard's connections")     \
    X(latency_seconds, SHARD, meters->latency,                                                     \
      "for each client-tick, the time since the first frame that it brings")                       \
    X(round_trip_seconds, SHARD, meters->round_trips,                                              \
      "the round trips of a sample of the connections in each pass")                               \
    X(inquiry_seconds, SHARD, meters->inquiries,                                                   \
      "the time that a shard took over each of an operator's questions")                           \
    X(admin_turn_seconds, NOTHING, at->appliance->admin_turns,                                     \
      "the time that each turn of an admin request held the control thread")

enum {
#define X(name, ...) FAMILY_##name,
    VALUES(X)
    HISTOGRAMS(X)
#undef X
    FIRST_COUNTER
};

static const struct family families[] = {
#define X(name, type, rows, value, help) {#name, METRIC_##type, BY_##rows, help},
    VALUES(X)
#undef X
#define X(name, rows, histogram, help) {#name, METRIC_HISTOGRAM, BY_##rows, help},
    HISTOGRAMS(X)
#undef X
};

/* clang-format on */

uint32_t family_count(void)
{
    return FIRST_COUNTER + all_counters_count;
}

struct family family_at(uint32_t number)
{
    if (number < FIRST_COUNTER)
        return families[number];
    const struct any_counter *counter = &all_counters[number - FIRST_COUNTER];
    if (counter->source != COUNTED_BY_SHARDS)
        return (struct family){counter->name, METRIC_COUNTER, BY_NOTHING, counter->meaning};
    return (struct family){any_counter_is_drop(counter) ? NULL : counter->name, METRIC_COUNTER,
                           BY_SHARD, counter->meaning};
}

static double seconds_of(const _Atomic uint64_t *meter_us)
{
    return (double)meter_read(meter_us) / US_PER_S;
}

static double seconds_since(const struct place_in_family *at, uint64_t then_us)
{
    return (double)age_us(at->appliance, then_us, at->now_us) / US_PER_S;
}

static double counter_value(const struct any_counter *counter, const struct place_in_family *at)
{
    if (counter->source == COUNTED_BY_SHARDS)
        return (double)counter_read(shard_counters(at->appliance->shards[at->shard]),
                                    counter->which);
    return any_counter_is_known(counter, at->appliance)
               ? (double)any_counter_read(counter, at->appliance)
               : NAN;
}

double family_value(uint32_t number, const struct place_in_family *at)
{
    const struct appliance *appliance = at->appliance;
    const struct world_config *config = world_config(appliance->world);
    const struct shard *shard = appliance->shards[at->shard];
    const struct meters *meters = shard_meters(shard);
    const struct nic *nic = appliance->nic;
    const struct seat *seat = &appliance->seat;
    bool has_pools = nic && nic->plan;
    switch (number) {
#define X(name, type, rows, value, help) \
    case FAMILY_##name:                  \
        return (double)(value);
        VALUES(X)
#undef X
    default:
        assert(number >= FIRST_COUNTER);
        return counter_value(&all_counters[number - FIRST_COUNTER], at);
    }
}

const struct histogram *family_histogram(uint32_t number, const struct place_in_family *at)
{
    const struct meters *meters = shard_meters(at->appliance->shards[at->shard]);
    switch (number) {
#define X(name, rows, histogram, help) \
    case FAMILY_##name:                \
        return &(histogram);
        HISTOGRAMS(X)
#undef X
    default:
        return NULL;
    }
}

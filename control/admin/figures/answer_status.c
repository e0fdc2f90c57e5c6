/* The appliance at a glance. Scripts poll these, so neither ever waits. */
#include "control/admin/figures/all_counters.h"
#include "control/admin/figures/figure.h"
#include "control/admin/figures/health.h"

static void put_address(json_t *object, const char *name, const struct address *address)
{
    char text[ADDRESS_TEXT_BYTES];
    if (address->family != ADDRESS_NONE)
        put(object, name, json_string(address_format(address, text)));
}

static void put_identity(json_t *status, const struct appliance *appliance)
{
    put(status, "device", appliance->device ? json_string(appliance->device) : json_null());
    put_address(status, "listen", &appliance->listen);
    put_address(status, "also_listen", &appliance->also_listen);
    put_address(status, "public", &appliance->public_address);
    put_address(status, "http", &appliance->http);
    put_address(status, "feed_listen", &appliance->feed_listen);
    put_count(status, "protocol_id", appliance->realm->protocol_id);
}

static void put_world(json_t *status, const struct appliance *appliance, uint64_t now_us)
{
    struct world_status world = world_status(appliance->world);
    const struct world_config *config = world_config(appliance->world);
    put_count(status, "world_id", world.world_id);
    put(status, "tick_hz", exact_real(config->model.tick_hz));
    put_count(status, "frame", world.frame);
    put_count(status, "feeds", world.sources);
    put_figure(status, "commit_age_ms",
               world.commits ? (double)age_us(appliance, world.committed_us, now_us) / US_PER_MS
                             : NAN);
    put_count(status, "classes", world.classes);
    put_count(status, "actors", world.actors);
    put_count(status, "max_actors", config->capacity.actors);
    put_count(status, "connections", world.connections);
    put_count(status, "max_connections", config->capacity.connections);
}

static void put_seat(json_t *status, const struct seat *seat)
{
    if (seat->cluster)
        put(status, "cluster",
            json_pack("{ss ss ss sb}", "role", role_name(seat->role), "name", seat->name, "state",
                      peer_state_name(cluster_status(seat->cluster).state), "nats_connected",
                      seat->nats.max_payload != 0));
}

static void put_shards(json_t *status, const struct appliance *appliance)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < appliance_shard_count(appliance); i++) {
        json_t *shard = json_object();
        put_count(shard, "shard", i);
        put_count(shard, "connections", shard_connection_count(appliance->shards[i]));
        put_count(shard, "reserved_bytes", shard_reserved_bytes(appliance->shards[i]));
        json_array_append_new(list, shard);
    }
    put(status, "shards", list);
}

static void put_counters(json_t *status, const struct appliance *appliance)
{
    json_t *shards = json_object(), *control = json_object();
    uint64_t drops = 0;
    for (const struct any_counter *counter = all_counters;
         counter < all_counters + all_counters_count; counter++) {
        uint64_t count = any_counter_read(counter, appliance);
        drops += any_counter_is_drop(counter) ? count : 0;
        if (counter->source != COUNTED_BY_NIC && any_counter_is_known(counter, appliance))
            put_count(counter->source == COUNTED_BY_SHARDS ? shards : control, counter->name,
                      count);
    }
    put_count(control, "retired_bytes", world_status(appliance->world).retired_bytes);
    put_count(status, "drops", drops);
    put(status, "counters", shards);
    put(status, "control", control);
}

json_t *answer_status(struct appliance *appliance, const struct request *request,
                      struct throng_error *error)
{
    (void)request, (void)error;
    uint64_t now_us = appliance->now().us;
    json_t *status = json_pack("{ss}", "version", THRONG_VERSION);
    health_put(status, appliance);
    put(status, "draining", json_boolean(appliance->is_draining));
    put_count(status, "uptime_s", (now_us - appliance->started_us) / US_PER_S);
    put_identity(status, appliance);
    put_world(status, appliance, now_us);
    put_seat(status, &appliance->seat);
    put_shards(status, appliance);
    put_counters(status, appliance);
    return status;
}

json_t *answer_health(struct appliance *appliance, const struct request *request,
                      struct throng_error *error)
{
    (void)request, (void)error;
    json_t *health = json_object();
    health_put(health, appliance);
    return health;
}

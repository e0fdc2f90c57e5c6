/* What a game asks in order to look smooth. */
#include "protocol/schema/last_input.h"
#include "sdk/client/blend.h"
#include "sdk/client/client.h"
#include "sdk/client/trail.h"

uint64_t throng_client_time_us(const struct throng_client *client)
{
    return client ? clocks_read(&client->timing.clocks, &client->timing.clocks.world, 0) : 0;
}

uint64_t throng_client_render_time_us(const struct throng_client *client)
{
    return client ? client->timing.playback.render_us : 0;
}

uint64_t throng_replica_time_us(const struct throng_replica *replica)
{
    return replica ? replica->time_us : 0;
}

uint64_t throng_replica_spawn_time_us(const struct throng_replica *replica)
{
    return replica ? replica->spawn_time_us : 0;
}

uint64_t throng_replica_lag_us(const struct throng_replica *replica)
{
    return replica && replica->trail ? trail_lag_us(replica->trail) : 0;
}

struct throng_value throng_replica_get_at(const struct throng_replica *replica, int property,
                                          uint64_t time_us)
{
    struct throng_value newest = throng_replica_get(replica, property);
    if (!replica || !replica->trail || newest.kind == THRONG_KIND_NONE ||
        !can_blend(&replica->cls->properties[property]))
        return newest;
    return trail_value_at(replica->trail, &replica->cls->properties[property], time_us);
}

struct throng_value throng_replica_get_smooth(const struct throng_replica *replica, int property)
{
    const struct trail *trail = replica ? replica->trail : NULL;
    return throng_replica_get_at(replica, property,
                                 trail ? trail->playback->render_us - trail_lag_us(trail) : 0);
}

uint64_t throng_client_last_input(const struct throng_client *client)
{
    return client ? client->outbox.last_input : 0;
}

uint64_t throng_client_input_done(const struct throng_client *client,
                                  const struct throng_replica *replica)
{
    const struct property *property = replica ? replica->cls->last_input : NULL;
    if (!client || !property)
        return 0;
    struct throng_value value =
        throng_replica_get(replica, (int)(property - replica->cls->properties));
    return last_input_number(value.as.natural, client->link.connection_id,
                             client->outbox.last_input);
}

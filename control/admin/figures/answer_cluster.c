/* The cluster as this appliance knows it. It has at most 257 appliances, so it is one answer. */
#include "control/admin/figures/all_counters.h"
#include "control/admin/figures/figure.h"
#include "protocol/base/text.h"

/* A server's words may be any bytes. */
static json_t *show_trouble(struct throng_error trouble)
{
    text_make_printable(trouble.message);
    return trouble.status ? json_string(trouble.message) : json_null();
}

static json_t *show_nats(const struct nats_status *nats)
{
    bool is_up = nats->max_payload;
    return json_pack("{sb ss? so? so}", "connected", is_up, "url", is_up ? nats->url : NULL,
                     "max_payload", is_up ? exact_uint(nats->max_payload) : NULL, "error",
                     show_trouble(nats->trouble));
}

static json_t *show_peer(const struct peer_info *peer)
{
    char address[ADDRESS_TEXT_BYTES];
    json_t *row = json_pack("{ss ss ss ss}", "name", peer->name, "role", role_name(peer->role),
                            "state", peer_state_name(peer->state), "address",
                            address_format(&peer->public_address, address));
    put_count(row, "clients", peer->clients);
    put_count(row, "frame", peer->frame);
    put_count(row, "lag_frames", peer->lag_frames);
    put_figure(row, "lag_ms", (double)peer->lag_us / US_PER_MS);
    put_figure(row, "silent_ms", (double)peer->silent_us / US_PER_MS);
    return row;
}

static json_t *show_counters(const struct appliance *appliance)
{
    json_t *counters = json_object();
    for (const struct any_counter *counter = all_counters;
         counter < all_counters + all_counters_count; counter++)
        if (counter->source == COUNTED_BY_CLUSTER || counter->source == COUNTED_BY_NATS)
            put_count(counters,
                      counter->name +
                          (counter->source == COUNTED_BY_CLUSTER ? strlen(CLUSTER_PREFIX) : 0),
                      any_counter_read(counter, appliance));
    return counters;
}

/* Oldest first. The times are of CLOCK_MONOTONIC, so they compare only on one machine. */
static json_t *show_frame_times(const struct seat *seat)
{
    json_t *times = json_array();
    for (uint64_t back = min_u64(seat->frames_timed, TIMED_FRAMES); back; back--) {
        const struct frame_time *at =
            &seat->frame_times[(seat->frames_timed - back) % TIMED_FRAMES];
        json_array_append_new(times, json_pack("[oo]", exact_uint(at->frame), exact_uint(at->us)));
    }
    return times;
}

json_t *answer_cluster(struct appliance *appliance, const struct request *request,
                       struct throng_error *error)
{
    const struct seat *seat = &appliance->seat;
    if (!seat->cluster) {
        error_set(error, THRONG_CONFLICT,
                  "this appliance is in no cluster: start throngd with --role and --nats");
        return NULL;
    }
    json_t *peers = json_array();
    struct peer_info peer;
    for (uint32_t i = 0; seat_peer_at(seat, i, &peer); i++)
        json_array_append_new(peers, show_peer(&peer));
    json_t *answer = json_pack(
        "{ss ss ss ss so so so}", "cluster", seat->cluster_name, "name", seat->name, "role",
        role_name(seat->role), "state", peer_state_name(cluster_status(seat->cluster).state),
        "nats", show_nats(&seat->nats), "counters", show_counters(appliance), "appliances", peers);
    if (request->figure.frame_times)
        put(answer, "frame_times", show_frame_times(seat));
    return answer;
}

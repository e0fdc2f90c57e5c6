/* The commands that a shard answers, since only it knows a connection's state. */
#include "control/admin/clients/cards.h"
#include "control/admin/json.h"

/* Clients ------------------------------------------------------------------------------------- */

/* A cursor is a shard, and a slot of it. */
static uint64_t cursor_of(uint32_t shard, uint32_t slot)
{
    return connection_id_make(0, shard, slot);
}

static bool is_wanted(const struct request *request, const struct client_card *card)
{
    return (!request_has(request, "space") || card->space == request->space) &&
           (!request_has(request, "saturated") ||
            card->is_saturated == request->client.saturated) &&
           card->rtt_us >= request->client.least_rtt_ms * US_PER_MS;
}

static json_t *list_clients(const struct request *request, const struct reply *reply,
                            uint32_t shard)
{
    json_t *clients = json_array(), *page = json_pack("{so}", "clients", clients);
    for (uint32_t i = 0; i < reply->count; i++)
        if (is_wanted(request, &reply->clients[i]))
            json_array_append_new(clients, cards_client(&reply->clients[i], shard));
    if (reply->next)
        json_object_set_new(page, "next", exact_uint(cursor_of(shard, reply->next)));
    return page;
}

json_t *answer_client_list(struct appliance *appliance, const struct request *request,
                           struct throng_error *error)
{
    uint32_t shards = world_config(appliance->world)->capacity.shards;
    bool only_one = request_has(request, "shard");
    uint32_t shard = only_one ? request->client.shard : connection_id_shard(request->cursor);
    if (shard >= shards) {
        error_set(error, THRONG_NOT_FOUND, "there is no shard %u: the last is %u", shard,
                  shards - 1);
        return NULL;
    }
    struct inquiry inquiry = {INQUIRY_CLIENTS, .from = connection_id_slot(request->cursor)};
    json_t *page = cards_ask_shard(appliance, request, shard, inquiry, list_clients, error);
    if (json_is_object(page) && !json_object_get(page, "next") && !only_one && shard + 1 < shards)
        json_object_set_new(page, "next", exact_uint(cursor_of(shard + 1, 0)));
    return page;
}

static json_t *show_client(const struct request *request, const struct reply *reply, uint32_t shard)
{
    (void)request;
    return cards_client_in_full(reply->clients, shard);
}

json_t *answer_client_show(struct appliance *appliance, const struct request *request,
                           struct throng_error *error)
{
    return cards_ask_about_client(appliance, request, (struct inquiry){.kind = INQUIRY_CLIENT},
                                  show_client, error);
}

static json_t *show_impairment(const struct request *request, const struct reply *reply,
                               uint32_t shard)
{
    json_t *client = show_client(request, reply, shard);
    json_t *result = json_pack("{so sO}", "client_id", exact_uint(request->client_id), "impairment",
                               json_object_get(client, "impairment"));
    json_decref(client);
    return result;
}

json_t *answer_client_impair(struct appliance *appliance, const struct request *request,
                             struct throng_error *error)
{
    const struct client_arguments *given = &request->client;
    struct inquiry inquiry = {INQUIRY_IMPAIR,
                              .impairment = {(float)(given->loss_percent / 100),
                                             (uint32_t)lround(given->delay_ms * US_PER_MS),
                                             (uint32_t)lround(given->jitter_ms * US_PER_MS),
                                             given->cap_bytes_per_s}};
    return cards_ask_about_client(appliance, request, inquiry, show_impairment, error);
}

/* Channels ------------------------------------------------------------------------------------ */

static json_t *list_channels(const struct request *request, const struct reply *reply,
                             uint32_t shard)
{
    (void)request, (void)shard;
    json_t *channels = json_array();
    for (const struct channel_card *card = reply->channels; card < reply->channels + reply->count;
         card++) {
        json_t *channel =
            json_pack("{so? ss? ss}", "guid", card->guid ? exact_uint(card->guid) : NULL, "class",
                      card->cls ? card->cls->layout->spec.path : NULL, "state", card->state);
        cards_add_channel(channel, card);
        json_array_append_new(channels, channel);
    }
    return json_pack("{so so*}", "channels", channels, "next",
                     reply->next ? json_integer(reply->next) : NULL);
}

json_t *answer_client_channels(struct appliance *appliance, const struct request *request,
                               struct throng_error *error)
{
    struct inquiry inquiry = {INQUIRY_CHANNELS,
                              .from = (uint32_t)min_u64(request->cursor, MAX_CHANNELS)};
    return cards_ask_about_client(appliance, request, inquiry, list_channels, error);
}

static json_t *describe_channel(const struct request *request, const struct reply *reply,
                                uint32_t shard)
{
    (void)request, (void)shard;
    json_t *channel = json_pack("{ss ss}", "client_state", reply->client_state, "channel",
                                reply->channels->state);
    cards_add_channel(channel, reply->channels);
    json_object_set_new(channel, "frame", exact_uint(reply->frame));
    return channel;
}

json_t *answer_client_why(struct appliance *appliance, const struct request *request,
                          struct throng_error *error)
{
    const struct world *world = appliance->world;
    struct actor_info actor;
    if (!answer_find_actor(world, request->guid, &actor, error))
        return NULL;
    bool connected = world_is_connected(world, request->client_id);
    struct explanation why = {.name = "not_connected", .meaning = "the client is not connected"};
    if (appliance->seat.role == ROLE_EDGE)
        why.meaning = "the client is not connected to this edge";
    const char *edge = world_client_appliance(world, request->client_id);
    json_t *channel = edge ? json_pack("{ss}", "appliance", edge) : NULL;
    if (connected && !edge) {
        struct inquiry inquiry = {INQUIRY_CHANNEL, .actor = world_actor_index(world, request->guid),
                                  .guid = request->guid};
        channel = cards_ask_about_client(appliance, request, inquiry, describe_channel, error);
        if (!json_is_object(channel))
            return channel;
    }
    if (connected)
        why = world_explain(world, request->client_id, request->guid);

    json_t *result =
        json_pack("{so so ss sb sb ss ss}", "client_id", exact_uint(request->client_id), "guid",
                  exact_uint(request->guid), "class", actor.cls->spec.path, "connected", connected,
                  "relevant", why.relevant, "rule", why.name, "reason", why.meaning);
    if (connected && why.guid != request->guid)
        json_object_set_new(result, "decided_by", exact_uint(why.guid));
    if (why.verdict == VERDICT_IN_RANGE || why.verdict == VERDICT_OUT_OF_RANGE) {
        json_object_set_new(result, "distance", cards_real(why.distance));
        json_object_set_new(result, "cull_distance", cards_real(why.cull_distance));
    }
    json_object_update_new(result, channel);
    return result;
}

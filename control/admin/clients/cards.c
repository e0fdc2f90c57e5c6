#include "control/admin/clients/cards.h"

#include <inttypes.h>

#include "control/admin/json.h"
#include "dataplane/snapshot.h"

enum {
    PATIENCE_S = 3
};

static bool check_reply(const struct request *request, const struct reply *reply,
                        struct throng_error *error)
{
    switch (reply->outcome) {
    case REPLY_NO_CONNECTION:
        return FAIL(error, THRONG_NOT_FOUND, "client %" PRIu64 " is not connected",
                    request->client_id);
    case REPLY_NO_ACTOR:
        return FAIL(error, THRONG_NOT_FOUND, "there is no actor %" PRIu64, request->guid);
    case REPLY_TOO_MANY_IMPAIRED:
        return FAIL(error, THRONG_LIMIT,
                    "a shard impairs at most %d connections: end one's with --off", MOST_IMPAIRED);
    default:
        return true;
    }
}

json_t *cards_ask_shard(struct appliance *appliance, const struct request *request, uint32_t shard,
                        struct inquiry inquiry, reply_function *finish, struct throng_error *error)
{
    uint64_t now_us = appliance->now().us;
    inquiry.least_frame = world_snapshot(appliance->world)->frame;
    const struct reply *reply =
        shard_inquire(appliance->shards[shard], &inquiry, &request->errand->note, now_us);
    if (reply)
        return check_reply(request, reply, error) ? finish(request, reply, shard) : NULL;
    if (now_us - request->errand->began_us < (uint64_t)PATIENCE_S * US_PER_S)
        return ANSWER_LATER;
    error_set(error, THRONG_IO, "shard %u has not answered for %d s: see 'throngctl health'", shard,
              PATIENCE_S);
    return NULL;
}

json_t *cards_ask_about_client(struct appliance *appliance, const struct request *request,
                               struct inquiry inquiry, reply_function *finish,
                               struct throng_error *error)
{
    if (!answer_find_own_client(appliance, request->client_id, error))
        return NULL;
    inquiry.connection_id = world_connection(appliance->world, request->client_id);
    return cards_ask_shard(appliance, request, connection_id_shard(inquiry.connection_id), inquiry,
                           finish, error);
}

/* As JSON ------------------------------------------------------------------------------------- */

json_t *cards_real(double number)
{
    return exact_real(round(number * 1000) / 1000);
}

static json_t *milliseconds(uint64_t us)
{
    return exact_real((double)us / US_PER_MS);
}

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

static json_t *position_of(const struct place *place)
{
    if (!place_is_located(place))
        return json_null();
    return json_pack("[ooo]", cards_real(place->x), cards_real(place->y), cards_real(place->z));
}

json_t *cards_client(const struct client_card *card, uint32_t shard)
{
    char address[ADDRESS_TEXT_BYTES];
    json_t *client = json_object();
    set(client, "client_id", exact_uint(card->client_id));
    set(client, "address", json_string(address_format(&card->address, address)));
    set(client, "shard", json_integer(shard));
    set(client, "state", json_string(card->state));
    set(client, "rtt_ms", card->rtt_us ? milliseconds(card->rtt_us) : json_null());
    set(client, "sent_bytes_per_s", json_integer(card->sent_bytes_per_s));
    set(client, "rate_bytes_per_s",
        exact_uint(min_u64(card->limit_bytes_per_s, card->path_bytes_per_s)));
    set(client, "channels", json_integer(card->channels));
    set(client, "saturated", json_boolean(card->is_saturated));
    set(client, "space", json_integer(card->space));
    set(client, "position", position_of(&card->place));
    return client;
}

static json_t *impairment_to_json(const struct impairment *impairment)
{
    if (impairment_is_none(impairment))
        return json_null();
    json_t *cap = impairment->bytes_per_s ? json_integer(impairment->bytes_per_s) : json_null();
    return json_pack("{so so so so}", "loss_ratio", exact_real(round(impairment->loss * 1e6) / 1e6),
                     "delay_ms", milliseconds(impairment->delay_us), "jitter_ms",
                     milliseconds(impairment->jitter_us), "rate_bytes_per_s", cap);
}

json_t *cards_client_in_full(const struct client_card *card, uint32_t shard)
{
    json_t *client = cards_client(card, shard);
    set(client, "connection_id", exact_uint(card->connection_id));
    set(client, "cipher", card->cipher ? json_string(card->cipher) : json_null());
    set(client, "connected_s", exact_uint(card->connected_us / US_PER_S));
    set(client, "last_heard_ms", exact_uint(card->silent_us / US_PER_MS));
    set(client, "limit_bytes_per_s", json_integer(card->limit_bytes_per_s));
    set(client, "path_bytes_per_s", json_integer(card->path_bytes_per_s));
    set(client, "packets_sent", exact_uint(card->packets_sent));
    set(client, "packets_lost", exact_uint(card->packets_lost));
    set(client, "address_changes", exact_uint(card->address_changes));
    set(client, "channels_opening", json_integer(card->opening));
    set(client, "fragments_waiting", json_integer(card->waiting_fragments));
    set(client, "impairment", impairment_to_json(&card->impairment));
    return client;
}

static void set_known(json_t *object, const char *key, uint64_t number)
{
    set(object, key, number == CHANNEL_UNKNOWN ? json_null() : exact_uint(number));
}

void cards_add_channel(json_t *object, const struct channel_card *card)
{
    set(object, "current", json_boolean(card->is_current));
    set(object, "lingering", json_boolean(card->is_lingering));
    set(object, "weight", cards_real(card->weight));
    set(object, "priority", cards_real(card->priority));
    set_known(object, "last_sent_ms", card->sent_ago_ms);
    set_known(object, "last_acked_frame", card->acked_frame);
    set_known(object, "acked_state_age_ms", card->acked_age_ms);
}

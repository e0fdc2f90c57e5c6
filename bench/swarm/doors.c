/* How clients come and go: the first wave, the newcomers, and those who leave and join again. */
#include <math.h>
#include <stdlib.h>

#include "bench/host.h"
#include "bench/swarm/traffic.h"
#include "bench/workload/level.h"

enum {
    JOINS_PER_S = 5000,
    /* Handshakes under way, beyond what the delay accounts for. It spares a slow appliance. */
    JOINS_AHEAD = 256,
    HANDSHAKE_ROUND_TRIPS = 6,
    TOKEN_LIFE_S = 3600,
};

static const struct address *appliance_of(const struct swarm *swarm, uint32_t client)
{
    uint32_t place = client / swarm_clients_each(swarm);
    return place ? &swarm->config.edges[place - 1] : &swarm->config.appliance;
}

static void issue_token(struct swarm *swarm, uint32_t client, uint64_t now_us,
                        uint8_t token[THRONG_TOKEN_BYTES])
{
    struct swarm_config *config = &swarm->config;
    uint64_t unix_s = config->unix_s + (now_us - swarm->started_us) / US_PER_S;
    struct token_order order = {
        .client_id = config->client_ids ? config->client_ids[client] : client,
        .create_unix_s = unix_s,
        .expire_unix_s = unix_s + (config->token_life_s ?: TOKEN_LIFE_S),
        .timeout_s = CLIENT_TIMEOUT_S,
        .addresses = appliance_of(swarm, client),
        .address_count = 1,
    };
    token_issue(&config->realm, &order, &config->random, token);
}

static void make_client(struct swarm *swarm, uint32_t client, uint64_t now_us)
{
    struct swarm_config *config = &swarm->config;
    uint8_t token[THRONG_TOKEN_BYTES];
    issue_token(swarm, client, now_us, token);
    if (config->edge_count) {
        config->wire->aim(config->wire, client, appliance_of(swarm, client));
        swarm->dialled_us[client] = now_us;
    }
    struct full_config shared = {config->record, swarm->checker, swarm->level, config->fault};
    if (!swarm->full_stride || client % swarm->full_stride) {
        struct voice voice = {config->record, client, .fault = config->fault};
        light_start(&swarm->lights[client], token, swarm->ciphers, &voice, &config->random);
    } else if (swarm->fulls[client]) {
        full_restart(swarm->fulls[client], token, &shared, &config->random);
        swarm->tally.full_rejoins++;
    } else {
        swarm->fulls[client] = full_create(client, token, &shared, &config->random);
        swarm->tally.full++;
    }
}

void doors_load_levels(struct swarm *swarm)
{
    swarm->level = level_make(swarm->config.record);
    for (uint32_t client = 0; client < swarm->clients; client++)
        make_client(swarm, client, swarm->started_us);
}

/* How many clients should have sent their first request by now. */
static uint64_t joins_due(const struct swarm *swarm, uint64_t now_us)
{
    const struct swarm_config *config = &swarm->config;
    if (swarm->cue >= CUE_MEASURE)
        return swarm->clients;
    uint32_t wave = swarm->clients - config->newcomers;
    uint64_t elapsed_us = now_us - swarm->started_us;
    double within_s = config->scene->join_within_s;
    if (within_s > 0)
        return min_u64((uint64_t)ceil((double)elapsed_us / US_PER_S / within_s * wave), wave);

    uint64_t rtt_us = config->up_delay_us + config->down_delay_us;
    uint64_t per_s = max_u64(config->joins_per_s, JOINS_PER_S);
    uint64_t most_joining = JOINS_AHEAD + per_s * HANDSHAKE_ROUND_TRIPS * rtt_us / US_PER_S;
    return min_u64(min_u64(elapsed_us * per_s / US_PER_S, wave),
                   swarm->tally.connected + swarm->tally.ended + most_joining);
}

static void start_client(struct swarm *swarm, uint64_t now_us)
{
    uint32_t client = swarm->started++;
    if (client == 0 || client == swarm->clients - swarm->config.newcomers)
        swarm->wave_began_us = now_us;
    if (!swarm->fulls[client])
        make_client(swarm, client, now_us);
    traffic_speak(swarm, client, now_us);
}

static void time_waves(struct swarm *swarm, uint64_t now_us)
{
    struct tally *tally = &swarm->tally;
    uint32_t newcomers = swarm->config.newcomers;
    if (!tally->connect_us && tally->connected >= swarm->clients - newcomers)
        tally->connect_us = now_us - swarm->wave_began_us;
    if (newcomers && !tally->newcomers_connect_us && tally->connected == swarm->clients)
        tally->newcomers_connect_us = now_us - swarm->wave_began_us;
}

bool doors_redial(struct swarm *swarm, uint32_t client, uint64_t now_us)
{
    if (client < swarm_clients_each(swarm) ||
        traffic_standing(swarm, client).reason != THRONG_DISCONNECT_DENIED ||
        now_us <= swarm->dialled_us[client] + SLOW_JOIN_US)
        return false;
    swarm->lights[client] = (struct light){0};
    make_client(swarm, client, now_us);
    return true;
}

void doors_say_goodbye(struct swarm *swarm, uint32_t client, uint64_t now_us)
{
    uint8_t data[MAX_DATAGRAM_BYTES];
    struct full *full = swarm->fulls[client];
    if (full)
        throng_client_disconnect(full->client);
    size_t size = full ? full_send(full, data, now_us) : light_leave(&swarm->lights[client], data);
    if (size)
        swarm->config.wire->send(swarm->config.wire, client, data, size);
}

/* The client that takes its place has the same id, but a new token and a new address. */
static void rejoin(struct swarm *swarm, uint32_t client, uint64_t now_us)
{
    struct standing standing = traffic_standing(swarm, client);
    if (standing.state != THRONG_CLIENT_CONNECTED || !standing.frame)
        return;
    doors_say_goodbye(swarm, client, now_us);
    swarm->tally.connected--;
    swarm->tally.synced--;
    swarm->tally.rejoins++;
    swarm->config.wire->rebind(swarm->config.wire, client);
    swarm->lights[client] = (struct light){0};
    if (swarm->config.record->inputs) {
        struct lane *lane = &swarm->config.record->lanes[client][LANE_INPUTS];
        lane->rejoined = lane->sent;
    }
    make_client(swarm, client, now_us);
    traffic_speak(swarm, client, now_us);
}

/* They take turns. Of those that were missed in a stall, one second's are made up for. */
static void churn(struct swarm *swarm, uint64_t now_us)
{
    double per_s = swarm->config.scene->rejoins_per_s;
    uint64_t due = (uint64_t)((double)(now_us - swarm->stirred_us) / US_PER_S * per_s);
    swarm->leavers = max_u64(swarm->leavers, due - min_u64(due, (uint64_t)ceil(per_s)));
    while (swarm->leavers < due)
        rejoin(swarm, swarm->leavers++ % swarm->clients, now_us);
}

void doors_turn(struct swarm *swarm, uint64_t now_us)
{
    time_waves(swarm, now_us);
    for (uint64_t due = joins_due(swarm, now_us); swarm->started < due;)
        start_client(swarm, now_us);
    if (swarm_is_stirred(swarm))
        churn(swarm, now_us);
}

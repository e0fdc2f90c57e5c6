#include "bench/swarm/swarm.h"

#include <stdlib.h>

#include "bench/host.h"
#include "bench/swarm/traffic.h"
#include "bench/workload/level.h"

enum {
    FULL_AT_LEAST = 100,
    FULL_ONE_IN = 50,
    JOINS_PER_S = 5000,
    /* Handshakes under way, beyond what the delay accounts for. It spares a slow appliance. */
    JOINS_AHEAD = 256,
    HANDSHAKE_ROUND_TRIPS = 6,
    TOKEN_LIFE_S = 3600,
};

static void make_client(struct swarm *swarm, uint32_t client, const struct throng_level_spec *level)
{
    struct swarm_config *config = &swarm->config;
    struct token_order order = {
        .client_id = client,
        .create_unix_s = config->unix_s,
        .expire_unix_s = config->unix_s + TOKEN_LIFE_S,
        .timeout_s = CLIENT_TIMEOUT_S,
        .addresses = &config->appliance,
        .address_count = 1,
    };
    uint8_t token[THRONG_TOKEN_BYTES];
    token_issue(&config->realm, &order, &config->random, token);
    if (client % swarm->full_stride == 0) {
        struct full_config shared = {config->record, swarm->checker, level, config->fault};
        swarm->fulls[client] = full_create(client, token, &shared, &config->random);
        swarm->tally.full++;
    } else {
        light_start(&swarm->lights[client], token, swarm->ciphers, &config->random);
    }
}

static void start_client(struct swarm *swarm, uint64_t now_us)
{
    uint32_t client = swarm->started++;
    if (!swarm->fulls[client])
        make_client(swarm, client, NULL);
    traffic_speak(swarm, client, now_us);
}

void swarm_send(struct swarm *swarm, uint64_t now_us)
{
    /* Clients send on their own clocks, evenly out of phase. Turns missed in a stall are gone. */
    uint64_t elapsed_us = now_us - swarm->started_us;
    uint64_t due = elapsed_us * swarm->clients / swarm->turn_us;
    if (due > swarm->turns + swarm->clients)
        swarm->turns = due - swarm->clients;
    for (uint32_t client = swarm->turns % swarm->clients; swarm->turns < due; swarm->turns++) {
        uint32_t next = client + 1 < swarm->clients ? client + 1 : 0;
        light_prefetch(&swarm->lights[next], swarm->lights[next].seal_key);
        if (swarm->fulls[client])
            full_audit(swarm->fulls[client], &swarm->view);
        if (client < swarm->started)
            traffic_speak(swarm, client, now_us);
        client = next;
    }

    uint64_t joins = min_u64(elapsed_us * JOINS_PER_S / US_PER_S, swarm->clients);
    joins = min_u64(joins, swarm->tally.connected + swarm->tally.ended + swarm->most_joining);
    while (swarm->started < joins)
        start_client(swarm, now_us);
}

void swarm_hush(struct swarm *swarm)
{
    for (uint32_t client = 0; client < swarm->started; client += swarm->full_stride)
        full_hush(swarm->fulls[client]);
}

bool swarm_is_settled(struct swarm *swarm, bool final)
{
    checker_catch_up(swarm->checker);
    bool settled = true;
    for (uint32_t client = 0; client < swarm->started && (settled || final);
         client += swarm->full_stride) {
        struct full *full = swarm->fulls[client];
        /* One that has failed already is not worth waiting for. */
        if (full->standing.state != THRONG_CLIENT_CONNECTED || (full->witness.mismatched && !final))
            continue;
        settled &= full_is_settled(full, &swarm->view, final);
        swarm->tally.verified += final && !full->witness.mismatched;
    }
    return settled;
}

void swarm_leave(struct swarm *swarm, uint64_t now_us)
{
    struct wire *wire = swarm->config.wire;
    for (uint32_t client = 0; client < swarm->started; client++) {
        uint8_t data[MAX_DATAGRAM_BYTES];
        struct full *full = swarm->fulls[client];
        if (full)
            throng_client_disconnect(full->client);
        size_t size =
            full ? full_send(full, data, now_us) : light_leave(&swarm->lights[client], data);
        if (size)
            wire->send(wire, client, data, size);
    }
    traffic_flush(wire);
}

void swarm_tally(const struct swarm *swarm, struct tally *tally)
{
    *tally = swarm->tally;
    tally->refused += swarm->config.wire->bad_frames;
    tally->service = swarm->meter.service;
    tally->findings = *checker_findings(swarm->checker);
    const struct record *record = swarm->config.record;
    for (uint32_t client = 0; record->lanes && client < swarm->started; client++) {
        const struct lane *lanes = record->lanes[client];
        for (enum lane_kind kind = 0; kind < LANE_KINDS; kind++)
            tally->messages[kind] += lanes[kind].newest - lanes[kind].lost;
        tally->inputs_lost += lanes[LANE_INPUTS].lost;
    }
}

bool tally_is_whole(const struct tally *tally, struct throng_error *error)
{
    return !tally->ended ||
           FAIL(error, THRONG_IO, "%u clients were disconnected, the first with the reason %s",
                tally->ended, throng_disconnect_reason_name(tally->end_reason));
}

/* Before any client connects, since it would stall those that have. */
static void load_levels(struct swarm *swarm)
{
    struct throng_level_spec *level = level_make(swarm->config.record);
    for (uint32_t client = 0; client < swarm->clients; client++)
        make_client(swarm, client, level);
    free(level);
}

struct swarm *swarm_create(const struct swarm_config *config, uint64_t now_us)
{
    const struct scene *scene = &config->record->scene;
    uint32_t clients = scene->players;
    uint64_t rtt_us = config->up_delay_us + config->down_delay_us;
    struct swarm *swarm = host_allocate(1, sizeof *swarm);
    swarm->config = *config;
    swarm->clients = clients;
    bool all_full = scene->placed || scene_has_talk(scene);
    swarm->full_stride = all_full ? 1 : max_u64(min_u64(clients / FULL_AT_LEAST, FULL_ONE_IN), 1);
    swarm->lights = host_allocate(clients, sizeof *swarm->lights);
    swarm->fulls = host_allocate(clients, sizeof(struct full *));
    swarm->ciphers = host_must(fast_ciphers_create());
    swarm->checker = checker_create(config->record, rtt_us);
    meter_init(&swarm->meter, config->record);
    swarm->dice = dice_from_seed(config->seed, DICE_LOSS);
    swarm->started_us = now_us;
    swarm->turn_us = min_u64(US_PER_S / config->tick_hz, KEEP_ALIVE_US);
    swarm->most_joining = JOINS_AHEAD + JOINS_PER_S * HANDSHAKE_ROUND_TRIPS * rtt_us / US_PER_S;
    if (scene->placed)
        load_levels(swarm);
    return swarm;
}

void swarm_destroy(struct swarm *swarm)
{
    if (!swarm)
        return;
    for (uint32_t client = 0; client < swarm->clients; client++) {
        full_destroy(swarm->fulls[client]);
        light_free(&swarm->lights[client]);
    }
    buffer_free(&swarm->going_up.buffer);
    buffer_free(&swarm->coming_down.buffer);
    buffer_free(&swarm->handed);
    meter_free(&swarm->meter);
    checker_destroy(swarm->checker);
    fast_ciphers_destroy(swarm->ciphers);
    view_free(&swarm->view);
    free(swarm->fulls);
    free(swarm->lights);
    free(swarm);
}

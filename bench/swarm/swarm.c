#include "bench/swarm/swarm.h"

#include <math.h>
#include <stdlib.h>

#include "bench/host.h"
#include "bench/swarm/traffic.h"

#define SLOWING_LOSS 0.12 /* from here on, chance has the appliance lower some rates */

enum {
    FULL_AT_LEAST = 100,
    FULL_ONE_IN = 50,
    BURSTS_IN_A_ROW = 8,               /* before the clients get their turns to send */
    LONGEST_TURN_US = 200 * US_PER_MS, /* well within the silence that stops a client's state */
    TURNS_AHEAD = 3, /* for prefetching: an ack takes less time than memory does to answer */
};

void swarm_send(struct swarm *swarm, uint64_t now_us)
{
    swarm->now_us = now_us;
    /* Clients send on their own clocks, evenly out of phase. Turns missed in a stall are gone. */
    uint64_t elapsed_us = now_us - swarm->started_us;
    uint64_t due = elapsed_us * swarm->clients / swarm->turn_us;
    if (due > swarm->turns + swarm->clients)
        swarm->turns = due - swarm->clients;
    for (uint32_t client = swarm->turns % swarm->clients; swarm->turns < due; swarm->turns++) {
        const struct light *soon =
            &swarm->lights[min_u64(client + TURNS_AHEAD, swarm->clients - 1)];
        light_prefetch(soon, soon->seal_key, swarm->key_bytes);
        if (swarm->fulls[client])
            full_audit(swarm->fulls[client], &swarm->view);
        if (client < swarm->started)
            traffic_speak(swarm, client, now_us);
        client = client + 1 < swarm->clients ? client + 1 : 0;
    }
    doors_turn(swarm, now_us);
}

bool swarm_send_junk(struct swarm *swarm, uint64_t now_us)
{
    if (!swarm->junk || !swarm_is_stirred(swarm))
        return false;
    uint32_t sent = junk_send(swarm->junk, swarm->config.wire, now_us);
    swarm->tally.junk_sent += sent;
    return sent == JUNK_BURST;
}

bool swarm_poll(struct swarm *swarm)
{
    int bursts = 0;
    while (bursts < BURSTS_IN_A_ROW && swarm_receive(swarm, host_now_us()))
        bursts++;
    uint64_t now_us = host_now_us();
    swarm_send(swarm, now_us);
    bool behind = swarm_send_junk(swarm, now_us) || bursts == BURSTS_IN_A_ROW;
    swarm_deliver(swarm, now_us);
    return behind;
}

void swarm_cue(struct swarm *swarm, enum cue cue, uint64_t now_us)
{
    if (cue <= swarm->cue)
        return;
    if (swarm->cue < CUE_STIR)
        swarm->stirred_us = now_us;
    swarm->cue = cue;
    if (swarm->config.record->inputs)
        swarm->config.record->inputs->counting = cue == CUE_MEASURE;
    if (cue == CUE_MEASURE)
        meter_start_shares(&swarm->meter);
    for (uint32_t client = 0; client < swarm->started; client += swarm->full_stride) {
        struct full *full = swarm->fulls[client];
        if (cue == CUE_MEASURE && full->witness.pace)
            pace_begin(full->witness.pace, now_us);
        if (cue == CUE_HUSH)
            full_hush(full);
    }
}

bool swarm_is_settled(struct swarm *swarm, bool final)
{
    checker_catch_up(swarm->checker);
    bool settled = swarm->tally.connected + swarm->tally.ended == swarm->started;
    for (uint32_t client = 0; client < swarm->started && (settled || final);
         client += swarm->full_stride) {
        struct full *full = swarm->fulls[client];
        /* One that has failed already is not worth waiting for. */
        if (full->standing.state != THRONG_CLIENT_CONNECTED || (full->witness.mismatched && !final))
            continue;
        settled &= full_is_settled(full, &swarm->view, final);
        swarm->tally.verified += final && !full->witness.mismatched;
    }
    for (uint32_t client = 0; final && client < swarm->started; client++)
        if (!swarm->fulls[client])
            checker_judge_inputs(swarm->checker, client);
    return settled;
}

void swarm_leave(struct swarm *swarm, uint64_t now_us)
{
    for (uint32_t client = 0; client < swarm->started; client++)
        doors_say_goodbye(swarm, client, now_us);
    traffic_flush(swarm->config.wire);
}

static void tally_fulls(const struct swarm *swarm, struct tally *tally)
{
    bool paced = swarm->config.scene->nearest && swarm->cue == CUE_MEASURE;
    struct paces paces = {INFINITY, INFINITY, 0};
    for (uint32_t client = 0; client < swarm->started; client += swarm->full_stride) {
        const struct full *full = swarm->fulls[client];
        tally->replicas += (double)throng_client_replica_count(full->client) / tally->full;
        if (!paced)
            continue;
        double nearest_hz = pace_nearest_hz(full->witness.pace, swarm->now_us);
        paces.nearest_hz = fmin(paces.nearest_hz, nearest_hz);
        paces.mean_nearest_hz += nearest_hz / tally->full;
        paces.slowest_hz =
            fmin(paces.slowest_hz, pace_slowest_hz(full->witness.pace, swarm->now_us));
        tally->paces = paces;
    }
}

void swarm_tally(const struct swarm *swarm, struct tally *tally)
{
    *tally = swarm->tally;
    tally->refused += swarm->config.wire->bad_frames;
    tally->junk_replies += swarm->config.wire->stranger_frames;
    if (!swarm->checker)
        return;
    tally->evenness = meter_evenness(&swarm->meter);
    tally->service = swarm->meter.service;
    tally->findings = *checker_findings(swarm->checker);
    tally_fulls(swarm, tally);
    const struct record *record = swarm->config.record;
    if (record->inputs) {
        tally->inputs_made = record->inputs->made;
        tally->input_delays = record->inputs->delays;
    }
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

static void start_checking(struct swarm *swarm)
{
    const struct swarm_config *config = &swarm->config;
    bool all_full = config->scene->placed || config->scene->calls_per_s;
    swarm->full_stride =
        all_full ? 1 : max_u64(min_u64(swarm->clients / FULL_AT_LEAST, FULL_ONE_IN), 1);
    swarm->checker = checker_create(config->record, config->up_delay_us + config->down_delay_us);
    if (config->egress_limited || config->loss >= SLOWING_LOSS)
        checker_expect_short_budgets(swarm->checker);
    meter_init(&swarm->meter, config->record);
}

struct swarm *swarm_create(const struct swarm_config *config, uint64_t now_us)
{
    uint32_t clients = config->scene->players;
    struct swarm *swarm = host_allocate(1, sizeof *swarm);
    swarm->config = *config;
    swarm->clients = clients;
    swarm->lights = host_allocate(clients, sizeof *swarm->lights);
    swarm->fulls = host_allocate(clients, sizeof(struct full *));
    if (config->edge_count)
        swarm->dialled_us = host_allocate(clients, sizeof *swarm->dialled_us);
    swarm->ciphers = host_must(fast_ciphers_create());
    swarm->key_bytes = light_key_bytes(swarm->ciphers);
    if (config->record)
        start_checking(swarm);
    swarm->dice = dice_from_seed(config->seed, DICE_LOSS);
    swarm->started_us = now_us;
    swarm->turn_us = min_u64(US_PER_S / config->tick_hz, LONGEST_TURN_US);
    if (config->junk_per_s)
        swarm->junk = junk_create(clients - config->newcomers, config->junk_per_s, config->seed);
    if (config->scene->placed)
        doors_load_levels(swarm);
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
    junk_destroy(swarm->junk);
    meter_free(&swarm->meter);
    if (swarm->checker)
        checker_destroy(swarm->checker);
    fast_ciphers_destroy(swarm->ciphers);
    view_free(&swarm->view);
    free(swarm->level);
    free(swarm->dialled_us);
    free(swarm->fulls);
    free(swarm->lights);
    free(swarm);
}

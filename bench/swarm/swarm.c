#include "bench/swarm/swarm.h"

#include <stdlib.h>

#include "bench/dice.h"
#include "bench/swarm/full.h"
#include "bench/swarm/light.h"
#include "bench/swarm/parcel.h"

enum {
    FULL_AT_LEAST = 100,
    FULL_ONE_IN = 50,
    JOINS_PER_S = 5000,
    /* Handshakes under way, beyond what the delay accounts for. It spares a slow appliance. */
    JOINS_AHEAD = 256,
    HANDSHAKE_ROUND_TRIPS = 6,
    TOKEN_LIFE_S = 3600,
};

struct swarm {
    struct swarm_config config;
    uint32_t clients, full_stride; /* a client whose number is a multiple of the stride is full */
    struct light *lights;          /* by client; a full one's is unused */
    struct full **fulls;           /* by client, or NULL */
    struct fast_ciphers *ciphers;
    struct checker *checker;
    struct meter meter;
    struct dice dice;
    struct byte_queue going_up, coming_down; /* parcels */

    uint64_t started_us, turn_us;
    uint64_t turns; /* taken so far: turn n is that of client n % clients */
    uint32_t started, most_joining;
    struct tally tally;
};

static struct standing standing_of(const struct swarm *swarm, uint32_t client)
{
    return swarm->fulls[client] ? swarm->fulls[client]->standing : swarm->lights[client].standing;
}

/* Keeps the tally in step with what a client has just done. */
static void follow(struct swarm *swarm, uint32_t client, struct standing was, uint64_t at_us)
{
    struct standing is = standing_of(swarm, client);
    struct tally *tally = &swarm->tally;
    if (is.frame > was.frame) {
        tally->synced += was.frame == 0;
        meter_note(&swarm->meter, client, is.frame, at_us);
    }
    if (LIKELY(is.state == was.state))
        return;
    tally->connected += is.state == THRONG_CLIENT_CONNECTED;
    tally->connected -= was.state == THRONG_CLIENT_CONNECTED;
    if (is.state == THRONG_CLIENT_DISCONNECTED && tally->ended++ == 0)
        tally->end_reason = is.reason;
}

static bool is_lost(struct swarm *swarm)
{
    return swarm->config.loss > 0 && dice_unit(&swarm->dice) < swarm->config.loss;
}

/* Up ------------------------------------------------------------------------------------------ */

static void flush(struct wire *wire)
{
    if (wire->flush)
        wire->flush(wire);
}

static void transmit(struct swarm *swarm, const struct parcel *label, const uint8_t *data,
                     uint64_t now_us)
{
    struct wire *wire = swarm->config.wire;
    bool lost = is_lost(swarm);
    if (!lost && !wire->send(wire, label->client, data, label->size)) {
        swarm->tally.unsent++;
        lost = true;
    }
    struct full *full = swarm->fulls[label->client];
    if (full && lost)
        witness_note_loss(&full->witness, now_us);
    else if (full)
        witness_note_ack(&full->witness, label->sent_us, now_us);
}

static void speak(struct swarm *swarm, uint32_t client, uint64_t now_us)
{
    uint8_t data[MAX_DATAGRAM_BYTES];
    struct standing was = standing_of(swarm, client);
    size_t size = swarm->fulls[client] ? full_send(swarm->fulls[client], data, now_us)
                                       : light_send(&swarm->lights[client], data, now_us);
    follow(swarm, client, was, now_us);
    struct parcel label = {now_us, client, (uint32_t)size};
    if (size && swarm->config.up_delay_us)
        parcel_push(&swarm->going_up, &label, data);
    else if (size)
        transmit(swarm, &label, data, now_us);
}

static void start_client(struct swarm *swarm, uint64_t now_us)
{
    struct swarm_config *config = &swarm->config;
    uint32_t client = swarm->started++;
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
        swarm->fulls[client] =
            full_create(client, token, config->record, swarm->checker, &config->random);
        swarm->tally.full++;
    } else {
        light_start(&swarm->lights[client], token, swarm->ciphers, &config->random);
    }
    speak(swarm, client, now_us);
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
            full_audit(swarm->fulls[client]);
        if (client < swarm->started)
            speak(swarm, client, now_us);
        client = next;
    }

    uint64_t joins = min_u64(elapsed_us * JOINS_PER_S / US_PER_S, swarm->clients);
    joins = min_u64(joins, swarm->tally.connected + swarm->tally.ended + swarm->most_joining);
    while (swarm->started < joins)
        start_client(swarm, now_us);
}

/* Down ---------------------------------------------------------------------------------------- */

static void hear(struct swarm *swarm, const struct arrival *arrival, uint64_t now_us)
{
    uint32_t client = arrival->client;
    struct full *full = swarm->fulls[client];
    struct standing was = standing_of(swarm, client);
    bool taken = full ? full_receive(full, arrival->data, arrival->size, now_us)
                      : light_receive(&swarm->lights[client], swarm->ciphers, arrival->data,
                                      arrival->size, now_us);
    swarm->tally.refused += !taken;
    follow(swarm, client, was, now_us - swarm->config.down_delay_us);
    if (was.state == THRONG_CLIENT_CONNECTING || (full && full_must_send(full)))
        speak(swarm, client, now_us);
}

bool swarm_receive(struct swarm *swarm, uint64_t now_us)
{
    struct arrival arrivals[WIRE_BURST];
    size_t count = swarm->config.wire->receive(swarm->config.wire, arrivals);
    for (size_t i = 0; i < count; i++) {
        const struct arrival *arrival = &arrivals[i];
        const struct light *next = &swarm->lights[arrivals[min_u64(i + 1, count - 1)].client];
        light_prefetch(next, next->open_key);
        swarm->tally.wire_bytes += wire_bytes(&swarm->config.appliance, arrival->size);
        if (UNLIKELY(arrival->client >= swarm->started))
            swarm->tally.refused++;
        else if (is_lost(swarm))
            continue;
        else if (swarm->config.down_delay_us)
            parcel_push(&swarm->coming_down,
                        &(struct parcel){now_us, arrival->client, (uint32_t)arrival->size},
                        arrival->data);
        else
            hear(swarm, arrival, now_us);
    }
    checker_catch_up(swarm->checker);
    meter_catch_up(&swarm->meter);
    return count > 0;
}

static struct parcel *next_due(const struct byte_queue *queue, uint64_t delay_us, uint64_t now_us)
{
    struct parcel *parcel = parcel_peek(queue);
    return parcel && parcel->sent_us + delay_us <= now_us ? parcel : NULL;
}

void swarm_deliver(struct swarm *swarm, uint64_t now_us)
{
    const struct swarm_config *config = &swarm->config;
    for (struct parcel *parcel;
         (parcel = next_due(&swarm->coming_down, config->down_delay_us, now_us));
         parcel_pop(&swarm->coming_down))
        hear(swarm, &(struct arrival){parcel->client, parcel->data, parcel->size}, now_us);
    for (struct parcel *parcel; (parcel = next_due(&swarm->going_up, config->up_delay_us, now_us));
         parcel_pop(&swarm->going_up))
        transmit(swarm, parcel, parcel->data, now_us);
    flush(config->wire);
}

/* The whole ----------------------------------------------------------------------------------- */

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
        settled &= full_is_settled(full, final);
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
    flush(wire);
}

void swarm_tally(const struct swarm *swarm, struct tally *tally)
{
    *tally = swarm->tally;
    tally->refused += swarm->config.wire->bad_frames;
    tally->service = swarm->meter.service;
    tally->findings = *checker_findings(swarm->checker);
}

bool tally_is_whole(const struct tally *tally, struct throng_error *error)
{
    return !tally->ended ||
           FAIL(error, THRONG_IO, "%u clients were disconnected, the first with the reason %s",
                tally->ended, throng_disconnect_reason_name(tally->end_reason));
}

struct swarm *swarm_create(const struct swarm_config *config, uint64_t now_us)
{
    uint32_t clients = config->record->scene.players;
    uint64_t rtt_us = config->up_delay_us + config->down_delay_us;
    struct swarm *swarm = host_allocate(1, sizeof *swarm);
    swarm->config = *config;
    swarm->clients = clients;
    swarm->full_stride = max_u64(min_u64(clients / FULL_AT_LEAST, FULL_ONE_IN), 1);
    swarm->lights = host_allocate(clients, sizeof *swarm->lights);
    swarm->fulls = host_allocate(clients, sizeof(struct full *));
    swarm->ciphers = host_must(fast_ciphers_create());
    swarm->checker = checker_create(config->record, rtt_us);
    meter_init(&swarm->meter, config->record);
    swarm->dice = dice_from_seed(config->seed, DICE_LOSS);
    swarm->started_us = now_us;
    swarm->turn_us = min_u64(US_PER_S / config->tick_hz, KEEP_ALIVE_US);
    swarm->most_joining = JOINS_AHEAD + JOINS_PER_S * HANDSHAKE_ROUND_TRIPS * rtt_us / US_PER_S;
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
    meter_free(&swarm->meter);
    checker_destroy(swarm->checker);
    fast_ciphers_destroy(swarm->ciphers);
    free(swarm->fulls);
    free(swarm->lights);
    free(swarm);
}

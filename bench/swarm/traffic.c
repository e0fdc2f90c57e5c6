#include "bench/swarm/traffic.h"

#include "bench/swarm/parcel.h"

/* Keeps the tally in step with what a client has just done. */
static void follow(struct swarm *swarm, uint32_t client, struct standing was, uint64_t at_us)
{
    struct standing is = traffic_standing(swarm, client);
    struct tally *tally = &swarm->tally;
    if (is.frame > was.frame) {
        tally->synced += was.frame == 0;
        tally->newer_frames++;
        if (swarm->checker)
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

static void transmit(struct swarm *swarm, const struct parcel *label, const uint8_t *data,
                     uint64_t now_us)
{
    struct wire *wire = swarm->config.wire;
    bool lost = is_lost(swarm);
    if (!lost && !wire->send(wire, label->client, data, label->size)) {
        swarm->tally.unsent++;
        lost = true;
    }
    swarm->tally.sent += !lost;
    if (swarm->junk && !lost)
        junk_overhear(swarm->junk, label->client, data, label->size);
    struct full *full = swarm->fulls[label->client];
    if (full && lost)
        witness_note_loss(&full->witness, now_us);
    else if (full && !buffer_append(&swarm->handed, label, sizeof *label))
        host_must(NULL);
}

/* The swarm may stall at any point, so only a time from after the flush is surely late enough. */
static void note_acks(struct swarm *swarm, uint64_t now_us)
{
    if (!swarm->flushed_bytes)
        return;
    for (size_t at = 0; at < swarm->flushed_bytes; at += sizeof(struct parcel)) {
        const struct parcel *label = (const void *)(swarm->handed.data + at);
        witness_note_ack(&swarm->fulls[label->client]->witness, label->sent_us, now_us);
    }
    buffer_consume(&swarm->handed, swarm->flushed_bytes);
    swarm->flushed_bytes = 0;
}

/* False if it had nothing to send. */
static bool send_one(struct swarm *swarm, uint32_t client, uint64_t now_us)
{
    uint8_t data[MAX_DATAGRAM_BYTES];
    struct standing was = traffic_standing(swarm, client);
    size_t size = swarm->fulls[client] ? full_send(swarm->fulls[client], data, now_us)
                                       : light_send(&swarm->lights[client], data, now_us);
    follow(swarm, client, was, now_us);
    struct parcel label = {now_us, client, (uint32_t)size};
    if (size && swarm->config.up_delay_us)
        parcel_push(&swarm->going_up, &label, data);
    else if (size)
        transmit(swarm, &label, data, now_us);
    return size;
}

/* Only a full client's calls and inputs can make a second datagram due. */
void traffic_speak(struct swarm *swarm, uint32_t client, uint64_t now_us)
{
    while (send_one(swarm, client, now_us) && swarm->fulls[client] && swarm->config.record->lanes)
        continue;
}

/* Down ---------------------------------------------------------------------------------------- */

static void hear(struct swarm *swarm, const struct arrival *arrival, uint64_t now_us)
{
    uint32_t client = arrival->client;
    struct full *full = swarm->fulls[client];
    struct standing was = traffic_standing(swarm, client);
    /* The handshake's own packets all come before the first of the link. */
    if (UNLIKELY(!is_link_packet(arrival->data, arrival->size)))
        swarm->tally.junk_replies += swarm->tally.junk_sent && was.state == THRONG_CLIENT_CONNECTED;
    bool taken = full ? full_receive(full, arrival->data, arrival->size, now_us)
                      : light_receive(&swarm->lights[client], swarm->ciphers, arrival->data,
                                      arrival->size, now_us);
    swarm->tally.refused += !taken;
    if (LIKELY(was.state != THRONG_CLIENT_CONNECTING) || !doors_redial(swarm, client, now_us))
        follow(swarm, client, was, now_us - swarm->config.down_delay_us);
    if (was.state == THRONG_CLIENT_CONNECTING || (full && full_must_send(full)))
        traffic_speak(swarm, client, now_us);
}

bool swarm_receive(struct swarm *swarm, uint64_t now_us)
{
    note_acks(swarm, now_us);
    struct arrival arrivals[WIRE_BURST];
    size_t count = swarm->config.wire->receive(swarm->config.wire, arrivals);
    for (size_t i = 0; i < count; i++) {
        const struct arrival *arrival = &arrivals[i];
        uint32_t next = arrivals[min_u64(i + 1, count - 1)].client;
        light_prefetch(&swarm->lights[next], swarm->lights[next].open_key, swarm->key_bytes);
        __builtin_prefetch(&swarm->fulls[next]);
        size_t bytes = wire_bytes(&swarm->config.appliance, arrival->size);
        swarm->tally.wire_bytes += bytes;
        if (swarm->checker) {
            __builtin_prefetch(&swarm->meter.helpings[next]);
            swarm->meter.helpings[arrival->client].bytes += bytes;
        }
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
    if (swarm->checker) {
        checker_catch_up(swarm->checker);
        meter_catch_up(&swarm->meter);
    }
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
    traffic_flush(config->wire);
    swarm->flushed_bytes = swarm->handed.size;
}

#include "bench/swarm/meter.h"

#include <stdlib.h>

#include "bench/host.h"

struct delivery {
    uint64_t frame, at_us;
    uint32_t client;
};

void meter_init(struct meter *meter, const struct record *record)
{
    *meter = (struct meter){.record = record};
    meter->helpings = host_allocate(record->scene.players, sizeof *meter->helpings);
}

void meter_free(struct meter *meter)
{
    buffer_free(&meter->waiting.buffer);
    free(meter->helpings);
}

void meter_note(struct meter *meter, uint32_t client, uint64_t frame, uint64_t at_us)
{
    struct delivery *delivery = host_must(buffer_reserve(&meter->waiting.buffer, sizeof *delivery));
    *delivery = (struct delivery){frame, at_us, client};
    buffer_advance(&meter->waiting.buffer, (const uint8_t *)(delivery + 1));
}

/* The steps that a client never got are made up for by this one, so each counts as late. */
static void count(struct meter *meter, const struct delivery *delivery)
{
    const struct record *record = meter->record;
    struct helping *helping = &meter->helpings[delivery->client];
    uint64_t had = helping->step;
    uint64_t step = record_step_of(record, delivery->frame);
    if (step <= had)
        return;
    helping->step = step;
    helping->client_ticks++;
    struct service *service = &meter->service;
    service->client_ticks++;
    for (uint64_t at = max_u64(had ? had + 1 : step, record_oldest(record)); at <= step; at++) {
        uint64_t committed_us = min_u64(record_step(record, at)->committed_us, delivery->at_us);
        latencies_add(&service->latencies, delivery->at_us - committed_us);
    }
}

void meter_catch_up(struct meter *meter)
{
    const struct delivery *waiting = (const void *)byte_queue_front(&meter->waiting);
    size_t total = byte_queue_size(&meter->waiting) / sizeof *waiting, done = 0;
    for (; done < total && record_knows(meter->record, waiting[done].frame); done++)
        count(meter, &waiting[done]);
    if (done)
        byte_queue_take(&meter->waiting, done * sizeof *waiting);
}

void meter_start_shares(struct meter *meter)
{
    for (uint32_t client = 0; client < meter->record->scene.players; client++)
        meter->helpings[client].client_ticks = meter->helpings[client].bytes = 0;
}

struct evenness meter_evenness(const struct meter *meter)
{
    uint32_t clients = meter->record->scene.players;
    struct helping least = meter->helpings[0], sum = {0};
    for (const struct helping *one = meter->helpings; one < meter->helpings + clients; one++) {
        least.client_ticks = min_u64(least.client_ticks, one->client_ticks);
        least.bytes = min_u64(least.bytes, one->bytes);
        sum.client_ticks += one->client_ticks;
        sum.bytes += one->bytes;
    }
    return (struct evenness){
        (double)least.client_ticks * clients / (double)max_u64(sum.client_ticks, 1),
        (double)least.bytes * clients / (double)max_u64(sum.bytes, 1),
    };
}

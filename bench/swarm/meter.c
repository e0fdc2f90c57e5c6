#include "bench/swarm/meter.h"

#include <math.h>
#include <stdlib.h>

#include "bench/host.h"

struct delivery {
    uint64_t frame, at_us;
    uint32_t client;
};

/* A bucket's number is a small float: a shift, and the leading bits. */
static size_t bucket_of(uint64_t latency_us)
{
    latency_us = min_u64(latency_us, UINT32_MAX);
    unsigned shift = bit_length(latency_us >> LATENCY_BITS);
    return shift << LATENCY_BITS | latency_us >> shift;
}

static double bucket_middle_us(size_t bucket)
{
    return ldexp((double)(bucket & low_bits(LATENCY_BITS)) + 0.5, (int)(bucket >> LATENCY_BITS));
}

double service_latency_ms(const struct service *from, const struct service *to, double share)
{
    uint64_t total = 0, seen = 0;
    for (size_t bucket = 0; bucket < LATENCY_BUCKETS; bucket++)
        total += to->latencies[bucket] - from->latencies[bucket];
    for (size_t bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
        seen += to->latencies[bucket] - from->latencies[bucket];
        if (seen && (double)seen >= share * (double)total)
            return bucket_middle_us(bucket) / US_PER_MS;
    }
    return 0;
}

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
    meter->service.client_ticks++;
    for (uint64_t at = max_u64(had ? had + 1 : step, record_oldest(record)); at <= step; at++) {
        uint64_t committed_us = min_u64(record_step(record, at)->committed_us, delivery->at_us);
        meter->service.latencies[bucket_of(delivery->at_us - committed_us)]++;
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

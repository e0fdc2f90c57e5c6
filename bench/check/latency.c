#include "bench/check/latency.h"

#include <math.h>

static uint64_t added(const struct latencies *from, const struct latencies *to, size_t bucket)
{
    return to->buckets[bucket] - (from ? from->buckets[bucket] : 0);
}

static double bucket_middle_us(size_t bucket)
{
    return ldexp((double)(bucket & low_bits(LATENCY_BITS)) + 0.5, (int)(bucket >> LATENCY_BITS));
}

uint64_t latencies_count(const struct latencies *from, const struct latencies *to)
{
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < LATENCY_BUCKETS; bucket++)
        count += added(from, to, bucket);
    return count;
}

double latencies_ms(const struct latencies *from, const struct latencies *to, double share)
{
    uint64_t total = latencies_count(from, to), seen = 0;
    for (size_t bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
        seen += added(from, to, bucket);
        if (seen && (double)seen >= share * (double)total)
            return bucket_middle_us(bucket) / US_PER_MS;
    }
    return 0;
}

/* The distance test over stretches of spots, eight at a time where the CPU can. */
#include "dataplane/replication/nearby.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

uint32_t *sift_scalar(const struct sieve *sieve, const struct stretch *stretches, size_t count,
                      const struct place *from, uint32_t *out)
{
    (void)sieve;
    for (const struct stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        const struct spots *spots = stretch->spots;
        for (uint32_t at = stretch->begin; at < stretch->end; at++) {
            struct place place = {.x = spots_column(spots, SPOT_X)[at].real,
                                  .y = spots_column(spots, SPOT_Y)[at].real,
                                  .z = spots_column(spots, SPOT_Z)[at].real};
            *out = spots_column(spots, SPOT_ACTOR)[at].actor;
            out += place_distance_squared(&place, from) <=
                   spots_column(spots, SPOT_REACH_SQUARED)[at].real;
        }
    }
    return out;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static uint32_t *sift_avx2(const struct sieve *sieve,
                                                           const struct stretch *stretches,
                                                           size_t count, const struct place *from,
                                                           uint32_t *out)
{
    __m256 x = _mm256_set1_ps(from->x), y = _mm256_set1_ps(from->y), z = _mm256_set1_ps(from->z);
    for (const struct stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        const float *field = &stretch->spots->fields[stretch->begin].real;
        size_t stride = stretch->spots->capacity;
        for (int left = (int)(stretch->end - stretch->begin); left > 0; left -= 8, field += 8) {
            __m256 dx = _mm256_loadu_ps(field + SPOT_X * stride) - x;
            __m256 dy = _mm256_loadu_ps(field + SPOT_Y * stride) - y;
            __m256 dz = _mm256_loadu_ps(field + SPOT_Z * stride) - z;
            __m256 reach = _mm256_loadu_ps(field + SPOT_REACH_SQUARED * stride);
            __m256 within = _mm256_cmp_ps(dx * dx + dy * dy + dz * dz, reach, _CMP_LE_OQ);
            unsigned mask = (unsigned)_mm256_movemask_ps(within) & ~(~0U << (left < 8 ? left : 8));

            __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&sieve->packings[mask]));
            __m256 actors = _mm256_loadu_ps(field + SPOT_ACTOR * stride);
            _mm256_storeu_ps((float *)out, _mm256_permutevar8x32_ps(actors, order));
            out += count_bits(mask);
        }
    }
    return out;
}
#endif

void sieve_init(struct sieve *sieve)
{
    for (uint64_t mask = 0; mask < COUNT_OF(sieve->packings); mask++) {
        sieve->packings[mask] = 0;
        FOR_EACH_BIT (lane, mask)
            sieve->packings[mask] |= lane << 8 * count_bits(mask & (bit_at(lane) - 1));
    }
    sieve->sift = sift_scalar;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        sieve->sift = sift_avx2;
#endif
}

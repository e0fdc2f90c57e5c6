/* The distance test over stretches of spots, eight or sixteen at a time where the CPU can. */
#include "dataplane/replication/relevancy/nearby.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

static uint32_t *sift_scalar(const struct sieve *sieve, const struct stretch *stretches,
                             size_t count, const struct probe *probe, uint32_t *out)
{
    (void)sieve;
    for (const struct stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        const struct spots *spots = stretch->spots;
        for (uint32_t at = stretch->begin; at < stretch->end; at++) {
            struct place place = {.x = spots_column(spots, SPOT_X)[at].real,
                                  .y = spots_column(spots, SPOT_Y)[at].real,
                                  .z = spots_column(spots, SPOT_Z)[at].real};
            *out = spots_column(spots, SPOT_ACTOR)[at].actor;
            float reach = spots_column(spots, SPOT_REACH_SQUARED)[at].real;
            bool within = place_distance_squared(&place, &probe->now) <= reach;
            float beyond = place_distance_squared(&place, &probe->then) - reach;
            out += within != (probe->is_rim && beyond <= (within ? -probe->slack : probe->slack));
        }
    }
    return out;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

struct points {
    __m256 x, y, z;
};

AVX2 static inline struct points spread(const struct place *place)
{
    return (struct points){_mm256_set1_ps(place->x), _mm256_set1_ps(place->y),
                           _mm256_set1_ps(place->z)};
}

/* Tuned for the baseline CPU, GCC would split _mm256_loadu_ps() in two. */
AVX2 static inline __m256 load(const float *at)
{
    return _mm256_castsi256_ps(_mm256_lddqu_si256((const void *)at));
}

AVX2 static inline __m256 distances(struct points a, struct points b)
{
    __m256 dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
    return dx * dx + dy * dy + dz * dz;
}

/* `is_rim` is a constant in each copy of this. */
AVX2 __attribute__((always_inline)) static inline uint32_t *
sift_eights(const struct sieve *sieve, const struct stretch *stretches, size_t count,
            const struct probe *probe, bool is_rim, uint32_t *out)
{
    struct points now = spread(&probe->now), then = spread(&probe->then);
    __m256 slack = _mm256_set1_ps(probe->slack);
    for (const struct stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        const float *field = &stretch->spots->fields[stretch->begin].real;
        size_t stride = stretch->spots->capacity;
        for (int left = (int)(stretch->end - stretch->begin); left > 0; left -= 8, field += 8) {
            struct points spots = {load(field + SPOT_X * stride), load(field + SPOT_Y * stride),
                                   load(field + SPOT_Z * stride)};
            __m256 reach = load(field + SPOT_REACH_SQUARED * stride);
            __m256 hits = _mm256_cmp_ps(distances(spots, now), reach, _CMP_LE_OQ);
            if (is_rim)
                hits = _mm256_xor_ps(hits, _mm256_cmp_ps(distances(spots, then) - reach,
                                                         _mm256_blendv_ps(slack, -slack, hits),
                                                         _CMP_LE_OQ));
            unsigned mask = (unsigned)_mm256_movemask_ps(hits) & ~(~0U << (left < 8 ? left : 8));
            if (is_rim && LIKELY(!mask))
                continue;

            __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&sieve->packings[mask]));
            _mm256_storeu_ps((float *)out,
                             _mm256_permutevar8x32_ps(load(field + SPOT_ACTOR * stride), order));
            out += count_bits(mask);
        }
    }
    return out;
}

AVX2 static uint32_t *sift_avx2(const struct sieve *sieve, const struct stretch *stretches,
                                size_t count, const struct probe *probe, uint32_t *out)
{
    return probe->is_rim ? sift_eights(sieve, stretches, count, probe, true, out)
                         : sift_eights(sieve, stretches, count, probe, false, out);
}

#define AVX512 __attribute__((target("avx512f,bmi2")))

AVX512 static inline __m512 distances_to(const __m512 spots[SPOT_ACTOR], struct place place)
{
    __m512 dx = spots[SPOT_X] - place.x, dy = spots[SPOT_Y] - place.y, dz = spots[SPOT_Z] - place.z;
    return dx * dx + dy * dy + dz * dz;
}

/* Masks leave it no branch on what it finds. */
AVX512 static uint32_t *sift_avx512(const struct sieve *sieve, const struct stretch *stretches,
                                    size_t count, const struct probe *probe, uint32_t *out)
{
    (void)sieve;
    struct place now = probe->now, then = probe->then;
    __m512 slack = _mm512_set1_ps(probe->slack);
    __mmask16 rim = probe->is_rim ? UINT16_MAX : 0;
    for (const struct stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        const float *field = &stretch->spots->fields[stretch->begin].real;
        size_t stride = stretch->spots->capacity;
        for (int left = (int)(stretch->end - stretch->begin); left > 0; left -= 16, field += 16) {
            __mmask16 lanes = (__mmask16)_bzhi_u32(UINT16_MAX, left < 16 ? left : 16);
            __m512 spots[SPOT_COLUMNS];
#pragma GCC unroll 5
            for (size_t column = 0; column < SPOT_COLUMNS; column++)
                spots[column] = _mm512_maskz_loadu_ps(lanes, field + column * stride);
            __m512 reach = spots[SPOT_REACH_SQUARED];
            __mmask16 hits = _mm512_cmple_ps_mask(distances_to(spots, now), reach);
            hits ^= _mm512_mask_cmple_ps_mask(rim, distances_to(spots, then) - reach,
                                              _mm512_mask_blend_ps(hits, slack, -slack));
            unsigned found = count_bits(hits & lanes);
            _mm512_mask_storeu_ps(out, (__mmask16)_bzhi_u32(UINT16_MAX, found),
                                  _mm512_maskz_compress_ps(hits, spots[SPOT_ACTOR]));
            out += found;
        }
    }
    return out;
}
#endif

size_t sieve_routines(sieve_fn *routines[MOST_SIEVE_ROUTINES])
{
    size_t count = 0;
    routines[count++] = sift_scalar;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        routines[count++] = sift_avx2;
    /* Processors before VBMI2 slow their clock for 512 bits. */
    if (__builtin_cpu_supports("avx512vbmi2"))
        routines[count++] = sift_avx512;
#endif
    return count;
}

void sieve_init(struct sieve *sieve)
{
    for (uint64_t mask = 0; mask < COUNT_OF(sieve->packings); mask++) {
        sieve->packings[mask] = 0;
        FOR_EACH_BIT (lane, mask)
            sieve->packings[mask] |= lane << 8 * count_bits(mask & (bit_at(lane) - 1));
    }
    sieve_fn *routines[MOST_SIEVE_ROUTINES];
    sieve->sift = routines[sieve_routines(routines) - 1];
}

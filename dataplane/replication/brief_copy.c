/* With AVX-512 a group of briefs is one vector, and one instruction closes up their deltas. */
#include "dataplane/replication/brief_copy.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi2,bmi2,popcnt")))

enum {
    VECTOR_LANES = 16
};

/* The lanes' actors without gaps, as the two parts of an address. Zeros follow: actor 0's. */
struct lineup {
    uint32_t pages[BLOCK_SLOTS + VECTOR_LANES];
    uint32_t offsets[BLOCK_SLOTS + VECTOR_LANES];
};

AVX512 static inline void line_up(struct lineup *lineup, const uint32_t *actors, uint64_t lanes)
{
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t first = 0; first < BLOCK_SLOTS; first += VECTOR_LANES) {
        __mmask16 mask = (__mmask16)(lanes >> first);
        __m512i some = _mm512_maskz_compress_epi32(mask, _mm512_loadu_si512(actors + first));
        _mm512_storeu_si512(lineup->pages + count,
                            _mm512_srli_epi32(some, __builtin_ctz(PAGE_ENTRIES)));
        _mm512_storeu_si512(lineup->offsets + count,
                            _mm512_slli_epi32(some, __builtin_ctz(sizeof(struct brief))));
        count += count_bits(mask);
    }
    memset(lineup->pages + count, 0, BRIEF_GROUP * sizeof *lineup->pages);
    memset(lineup->offsets + count, 0, BRIEF_GROUP * sizeof *lineup->offsets);
}

AVX512 static inline __m128i load_brief(const uintptr_t *pages, const struct lineup *lineup,
                                        size_t number)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an origin alone points nowhere */
    return _mm_loadu_si128((const void *)(pages[lineup->pages[number]] + lineup->offsets[number]));
}

AVX512 static inline __m512i load_group(const uintptr_t *pages, const struct lineup *lineup,
                                        size_t first)
{
    __m512i group = _mm512_castsi128_si512(load_brief(pages, lineup, first));
    group = _mm512_inserti32x4(group, load_brief(pages, lineup, first + 1), 1);
    group = _mm512_inserti32x4(group, load_brief(pages, lineup, first + 2), 2);
    return _mm512_inserti32x4(group, load_brief(pages, lineup, first + 3), 3);
}

/* Of the group's first `count`. */
AVX512 static inline bool put_group(__m512i group, __m512i least, size_t count, uint8_t **at)
{
    if (UNLIKELY(_mm512_mask_cmplt_epu32_mask((__mmask16)low_bits(4 * count), group, least)))
        return false;
    __m512i places =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    __m512i sizes =
        _mm512_shuffle_epi8(group, _mm512_set1_epi8(offsetof(struct brief, delta_size)));
    __mmask64 bytes = _mm512_cmplt_epu8_mask(places, sizes);
    _mm512_storeu_si512(*at, _mm512_maskz_compress_epi8(bytes, group));
    *at +=
        count_bits(count == BRIEF_GROUP ? bytes : _bzhi_u64(bytes, count * sizeof(struct brief)));
    return true;
}

AVX512 static uint8_t *copy_avx512(const struct brief_gate *gate,
                                   const uint32_t actors[BLOCK_SLOTS], uint64_t *lanes, uint8_t *at)
{
    struct lineup lineup;
    line_up(&lineup, actors, *lanes);
    const uintptr_t *pages = gate->pages;
    __m512i least = _mm512_broadcast_i32x4((__m128i)gate->least);
    size_t count = count_bits(*lanes), taken = 0;
    while (taken + BRIEF_GROUP < count &&
           put_group(load_group(pages, &lineup, taken), least, BRIEF_GROUP, &at))
        taken += BRIEF_GROUP;
    if (taken + BRIEF_GROUP >= count &&
        put_group(load_group(pages, &lineup, taken), least, count - taken, &at))
        taken = count;
    *lanes = taken == count ? 0 : _pdep_u64(UINT64_MAX << taken, *lanes);
    return at;
}
#endif

brief_copy_fn *brief_copy_wide(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bw"))
        return copy_avx512;
#endif
    return NULL;
}

/* Tests of many lanes at once, with a bit for each in the answer. */
#pragma once

#include "protocol/payload.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* One bit of each of 64 bytes. The product moves the eight bits of a word to its top byte. */
static inline uint64_t lanes_marked_scalar(const uint8_t marks[BLOCK_SLOTS], unsigned bit)
{
    uint64_t lanes = 0;
    for (size_t first = 0; first < BLOCK_SLOTS; first += 8) {
        uint64_t bits = load_uint(marks + first, 8) >> bit & UINT64_C(0x0101010101010101);
        lanes |= bits * UINT64_C(0x0102040810204080) >> 56 << first;
    }
    return lanes;
}

static inline uint64_t lanes_marked(const uint8_t marks[BLOCK_SLOTS], unsigned bit)
{
#ifdef __SSE2__
    uint64_t lanes = 0;
    for (size_t first = 0; first < BLOCK_SLOTS; first += 16) {
        __m128i sixteen = _mm_loadu_si128((const __m128i *)(marks + first));
        lanes |= (uint64_t)_mm_movemask_epi8(_mm_slli_epi16(sixteen, 7 - (int)bit)) << first;
    }
    return lanes;
#else
    return lanes_marked_scalar(marks, bit);
#endif
}

static inline uint64_t lanes_holding_scalar(const uint32_t actors[BLOCK_SLOTS], uint32_t actor)
{
    uint8_t equal[BLOCK_SLOTS];
    for (size_t lane = 0; lane < BLOCK_SLOTS; lane++)
        equal[lane] = actors[lane] == actor;
    return lanes_marked(equal, 0);
}

/* `actors` is aligned as in a block. */
static inline uint64_t lanes_holding(const uint32_t actors[BLOCK_SLOTS], uint32_t actor)
{
#ifdef __SSE2__
    const __m128i *four = (const __m128i *)actors, wanted = _mm_set1_epi32((int)actor);
    uint64_t lanes = 0;
    for (unsigned first = 0; first < BLOCK_SLOTS; first += 16, four += 4) {
        __m128i low =
            _mm_packs_epi32(_mm_cmpeq_epi32(four[0], wanted), _mm_cmpeq_epi32(four[1], wanted));
        __m128i high =
            _mm_packs_epi32(_mm_cmpeq_epi32(four[2], wanted), _mm_cmpeq_epi32(four[3], wanted));
        lanes |= (uint64_t)_mm_movemask_epi8(_mm_packs_epi16(low, high)) << first;
    }
    return lanes;
#else
    return lanes_holding_scalar(actors, actor);
#endif
}

/* Of a front: the lanes whose slot is this one, in the bits of `mask`. */
static inline uint64_t lanes_naming(const uint16_t slots[BLOCK_SLOTS], uint16_t mask, uint16_t slot)
{
    uint8_t equal[BLOCK_SLOTS];
    for (size_t lane = 0; lane < BLOCK_SLOTS; lane++)
        equal[lane] = (uint16_t)(slots[lane] & mask) == slot;
    return lanes_marked(equal, 0);
}

/* The lowest `count` of them. */
static inline uint64_t lanes_first(uint64_t lanes, size_t count)
{
    if (count >= count_bits(lanes))
        return lanes;
    unsigned end = 0;
#pragma GCC unroll 6
    for (unsigned step = BLOCK_SLOTS / 2; step; step /= 2)
        end += count_bits(lanes & (bit_at(end + step) - 1)) <= count ? step : 0;
    return lanes & (bit_at(end) - 1);
}

#include "dataplane/net/checksum.h"

#include "protocol/base/bytes.h"

uint64_t checksum_sum_scalar(const uint8_t *data, size_t size)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < size / 4; i++)
        sum += load_uint(data + 4 * i, 4);
    if (size & 2)
        sum += load_uint(data + (size & ~(size_t)3), 2);
    if (size & 1)
        sum += data[size - 1];
    return sum;
}

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

enum {
    VECTOR_BYTES = 32
};

/* Sums of 32-bit lanes, which overflow, and of their upper halves, which tell by how much. */
struct lanes {
    __m256i whole, upper;
};

/* Tuned for the baseline CPU, GCC would split _mm256_loadu_si256() in two. */
AVX2 static inline __m256i load(const uint8_t *at)
{
    return _mm256_lddqu_si256((const void *)at);
}

AVX2 static inline void lanes_add(struct lanes *lanes, __m256i a, __m256i b)
{
    __m256i upper = _mm256_add_epi32(_mm256_srli_epi32(a, 16), _mm256_srli_epi32(b, 16));
    lanes->whole = _mm256_add_epi32(lanes->whole, _mm256_add_epi32(a, b));
    lanes->upper = _mm256_add_epi32(lanes->upper, upper);
}

AVX2 static inline uint32_t lanes_total(const struct lanes *lanes)
{
    __m256i lower = _mm256_sub_epi32(lanes->whole, _mm256_slli_epi32(lanes->upper, 16));
    __m256i eight = _mm256_add_epi32(lower, lanes->upper);
    __m128i four = _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
    __m128i two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
    return (uint32_t)_mm_cvtsi128_si32(two) + (uint32_t)_mm_extract_epi32(two, 1);
}

/* `size` is at least one vector. */
AVX2 static uint64_t checksum_sum_avx2(const uint8_t *data, size_t size)
{
    struct lanes lanes = {_mm256_setzero_si256(), _mm256_setzero_si256()};
    size_t last = (size & ~(size_t)1) - VECTOR_BYTES;
    size_t at = 0;
    for (; at + VECTOR_BYTES < last; at += 2 * VECTOR_BYTES)
        lanes_add(&lanes, load(data + at), load(data + at + VECTOR_BYTES));
    __m256i odd_one = _mm256_setzero_si256();
    if (at < last) {
        odd_one = load(data + at);
        at += VECTOR_BYTES;
    }

    /* The last vector ends with the data, and leaves out the words that are in already. */
    __m256i offsets = _mm256_setr_epi16(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    __m256i summed = _mm256_cmpgt_epi16(_mm256_set1_epi16((int16_t)(at - last)), offsets);
    lanes_add(&lanes, odd_one, _mm256_andnot_si256(summed, load(data + last)));
    return (uint64_t)lanes_total(&lanes) + data[size - 1] * (size & 1);
}
#endif

uint64_t checksum_sum(const uint8_t *data, size_t size)
{
#ifdef __x86_64__
    if (size >= VECTOR_BYTES && __builtin_cpu_supports("avx2"))
        return checksum_sum_avx2(data, size);
#endif
    return checksum_sum_scalar(data, size);
}

/*
 * The Internet checksum (RFC 1071). It does not depend on byte order, so words are summed as they
 * lie in memory, and the result is stored as it is.
 */
#pragma once

#include "protocol/base/common.h"

/* A partial sum of up to 64 KiB. Partial sums of runs that start on even offsets add up. */
uint64_t checksum_sum(const uint8_t *data, size_t size);

/* The twin of the vector routine that checksum_sum() takes where the CPU has it. */
uint64_t checksum_sum_scalar(const uint8_t *data, size_t size);

/* The checksum for a sum. It is 0 when the sum took in a checksum that is right. */
static inline uint16_t checksum_finish(uint64_t sum)
{
    /* A number plus its halves swapped has their sum, carry wrapped round, in its upper half. */
    uint32_t half = (uint32_t)((sum + (sum << 32 | sum >> 32)) >> 32);
    return (uint16_t) ~((half + (half << 16 | half >> 16)) >> 16);
}

/* What the writer and the reader of a delta agree on. */
#pragma once

#include "protocol/schema/record.h"

enum {
    WIDTH_CODE_BITS = 4,
    WHOLE_LANE = 15,
};

/* The number of low bits that each code stands for. */
static const uint8_t widths[] = {0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 64};

static inline uint64_t lane_at(const uint8_t *stored, size_t lane, size_t lane_bytes)
{
    return load_uint(stored + lane * lane_bytes, lane_bytes);
}

static inline unsigned width_of(const struct property *property, uint64_t code)
{
    return (unsigned)min_u64(widths[code], property->lane_bits);
}

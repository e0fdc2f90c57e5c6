/* A C struct's numbers, whose sizes are known only from a table. */
#pragma once

#include "protocol/base/bytes.h"

/* What load_uint() read from a signed integer of `size` bytes. */
static inline int64_t sign_extend(uint64_t bits, size_t size)
{
    uint64_t sign = bit_at(8 * size - 1);
    return (int64_t)((bits ^ sign) - sign);
}

static inline float load_float(const uint8_t *floats, size_t index)
{
    float narrow;
    memcpy(&narrow, floats + index * sizeof narrow, sizeof narrow);
    return narrow;
}

/* These two are for `size` bytes of doubles, or else of floats. */
static inline void load_reals(const uint8_t *at, size_t size, bool are_doubles, double *reals)
{
    if (are_doubles)
        memcpy(reals, at, size);
    else
        for (size_t i = 0; i < size / sizeof(float); i++)
            reals[i] = load_float(at, i);
}

static inline void put_reals(uint8_t *at, size_t size, bool are_doubles, const double *reals)
{
    if (are_doubles)
        memcpy(at, reals, size);
    else
        for (size_t i = 0; i < size / sizeof(float); i++)
            at = put_bytes(at, &(float){(float)reals[i]}, sizeof(float));
}

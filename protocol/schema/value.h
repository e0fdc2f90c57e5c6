/* Quantising: between the values that games use and their stored form. */
#pragma once

#include "protocol/schema/property.h"

/*
 * Writes at most `property->size` bytes, and none when it fails. A real beyond its range is
 * clamped. An integer beyond its range, a string too long, and a NaN that cannot be stored, fail.
 */
bool value_store(const struct property *property, const struct throng_value *value, uint8_t *stored,
                 struct throng_error *error);

/* What any but a collection starts as: zero or the nearest to it, empty, +Z, or no rotation. */
void value_store_default(const struct property *property, uint8_t *stored);

/* A string's bytes and a list's parts are borrowed from `stored`. */
struct throng_value value_load(const struct property *property, const uint8_t *stored);

/* One lane of a float, a double or a vec3. */
static inline double value_load_real(const struct property *property, const uint8_t *stored,
                                     size_t lane)
{
    uint64_t bits = load_uint(stored + lane * property->lane_bytes, property->lane_bytes);
    if (property->scale != 0)
        return (double)(int64_t)(bits + (uint64_t)property->low) / property->scale;
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } exact = {bits};
    return property->lane_bytes == sizeof(float) ? exact.narrow : exact.wide;
}

static inline void value_load_vec3(const struct property *property, const uint8_t *stored,
                                   double vector[3])
{
    if (property->number_bytes == USUAL_VEC3_BYTES && property->scale > 0)
        for (size_t lane = 0; lane < 3; lane++)
            vector[lane] = (double)((int64_t)load_uint(stored + lane * 4, 4) + property->low) /
                           property->scale;
    else
        for (size_t lane = 0; lane < 3; lane++)
            vector[lane] = value_load_real(property, stored, lane);
}

/* In degrees, from 0 up to 360. */
static inline double value_load_angle(const struct property *property, const uint8_t *stored)
{
    return (double)(uint32_t)load_uint(stored, property->lane_bytes) * 360 /
           (double)(int64_t)(property->span + 1);
}

/*
 * Writing a plain property: see struct catalogue_entry. That changes only the actor's own draft and
 * its mark in the roster, so threads can do it at once. What games write in every frame is inline.
 */
#pragma once

#include "protocol/schema/quantise.h"
#include "sdk/server/state/roster.h"

/* plain_write() for any value. */
bool plain_write_any(struct roster *roster, struct roster_actor *actor, uint32_t number,
                     const struct throng_value *value);

static inline bool plain_is_usual_vec3(const struct property *property)
{
    return property->number_bytes == USUAL_VEC3_BYTES && property->scale > 0;
}

ALWAYS_INLINE bool plain_write_vec3(struct roster *roster, struct roster_actor *actor,
                                    const struct property *property, uint32_t number,
                                    const double *vector)
{
    if (UNLIKELY(isunordered(vector[0], vector[1]) || isnan(vector[2])))
        return false;
    uint64_t xy = quantise_scaled(property, vector[0]) | quantise_scaled(property, vector[1]) << 32;
    uint64_t z = quantise_scaled(property, vector[2]);
    uint8_t *draft = roster_state(actor, STAGE_DRAFT) + property->offset;
    if (xy != load_uint(draft, sizeof xy) || z != load_uint(draft + sizeof xy, sizeof(uint32_t))) {
        put_u32(put_u64(draft, xy), (uint32_t)z);
        roster_touch(roster, actor, number);
    }
    return true;
}

ALWAYS_INLINE bool plain_write_angle(struct roster *roster, struct roster_actor *actor,
                                     const struct property *property, uint32_t number,
                                     double degrees)
{
    if (UNLIKELY(!isfinite(degrees)))
        return false;
    uint64_t lane = quantise_angle(property, degrees);
    uint8_t *draft = roster_state(actor, STAGE_DRAFT) + property->offset;
    if (lane != load_uint(draft, property->lane_bytes)) {
        put_uint(draft, lane, property->lane_bytes);
        roster_touch(roster, actor, number);
    }
    return true;
}

/* False, with no change and no report, if it is not a value of the property. */
ALWAYS_INLINE bool plain_write(struct roster *roster, struct roster_actor *actor, uint32_t number,
                               const struct throng_value *value)
{
    const struct property *property = &actor->cls->properties[number];
    if (value->kind == THRONG_KIND_VEC3 && plain_is_usual_vec3(property))
        return plain_write_vec3(roster, actor, property, number, value->as.vector);
    if (value->kind == THRONG_KIND_REAL && property->spec->type == THRONG_TYPE_ANGLE)
        return plain_write_angle(roster, actor, property, number, value->as.real);
    return plain_write_any(roster, actor, number, value);
}

/* Whether a peer's bytes are a value. */
#include "protocol/base/text.h"
#include "protocol/schema/asset.h"
#include "protocol/schema/property.h"

/* NOLINTBEGIN(misc-no-recursion): at most MAX_NESTING deep */
/* No part is empty, so this takes time in proportion to `size`. */
static bool parts_hold(const struct property *list, const uint8_t *parts, size_t size)
{
    uint32_t fixed = property_fixed_count(list), most = fixed ? fixed : list->spec->max_count;
    struct reader in = reader_of(parts, size);
    uint32_t count = 0;
    for (; count < most && reader_left(&in); count++)
        property_read(property_part(list, count), &in);
    return reader_finished(&in) && count >= fixed;
}

bool property_holds(const struct property *property, const uint8_t *stored)
{
    if (!property->lanes) {
        size_t size = load_uint(stored, property->lane_bytes);
        const uint8_t *content = stored + property->lane_bytes;
        if (size > property->span || property->key)
            return false;
        if (property_is_list(property))
            return parts_hold(property, content, size);
        return property->spec->type == THRONG_TYPE_BYTES ||
               text_is_utf8((const char *)content, size);
    }
    if (property->has_assets) {
        uint64_t guid = load_uint(stored, sizeof guid);
        return !guid || is_asset_guid(guid);
    }
    for (size_t lane = 0; lane < property->lanes; lane++)
        if (load_uint(stored + lane * property->lane_bytes, property->lane_bytes) > property->span)
            return false;
    return true;
}
/* NOLINTEND(misc-no-recursion) */

#include "sdk/server/api/plain.h"

#include "protocol/schema/value.h"

bool plain_write_any(struct roster *roster, struct roster_actor *actor, uint32_t number,
                     const struct throng_value *value)
{
    const struct property *property = &actor->cls->properties[number];
    uint8_t stored[MAX_CORE_BYTES];
    if (UNLIKELY(!value_store(property, value, stored, NULL)))
        return false;
    uint8_t *draft = roster_state(actor, STAGE_DRAFT) + property->offset;
    if (!property_equal(property, stored, draft)) {
        property_copy(property, draft, stored);
        roster_touch(roster, actor, number);
    }
    return true;
}

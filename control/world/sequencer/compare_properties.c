/*
 * CompareProperties: what a due actor's shadow lacks goes into the frame, once for all clients.
 * Values are quantised already, so a change too small to send is no change.
 */
#include "control/world/frame.h"
#include "control/world/sequencer/sequencer.h"

__attribute__((noinline)) static uint8_t *put_spawn(uint8_t *at, uint32_t index,
                                                    const struct tracked *actor,
                                                    const struct throng_class *layout)
{
    uint8_t *shadow = tracked_shadow(actor, layout);
    if (!actor->has_initial)
        put_bytes(shadow, actor->state, layout->state_size);
    at = put_u32(put_u8(at, ENTRY_SPAWN), index);
    at = put_u64(put_u16(put_u64(at, actor->guid), actor->cls), actor->owner);
    for (uint32_t i = 0; i < layout->property_count; i++)
        if (!layout->properties[i].bulk)
            at = property_copy(&layout->properties[i], at, shadow + layout->properties[i].offset);

    const struct annex *annex = actor->annex;
    if (!annex || !annex->level_key)
        return at;
    at = put_u64(put_u32(put_u8(at, ENTRY_PLACEMENT), index), annex->level_key);
    return put_u32(put_u64(at, annex->level_hash), annex->placement);
}

__attribute__((noinline)) static uint8_t *put_changes(uint8_t *start, uint32_t index,
                                                      const struct tracked *actor,
                                                      const struct throng_class *layout)
{
    const struct property *properties = layout->properties;
    uint8_t *state = actor->state, *shadow = tracked_shadow(actor, layout);
    uint64_t dirty = actor->dirty, end = layout->property_count;
    uint8_t *count_at = put_u32(put_u8(start, ENTRY_CHANGE), index);
    uint8_t *at = count_at + sizeof(uint16_t);
    uint16_t count = 0;

    FOR_EACH_BIT (first, dirty) {
        for (size_t i = first; i < end; i += 64) {
            const struct property property = properties[i]; /* no store can then change it */
            const uint8_t *value = state + property.offset;
            if (UNLIKELY(property.bulk) ||
                property_equal(&property, value, shadow + property.offset))
                continue;
            property_copy(&property, shadow + property.offset, value);
            at = property_copy(&property, put_u8(at, (uint8_t)i), value);
            count++;
        }
    }
    put_u16(count_at, count);
    return count ? at : start;
}

/* The same for a compact class. */
static uint8_t *put_state(uint8_t *start, uint32_t index, const struct tracked *actor,
                          const struct throng_class *layout)
{
    const uint8_t *state = actor->state;
    uint8_t *shadow = tracked_shadow(actor, layout);
    size_t size = (size_t)(shadow - state);
    uint8_t *out = put_u32(put_u8(start, ENTRY_STATE), index);
    uint64_t differences = 0;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = load_uint(state + at, sizeof word);
        differences |= word ^ load_uint(shadow + at, sizeof word);
        put_u64(shadow + at, word);
        put_u64(out + at, word);
    }
    return differences ? out + size : start;
}

static void compare_actor(struct sequencer *sequencer, uint32_t index)
{
    struct tracked *actor = &sequencer->actors[index];
    const struct throng_class *layout = sequencer->classes[actor->cls].layout;
    size_t most = 3UL * MAX_ENTRY_HEAD_BYTES + layout->property_count + 2UL * layout->state_size;
    uint8_t *at = must_have(buffer_reserve(&sequencer->frame, most));

    if (actor->is_new)
        at = put_spawn(at, index, actor, layout);
    if (LIKELY(!layout->spec.temporary))
        at = layout->is_compact ? put_state(at, index, actor, layout)
                                : put_changes(at, index, actor, layout);
    if (actor->owner_changed && !actor->is_new)
        at = put_u64(put_u32(put_u8(at, ENTRY_OWNER), index), actor->owner);
    if (actor->forced && layout->spec.bands[0].update_hz != 0)
        at = put_u32(put_u8(at, ENTRY_URGE), index);
    buffer_advance(&sequencer->frame, at);

    if (UNLIKELY(layout->bulk_count)) {
        if (actor->is_new && !actor->has_initial)
            cells_put_initial(sequencer, index, &sequencer->frame);
        cells_put_edits(sequencer, index, &sequencer->frame);
    }
    if (UNLIKELY(actor->destroyed))
        indices_push(&sequencer->ended, index);
    actor->is_new = actor->forced = actor->owner_changed = false;
    actor->dirty = 0;
}

void compare_properties(struct sequencer *sequencer)
{
    struct indices considered = sequencer->considered;
    for (uint32_t i = 0; i < considered.count; i++)
        compare_actor(sequencer, considered.items[i]);
}

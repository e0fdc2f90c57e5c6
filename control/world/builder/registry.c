#include "control/world/builder/registry.h"

#include "control/world/builder/changelist.h"
#include "protocol/schema/asset.h"
#include "protocol/schema/definition.h"

void registry_destroy(struct registry *registry)
{
    for (uint32_t i = 0; i < registry->class_count; i++)
        class_destroy(registry->classes[i].layout);
}

static double or_default(double setting, double fallback)
{
    return setting != 0 ? setting : fallback;
}

static uint16_t parts_of(unsigned sections)
{
    return (uint16_t)(sections |
                      (sections >> THRONG_CONDITION_INITIAL_ONLY & 1) << PART_INITIAL_ONLY |
                      (sections >> THRONG_CONDITION_INITIAL_OR_OWNER & 1) << PART_INITIAL_OR_OWNER);
}

static void take_bands(struct actor_class *cls, const struct throng_band *bands)
{
    for (; cls->band_count < THRONG_MAX_BANDS && bands->update_hz != 0; bands++)
        cls->bands[cls->band_count++] = (struct band){(float)(bands->beyond * bands->beyond),
                                                      (uint32_t)lround(1000 / bands->update_hz)};
}

void registry_add_class(struct registry *registry, const struct model *model, struct space *space,
                        struct reader *in)
{
    uint64_t guid = read_u64(in);
    size_t size = read_u32(in);
    struct throng_class *layout = must_have(definition_read(NULL, read_span(in, size), size, NULL));
    const struct throng_class_spec *spec = &layout->spec;
    double cull = or_default(spec->cull_distance, model->cull_distance_m * model->units_per_metre);
    double linger_s = or_default(spec->relevant_timeout_s, model->relevant_timeout_s);

    struct actor_class *cls = &registry->classes[registry->class_count];
    *cls = (struct actor_class){
        .layout = layout,
        .guid = guid,
        .index = registry->class_count++,
        /* A temporary actor's channel stays, so that it is not sent a second time. */
        .linger_ms = spec->temporary ? INT32_MAX : (uint32_t)lround(fmax(linger_s, 0) * 1000),
        .cull_distance = (float)fmin(cull, 1e9),
        .priority = (float)or_default(spec->priority, 1),
        .section_set = (uint16_t)layout->section_set,
        .part_set = parts_of(layout->section_set),
        .always_relevant = spec->always_relevant,
        .only_relevant_to_owner = spec->only_relevant_to_owner,
        .temporary = spec->temporary,
        .has_bulk = layout->bulk_count,
        .has_assets = layout->has_assets,
        .nearest = spec->nearest,
    };
    cls->room = actor_room(cls);
    take_bands(cls, spec->bands);
    cls->tier = space_tier(space, cls, cls->cull_distance);
}

void registry_add_asset(struct registry *registry, struct draft *draft, struct reader *in)
{
    uint32_t size = read_u8(in);
    struct asset *asset = heap_alloc(draft->heap, sizeof *asset + size);
    *asset = (struct asset){.index = registry->asset_count++, .size = size};
    read_bytes(in, asset->path, size);
    asset->guid = asset_guid(asset->path, size);
    draft_add_asset(draft, asset);
}

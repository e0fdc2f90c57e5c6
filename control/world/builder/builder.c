#include "control/world/builder/builder.h"

#include <stdlib.h>

#include "control/world/frame.h"
#include "protocol/schema/definition.h"
#include "protocol/schema/value.h"

/* Squared distances stay finite within this. */
static const double world_edge = 1e18;

void builder_init(struct builder *builder, const struct world_config *config, struct heap *heap,
                  uint64_t world_id)
{
    builder->config = config;
    builder->views.draft = &builder->draft;
    space_init(&builder->space, &builder->draft, &config->model);
    draft_init(&builder->draft, heap, world_id, config);
}

void builder_destroy(struct builder *builder)
{
    for (uint32_t i = 0; i < builder->class_count; i++)
        class_destroy(builder->classes[i].layout);
    free(builder->changelists);
    free(builder->rested.items);
    space_destroy(&builder->space);
    views_destroy(&builder->views);
}

static float within_world(double coordinate)
{
    return (float)(coordinate < -world_edge  ? -world_edge
                   : coordinate > world_edge ? world_edge
                                             : coordinate);
}

static struct place place_at(double x, double y, double z, double yaw_degrees)
{
    struct place place = {within_world(x), within_world(y), within_world(z),
                          (float)(yaw_degrees * (M_PI / 180))};
    if (UNLIKELY(isnan(place.y + place.z)))
        place.x = NAN;
    return place;
}

static struct place place_of(const struct throng_class *layout, const uint8_t *state)
{
    const struct property *location = layout->location, *facing = layout->facing;
    if (!location)
        return (struct place){.x = NAN};
    const uint8_t *stored = state + location->offset;
    return place_at(value_load_real(location, stored, 0), value_load_real(location, stored, 1),
                    value_load_real(location, stored, 2),
                    facing ? value_load_angle(facing, state + facing->offset) : 0);
}

static double or_default(double setting, double fallback)
{
    return setting != 0 ? setting : fallback;
}

static void add_class(struct builder *builder, struct reader *in)
{
    const struct model *model = &builder->config->model;
    uint64_t guid = read_u64(in);
    size_t size = read_u32(in);
    struct throng_class *layout = must_have(definition_read(read_span(in, size), size, NULL));
    const struct throng_class_spec *spec = &layout->spec;
    double cull = or_default(spec->cull_distance, model->cull_distance_m * model->units_per_metre);
    double linger_s = or_default(spec->relevant_timeout_s, model->relevant_timeout_s);

    struct actor_class *cls = &builder->classes[builder->class_count];
    *cls = (struct actor_class){
        .layout = layout,
        .guid = guid,
        .index = builder->class_count++,
        .linger_ms = (uint32_t)lround(fmax(linger_s, 0) * 1000),
        .cull_distance = (float)fmin(cull, 1e9),
        .priority = (float)or_default(spec->priority, 1),
        .always_relevant = spec->always_relevant,
        .only_relevant_to_owner = spec->only_relevant_to_owner,
    };
    space_add_class(&builder->space, cls);
}

static void spawn(struct builder *builder, struct edit edit, struct reader *in)
{
    struct actor identity = {.guid = read_u64(in)};
    identity.cls = &builder->classes[read_u16(in)];
    identity.owner = read_u64(in);

    const struct throng_class *layout = identity.cls->layout;
    uint8_t state[MAX_CORE_BYTES];
    for (uint32_t i = 0; i < layout->property_count; i++) {
        uint8_t *stored = state + layout->properties[i].offset;
        in->at += property_copy(&layout->properties[i], stored, in->at) - stored;
    }

    assert(!edit.entry->actor);
    MUST_GROW(builder->changelists, builder->changelist_capacity, edit.index + 1);
    encode_spawn(&builder->draft, edit, &identity, state);
    edit.entry->place = place_of(layout, state);
    space_add(&builder->space, edit.index, identity.cls, &edit.entry->place);
    views_change_owner(&builder->views, edit.index, THRONG_NO_CLIENT, identity.owner);
}

static void change(struct builder *builder, struct edit edit, struct reader *in, uint64_t now_us)
{
    const struct actor_class *cls = edit.entry->actor->cls;
    struct changelist **changelist = &builder->changelists[edit.index];
    if (UNLIKELY(!*changelist))
        *changelist = changelist_create(builder->draft.heap, edit.entry->actor);
    encode_change(&builder->draft, edit, *changelist, in);

    struct place place = place_of(cls->layout, (*changelist)->state);
    space_move(&builder->space, edit.index, cls, &edit.entry->place, &place, now_us);
    if (UNLIKELY(!place_is_located(&place) && place_is_located(&edit.entry->place)))
        encode_ruling(&builder->draft, edit, edit.entry->actor->owner);
    edit.entry->place = place;
}

static void change_owner(struct builder *builder, struct edit edit, struct reader *in,
                         uint64_t now_us)
{
    const struct actor *actor = edit.entry->actor;
    uint64_t owner = read_u64(in);
    views_change_owner(&builder->views, edit.index, actor->owner, owner);
    space_move(&builder->space, edit.index, actor->cls, &edit.entry->place, &edit.entry->place,
               now_us);
    encode_ruling(&builder->draft, edit, owner);
}

static void forget_changes(struct builder *builder, uint32_t index)
{
    if (!builder->changelists[index])
        return;
    changelist_destroy(builder->draft.heap, builder->changelists[index],
                       snapshot_actor(builder->draft.next, index)->cls);
    builder->changelists[index] = NULL;
}

static void destroy(struct builder *builder, struct edit edit)
{
    views_lose_target(&builder->views, edit.index, edit.entry->place);
    views_change_owner(&builder->views, edit.index, edit.entry->actor->owner, THRONG_NO_CLIENT);
    space_remove(&builder->space, edit.index, &edit.entry->place);
    forget_changes(builder, edit.index);
    encode_destroy(&builder->draft, edit);
}

static void set_view(struct builder *builder, enum entry_type type, struct reader *in)
{
    uint64_t client_id = read_u64(in);
    if (type == ENTRY_VIEW_ACTOR) {
        views_set_target(&builder->views, client_id, read_u32(in));
        return;
    }
    double point[4];
    read_bytes(in, point, sizeof point);
    views_set_point(&builder->views, client_id,
                    place_at(point[0], point[1], point[2], fmod(point[3], 360)));
}

static void apply_entry(struct builder *builder, struct reader *in, uint64_t now_us)
{
    enum entry_type type = read_u8(in);
    switch (type) {
    case ENTRY_CHANGE:
        change(builder, draft_actor(&builder->draft, read_u32(in)), in, now_us);
        break;
    case ENTRY_SPAWN:
        spawn(builder, draft_actor(&builder->draft, read_u32(in)), in);
        break;
    case ENTRY_OWNER:
        change_owner(builder, draft_actor(&builder->draft, read_u32(in)), in, now_us);
        break;
    case ENTRY_DESTROY:
        destroy(builder, draft_actor(&builder->draft, read_u32(in)));
        break;
    case ENTRY_VIEW_ACTOR:
    case ENTRY_VIEW_POINT:
        set_view(builder, type, in);
        break;
    case ENTRY_CLASS:
        add_class(builder, in);
        break;
    default:
        reader_fail(in);
    }
}

void builder_apply(struct builder *builder, const uint8_t *frame, size_t size)
{
    struct reader in = reader_of(frame, size);
    uint16_t version = read_u16(&in);
    assert(version == FRAME_VERSION);
    draft_begin(&builder->draft, read_u64(&in));
    uint64_t now_us = read_u64(&in);

    while (in.at < in.end)
        apply_entry(builder, &in, now_us);
    assert(reader_finished(&in));

    space_finish(&builder->space, now_us, &builder->rested);
    while (builder->rested.count)
        forget_changes(builder, builder->rested.items[--builder->rested.count]);
    draft_publish(&builder->draft, &builder->config->hooks);
}

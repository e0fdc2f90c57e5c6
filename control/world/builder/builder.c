#include "control/world/builder/builder.h"

#include <stdlib.h>

#include "control/world/builder/call_log.h"
#include "control/world/builder/connection_views.h"
#include "control/world/builder/extras.h"
#include "control/world/frame.h"
#include "dataplane/memory.h"
#include "protocol/schema/value.h"

enum {
    CHANGES_AHEAD = 4
};

/* Squared distances stay finite within this. */
static const float world_edge = 1e18F;

void builder_init(struct builder *builder, const struct world_config *config, struct heap *heap,
                  uint64_t world_id)
{
    builder->config = config;
    builder->views.draft = &builder->draft;
    builder->standings =
        (struct standings){&builder->draft, &builder->space, .views = &builder->views};
    space_init(&builder->space, &builder->draft, &config->model);
    draft_init(&builder->draft, heap, world_id, config);
}

static void release_now(void *context, struct garbage *garbage)
{
    (void)context;
    garbage_release(garbage);
}

void builder_destroy(struct builder *builder)
{
    draft_pass_calls(&builder->draft, UINT64_MAX, &(struct world_hooks){.retire = release_now});
    registry_destroy(&builder->registry);
    free(builder->changelists);
    standings_destroy(&builder->standings);
    space_destroy(&builder->space);
    views_destroy(&builder->views);
}

static float within_world(float coordinate)
{
    return fabsf(coordinate) > world_edge ? copysignf(world_edge, coordinate) : coordinate;
}

static inline struct place place_at(const double *point, double yaw_degrees)
{
    struct place place = {(float)point[0], (float)point[1], (float)point[2],
                          (float)(yaw_degrees * (M_PI / 180))};
    if (LIKELY(fabsf(place.x) + fabsf(place.y) + fabsf(place.z) <= world_edge))
        return place;
    return (struct place){isnan(place.y) || isnan(place.z) ? NAN : within_world(place.x),
                          within_world(place.y), within_world(place.z), place.yaw};
}

ALWAYS_INLINE struct place place_of(const struct throng_class *layout, const uint8_t *state)
{
    const struct property *location = layout->location, *facing = layout->facing;
    if (!location)
        return (struct place){.x = NAN};
    double point[3];
    value_load_vec3(location, state + location->offset, point);
    return place_at(point, facing ? value_load_angle(facing, state + facing->offset) : 0);
}

/* For an actor without a standing. */
static struct filing plain_filing(const struct actor_class *cls, struct place place)
{
    return (struct filing){place, cls->cull_distance, .tier = cls->tier};
}

static void spawn(struct builder *builder, struct edit edit, struct reader *in)
{
    struct actor identity = {.guid = read_u64(in)};
    identity.cls = &builder->registry.classes[read_u16(in)];
    identity.owner = read_u64(in);

    const struct throng_class *layout = identity.cls->layout;
    uint8_t state[MAX_CORE_BYTES];
    for (uint32_t i = 0; i < layout->property_count; i++) {
        if (layout->properties[i].bulk)
            continue;
        uint8_t *stored = state + layout->properties[i].offset;
        in->at += property_copy(&layout->properties[i], stored, in->at) - stored;
    }

    assert(!edit.entry->actor);
    MUST_GROW(builder->changelists, builder->changelist_capacity, edit.index + 1);
    MUST_GROW(builder->standings.by_actor, builder->standings.capacity, edit.index + 1);
    encode_spawn(&builder->draft, edit, &identity, state);
    struct filing filing = plain_filing(identity.cls, place_of(layout, state));
    space_add(&builder->space, edit, &filing);
    views_change_owner(&builder->views, edit.index, THRONG_NO_CLIENT, identity.owner);
}

static inline struct changelist *changelist_of(struct builder *builder, struct edit edit)
{
    struct changelist **changelist = &builder->changelists[edit.index];
    /* Actors tend to change in the order of their indices, and changelists lie anywhere. */
    if (edit.index + CHANGES_AHEAD < builder->changelist_capacity)
        prefetch_bytes(changelist[CHANGES_AHEAD], 4 * CACHE_LINE_BYTES);
    if (UNLIKELY(!*changelist))
        *changelist = changelist_create(builder->draft.heap, edit);
    return *changelist;
}

__attribute__((noinline)) static void move_slow_path(struct builder *builder, struct edit edit,
                                                     const uint8_t *state, uint64_t now_us)
{
    struct place place = place_of(edit.entry->actor->cls->layout, state);
    const struct standing *standing = builder->standings.by_actor[edit.index];
    bool lost_location = !place_is_located(&place) &&
                         place_is_located(standing ? &standing->place : &edit.entry->place);
    if (standing || lost_location) {
        standings_upset(&builder->standings, edit.index, lost_location ? UPSET_RULED : UPSET_MOVED)
            ->place = place;
        return;
    }
    struct filing filing = plain_filing(edit.entry->actor->cls, place);
    space_move(&builder->space, edit, &filing, false, now_us);
}

ALWAYS_INLINE void move(struct builder *builder, struct edit edit,
                        const struct throng_class *layout, const uint8_t *state, uint64_t now_us)
{
    if (builder->standings.by_actor[edit.index] ||
        !space_step(&builder->space, edit, place_of(layout, state), now_us))
        move_slow_path(builder, edit, state, now_us);
}

static void change(struct builder *builder, struct edit edit, struct reader *in, uint64_t now_us)
{
    struct changelist *changelist = changelist_of(builder, edit);
    encode_change(&builder->draft, edit, changelist, in);
    move(builder, edit, edit.entry->actor->cls->layout, changelist->state, now_us);
}

/* Takes ENTRY_STATEs for as long as they come. */
__attribute__((noinline)) static void apply_states(struct builder *builder, struct reader *in,
                                                   uint64_t now_us)
{
    const uint8_t *at = in->at, *end = in->end;
    while (at < end && *at == ENTRY_STATE) {
        struct edit edit = draft_actor(&builder->draft, (uint32_t)load_uint(at + 1, 4));
        const struct throng_class *layout = edit.entry->actor->cls->layout;
        const uint8_t *state = at + 1 + 4;
        at = state + padded_to_words(layout->state_size);
        encode_state(&builder->draft, edit, changelist_of(builder, edit), state);
        move(builder, edit, layout, state, now_us);
    }
    in->at = at;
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
    standings_remove(&builder->standings, edit.index);
    space_remove(&builder->space, edit);
    forget_changes(builder, edit.index);
    extras_retire(&builder->draft, edit.entry->actor);
    encode_destroy(&builder->draft, edit);
}

static void change_standing(struct standings *standings, enum entry_type type, struct reader *in)
{
    uint32_t actor = read_u32(in);
    if (type == ENTRY_OWNER) {
        standings_upset(standings, actor, UPSET_RULED)->owner = read_u64(in);
    } else if (type == ENTRY_TRAIT) {
        enum throng_trait trait = read_u8(in);
        standings_set_trait(standings, actor, trait, read_u64(in));
    } else if (type == ENTRY_HIDE) {
        uint64_t client_id = read_u64(in);
        standings_hide(standings, actor, client_id, read_u8(in));
    } else {
        standings_upset(standings, actor, UPSET_REST);
    }
}

static void change_view(struct views *views, enum entry_type type, struct reader *in)
{
    uint64_t client_id = read_u64(in);
    unsigned which = read_u8(in);
    if (type == ENTRY_VIEW_ACTOR) {
        views_set_target(views, client_id, which, read_u32(in));
    } else if (type == ENTRY_VIEW_POINT) {
        double point[4];
        read_bytes(in, point, sizeof point);
        views_set_point(views, client_id, which, place_at(point, fmod(point[3], 360)));
    } else {
        views_set_trait(views, client_id, which, read_u64(in));
    }
}

static void change_extras(struct builder *builder, enum entry_type type, struct reader *in)
{
    struct edit edit = draft_actor(&builder->draft, read_u32(in));
    if (type == ENTRY_BULK) {
        extras_edit_bulk(&builder->draft, edit, in);
        standings_upset(&builder->standings, edit.index, UPSET_WOKEN);
    } else if (type == ENTRY_URGE) {
        extras_urge(&builder->draft, edit);
    } else if (type == ENTRY_PLACEMENT) {
        extras_place(&builder->draft, edit, in);
    } else {
        uint32_t outer = read_u32(in);
        extras_adopt(&builder->draft, edit, outer);
        standings_adopt(&builder->standings, edit.index, outer);
    }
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
    case ENTRY_TRAIT:
    case ENTRY_HIDE:
    case ENTRY_SLEEP:
        change_standing(&builder->standings, type, in);
        break;
    case ENTRY_VIEW_ACTOR:
    case ENTRY_VIEW_POINT:
    case ENTRY_CLIENT_TRAIT:
        change_view(&builder->views, type, in);
        break;
    case ENTRY_CLASS:
        registry_add_class(&builder->registry, &builder->config->model, &builder->space, in);
        break;
    case ENTRY_WORLD:
        builder->draft.next->world_id = read_u64(in);
        break;
    case ENTRY_ASSET:
        registry_add_asset(&builder->registry, &builder->draft, in);
        break;
    case ENTRY_BULK:
    case ENTRY_URGE:
    case ENTRY_PLACEMENT:
    case ENTRY_SUBOBJECT:
        change_extras(builder, type, in);
        break;
    case ENTRY_ADMIT:
    case ENTRY_LEVEL:
        connection_views_apply(&builder->views, type, in);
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
    builder->draft.next->time_us = read_u64(&in);

    while (in.at < in.end && *in.at < ENTRY_CALL) {
        if (*in.at == ENTRY_STATE)
            apply_states(builder, &in, now_us);
        else
            apply_entry(builder, &in, now_us);
    }
    standings_settle(&builder->standings, now_us); /* calls and destroys need what follows */
    call_log_extend(&builder->draft, &in);
    while (in.at < in.end) {
        read_u8(&in);
        destroy(builder, draft_actor(&builder->draft, read_u32(&in)));
    }
    assert(reader_finished(&in));
    standings_settle(&builder->standings, now_us);

    views_release_unused(&builder->views);
    space_finish(&builder->space, now_us);
    for (struct indices *rested = &builder->space.rested; rested->count;)
        forget_changes(builder, rested->items[--rested->count]);
    draft_publish(&builder->draft, &builder->config->hooks);
}

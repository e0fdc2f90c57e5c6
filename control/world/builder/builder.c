#include "control/world/builder/builder.h"

#include <stdlib.h>

#include "control/world/builder/call_log.h"
#include "control/world/builder/extras.h"
#include "control/world/builder/sessions.h"
#include "control/world/frame.h"
#include "dataplane/memory.h"
#include "protocol/schema/value.h"

enum {
    CHANGES_AHEAD = 4
};

/* Squared distances stay finite within this. */
static const double world_edge = 1e18;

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

/* For an actor without a standing. */
static struct filing plain_filing(const struct actor_class *cls, struct place place)
{
    return (struct filing){place, cls->cull_distance, .level = cls->level};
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

static void change(struct builder *builder, struct edit edit, struct reader *in, uint64_t now_us)
{
    const struct actor_class *cls = edit.entry->actor->cls;
    struct changelist **changelist = &builder->changelists[edit.index];
    /* Actors tend to change in the order of their indices, and changelists lie anywhere. */
    if (edit.index + CHANGES_AHEAD < builder->changelist_capacity)
        prefetch_bytes(changelist[CHANGES_AHEAD], 5 * CACHE_LINE_BYTES);
    if (UNLIKELY(!*changelist))
        *changelist = changelist_create(builder->draft.heap, edit);
    encode_change(&builder->draft, edit, *changelist, in);

    struct filing filing = plain_filing(cls, place_of(cls->layout, (*changelist)->state));
    const struct standing *standing = builder->standings.by_actor[edit.index];
    bool lost_location = !place_is_located(&filing.place) &&
                         place_is_located(standing ? &standing->place : &edit.entry->place);
    if (UNLIKELY(standing || lost_location)) {
        standings_upset(&builder->standings, edit.index, lost_location ? UPSET_RULED : UPSET_MOVED)
            ->place = filing.place;
        return;
    }
    space_move(&builder->space, edit, &filing, false, now_us);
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
        views_set_point(views, client_id, which,
                        place_at(point[0], point[1], point[2], fmod(point[3], 360)));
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
        sessions_apply(&builder->views, type, in);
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

    while (in.at < in.end && *in.at < ENTRY_CALL)
        apply_entry(builder, &in, now_us);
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

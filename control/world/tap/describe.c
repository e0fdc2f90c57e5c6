#include "control/world/tap/describe.h"

#include "control/world/builder/standings.h"
#include "protocol/schema/level.h"
#include "protocol/schema/record.h"

void describe_spawn(struct pen *pen, uint32_t index)
{
    const struct tracked *actor = &pen->sequencer->actors[index];
    const struct annex *annex = actor->annex;
    uint64_t name = pen_name(pen, index);
    pen_close(pen, pen_open(pen, OPERATION_CLAIM, actor->guid, 0));
    if (tracked_is_level(actor)) {
        uint8_t *at = pen_open(pen, OPERATION_LEVEL, name, 0);
        pen_close(pen, put_u64(put_u64(at, annex->level_key), annex->level_hash));
        return;
    }
    static const enum feed_operation types[RANK_COUNT] = {OPERATION_SPAWN, OPERATION_PLACE,
                                                          OPERATION_SUBOBJECT};
    enum rank rank = rank_of(actor);
    uint8_t *at = put_u16(pen_open(pen, types[rank], name, 0), pen_class(pen, index));
    at = put_u64(at, rank == RANK_FREE ? actor->owner : pen_name(pen, annex->outer));
    pen_close(pen, rank == RANK_PLACED ? put_u32(at, annex->placement - 1) : at);
    if (rank == RANK_PLACED && actor->owner != THRONG_NO_CLIENT)
        pen_owner(pen, index);
}

/* Values -------------------------------------------------------------------------------------- */

static void recall(const struct actor *shown, unsigned section, uint8_t *state)
{
    if (!(shown->cls->section_set >> section & 1))
        return;
    const struct encoded *part = actor_part(shown, 0, section);
    struct reader full = reader_of(actor_full_record(shown, part), part->full_size);
    bool recalled = record_read_full(&shown->cls->layout->sections[section], state, &full);
    assert(recalled);
}

/* A state to spawn it with: where no client can tell, it is the one that clients have now. */
static const uint8_t *initial_state(const struct tracked *actor, const struct actor *shown,
                                    uint8_t room[MAX_CORE_BYTES])
{
    const struct throng_class *layout = shown->cls->layout;
    if (rank_of(actor) == RANK_PLACED)
        return shown->extras->placement->state;
    put_bytes(room, tracked_shadow(actor, layout), layout->state_size);
    recall(shown, THRONG_CONDITION_INITIAL_ONLY, room);
    recall(shown, THRONG_CONDITION_INITIAL_OR_OWNER, room);
    return room;
}

static const struct bulk *bulk_of(const struct actor *shown)
{
    static const struct bulk none;
    return shown->extras && shown->extras->bulk ? shown->extras->bulk : &none;
}

static void put_shown_items(struct pen *pen, uint32_t index, const struct bulk *bulk, bool initial)
{
    for (const struct bulk_cell *cell = bulk->cells; cell < bulk->cells + bulk->count; cell++)
        if (cell->item && cell->initial == initial)
            pen_item(pen, index, cell->property, ITEM_SET, cell->item->bytes, cell->item->size);
}

/* The present items are stated whole, so the initial ones go, wherever the pen has later ones. */
static void take_back_initial_items(struct pen *pen, uint32_t index, const struct bulk *bulk)
{
    const struct property *properties = pen_layout(pen, index)->properties;
    int last = -1;
    for (const struct bulk_cell *cell = bulk->cells; cell < bulk->cells + bulk->count; cell++) {
        bool goes_on =
            pen->source || properties[cell->property].section != THRONG_CONDITION_INITIAL_ONLY;
        if (cell->item && cell->initial && cell->property != last && goes_on) {
            pen_reset_items(pen, index, cell->property);
            last = cell->property;
        }
    }
}

static void put_written_items(struct pen *pen, uint32_t index)
{
    const struct throng_class *layout = pen_layout(pen, index);
    for (uint32_t i = 0; i < layout->bulk_count; i++) {
        const struct items *items = &pen->sequencer->actors[index].annex->bulk[i];
        uint8_t property = (uint8_t)(layout->bulk[i] - layout->properties);
        for (uint32_t cell = 0; cell < items->end; cell++)
            if (items->cells[cell])
                pen_item(pen, index, property, ITEM_SET, items->cells[cell]->bytes,
                         items->cells[cell]->size);
    }
}

static void put_values(struct pen *pen, uint32_t index)
{
    const struct tracked *actor = &pen->sequencer->actors[index];
    const struct throng_class *layout = pen_layout(pen, index);
    const uint8_t *base = layout->defaults;
    uint8_t room[MAX_CORE_BYTES];

    if (keeps_initial(actor, layout)) {
        const struct actor *shown = snapshot_actor(pen->snapshot, index);
        base = initial_state(actor, shown, room);
        pen_differences(pen, index, layout->defaults, base);
        put_shown_items(pen, index, bulk_of(shown), true);
        pen_mark(pen, OPERATION_FIX_INITIAL, index);
        take_back_initial_items(pen, index, bulk_of(shown));
    }
    pen_differences(pen, index, base, pen->source ? actor->state : tracked_shadow(actor, layout));
    if (pen->source)
        put_written_items(pen, index);
    else if (layout->bulk_count)
        put_shown_items(pen, index, bulk_of(snapshot_actor(pen->snapshot, index)), false);
}

/* A level's actor falls due whenever it is written, so what was written is what was shown. */
static void put_razes(struct pen *pen, uint32_t index)
{
    const struct property *destroyed = &pen_layout(pen, index)->properties[LEVEL_DESTROYED];
    const struct items *items = &pen->sequencer->actors[index].annex->bulk[destroyed->offset];
    for (uint32_t cell = 0; cell < items->end; cell++)
        if (items->cells[cell])
            pen_razes(pen, index, items->cells[cell]->bytes, 0);
}

static void put_standing(struct pen *pen, uint32_t index, const struct standing *standing)
{
    for (unsigned trait = 0; trait < TRAIT_COUNT; trait++)
        if (standing->traits[trait] && (!standing->is_subobject || trait == THRONG_TRAIT_CUSTOM))
            pen_trait(pen, index, (uint8_t)trait, standing->traits[trait]);
    for (uint32_t i = 0; i < standing->hidden_from_count; i++)
        pen_hide(pen, index, standing->hidden_from[i], true);
}

static void put_tenure(struct pen *pen, const struct tracked *actor)
{
    uint8_t *at = pen_open(pen, OPERATION_TENURE, actor->guid, 0);
    pen_close(pen, put_u8(put_u32(at, tracked_tenure(actor)), false));
}

void describe_state(struct pen *pen, uint32_t index)
{
    const struct standing *standing = pen->sequencer->standings->by_actor[index];
    if (tracked_is_level(&pen->sequencer->actors[index]))
        put_razes(pen, index);
    else
        put_values(pen, index);
    if (pen->source && tracked_tenure(&pen->sequencer->actors[index]))
        put_tenure(pen, &pen->sequencer->actors[index]);
    if (standing)
        put_standing(pen, index, standing);
    if (pen->source)
        pen_close(pen, marks_put(&pen->sequencer->marks, index, pen->sequencer->actors[index].guid,
                                 pen_name(pen, index),
                                 must_have(buffer_reserve(pen->out, MOST_MARK_BYTES))));
}

/* Clients ------------------------------------------------------------------------------------- */

/* A target that had no location has left a viewer that sees nothing, as is one that is not set. */
void describe_viewer(struct pen *pen, uint64_t client_id, const struct view *view, uint8_t viewer)
{
    const struct place *at = &view->eyes[viewer].point;
    if (view->kinds[viewer] == VIEW_ACTOR)
        pen_view_actor(pen, client_id, viewer, view->eyes[viewer].target);
    else if (view->kinds[viewer] == VIEW_POINT && place_is_located(at))
        pen_view_point(
            pen, client_id, viewer,
            (const double[]){at->x, at->y, at->z, isfinite(at->yaw) ? at->yaw * (180 / M_PI) : 0});
}

static void put_client(struct pen *pen, const struct client *client, uint32_t settings)
{
    const struct view *view =
        snapshot_view(pen->snapshot, (uint32_t)(client - pen->sequencer->views->clients));
    const uint64_t traits[CLIENT_TRAIT_COUNT] = {
        [THRONG_CLIENT_TRAIT_SPACE] = view->space,
        [THRONG_CLIENT_TRAIT_GROUPS] = view->groups,
        [THRONG_CLIENT_TRAIT_RATE] = view->rate_bytes_per_s,
    };
    FOR_EACH_BIT (which, settings) {
        uint8_t trait = (uint8_t)(which - THRONG_MAX_VIEWERS);
        if (which < THRONG_MAX_VIEWERS)
            describe_viewer(pen, client->id, view, (uint8_t)which);
        else if (traits[trait])
            pen_client_trait(pen, client->id, trait, traits[trait]);
    }
}

void describe_clients(struct pen *pen)
{
    const struct views *views = pen->sequencer->views;
    for (uint32_t index = 0; index < views->client_end; index++) {
        const struct client *client = &views->clients[index];
        if (!client->written || views_find(views, client->id) != index)
            continue;
        uint32_t settings = 0;
        for (unsigned which = 0; which < CLIENT_SETTINGS; which++)
            settings |= (uint32_t)(!pen->source || client->setters[which] == pen->source->number)
                        << which;
        put_client(pen, client, settings);
    }
}

void describe_viewers(struct pen *pen, uint32_t index)
{
    for (struct viewing at = {0}; views_next_viewing(pen->sequencer->views, index, &at);)
        put_client(pen, at.client, settings_of_viewer(at.client, at.viewer, SETTER_IN_TRANSIT));
}

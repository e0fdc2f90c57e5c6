#include "sdk/client/census.h"

#include "protocol/schema/nested.h"

struct census {
    struct scene *scene;
    struct throng_replica *replica;
    uint16_t property;
    bool failed;
};

static void add(void *context, uint64_t guid)
{
    struct census *census = context;
    census->failed |=
        !mentions_add(&census->replica->extras->mentions, &census->scene->replicas.references,
                      census->replica, census->property, guid);
}

static void drop(void *context, uint64_t guid)
{
    struct census *census = context;
    mentions_drop(&census->replica->extras->mentions, &census->scene->replicas.references,
                  census->property, guid);
}

static void visit_item(struct census *census, uint16_t number, const struct stored_item *item,
                       guid_visitor *visit)
{
    const struct property *property = &census->replica->cls->properties[number];
    census->property = number;
    if (item && property->has_actors)
        item_visit(property, item->bytes, THRONG_TYPE_ACTOR, visit, census);
}

/* Visits the core values in `state`, but not those that are the same in `unless`. */
static void visit_core(struct census *census, const uint8_t *state, const uint8_t *unless,
                       guid_visitor *visit)
{
    const struct throng_class *cls = census->replica->cls;
    for (census->property = 0; census->property < cls->property_count; census->property++) {
        const struct property *property = &cls->properties[census->property];
        if (has_nested_references(property) &&
            !property_equal(property, state + property->offset, unless + property->offset))
            property_visit(property, state + property->offset, THRONG_TYPE_ACTOR, visit, census);
    }
}

static void count_spawn(struct census *census)
{
    const struct throng_class *cls = census->replica->cls;
    visit_core(census, census->replica->state, cls->defaults, add);
    for (uint32_t i = 0; i < cls->property_count; i++) {
        if (!cls->properties[i].bulk || !cls->properties[i].has_actors)
            continue;
        const struct items *items = &replica_bulk(census->replica, &cls->properties[i])->items;
        for (uint32_t cell = 0; cell < items->end; cell++)
            visit_item(census, (uint16_t)i, items_at(items, cell), add);
    }
}

/* The new uses come first, so that a NetGUID that only moves within a property keeps its mention.
 */
static void count_update(struct census *census, const uint8_t *old_state)
{
    const struct edits *edits = &census->scene->journal.edits;
    const struct throng_replica *replica = census->replica;
    visit_core(census, replica->state, old_state, add);
    for (const struct edit *edit = NULL; (edit = edits_next(edits, replica, edit));)
        visit_item(census, edit->property, edit->placed, add);
    if (census->failed)
        return;
    visit_core(census, old_state, replica->state, drop);
    for (const struct edit *edit = NULL; (edit = edits_next(edits, replica, edit));)
        visit_item(census, edit->property, edit->displaced, drop);
}

bool census_take(struct scene *scene, const struct change *change)
{
    struct census census = {.scene = scene, .replica = change->replica};
    if (change->kind == CHANGE_SPAWN)
        count_spawn(&census);
    else
        count_update(&census, journal_past(&scene->journal, change).state);
    return !census.failed;
}

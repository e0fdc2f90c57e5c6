#include "sdk/client/report.h"

#include "protocol/bounds.h"
#include "sdk/client/showing.h"

/* Values -------------------------------------------------------------------------------------- */

static void report_properties(const struct scene *scene, struct throng_replica *replica,
                              const struct past *past, const uint16_t *numbers, size_t count)
{
    if (!count || !scene->callbacks.updated)
        return;
    replica->past = past;
    scene->callbacks.updated(scene->user, replica, numbers, count);
    replica->past = NULL;
}

static bool bulk_differs(const struct throng_replica *replica, const struct property *property)
{
    const struct bulk *bulk = replica_bulk(replica, property);
    return bulk->edited && !is_collection(property) &&
           !stored_items_equal(bulk->old, items_at(&bulk->items, 0));
}

/* A record may repeat what the replica held already, so only the values can tell. */
static inline size_t list_differences(const struct throng_replica *replica, const struct past *past,
                                      bool has_bulk, uint16_t numbers[MAX_PROPERTIES])
{
    unsigned gained_or_lost = replica->sections ^ past->sections;
    size_t count = 0;
    const struct property *property = replica->cls->properties;
    for (uint32_t i = 0, end = replica->cls->property_count; i < end; i++, property++) {
        numbers[count] = (uint16_t)i;
        if (has_bulk && property->bulk)
            count += bulk_differs(replica, property);
        else
            count += sections_have(gained_or_lost, property) ||
                     !property_equal(property, past->state + property->offset,
                                     replica->state + property->offset);
    }
    return count;
}

static void report_item(const struct scene *scene, struct throng_replica *replica, int number,
                        const struct stored_item *now, const struct stored_item *before)
{
    const struct property *property = &replica->cls->properties[number];
    if (!scene->callbacks.item_changed || !is_collection(property) ||
        stored_items_equal(now, before))
        return;
    struct throng_item item = item_load(property, now ? now : before);
    struct throng_item old = item_load(property, before ? before : now);
    enum throng_item_change change = !before ? THRONG_ITEM_ADDED
                                     : now   ? THRONG_ITEM_CHANGED
                                             : THRONG_ITEM_REMOVED;
    scene->callbacks.item_changed(scene->user, replica, number, change, now ? &item : NULL,
                                  before ? &old : NULL);
}

static void report_edits(const struct scene *scene, struct throng_replica *replica)
{
    for (const struct edit *at = NULL; (at = edits_next(&scene->journal.edits, replica, at));) {
        if (at->displaced != at->previous)
            report_item(scene, replica, at->property, NULL, at->displaced);
        if (at->placed)
            report_item(scene, replica, at->property, at->placed, at->previous);
    }
}

static inline void report_update(const struct scene *scene, const struct change *change)
{
    struct throng_replica *replica = change->replica;
    if (UNLIKELY(replica->proxy != change->old_proxy) && scene->callbacks.proxy_changed)
        scene->callbacks.proxy_changed(scene->user, replica, replica->proxy);

    struct past past = journal_past(&scene->journal, change);
    uint16_t numbers[MAX_PROPERTIES];
    if (UNLIKELY(replica->extras)) {
        report_properties(scene, replica, &past, numbers,
                          list_differences(replica, &past, true, numbers));
        report_edits(scene, replica);
    } else if (scene->callbacks.updated) {
        report_properties(scene, replica, &past, numbers,
                          list_differences(replica, &past, false, numbers));
    }
}

/* Bulk that came before its replica was shown is told as if it came just after. */
static void report_early_bulk(const struct scene *scene, struct throng_replica *replica)
{
    const struct throng_class *cls = replica->cls;
    uint16_t numbers[MAX_PROPERTIES];
    size_t count = 0;
    for (uint32_t i = 0; i < cls->property_count; i++) {
        const struct property *property = &cls->properties[i];
        if (!property->bulk || is_collection(property))
            continue;
        struct bulk *bulk = replica_bulk(replica, property);
        bulk->edited = bulk->items.count;
        bulk->old = NULL;
        if (bulk->edited)
            numbers[count++] = (uint16_t)i;
    }
    report_properties(scene, replica, &(struct past){replica->state, replica->sections}, numbers,
                      count);
    for (uint32_t i = 0; i < cls->property_count; i++) {
        if (!cls->properties[i].bulk)
            continue;
        struct bulk *bulk = replica_bulk(replica, &cls->properties[i]);
        bulk->edited = false;
        for (uint32_t cell = 0; cell < bulk->items.end; cell++)
            report_item(scene, replica, (int)i, items_at(&bulk->items, cell), NULL);
    }
}

/* Lives --------------------------------------------------------------------------------------- */

static void report_spawn(const struct scene *scene, struct throng_replica *replica)
{
    replica->showing = SHOWN;
    if (scene->callbacks.spawned)
        scene->callbacks.spawned(scene->user, replica);
    if (replica->cls->bulk_count)
        report_early_bulk(scene, replica);
}

void report_passing(struct scene *scene, struct throng_replica *replica)
{
    replica->showing = SHOWING;
    replicas_bind(&scene->replicas, replica);
    if (is_subobject(replica))
        replica->extras->outer.target =
            replicas_find_shown(&scene->replicas, replica->extras->origin.outer);
    scene->replicas.passing = replica;
    report_spawn(scene, replica);
    scene->replicas.passing = NULL;
}

void report_despawn(const struct scene *scene, struct throng_replica *replica)
{
    if (replica->showing == SHOWN && scene->callbacks.despawned)
        scene->callbacks.despawned(scene->user, replica, replica->end_reason);
}

static void report_temporary(struct scene *scene, struct throng_replica *ghost)
{
    struct throng_replica *spare = ghost->extras->spare;
    ghost->extras->spare = NULL;
    ghost->showing = UNSEEN;
    replica_copy_core(spare, ghost);
    spare->end_reason = THRONG_DESPAWN_TORN_OFF;
    report_passing(scene, spare);
    report_despawn(scene, spare);
    replica_retire(spare, &scene->replicas.kept);
}

/* A subobject that was opened ahead of its actor has another change, further on. */
static void report_arrival(struct scene *scene, struct throng_replica *replica)
{
    if (replica->showing == UNSEEN || replica->showing == SHOWN ||
        (is_subobject(replica) && replica->extras->outer.target->showing != SHOWN))
        return;
    if (replica->showing == SHOWING)
        report_spawn(scene, replica);
    else
        report_temporary(scene, replica);
}

static void report_change(struct scene *scene, const struct change *change)
{
    struct throng_replica *replica = change->replica;
    replica->in_journal = false;
    if (LIKELY(change->kind == CHANGE_UPDATE && replica->showing == SHOWN))
        report_update(scene, change);
    else if (change->kind == CHANGE_DESPAWN)
        report_despawn(scene, replica);
    else if (is_level_actor(replica))
        levels_report(scene, replica, change->kind == CHANGE_UPDATE);
    else if (change->kind == CHANGE_SPAWN)
        report_arrival(scene, replica);
}

/* So a subobject ends before its actor does, in whatever order they were closed. */
static bool goes_first(const struct change *change)
{
    return is_subobject(change->replica) && change->kind != CHANGE_SPAWN;
}

static void report_changes(struct scene *scene)
{
    const struct journal *journal = &scene->journal;
    size_t count = journal_count(journal);
    for (size_t i = 0; i < count; i++)
        if (goes_first(journal_at(journal, i)))
            report_change(scene, journal_at(journal, i));
    for (size_t i = 0; i < count; i++)
        if (!goes_first(journal_at(journal, i)))
            report_change(scene, journal_at(journal, i));
}

/* The usual payload, which needs none of the above. */
static void report_plain_updates(const struct scene *scene)
{
    for (size_t i = 0, count = journal_count(&scene->journal); i < count; i++) {
        const struct change *change = journal_at(&scene->journal, i);
        change->replica->in_journal = false;
        if (LIKELY(change->replica->showing == SHOWN))
            report_update(scene, change);
    }
}

static void report_assets(struct scene *scene)
{
    for (; scene->assets_named < scene->assets.count; scene->assets_named++) {
        const char *path = scene->assets.paths[scene->assets_named];
        if (scene->callbacks.asset_named)
            scene->callbacks.asset_named(scene->user, asset_guid(path, strlen(path)), path);
    }
}

bool report_all(struct scene *scene)
{
    report_assets(scene);
    stages_report_entry(&scene->stages, &scene->callbacks, scene->user);
    showing_settle(scene);
    bool eventful = scene->journal.eventful;
    if (eventful)
        report_changes(scene);
    else
        report_plain_updates(scene);
    journal_finish(&scene->journal, &scene->replicas);
    bool kept = calls_run(scene, eventful);
    references_report(&scene->replicas.references, &scene->callbacks, scene->user);
    stages_report_sync(&scene->stages, &scene->callbacks, scene->user);
    return kept;
}

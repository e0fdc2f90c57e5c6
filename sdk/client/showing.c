#include "sdk/client/showing.h"

#include "sdk/client/census.h"

/* Preparing ----------------------------------------------------------------------------------- */

/* The game may keep what it was shown, so a copy takes over the slot until that is closed too. */
static bool hide_subobjects(struct scene *scene, const struct throng_replica *outer)
{
    struct replicas *replicas = &scene->replicas;
    uint8_t reason =
        outer->end_reason == THRONG_DESPAWN_STALE ? THRONG_DESPAWN_IRRELEVANT : outer->end_reason;
    struct throng_replica *next = replicas_next_subobject(replicas, outer->guid, NULL);
    while (next) {
        struct throng_replica *subobject = next;
        next = replicas_next_subobject(replicas, outer->guid, subobject);
        if (subobject->showing != SHOWN)
            continue;
        struct throng_replica *copy = replica_clone(subobject);
        if (!copy || !journal_despawn(&scene->journal, replicas, subobject, reason) ||
            !journal_spawn(&scene->journal, replicas, copy)) {
            replica_free(copy);
            return false;
        }
    }
    return true;
}

static bool prepare_change(struct scene *scene, struct change change)
{
    struct throng_replica *replica = change.replica;
    if (change.kind == CHANGE_DESPAWN)
        return replica->showing != SHOWN || hide_subobjects(scene, replica);
    if (!replica->extras)
        return true;
    if (!replica->cls->spec.temporary)
        return census_take(scene, &change);
    if (change.kind == CHANGE_UPDATE)
        return true;
    replica->extras->spare = replica_clone(replica);
    return replica->extras->spare;
}

bool showing_prepare(struct scene *scene)
{
    struct journal *journal = &scene->journal;
    for (size_t i = 0; journal->eventful && i < journal_count(journal); i++)
        if (!prepare_change(scene, *journal_at(journal, i)))
            return false;
    size_t unseen = scene->replicas.slot_by_guid.count - scene->replicas.shown_count;
    return !unseen || journal_reserve(journal, unseen);
}

/* Settling ------------------------------------------------------------------------------------ */

static void ask_for_classes(struct scene *scene)
{
    for (size_t i = 0; i < journal_count(&scene->journal); i++) {
        const struct throng_replica *replica = journal_at(&scene->journal, i)->replica;
        enum readiness *readiness = catalog_readiness(&scene->catalog, replica->class_index);
        if (*readiness != CLASS_UNASKED || is_level_actor(replica))
            continue;
        *readiness = CLASS_LOADING;
        if (!scene->callbacks.class_needed ||
            scene->callbacks.class_needed(scene->user, replica->cls))
            *readiness = CLASS_READY;
    }
}

static bool has_class(const struct scene *scene, const struct throng_replica *replica)
{
    return *catalog_readiness(&scene->catalog, replica->class_index) == CLASS_READY;
}

static bool may_have_subobjects(const struct throng_replica *replica)
{
    return replica && !is_subobject(replica) && !is_level_actor(replica) &&
           !replica->cls->spec.temporary;
}

/* False if it was shown already, or cannot be yet. */
static bool show(struct scene *scene, struct throng_replica *replica)
{
    struct replicas *replicas = &scene->replicas;
    if (replica->showing != UNSEEN || !has_class(scene, replica) || is_level_actor(replica) ||
        !replicas_hold(replicas, replica))
        return false;
    if (is_subobject(replica)) {
        struct throng_replica *outer = replicas_find_shown(replicas, replica->extras->origin.outer);
        if (!may_have_subobjects(outer))
            return false;
        replica->extras->outer.target = outer;
    }
    if (!replica->cls->spec.temporary) {
        replica->showing = SHOWING;
        replicas->shown_count++;
    } else if (replica->extras->spare) {
        replica->showing = SHOWING_BRIEFLY;
    }
    return replica->showing != UNSEEN;
}

static void review_all(struct scene *scene)
{
    scene->review_due = false;
    catalog_promote(&scene->catalog);
    for (uint32_t slot = 0; slot < scene->replicas.slot_count; slot++) {
        struct throng_replica *replica = scene->replicas.slots[slot].replica;
        if (replica &&
            (is_level_actor(replica) || (!is_subobject(replica) && show(scene, replica))))
            journal_reveal(&scene->journal, replica);
    }
    for (uint32_t slot = 0; slot < scene->replicas.slot_count; slot++) {
        struct throng_replica *replica = scene->replicas.slots[slot].replica;
        if (replica && is_subobject(replica) && show(scene, replica))
            journal_reveal(&scene->journal, replica);
    }
    scene->journal.eventful = true;
}

static void show_spawns(struct scene *scene)
{
    for (size_t i = 0, count = journal_count(&scene->journal); i < count; i++) {
        const struct change *change = journal_at(&scene->journal, i);
        if (change->kind != CHANGE_SPAWN || !show(scene, change->replica))
            continue;
        uint64_t outer = change->replica->guid;
        for (struct throng_replica *at = NULL;
             (at = replicas_next_subobject(&scene->replicas, outer, at));)
            if (show(scene, at))
                journal_reveal(&scene->journal, at);
    }
}

/* Values come first, so that no reference moves by way of an actor that it has ceased to name. */
static void resolve_references(const struct journal *journal, struct replicas *replicas)
{
    for (size_t i = 0; i < journal_count(journal); i++)
        replicas_bind(replicas, journal_at(journal, i)->replica);
    for (size_t i = 0; journal->eventful && i < journal_count(journal); i++) {
        const struct change *change = journal_at(journal, i);
        if (change->kind != CHANGE_UPDATE)
            references_aim_all(&replicas->references, change->replica->guid,
                               replicas_find_shown(replicas, change->replica->guid));
    }
}

void showing_settle(struct scene *scene)
{
    if (scene->journal.eventful) {
        ask_for_classes(scene);
        show_spawns(scene);
    }
    if (UNLIKELY(scene->review_due))
        review_all(scene);
    if (scene->replicas.references.chain_count)
        resolve_references(&scene->journal, &scene->replicas);
}

/* A subobject's calls do not wait for an actor that may never come. */
bool showing_may_pass(const struct scene *scene, const struct throng_replica *ended)
{
    const struct throng_replica *outer =
        is_subobject(ended) ? replicas_find(&scene->replicas, ended->extras->origin.outer) : NULL;
    return has_class(scene, ended) && (!may_have_subobjects(outer) || outer->showing == SHOWN);
}

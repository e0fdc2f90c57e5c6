#include "control/daemon/class_merge.h"

#include "control/world/queries.h"
#include "protocol/base/error.h"
#include "protocol/schema/definition.h"

enum finding {
    FOUND_SAME,
    FOUND_NEW,
    FOUND_CHANGED,
};

static void leave(struct class_merge *merge, const struct throng_class *cls, const char *why)
{
    changes_add_class(merge->changes, CHANGE_NEEDS_RESTART, cls->spec.path, why);
}

/* A simulation may leave out a setting that the world's class has. A schema would change it so. */
static enum finding compare(struct class_merge *merge, const struct throng_class *cls)
{
    const struct throng_class *known;
    uint32_t index = 0;
    while ((known = world_class_at(merge->world, index)) &&
           strcmp(known->spec.path, cls->spec.path) != 0)
        index++;
    if (!known)
        return FOUND_NEW;

    struct throng_error difference;
    merge->is_named[index] = true;
    if (!definition_agrees(known, cls, &difference))
        leave(merge, cls, difference.message);
    else if (!definition_agrees(cls, known, NULL))
        leave(merge, cls, "the class in use has a setting that the schema does not give");
    else
        return FOUND_SAME;
    return FOUND_CHANGED;
}

bool class_merge_compare(struct class_merge *merge, const bool of_schema[MAX_CLASSES])
{
    if (merge->compared < merge->schema->class_count) {
        enum finding finding = compare(merge, merge->schema->classes[merge->compared]);
        merge->findings[merge->compared++] = finding;
        merge->new_count += finding == FOUND_NEW;
        return true;
    }
    const struct throng_class *known = world_class_at(merge->world, merge->surveyed);
    if (!known)
        return false;
    if (of_schema[merge->surveyed] && !merge->is_named[merge->surveyed])
        leave(merge, known, "the schema no longer has this class");
    merge->surveyed++;
    return true;
}

bool class_merge_fits(const struct class_merge *merge, struct throng_error *error)
{
    uint32_t known = world_status(merge->world).classes;
    return known + merge->new_count <= MAX_CLASSES ||
           FAIL(error, THRONG_LIMIT, "a world has at most %d classes: it has %u, and %u are new",
                MAX_CLASSES, known, merge->new_count);
}

/* It has inherited the changes, and so would not begin as its ancestor in the world does. */
static bool extends_a_changed_class(const struct class_merge *merge, const struct throng_class *cls)
{
    for (uint32_t i = 0; cls->ancestor_count && i < merge->schema->class_count; i++)
        for (uint32_t k = 0; merge->findings[i] == FOUND_CHANGED && k < cls->ancestor_count; k++)
            if (strcmp(cls->ancestors[k], merge->schema->classes[i]->spec.path) == 0)
                return true;
    return false;
}

/* It fails only if a simulation has declared classes since they were compared. */
static void add(struct class_merge *merge, struct throng_class **place)
{
    struct throng_error error;
    char path[sizeof error.message];
    snprintf(path, sizeof path, "%s", (*place)->spec.path);
    uint32_t index = world_status(merge->world).classes;
    bool is_added = world_add_class(merge->world, *place, &error);
    *place = NULL;
    if (world_class_at(merge->world, index))
        merge->is_named[index] = true;
    changes_add_class(merge->changes, is_added ? CHANGE_APPLIED : CHANGE_NEEDS_RESTART, path,
                      is_added ? "a new class" : error.message);
}

bool class_merge_add(struct class_merge *merge, bool is_trial)
{
    if (merge->added == merge->schema->class_count)
        return false;
    struct throng_class **place = &merge->schema->classes[merge->added];
    if (merge->findings[merge->added++] != FOUND_NEW)
        return true;
    if (merge->has_other_units)
        leave(merge, *place, "a new class, in other units than the world's");
    else if (extends_a_changed_class(merge, *place))
        leave(merge, *place, "a new class that extends a changed one");
    else if (is_trial)
        changes_add_class(merge->changes, CHANGE_APPLIED, (*place)->spec.path, "a new class");
    else
        add(merge, place);
    return true;
}

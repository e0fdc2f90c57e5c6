/*
 * Holds a schema against the world's classes, and adds the new ones. A class in the world never
 * changes or goes. It works in steps of one class, since there may be thousands.
 */
#pragma once

#include "control/daemon/changes.h"
#include "control/daemon/schema.h"
#include "control/world/classes.h"

/* The caller sets the first four, and zeroes the rest. */
struct class_merge {
    struct world *world;
    struct schema *schema;
    struct changes *changes;
    bool has_other_units; /* than the world's, so that no class of it fits */

    uint32_t compared, surveyed, added; /* how far each kind of step has come */
    uint32_t new_count;
    uint8_t findings[MAX_CLASSES]; /* by the schema's order */
    bool is_named[MAX_CLASSES];    /* by the world's: the schema has it */
};

/*
 * One step that changes nothing, or false when all are done. `of_schema` says, by the world's
 * order, which classes an earlier schema had.
 */
bool class_merge_compare(struct class_merge *merge, const bool of_schema[MAX_CLASSES]);

/* Then: whether the world has room for the new ones. */
bool class_merge_fits(const struct class_merge *merge, struct throng_error *error);

/* Then one step that adds a class, or only reports it in a trial. False when all are done. */
bool class_merge_add(struct class_merge *merge, bool is_trial);

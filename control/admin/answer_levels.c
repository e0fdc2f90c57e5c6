/* Adding a level as a simulation would, and removing one. */
#include <inttypes.h>

#include "control/admin/answer.h"
#include "control/admin/edit.h"
#include "control/admin/json.h"
#include "control/admin/level_json.h"

static void put_space(struct edit *edit, uint64_t actor, uint32_t space)
{
    if (!space)
        return;
    edit_begin(edit, OPERATION_SET_TRAIT, actor);
    edit_put_u8(edit, THRONG_TRAIT_SPACE);
    edit_put_u64(edit, space);
}

static bool put_placement(struct edit *edit, uint64_t level_actor, uint32_t number,
                          const struct throng_placement *placement, uint32_t space,
                          struct throng_error *error)
{
    const struct throng_class *cls =
        answer_find_class(edit->appliance->world, placement->class_path, error);
    if (!cls)
        return false;
    struct subject subject = {.actor = edit_begin_spawn(edit, OPERATION_PLACE), .cls = cls};
    edit_put_class(edit, cls);
    edit_put_u64(edit, level_actor);
    edit_put_u32(edit, number);
    put_space(edit, subject.actor, space);
    for (uint32_t i = 0; i < placement->value_count; i++) {
        const struct throng_named_value *named = &placement->values[i];
        int property = throng_class_find_property(cls, named->name);
        if (!edit_write(edit, &subject, &cls->properties[property], &named->value, error))
            return false;
    }
    return true;
}

static bool put_level(struct edit *edit, const struct throng_level *level, uint32_t space,
                      struct throng_error *error)
{
    const struct throng_level_spec *spec = &level->spec;
    if (world_find_level(edit->appliance->world, level->key, space))
        return FAIL(error, THRONG_CONFLICT, "space %" PRIu32 " has level %s already", space,
                    spec->name);
    uint64_t actor = edit_begin_spawn(edit, OPERATION_LEVEL);
    edit_put_u64(edit, level->key);
    edit_put_u64(edit, level->hash);
    put_space(edit, actor, space);
    for (uint32_t i = 0; i < spec->placement_count; i++)
        if (!put_placement(edit, actor, i, &spec->placements[i], space, error))
            return FAIL_WITHIN(error, "level %s: placement %s", spec->name,
                               spec->placements[i].path);
    return true;
}

/* The first spawn is the level's own. */
static json_t *list_placements(const struct throng_level *level, const struct receipt *receipt)
{
    json_t *guids = json_object();
    for (uint32_t i = 0; i < level->spec.placement_count; i++)
        json_object_set_new(guids, level->spec.placements[i].path,
                            exact_uint(receipt->spawned[i + 1].guid));
    return guids;
}

json_t *answer_level_add(struct appliance *appliance, const struct request *request,
                         struct throng_error *error)
{
    struct throng_level *level =
        level_from_json(json_object_get(request->given, "level"),
                        &(struct class_finder){answer_find_class, appliance->world}, error);
    if (!level)
        return NULL;
    struct edit edit = {.appliance = appliance};
    json_t *result = put_level(&edit, level, request->space, error)
                         ? edit_finish(&edit, "guid", 0, error)
                         : edit_abandon(&edit);
    if (result)
        json_object_set_new(result, "placements", list_placements(level, &edit.receipt));
    level_destroy(level);
    return result;
}

json_t *answer_level_remove(struct appliance *appliance, const struct request *request,
                            struct throng_error *error)
{
    uint64_t actor =
        world_find_level(appliance->world, throng_asset_guid(request->level_name), request->space);
    if (!actor) {
        error_set(error, THRONG_NOT_FOUND, "space %" PRIu32 " has no level %s", request->space,
                  request->level_name);
        return NULL;
    }
    struct edit edit = {.appliance = appliance};
    edit_begin(&edit, OPERATION_DESTROY, actor);
    return edit_finish(&edit, "guid", actor, error);
}

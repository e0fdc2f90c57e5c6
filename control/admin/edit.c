#include "control/admin/edit.h"

#include <inttypes.h>

#include "control/admin/answer.h"
#include "control/admin/json.h"
#include "protocol/schema/nested.h"
#include "protocol/schema/value.h"

void edit_put(struct edit *edit, const void *data, size_t size)
{
    edit->out_of_memory |= !buffer_append(&edit->operations, data, size);
}

void edit_begin(struct edit *edit, enum feed_operation operation, uint64_t subject)
{
    edit_put_u8(edit, operation);
    edit_put_u64(edit, subject);
}

uint64_t edit_begin_spawn(struct edit *edit, enum feed_operation operation)
{
    uint64_t handle = handle_make(edit->spawn_count++, 1);
    edit_begin(edit, operation, handle);
    return handle;
}

/* NULL after the last. */
static const struct throng_class *class_at(const struct edit *edit, size_t number)
{
    const void **classes = (const void **)edit->classes.data;
    return number < edit->classes.size / sizeof *classes ? classes[number] : NULL;
}

void edit_put_class(struct edit *edit, const struct throng_class *cls)
{
    uint16_t number = 0;
    while (class_at(edit, number) && class_at(edit, number) != cls)
        number++;
    if (!class_at(edit, number))
        edit->out_of_memory |= !buffer_append(&edit->classes, &cls, sizeof(void *));
    edit_put_u16(edit, number);
}

/* Stored forms -------------------------------------------------------------------------------- */

struct visit {
    struct edit *edit;
    struct throng_error *error;
    bool good;
};

static bool note_asset(void *context, uint64_t guid, const char *path, size_t size)
{
    struct visit *visit = context;
    const char *known = world_asset_path(visit->edit->appliance->world, guid);
    if (!guid || (known && strlen(known) == size && memcmp(known, path, size) == 0))
        return true;
    return assets_add(&visit->edit->assets, path, size, MAX_ASSETS, visit->error);
}

/* A simulation may refer to an actor that is gone, but from a person it is a slip. */
static void check_reference(void *context, uint64_t guid)
{
    struct visit *visit = context;
    visit->good = visit->good && answer_find_actor(visit->edit->appliance->world, guid,
                                                   &(struct actor_info){0}, visit->error);
}

bool edit_store(struct edit *edit, const struct property *property,
                const struct throng_value *value, struct buffer *out, struct throng_error *error)
{
    uint8_t *stored = buffer_reserve(out, property->size);
    if (!stored)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    if (!value_store(property, value, stored, error))
        return false;
    buffer_advance(out, stored + property_size(property, stored));

    struct visit visit = {edit, error, true};
    property_visit(property, stored, THRONG_TYPE_ACTOR, check_reference, &visit);
    return (visit.good && value_visit_assets(property, value, note_asset, &visit)) ||
           FAIL_WITHIN(error, "%s", property->spec->name);
}

/* Ending -------------------------------------------------------------------------------------- */

/* The world would spawn as many as fit, and a command does all or nothing. */
static bool check_room(const struct edit *edit, struct throng_error *error)
{
    const struct world *world = edit->appliance->world;
    uint32_t most = world_config(world)->capacity.actors;
    if (edit->out_of_memory)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    return world_status(world).actors + edit->spawn_count <= most ||
           FAIL(error, THRONG_LIMIT, "the world is full: max_actors is %" PRIu32, most);
}

static bool commit(struct edit *edit, struct source *source, struct throng_error *error)
{
    struct world *world = edit->appliance->world;
    for (uint32_t i = 0; class_at(edit, i); i++)
        if (!world_declare(world, source, i, class_at(edit, i), error))
            return false;
    for (uint32_t i = 0; i < edit->assets.count; i++)
        if (!world_add_asset(world, edit->assets.paths[i], strlen(edit->assets.paths[i]), error))
            return false;
    return world_commit(world, source, edit->operations.data, edit->operations.size,
                        edit->appliance->now().us, &edit->receipt, error);
}

json_t *edit_finish(struct edit *edit, const char *id_name, uint64_t id, struct throng_error *error)
{
    struct world *world = edit->appliance->world;
    struct source *source = world_attach(world, &(struct source_events){0});
    bool done = check_room(edit, error) && commit(edit, source, error);
    world_detach(world, source);
    edit_abandon(edit);
    if (!done)
        return NULL;
    if (edit->spawn_count)
        id = edit->receipt.spawned->guid;
    return json_pack("{so so}", id_name, exact_uint(id), "frame", exact_uint(edit->receipt.frame));
}

json_t *edit_abandon(struct edit *edit)
{
    buffer_free(&edit->operations);
    buffer_free(&edit->classes);
    assets_free(&edit->assets);
    arena_free(&edit->arena);
    return NULL;
}

#include "control/admin/edit.h"

#include <inttypes.h>

#include "control/admin/answer.h"
#include "control/admin/json.h"
#include "control/admin/values.h"

json_t *edit_commit(struct appliance *appliance, const struct throng_class *cls,
                    struct reader operations, const char *id_name, uint64_t id,
                    struct throng_error *error)
{
    struct world *world = appliance->world;
    struct source *source = world_attach(world, &(struct source_events){0});
    struct receipt receipt;
    bool done = (!cls || world_declare(world, source, CLASS_NUMBER, cls, error)) &&
                world_commit(world, source, operations.at, reader_left(&operations),
                             appliance->now().us, &receipt, error);
    if (done && receipt.spawned_count) {
        id = receipt.spawned->guid;
        done = id || FAIL(error, THRONG_LIMIT, "the world is full: max_actors is %" PRIu32,
                          world_config(world)->capacity.actors);
    }
    world_detach(world, source);
    if (!done)
        return NULL;
    return json_pack("{so so}", id_name, exact_uint(id), "frame", exact_uint(receipt.frame));
}

bool edit_store_text(const struct world *world, const struct property *property, const char *text,
                     uint8_t *stored, struct throng_error *error)
{
    if (!value_store_text(property, text, stored, error))
        return false;
    /* A simulation may refer to an actor that is gone, but from a person it is a slip. */
    uint64_t target = property->reference ? load_uint(stored, sizeof target) : 0;
    return !target || answer_find_actor(world, target, &(struct actor_info){0}, error) ||
           FAIL_WITHIN(error, "%s", property->spec->name);
}

/* The commands that change actors and clients. */
#include "control/admin/answer.h"
#include "control/admin/edit.h"
#include "control/admin/links.h"
#include "protocol/feed.h"

enum {
    /* Every property and every trait, and room to spare for the operations around them. */
    MAX_EDIT_BYTES = MAX_CORE_BYTES + MAX_PROPERTIES + TRAIT_COUNT * (1 + 8 + 1 + 8) + 64,
};

struct edit {
    const struct throng_class *cls; /* NULL if no operation names one */
    uint8_t *end;
    uint8_t operations[MAX_EDIT_BYTES];
};

static json_t *commit(struct appliance *appliance, const struct edit *edit, const char *id_name,
                      uint64_t id, struct throng_error *error)
{
    struct reader operations = reader_of(edit->operations, edit->end - edit->operations);
    return edit_commit(appliance, edit->cls, operations, id_name, id, error);
}

static const struct throng_class *find_class(const struct world *world, const char *path,
                                             struct throng_error *error)
{
    const struct throng_class *cls = world_find_class(world, path);
    if (cls)
        return cls;
    struct guess guess = {.word = path};
    for (uint32_t i = 0; (cls = world_class_at(world, i)); i++)
        guess_offer(&guess, cls->spec.path);
    guess_fail(&guess, "class", error);
    return NULL;
}

static bool put_property(const struct world *world, struct edit *edit, const char *name,
                         const char *text, struct throng_error *error)
{
    const struct throng_class *cls = edit->cls;
    int number = throng_class_find_property(cls, name);
    if (number < 0) {
        struct guess guess = {.word = name};
        for (uint32_t i = 0; i < cls->property_count; i++)
            guess_offer(&guess, cls->spec.properties[i].name);
        guess_fail(&guess, "property", error);
        return FAIL_WITHIN(error, "class %s", cls->spec.path);
    }

    const struct property *property = &cls->properties[number];
    uint8_t *stored = put_u8(edit->end, (uint8_t)number);
    if (!edit_store_text(world, property, text, stored, error))
        return false;
    edit->end = stored + property_size(property, stored);
    return true;
}

static bool put_write(const struct world *world, struct edit *edit, uint64_t actor,
                      const struct request *request, struct throng_error *error)
{
    json_t *properties = json_object_get(request->given, "properties"), *text;
    const char *name;
    if (!json_object_size(properties))
        return true;
    edit->end = put_u64(put_u8(edit->end, OPERATION_WRITE), actor);
    edit->end = put_u16(put_u16(edit->end, CLASS_NUMBER), (uint16_t)json_object_size(properties));
    json_object_foreach (properties, name, text)
        if (!put_property(world, edit, name, json_string_value(text), error))
            return false;
    return true;
}

/* `subject` is an actor or a client id, as `operation` takes. */
static bool put_traits(const struct world *world, struct edit *edit, enum feed_operation operation,
                       uint64_t subject, const struct request *request, struct throng_error *error)
{
    const struct command *command = &commands[request->id];
    for (unsigned trait = 0; trait < command->trait_count; trait++) {
        if (!request_has_trait(request, trait))
            continue;
        uint64_t bits = request->traits[trait];
        if (bits && command->traits[trait].kind == THRONG_KIND_ACTOR &&
            !link_check(world, subject, trait, bits, error))
            return false;
        edit->end = put_u64(put_u8(edit->end, operation), subject);
        edit->end = put_u64(put_u8(edit->end, (uint8_t)trait), bits);
    }
    return true;
}

json_t *answer_actor_spawn(struct appliance *appliance, const struct request *request,
                           struct throng_error *error)
{
    struct edit edit = {.cls = find_class(appliance->world, request->class_path, error)};
    if (!edit.cls)
        return NULL;
    uint64_t handle = handle_make(0, 1);
    edit.end = put_u64(put_u8(edit.operations, OPERATION_SPAWN), handle);
    edit.end = put_u64(put_u16(edit.end, CLASS_NUMBER), request->owner);
    if (!put_write(appliance->world, &edit, handle, request, error) ||
        !put_traits(appliance->world, &edit, OPERATION_SET_TRAIT, handle, request, error))
        return NULL;
    return commit(appliance, &edit, "guid", 0, error);
}

json_t *answer_actor_set(struct appliance *appliance, const struct request *request,
                         struct throng_error *error)
{
    struct actor_info actor;
    if (!answer_find_actor(appliance->world, request->guid, &actor, error))
        return NULL;
    struct edit edit = {.cls = actor.cls, .end = edit.operations};
    if (request_has(request, "owner")) {
        edit.end = put_u64(put_u8(edit.end, OPERATION_SET_OWNER), request->guid);
        edit.end = put_u64(edit.end, request->owner);
    }
    if (!put_write(appliance->world, &edit, request->guid, request, error) ||
        !put_traits(appliance->world, &edit, OPERATION_SET_TRAIT, request->guid, request, error))
        return NULL;
    if (request->force || request->sleep) {
        edit.end = put_u8(edit.end, request->sleep ? OPERATION_SLEEP : OPERATION_FORCE_UPDATE);
        edit.end = put_u64(edit.end, request->guid);
    }
    return commit(appliance, &edit, "guid", request->guid, error);
}

json_t *answer_actor_hide(struct appliance *appliance, const struct request *request,
                          struct throng_error *error)
{
    if (!answer_find_actor(appliance->world, request->guid, &(struct actor_info){0}, error))
        return NULL;
    struct edit edit = {0};
    edit.end = put_u64(put_u8(edit.operations, OPERATION_HIDE), request->guid);
    edit.end = put_u8(put_u64(edit.end, request->client_id), request->id == COMMAND_ACTOR_HIDE);
    return commit(appliance, &edit, "guid", request->guid, error);
}

json_t *answer_actor_destroy(struct appliance *appliance, const struct request *request,
                             struct throng_error *error)
{
    if (!answer_find_actor(appliance->world, request->guid, &(struct actor_info){0}, error))
        return NULL;
    struct edit edit = {0};
    edit.end = put_u64(put_u8(edit.operations, OPERATION_DESTROY), request->guid);
    return commit(appliance, &edit, "guid", request->guid, error);
}

json_t *answer_client_set(struct appliance *appliance, const struct request *request,
                          struct throng_error *error)
{
    struct edit edit = {.end = edit.operations};
    if (!put_traits(appliance->world, &edit, OPERATION_SET_CLIENT_TRAIT, request->client_id,
                    request, error))
        return NULL;
    return commit(appliance, &edit, "client_id", request->client_id, error);
}

json_t *answer_client_view(struct appliance *appliance, const struct request *request,
                           struct throng_error *error)
{
    if (request->guid &&
        !answer_find_actor(appliance->world, request->guid, &(struct actor_info){0}, error))
        return NULL;
    struct edit edit = {0};
    bool from_actor = request_has(request, "actor");
    edit.end = put_u8(edit.operations, from_actor ? OPERATION_VIEW_ACTOR : OPERATION_VIEW_POINT);
    edit.end = put_u8(put_u64(edit.end, request->client_id), (uint8_t)request->viewer);
    if (from_actor) {
        edit.end = put_u64(edit.end, request->guid);
    } else {
        edit.end = put_bytes(edit.end, request->at, sizeof request->at);
        edit.end = put_f64(edit.end, request->yaw_degrees);
    }
    return commit(appliance, &edit, "client_id", request->client_id, error);
}

/* The simulation's half of a generated header: its classes, and binding their structs. */
#include <throng/typed.h>

#include "protocol/base/arena.h"
#include "protocol/base/error.h"
#include "protocol/model/unpack.h"
#include "sdk/server/binding/binding.h"
#include "sdk/server/server.h"

/* Fields as members --------------------------------------------------------------------------- */

static enum throng_c_type c_type_of(const struct throng_field *field)
{
    enum throng_kind kind = type_kind(field->type);
    if (kind_reals(kind))
        return field->size == kind_reals(kind) * sizeof(float) ? THRONG_C_FLOAT : THRONG_C_DOUBLE;
    switch (kind) {
    case THRONG_KIND_BOOL:
        return THRONG_C_BOOL;
    case THRONG_KIND_STRING:
    case THRONG_KIND_BYTES:
    case THRONG_KIND_ASSET:
        return THRONG_C_CHARS;
    case THRONG_KIND_LIST:
        return field->fields ? THRONG_C_STRUCT : THRONG_C_ARRAY;
    default:
        /* A compiler may give an enum one unsigned byte. */
        return kind == THRONG_KIND_INT && !field->values ? THRONG_C_INT : THRONG_C_UINT;
    }
}

/* For `count` fields from `field` on. A member's offset counts from `base` in the holder. */
/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
static const struct throng_member *make_members(const struct throng_field *field, size_t count,
                                                size_t base, struct allocation **arena,
                                                struct throng_error *error)
{
    struct throng_member *members = arena_copy(arena, NULL, 2 * count * sizeof *members, error);
    for (size_t i = 0; members && i < count; i++, field = field_after(field)) {
        struct throng_member *member = &members[i], *length = &members[count + i];
        *member = (struct throng_member){field->name, c_type_of(field), field->offset - base,
                                         .size = field->size};
        if (field->capacity) {
            *length = (struct throng_member){NULL, THRONG_C_UINT, field->length_offset - base,
                                             .size = sizeof(uint32_t)};
            member->length = length;
        }
        if (type_kind(field->type) != THRONG_KIND_LIST)
            continue;
        member->part_count = field->fields ? fields_count(field->fields) : 1;
        member->parts = make_members(field->fields ?: field_element(field), member->part_count,
                                     field->fields ? 0 : field->offset, arena, error);
        if (!member->parts)
            return NULL;
    }
    return members;
}

/* Binding ------------------------------------------------------------------------------------- */

static const struct throng_binding *make_binding(struct throng_server *server,
                                                 const struct throng_model *model)
{
    const struct throng_class *cls = throng_server_find_class(server, model->path);
    if (!cls) {
        if (throng_server_state(server) != THRONG_SERVER_CONNECTING)
            error_set(&server->error, THRONG_NOT_FOUND,
                      "the appliance has no class %.120s: give throngd the header's schema",
                      model->path);
        return NULL;
    }
    struct allocation *arena;
    if (throng_model_check(model, cls, &server->error) != THRONG_OK ||
        !arena_start(&arena, cls->allocator, &server->error))
        return NULL;
    size_t count = fields_count(model->fields);
    const struct throng_member *members =
        make_members(model->fields, count, 0, &arena, &server->error);
    bool added = members && throng_server_add_binding(server, cls, members, count);
    arena_free(&arena);
    if (!added)
        return NULL;
    server->bonds.bindings->model_digest = model->digest;
    return server->bonds.bindings;
}

/* By digest: each translation unit has its own copy of a model, and a library may be unloaded. */
static const struct throng_binding *binding_of(struct throng_server *server,
                                               const struct throng_model *model)
{
    if (!server || !fit_version(model, &server->error))
        return NULL;
    const struct throng_binding *binding = server->bonds.bindings;
    while (binding && binding->model_digest != model->digest)
        binding = binding->next;
    return binding ?: make_binding(server, model);
}

const struct throng_class *throng_server_typed_class(struct throng_server *server,
                                                     const struct throng_model *model)
{
    const struct throng_binding *binding = binding_of(server, model);
    return binding ? binding->cls : NULL;
}

enum throng_status throng_server_typed_bind(struct throng_server *server,
                                            const struct throng_model *model, throng_actor actor,
                                            void *object)
{
    if (!server)
        return THRONG_INVALID;
    const struct throng_binding *binding = binding_of(server, model);
    if (!binding || throng_server_bind(server, actor, binding, object) != THRONG_OK)
        return server->error.status;
    const struct bound_member *member = binding->members;
    FOR_EACH_FIELD (field, model->fields)
        unpack_defaults(field, member++->shape, object);
    return THRONG_OK;
}

throng_actor throng_server_typed_spawn(struct throng_server *server,
                                       const struct throng_model *model, uint64_t owner,
                                       void *object)
{
    const struct throng_class *cls = throng_server_typed_class(server, model);
    throng_actor actor = cls ? throng_server_spawn(server, cls, owner) : 0;
    if (!actor || throng_server_typed_bind(server, model, actor, object) == THRONG_OK)
        return actor;
    throng_server_destroy_actor(server, actor);
    return 0;
}

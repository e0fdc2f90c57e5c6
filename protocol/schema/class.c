#include "protocol/schema/class.h"

#include <stdlib.h>

#include "protocol/base/error.h"
#include "protocol/base/text.h"
#include "protocol/bounds.h"
#include "protocol/schema/definition.h"
#include "protocol/schema/record.h"
#include "protocol/schema/value.h"

const char *const rpc_target_names[RPC_TARGET_COUNT] = {"server", "owner", "multicast"};

/* Owning ---------------------------------------------------------------------------------------*/

struct allocation {
    struct allocation *next;
    max_align_t data[];
};

/* Memory that goes with the class: a copy of `from`, or zeros. */
static void *own(struct throng_class *cls, const void *from, size_t size,
                 struct throng_error *error)
{
    struct allocation *allocation = calloc(1, sizeof *allocation + size);
    if (!allocation) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    allocation->next = cls->allocations;
    cls->allocations = allocation;
    if (from)
        put_bytes((uint8_t *)allocation->data, from, size);
    return allocation->data;
}

static bool own_text(struct throng_class *cls, const char **text, struct throng_error *error)
{
    assert(*text);
    *text = own(cls, *text, strlen(*text) + 1, error);
    return *text;
}

static bool own_names(struct throng_class *cls, struct throng_property_spec *spec,
                      struct throng_error *error)
{
    const char **values = NULL;
    if (spec->value_count) {
        values = own(cls, spec->values, spec->value_count * sizeof *values, error);
        if (!values)
            return false;
    }
    for (uint32_t i = 0; i < spec->value_count; i++)
        if (!own_text(cls, &values[i], error))
            return false;
    spec->values = values;
    return own_text(cls, &spec->name, error);
}

/* Checking -------------------------------------------------------------------------------------*/

static bool fail_in(struct throng_error *error, const char *what, const char *name, uint32_t index)
{
    if (name && *name)
        return FAIL_WITHIN(error, "%s '%.*s'", what, MAX_NAME_BYTES, name);
    return FAIL_WITHIN(error, "%s %u", what, index + 1);
}

/* Replaces `*specs` with the class's own copy, and returns their shapes. */
static struct property *adopt_properties(struct throng_class *cls, const char *what,
                                         const struct throng_property_spec **specs, uint32_t count,
                                         struct throng_error *error)
{
    struct throng_property_spec *copies = own(cls, *specs, count * sizeof *copies, error);
    struct property *shapes = own(cls, NULL, count * sizeof *shapes, error);
    if (!copies || !shapes)
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        bool good = property_init(&shapes[i], &copies[i], error);
        for (uint32_t k = 0; good && k < i; k++)
            if (strcmp(copies[i].name, copies[k].name) == 0)
                good = FAIL(error, THRONG_INVALID, "it is there twice");
        if (!good || !own_names(cls, &copies[i], error)) {
            fail_in(error, what, copies[i].name, i);
            return NULL;
        }
    }
    *specs = copies;
    return shapes;
}

static bool adopt_rpc(struct throng_class *cls, struct throng_rpc_spec *rpcs, uint32_t index,
                      struct throng_error *error)
{
    struct throng_rpc_spec *rpc = &rpcs[index];
    if (!name_check(rpc->name, error))
        return false;
    for (uint32_t i = 0; i < index; i++)
        if (strcmp(rpcs[i].name, rpc->name) == 0)
            return FAIL(error, THRONG_INVALID, "it is there twice");
    if ((unsigned)rpc->to >= RPC_TARGET_COUNT)
        return FAIL(error, THRONG_INVALID, "its target is unknown");
    if (rpc->arg_count > MAX_RPC_ARGS)
        return FAIL(error, THRONG_LIMIT, "an RPC has at most %d arguments", MAX_RPC_ARGS);
    cls->rpc_args[index] = adopt_properties(cls, "argument", &rpc->args, rpc->arg_count, error);
    if (!cls->rpc_args[index])
        return false;
    for (uint32_t i = 0; i < rpc->arg_count; i++)
        if (rpc->args[i].condition || rpc->args[i].role)
            return FAIL(error, THRONG_INVALID, "argument '%s' can have no condition or role",
                        rpc->args[i].name);
    return own_text(cls, &rpc->name, error);
}

static bool adopt_rpcs(struct throng_class *cls, struct throng_error *error)
{
    struct throng_class_spec *spec = &cls->spec;
    struct throng_rpc_spec *rpcs = own(cls, spec->rpcs, spec->rpc_count * sizeof *rpcs, error);
    cls->rpc_args = own(cls, NULL, spec->rpc_count * sizeof(void *), error);
    if (!rpcs || !cls->rpc_args)
        return false;
    spec->rpcs = rpcs;
    for (uint32_t i = 0; i < spec->rpc_count; i++)
        if (!adopt_rpc(cls, rpcs, i, error))
            return fail_in(error, "RPC", rpcs[i].name, i);
    return true;
}

static bool check_path(const char *path, struct throng_error *error)
{
    if (!path || !*path)
        return FAIL(error, THRONG_INVALID, "a class needs a path");
    if (strlen(path) > MAX_PATH_BYTES)
        return FAIL(error, THRONG_LIMIT, "class %.40s...: a path has at most %d bytes", path,
                    MAX_PATH_BYTES);
    if (!text_is_printable(path))
        return FAIL(error, THRONG_INVALID, "class %s: a path is printable UTF-8", path);
    return true;
}

static bool check_settings(const struct throng_class_spec *spec, struct throng_error *error)
{
    for (size_t i = 0; i < COUNT_OF(class_settings); i++) {
        const struct class_setting *setting = &class_settings[i];
        double value = class_setting_get(spec, setting);
        bool no_timeout = value == THRONG_NO_TIMEOUT && setting->min == 0;
        if (value != 0 && !no_timeout && !(value >= setting->min && value <= setting->max))
            return FAIL(error, THRONG_INVALID, "%s must be from %g to %g, not %g", setting->name,
                        setting->min, setting->max, value);
    }
    if (spec->always_relevant && spec->only_relevant_to_owner)
        return FAIL(error, THRONG_INVALID,
                    "always_relevant and only_relevant_to_owner contradict each other");
    if (spec->property_count > MAX_PROPERTIES)
        return FAIL(error, THRONG_LIMIT, "a class has at most %d properties, not %u",
                    MAX_PROPERTIES, spec->property_count);
    if (spec->rpc_count > MAX_RPCS)
        return FAIL(error, THRONG_LIMIT, "a class has at most %d RPCs, not %u", MAX_RPCS,
                    spec->rpc_count);
    return true;
}

/* Laying out -----------------------------------------------------------------------------------*/

static bool place_property(struct throng_class *cls, struct property *property,
                           struct throng_error *error)
{
    const struct throng_property_spec *spec = property->spec;
    if (spec->role != THRONG_ROLE_NONE) {
        const struct property **holder =
            spec->role == THRONG_ROLE_LOCATION ? &cls->location : &cls->facing;
        if (*holder)
            return FAIL(error, THRONG_INVALID, "'%s' already has role %s", (*holder)->spec->name,
                        role_names[spec->role]);
        *holder = property;
    }

    property->offset = cls->state_size;
    cls->state_size += property->size;
    if (cls->state_size > MAX_CORE_BYTES)
        return FAIL(error, THRONG_LIMIT,
                    "with it the properties can take %u bytes, and the limit for a class is %d",
                    cls->state_size, MAX_CORE_BYTES);

    struct section *section = &cls->sections[spec->condition];
    if (!section->properties)
        section->properties = own(cls, NULL, cls->property_count * sizeof(void *), error);
    if (!section->properties)
        return false;
    section->properties[section->count++] = property;
    property->gauge = section->gauge_count;
    section->gauge_count += record_gauge_count(property);
    cls->section_set |= 1U << spec->condition;
    return true;
}

static bool lay_out(struct throng_class *cls, struct throng_error *error)
{
    cls->property_count = cls->spec.property_count;
    cls->properties =
        adopt_properties(cls, "property", &cls->spec.properties, cls->property_count, error);
    if (!cls->properties)
        return false;
    for (uint32_t i = 0; i < cls->property_count; i++)
        if (!place_property(cls, &cls->properties[i], error))
            return fail_in(error, "property", cls->spec.properties[i].name, i);

    cls->defaults = own(cls, NULL, cls->state_size, error);
    if (!cls->defaults)
        return false;
    for (uint32_t i = 0; i < cls->property_count; i++)
        value_store_default(&cls->properties[i], cls->defaults + cls->properties[i].offset);
    return true;
}

struct throng_class *class_create(const struct throng_class_spec *spec, struct throng_error *error)
{
    if (!check_path(spec->path, error))
        return NULL;
    struct throng_class *cls = calloc(1, sizeof *cls);
    if (!cls) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    cls->spec = *spec;
    if (check_settings(spec, error) && own_text(cls, &cls->spec.path, error) &&
        lay_out(cls, error) && adopt_rpcs(cls, error) &&
        layout_write(&cls->spec, &cls->layout, error))
        return cls;

    error_prefix(error, "class %s", spec->path);
    class_destroy(cls);
    return NULL;
}

void class_destroy(struct throng_class *cls)
{
    if (!cls)
        return;
    while (cls->allocations) {
        struct allocation *allocation = cls->allocations;
        cls->allocations = allocation->next;
        free(allocation);
    }
    buffer_free(&cls->layout);
    free(cls);
}

const struct throng_class_spec *throng_class_describe(const struct throng_class *cls)
{
    return &cls->spec;
}

int throng_class_find_property(const struct throng_class *cls, const char *name)
{
    for (uint32_t i = 0; i < cls->property_count; i++)
        if (strcmp(cls->spec.properties[i].name, name) == 0)
            return (int)i;
    return -1;
}

int throng_class_find_rpc(const struct throng_class *cls, const char *name)
{
    for (uint32_t i = 0; i < cls->spec.rpc_count; i++)
        if (strcmp(cls->spec.rpcs[i].name, name) == 0)
            return (int)i;
    return -1;
}

#include "control/daemon/schema.h"

#include <float.h>
#include <stdlib.h>

#include "control/daemon/mapping.h"
#include "control/daemon/settings.h"
#include "protocol/bounds.h"
#include "protocol/schema/definition.h"

static const char *type_at(unsigned index)
{
    return index < TYPE_COUNT ? type_name(index) : NULL;
}

static const char *condition_at(unsigned index)
{
    return index < CONDITION_COUNT ? condition_names[index] : NULL;
}

static const char *role_at(unsigned index)
{
    return index < ROLE_COUNT ? role_names[index] : NULL;
}

static const char *target_at(unsigned index)
{
    return index < RPC_TARGET_COUNT ? rpc_target_names[index] : NULL;
}

#define MEMBER(spec, member, field_type) \
    .name = #member, .type = &(field_type), .offset = offsetof(struct throng_##spec##_spec, member)

/* A spec takes zero for "the default", so no range here lets a written zero through as that. */
static const struct field property_fields[] = {
    {MEMBER(property, name, field_text), .use = FIELD_REQUIRED},
    {MEMBER(property, type, field_choice), .use = FIELD_REQUIRED, .choice = type_at},
    {MEMBER(property, condition, field_choice), .choice = condition_at},
    {MEMBER(property, role, field_choice), .choice = role_at},
    {MEMBER(property, precision, field_real), .min = 1e-12, .max = 1e12},
    {MEMBER(property, min, field_real), .min = -DBL_MAX, .max = DBL_MAX},
    {MEMBER(property, max, field_real), .min = -DBL_MAX, .max = DBL_MAX},
    {MEMBER(property, bits, field_u32), .min = 2, .max = 32},
    {MEMBER(property, max_bytes, field_u32), .min = 1, .max = MAX_VALUE_BYTES},
    {.name = "values"},
    {0},
};

static const struct field rpc_fields[] = {
    {MEMBER(rpc, name, field_text), .use = FIELD_REQUIRED},
    {MEMBER(rpc, to, field_choice), .use = FIELD_REQUIRED, .choice = target_at},
    {MEMBER(rpc, reliable, field_bool)},
    {.name = "args"},
    {0},
};

/* These, and class_settings[]. */
static const struct field class_fields[] = {
    {MEMBER(class, path, field_text), .use = FIELD_REQUIRED},
    {MEMBER(class, always_relevant, field_bool)},
    {MEMBER(class, only_relevant_to_owner, field_bool)},
    {.name = "properties"},
    {.name = "rpcs"},
};

/* Specs --------------------------------------------------------------------------------------- */

static bool check_range(const struct document *document, const struct node *map,
                        const struct throng_property_spec *spec, struct throng_error *error)
{
    const struct node *min = node_get(map, "min"), *max = node_get(map, "max");
    if (min && !max)
        return REFUSE_AT(document, min->line, error, "min needs a max");
    if (max && !min && type_kind(spec->type) != THRONG_KIND_UINT)
        return REFUSE_AT(document, max->line, error,
                         "max needs a min, unless the type is unsigned");
    if (max && spec->min >= spec->max)
        return REFUSE_AT(document, max->line, error, "min (%g) must be below max (%g)", spec->min,
                         spec->max);
    return true;
}

static bool read_values(struct document *document, const struct node *map,
                        struct throng_property_spec *spec, struct throng_error *error)
{
    const struct node *list = mapping_list(document, map, "values", error);
    if (!list)
        return false;
    const char **values = document_alloc(document, list->count * sizeof *values);
    spec->values = values;
    spec->value_count = list->count;
    for (uint32_t i = 0; i < list->count; i++) {
        values[i] = mapping_item_text(document, list->items[i], "values", error);
        if (!values[i])
            return false;
    }
    return true;
}

static bool read_properties(struct document *document, const struct node *list, const char *what,
                            const struct throng_property_spec **out, uint32_t *count,
                            struct throng_error *error)
{
    struct throng_property_spec *specs = document_alloc(document, list->count * sizeof *specs);
    *out = specs;
    *count = list->count;
    for (uint32_t i = 0; i < list->count; i++) {
        const struct node *map = list->items[i];
        if (!mapping_read(document, map, what, property_fields, &specs[i], error) ||
            !check_range(document, map, &specs[i], error) ||
            !read_values(document, map, &specs[i], error))
            return false;
    }
    return true;
}

static bool read_rpcs(struct document *document, const struct node *list,
                      struct throng_class_spec *spec, struct throng_error *error)
{
    struct throng_rpc_spec *rpcs = document_alloc(document, list->count * sizeof *rpcs);
    spec->rpcs = rpcs;
    spec->rpc_count = list->count;
    for (uint32_t i = 0; i < list->count; i++) {
        if (!mapping_read(document, list->items[i], "an RPC", rpc_fields, &rpcs[i], error))
            return false;
        const struct node *args = mapping_list(document, list->items[i], "args", error);
        if (!args || !read_properties(document, args, "an argument", &rpcs[i].args,
                                      &rpcs[i].arg_count, error))
            return false;
    }
    return true;
}

static bool read_settings(struct document *document, const struct node *map,
                          struct throng_class_spec *spec, struct throng_error *error)
{
    struct field fields[COUNT_OF(class_fields) + COUNT_OF(class_settings) + 1] = {0};
    memcpy(fields, class_fields, sizeof class_fields);
    for (size_t i = 0; i < COUNT_OF(class_settings); i++) {
        const struct class_setting *setting = &class_settings[i];
        fields[COUNT_OF(class_fields) + i] = (struct field){
            setting->name, &field_real, setting->offset, .min = setting->min, .max = setting->max};
    }
    if (!mapping_read(document, map, "a class", fields, spec, error))
        return false;
    if (node_get(map, "relevant_timeout_s") && spec->relevant_timeout_s == 0)
        spec->relevant_timeout_s = THRONG_NO_TIMEOUT;
    return true;
}

/* Classes ------------------------------------------------------------------------------------- */

/* Whether the class is good with just its first `count` members: properties, and then RPCs. */
static bool is_good_up_to(struct throng_class_spec spec, uint32_t count, struct throng_error *error)
{
    spec.property_count = min_u64(spec.property_count, count);
    spec.rpc_count = count - spec.property_count;
    struct throng_class *cls = class_create(&spec, error);
    class_destroy(cls);
    return cls != NULL;
}

/* class_create() knows no lines, so bisect for the first member with which it fails. */
static uint32_t members_to_fail(const struct throng_class_spec *spec, struct throng_error *error)
{
    uint32_t low = 0, high = spec->property_count + spec->rpc_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (is_good_up_to(*spec, middle, error))
            low = middle + 1;
        else
            high = middle;
    }
    return high;
}

static bool read_class(struct document *document, const struct node *map, struct throng_class **cls,
                       struct throng_error *error)
{
    struct throng_class_spec spec = {0};
    if (!read_settings(document, map, &spec, error))
        return false;
    const struct node *properties = mapping_list(document, map, "properties", error);
    const struct node *rpcs = mapping_list(document, map, "rpcs", error);
    if (!properties || !rpcs ||
        !read_properties(document, properties, "a property", &spec.properties, &spec.property_count,
                         error) ||
        !read_rpcs(document, rpcs, &spec, error))
        return false;

    *cls = class_create(&spec, error);
    if (*cls)
        return true;
    uint32_t count = members_to_fail(&spec, error);
    const struct node *culprit = count > properties->count
                                     ? rpcs->items[count - properties->count - 1]
                                 : count ? properties->items[count - 1]
                                         : map;
    return FAIL_AT(document, culprit->line, error);
}

static bool read_classes(struct document *document, const struct node *list, struct schema *schema,
                         struct throng_error *error)
{
    if (list->count > MAX_CLASSES)
        return REFUSE_AT(document, list->items[MAX_CLASSES]->line, error,
                         "a schema has at most %d classes", MAX_CLASSES);
    schema->classes = calloc(list->count + 1, sizeof(void *));
    if (!schema->classes)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    for (uint32_t i = 0; i < list->count; i++) {
        if (!read_class(document, list->items[i], &schema->classes[i], error))
            return false;
        schema->class_count++;
        const char *path = schema->classes[i]->spec.path;
        for (uint32_t k = 0; k < i; k++)
            if (strcmp(path, schema->classes[k]->spec.path) == 0)
                return REFUSE_AT(document, list->items[i]->line, error,
                                 "class %.160s is there twice, first on line %u", path,
                                 list->items[k]->line);
    }
    return true;
}

static bool read_schema(struct document *document, struct schema *schema,
                        struct throng_error *error)
{
    struct field fields[] = {
        *field_find(setting_fields, "units_per_metre", "key", NULL),
        {.name = "version"},
        {.name = "classes", .use = FIELD_REQUIRED},
        {0},
    };
    fields[0].offset = offsetof(struct schema, units_per_metre);
    if (!mapping_check_version(document, error) ||
        !mapping_read(document, document->root, "a schema", fields, schema, error))
        return false;
    const struct node *list = mapping_list(document, document->root, "classes", error);
    return list && read_classes(document, list, schema, error);
}

bool schema_load(struct schema *schema, const char *path, struct throng_error *error)
{
    *schema = (struct schema){0};
    struct document document;
    bool loaded = document_load(&document, path, error) && read_schema(&document, schema, error);
    document_free(&document);
    return loaded;
}

void schema_free(struct schema *schema)
{
    for (uint32_t i = 0; i < schema->class_count; i++)
        class_destroy(schema->classes[i]);
    free(schema->classes);
    *schema = (struct schema){0};
}

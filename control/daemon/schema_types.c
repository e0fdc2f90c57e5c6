#include "control/daemon/schema_types.h"

#include <float.h>

#include "control/daemon/mapping.h"
#include "protocol/bounds.h"

enum {
    MAX_NAMED_STRUCTS = 4096,
    /* Each use of a struct copies it, so without this a short file could ask for gigabytes. */
    MAX_SPELT_OUT_PARTS = 1 << 20,
};

struct named_struct {
    const struct node *map;
    struct throng_property_spec spec; /* it has fields once it has been read */
    size_t parts;                     /* its fields, and all within those */
    bool begun;
};

static const char *condition_at(unsigned index)
{
    return index < CONDITION_COUNT ? condition_names[index] : NULL;
}

static const char *role_at(unsigned index)
{
    return index < ROLE_COUNT ? role_names[index] : NULL;
}

/* A spec takes zero for "the default", so no range here lets a written zero through as that. */
static const struct field member_fields[] = {
    {SPEC_MEMBER(property, name, field_text), .use = FIELD_REQUIRED},
    {.name = "type", .use = FIELD_REQUIRED},
    {SPEC_MEMBER(property, condition, field_choice), .choice = condition_at},
    {SPEC_MEMBER(property, role, field_choice), .choice = role_at},
    {SPEC_MEMBER(property, precision, field_real), .min = 1e-12, .max = 1e12},
    {SPEC_MEMBER(property, min, field_real), .min = -DBL_MAX, .max = DBL_MAX},
    {SPEC_MEMBER(property, max, field_real), .min = -DBL_MAX, .max = DBL_MAX},
    {SPEC_MEMBER(property, bits, field_u32), .min = 2, .max = 32},
    {SPEC_MEMBER(property, max_bytes, field_u32), .min = 1, .max = MAX_VALUE_BYTES},
    {SPEC_MEMBER(property, count, field_u32), .min = 1, .max = MAX_ITEM_BYTES},
    {SPEC_MEMBER(property, max_count, field_u32), .min = 1, .max = MAX_ITEM_BYTES},
    {.name = "values"},
    {.name = "fields"},
    {.name = "element"},
    {.name = "key"},
    {0},
};

/* An element and a key have no name. */
static const struct field *const nameless_fields = member_fields + 1;

static const struct field struct_fields[] = {
    {SPEC_MEMBER(property, name, field_text), .use = FIELD_REQUIRED},
    {.name = "fields", .use = FIELD_REQUIRED},
    {0},
};

static const char *const member_words[] = {"a property", "an argument", "a field", "an element",
                                           "a key"};

static bool read_members(struct schema_types *types, const struct node *list, enum member member,
                         unsigned depth, const struct throng_property_spec **specs, uint32_t *count,
                         struct throng_error *error);

/* A class's checks know no lines, so each part is checked here first, by itself. */
static bool check_part(const struct schema_types *types, const struct node *node,
                       enum member member, const struct throng_property_spec *spec,
                       struct throng_error *error)
{
    struct allocation *arena = NULL;
    bool good = adopt_members(&(struct adopter){.arena = &arena}, member, &spec, 1, error);
    arena_free(&arena);
    return good || FAIL_AT(types->document, node->line, error);
}

/* NOLINTBEGIN(misc-no-recursion): at most MAX_NESTING deep */
static bool read_fields(struct schema_types *types, const struct node *map, unsigned depth,
                        struct throng_property_spec *spec, struct throng_error *error)
{
    const struct node *list = mapping_list(types->document, map, "fields", error);
    return list && read_members(types, list, MEMBER_FIELD, depth + 1, &spec->fields,
                                &spec->field_count, error);
}

/* Named structs --------------------------------------------------------------------------------*/

/* For a spec that was checked, which bounds this. */
static size_t count_parts(const struct throng_property_spec *spec)
{
    size_t count = spec->element ? 1 + count_parts(spec->element) : 0;
    for (uint32_t i = 0; i < spec->field_count; i++)
        count += 1 + count_parts(&spec->fields[i]);
    return count;
}

static bool read_struct(struct schema_types *types, struct named_struct *named, unsigned depth,
                        struct throng_error *error)
{
    if (named->spec.fields)
        return true;
    named->begun = true;
    struct throng_property_spec spec = named->spec;
    if (!read_fields(types, named->map, depth, &spec, error) ||
        !check_part(types, named->map, MEMBER_STRUCT, &spec, error))
        return false;
    named->spec = spec;
    named->parts = count_parts(&spec);
    return true;
}

/* The type of this name: one below TYPE_COUNT, or that plus the place of a struct, or -1. */
static int find_type(const struct schema_types *types, const char *name, struct guess *guess)
{
    for (uint32_t i = 0; i < TYPE_COUNT + types->struct_count; i++) {
        const char *known =
            i < TYPE_COUNT ? type_name(i) : types->structs[i - TYPE_COUNT].spec.name;
        if (strcmp(name, known) == 0)
            return (int)i;
        if (guess)
            guess_offer(guess, known);
    }
    return -1;
}

bool schema_types_define(struct schema_types *types, struct throng_error *error)
{
    struct document *document = types->document;
    const struct node *list = mapping_list(document, document->root, "structs", error);
    if (!list)
        return false;
    if (list->count > MAX_NAMED_STRUCTS)
        return REFUSE_AT(document, list->items[MAX_NAMED_STRUCTS]->line, error,
                         "a schema has at most %d structs", MAX_NAMED_STRUCTS);
    types->structs = document_alloc(document, list->count * sizeof *types->structs);
    for (; types->struct_count < list->count; types->struct_count++) {
        struct named_struct *named = &types->structs[types->struct_count];
        *named = (struct named_struct){.map = list->items[types->struct_count],
                                       .spec.type = THRONG_TYPE_STRUCT};
        if (!mapping_read(document, named->map, "a struct", struct_fields, &named->spec, error))
            return false;
        if (find_type(types, named->spec.name, NULL) >= 0)
            return REFUSE_AT(document, named->map->line, error, "there is already a type '%.80s'",
                             named->spec.name);
    }
    for (uint32_t i = 0; i < list->count; i++)
        if (!read_struct(types, &types->structs[i], 0, error))
            return false;
    return true;
}

/* Members --------------------------------------------------------------------------------------*/

static bool read_type_name(struct schema_types *types, const struct node *node, unsigned depth,
                           struct throng_property_spec *spec, struct throng_error *error)
{
    if (node->kind != NODE_TEXT)
        return REFUSE_AT(types->document, node->line, error, "type takes the name of a type");
    int type = find_type(types, node->text, NULL);
    if (type < 0) {
        struct guess guess = {.word = node->text};
        find_type(types, node->text, &guess);
        guess_fail(&guess, "value", error);
        error_prefix(error, "type");
        return FAIL_AT(types->document, node->line, error);
    }
    spec->type = type < TYPE_COUNT ? type : THRONG_TYPE_STRUCT;
    if (type < TYPE_COUNT)
        return true;

    struct named_struct *named = &types->structs[type - TYPE_COUNT];
    if (named->begun && !named->spec.fields)
        return REFUSE_AT(types->document, node->line, error, "struct %.80s holds itself",
                         node->text);
    if (!read_struct(types, named, depth, error))
        return false;
    types->spelt_out_parts += named->parts;
    if (types->spelt_out_parts > MAX_SPELT_OUT_PARTS)
        return REFUSE_AT(types->document, node->line, error,
                         "the named structs, spelt out wherever they are used, have at most %d "
                         "fields and elements in all",
                         MAX_SPELT_OUT_PARTS);
    spec->fields = named->spec.fields;
    spec->field_count = named->spec.field_count;
    return true;
}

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

static bool read_member(struct schema_types *types, const struct node *node, enum member member,
                        unsigned depth, struct throng_property_spec *spec,
                        struct throng_error *error);

static bool read_parts(struct schema_types *types, const struct node *map, unsigned depth,
                       struct throng_property_spec *spec, struct throng_error *error)
{
    const struct node *fields = node_get(map, "fields");
    if (fields && spec->fields)
        return REFUSE_AT(types->document, fields->line, error,
                         "a named struct has its fields under structs, and takes none here");
    if (fields && !read_fields(types, map, depth, spec, error))
        return false;
    for (enum member member = MEMBER_ELEMENT; member <= MEMBER_KEY; member++) {
        const struct node *node = node_get(map, member == MEMBER_KEY ? "key" : "element");
        if (!node)
            continue;
        struct throng_property_spec *part = document_alloc(types->document, sizeof *part);
        *(member == MEMBER_KEY ? &spec->key : &spec->element) = part;
        part->name = spec->name;
        if (!read_member(types, node, member, depth + 1, part, error))
            return false;
    }
    return true;
}

static bool read_member(struct schema_types *types, const struct node *node, enum member member,
                        unsigned depth, struct throng_property_spec *spec,
                        struct throng_error *error)
{
    struct document *document = types->document;
    if (depth > MAX_NESTING)
        return REFUSE_AT(document, node->line, error, "types nest at most %d deep", MAX_NESTING);
    bool nameless = member == MEMBER_ELEMENT || member == MEMBER_KEY;
    bool good = nameless && node->kind == NODE_TEXT
                    ? read_type_name(types, node, depth, spec, error)
                    : mapping_read(document, node, member_words[member],
                                   nameless ? nameless_fields : member_fields, spec, error) &&
                          read_type_name(types, node_get(node, "type"), depth, spec, error) &&
                          check_range(document, node, spec, error) &&
                          read_values(document, node, spec, error) &&
                          read_parts(types, node, depth, spec, error);
    return good && (!depth || check_part(types, node, member, spec, error));
}

static bool read_members(struct schema_types *types, const struct node *list, enum member member,
                         unsigned depth, const struct throng_property_spec **specs, uint32_t *count,
                         struct throng_error *error)
{
    struct throng_property_spec *read = document_alloc(types->document, list->count * sizeof *read);
    *specs = read;
    *count = list->count;
    for (uint32_t i = 0; i < list->count; i++)
        if (!read_member(types, list->items[i], member, depth, &read[i], error))
            return false;
    return true;
}
/* NOLINTEND(misc-no-recursion) */

bool schema_types_read(struct schema_types *types, const struct node *list, enum member member,
                       const struct throng_property_spec **specs, uint32_t *count,
                       struct throng_error *error)
{
    return read_members(types, list, member, 0, specs, count, error);
}

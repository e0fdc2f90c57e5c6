#include "control/cli/level_file.h"

#include "control/daemon/mapping.h"
#include "control/daemon/schema.h"

struct heading {
    const char *name, *schema_path;
};

/* clang-format off */
static const struct field level_fields[] = {
    {.name = "version"},
    {"name", &field_text, offsetof(struct heading, name), .use = FIELD_REQUIRED},
    {"schema", &field_text, offsetof(struct heading, schema_path), .use = FIELD_PATH},
    {"placements", .use = FIELD_REQUIRED},
    {0},
};

static const struct field placement_fields[] = {
    {"path", &field_text, offsetof(struct throng_placement, path), .use = FIELD_REQUIRED},
    {"class", &field_text, offsetof(struct throng_placement, class_path), .use = FIELD_REQUIRED},
    {.name = "values"},
    {0},
};
/* clang-format on */

/* NOLINTNEXTLINE(misc-no-recursion): a document's depth is bounded */
static json_t *json_of_node(const struct node *node)
{
    if (node->kind == NODE_TEXT || node->kind == NODE_EMPTY)
        return node->kind == NODE_TEXT ? json_string(node->text) : json_null();
    json_t *json = node->kind == NODE_MAP ? json_object() : json_array();
    for (uint32_t i = 0; i < node->count; i++) {
        if (node->kind == NODE_LIST)
            json_array_append_new(json, json_of_node(node->items[i]));
        else if (i % 2)
            json_object_set_new(json, node->items[i - 1]->text, json_of_node(node->items[i]));
    }
    return json;
}

static bool add_placement(struct document *document, const struct node *node, json_t *placements,
                          struct throng_error *error)
{
    struct throng_placement placement = {0};
    if (!mapping_read(document, node, "a placement", placement_fields, &placement, error))
        return false;
    const struct node *values = node_get(node, "values");
    if (values && values->kind == NODE_EMPTY)
        values = NULL;
    if (values && values->kind != NODE_MAP)
        return REFUSE_AT(document, values->line, error, "values takes keys and values");
    json_t *json = json_pack("{ss ss so*}", "path", placement.path, "class", placement.class_path,
                             "values", values ? json_of_node(values) : NULL);
    return json_array_append_new(placements, json) == 0 ||
           FAIL(error, THRONG_NO_MEMORY, "out of memory");
}

/* Call document_free() also after a failure. */
static json_t *read_level(struct document *document, const char *path, struct heading *heading,
                          struct throng_error *error)
{
    if (!document_load(document, path, error) ||
        !mapping_check_version_as("throngctl", document, error) ||
        !mapping_read(document, document->root, "a level", level_fields, heading, error))
        return NULL;
    const struct node *list = mapping_list(document, document->root, "placements", error);
    json_t *placements = json_array();
    bool good = list;
    for (uint32_t i = 0; good && i < list->count; i++)
        good = add_placement(document, list->items[i], placements, error);
    json_t *json =
        good ? json_pack("{ss sO}", "name", heading->name, "placements", placements) : NULL;
    json_decref(placements);
    return json;
}

json_t *level_file_read(const char *path, struct throng_error *error)
{
    struct document document;
    json_t *json = read_level(&document, path, &(struct heading){0}, error);
    document_free(&document);
    return json;
}

static const struct throng_class *find_class(const void *context, const char *path,
                                             struct throng_error *error)
{
    const struct schema *schema = context;
    if (!schema) {
        error_set(error, THRONG_INVALID, "to read its values, the file needs the key 'schema'");
        return NULL;
    }
    for (uint32_t i = 0; i < schema->class_count; i++)
        if (strcmp(path, schema->classes[i]->spec.path) == 0)
            return schema->classes[i];
    struct guess guess = {.word = path};
    for (uint32_t i = 0; i < schema->class_count; i++)
        guess_offer(&guess, schema->classes[i]->spec.path);
    guess_fail(&guess, "class", error);
    return NULL;
}

struct throng_level *level_file_load(const char *path, struct throng_error *error)
{
    struct document document;
    struct heading heading = {0};
    struct schema schema = {0};
    struct throng_level *level = NULL;
    json_t *json = read_level(&document, path, &heading, error);
    if (json && (!heading.schema_path || schema_load(&schema, heading.schema_path, error))) {
        struct class_finder classes = {find_class, heading.schema_path ? &schema : NULL};
        level = level_from_json(json, &classes, error);
        if (!level)
            error_prefix(error, "%s", path);
    }
    json_decref(json);
    schema_free(&schema);
    document_free(&document);
    return level;
}

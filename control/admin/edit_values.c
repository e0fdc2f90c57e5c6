/* From a request's NAME=VALUE words and files to the operations that write them. */
#include <ctype.h>

#include "control/admin/edit.h"
#include "control/admin/json.h"
#include "protocol/base/text.h"

/* The property that NAME or NAME.KEY speaks of. */
static const struct property *find(const struct property *properties, uint32_t count,
                                   const char *target, const char *what, struct throng_error *error)
{
    char name[GUESS_WORD_BYTES];
    size_t size = strcspn(target, ".");
    snprintf(name, sizeof name, "%.*s", (int)size, target);
    const struct property *property = property_named(properties, count, name, what, error);
    if (!property || !target[size] || property->key)
        return property;
    error_set(error, THRONG_INVALID, "'%.80s' names an item, but %s is no collection", target,
              name);
    return NULL;
}

/* Files --------------------------------------------------------------------------------------- */

/* Bytes and strings are taken as they are. For any other type, blanks at the end do not count. */
static json_t *text_of_file(struct edit *edit, enum throng_type type, json_t *hex,
                            struct throng_error *error)
{
    size_t size = json_string_length(hex);
    char *text = arena_copy(&edit->arena, NULL, size, error);
    if (!text)
        return NULL;
    if (!json_is_string(hex) || !hex_to_bytes(json_string_value(hex), (uint8_t *)text, &size)) {
        error_set(error, THRONG_INVALID, "a file travels as a string of hex digits");
        return NULL;
    }
    if (type == THRONG_TYPE_BYTES)
        return json_incref(hex);
    while (type != THRONG_TYPE_STRING && size && isspace((unsigned char)text[size - 1]))
        size--;
    if (text_is_utf8(text, size))
        return json_stringn(text, size);
    error_set(error, THRONG_INVALID, "its file is not UTF-8 without a NUL");
    return NULL;
}

bool edit_unpack_files(struct edit *edit, const struct property *properties, uint32_t count,
                       const char *what, const struct request *request, struct throng_error *error)
{
    if (!request_has(request, "properties"))
        json_object_set_new(request->given, "properties", json_object());
    json_t *given = json_object_get(request->given, "properties"), *hex;
    json_t *files = json_object_get(request->given, "files");
    const char *target;
    json_object_foreach (files, target, hex) {
        const struct property *property = find(properties, count, target, what, error);
        if (!property)
            return false;
        if (json_object_get(given, target))
            return FAIL(error, THRONG_INVALID, "'%.80s' is given twice", target);
        if (strchr(target, '.') && property->element)
            property = property->element;
        json_t *text = text_of_file(edit, property->spec->type, hex, error);
        if (json_object_set_new(given, target, text) != 0)
            return FAIL_WITHIN(error, "%.80s", target);
    }
    return true;
}

/* Properties ---------------------------------------------------------------------------------- */

bool edit_write(struct edit *edit, const struct subject *subject, const struct property *property,
                const struct throng_value *value, struct throng_error *error)
{
    if (property->bulk) {
        struct buffer item = {0};
        bool stored = edit_store(edit, property, value, &item, error);
        if (stored)
            edit_item(edit, subject, property, ITEM_SET, item.data, item.size);
        buffer_free(&item);
        return stored;
    }
    edit_begin(edit, OPERATION_WRITE, subject->actor);
    edit_put_class(edit, subject->cls);
    edit_put_u16(edit, 1);
    edit_put_u8(edit, (uint8_t)(property - subject->cls->properties));
    return edit_store(edit, property, value, &edit->operations, error);
}

static bool check_target(const struct throng_class *cls, const char *target,
                         struct throng_error *error)
{
    return find(cls->properties, cls->property_count, target, "property", error) ||
           FAIL_WITHIN(error, "class %s", cls->spec.path);
}

static bool check_targets(const struct throng_class *cls, const struct request *request,
                          struct throng_error *error)
{
    json_t *given = json_object_get(request->given, "properties");
    json_t *removed = json_object_get(request->given, "remove");
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at))
        if (!check_target(cls, json_object_iter_key(at), error))
            return false;
    for (size_t i = 0; i < json_array_size(removed); i++)
        if (!check_target(cls, json_string_value(json_array_get(removed, i)), error))
            return false;
    return true;
}

static bool edit_property(struct edit *edit, const struct subject *subject,
                          const struct property *property, const struct request *request,
                          struct throng_error *error)
{
    const char *name = property->spec->name;
    if (property->key)
        return edit_collection(edit, subject, property, request, error);
    json_t *given = json_object_get(json_object_get(request->given, "properties"), name);
    struct throng_value value;
    if (!given)
        return true;
    if (!value_read(property, given, &edit->arena, &value, error))
        return FAIL_WITHIN(error, "%s", name);
    return edit_write(edit, subject, property, &value, error);
}

bool edit_values(struct edit *edit, const struct subject *subject, const struct request *request,
                 struct throng_error *error)
{
    const struct throng_class *cls = subject->cls;
    if (!edit_unpack_files(edit, cls->properties, cls->property_count, "property", request,
                           error) ||
        !check_targets(cls, request, error))
        return false;
    for (uint32_t i = 0; i < cls->property_count; i++)
        if (!edit_property(edit, subject, &cls->properties[i], request, error))
            return false;
    return true;
}

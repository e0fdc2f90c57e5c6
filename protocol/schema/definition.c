#include "protocol/schema/definition.h"

#include <stdlib.h>

#include "protocol/base/error.h"
#include "protocol/bounds.h"

const struct class_setting class_settings[] = {
    {"update_hz", offsetof(struct throng_class_spec, update_hz), 0.001, 1000},
    {"cull_distance", offsetof(struct throng_class_spec, cull_distance), 0.001, 1e9},
    {"priority", offsetof(struct throng_class_spec, priority), 0.001, 1000},
    {"relevant_timeout_s", offsetof(struct throng_class_spec, relevant_timeout_s), 0, 3600},
};

/* Which of a property's optional fields follow. */
enum {
    HAS_PRECISION = 1,
    HAS_RANGE = 2,
    HAS_BITS = 4,
    HAS_MAX_BYTES = 8,
    HAS_VALUES = 16,
    HAS_ANY = 31,
};

enum {
    ALWAYS_RELEVANT = 1,
    ONLY_RELEVANT_TO_OWNER = 2,
};

/* Writing --------------------------------------------------------------------------------------*/

static uint8_t *put_name(uint8_t *at, const char *name)
{
    return put_bytes(at, name, strlen(name) + 1);
}

static bool write_property(const struct throng_property_spec *spec, struct buffer *out)
{
    uint8_t *at = buffer_reserve(out, 64 + (spec->value_count + 1UL) * (MAX_NAME_BYTES + 1));
    if (!at)
        return false;
    unsigned has = (spec->precision != 0 ? HAS_PRECISION : 0) |
                   (spec->min != 0 || spec->max != 0 ? HAS_RANGE : 0) |
                   (spec->bits ? HAS_BITS : 0) | (spec->max_bytes ? HAS_MAX_BYTES : 0) |
                   (spec->value_count ? HAS_VALUES : 0);
    at = put_name(at, spec->name);
    at = put_u8(at, (uint8_t)spec->type);
    at = put_u8(at, (uint8_t)spec->condition);
    at = put_u8(at, (uint8_t)spec->role);
    at = put_u8(at, (uint8_t)has);
    if (has & HAS_PRECISION)
        at = put_f64(at, spec->precision);
    if (has & HAS_RANGE)
        at = put_f64(put_f64(at, spec->min), spec->max);
    if (has & HAS_BITS)
        at = put_u8(at, (uint8_t)spec->bits);
    if (has & HAS_MAX_BYTES)
        at = put_u32(at, spec->max_bytes);
    if (has & HAS_VALUES)
        at = put_u16(at, (uint16_t)spec->value_count);
    for (uint32_t i = 0; i < spec->value_count; i++)
        at = put_name(at, spec->values[i]);
    buffer_advance(out, at);
    return true;
}

static bool write_count(uint32_t count, struct buffer *out)
{
    return buffer_append(out, &(uint16_t){(uint16_t)count}, sizeof(uint16_t));
}

static bool write_properties(const struct throng_property_spec *specs, uint32_t count,
                             struct buffer *out)
{
    bool written = write_count(count, out);
    for (uint32_t i = 0; written && i < count; i++)
        written = write_property(&specs[i], out);
    return written;
}

static bool write_rpc(const struct throng_rpc_spec *rpc, struct buffer *out)
{
    uint8_t kind[] = {(uint8_t)rpc->to, rpc->reliable};
    return buffer_append(out, rpc->name, strlen(rpc->name) + 1) &&
           buffer_append(out, kind, sizeof kind) &&
           write_properties(rpc->args, rpc->arg_count, out);
}

bool layout_write(const struct throng_class_spec *spec, struct buffer *out,
                  struct throng_error *error)
{
    size_t start = out->size;
    bool written = buffer_append(out, spec->path, strlen(spec->path) + 1) &&
                   write_properties(spec->properties, spec->property_count, out) &&
                   write_count(spec->rpc_count, out);
    for (uint32_t i = 0; written && i < spec->rpc_count; i++)
        written = write_rpc(&spec->rpcs[i], out);
    if (!written)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    if (out->size - start > MAX_DEFINITION_BYTES)
        return FAIL(error, THRONG_LIMIT, "its names and types take %zu bytes, and the limit is %d",
                    out->size - start, MAX_DEFINITION_BYTES);
    return true;
}

bool definition_write(const struct throng_class *cls, struct buffer *out)
{
    uint8_t *at = buffer_reserve(out, sizeof cls->spec + cls->layout.size);
    if (!at)
        return false;
    for (size_t i = 0; i < COUNT_OF(class_settings); i++)
        at = put_f64(at, class_setting_get(&cls->spec, &class_settings[i]));
    at = put_u8(at, (cls->spec.always_relevant ? ALWAYS_RELEVANT : 0) |
                        (cls->spec.only_relevant_to_owner ? ONLY_RELEVANT_TO_OWNER : 0));
    buffer_advance(out, put_bytes(at, cls->layout.data, cls->layout.size));
    return true;
}

/* Reading --------------------------------------------------------------------------------------*/

/* Builds a spec whose names point into the bytes, and whose arrays lie in `scratch`. */
struct parser {
    struct reader in;
    uint8_t *scratch;
};

/* Scratch is sized from the bytes, since no item is much larger in memory than on the wire. */
static_assert(sizeof(struct throng_property_spec) <= 5 * 24, "scratch holds any layout");
static_assert(sizeof(struct throng_rpc_spec) <= 5 * 16, "scratch holds any layout");
enum {
    SCRATCH_PER_BYTE = 24,
    SHORTEST_ITEM_BYTES = 5,
    NESTED_ARRAYS = 3, /* RPCs, arguments, an enum's values: each may claim all that is left */
};

static const char *read_name(struct reader *in)
{
    size_t size = strnlen((const char *)in->at, reader_left(in));
    const char *name = (const char *)read_span(in, size + 1);
    return name ? name : "";
}

static void *read_array(struct parser *parser, uint32_t *count, size_t size, size_t shortest)
{
    *count = read_u16(&parser->in);
    if (*count * shortest > reader_left(&parser->in)) {
        reader_fail(&parser->in);
        *count = 0;
    }
    parser->scratch += *count * size;
    return parser->scratch - *count * size;
}

static void read_property(struct parser *parser, struct throng_property_spec *spec)
{
    struct reader *in = &parser->in;
    spec->name = read_name(in);
    spec->type = read_u8(in);
    spec->condition = read_u8(in);
    spec->role = read_u8(in);
    unsigned has = read_u8(in);
    if (has & ~HAS_ANY)
        reader_fail(in);
    spec->precision = has & HAS_PRECISION ? read_f64(in) : 0;
    spec->min = has & HAS_RANGE ? read_f64(in) : 0;
    spec->max = has & HAS_RANGE ? read_f64(in) : 0;
    spec->bits = has & HAS_BITS ? read_u8(in) : 0;
    spec->max_bytes = has & HAS_MAX_BYTES ? read_u32(in) : 0;
    if (has & HAS_VALUES) {
        const char **values = read_array(parser, &spec->value_count, sizeof *values, 1);
        for (uint32_t i = 0; i < spec->value_count; i++)
            values[i] = read_name(in);
        spec->values = values;
    }
}

static const struct throng_property_spec *read_properties(struct parser *parser, uint32_t *count)
{
    struct throng_property_spec *specs =
        read_array(parser, count, sizeof *specs, SHORTEST_ITEM_BYTES);
    for (uint32_t i = 0; i < *count; i++)
        read_property(parser, &specs[i]);
    return specs;
}

static struct throng_class *read_class(struct reader in, struct throng_class_spec spec,
                                       struct throng_error *error)
{
    if (reader_left(&in) > MAX_DEFINITION_BYTES) {
        error_set(error, THRONG_LIMIT, "a class's layout has at most %d bytes",
                  MAX_DEFINITION_BYTES);
        return NULL;
    }
    uint8_t *scratch = calloc(reader_left(&in) * NESTED_ARRAYS + 1, SCRATCH_PER_BYTE);
    if (!scratch) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }

    struct parser parser = {in, scratch};
    spec.path = read_name(&parser.in);
    spec.properties = read_properties(&parser, &spec.property_count);
    struct throng_rpc_spec *rpcs =
        read_array(&parser, &spec.rpc_count, sizeof *rpcs, SHORTEST_ITEM_BYTES);
    for (uint32_t i = 0; i < spec.rpc_count; i++) {
        rpcs[i].name = read_name(&parser.in);
        rpcs[i].to = read_u8(&parser.in);
        rpcs[i].reliable = read_u8(&parser.in);
        rpcs[i].args = read_properties(&parser, &rpcs[i].arg_count);
    }
    spec.rpcs = rpcs;

    struct throng_class *cls = NULL;
    if (reader_finished(&parser.in))
        cls = class_create(&spec, error);
    else
        error_set(error, THRONG_INVALID, "the layout of class '%.80s' is malformed", spec.path);
    free(scratch);
    return cls;
}

struct throng_class *layout_read(const uint8_t *data, size_t size, struct throng_error *error)
{
    return read_class(reader_of(data, size), (struct throng_class_spec){0}, error);
}

struct throng_class *definition_read(const uint8_t *data, size_t size, struct throng_error *error)
{
    struct reader in = reader_of(data, size);
    struct throng_class_spec spec = {0};
    for (size_t i = 0; i < COUNT_OF(class_settings); i++)
        read_bytes(&in, (char *)&spec + class_settings[i].offset, sizeof(double));
    unsigned flags = read_u8(&in);
    if (flags & ~(ALWAYS_RELEVANT | ONLY_RELEVANT_TO_OWNER))
        reader_fail(&in);
    spec.always_relevant = flags & ALWAYS_RELEVANT;
    spec.only_relevant_to_owner = flags & ONLY_RELEVANT_TO_OWNER;
    return read_class(in, spec, error);
}

/* Comparing ------------------------------------------------------------------------------------*/

static bool same_bytes(const struct buffer *a, const struct buffer *b)
{
    return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

static bool property_agrees(const struct throng_property_spec *known,
                            const struct throng_property_spec *declared, struct throng_error *error)
{
    if (strcmp(known->name, declared->name) != 0)
        return FAIL(error, THRONG_CONFLICT, "it has property '%s' where this has '%s'", known->name,
                    declared->name);
    if (known->type != declared->type)
        return FAIL(error, THRONG_CONFLICT, "its property '%s' is %s, not %s", known->name,
                    type_name(known->type), type_name(declared->type));
    struct buffer a = {0}, b = {0};
    bool same = write_property(known, &a) && write_property(declared, &b) && same_bytes(&a, &b);
    buffer_free(&a);
    buffer_free(&b);
    return same || FAIL(error, THRONG_CONFLICT, "its property '%s' has other options", known->name);
}

static bool spec_agrees(const struct throng_class_spec *known,
                        const struct throng_class_spec *declared, struct throng_error *error)
{
    for (uint32_t i = 0; i < min_u64(known->property_count, declared->property_count); i++)
        if (!property_agrees(&known->properties[i], &declared->properties[i], error))
            return false;
    if (known->property_count != declared->property_count)
        return FAIL(error, THRONG_CONFLICT, "it has %u properties, not %u", known->property_count,
                    declared->property_count);

    for (size_t i = 0; i < COUNT_OF(class_settings); i++) {
        double value = class_setting_get(declared, &class_settings[i]);
        if (value != 0 && value != class_setting_get(known, &class_settings[i]))
            return FAIL(error, THRONG_CONFLICT, "its %s is not set to %g", class_settings[i].name,
                        value);
    }
    if (known->always_relevant != declared->always_relevant)
        return FAIL(error, THRONG_CONFLICT, "its always_relevant is the opposite");
    if (known->only_relevant_to_owner != declared->only_relevant_to_owner)
        return FAIL(error, THRONG_CONFLICT, "its only_relevant_to_owner is the opposite");
    return true;
}

bool definition_agrees(const struct throng_class *known, const struct throng_class *declared,
                       struct throng_error *error)
{
    if (spec_agrees(&known->spec, &declared->spec, error)) {
        if (same_bytes(&known->layout, &declared->layout))
            return true;
        error_set(error, THRONG_CONFLICT, "its RPCs differ");
    }
    return FAIL_WITHIN(error, "class %s is already defined otherwise", known->spec.path);
}

#include "protocol/schema/definition.h"

#include "protocol/base/arena.h"
#include "protocol/base/error.h"
#include "protocol/bounds.h"

/* Which of a property's optional fields follow. */
enum {
    HAS_PRECISION = 1,
    HAS_RANGE = 2,
    HAS_BITS = 4,
    HAS_MAX_BYTES = 8,
    HAS_VALUES = 16,
    HAS_ANY = 31,
};

/* A layout's flags. */
enum {
    TEMPORARY = 1
};

/* A definition's flags. */
enum {
    ALWAYS_RELEVANT = 1,
    ONLY_RELEVANT_TO_OWNER = 2,
    ADAPTIVE = 4,
    HAS_PACING = 8, /* the other settings follow, then `nearest` and the bands */
    ALL_FLAGS = 15,
};

enum {
    LEADING_SETTINGS = 4,    /* those of class_settings[] that come before the flags */
    SHORTEST_ITEM_BYTES = 5, /* of a property or an RPC */
};

/* Writing --------------------------------------------------------------------------------------*/

static uint8_t *put_name(uint8_t *at, const char *name)
{
    return put_bytes(at, name, strlen(name) + 1);
}

static bool write_name(const char *name, struct buffer *out)
{
    return buffer_append(out, name, strlen(name) + 1);
}

static bool write_options(const struct throng_property_spec *spec, struct buffer *out)
{
    uint8_t *at = buffer_reserve(out, 64 + (spec->value_count + 1UL) * (MAX_NAME_BYTES + 1));
    if (!at)
        return false;
    unsigned has = (spec->precision != 0 ? HAS_PRECISION : 0) |
                   (spec->min != 0 || spec->max != 0 ? HAS_RANGE : 0) |
                   (spec->bits ? HAS_BITS : 0) | (spec->max_bytes ? HAS_MAX_BYTES : 0) |
                   (spec->value_count ? HAS_VALUES : 0);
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
    if (spec->type == THRONG_TYPE_ARRAY)
        at = put_u32(put_u32(at, spec->count), spec->max_count);
    if (spec->type == THRONG_TYPE_COLLECTION)
        at = put_u8(put_u32(at, spec->max_count), spec->element != NULL);
    buffer_advance(out, at);
    return true;
}

static bool write_count(uint32_t count, struct buffer *out)
{
    return buffer_append(out, &(uint16_t){(uint16_t)count}, sizeof(uint16_t));
}

static bool write_properties(const struct throng_property_spec *specs, uint32_t count,
                             struct buffer *out);

static bool write_type(const struct throng_property_spec *spec, struct buffer *out)
{
    return write_options(spec, out) &&
           (!spec->fields || write_properties(spec->fields, spec->field_count, out)) &&
           (!spec->key || write_type(spec->key, out)) &&
           (!spec->element || write_type(spec->element, out));
}

static bool write_properties(const struct throng_property_spec *specs, uint32_t count,
                             struct buffer *out)
{
    bool written = write_count(count, out);
    for (uint32_t i = 0; written && i < count; i++)
        written = write_name(specs[i].name, out) && write_type(&specs[i], out);
    return written;
}

static bool write_rpc(const struct throng_rpc_spec *rpc, struct buffer *out)
{
    uint8_t kind[] = {(uint8_t)rpc->to, rpc->reliable};
    return write_name(rpc->name, out) && buffer_append(out, kind, sizeof kind) &&
           write_properties(rpc->args, rpc->arg_count, out);
}

/* A class with no flag and no ancestor leaves this out. */
static bool write_lineage(const struct throng_class *cls, struct buffer *out)
{
    uint8_t head[] = {cls->spec.temporary ? TEMPORARY : 0, (uint8_t)cls->ancestor_count};
    bool written = !(head[0] || head[1]) || buffer_append(out, head, sizeof head);
    for (uint32_t i = 0; written && i < cls->ancestor_count; i++)
        written = write_name(cls->ancestors[i], out);
    return written;
}

bool layout_write(const struct throng_class *cls, struct buffer *out, struct throng_error *error)
{
    const struct throng_class_spec *spec = &cls->spec;
    size_t start = out->size;
    bool written = write_name(spec->path, out) &&
                   write_properties(spec->properties, spec->property_count, out) &&
                   write_count(spec->rpc_count, out);
    for (uint32_t i = 0; written && i < spec->rpc_count; i++)
        written = write_rpc(&spec->rpcs[i], out);
    if (!written || !write_lineage(cls, out))
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    if (out->size - start > MAX_DEFINITION_BYTES)
        return FAIL(error, THRONG_LIMIT, "its names and types take %zu bytes, and the limit is %d",
                    out->size - start, MAX_DEFINITION_BYTES);
    return true;
}

static uint8_t *put_settings(uint8_t *at, const struct throng_class_spec *spec, size_t first,
                             size_t end)
{
    for (size_t i = first; i < end; i++)
        at = put_f64(at, class_setting_get(spec, &class_settings[i]));
    return at;
}

bool definition_write(const struct throng_class *cls, struct buffer *out)
{
    const struct throng_class_spec *spec = &cls->spec;
    uint8_t *at = buffer_reserve(out, sizeof *spec + cls->layout.size);
    if (!at)
        return false;
    size_t band_count = class_band_count(spec);
    bool paced = spec->min_update_hz != 0 || spec->nearest || band_count;
    at = put_settings(at, spec, 0, LEADING_SETTINGS);
    at = put_u8(at, (spec->always_relevant ? ALWAYS_RELEVANT : 0) |
                        (spec->only_relevant_to_owner ? ONLY_RELEVANT_TO_OWNER : 0) |
                        (spec->adaptive ? ADAPTIVE : 0) | (paced ? HAS_PACING : 0));
    if (paced) {
        at = put_settings(at, spec, LEADING_SETTINGS, COUNT_OF(class_settings));
        at = put_u8(put_u32(at, spec->nearest), (uint8_t)band_count);
        at = put_bytes(at, spec->bands, band_count * sizeof *spec->bands);
    }
    buffer_advance(out, put_bytes(at, cls->layout.data, cls->layout.size));
    return true;
}

/* Reading --------------------------------------------------------------------------------------*/

/* Builds a spec whose names point into the bytes, and whose arrays lie in `scratch`. */
struct parser {
    struct reader in;
    struct allocation *scratch;
    bool out_of_memory;
};

static const char *read_name(struct reader *in)
{
    size_t size = strnlen((const char *)in->at, reader_left(in));
    const char *name = (const char *)read_span(in, size + 1);
    return name ? name : "";
}

/* Room for `*count` items. After any failure it is NULL, and there are none. */
static void *make_array(struct parser *parser, uint32_t *count, size_t size, size_t shortest)
{
    void *items = NULL;
    if (!parser->in.failed && *count * shortest <= reader_left(&parser->in)) {
        items = arena_copy(&parser->scratch, NULL, *count * size, NULL);
        parser->out_of_memory = !items;
    }
    if (!items) {
        reader_fail(&parser->in);
        *count = 0;
    }
    return items;
}

static void *read_array(struct parser *parser, uint32_t *count, size_t size, size_t shortest)
{
    *count = read_u16(&parser->in);
    return make_array(parser, count, size, shortest);
}

static void read_options(struct parser *parser, struct throng_property_spec *spec)
{
    struct reader *in = &parser->in;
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

static void read_type(struct parser *parser, struct throng_property_spec *spec, unsigned depth);

static const struct throng_property_spec *read_properties(struct parser *parser, uint32_t *count,
                                                          unsigned depth)
{
    struct throng_property_spec *specs =
        read_array(parser, count, sizeof *specs, SHORTEST_ITEM_BYTES);
    for (uint32_t i = 0; i < *count; i++) {
        specs[i].name = read_name(&parser->in);
        read_type(parser, &specs[i], depth);
    }
    return specs;
}

static const struct throng_property_spec *read_part(struct parser *parser, unsigned depth)
{
    struct throng_property_spec *spec = make_array(parser, &(uint32_t){1}, sizeof *spec, 1);
    if (spec)
        read_type(parser, spec, depth);
    return spec;
}

static void read_type(struct parser *parser, struct throng_property_spec *spec, unsigned depth)
{
    struct reader *in = &parser->in;
    if (depth > MAX_NESTING)
        reader_fail(in);
    read_options(parser, spec);
    if (spec->type == THRONG_TYPE_STRUCT) {
        spec->fields = read_properties(parser, &spec->field_count, depth + 1);
    } else if (spec->type == THRONG_TYPE_ARRAY) {
        spec->count = read_u32(in);
        spec->max_count = read_u32(in);
        spec->element = read_part(parser, depth + 1);
    } else if (spec->type == THRONG_TYPE_COLLECTION) {
        spec->max_count = read_u32(in);
        bool has_element = read_u8(in);
        spec->key = read_part(parser, depth + 1);
        spec->element = has_element ? read_part(parser, depth + 1) : NULL;
    }
}

static void read_members(struct parser *parser, struct throng_class_spec *spec)
{
    spec->properties = read_properties(parser, &spec->property_count, 0);
    struct throng_rpc_spec *rpcs =
        read_array(parser, &spec->rpc_count, sizeof *rpcs, SHORTEST_ITEM_BYTES);
    for (uint32_t i = 0; i < spec->rpc_count; i++) {
        rpcs[i].name = read_name(&parser->in);
        rpcs[i].to = read_u8(&parser->in);
        rpcs[i].reliable = read_u8(&parser->in);
        rpcs[i].args = read_properties(parser, &rpcs[i].arg_count, 0);
    }
    spec->rpcs = rpcs;
}

/* Returns how many ancestors there are. */
static uint32_t read_lineage(struct reader *in, struct throng_class_spec *spec,
                             const char *ancestors[UINT8_MAX])
{
    if (!reader_left(in))
        return 0;
    unsigned flags = read_u8(in), count = read_u8(in);
    if (flags & ~TEMPORARY || !(flags || count))
        reader_fail(in);
    spec->temporary = flags & TEMPORARY;
    for (unsigned i = 0; i < count; i++)
        ancestors[i] = read_name(in);
    return count;
}

static struct throng_class *read_class(struct reader in, struct throng_class_spec spec,
                                       struct throng_error *error)
{
    if (reader_left(&in) > MAX_DEFINITION_BYTES) {
        error_set(error, THRONG_LIMIT, "a class's layout has at most %d bytes",
                  MAX_DEFINITION_BYTES);
        return NULL;
    }
    struct parser parser = {.in = in};
    const char *ancestors[UINT8_MAX];
    spec.path = read_name(&parser.in);
    read_members(&parser, &spec);
    uint32_t ancestor_count = read_lineage(&parser.in, &spec, ancestors);

    struct throng_class *cls = NULL;
    if (reader_finished(&parser.in))
        cls = class_create_flat(&spec, ancestors, ancestor_count, error);
    else if (parser.out_of_memory)
        error_set(error, THRONG_NO_MEMORY, "out of memory");
    else
        error_set(error, THRONG_INVALID, "the layout of class '%.80s' is malformed", spec.path);
    arena_free(&parser.scratch);
    return cls;
}

struct throng_class *layout_read(const uint8_t *data, size_t size, struct throng_error *error)
{
    return read_class(reader_of(data, size), (struct throng_class_spec){0}, error);
}

static void read_settings(struct reader *in, struct throng_class_spec *spec, size_t first,
                          size_t end)
{
    for (size_t i = first; i < end; i++)
        read_bytes(in, (char *)spec + class_settings[i].offset, sizeof(double));
}

struct throng_class *definition_read(const uint8_t *data, size_t size, struct throng_error *error)
{
    struct reader in = reader_of(data, size);
    struct throng_class_spec spec = {0};
    read_settings(&in, &spec, 0, LEADING_SETTINGS);
    unsigned flags = read_u8(&in);
    if (flags & ~ALL_FLAGS)
        reader_fail(&in);
    spec.always_relevant = flags & ALWAYS_RELEVANT;
    spec.only_relevant_to_owner = flags & ONLY_RELEVANT_TO_OWNER;
    spec.adaptive = flags & ADAPTIVE;
    if (flags & HAS_PACING) {
        read_settings(&in, &spec, LEADING_SETTINGS, COUNT_OF(class_settings));
        spec.nearest = read_u32(&in);
        size_t band_count = read_u8(&in);
        if (band_count > THRONG_MAX_BANDS)
            reader_fail(&in);
        else
            read_bytes(&in, spec.bands, band_count * sizeof *spec.bands);
    }
    return read_class(in, spec, error);
}

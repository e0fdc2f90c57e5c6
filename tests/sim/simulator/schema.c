/* Random classes, and random values for their properties. */
#include <math.h>
#include <stdio.h>

#include "tests/sim/simulator/play.h"

static const char *const names[REF_PROPERTIES] = {"a", "b", "c", "d", "e", "f", "g",
                                                  "h", "i", "j", "k", "l", "m", "n"};

static bool is_signed(enum throng_type type)
{
    return type >= THRONG_TYPE_INT8 && type <= THRONG_TYPE_INT64;
}

static bool is_integer(enum throng_type type)
{
    return type >= THRONG_TYPE_INT8 && type <= THRONG_TYPE_UINT64;
}

/* Classes ------------------------------------------------------------------------------------- */

static struct throng_property_spec choose_type(struct play *play, bool roomy)
{
    struct throng_property_spec spec = {.type = play_pick(play, THRONG_TYPE_ACTOR + 1)};
    if (play_one_in(play, 12))
        spec.type = THRONG_TYPE_ACTOR;

    if (is_integer(spec.type) && play_one_in(play, 3)) {
        spec.min = is_signed(spec.type) ? -ONE_OF(play, 1, 100) : ONE_OF(play, 0, 3);
        spec.max = 4 + play_pick(play, 120);
    } else if (spec.type == THRONG_TYPE_ENUM) {
        spec.values = names;
        spec.value_count = 2 + play_pick(play, REF_PROPERTIES - 1);
    } else if (spec.type >= THRONG_TYPE_FLOAT && spec.type <= THRONG_TYPE_VEC3) {
        spec.precision = ONE_OF(play, 0, 0.001, 0.25, 3);
        spec.max = spec.precision != 0 ? ONE_OF(play, 0, 30, 3000) : 0;
        spec.min = 0 - spec.max;
    } else if (spec.type >= THRONG_TYPE_NORMAL && spec.type <= THRONG_TYPE_QUAT) {
        spec.bits = (uint32_t)ONE_OF(play, 0, 2, 8, 9, 20);
    } else if (spec.type == THRONG_TYPE_STRING || spec.type == THRONG_TYPE_BYTES) {
        spec.max_bytes = roomy ? PLAY_TEXT_BYTES : 1 + play_pick(play, 24);
    }
    return spec;
}

static void choose_properties(struct play *play, struct play_class *cls)
{
    uint32_t count = 1 + play_pick(play, REF_PROPERTIES);
    uint32_t conditional_in_4 = play_pick(play, 4);
    cls->location = play_one_in(play, 8) ? -1 : (int)play_pick(play, count);
    bool faces = false;

    for (uint32_t i = 0; i < count; i++) {
        struct throng_property_spec *spec = &cls->properties[i];
        *spec = choose_type(play, i < 2);
        if ((int)i == cls->location) {
            *spec = (struct throng_property_spec){.type = THRONG_TYPE_VEC3,
                                                  .role = THRONG_ROLE_LOCATION,
                                                  .precision = ONE_OF(play, 0, 0.01, 0.5)};
        } else if (spec->type == THRONG_TYPE_ANGLE && !faces) {
            spec->role = THRONG_ROLE_FACING;
            faces = true;
        }
        spec->name = names[i];
        if (play_pick(play, 4) < conditional_in_4)
            spec->condition = play_pick(play, THRONG_CONDITION_NEVER + 1);
    }
    cls->spec.properties = cls->properties;
    cls->spec.property_count = count;
}

void schema_choose(struct play *play)
{
    for (int i = 0; i < PLAY_CLASSES; i++) {
        struct play_class *cls = &play->classes[i];
        snprintf(cls->path, sizeof cls->path, "/Play/%d", i);
        cls->spec.path = cls->path;
        cls->spec.update_hz = ONE_OF(play, 0, 0, 0, 0, 100, 20, 8, 2);
        cls->spec.cull_distance = ONE_OF(play, 0, 0, 12, 40, 64, 100, 300) * play->metre;
        cls->spec.priority = ONE_OF(play, 0, 0, 0.25, 4);
        cls->spec.relevant_timeout_s = ONE_OF(play, 0, THRONG_NO_TIMEOUT, 0.3, 1.5);
        cls->spec.always_relevant = play_one_in(play, 9);
        cls->spec.only_relevant_to_owner = !cls->spec.always_relevant && play_one_in(play, 8);
        choose_properties(play, cls);
    }
}

/* Values -------------------------------------------------------------------------------------- */

/* A step of any size, so that deltas of every width are made. */
static int64_t choose_step(struct play *play)
{
    unsigned bits = 1 + play_pick(play, play_one_in(play, 4) ? 63 : 8);
    return (int64_t)(play_bits(play) & low_bits(bits)) - (int64_t)bit_at(bits - 1);
}

static struct throng_value choose_integer(struct play *play,
                                          const struct throng_property_spec *spec, uint64_t last)
{
    if (spec->max != 0)
        return throng_int((int64_t)spec->min +
                          play_pick(play, (uint32_t)(spec->max - spec->min) + 1));
    unsigned unused = 64 - (8U << (spec->type - THRONG_TYPE_INT8) % 4);
    uint64_t wrapped = (last + (uint64_t)choose_step(play)) << unused;
    return is_signed(spec->type) ? throng_int((int64_t)wrapped >> unused)
                                 : throng_uint(wrapped >> unused);
}

static double choose_real(struct play *play, const struct throng_property_spec *spec, double last)
{
    if (spec->type != THRONG_TYPE_ANGLE && play_one_in(play, 20))
        return ONE_OF(play, 0, -0.0, INFINITY, -INFINITY, spec->precision != 0 ? 1e30 : NAN);
    double most = ONE_OF(play, 0, 0.01, 1, 500);
    return (isfinite(last) ? last : 0) + play_spread(play, most);
}

static struct throng_value choose_text(struct play *play, const struct throng_property_spec *spec,
                                       char *text)
{
    uint32_t size = play_pick(play, spec->max_bytes + 1);
    for (uint32_t i = 0; i < size; i++)
        text[i] =
            (char)(spec->type == THRONG_TYPE_STRING ? 'a' + play_pick(play, 26) : play_bits(play));
    struct throng_value value = throng_bytes(text, size);
    if (spec->type == THRONG_TYPE_STRING)
        value.kind = THRONG_KIND_STRING;
    return value;
}

struct throng_value schema_value(struct play *play, const struct throng_property_spec *spec,
                                 struct throng_value last, char text[PLAY_TEXT_BYTES])
{
    if (is_integer(spec->type))
        return choose_integer(play, spec, last.as.natural);
    switch (spec->type) {
    case THRONG_TYPE_BOOL:
        return throng_bool(!last.as.boolean);
    case THRONG_TYPE_ENUM:
        return throng_string(names[play_pick(play, spec->value_count)]);
    case THRONG_TYPE_STRING:
    case THRONG_TYPE_BYTES:
        return choose_text(play, spec, text);
    case THRONG_TYPE_VEC3:
        for (int i = 0; i < 3; i++)
            last.as.vector[i] = choose_real(play, spec, last.as.vector[i]);
        return last;
    case THRONG_TYPE_NORMAL:
    case THRONG_TYPE_QUAT:
        for (int i = 0; i < 4; i++)
            last.as.vector[i] = play_spread(play, 1);
        return last;
    default:
        return throng_real(choose_real(play, spec, last.as.real));
    }
}

static uint64_t mix(uint64_t print, uint64_t word)
{
    print = (print ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return print ^ print >> 29;
}

uint64_t fingerprint(struct throng_value value)
{
    uint64_t print = mix(0, value.kind), words[4];
    memcpy(words, value.as.vector, sizeof words);
    switch (value.kind) {
    case THRONG_KIND_NONE:
        return 0;
    case THRONG_KIND_BOOL:
        return mix(print, value.as.boolean);
    case THRONG_KIND_STRING:
    case THRONG_KIND_BYTES:
        for (size_t i = 0; i < value.as.span.size; i++)
            print = mix(print, (uint8_t)value.as.span.data[i]);
        return print;
    case THRONG_KIND_QUAT:
        return mix(mix(mix(mix(print, words[0]), words[1]), words[2]), words[3]);
    case THRONG_KIND_VEC3:
        return mix(mix(mix(print, words[0]), words[1]), words[2]);
    default:
        return mix(print, words[0]);
    }
}

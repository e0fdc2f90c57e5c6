/* Random values of any type. */
#include <math.h>

#include "tests/sim/simulator/play.h"

enum {
    SHORT_BYTES = 300, /* a value may have this much and draw on no allowance */
    MARK_SPACING = 40,
};

#define FIVE_PATHS(folder) folder "0", folder "1", folder "2", folder "3", folder "4"
const char *const asset_paths[PLAY_ASSETS] = {
    "",
    "x",
    "Tür",
    "/Game/A/Path/That/Is/Long/Enough/To/Be/Cut/Into/Two/Fragments/Of/The/Reliable/Stream/Since/"
    "Each/Of/Those/Has/No/More/Than/Two/Hundred/And/Forty/Bytes/In/It/And/This/Has/A/Few/More/"
    "Than/That/But/Not/As/Many/As/The/Longest/That/An/Asset/May/Have",
    FIVE_PATHS("/Game/Meshes/"),
    FIVE_PATHS("/Game/Sounds/"),
    FIVE_PATHS("/Game/Skins/"),
    FIVE_PATHS("Socket"),
};

void choose_afresh(struct play *play)
{
    play->values.part_count = play->values.text_size = 0;
}

/* Numbers ------------------------------------------------------------------------------------- */

/* A step of any size, so that deltas of every width are made. */
static int64_t choose_step(struct play *play)
{
    unsigned bits = 1 + play_pick(play, play_one_in(play, 4) ? 63 : 8);
    return (int64_t)(play_bits(play) & low_bits(bits)) - (int64_t)bit_at(bits - 1);
}

/* Wraps `bits` into the type's range. */
static struct throng_value make_integer(const struct throng_property_spec *spec, uint64_t bits)
{
    unsigned unused = 64 - (8U << (spec->type - THRONG_TYPE_INT8) % 4);
    if (spec->max != 0)
        bits = (uint64_t)(int64_t)spec->min + bits % (uint64_t)(spec->max - spec->min + 1);
    return type_is_signed(spec->type) ? throng_int((int64_t)(bits << unused) >> unused)
                                      : throng_uint(bits << unused >> unused);
}

static double choose_real(struct play *play, const struct throng_property_spec *spec, double last)
{
    if (spec->type != THRONG_TYPE_ANGLE && play_one_in(play, 20))
        return ONE_OF(play, 0, -0.0, INFINITY, -INFINITY, spec->precision != 0 ? 1e30 : NAN);
    double most = ONE_OF(play, 0, 0.01, 1, 500);
    return (isfinite(last) ? last : 0) + play_spread(play, most);
}

/* Texts and lists ----------------------------------------------------------------------------- */

/* Up to `most` units of `unit_bytes` each. Few are long, or a slow link would never catch up. */
static uint32_t choose_length(struct play *play, uint32_t most, size_t unit_bytes)
{
    size_t *allowance = &play->values.allowance_bytes;
    uint32_t length = play_one_in(play, 8) ? most : play_pick(play, most + 1);
    if (length * unit_bytes <= SHORT_BYTES)
        return length;
    if (length * unit_bytes > *allowance || play_one_in(play, 2))
        return (uint32_t)(length % (SHORT_BYTES / unit_bytes));
    *allowance -= length * unit_bytes;
    return length;
}

static struct throng_value make_text(struct play *play, const struct throng_property_spec *spec,
                                     size_t size, char **text)
{
    *text = play->values.text + play->values.text_size;
    play->values.text_size += size;
    assert(play->values.text_size <= SCRATCH_BYTES);
    struct throng_value value = throng_bytes(*text, size);
    if (spec->type == THRONG_TYPE_STRING)
        value.kind = THRONG_KIND_STRING;
    return value;
}

static struct throng_value choose_text(struct play *play, const struct throng_property_spec *spec,
                                       const char *mark)
{
    char *text;
    uint32_t size = choose_length(play, spec->max_bytes, 1);
    struct throng_value value = make_text(play, spec, size, &text);
    for (uint32_t i = 0; i < size; i++)
        text[i] =
            (char)(spec->type == THRONG_TYPE_STRING ? 'a' + play_pick(play, 26) : play_bits(play));
    for (uint32_t i = 0; mark && i + MARK_BYTES <= size; i += MARK_SPACING)
        memcpy(text + i, mark, MARK_BYTES);
    return value;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the schema nests
static struct throng_value choose_list(struct play *play, const struct throng_property_spec *spec,
                                       struct recipe *recipe)
{
    uint32_t count = spec->field_count + spec->count;
    if (!count)
        count = choose_length(play, spec->max_count, sizeof(uint32_t));
    struct throng_value *parts = play->values.parts + play->values.part_count;
    play->values.part_count += count;
    assert(play->values.part_count <= SCRATCH_PARTS);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = choose_value(play, type_of_part(spec, i), (struct throng_value){0}, recipe);
    return throng_list(parts, count);
}

/* Any type ------------------------------------------------------------------------------------ */

static struct throng_value choose_reference(struct play *play, struct recipe *recipe)
{
    uint32_t which = play_pick(play, VALUE_TARGETS);
    recipe->used |= 1U << which;
    return throng_reference(recipe->names[which]);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the schema nests
struct throng_value choose_value(struct play *play, const struct throng_property_spec *spec,
                                 struct throng_value last, struct recipe *recipe)
{
    if (type_is_integer(spec->type))
        return make_integer(spec, last.as.natural + (uint64_t)choose_step(play));
    switch (spec->type) {
    case THRONG_TYPE_BOOL:
        return throng_bool(last.kind ? !last.as.boolean : play_one_in(play, 2));
    case THRONG_TYPE_ENUM:
        return throng_string(spec->values[play_pick(play, spec->value_count)]);
    case THRONG_TYPE_ASSET:
        return throng_string(asset_paths[play_pick(play, PLAY_ASSETS)]);
    case THRONG_TYPE_ACTOR:
        return choose_reference(play, recipe);
    case THRONG_TYPE_STRING:
    case THRONG_TYPE_BYTES:
        return choose_text(play, spec, recipe->mark);
    case THRONG_TYPE_STRUCT:
    case THRONG_TYPE_ARRAY:
        return choose_list(play, spec, recipe);
    case THRONG_TYPE_VEC3:
        last.kind = THRONG_KIND_VEC3;
        for (int i = 0; i < 3; i++)
            last.as.vector[i] = choose_real(play, spec, last.as.vector[i]);
        return last;
    case THRONG_TYPE_NORMAL:
    case THRONG_TYPE_QUAT:
        last.kind = spec->type == THRONG_TYPE_QUAT ? THRONG_KIND_QUAT : THRONG_KIND_VEC3;
        for (int i = 0; i < 4; i++)
            last.as.vector[i] = play_spread(play, 1);
        return last;
    default:
        return throng_real(choose_real(play, spec, last.as.real));
    }
}

struct throng_value choose_key(struct play *play, const struct throng_property_spec *spec,
                               uint32_t number)
{
    if (type_is_integer(spec->type))
        return make_integer(spec, number * UINT64_C(0x9e3779b97f4a7c15));
    if (spec->type == THRONG_TYPE_BOOL)
        return throng_bool(number % 2);
    if (spec->type == THRONG_TYPE_ENUM)
        return throng_string(spec->values[number % spec->value_count]);
    if (spec->type == THRONG_TYPE_ASSET)
        return throng_string(asset_paths[number % PLAY_ASSETS]);
    char *text;
    struct throng_value key = make_text(play, spec, number % (spec->max_bytes + 1), &text);
    memset(text, (int)('A' + number % 26), key.as.span.size);
    return key;
}

#include "bench/workload/kit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RESTLESS_STATS = 6, /* the first in the table */
    AXIS_BITS = 10,     /* of a vec3's code, for each of its axes */
    AXIS_ZERO = 1 << (AXIS_BITS - 1),
    ANGLE_BITS = 16,
    LONGEST_STRIDE = 16, /* of a code, in one change */
    ITEM_KINDS = 500,
    SWAP_ONE_IN = 4, /* edits that replace the item, and do not use it */
};

#define STEP 0.01 /* of a float or a vec3 */
#define DEGREES_PER_CODE (360.0 / (1 << ANGLE_BITS))

static const char *const stances[] = {"standing", "crouched", "prone", "gliding"};

/* clang-format off */
#define SECRET .condition = THRONG_CONDITION_OWNER_ONLY
#define STAT(name_, type_, ...) {.name = (name_), .type = THRONG_TYPE_##type_, __VA_ARGS__}

static const struct throng_property_spec stats[] = {
    STAT("velocity", VEC3, .precision = STEP),
    STAT("aim_pitch", ANGLE, .bits = ANGLE_BITS),
    STAT("aim_yaw", ANGLE, .bits = ANGLE_BITS),
    STAT("stride", FLOAT, .precision = STEP),
    STAT("stamina", FLOAT, .precision = STEP, SECRET),
    STAT("last_input", UINT32, SECRET),

    STAT("ammo", UINT16, SECRET),
    STAT("spare_ammo", UINT16, SECRET),
    STAT("wood", UINT16, SECRET),
    STAT("stone", UINT16, SECRET),
    STAT("metal", UINT16, SECRET),
    STAT("cooldown", FLOAT, .precision = STEP, SECRET),
    STAT("waypoint", VEC3, .precision = STEP, SECRET),
    STAT("is_spotted", BOOL, SECRET),

    STAT("name", STRING, .max_bytes = STAT_TEXT_BYTES - 1),
    STAT("stance", ENUM, .values = stances, .value_count = COUNT_OF(stances)),
    STAT("team", UINT8), STAT("shield", UINT8), STAT("armour", UINT8), STAT("kills", UINT8),
    STAT("shots", UINT8), STAT("emote", UINT8),
    STAT("weapon", UINT16), STAT("outfit", UINT16), STAT("glider", UINT16), STAT("ping", UINT16),
    STAT("score", UINT32), STAT("effects", UINT32),
    STAT("is_aiming", BOOL), STAT("is_firing", BOOL), STAT("is_reloading", BOOL),
    STAT("is_sprinting", BOOL), STAT("is_downed", BOOL),
    STAT("speed_scale", FLOAT, .precision = STEP), STAT("revival", FLOAT, .precision = STEP),
    STAT("lean", ANGLE, .bits = ANGLE_BITS),
    STAT("last_hit", VEC3, .precision = STEP),
};
/* clang-format on */

static_assert(COUNT_OF(stats) == STATS, "a row for each stat");

void kit_describe(struct throng_property_spec properties[KIT_PROPERTIES])
{
    static const struct throng_property_spec fields[ITEM_FIELDS] = {
        [ITEM_KIND] = {.name = "kind", .type = THRONG_TYPE_UINT16},
        [ITEM_USES] = {.name = "uses", .type = THRONG_TYPE_UINT16},
    };
    static const struct throng_property_spec key = {.type = THRONG_TYPE_UINT32};
    static const struct throng_property_spec element = {
        .type = THRONG_TYPE_STRUCT, .fields = fields, .field_count = ITEM_FIELDS};
    memcpy(properties, pose_properties, sizeof pose_properties);
    memcpy(properties + KIT_FIRST_STAT, stats, sizeof stats);
    properties[KIT_INVENTORY] =
        (struct throng_property_spec){"inventory", THRONG_TYPE_COLLECTION, .key = &key,
                                      .element = &element, .max_count = INVENTORY_ITEMS};
}

/* Stats --------------------------------------------------------------------------------------- */

bool stat_is_secret(uint32_t stat)
{
    return stats[stat].condition == THRONG_CONDITION_OWNER_ONLY;
}

static uint32_t code_count(uint32_t stat)
{
    switch (stats[stat].type) {
    case THRONG_TYPE_BOOL:
        return 2;
    case THRONG_TYPE_ENUM:
        return stats[stat].value_count;
    case THRONG_TYPE_UINT8:
        return UINT8_MAX + 1;
    case THRONG_TYPE_UINT16:
    case THRONG_TYPE_FLOAT:
        return UINT16_MAX + 1;
    case THRONG_TYPE_ANGLE:
        return 1 << ANGLE_BITS;
    default:
        return 1 << 3 * AXIS_BITS;
    }
}

static double axis_value(uint32_t code, int axis)
{
    return ((int)(code >> axis * AXIS_BITS & low_bits(AXIS_BITS)) - AXIS_ZERO) * STEP;
}

static uint32_t axis_code(const struct throng_value *value, int axis)
{
    return (uint32_t)(lrint(value->as.vector[axis] / STEP) + AXIS_ZERO) << axis * AXIS_BITS;
}

struct throng_value stat_value(uint32_t stat, uint32_t code, char text[STAT_TEXT_BYTES])
{
    switch (stats[stat].type) {
    case THRONG_TYPE_BOOL:
        return throng_bool(code);
    case THRONG_TYPE_FLOAT:
        return throng_real(code * STEP);
    case THRONG_TYPE_ANGLE:
        return throng_real(code * DEGREES_PER_CODE);
    case THRONG_TYPE_VEC3:
        return throng_vec3(axis_value(code, 0), axis_value(code, 1), axis_value(code, 2));
    case THRONG_TYPE_STRING:
        snprintf(text, STAT_TEXT_BYTES, "%08x", code);
        return throng_string(text);
    default:
        return throng_uint(code);
    }
}

uint32_t stat_code(uint32_t stat, const struct throng_value *value)
{
    char text[STAT_TEXT_BYTES] = "";
    switch (value->kind) {
    case THRONG_KIND_NONE:
        return STAT_ABSENT;
    case THRONG_KIND_BOOL:
        return value->as.boolean;
    case THRONG_KIND_REAL:
        return (uint32_t)lrint(value->as.real /
                               (stats[stat].type == THRONG_TYPE_ANGLE ? DEGREES_PER_CODE : STEP));
    case THRONG_KIND_VEC3:
        return axis_code(value, 0) | axis_code(value, 1) | axis_code(value, 2);
    case THRONG_KIND_STRING:
        memcpy(text, value->as.span.data, min_u64(value->as.span.size, sizeof text - 1));
        return (uint32_t)strtoul(text, NULL, 16);
    default:
        return (uint32_t)value->as.natural;
    }
}

/* Items --------------------------------------------------------------------------------------- */

struct throng_item item_value(const struct item *item, struct throng_value fields[ITEM_FIELDS])
{
    fields[ITEM_KIND] = throng_uint(item->kind);
    fields[ITEM_USES] = throng_uint(item->uses);
    return (struct throng_item){throng_uint(item->key), throng_list(fields, ITEM_FIELDS)};
}

struct item item_read(const struct throng_item *value)
{
    struct throng_value fields[ITEM_FIELDS] = {0};
    throng_list_unpack(&value->value, fields, ITEM_FIELDS);
    return (struct item){(uint32_t)value->key.as.natural, (uint16_t)fields[ITEM_KIND].as.natural,
                         (uint16_t)fields[ITEM_USES].as.natural};
}

/* Play ---------------------------------------------------------------------------------------- */

struct kit kit_make(struct dice *dice)
{
    struct kit kit;
    for (uint32_t stat = 0; stat < STATS; stat++)
        kit.sheet.codes[stat] = dice_below(dice, code_count(stat));
    for (uint32_t place = 0; place < INVENTORY_ITEMS; place++)
        kit.items[place] = (struct item){place, .kind = dice_below(dice, ITEM_KINDS)};
    return kit;
}

/* A short way, but never by nothing, and along every axis of a vec3. */
static void change_stat(struct sheet *sheet, uint32_t stat, struct dice *dice)
{
    uint32_t count = code_count(stat), stride = 0;
    for (int axis = 0; axis < (stats[stat].type == THRONG_TYPE_VEC3 ? 3 : 1); axis++)
        stride |= (1 + dice_below(dice, min_u64(count - 1, LONGEST_STRIDE))) << axis * AXIS_BITS;
    sheet->codes[stat] = (sheet->codes[stat] + stride) % count;
}

static void edit_item(struct item *item, struct dice *dice)
{
    if (dice_below(dice, SWAP_ONE_IN) == 0)
        *item = (struct item){item->key + INVENTORY_ITEMS, .kind = dice_below(dice, ITEM_KINDS)};
    else
        item->uses++;
}

void kit_step(struct kit *kit, struct dice *dice, double tick_s)
{
    for (uint32_t stat = 0; stat < RESTLESS_STATS; stat++)
        change_stat(&kit->sheet, stat, dice);
    if (dice_unit(dice) < tick_s)
        change_stat(&kit->sheet, RESTLESS_STATS + dice_below(dice, STATS - RESTLESS_STATS), dice);
    if (dice_unit(dice) < tick_s)
        edit_item(&kit->items[dice_below(dice, INVENTORY_ITEMS)], dice);
}

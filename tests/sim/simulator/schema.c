/* Random classes. */
#include <stdio.h>

#include "tests/sim/simulator/steps.h"

enum {
    CORE_BYTES = 1120,
    NUMBER_BYTES = 24, /* no number is stored in more */
    LENGTH_BYTES = 4,
    TEXT_BYTES = 300,
    DEEPEST = 3,
};

static const char *const names[REF_PROPERTIES] = {"a", "b", "c", "d", "e", "f", "g",
                                                  "h", "i", "j", "k", "l", "m", "n"};

/* Types --------------------------------------------------------------------------------------- */

static struct throng_property_spec *new_parts(struct play *play, uint32_t count)
{
    play->part_count += count;
    assert(play->part_count <= COUNT_OF(play->parts));
    return &play->parts[play->part_count - count];
}

static struct throng_property_spec choose_options(struct play *play, enum throng_type type,
                                                  bool roomy)
{
    struct throng_property_spec spec = {.type = type};
    if (type_is_integer(type) && play_one_in(play, 3)) {
        spec.min = type_is_signed(type) ? -ONE_OF(play, 1, 100) : ONE_OF(play, 0, 3);
        spec.max = 4 + play_pick(play, 120);
    } else if (type == THRONG_TYPE_ENUM) {
        spec.values = names;
        spec.value_count = 2 + play_pick(play, REF_PROPERTIES - 1);
    } else if (type >= THRONG_TYPE_FLOAT && type <= THRONG_TYPE_VEC3) {
        spec.precision = ONE_OF(play, 0, 0.001, 0.25, 3);
        spec.max = spec.precision != 0 ? ONE_OF(play, 0, 30, 3000) : 0;
        spec.min = 0 - spec.max;
    } else if (type >= THRONG_TYPE_NORMAL && type <= THRONG_TYPE_QUAT) {
        spec.bits = (uint32_t)ONE_OF(play, 0, 2, 8, 9, 20);
    } else if (type == THRONG_TYPE_STRING || type == THRONG_TYPE_BYTES) {
        spec.max_bytes = roomy ? TEXT_BYTES : 1 + play_pick(play, 24);
    }
    return spec;
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST levels
static struct throng_property_spec choose_type(struct play *play, bool roomy, int depth)
{
    enum throng_type type = play_pick(play, THRONG_TYPE_ACTOR + 1);
    if (play_one_in(play, 12))
        type = THRONG_TYPE_ACTOR;
    if (play_has(play, FEATURE_COMPOSITES) && play_one_in(play, 4))
        type = THRONG_TYPE_ASSET + play_pick(play, depth < DEEPEST ? 3 : 1);
    struct throng_property_spec spec = choose_options(play, type, roomy);
    if (type != THRONG_TYPE_STRUCT && type != THRONG_TYPE_ARRAY)
        return spec;

    uint32_t count = 1 + play_pick(play, 3), kinds = type == THRONG_TYPE_STRUCT ? count : 1;
    struct throng_property_spec *parts = new_parts(play, kinds);
    for (uint32_t i = 0; i < kinds; i++) {
        parts[i] = choose_type(play, roomy && !depth, depth + 1);
        parts[i].name = type == THRONG_TYPE_STRUCT ? names[i] : NULL;
    }
    if (type == THRONG_TYPE_STRUCT) {
        spec.fields = parts;
        spec.field_count = count;
    } else {
        spec.element = parts;
        *(play_one_in(play, 3) ? &spec.count : &spec.max_count) = count + 1;
    }
    return spec;
}

/* One that no core can hold. */
static struct throng_property_spec choose_long_type(struct play *play)
{
    if (play_one_in(play, 3)) {
        struct throng_property_spec *element = new_parts(play, 1);
        element->type = (enum throng_type)ONE_OF(play, THRONG_TYPE_INT32, THRONG_TYPE_ACTOR);
        return (struct throng_property_spec){
            .type = THRONG_TYPE_ARRAY, .element = element, .max_count = 600};
    }
    return (struct throng_property_spec){.type = THRONG_TYPE_STRING + play_pick(play, 2),
                                         .max_bytes = (uint32_t)ONE_OF(play, 1200, 5000, 65536)};
}

static struct throng_property_spec choose_collection(struct play *play)
{
    struct throng_property_spec *parts = new_parts(play, 2);
    enum throng_type key = play_one_in(play, 2)
                               ? play_pick(play, THRONG_TYPE_ENUM + 1)
                               : (enum throng_type)ONE_OF(play, THRONG_TYPE_STRING,
                                                          THRONG_TYPE_BYTES, THRONG_TYPE_ASSET);
    parts[0] = choose_options(play, key, false);
    parts[1] = play_one_in(play, 8)   ? choose_long_type(play)
               : play_one_in(play, 3) ? choose_options(play, THRONG_TYPE_STRING, true)
                                      : choose_type(play, true, 1);
    return (struct throng_property_spec){.type = THRONG_TYPE_COLLECTION,
                                         .key = parts,
                                         .element = play_one_in(play, 6) ? NULL : parts + 1,
                                         .max_count = (uint32_t)ONE_OF(play, 3, 6, 6, 100)};
}

/* No less than its stored form can take. */
// NOLINTNEXTLINE(misc-no-recursion): DEEPEST levels
static size_t most_bytes(const struct throng_property_spec *spec)
{
    if (spec->type == THRONG_TYPE_ARRAY)
        return LENGTH_BYTES + (spec->count + spec->max_count) * most_bytes(spec->element);
    size_t size = LENGTH_BYTES + spec->max_bytes;
    for (uint32_t i = 0; i < spec->field_count; i++)
        size += most_bytes(&spec->fields[i]);
    return size > LENGTH_BYTES ? size : NUMBER_BYTES;
}

/* Classes ------------------------------------------------------------------------------------- */

/* A class that is temporary, or still needs its location, keeps room in its core. */
static struct throng_property_spec choose_property(struct play *play, struct play_class *cls,
                                                   uint32_t number, uint32_t bulk_in_8)
{
    if (!cls->spec.temporary && play_pick(play, 8) < bulk_in_8)
        return play_one_in(play, 3) ? choose_long_type(play) : choose_collection(play);
    struct throng_property_spec spec = choose_type(play, number < 2 || bulk_in_8 > 2, 0);
    bool must_fit = cls->spec.temporary || !bulk_in_8 || (int)number <= cls->location;
    if (must_fit &&
        cls->core_bytes + most_bytes(&spec) > CORE_BYTES - NUMBER_BYTES * (REF_PROPERTIES - number))
        spec = (struct throng_property_spec){.type = THRONG_TYPE_UINT16};
    cls->core_bytes += most_bytes(&spec);
    return spec;
}

static void choose_properties(struct play *play, struct play_class *cls)
{
    uint32_t first = cls->spec.property_count;
    uint32_t count = first ? first + play_pick(play, REF_PROPERTIES - first + 1)
                           : 1 + play_pick(play, REF_PROPERTIES);
    uint32_t conditional_in_4 = play_pick(play, 4);
    uint32_t bulk_in_8 = play_has(play, FEATURE_BULK) ? play_pick(play, 4) : 0;
    if (!first)
        cls->location = play_one_in(play, 8) ? -1 : (int)play_pick(play, count);

    for (uint32_t i = first; i < count; i++) {
        struct throng_property_spec *spec = &cls->properties[i];
        if ((int)i == cls->location) {
            *spec = (struct throng_property_spec){.type = THRONG_TYPE_VEC3,
                                                  .role = THRONG_ROLE_LOCATION,
                                                  .precision = ONE_OF(play, 0, 0.01, 0.5)};
            cls->core_bytes += NUMBER_BYTES;
        } else {
            *spec = choose_property(play, cls, i, bulk_in_8);
        }
        if (spec->type == THRONG_TYPE_ANGLE && !cls->faces && cls->core_bytes <= CORE_BYTES) {
            spec->role = THRONG_ROLE_FACING;
            cls->faces = true;
        }
        spec->name = names[i];
        if (play_pick(play, 4) < conditional_in_4 + (spec->key || spec->max_bytes > TEXT_BYTES))
            spec->condition = play_pick(play, THRONG_CONDITION_NEVER + 1);
    }
    cls->spec.property_count = count;
}

/* Each has a serial number and one more argument, which is not quantised. */
static void choose_rpcs(struct play *play, struct play_class *cls)
{
    static const char *const rpc_names[PLAY_RPCS] = {"p", "q", "r", "s", "t", "u"};
    uint32_t *count = &cls->spec.rpc_count;
    for (uint32_t end = *count + 2 + play_pick(play, 4); *count < min_u64(end, PLAY_RPCS);
         ++*count) {
        struct throng_property_spec *args = new_parts(play, 2);
        bool reliable = !play_one_in(play, 3);
        do {
            args[1] = reliable && play_one_in(play, 8) ? choose_long_type(play)
                                                       : choose_type(play, reliable, DEEPEST - 1);
        } while (!type_is_exact(&args[1]));
        args[0] = (struct throng_property_spec){"serial", .type = THRONG_TYPE_UINT32};
        args[1].name = "cargo";
        cls->rpcs[*count] = (struct throng_rpc_spec){
            rpc_names[*count], play_pick(play, THRONG_RPC_MULTICAST + 1), reliable, args, 2};
    }
}

static void choose_settings(struct play *play, struct throng_class_spec *spec, bool may_restrict)
{
    spec->update_hz = ONE_OF(play, 0, 0, 0, 0, 100, 20, 8, 2);
    spec->cull_distance = ONE_OF(play, 0, 0, 12, 40, 64, 100, 300) * play->metre;
    spec->priority = ONE_OF(play, 0, 0, 0.25, 4);
    spec->relevant_timeout_s = ONE_OF(play, 0, THRONG_NO_TIMEOUT, 0.3, 1.5);
    spec->always_relevant = may_restrict && play_one_in(play, 9);
    spec->only_relevant_to_owner = may_restrict && !spec->always_relevant && play_one_in(play, 8);
    if (!play_has(play, FEATURE_RATES))
        return;
    spec->adaptive = play_one_in(play, 3);
    spec->min_update_hz = spec->adaptive ? ONE_OF(play, 0, 1, 2) : 0;
    spec->nearest = (uint32_t)ONE_OF(play, 0, 0, 1, 5);
    struct throng_band band = {ONE_OF(play, 5, 20, 50) * play->metre, ONE_OF(play, 8, 12, 40)};
    for (uint32_t i = 0, count = (uint32_t)ONE_OF(play, 0, 0, 1, 2, 4); i < count; i++)
        spec->bands[i] = (struct throng_band){band.beyond * (i + 1), band.update_hz / (i + 1)};
}

/* Takes the parent's settings wherever the class's own are zero. */
static void inherit(struct throng_class_spec *spec, const struct throng_class_spec *own)
{
#define INHERIT(setting) spec->setting = own->setting != 0 ? own->setting : spec->setting
    INHERIT(update_hz);
    INHERIT(cull_distance);
    INHERIT(priority);
    INHERIT(relevant_timeout_s);
    INHERIT(always_relevant);
    INHERIT(only_relevant_to_owner);
    INHERIT(temporary);
    INHERIT(adaptive);
    INHERIT(min_update_hz);
    INHERIT(nearest);
#undef INHERIT
    if (own->bands[0].update_hz != 0)
        memcpy(spec->bands, own->bands, sizeof spec->bands);
}

static void choose_class(struct play *play, uint32_t number)
{
    struct play_class *cls = &play->classes[number], *parent = NULL;
    if (number && play_has(play, FEATURE_INHERITANCE) && play_one_in(play, 2)) {
        parent = &play->classes[play_pick(play, number)];
        *cls = *parent;
    }
    struct throng_class_spec *spec = &cls->spec, *own = &cls->declared, before = *spec;
    snprintf(cls->path, sizeof cls->path, "/Play/%u", number);
    cls->parent = parent;
    *own = (struct throng_class_spec){cls->path, .extends = parent ? parent->path : NULL};
    own->temporary = number && !parent && play_has(play, FEATURE_ENDINGS) && play_one_in(play, 4);
    choose_settings(play, own, !spec->always_relevant && !spec->only_relevant_to_owner);
    inherit(spec, own);

    spec->path = cls->path;
    spec->properties = cls->properties;
    spec->rpcs = cls->rpcs;
    choose_properties(play, cls);
    if (play_has(play, FEATURE_CALLS) && !spec->temporary)
        choose_rpcs(play, cls);
    own->properties = cls->properties + before.property_count;
    own->property_count = spec->property_count - before.property_count;
    own->rpcs = cls->rpcs + before.rpc_count;
    own->rpc_count = spec->rpc_count - before.rpc_count;
}

void schema_choose(struct play *play)
{
    for (uint32_t i = 0; i < PLAY_CLASSES; i++)
        choose_class(play, i);
}

// NOLINTNEXTLINE(misc-no-recursion): once for each ancestor
const struct throng_class *schema_add(struct play *play, struct play_class *cls)
{
    if (cls->added)
        return cls->added;
    if (cls->parent)
        schema_add(play, cls->parent);
    cls->added = throng_server_add_class(play->rig->server, &cls->declared);
    play_require(play, cls->added, throng_server_error(play->rig->server));
    for (int i = 0; i < (int)cls->spec.property_count; i++) {
        const struct throng_property_spec *spec = &cls->properties[i];
        bool bulk = throng_class_is_bulk(cls->added, i);
        cls->bulk |= (uint32_t)bulk << i;
        cls->with_assets |= (uint32_t)type_holds(spec, THRONG_TYPE_ASSET) << i;
        if (type_holds(spec, THRONG_TYPE_ACTOR))
            *(bulk || spec->type != THRONG_TYPE_ACTOR ? &cls->with_references : &cls->references) |=
                1U << i;
    }
    return cls->added;
}

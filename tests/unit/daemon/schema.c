#include "control/daemon/schema.h"

#include "tests/unit/daemon/files.h"

static struct schema schema;

static void free_schema(void)
{
    schema_free(&schema);
}

TestSuite(schema, .fini = free_schema);

static const struct throng_class_spec *load(const char *path)
{
    struct throng_error error;
    cr_assert(schema_load(&schema, path, &error), "%s", error.message);
    return &schema.classes[0]->spec;
}

static void expect_refusal(const char *path, const char *message)
{
    struct throng_error error = {0};
    cr_expect_not(schema_load(&schema, path, &error), "no refusal with '%s'", message);
    expect_message(&error, path);
    expect_message(&error, message);
    schema_free(&schema);
}

Test(schema, every_field_of_a_class_can_be_given)
{
    const struct throng_class_spec *spec =
        load(file_of("version: 1\n"
                     "units_per_metre: 100\n"
                     "classes:\n"
                     "- {path: /Jeu/Épée, update_hz: '12.5', cull_distance: 15_000, priority: 3,\n"
                     "   relevant_timeout_s: 2, only_relevant_to_owner: Yes, properties: }\n"
                     "- {path: /B, always_relevant: true}\n"));
    cr_expect_eq(schema.units_per_metre, 100);
    cr_assert_eq(schema.class_count, 2);
    cr_expect_str_eq(spec->path, "/Jeu/Épée");
    cr_expect(spec->update_hz == 12.5 && spec->cull_distance == 15000 && spec->priority == 3);
    cr_expect(spec->relevant_timeout_s == 2 && spec->only_relevant_to_owner);
    cr_expect(!spec->always_relevant && schema.classes[1]->spec.always_relevant);
}

Test(schema, every_field_of_a_property_and_an_rpc_can_be_given)
{
    const struct throng_class_spec *spec = load(
        file_of("classes:\n"
                "- path: /A\n"
                "  properties:\n"
                "  - {name: at, type: vec3, precision: 0.5, min: -8, max: 9, role: location}\n"
                "  - {name: yaw, type: angle, bits: \"9\", condition: owner_only}\n"
                "  - {name: tag, type: bytes, max_bytes: 0x10}\n"
                "  - {name: lamp, type: enum, values: [off, on, 3]}\n"
                "  rpcs:\n"
                "  - {name: hit, to: owner, reliable: true, args: [{name: by, type: actor}]}\n"));
    const struct throng_property_spec *p = spec->properties;
    cr_assert_eq(spec->property_count, 4);
    cr_expect(p[0].type == THRONG_TYPE_VEC3 && p[0].role == THRONG_ROLE_LOCATION);
    cr_expect(p[0].precision == 0.5 && p[0].min == -8 && p[0].max == 9);
    cr_expect(p[1].bits == 9 && p[1].condition == THRONG_CONDITION_OWNER_ONLY);
    cr_expect_eq(p[2].max_bytes, 16);
    cr_assert_eq(p[3].value_count, 3);
    cr_expect_str_eq(p[3].values[1], "on");

    cr_assert_eq(spec->rpc_count, 1);
    cr_expect_str_eq(spec->rpcs->name, "hit");
    cr_expect(spec->rpcs->to == THRONG_RPC_OWNER && spec->rpcs->reliable);
    cr_expect(spec->rpcs->arg_count == 1 && spec->rpcs->args->type == THRONG_TYPE_ACTOR);
}

Test(schema, every_condition_can_be_given_by_its_name)
{
    static const char *const names[] = {
        [THRONG_CONDITION_NONE] = "none",
        [THRONG_CONDITION_OWNER_ONLY] = "owner_only",
        [THRONG_CONDITION_SKIP_OWNER] = "skip_owner",
        [THRONG_CONDITION_SIMULATED_ONLY] = "simulated_only",
        [THRONG_CONDITION_AUTONOMOUS_ONLY] = "autonomous_only",
        [THRONG_CONDITION_SIMULATED_OR_PHYSICS] = "simulated_or_physics",
        [THRONG_CONDITION_INITIAL_ONLY] = "initial_only",
        [THRONG_CONDITION_INITIAL_OR_OWNER] = "initial_or_owner",
        [THRONG_CONDITION_CUSTOM] = "custom",
        [THRONG_CONDITION_GROUP_ONLY] = "group_only",
        [THRONG_CONDITION_NEVER] = "never",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char text[128];
        snprintf(text, sizeof text,
                 "classes: [{path: /A, properties: [{name: a, type: bool, condition: %s}]}]",
                 names[i]);
        cr_expect_eq(load(file_of(text))->properties->condition, i, "%s", names[i]);
        schema_free(&schema);
    }
}

Test(schema, a_timeout_of_zero_is_none_and_not_the_default)
{
    load(file_of("classes: [{path: /A, relevant_timeout_s: 0}, {path: /B}]"));
    cr_expect_eq(schema.classes[0]->spec.relevant_timeout_s, THRONG_NO_TIMEOUT);
    cr_expect_eq(schema.classes[1]->spec.relevant_timeout_s, 0);
}

Test(schema, the_examples_load)
{
    cr_expect_str_eq(load(SOURCE_DIR "/docs/examples/schema.yaml")->path, "/Game/Player");
    cr_expect_eq(schema.class_count, 4);
    schema_free(&schema);
    load(SOURCE_DIR "/docs/examples/rpg.yaml");
    cr_expect(throng_class_is(schema.classes[1], "/Game/Pawn"));
}

Test(schema, a_games_own_schema_loads_as_it_is)
{
    const char *path = SOURCE_DIR "/../shared/game.yaml";
    if (access(path, R_OK) != 0)
        cr_skip_test("there is no %s", path);
    const struct throng_class_spec *player = load(path);
    cr_assert_eq(schema.class_count, 3);
    cr_expect(player->priority == 3 && player->property_count == 6 && player->rpc_count == 2);
    cr_expect_eq(player->properties[3].condition, THRONG_CONDITION_OWNER_ONLY);
    cr_expect_eq(player->rpcs[1].to, THRONG_RPC_MULTICAST);
    cr_expect_eq(schema.classes[1]->spec.relevant_timeout_s, 1);
    cr_expect(schema.classes[2]->spec.always_relevant);
}

#define CLASS "classes:\n- path: /A\n"
#define PROPERTY CLASS "  properties:\n  - {name: a, type: vec3, role: location}\n  - "

Test(schema, a_written_zero_never_becomes_the_default)
{
    static const char *const cases[][2] = {
        {CLASS "  update_hz: 0", ":3: update_hz: '0' is not from 0.001 to 1000"},
        {CLASS "  cull_distance: 0", ":3: cull_distance: '0' is not from"},
        {CLASS "  priority: 0.0", ":3: priority: '0.0' is not from"},
        {CLASS "units_per_metre: 0", ":3: units_per_metre: '0' is not from"},
        {PROPERTY "{name: b, type: float, precision: 0}", ":5: precision: '0' is not from"},
        {PROPERTY "{name: b, type: angle, bits: 0}", ":5: bits: '0' is not from"},
        {PROPERTY "{name: b, type: string, max_bytes: 0}", ":5: max_bytes: '0' is not from"},
        {PROPERTY "{name: b, type: int8, min: 0, max: 0}", ":5: min (0) must be below max (0)"},
        {PROPERTY "{name: b, type: int8, min: 0}", ":5: min needs a max"},
        {PROPERTY "{name: b, type: int8, max: 5}", ":5: max needs a min"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(file_of(cases[i][0]), cases[i][1]);
}

Test(schema, a_mistake_is_named_with_its_line_and_the_nearest_word)
{
    static const char *const cases[][2] = {
        {"", ":1: a schema needs the key 'classes'"},
        {"- a", ":1: a schema takes keys and values, not a list"},
        {"clases: []", ":1: unknown key 'clases'; did you mean 'classes'?"},
        {"new: 1\nversion: 2", ":2: this throngd reads version 1, not '2'"},
        {"classes: {path: /A}", ":1: classes takes a list, not keys and values"},
        {"classes:\n- priority: 1", ":2: a class needs the key 'path'"},
        {CLASS "  priorty: 1", ":3: unknown key 'priorty'; did you mean 'priority'?"},
        {CLASS "  priority: 1,5", ":3: priority: '1,5' is not a number"},
        {CLASS "  priority:", ":3: priority takes a single value, not nothing"},
        {CLASS "  always_relevant: maybe", ":3: always_relevant: 'maybe' is neither true nor"},
        {CLASS "- path: /A", ":3: class /A is there twice, first on line 2"},
        {CLASS "  always_relevant: on\n  only_relevant_to_owner: on", ":2: class /A: always_rel"},
        {CLASS "  rpcs: [{name: r, to: sever}]", ":3: to: unknown value 'sever'; did you mean 'se"},
        {PROPERTY "{name: b, type: bool, condition: skipowner}", "did you mean 'skip_owner'"},
        {PROPERTY "{name: b}", ":5: a property needs the key 'type'"},
        {PROPERTY "{name: b, type: flaot}",
         ":5: type: unknown value 'flaot'; did you mean 'float'"},
        {PROPERTY "{name: b, type: enum, values: [[x]]}", ":5: each item of values takes a single"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(file_of(cases[i][0]), cases[i][1]);
}

Test(schema, a_broken_rule_of_classes_is_laid_at_the_member_that_breaks_it)
{
    static const char *const cases[][2] = {
        {PROPERTY "{name: a, type: bool}\n  - {name: c, type: bool}", ":5: class /A: property 'a'"},
        {PROPERTY "{name: b, type: vec3, role: location}", ":5: class /A: property 'b': 'a' alr"},
        {PROPERTY "{name: b, type: bool}\n  - {name: c, type: bool, bits: 3}", ":6: class /A: "},
        {PROPERTY "{name: b, type: bool}\n  rpcs:\n  - {name: r, to: owner}\n"
                  "  - {name: r, to: owner}\n  - {name: s, to: owner}",
         ":8: class /A: RPC 'r': it is there twice"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(file_of(cases[i][0]), cases[i][1]);
}

Test(schema, types_nest_in_place_or_by_name_in_any_order)
{
    const struct throng_property_spec *p =
        load(file_of("classes:\n"
                     "- path: /A\n"
                     "  properties:\n"
                     "  - {name: bag, type: collection, key: asset, element: Slot, max_count: 9}\n"
                     "  - {name: seen, type: collection, max_count: 2,\n"
                     "     key: {type: string, max_bytes: 8}}\n"
                     "  - name: pose\n"
                     "    type: struct\n"
                     "    fields:\n"
                     "    - {name: bones, type: array, count: 3, element: {type: quat, bits: 9}}\n"
                     "  - {name: held, type: Slot, condition: owner_only}\n"
                     "structs:\n"
                     "- {name: Slot, fields: [{name: gems, type: array, max_count: 4, "
                     "element: Gem}]}\n"
                     "- {name: Gem, fields: [{name: grade, type: uint8, max: 5}]}\n"))
            ->properties;
    cr_expect(p[0].key->type == THRONG_TYPE_ASSET && p[0].max_count == 9);
    cr_expect_eq(p[0].element->fields->max_count, 4);
    cr_expect_eq(p[0].element->fields->element->fields->max, 5);
    cr_expect(!p[1].element && p[1].key->max_bytes == 8);
    cr_expect(p[2].fields->count == 3 && p[2].fields->element->bits == 9);
    cr_expect(p[3].type == THRONG_TYPE_STRUCT && p[3].condition == THRONG_CONDITION_OWNER_ONLY);
    cr_expect_str_eq(p[3].fields->name, "gems");
}

Test(schema, a_class_may_come_before_the_one_that_it_extends)
{
    const struct throng_class_spec *spec =
        load(file_of("classes:\n"
                     "- {path: /C, extends: /B, priority: 2, properties: [{name: c, type: bool}]}\n"
                     "- {path: /A, priority: 5, adaptive: yes, min_update_hz: 0.5, nearest: 20,\n"
                     "   bands: [{beyond: 30, update_hz: 10}, {beyond: 80, update_hz: 2}],\n"
                     "   properties: [{name: a, type: bool}]}\n"
                     "- {path: /B, extends: /A, temporary: true, always_relevant: false}\n"));
    cr_expect(throng_class_is(schema.classes[0], "/A"));
    cr_assert_eq(spec->property_count, 2);
    cr_expect_str_eq(spec->properties[0].name, "a");
    cr_expect(spec->priority == 2 && spec->temporary && !schema.classes[1]->spec.temporary);
    cr_expect(spec->adaptive && spec->min_update_hz == 0.5 && spec->nearest == 20);
    cr_expect(spec->bands[1].beyond == 80 && spec->bands[1].update_hz == 2);
}

#define STRUCTS "classes: []\nstructs:\n"
#define BAND "\n  - {beyond: 9, update_hz: 1}"

Test(schema, a_mistake_within_a_type_is_laid_at_its_own_line)
{
    static const char *const cases[][2] = {
        {PROPERTY "name: b\n    type: struct\n    fields:\n    - {name: x, type: bool}\n"
                  "    - {name: y, type: string}",
         ":9: field 'y': type string needs max_bytes"},
        {PROPERTY "name: b\n    type: collection\n    max_count: 2\n    key: float",
         ":8: key 'b': a key is a bool,"},
        {PROPERTY "{name: b, type: array, element: bool}", ":5: class /A: property 'b': an array"},
        {PROPERTY "{name: b, type: array, count: 0}", ":5: count: '0' is not from 1"},
        {PROPERTY "{name: b, type: array, element: [bool]}", ":5: an element takes keys and"},
        {PROPERTY "{name: b, type: array, element: {name: e}}", ":5: unknown key 'name'"},
        {PROPERTY "{name: b, type: [bool]}", ":5: type takes the name of a type"},
        {PROPERTY "{name: b, type: Slto}\nstructs: [{name: Slot, fields: [{name: a, type: bool}]}]",
         ":5: type: unknown value 'Slto'; did you mean 'Slot'?"},
        {PROPERTY "{name: b, type: S, fields: []}\n"
                  "structs: [{name: S, fields: [{name: a, type: bool}]}]",
         ":5: a named struct has its fields under structs"},
        {STRUCTS "- {name: S, fields: []}", ":3: struct 'S': a struct needs fields"},
        {STRUCTS "- {name: vec3, fields: []}", ":3: there is already a type 'vec3'"},
        {STRUCTS "- {name: S, fields: []}\n- {name: S, fields: []}", ":4: there is already a type"},
        {STRUCTS "- {name: S, fields: [{name: t, type: T}]}\n"
                 "- {name: T, fields: [{name: s, type: array, max_count: 1, element: S}]}",
         ":4: struct S holds itself"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(file_of(cases[i][0]), cases[i][1]);
}

/* Each struct holds the next one `width` times. */
static const char *file_of_nested_structs(int depth, int width)
{
    static char text[16384];
    char *at = stpcpy(text, STRUCTS);
    for (int i = 0; i < depth; i++) {
        at += sprintf(at, "- {name: S%d, fields: [", i);
        for (int k = 0; k < width; k++)
            at +=
                sprintf(at, i + 1 < depth ? "{name: f%d, type: S%d}," : "{name: f%d, type: bool},",
                        k, i + 1);
        at = stpcpy(at, "]}\n");
    }
    return file_of(text);
}

Test(schema, structs_that_hold_each_other_stop_at_the_limits)
{
    cr_expect(schema_load(&schema, file_of_nested_structs(8, 1), NULL));
    schema_free(&schema);
    expect_refusal(file_of_nested_structs(9, 1), "types nest at most 8 deep");
    expect_refusal(file_of_nested_structs(8, 50), "more than the limit of 65536 bytes");
}

/* Struct `Big` has 4,160 parts, and each of `uses` properties holds it. */
static const char *file_of_struct_uses(unsigned uses)
{
    static char head[8192];
    char *at = stpcpy(head, "structs:\n");
    for (int level = 0; level < 2; level++) {
        at += sprintf(at, "- {name: %s, fields: [", level ? "Big" : "Row");
        for (int i = 0; i < 64; i++)
            at += sprintf(at, "{name: f%d, type: %s},", i, level ? "Row" : "bool");
        at = stpcpy(at, "]}\n");
    }
    strcpy(at, CLASS "  properties:\n");
    return file_repeating(head, "  - {type: Big, name: p", "}\n", uses);
}

Test(schema, the_uses_of_named_structs_have_a_limit_in_all)
{
    expect_refusal(file_of_struct_uses(251), "class /A");
    expect_refusal(file_of_struct_uses(252), "at most 1048576 fields and elements in all");
}

Test(schema, a_mistake_in_a_lineage_or_a_band_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {CLASS "  extends: /A", ":3: class /A extends itself"},
        {CLASS "  extends: /B\n- path: /B\n  extends: /A",
         ":5: class /B extends itself, by way of"},
        {CLASS "  extends: /Pwan\n- path: /Pawn",
         ":3: unknown class '/Pwan'; did you mean '/Pawn'"},
        {PROPERTY "{name: b, type: bool}\n- path: /B\n  extends: /A\n  properties:\n"
                  "  - {name: c, type: bool}\n  - {name: b, type: bool}",
         ":10: class /B: property 'b': it is there twice"},
        {CLASS "  adaptive: on\n- path: /B\n  extends: /A\n  adaptive: off",
         ":6: a class cannot turn off adaptive, which it inherits from /A"},
        {CLASS "  bands:" BAND "\n- {path: /B, extends: /A, bands: []}", ":5: a class cannot turn"},
        {"classes:\n- path: /Throng/Level", ":2: class /Throng/Level: paths under /Throng/ are"},
        {CLASS "  temporary: yes\n  rpcs:\n  - {name: r, to: owner}", ":5: class /A: a temporary"},
        {CLASS "  nearest: 0", ":3: nearest: '0' is not from 1"},
        {CLASS "  min_update_hz: 1", ":2: class /A: min_update_hz is only for a class that is"},
        {CLASS "  bands:\n  - {beyond: 9}", ":4: a band needs the key 'update_hz'"},
        {CLASS "  bands:" BAND BAND, ":2: class /A: bands go by rising distance"},
        {CLASS "  bands:" BAND BAND BAND BAND BAND, ":8: a class has at most 4 bands"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(file_of(cases[i][0]), cases[i][1]);
}

Test(schema, holds_as_much_as_the_limits_say_and_no_more)
{
    load(file_repeating("classes:\n", "- path: /C", "\n", 4096));
    cr_expect_eq(schema.class_count, 4096);
    schema_free(&schema);
    expect_refusal(file_repeating("classes:\n", "- path: /C", "\n", 4097), "at most 4096 classes");
    expect_refusal(file_repeating(CLASS "  properties:\n", "  - {type: bool, name: p", "}\n", 300),
                   ":260: class /A: a class has at most 256 properties");
}

#include <stdlib.h>

#include "protocol/schema/record.h"
#include "protocol/schema/value.h"
#include "tests/unit/schema/any.h"

/* An actor at one moment, as the writer sees it. */
struct version {
    uint8_t state[MAX_CORE_BYTES];
    uint32_t gauges[MAX_GAUGES];
};

static const struct section *public_section(const struct throng_class *cls)
{
    return &cls->sections[THRONG_CONDITION_NONE];
}

/* The gauges start anywhere: their wrap must not matter. */
static struct version first_version(const struct throng_class *cls, struct random *random)
{
    struct version version = {0};
    memcpy(version.state, cls->defaults, cls->state_size);
    for (size_t i = 0; i < MAX_GAUGES; i++)
        version.gauges[i] = UINT32_MAX - (uint32_t)below(random, 1000);
    return version;
}

static void change(struct version *version, const struct property *property, const uint8_t *after)
{
    uint8_t *stored = version->state + property->offset;
    if (property_equal(property, stored, after))
        return;
    record_measure(property, stored, after, version->gauges);
    property_copy(property, stored, after);
}

/* Mostly a step of up to `reach_bits`, round the ends too; at times an end, or anywhere. */
static uint64_t next_lane(uint64_t lane, uint64_t span, unsigned reach_bits, struct random *random)
{
    uint64_t step = bit_at(below(random, reach_bits + 1)) - below(random, 2);
    uint64_t rare[] = {0, span, span / 2 + 1, random_u64(random)};
    uint64_t choice = below(random, 100);
    uint64_t next = choice < COUNT_OF(rare) ? rare[choice] : choice % 2 ? lane + step : lane - step;
    return min_u64(next & low_bits(bit_length(span)), span);
}

static void change_at_random(struct version *version, const struct property *property,
                             unsigned reach_bits, struct random *random)
{
    uint8_t after[MAX_CORE_BYTES], *at = after;
    const uint8_t *before = version->state + property->offset;
    if (!property->lanes) {
        size_t size = below(random, property->span + 1);
        memset(put_uint(at, size, property->lane_bytes), 'a' + (int)below(random, 26), size);
    }
    for (size_t i = 0; i < property->lanes; i++, before += property->lane_bytes) {
        uint64_t lane = load_uint(before, property->lane_bytes);
        at =
            put_uint(at, next_lane(lane, property->span, reach_bits, random), property->lane_bytes);
    }
    change(version, property, after);
}

static size_t write_delta(const struct section *section, const struct version *then,
                          const struct version *now, uint8_t delta[MAX_DELTA_BYTES])
{
    uint8_t *end = record_write_delta(section, now->state, then->gauges, now->gauges, delta);
    assert(end <= delta + record_longest_delta(section));
    assert(end + BIT_WRITER_SLACK_BYTES <= delta + MAX_DELTA_BYTES);
    return (size_t)(end - delta);
}

static bool brings(const struct section *section, struct reader in, bool full, const uint8_t *from,
                   const uint8_t *to)
{
    uint8_t copy[MAX_CORE_BYTES];
    memcpy(copy, from, sizeof copy);
    bool good = (full ? record_read_full : record_read_delta)(section, copy, &in);
    for (size_t i = 0; i < section->count; i++) {
        const struct property *property = section->properties[i];
        good &= property_equal(property, copy + property->offset, to + property->offset);
    }
    return good && reader_finished(&in);
}

/* A delta against any earlier version must decode exactly from each version since. */
static void assert_deltas_hold(const struct section *section, const struct version *versions,
                               size_t now)
{
    uint8_t record[MAX_DELTA_BYTES];
    const uint8_t *state = versions[now].state;
    for (size_t since = 0; since <= now; since++) {
        struct reader in =
            reader_of(record, write_delta(section, &versions[since], &versions[now], record));
        for (size_t held = since; held <= now; held++)
            if (!brings(section, in, false, versions[held].state, state))
                cr_assert_fail("since %zu, from %zu to %zu", since, held, now);
    }
    size_t size = (size_t)(record_write_full(section, state, record) - record);
    cr_assert(brings(section, reader_of(record, size), true, versions[0].state, state));
}

static void play_history(const struct throng_class *cls, unsigned reach_bits, uint64_t seed)
{
    const struct section *section = public_section(cls);
    struct random random = random_from_number(seed);
    struct version versions[12] = {first_version(cls, &random)};
    for (size_t now = 1; now < COUNT_OF(versions); now++) {
        versions[now] = versions[now - 1];
        for (uint64_t edits = below(&random, section->count + 1); edits; edits--)
            change_at_random(&versions[now], section->properties[below(&random, section->count)],
                             reach_bits, &random);
        assert_deltas_hold(section, versions, now);
    }
}

Test(record, a_delta_decodes_exactly_from_every_version_since_its_base)
{
    const struct throng_class *cls = class_of(every_shape, every_shape_count);
    for (unsigned seed = 0; seed < 128; seed++)
        play_history(cls, seed % 64, seed);
}

/* Changes some properties, and has both ways of writing say so. */
static void advance_both_ways(const struct section *section, const struct version *first,
                              struct version *now, unsigned reach_bits, struct random *random)
{
    struct version advanced = *now;
    for (size_t i = 0; i < section->count; i++)
        if (!below(random, 3))
            change_at_random(now, section->properties[i], reach_bits, random);

    uint8_t wanted[MAX_DELTA_BYTES], got[MAX_DELTA_BYTES];
    size_t size = write_delta(section, first, now, wanted);
    cr_assert_eq(
        record_advance(section, advanced.state, now->state, first->gauges, advanced.gauges, got),
        got + size);
    cr_assert_arr_eq(got, wanted, size);
    cr_assert_arr_eq(advanced.gauges, now->gauges, sizeof now->gauges);
}

Test(record, one_pass_over_two_states_equals_measuring_each_change_and_then_writing)
{
    struct random random = random_from_number(1);
    for (uint32_t start = 0; start < every_shape_count; start += 3) {
        uint32_t count = (uint32_t)min_u64(GROUP_PROPERTIES, every_shape_count - start);
        const struct throng_class *cls = class_of(every_shape + start, count);
        for (unsigned reach_bits = 0; reach_bits < 40; reach_bits++) {
            struct version first = first_version(cls, &random), now = first;
            for (int step = 0; step < 8; step++)
                advance_both_ways(public_section(cls), &first, &now, reach_bits, &random);
        }
    }
}

Test(record, it_holds_for_each_class_size_at_a_border_and_each_property_alone)
{
    const uint32_t counts[] = {1, 7, 8, 9, 31, 32, 33, 63, 64, 65, 255, 256};
    const enum throng_type types[] = {THRONG_TYPE_UINT16, THRONG_TYPE_BOOL, THRONG_TYPE_INT64};
    struct throng_property_spec specs[MAX_PROPERTIES] = {0};
    for (size_t i = 0; i < MAX_PROPERTIES; i++)
        specs[i].type = types[i % COUNT_OF(types)];

    struct random random = random_from_number(5);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const struct throng_class *cls = class_of(specs, counts[i]);
        struct version versions[2] = {first_version(cls, &random)};
        for (uint32_t k = 0; k < counts[i]; k++) {
            versions[1] = versions[0];
            change(&versions[1], &cls->properties[k], (uint8_t[16]){1});
            assert_deltas_hold(public_section(cls), versions, 1);
        }
        play_history(cls, 12, i);
    }
}

Test(record, a_step_at_the_edge_of_each_width_decodes_in_both_directions)
{
    const struct throng_class *cls =
        class_of(&(struct throng_property_spec){.type = THRONG_TYPE_UINT64}, 1);
    for (unsigned i = 0; i < 64 * 6; i++) {
        uint64_t step = bit_at(i / 6) + i % 3 - 1;
        uint8_t after[16] = {0};
        struct version versions[2] = {0};
        put_u64(after, i % 2 ? step : -step);
        change(&versions[1], cls->properties, after);
        assert_deltas_hold(public_section(cls), versions, 1);
    }
}

Test(record, gauges_do_not_lap_within_a_thousand_teleports)
{
    const struct throng_class *cls =
        class_of(&(struct throng_property_spec){.type = THRONG_TYPE_UINT64}, 1);
    struct version versions[2] = {0};
    for (uint64_t i = 1; i <= 1000; i++) {
        uint8_t after[16] = {0};
        put_u64(after, i << 32);
        change(&versions[1], cls->properties, after);
        assert_deltas_hold(public_section(cls), versions, 1);
    }
}

Test(record, a_small_step_of_a_position_takes_few_bytes)
{
    const struct throng_class *cls = class_of(every_shape, 1);
    struct random random = random_from_number(6);
    struct version then = first_version(cls, &random), now = then;
    uint8_t after[16] = {0}, delta[MAX_DELTA_BYTES];
    struct throng_value moved = throng_vec3(0.15, -0.07, 0.01);
    cr_assert(value_store(cls->properties, &moved, after, NULL));
    change(&now, cls->properties, after);
    /* A presence bit, two width codes, five bits each for x and y, and two for z. */
    cr_assert_eq(write_delta(public_section(cls), &then, &now, delta), 3);
}

/* Whether it was accepted. If so, every property must hold a value. */
static bool read_garbage(const struct throng_class *cls, const uint8_t *data, size_t size,
                         bool full)
{
    uint8_t *copy = exact_copy(data, size), *state = exact_copy(cls->defaults, cls->state_size);
    struct reader in = reader_of(copy, size);
    bool accepted = (full ? record_read_full : record_read_delta)(public_section(cls), state, &in);
    for (uint32_t i = 0; accepted && i < cls->property_count; i++)
        if (!property_holds(&cls->properties[i], state + cls->properties[i].offset))
            cr_assert_fail("property %u holds no value", i);
    free(state);
    free(copy);
    return accepted;
}

Test(record, one_cut_short_is_refused_and_a_garbled_one_never_makes_a_non_value)
{
    const struct throng_class *cls = class_of(every_shape, every_shape_count);
    const struct section *section = public_section(cls);
    struct random random = random_from_number(7);
    struct version then = first_version(cls, &random), now = then;
    for (size_t i = 0; i < section->count; i++)
        change_at_random(&now, section->properties[i], 20, &random);

    for (int full = 0; full < 2; full++) {
        uint8_t record[MAX_DELTA_BYTES];
        size_t size = full ? (size_t)(record_write_full(section, now.state, record) - record)
                           : write_delta(section, &then, &now, record);
        size_t refused = 0;
        for (size_t cut = 0; cut < size; cut++)
            refused += !read_garbage(cls, record, cut, full);
        cr_assert_eq(refused, size);
        for (size_t bit = 0; bit < size * 8; bit++) {
            record[bit / 8] ^= bit_at(bit % 8);
            refused += !read_garbage(cls, record, size, full);
            record[bit / 8] ^= bit_at(bit % 8);
        }
        cr_assert_gt(refused, size);
    }
}

static void assert_same_section(const struct section *section, const uint8_t *a, const uint8_t *b)
{
    uint8_t full_a[MAX_CORE_BYTES], full_b[MAX_CORE_BYTES];
    size_t size = (size_t)(record_write_full(section, a, full_a) - full_a);
    cr_assert(record_write_full(section, b, full_b) == full_b + size &&
              memcmp(full_a, full_b, size) == 0);
}

Test(record, a_difference_or_a_delta_turns_any_state_into_any_other)
{
    struct random random = random_from_number(8);
    for (int round = 0; round < 300; round++) {
        struct throng_class *cls = any_class(&random);
        const struct section *section = &cls->sections[0];
        uint8_t base[MAX_CORE_BYTES] = {0}, state[MAX_CORE_BYTES] = {0}, copy[MAX_CORE_BYTES];
        uint32_t then[MAX_GAUGES] = {0}, now[MAX_GAUGES] = {0};
        size_t expected = (section->count + 7U) / 8;
        for (size_t i = 0; i < section->count; i++) {
            const struct property *property = section->properties[i];
            uint8_t *before = base + property->offset, *after = state + property->offset;
            store_any(&random, property, before);
            property_copy(property, after, before);
            if (below(&random, 2))
                store_any(&random, property, after);
            if (!property_equal(property, before, after)) {
                expected += property_size(property, after);
                record_measure(property, before, after, now);
            }
        }

        uint8_t full[MAX_CORE_BYTES], out[MAX_DELTA_BYTES];
        record_write_full(section, state, full);
        cr_assert_eq(record_write_difference(section, full, base, out), out + expected);
        struct reader in = reader_of(out, expected);
        cr_assert(record_read_difference(section, memcpy(copy, base, sizeof copy), &in));
        cr_assert(reader_finished(&in));
        assert_same_section(section, copy, state);
        in = reader_of(out, expected ? below(&random, expected) : 0);
        cr_assert_eq(record_read_difference(section, copy, &in), !expected);

        in = reader_of(out, (size_t)(record_write_delta(section, state, then, now, out) - out));
        cr_assert(record_read_delta(section, memcpy(copy, base, sizeof copy), &in));
        assert_same_section(section, copy, state);
        class_destroy(cls);
    }
}

Test(record, a_difference_for_a_property_that_is_not_there_is_refused)
{
    const struct section *section = class_of(&TYPE(THRONG_TYPE_BOOL), 1)->sections;
    uint8_t state[1];
    struct reader in = reader_of((uint8_t[]){2, 1}, 2);
    cr_assert_not(record_read_difference(section, state, &in));
}

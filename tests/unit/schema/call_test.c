#include "protocol/schema/call.h"

#include <stdlib.h>

#include "protocol/bounds.h"
#include "tests/unit/schema/fixture.h"

enum {
    GIVE,
    PING,
    UPLOAD,
    WAVE,
    SPARK,
    RPC_COUNT,
};

static struct throng_class *cls;
static struct buffer out;
static struct throng_error error;

static void start(void)
{
    static const struct throng_property_spec mixed[] = {
        {.name = "from", .type = THRONG_TYPE_ACTOR},
        {"note", THRONG_TYPE_STRING, .max_bytes = 8},
        {"count", THRONG_TYPE_INT16, .min = -1, .max = 99},
        {.name = "to", .type = THRONG_TYPE_ACTOR},
    };
    static const struct throng_property_spec blobs[] = {
        {"a", THRONG_TYPE_BYTES, .max_bytes = UINT16_MAX},
        {"b", THRONG_TYPE_BYTES, .max_bytes = UINT16_MAX},
    };
    static const struct throng_rpc_spec rpcs[RPC_COUNT] = {
        [GIVE] = {"give", THRONG_RPC_SERVER, true, mixed, COUNT_OF(mixed)},
        [PING] = {"ping", THRONG_RPC_OWNER, true, NULL, 0},
        [UPLOAD] = {"upload", THRONG_RPC_SERVER, true, blobs, 2},
        [WAVE] = {"wave", THRONG_RPC_SERVER, false, blobs, 2},
        [SPARK] = {"spark", THRONG_RPC_MULTICAST, false, blobs, 2},
    };
    cls = class_create(
        &(struct throng_class_spec){.path = "/T", .rpcs = rpcs, .rpc_count = RPC_COUNT}, &error);
    cr_assert(cls, "%s", error.message);
}

static void stop(void)
{
    class_destroy(cls);
    buffer_free(&out);
}

TestSuite(call, .init = start, .fini = stop);

static bool store_give(const char *note, int64_t count)
{
    struct throng_value values[] = {throng_reference(5), throng_string(note), throng_int(count),
                                    throng_reference(6)};
    return call_store(cls, GIVE, true, values, COUNT_OF(values), &out, &error);
}

static void expect_error(bool succeeded, enum throng_status status, const char *part)
{
    cr_assert(!succeeded && error.status == status, "%s", part);
    assert_mentions(error.message, part);
}

Test(call, an_rpc_is_found_by_name)
{
    cr_assert_eq(throng_class_find_rpc(cls, "give"), GIVE);
    cr_assert_eq(throng_class_find_rpc(cls, "spark"), SPARK);
    cr_assert_eq(throng_class_find_rpc(cls, "giv"), -1);
}

Test(call, arguments_are_stored_forms_in_a_row)
{
    static const uint8_t expected[] = {5, [8] = 2, 'h', 'i', 8, 6, [19] = 0};
    cr_assert(store_give("hi", 7));
    cr_assert_eq(out.size, sizeof expected);
    cr_assert_arr_eq(out.data, expected, sizeof expected);
    cr_assert(call_check(cls, GIVE, true, out.data, out.size, NULL));

    struct throng_value values[MAX_RPC_ARGS];
    cr_assert_eq(call_load(cls, GIVE, out.data, values), 4);
    cr_assert(values[0].as.actor == 5 && values[2].as.integer == 7 && values[3].as.actor == 6);
    cr_assert(values[1].as.span.size == 2 && memcmp(values[1].as.span.data, "hi", 2) == 0);
}

Test(call, no_arguments_take_no_bytes)
{
    cr_assert(call_store(cls, PING, false, NULL, 0, &out, NULL) && out.size == 0);
    cr_assert(call_check(cls, PING, false, (const uint8_t *)"", 0, NULL));
    cr_assert(!call_check(cls, PING, false, (const uint8_t *)"", 1, NULL));
}

Test(call, a_refusal_names_its_cause_and_appends_nothing)
{
    cr_assert(store_give("", 0));
    size_t size = out.size;
    expect_error(call_store(cls, -1, true, NULL, 0, &out, &error), THRONG_NOT_FOUND, "-1");
    expect_error(call_store(cls, RPC_COUNT, true, NULL, 0, &out, &error), THRONG_NOT_FOUND, "/T");
    expect_error(call_store(cls, PING, true, NULL, 0, &out, &error), THRONG_INVALID, "simulation");
    expect_error(call_store(cls, GIVE, false, NULL, 0, &out, &error), THRONG_INVALID, "client");
    expect_error(call_store(cls, GIVE, true, NULL, 0, &out, &error), THRONG_INVALID, "4 arguments");
    cr_assert(!store_give("far too long", 0));
    assert_mentions(error.message, "note");
    cr_assert(!store_give("", 100));
    assert_mentions(error.message, "count");
    cr_assert_eq(out.size, size);
}

Test(call, each_kind_of_call_has_its_limit_at_both_ends)
{
    static const struct {
        int rpc;
        bool to_server;
        size_t limit;
        const char *named;
    } cases[] = {
        {UPLOAD, true, 66560, "66560"}, {WAVE, true, 224, "224"}, {SPARK, false, 1024, "1024"}};
    static const uint8_t zeros[MAX_VALUE_BYTES];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int rpc = cases[i].rpc;
        bool to_server = cases[i].to_server;
        size_t half = cases[i].limit / 2 - 2;
        struct throng_value values[] = {throng_bytes(zeros, half), throng_bytes(zeros, half + 1)};
        out.size = 0;
        expect_error(call_store(cls, rpc, to_server, values, 2, &out, &error), THRONG_LIMIT,
                     cases[i].named);
        values[1] = values[0];
        cr_assert(call_store(cls, rpc, to_server, values, 2, &out, NULL));
        cr_assert_eq(out.size, cases[i].limit);
        cr_assert(call_check(cls, rpc, to_server, out.data, out.size, NULL));

        put_u16(out.data + 2 + half, (uint16_t)(half + 1));
        cr_assert(buffer_append(&out, zeros, 1));
        expect_error(call_check(cls, rpc, to_server, out.data, out.size, &error), THRONG_LIMIT,
                     cases[i].named);
    }
}

Test(call, a_check_refuses_the_wrong_way_and_the_wrong_length)
{
    cr_assert(store_give("hi", 7) && buffer_append(&out, "", 1));
    size_t right = out.size - 1;
    expect_error(call_check(cls, GIVE, false, out.data, right, &error), THRONG_INVALID, "client");
    expect_error(call_check(cls, 255, true, out.data, right, &error), THRONG_NOT_FOUND, "255");
    for (size_t size = 0; size <= out.size; size++) {
        uint8_t *args = exact_copy(out.data, size);
        cr_assert_eq(call_check(cls, GIVE, true, args, size, NULL), size == right);
        free(args);
    }
}

Test(call, whatever_passes_the_check_loads_and_stores_as_the_same_bytes)
{
    struct random random = random_from_number(4);
    unsigned passed = 0, rounds = 5000;
    for (unsigned round = 0; round < rounds; round++) {
        out.size = 0;
        cr_assert(store_give("h\xc3\xa9llo", 7));
        size_t size = out.size;
        uint8_t *args = exact_copy(out.data, size);
        for (int i = 0; i < 3; i++)
            args[below(&random, size)] = (uint8_t)random_u64(&random);
        if (call_check(cls, GIVE, true, args, size, NULL)) {
            struct throng_value values[MAX_RPC_ARGS];
            size_t count = call_load(cls, GIVE, args, values);
            out.size = 0;
            cr_assert(call_store(cls, GIVE, true, values, count, &out, NULL));
            cr_assert(out.size == size && memcmp(out.data, args, size) == 0);
            passed++;
        }
        free(args);
    }
    cr_assert(passed > rounds / 10 && passed < rounds, "%u passed", passed);
}

static uint64_t add_offset(const void *context, uint64_t actor)
{
    return actor + *(const uint64_t *)context;
}

Test(call, renaming_changes_the_references_and_nothing_else)
{
    static const uint8_t expected[] = {5, [5] = 1, [8] = 2, 'h', 'i', 8, 6, [17] = 1, [19] = 0};
    cr_assert(store_give("hi", 7));
    call_rename(cls, GIVE, out.data, add_offset, &(uint64_t){UINT64_C(1) << 40});
    cr_assert_arr_eq(out.data, expected, sizeof expected);
}

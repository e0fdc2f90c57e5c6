/* What a shipped simulation relies on: its allocator, its log, and errors for misuse. */
#include <stdio.h>
#include <throng/token.h>
#include <throng/typed.h>

#include "protocol/base/sort.h"
#include "tests/unit/feed/rig.h"
#include "tests/unit/hooks.h"

#define SPEC(...) (&(const struct throng_property_spec){__VA_ARGS__})

static const struct throng_property_spec chest_properties[] = {
    {"mesh", THRONG_TYPE_ASSET, .condition = THRONG_CONDITION_INITIAL_ONLY},
    {"loot", THRONG_TYPE_COLLECTION, .key = SPEC(.type = THRONG_TYPE_UINT8), .max_count = 9},
    {"marks", THRONG_TYPE_ARRAY, .element = SPEC(.type = THRONG_TYPE_UINT64), .max_count = 500},
};
static const struct throng_class_spec chest_spec = {
    "/Chest",
    .properties = chest_properties,
    .property_count = COUNT_OF(chest_properties),
    .rpcs = &(const struct throng_rpc_spec){"open", THRONG_RPC_MULTICAST, .reliable = true},
    .rpc_count = 1,
    .extends = "/Crate",
};
static const struct throng_level_spec yard = {
    "/Yard", &(const struct throng_placement){"rock", .class_path = "/Crate"}, 1};
enum {
    MESH = TARGET + 1,
    LOOT,
    MARKS,
};

static struct throng_server *server;
static struct session *session;

static void stop(void)
{
    throng_server_destroy(server);
    heap_forbid_libc(false);
    if (session)
        session_destroy(session);
    server = NULL;
    session = NULL;
    if (world)
        rig_stop();
    world = NULL;
    cr_assert_eq(heap_blocks(), 0);
}

TestSuite(shipping, .fini = stop, .timeout = 120);

/* Carries both ways until nothing waits. Only the world may use libc's heap. False: it failed. */
static bool carry(void)
{
    for (size_t up = 1, down = 1; up || down;) {
        const void *data = throng_server_output(server, &up);
        heap_forbid_libc(false);
        session = session ?: session_create(world, NULL, NULL);
        session_receive(session, data, up, rig_now_us(NULL));
        data = session_output(session, &down);
        heap_forbid_libc(true);
        throng_server_sent(server, up);
        if (throng_server_receive(server, data, down) != THRONG_OK) {
            assert_mentions(throng_server_error(server), "out of memory");
            return false;
        }
        heap_forbid_libc(false);
        session_sent(session, down);
        heap_forbid_libc(true);
    }
    return true;
}

static void expect_lack_of_memory(void)
{
    assert_mentions(throng_server_error(server), "out of memory");
    cr_assert(stop_failing());
}

/* A call that lacks memory changes nothing, so it works when it is made again. */
static bool retried;
#define PERSIST(succeeds)        \
    while (!(succeeds)) {        \
        expect_lack_of_memory(); \
        retried = true;          \
    }

static throng_actor furnish(const int *health)
{
    static const struct throng_member member = {"health", THRONG_C_INT, .size = sizeof *health};
    struct throng_value none = throng_value_of_kind(THRONG_KIND_NONE), mark = throng_uint(5);
    const struct throng_class *cls;
    const struct throng_binding *binding;
    throng_actor chest;
    PERSIST(cls = throng_server_add_class(server, &chest_spec));
    PERSIST(binding = throng_server_add_binding(server, cls, &member, 1));
    PERSIST(chest = throng_server_spawn(server, cls, 7));
    PERSIST(throng_server_spawn_subobject(server, cls, chest));
    PERSIST(!throng_server_add_level(server, &yard, 1, NULL));
    PERSIST(!throng_server_bind(server, chest, binding, health));
    PERSIST(!throng_server_set(server, chest, MESH, throng_string("/Oak")));
    PERSIST(!throng_server_set(server, chest, MARKS, throng_list(&mark, 1)));
    for (unsigned key = 0; key < 9; key++)
        PERSIST(!throng_server_set_item(server, chest, LOOT, throng_uint(key), none));
    PERSIST(!throng_server_set_trait(server, chest, THRONG_TRAIT_GROUPS, throng_uint(1)));
    PERSIST(!throng_server_view_actor(server, 7, chest));
    PERSIST(!throng_server_admit(server, 7, 1));
    PERSIST(!throng_server_refuse(server, 8, "full"));
    PERSIST(!throng_server_call(server, chest, 0, NULL, 0));
    PERSIST(!throng_server_commit(server));
    return chest;
}

static bool start(enum throng_start how)
{
    struct throng_error error;
    struct throng_server_options options = {
        .start = how, .allocator = heap_allocator, .logger = test_logger};
    heap_forbid_libc(true);
    server = throng_server_create(&options, &error);
    cr_assert(server || error.status == THRONG_NO_MEMORY);
    return server && carry();
}

static void hang_up(void)
{
    heap_forbid_libc(false);
    session_destroy(session);
    session = NULL;
}

static void start_world(void)
{
    rig_seed++;
    rig_start_small();
    rig_join(7);
    rig_join(8);
}

/* It builds a world, restores it to a new appliance, and is taken up. False: a feed ended. */
static bool play(void)
{
    int health = 40;
    start_world();
    if (!start(THRONG_START_FRESH))
        return false;
    throng_actor chest = furnish(&health);
    if (!carry())
        return false;
    uint64_t guid = throng_server_guid(server, chest);

    hang_up();
    rig_stop();
    start_world();
    heap_forbid_libc(true);
    throng_server_cut(server);
    if (!carry())
        return false;
    PERSIST(!throng_server_commit(server));
    if (!carry())
        return false;
    throng_server_destroy(server);
    hang_up();
    if (!start(THRONG_START_TAKE_UP))
        return false;
    chest = throng_server_find(server, guid);
    cr_assert_eq(throng_server_get(server, chest, HEALTH).as.integer, health);
    cr_assert_eq(throng_server_get(server, chest, MARKS).as.list.count, 1);
    cr_assert_eq(throng_server_item_count(server, chest, LOOT), 9);
    return true;
}

Test(shipping, all_memory_is_the_games_and_each_allocation_may_fail)
{
    long nth = 0;
    for (bool failed = true; failed; nth++) {
        retried = false;
        fail_allocation(nth);
        bool finished = play();
        failed = stop_failing() || retried;
        cr_assert(finished || failed);
        stop();
    }
    cr_assert_gt(nth, 100);
}

static void destroy_server(void *user, uint64_t frame)
{
    (void)frame;
    *(enum throng_status *)user = throng_server_destroy(server);
}

Test(shipping, a_callback_cannot_destroy_its_server_and_the_log_says_so)
{
    enum throng_status status = THRONG_OK;
    struct throng_server_options options = {.callbacks.committed = destroy_server,
                                            .user = &status,
                                            .allocator = heap_allocator,
                                            .logger = test_logger};
    rig_start_small();
    server = throng_server_create(&options, NULL);
    cr_assert(carry());
    assert_mentions(logged_lines(), "INFO ");
    assert_ok(throng_server_commit(server));
    cr_assert(carry() && status == THRONG_INVALID);
    const char *lines = logged_lines();
    assert_mentions(lines, "ERROR a callback cannot destroy its server");
}

Test(shipping, a_class_is_not_called_missing_before_the_appliance_has_answered)
{
    static const struct throng_field none[] = {THRONG_END_OF_FIELDS};
    static const struct throng_model model = {THRONG_MODEL_VERSION, 1, "/Crate", .fields = none};
    struct throng_server *early = throng_server_create(NULL, NULL);
    cr_assert_null(throng_server_find_class(early, model.path));
    assert_mentions(throng_server_error(early), "no appliance has answered");
    cr_assert_null(throng_server_typed_class(early, &model));
    assert_mentions(throng_server_error(early), "no appliance has answered");
    throng_server_destroy(early);
}

/* A later field must not land in what an older game leaves as padding. */
static_assert(offsetof(struct throng_server_options, callbacks) == 0 &&
                  offsetof(struct throng_server_options, logger) + sizeof(struct throng_logger) ==
                      sizeof(struct throng_server_options) &&
                  offsetof(struct throng_token_options, user_data_size) + sizeof(size_t) ==
                      sizeof(struct throng_token_options),
              "options begin with their callbacks, and end without padding");

Test(shipping, the_structs_that_have_no_size_with_them_are_those_of_their_version)
{
    char sizes[100];
    snprintf(sizes, sizeof sizes, "%d: %zu %zu", THRONG_SPEC_VERSION, sizeof(struct throng_member),
             sizeof(struct throng_setting));
    cr_assert_str_eq(sizes, "1: 56 64", "%s: raise THRONG_SPEC_VERSION", sizes);
    snprintf(sizes, sizeof sizes, "%d: %zu %zu %zu %zu", THRONG_MODEL_VERSION,
             sizeof(struct throng_field), sizeof(struct throng_model_rpc),
             sizeof(struct throng_model_collection), sizeof(struct throng_model));
    cr_assert_str_eq(sizes, "1: 64 24 24 72", "%s: raise THRONG_MODEL_VERSION", sizes);
}

Test(shipping, null_is_an_error_or_answers_as_nothing)
{
    start_world();
    cr_assert(start(THRONG_START_FRESH));
    throng_actor chest = furnish(&(int){1});
    assert_refused(throng_server_write(server, chest, HEALTH, NULL), THRONG_INVALID, "a value");
    assert_refused(throng_server_set(server, chest, NAME, throng_string(NULL)), THRONG_INVALID,
                   "name takes");
    assert_refused(throng_server_set(server, chest, NAME, throng_bytes(NULL, 3)), THRONG_INVALID,
                   "3 bytes at NULL");
    assert_refused(throng_server_add_class(server, NULL), NULL, "spec, not NULL");
    assert_refused(throng_server_add_level(server, NULL, 0, NULL), THRONG_INVALID, "not NULL");
    assert_refused(throng_server_find_class(server, NULL), NULL, "no class");
    assert_refused(throng_server_spawn(server, NULL, 0), 0, "the class is NULL");
    assert_refused(throng_server_receive(server, NULL, 1), THRONG_INVALID, "not NULL");
    cr_assert_eq(throng_server_set(NULL, chest, HEALTH, throng_int(1)), THRONG_INVALID);
    assert_mentions(throng_server_error(NULL), "needs a server");
}

static int compare_bytes(const void *a, const void *b)
{
    return memcmp(a, b, 3);
}

Test(sort, agrees_with_libc)
{
    struct random random = random_from_number(1);
    for (size_t count = 0; count <= 70; count++) {
        uint8_t ours[70][3], theirs[70][3];
        random_fill(&random, ours, sizeof ours);
        memcpy(theirs, ours, sizeof ours);
        sort_in_place(ours, count, 3, compare_bytes);
        qsort(theirs, count, 3, compare_bytes);
        cr_assert_arr_eq(ours, theirs, sizeof ours);
    }
}

/* Structs that are bound to actors, and polled by commits. */
#include "tests/unit/feed/gun.h"

struct gun {
    int ammo;
    uint8_t skin;
};
static const struct throng_member gun_members[] = {
    {THRONG_MEMBER(struct gun, ammo, THRONG_C_INT)},
    {THRONG_MEMBER(struct gun, skin, THRONG_C_UINT)},
};

struct stop {
    double wait;
    bool last;
};
struct cart {
    float position[3];
    int16_t health;
    char name[4];
    throng_actor target;
    struct stop route[4];
    uint8_t stops;
    char mesh[16];
};
static const struct throng_member stop_members[] = {
    {THRONG_MEMBER(struct stop, last, THRONG_C_BOOL)},
    {THRONG_MEMBER(struct stop, wait, THRONG_C_DOUBLE)},
};
static const struct throng_member stop = {
    .type = THRONG_C_STRUCT, .size = sizeof(struct stop), .parts = stop_members, .part_count = 2};
static const struct throng_member stops = {THRONG_MEMBER(struct cart, stops, THRONG_C_UINT)};
static const struct throng_member cart_members[] = {
    {THRONG_MEMBER(struct cart, position, THRONG_C_FLOAT)},
    {THRONG_MEMBER(struct cart, health, THRONG_C_INT)},
    {THRONG_MEMBER(struct cart, name, THRONG_C_CHARS)},
    {THRONG_MEMBER(struct cart, target, THRONG_C_UINT)},
    {THRONG_MEMBER(struct cart, route, THRONG_C_ARRAY), .parts = &stop, .part_count = 1,
     .length = &stops},
    {THRONG_MEMBER(struct cart, mesh, THRONG_C_CHARS)},
};

enum {
    ROUTE = TARGET + 1,
    MESH,
};
static const struct throng_property_spec stop_fields[] = {
    {.name = "wait", .type = THRONG_TYPE_FLOAT},
    {.name = "last", .type = THRONG_TYPE_BOOL},
};
static const struct throng_property_spec stop_spec = {
    .type = THRONG_TYPE_STRUCT, .fields = stop_fields, .field_count = 2};
static const struct throng_property_spec cart_properties[] = {
    {"route", THRONG_TYPE_ARRAY, .element = &stop_spec, .max_count = 3},
    {.name = "mesh", .type = THRONG_TYPE_ASSET},
};

static const struct throng_class *cart_class;
static const struct throng_binding *gun_binding;

static void start(void)
{
    gun_start();
    cart_class = throng_server_add_class(
        server, &(struct throng_class_spec){"/Cart", .extends = "/Crate",
                                            .properties = cart_properties, .property_count = 2});
    gun_binding = throng_server_add_binding(server, gun_class, gun_members, 2);
    settle(game);
}

TestSuite(binding, .init = start, .fini = rig_stop);

static throng_actor bind_gun(throng_actor actor, const struct gun *gun)
{
    assert_ok(throng_server_bind(server, actor, gun_binding, gun));
    return actor;
}

/* With a binding for `cls`, of the first `count` members. */
static throng_actor bind_cart(const struct throng_class *cls, size_t count, const struct cart *cart)
{
    const struct throng_binding *binding =
        throng_server_add_binding(server, cls, cart_members, count);
    throng_actor actor = throng_server_spawn(server, cart_class, 7);
    cr_assert(binding, "%s", throng_server_error(server));
    assert_ok(throng_server_bind(server, actor, binding, cart));
    return actor;
}

Test(binding, a_commit_sends_the_members_that_changed)
{
    struct gun a = {30, 1}, b = {0, 0};
    throng_actor first = bind_gun(gun_spawn(), &a);
    bind_gun(gun_spawn(), &b);
    assert_commits("spawn 0; spawn 1; write 0 1=1 2=30;");
    a.ammo--;
    assert_commits("write 0 2=29;");

    assert_ok(throng_server_set(server, first, AMMO, throng_uint(5)));
    assert_commits("write 0 2=5;");
    assert_commits("");

    assert_ok(throng_server_unbind(server, first));
    a.ammo = b.ammo = 1;
    assert_commits("write 1 2=1;");
    bind_gun(first, &a);
    bind_gun(first, &(struct gun){9, 1});
    assert_commits("write 0 2=9;");
}

Test(binding, every_kind_of_member_becomes_its_value)
{
    throng_actor gun = gun_spawn();
    struct cart cart = {
        {1, -2, 3.5F}, -300, {'f', 'u', 'l', 'l'}, gun, {{0.5, false}, {8, true}}, 1, "/Oak"};
    throng_actor actor = bind_cart(cart_class, COUNT_OF(cart_members), &cart);
    commit(game);
    cart.stops = 2;
    commit(game);

    uint64_t guid = throng_server_guid(server, actor);
    struct throng_value at = rig_value(guid, POSITION), name = rig_value(guid, NAME);
    cr_assert(at.as.vector[0] == 1 && at.as.vector[1] == -2 && at.as.vector[2] == 3.5);
    cr_assert_eq(health_in_world(game, actor), -300);
    cr_assert(name.as.span.size == 4 && memcmp(name.as.span.data, "full", 4) == 0);
    cr_assert_eq(rig_value(guid, TARGET).as.actor, throng_server_guid(server, gun));
    cr_assert_eq(rig_value(guid, MESH).as.asset, throng_asset_guid("/Oak"));
    struct throng_value route = rig_value(guid, ROUTE), second = throng_list_at(&route, 1);
    cr_assert_eq(route.as.list.count, 2);
    cr_assert(throng_list_at(&second, 0).as.real == 8 && throng_list_at(&second, 1).as.boolean);

    cart.stops = 4;
    assert_refused(throng_server_commit(server), THRONG_LIMIT, "route is from 0 to 3, not 4");
}

Test(binding, a_rebind_sets_a_length_that_lies_within_its_member)
{
    struct label {
        struct {
            char chars[8];
            uint32_t size;
        } name;
    } label;
    const struct throng_member size = {THRONG_MEMBER(struct label, name.size, THRONG_C_UINT)};
    const struct throng_member name = {THRONG_MEMBER(struct label, name, THRONG_C_CHARS),
                                       .length = &size};
    throng_actor crate = spawn_crate(game, 1);
    assert_ok(throng_server_set(server, crate, NAME, throng_string("oak")));
    assert_ok(throng_server_rebind(
        server, crate, throng_server_add_binding(server, game->crate, &name, 1), &label));
    cr_assert_eq(label.name.size, 3);
    cr_assert_str_eq(label.name.chars, "oak");
}

Test(binding, that_of_a_parent_class_serves_and_a_dead_handle_is_none)
{
    struct cart cart = {.health = 4, .target = gun_spawn()};
    assert_ok(throng_server_destroy_actor(server, cart.target));
    throng_actor actor = bind_cart(game->crate, TARGET + 1, &cart);
    commit(game);
    cr_assert_eq(health_in_world(game, actor), 4);
    cr_assert_eq(throng_server_get(server, actor, TARGET).as.actor, 0);
    assert_refused(throng_server_bind(server, actor, gun_binding, &cart), THRONG_INVALID,
                   "the binding is for /Gun, and the actor is a /Cart");
}

Test(binding, a_bad_member_is_left_out_and_told_of_until_it_is_mended)
{
    struct gun bad = {-1, 2}, worse = {256, 0}, good = {5, 0};
    throng_actor actor = bind_gun(gun_spawn(), &bad);
    bind_gun(gun_spawn(), &worse);
    bind_gun(gun_spawn(), &good);
    assert_refused(throng_server_commit(server), THRONG_INVALID, "ammo takes 0 to 255, not -1");
    assert_sends("spawn 0; spawn 1; spawn 2; write 0 1=2; write 2 2=5;");
    bad.ammo = 3;
    assert_refused(throng_server_commit(server), THRONG_INVALID, "ammo takes 0 to 255, not 256");
    assert_sends("write 0 2=3;");
    worse.ammo = 4;
    assert_commits("write 1 2=4;");

    bad = (struct gun){-1, 7};
    assert_refused(throng_server_tear_off(server, actor), THRONG_INVALID, "a /Gun: ammo takes");
    assert_refused(throng_server_commit(server), THRONG_INVALID, "a /Gun: ammo takes");
    assert_sends("write 0 1=7;");
    cr_assert_eq(throng_server_get(server, actor, AMMO).as.natural, 3);
}

Test(binding, a_tear_off_reads_a_last_time_and_a_destroy_does_not)
{
    struct gun gun = {0};
    throng_actor torn = bind_gun(gun_spawn(), &gun), destroyed = bind_gun(gun_spawn(), &gun);
    bind_gun(throng_server_spawn_subobject(server, gun_class, torn), &gun);
    commit(game);
    gun.ammo = 1;
    assert_ok(throng_server_tear_off(server, torn));
    assert_ok(throng_server_destroy_actor(server, destroyed));
    gun.ammo = 2;
    assert_commits("write 0 2=1; write 2 2=1; tear 0; destroy 1;");
}

Test(binding, a_table_that_does_not_suit_the_class_is_refused_with_the_member)
{
    struct throng_member half = stop, small = stop;
    half.parts = (struct throng_member[]){stop_members[0], stop_members[0]};
    small.size = sizeof(double);
    const struct {
        struct throng_member member;
        const char *message;
    } cases[] = {
        {{"speed", THRONG_C_INT, .size = 4}, "class /Cart: it has no property 'speed'"},
        {{"health", THRONG_C_FLOAT, .size = 4}, "health: type int32 needs an integer"},
        {{"health", THRONG_C_INT, .size = 3}, "of 1, 2, 4 or 8 bytes"},
        {{"health", THRONG_C_INT, .size = 4, .length = &stops}, "only chars and an array"},
        {{"position", THRONG_C_DOUBLE, .size = 12}, "three floats or doubles"},
        {{"target", THRONG_C_UINT, .size = 4}, "a uint64_t"},
        {{"name", THRONG_C_CHARS, .size = 4, .length = stop_members}, "must be an integer"},
        {{"route", THRONG_C_ARRAY, .size = 48}, "its element as the one part"},
        {{"route", THRONG_C_ARRAY, 0, 64, &stop, 1, NULL}, "has 4 elements"},
        {{"route", THRONG_C_ARRAY, 0, 48, &half, 1, NULL}, "no part for field 'wait'"},
        {{"route", THRONG_C_ARRAY, 0, 24, &small, 1, NULL},
         "route: element: last: it does not lie"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(throng_server_add_binding(server, cart_class, &cases[i].member, 1), NULL,
                       cases[i].message);

    struct throng_member twice[] = {gun_members[0], gun_members[0]};
    assert_refused(throng_server_add_binding(server, gun_class, twice, 2), NULL, "bound twice");
    twice[1].name = "slots";
    assert_refused(throng_server_add_binding(server, gun_class, twice, 2), NULL, "a collection");
}

Test(binding, a_rebind_sets_every_kind_of_member_and_sends_nothing)
{
    struct cart cart = {{1, -2, 3.5F}, -300, "oak", gun_spawn(), {{0.5, false}, {8, true}}, 2,
                        "/Oak"};
    struct cart read;
    memset(&read, 0x55, sizeof read);
    throng_actor actor = bind_cart(cart_class, COUNT_OF(cart_members), &cart);
    commit(game);
    assert_ok(throng_server_rebind(
        server, actor,
        throng_server_add_binding(server, cart_class, cart_members, COUNT_OF(cart_members)),
        &read));
    cr_assert(read.position[0] == 1 && read.position[1] == -2 && read.position[2] == 3.5F);
    cr_assert(read.health == -300 && read.target == cart.target && read.stops == 2);
    cr_assert(read.route[0].wait == 0.5 && !read.route[0].last);
    cr_assert(read.route[1].wait == 8 && read.route[1].last && read.route[2].wait == 0);
    cr_assert_str_eq(read.name, "oak");
    cr_assert_str_eq(read.mesh, "/Oak");
    assert_commits("");
}

Test(binding, a_rebind_refuses_a_member_that_is_too_small)
{
    struct cart cart = {
        .health = -300, .route = {{1, true}, {2, true}}, .stops = 2, .mesh = "/Oak"};
    throng_actor actor = bind_cart(cart_class, COUNT_OF(cart_members), &cart);
    commit(game);
    const struct throng_member members[] = {
        {"health", THRONG_C_INT, .size = 1},
        {"health", THRONG_C_UINT, .size = 8},
        {"mesh", THRONG_C_CHARS, .size = 3},
        {"route", THRONG_C_ARRAY, 0, sizeof(struct stop), &stop, 1, &stops},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        const struct throng_binding *binding =
            throng_server_add_binding(server, cart_class, &members[i], 1);
        cr_assert(binding, "%s", throng_server_error(server));
        assert_refused(throng_server_rebind(server, actor, binding, &(struct cart){0}),
                       THRONG_LIMIT, "does not fit its member");
        assert_mentions(throng_server_error(server), members[i].name);
    }
}

/* Commits read these by a quicker way than a write takes, and fetch ahead among many. */
Test(binding, reals_of_many_actors_come_out_as_if_they_were_written)
{
    static const struct throng_property_spec properties[] = {
        {"yaw", THRONG_TYPE_ANGLE, .bits = 10},
        {"speed", THRONG_TYPE_FLOAT, .precision = 0.5, .min = 0, .max = 120},
        {"mass", .type = THRONG_TYPE_DOUBLE},
        {"aim", .type = THRONG_TYPE_NORMAL},
        {"turn", .type = THRONG_TYPE_QUAT},
        {"at", THRONG_TYPE_VEC3, .precision = 0.01},
        {"load", .type = THRONG_TYPE_FLOAT},
    };
    static struct kite {
        float yaw, speed, aim[3], turn[4];
        double mass, at[3];
        int16_t load;
    } kites[40];
    static const struct throng_member members[] = {
        {THRONG_MEMBER(struct kite, yaw, THRONG_C_FLOAT)},
        {THRONG_MEMBER(struct kite, speed, THRONG_C_FLOAT)},
        {THRONG_MEMBER(struct kite, mass, THRONG_C_DOUBLE)},
        {THRONG_MEMBER(struct kite, aim, THRONG_C_FLOAT)},
        {THRONG_MEMBER(struct kite, turn, THRONG_C_FLOAT)},
        {THRONG_MEMBER(struct kite, at, THRONG_C_DOUBLE)},
        {THRONG_MEMBER(struct kite, load, THRONG_C_INT)},
    };
    const struct throng_class *cls = throng_server_add_class(
        server, &(struct throng_class_spec){"/Kite", .properties = properties,
                                            .property_count = COUNT_OF(properties)});
    const struct throng_binding *binding =
        throng_server_add_binding(server, cls, members, COUNT_OF(members));
    cr_assert(binding, "%s", throng_server_error(server));
    throng_actor actors[COUNT_OF(kites)], twin = throng_server_spawn(server, cls, 7);
    for (size_t i = 0; i < COUNT_OF(kites); i++) {
        kites[i] = (struct kite){.aim = {1}, .turn = {1}};
        actors[i] = throng_server_spawn(server, cls, 7);
        assert_ok(throng_server_bind(server, actors[i], binding, &kites[i]));
    }
    commit(game);
    for (size_t i = 0; i < COUNT_OF(kites); i++) {
        float n = (float)i + 1;
        kites[i] = (struct kite){-37.3F * n, 2.9F * n,       {0.6F, 0, -0.8F}, {0, 0.8F, 0.6F, 0},
                                 n / 3,      {n, -n, n / 7}, (int16_t)-n};
    }
    commit(game);

    for (size_t i = 0; i < COUNT_OF(kites); i++) {
        const struct kite *kite = &kites[i];
        const struct throng_value values[] = {
            throng_real(kite->yaw),
            throng_real(kite->speed),
            throng_real(kite->mass),
            throng_vec3(kite->aim[0], kite->aim[1], kite->aim[2]),
            throng_quat(kite->turn[0], kite->turn[1], kite->turn[2], kite->turn[3]),
            throng_vec3(kite->at[0], kite->at[1], kite->at[2]),
            throng_real(kite->load)};
        for (int property = 0; property < (int)COUNT_OF(values); property++)
            assert_ok(throng_server_set(server, twin, property, values[property]));
        commit(game);
        struct actor_info bound, written;
        cr_assert(world_find_actor(world, throng_server_guid(server, actors[i]), &bound) &&
                  world_find_actor(world, throng_server_guid(server, twin), &written));
        cr_assert_arr_eq(bound.state, written.state, bound.cls->state_size, "kite %zu", i);
    }
    struct kite read = {0};
    assert_ok(throng_server_rebind(server, actors[2], binding, &read));
    cr_assert(read.load == -3 && read.mass == 1 && read.at[1] == -3 && read.speed == 8.5F);
}

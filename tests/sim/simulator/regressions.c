/* Faults that seeds have found, and that the default ones meet too seldom to be relied on. */
#include "tests/sim/rig/rig.h"

enum {
    PLAYER = 7,
    POSITION = 0,
    RUMOUR = 1,
    DIARY = 2,
    WHISPER = 0,
    SHOUT = 1,
};

static const struct throng_property_spec properties[] = {
    {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION},
    {"rumour", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_SKIP_OWNER},
    {"diary", THRONG_TYPE_BYTES, .max_bytes = 4000},
};
static const struct throng_rpc_spec rpcs[] = {
    {"whisper", THRONG_RPC_MULTICAST, .reliable = false},
    {"shout", THRONG_RPC_MULTICAST, .reliable = true},
};

static struct rig *rig;
static struct player *player;
static const struct throng_class *cls;
static throng_actor actor;
static uint32_t calls, calls_with_rumour;

static void on_called(void *user, struct throng_replica *replica, int rpc,
                      const struct throng_value *args, size_t count)
{
    (void)user, (void)rpc, (void)args, (void)count;
    calls++;
    calls_with_rumour += throng_replica_get(replica, RUMOUR).kind != THRONG_KIND_NONE;
}

static void frames(uint32_t count)
{
    while (count--)
        rig_frame(rig);
}

static void set_up(void)
{
    rig = rig_create(rig_defaults());
    cls = throng_server_add_class(
        rig->server, &(struct throng_class_spec){"/Game/Bard", .properties = properties,
                                                 COUNT_OF(properties), rpcs, COUNT_OF(rpcs)});
    actor = throng_server_spawn(rig->server, cls, THRONG_NO_CLIENT);
    cr_assert_neq(actor, 0);
    throng_server_view_point(rig->server, PLAYER, 0, 0, 0, 0);
    player =
        rig_dial_with(rig, PLAYER, (struct throng_client_options){.callbacks.called = on_called});
    frames(30);
    cr_assert_eq(throng_client_replica_count(player->client), 1);
}

static void tear_down(void)
{
    rig_destroy(rig);
}

TestSuite(regressions, .init = set_up, .fini = tear_down);

Test(regressions, an_unreliable_call_does_not_pass_the_lost_open_for_a_new_owner)
{
    player->down.loss = 1;
    throng_server_set(rig->server, actor, RUMOUR, throng_uint(1));
    throng_server_set_owner(rig->server, actor, PLAYER);
    frames(1);
    player->down.loss = 0;
    for (int frame = 0; frame < 30; frame++) {
        throng_server_call(rig->server, actor, WHISPER, NULL, 0);
        frames(1);
    }
    cr_assert_gt(calls, 0);
    cr_assert_eq(calls_with_rumour, 0);
}

Test(regressions, an_actors_close_does_not_pass_its_subobjects_lost_call)
{
    throng_actor lute = throng_server_spawn_subobject(rig->server, cls, actor);
    frames(5);
    player->down.loss = 1;
    throng_server_call(rig->server, lute, SHOUT, NULL, 0);
    frames(1);
    player->down.loss = 0;
    throng_server_destroy_actor(rig->server, actor);
    frames(30);
    cr_assert_eq(calls, 1);
    cr_assert_eq(player_count_events(player, SPAWNED), 2);
    cr_assert_eq(player_count_events(player, DESPAWNED), 2);
}

Test(regressions, an_actor_that_wakes_and_leaves_during_its_bulk_is_updated_while_it_lingers)
{
    static const char diary[4000];
    throng_server_set_client_trait(rig->server, PLAYER, THRONG_CLIENT_TRAIT_RATE,
                                   throng_uint(6000));
    frames(15);
    throng_server_set(rig->server, actor, DIARY, throng_bytes(diary, sizeof diary));
    throng_server_sleep(rig->server, actor);
    frames(6);
    const struct throng_replica *replica = throng_client_next(player->client, NULL);
    cr_assert_eq(throng_replica_get(replica, DIARY).as.span.size, 0);

    throng_server_set(rig->server, actor, POSITION, throng_vec3(1000, 0, 0));
    frames(40);
    cr_assert_eq(throng_replica_get(replica, DIARY).as.span.size, sizeof diary);
    throng_server_set(rig->server, actor, RUMOUR, throng_uint(5));
    frames(5);
    cr_assert_eq(throng_replica_get(replica, RUMOUR).as.natural, 5);
}

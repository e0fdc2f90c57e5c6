/* Push or poll: a struct of the game's own, whose changes each commit finds. */
#include "tests/sim/rig/story.h"

enum {
    MOTTO = GAME_PROPERTIES, /* bulk */
};

static struct soldier {
    float position[3];
    uint32_t health;
    char name[16];
    throng_actor target;
    char motto[2000];
    int unbound;
} soldier;

static const struct throng_member members[] = {
    {THRONG_MEMBER(struct soldier, position, THRONG_C_FLOAT)},
    {THRONG_MEMBER(struct soldier, health, THRONG_C_UINT)},
    {THRONG_MEMBER(struct soldier, name, THRONG_C_CHARS)},
    {THRONG_MEMBER(struct soldier, target, THRONG_C_UINT)},
    {THRONG_MEMBER(struct soldier, motto, THRONG_C_CHARS)},
};

static throng_actor actor;

static void start(void)
{
    const struct throng_property_spec motto = {"motto", THRONG_TYPE_STRING, .max_bytes = 2000};
    story_start();
    const struct throng_class *cls =
        story_class((struct throng_class_spec){.properties = &motto, 1});
    const struct throng_binding *binding =
        throng_server_add_binding(rig->server, cls, members, COUNT_OF(members));
    cr_assert_not_null(binding, "%s", throng_server_error(rig->server));
    soldier = (struct soldier){{1, 2, 3}, 100, "joe", .motto = "Onward"};
    actor = throng_server_spawn(rig->server, cls, THRONG_NO_CLIENT);
    expect_ok(throng_server_bind(rig->server, actor, binding, &soldier));
    HEARS(ann, "spawn joe, update joe motto");
}

TestSuite(binding, .init = start, .fini = story_stop);

Test(binding, the_spawn_has_the_structs_values_and_then_only_its_changes_travel)
{
    cr_assert_eq(game_seen(ann, actor, HEALTH), 100);
    cr_assert_eq(value_seen(ann, actor, POSITION).as.vector[2], 3);
    wiretap_forget(ann);
    soldier.health = 99;
    rig_frame(rig);
    HAS_HEARD(ann, "update joe health");
    soldier.target = spawn_named(plain, "foe");
    HEARS_ALL(ann, "spawn foe, update joe target, resolve joe target foe");
    cr_assert_eq(wiretap_count(ann, "joe") + wiretap_count(ann, "Onward"), 0);
    soldier.motto[2] = 0;
    HEARS(ann, "update joe motto");
    cr_assert_eq(value_seen(ann, actor, MOTTO).as.span.size, 2);
}

Test(binding, what_changes_no_value_sends_nothing)
{
    wiretap_forget(ann);
    soldier.position[0] += 0.004F;
    soldier.name[10] = 'x';
    soldier.unbound++;
    HEARS(ann, "");
    cr_assert_eq(wiretap_bytes(ann), 0);
}

Test(binding, leaves_the_other_properties_to_single_writes_and_all_of_them_once_unbound)
{
    soldier.health = 1;
    game_set(rig, actor, YAW, throng_real(90));
    HEARS(ann, "update joe yaw health");
    expect_ok(throng_server_unbind(rig->server, actor));
    soldier.health = 2;
    HEARS(ann, "");
}

Test(binding, a_tear_off_carries_the_structs_last_values)
{
    soldier.health = 0;
    expect_ok(throng_server_tear_off(rig->server, actor));
    HEARS(ann, "update joe health, despawn joe torn_off");
}

/* Every way to gain or lose an entitlement takes effect in the frame that says so. */
#include "tests/sim/rig/rules.h"

/* Ann's hold on `subject` turns on a switch, which is on `lever` where it is on an actor. */
static throng_actor subject, lever, other;

/* What is set up only then leaves the lever at rest when the switch is turned. */
static bool is_new(void)
{
    return !throng_server_guid(rig->server, lever);
}

static void by_space(bool on)
{
    give_trait(lever, THRONG_TRAIT_SPACE, !on);
}

static void by_client_space(bool on)
{
    give_client_trait(ann, THRONG_CLIENT_TRAIT_SPACE, !on);
}

static void by_groups(bool on)
{
    give_client_trait(ann, THRONG_CLIENT_TRAIT_GROUPS, 1);
    give_trait(lever, THRONG_TRAIT_GROUPS, on ? 3 : 2);
}

static void by_client_groups(bool on)
{
    if (is_new())
        give_trait(lever, THRONG_TRAIT_GROUPS, 2);
    give_client_trait(ann, THRONG_CLIENT_TRAIT_GROUPS, on ? 2 : 0);
}

static void by_hiding(bool on)
{
    hide_from(lever, ann, !on);
}

static void by_hidden(bool on)
{
    give_trait(lever, THRONG_TRAIT_HIDDEN, !on);
}

static void by_owner(bool on)
{
    give_to(lever, on ? ann : bob);
}

static void by_owner_actor(bool on)
{
    give_to(other, ann);
    give_trait(lever, THRONG_TRAIT_OWNER_ACTOR, on ? other : 0);
}

static void by_owner_of_owner_actor(bool on)
{
    if (is_new())
        give_trait(lever, THRONG_TRAIT_OWNER_ACTOR, other);
    give_to(other, on ? ann : NULL);
}

static void by_view(bool on)
{
    view_from(ann, 1, on ? lever : 0);
}

static void by_instigator(bool on)
{
    view_from(ann, 0, other);
    give_trait(lever, THRONG_TRAIT_INSTIGATOR, on ? other : 0);
}

static void by_view_of_instigator(bool on)
{
    if (is_new())
        give_trait(lever, THRONG_TRAIT_INSTIGATOR, other);
    view_from(ann, 2, on ? other : 0);
}

static void by_parent(bool on)
{
    give_trait(lever, THRONG_TRAIT_PARENT, on ? other : 0);
}

static void by_owners_relevancy(bool on)
{
    give_trait(lever, THRONG_TRAIT_OWNER_ACTOR, other);
    give_trait(lever, THRONG_TRAIT_USES_OWNER_RELEVANCY, on);
}

/* What the lever is but for the switch. `other` is always relevant, at the origin. */
enum setting {
    IN_RANGE = 1,
    ALWAYS = 2,
    OUT_OF_RANGE = 4,
    PERSONAL = 8,
};

static const struct {
    const char *name;
    void (*turn)(bool on);
    unsigned settings;
} switches[] = {
    {"space", by_space, IN_RANGE | ALWAYS},
    {"client space", by_client_space, IN_RANGE | ALWAYS},
    {"groups", by_groups, IN_RANGE | ALWAYS},
    {"client groups", by_client_groups, IN_RANGE | ALWAYS},
    {"hiding", by_hiding, IN_RANGE | ALWAYS},
    {"hidden", by_hidden, IN_RANGE},
    {"owner", by_owner, OUT_OF_RANGE | PERSONAL},
    {"owner actor", by_owner_actor, OUT_OF_RANGE | PERSONAL},
    {"owner of the owner actor", by_owner_of_owner_actor, OUT_OF_RANGE | PERSONAL},
    {"view", by_view, PERSONAL},
    {"instigator", by_instigator, OUT_OF_RANGE | PERSONAL},
    {"view of the instigator", by_view_of_instigator, OUT_OF_RANGE | PERSONAL},
    {"parent", by_parent, OUT_OF_RANGE},
    {"owner's relevancy", by_owners_relevancy, OUT_OF_RANGE | PERSONAL},
};

static void set_stage(enum setting setting, bool attached)
{
    rules_start();
    const struct throng_class *cls = setting == ALWAYS     ? global
                                     : setting == PERSONAL ? personal
                                                           : slow;
    lever = game_spawn(rig, cls, setting == IN_RANGE ? 100 : FAR, 0);
    other = game_spawn(rig, global, 0, 0);
    subject = attached ? spawn_linked(slow, THRONG_TRAIT_PARENT, lever) : lever;
}

/* The shards never see the snapshot of the commit that comes before this one. */
static void skip_a_snapshot(void)
{
    rig_commit(rig);
    game_spawn(rig, plain, -FAR, 0);
}

/* Waits of four lengths in a row meet every phase of whatever a shard does only now and then. */
static void try_each_switch(uint32_t wait_frames, bool attached, bool skipping)
{
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        FOR_EACH_BIT (setting, switches[i].settings) {
            set_stage(1 << setting, attached);
            for (uint32_t turn = 0; turn <= 8; turn++) {
                bool on = turn % 2;
                switches[i].turn(on);
                if (skipping)
                    skip_a_snapshot();
                rig_frame(rig);
                cr_assert_eq(game_replica(ann, subject) != NULL, on, "%s, setting %d, turn %u",
                             switches[i].name, 1 << setting, turn);
                uint32_t events = ann->event_count;
                game_frames(rig, wait_frames + turn / 2);
                cr_assert_eq(ann->event_count, events, "%s did not hold", switches[i].name);
            }
            rules_stop();
        }
    }
}

Test(entitlement, changes_at_once_for_an_actor_that_is_awake)
{
    try_each_switch(2, false, false);
}

Test(entitlement, changes_at_once_for_an_actor_at_rest)
{
    try_each_switch(REST_FRAMES, false, false);
}

Test(entitlement, changes_at_once_for_a_child_that_is_awake)
{
    try_each_switch(2, true, false);
}

Test(entitlement, changes_at_once_for_a_child_at_rest)
{
    try_each_switch(REST_FRAMES, true, false);
}

Test(entitlement, changes_at_once_though_a_shard_skips_that_snapshot)
{
    try_each_switch(REST_FRAMES, false, true);
    try_each_switch(REST_FRAMES, true, true);
}

Test(entitlement, a_write_in_the_frame_of_its_loss_is_not_sent, .init = rules_start,
     .fini = rules_stop)
{
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    game_frames(rig, 5);
    game_set(rig, actor, HEALTH, throng_uint(1));
    hide_from(actor, ann, true);
    rig_frame(rig);
    cr_assert_eq(throng_client_stats(ann->client).records, 1);
    cr_assert_eq(last_event(ann)->what, DESPAWNED);
    cr_assert_eq(last_event(ann)->reason, THRONG_DESPAWN_IRRELEVANT);
    cr_assert_eq(game_seen(bob, actor, HEALTH), 1);
}

/* Briefs: each brings every copy within its reach up to date. */

#include "protocol/schema/record.h"
#include "tests/criterion.h"
#include "tests/unit/world/stage.h"

enum {
    ACTORS = 6,
    FRAMES = 1300,
    STATE_BYTES = 32,
    WALKER = 0, /* it takes a short step in every frame, and nothing else happens to it */
};

static struct {
    struct random random;
    double x[ACTORS];
    uint64_t pause_until[ACTORS];
    uint8_t states[FRAMES + 1][ACTORS][STATE_BYTES]; /* as a bystander should have them */
} story;

static uint64_t roll(uint64_t sides)
{
    return random_u64(&story.random) % sides;
}

static void start(bool is_compact)
{
    struct throng_property_spec properties[] = {
        {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION, .precision = 0.01},
        {"stance", THRONG_TYPE_UINT8, .max = 3, .condition = THRONG_CONDITION_SKIP_OWNER},
        {"ammo", THRONG_TYPE_UINT8, .condition = THRONG_CONDITION_OWNER_ONLY},
        {"team", THRONG_TYPE_UINT8, .condition = THRONG_CONDITION_INITIAL_ONLY},
    };
    for (size_t i = 0; is_compact && i < COUNT_OF(properties); i++)
        properties[i].condition = THRONG_CONDITION_NONE;
    stage_start_with(&(struct throng_class_spec){"/Test/Walker", .properties = properties,
                                                 .property_count = COUNT_OF(properties)});
    cr_assert_eq(stage.cls->is_compact, is_compact);
    story.random = random_from_number(7);
    for (uint32_t actor = 0; actor < ACTORS; actor++) {
        stage_spawn(actor, THRONG_NO_CLIENT);
        stage_move(actor, 0, 0, 0);
    }
}

TestSuite(briefs, .fini = stage_stop);

static void want_deep_briefs(void)
{
    atomic_store(&world_mailbox(stage.world, 0)->deep_wanted, stage.snapshot->frame);
}

static void act(uint32_t actor)
{
    uint64_t frame = stage.snapshot->frame;
    if (actor != WALKER && !roll(300))
        story.pause_until[actor] = frame + roll(150); /* some are long enough for it to rest */
    if (frame < story.pause_until[actor])
        return;
    story.x[actor] += actor == WALKER ? 0.1 : roll(400) ? 0.01 * (double)roll(40) - 0.2 : 1e5;
    if (actor == WALKER || roll(4))
        stage_move(actor, story.x[actor], 0, 0);
    if (actor != WALKER && !roll(5))
        stage_write(actor, (uint8_t)(1 + roll(3)), &(uint8_t){(uint8_t)roll(4)}, 1);
    if (actor != WALKER && !roll(500))
        stage_set_owner(actor, 1 + roll(1000));
}

static void play_a_frame(void)
{
    for (uint32_t actor = 0; actor < ACTORS; actor++)
        act(actor);
    stage.now_us += US_PER_S / 30;
    cr_assert(stage_commit());
    for (uint32_t index = 0; index < ACTORS; index++) {
        const struct actor *actor = snapshot_actor(stage.snapshot, index);
        FOR_EACH_BIT (section, actor->common & SHARE_SECTIONS) {
            const struct encoded *part = actor_part(actor, actor->common, section);
            struct reader in = reader_of(actor_full_record(actor, part), part->full_size);
            record_read_full(&stage.cls->sections[section],
                             story.states[stage.snapshot->frame][index], &in);
        }
    }
}

static bool updates(const struct brief *brief, uint32_t actor, uint64_t copy_frame)
{
    uint8_t copy[STATE_BYTES];
    memcpy(copy, story.states[copy_frame][actor], sizeof copy);
    struct reader in = reader_of(brief->delta, brief->delta_size);
    FOR_EACH_BIT (section, snapshot_actor(stage.snapshot, actor)->common & SHARE_SECTIONS)
        record_read_delta(&stage.cls->sections[section], copy, &in);
    return reader_finished(&in) &&
           memcmp(copy, story.states[stage.snapshot->frame][actor], sizeof copy) == 0;
}

static void check_reach(const struct brief *brief, uint32_t actor, unsigned shift)
{
    uint64_t oldest = brief->version - ((uint64_t)brief->reach << shift);
    if (oldest < snapshot_actor(stage.snapshot, actor)->ruled)
        cr_assert_fail("actor %u's brief reaches past a ruling", actor);
    for (uint64_t frame = oldest; frame < brief->version; frame++)
        if (!updates(brief, actor, frame))
            cr_assert_fail("actor %u from frame %lu to %u", actor, frame, brief->version);
}

static void play_and_check_every_reach(void)
{
    uint64_t others_reach = 0;
    while (stage.snapshot->frame < FRAMES) {
        want_deep_briefs();
        play_a_frame();
        for (uint32_t actor = 0; actor < ACTORS && stage.snapshot->frame > 1; actor++) {
            const struct brief *brief = snapshot_brief(stage.snapshot, actor);
            const struct brief *deep = snapshot_deep_brief(stage.snapshot, actor);
            if (brief->version <= stage.snapshot->deep_since)
                continue;
            cr_assert_eq(deep->version, brief->version);
            check_reach(brief, actor, 0);
            check_reach(deep, actor, DEEP_REACH_SHIFT);
            others_reach += actor == WALKER ? 0 : deep->reach << DEEP_REACH_SHIFT;
        }
        unsigned reach = snapshot_deep_brief(stage.snapshot, WALKER)->reach << DEEP_REACH_SHIFT;
        cr_assert(stage.snapshot->frame < 200 || (reach >= 192 && reach <= 384), "%u", reach);
    }
    cr_assert_gt(others_reach / FRAMES / (ACTORS - 1), 50);
}

Test(briefs, each_updates_every_copy_within_its_reach)
{
    start(false);
    play_and_check_every_reach();
}

Test(briefs, so_does_each_of_a_compact_class)
{
    start(true);
    play_and_check_every_reach();
}

Test(briefs, deep_ones_are_made_only_while_a_shard_wants_them)
{
    start(false);
    while (stage.snapshot->frame < 250)
        play_a_frame();
    cr_assert_eq(stage.snapshot->deep_since, UINT64_MAX);
    cr_assert_eq(snapshot_deep_brief(stage.snapshot, WALKER)->version, 0);

    want_deep_briefs();
    play_a_frame();
    cr_assert_geq(snapshot_deep_brief(stage.snapshot, WALKER)->reach << DEEP_REACH_SHIFT, 192);
    while (stage.snapshot->frame < 500)
        play_a_frame();
    cr_assert_eq(stage.snapshot->deep_since, 250);

    while (stage.snapshot->frame < 600)
        play_a_frame();
    cr_assert_eq(stage.snapshot->deep_since, UINT64_MAX);
    cr_assert_lt(snapshot_deep_brief(stage.snapshot, WALKER)->version, 600);
}

Test(briefs, a_spawn_and_a_destroy_leave_a_deep_one_that_reaches_nothing)
{
    start(false);
    while (stage.snapshot->frame < 20) {
        want_deep_briefs();
        play_a_frame();
    }
    stage_destroy(WALKER);
    stage_spawn(ACTORS, THRONG_NO_CLIENT);
    cr_assert(stage_commit());
    for (uint32_t actor = WALKER; actor <= ACTORS; actor += ACTORS) {
        cr_assert_eq(snapshot_deep_brief(stage.snapshot, actor)->version, 21);
        cr_assert_eq(snapshot_deep_brief(stage.snapshot, actor)->reach, 0);
    }
}

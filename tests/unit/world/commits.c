/* The sequencer: what a commit does, and that a bad one does nothing. */

#include "tests/criterion.h"
#include "tests/unit/world/stage.h"

TestSuite(commits, .init = stage_start, .fini = stage_stop);

static uint8_t level_of(uint64_t guid)
{
    struct actor_info info;
    cr_assert(world_find_actor(stage.world, guid, &info));
    return info.state[info.cls->properties[LEVEL].offset];
}

Test(commits, netguids_are_even_and_never_return_though_indices_and_handles_do)
{
    for (uint64_t round = 1; round <= 3; round++) {
        stage_spawn(0, THRONG_NO_CLIENT);
        cr_assert(stage_commit());
        cr_assert_eq(stage.receipt.spawned_count, 1);
        cr_assert_eq(stage.receipt.spawned[0].guid, 2 * round);
        cr_assert_eq(snapshot_actor(stage.snapshot, 0)->guid, 2 * round);
        stage_destroy(0);
        cr_assert(stage_commit());
        cr_assert_null(snapshot_actor(stage.snapshot, 0));
    }
}

Test(commits, a_write_that_ends_where_it_began_makes_no_frame)
{
    stage_spawn(0, THRONG_NO_CLIENT);
    cr_assert(stage_commit());
    const struct snapshot *before = stage.snapshot;
    stage_write(0, LEVEL, "\5", 1);
    stage_write(0, LEVEL, "\0", 1);
    cr_assert(stage_commit());
    cr_assert_eq(stage.receipt.frame, 1);
    cr_assert_eq(stage.snapshot, before);
}

Test(commits, operations_on_an_actor_that_is_gone_are_passed_over)
{
    stage_spawn(0, 7);
    stage_spawn(1, 7);
    stage_destroy(0);
    stage_write(0, NAME, "\2ab", 3);
    stage_destroy(0);
    cr_assert(stage_commit());
    stage_write(0, LEVEL, "\1", 1);
    stage_write(1, LEVEL, "\2", 1);
    cr_assert(stage_commit());
    cr_assert_eq(world_status(stage.world).actors, 1);
    cr_assert_eq(level_of(4), 2);
}

static void begin_good_commit(void)
{
    stage_write(0, LEVEL, "\3", 1);
    stage_spawn(1, 7);
}

static void expect_refusal(const char *cause)
{
    cr_assert_not(stage_commit());
    cr_assert_not_null(strstr(stage.error.message, cause), "%s", stage.error.message);
    cr_assert_not_null(strstr(stage.error.message, "operation 3"), "%s", stage.error.message);
    cr_assert_eq(world_status(stage.world).actors, 1);
    cr_assert_eq(stage.snapshot->frame, 1);
    cr_assert_eq(level_of(2), 0);
    begin_good_commit();
}

Test(commits, one_bad_operation_refuses_them_all_and_names_the_cause)
{
    stage_spawn(0, THRONG_NO_CLIENT);
    cr_assert(stage_commit());
    begin_good_commit();

    stage_write(1, LEVEL, "\12", 1);
    expect_refusal("level in /Test/Thing");
    stage_write(0, NAME, "\5abcde", 6);
    expect_refusal("name in /Test/Thing");
    stage_write(0, NAME, "\1\xff", 2);
    expect_refusal("name in /Test/Thing");
    stage_write(0, 3, "", 1);
    expect_refusal("no property 3");
    stage_spawn(0, 7);
    expect_refusal("handle index 0 is in use");
    stage_spawn(1, 7);
    expect_refusal("handle index 1 is in use");
    stage_destroy(0);
    stage.commit.size--;
    expect_refusal("cut short");
    buffer_append(&stage.commit, "\x63", 1);
    expect_refusal("type, 99, is unknown");

    cr_assert(stage_commit());
    cr_assert_eq(stage.receipt.spawned[0].guid, 4);
    cr_assert_eq(level_of(2), 3);
}

Test(commits, a_mangled_commit_is_applied_whole_or_not_at_all)
{
    struct random random = random_from_number(2);
    uint32_t applied = 0, refused = 0;
    for (uint32_t round = 0; round < 20000; round++) {
        uint64_t dice = random_u64(&random);
        stage_spawn(round, dice % 3);
        stage_move(round, round, NAN, 0);
        stage_write(round - round % 5, NAME, "\2ab", 3);
        stage_move(round / 2, 0, 1e30, 0);
        stage_destroy(round / 3);
        stage.commit.data[(dice >> 8) % stage.commit.size] ^= (uint8_t)(1 << (dice >> 32) % 8);

        struct world_status before = world_status(stage.world);
        stage.now_us += 1000;
        if (stage_commit()) {
            applied++;
            continue;
        }
        refused++;
        struct world_status after = world_status(stage.world);
        if (after.frame != before.frame || after.actors != before.actors)
            cr_assert_fail("round %u left a trace: %s", round, stage.error.message);
    }
    cr_assert(applied > 1000 && refused > 1000);
}

/* The builder: what successive snapshots share, and when their memory goes. */

#include "tests/criterion.h"
#include "tests/unit/world/stage.h"

TestSuite(snapshots, .init = stage_start, .fini = stage_stop);

static void populate(uint32_t from, uint32_t to)
{
    for (uint32_t i = from; i < to; i++) {
        uint32_t row = i / 500;
        stage_spawn(i, THRONG_NO_CLIENT);
        stage_move(i, i % 500 * 100, row * 100, 0);
    }
    cr_assert(stage_commit());
}

static size_t retired_bytes(void)
{
    world_poll(stage.world, (struct instant){.us = stage.now_us});
    return world_status(stage.world).retired_bytes;
}

static size_t bytes_replaced_by_a_step(double x)
{
    cr_assert_eq(retired_bytes(), 0);
    stage.holding = true;
    stage_move(0, x, 0, 0);
    cr_assert(stage_commit());
    size_t bytes = retired_bytes();
    stage.holding = false;
    stage_release();
    return bytes;
}

Test(snapshots, one_change_replaces_as_little_in_a_large_world_as_in_a_small_one)
{
    populate(0, 100);
    bytes_replaced_by_a_step(1);
    size_t small = bytes_replaced_by_a_step(2);
    populate(100, 200000);
    cr_assert_eq(bytes_replaced_by_a_step(3), small);
    cr_assert(small > 0 && small < sizeof(struct snapshot) + 8192);
}

Test(snapshots, a_published_snapshot_stays_as_it_was_until_its_grace_period_ends)
{
    stage_spawn(0, 7);
    stage_move(0, 1, 2, 3);
    cr_assert(stage_commit());
    const struct snapshot *old = stage.snapshot;

    stage.holding = true;
    stage_destroy(0);
    for (uint32_t i = 1; i < 200; i++) {
        stage_spawn(i, 7);
        stage_move(i, 4, 5, 6);
        cr_assert(stage_commit());
    }

    const struct spots *cell = snapshot_cell(old, resting_cell_index(8, 0, 0));
    cr_assert_eq(old->frame, 1);
    cr_assert_eq(snapshot_actor(old, 0)->guid, 2);
    cr_assert_null(snapshot_actor(old, 1));
    cr_assert_eq(snapshot_place(old, 0)->z, 3);
    cr_assert_eq(snapshot_view(old, 0)->owned->count, 1);
    cr_assert_eq(cell->count, 1);
    cr_assert_eq(spots_column(cell, SPOT_Y)[0].real, 2);
    cr_assert_eq(snapshot_view(stage.snapshot, 0)->owned->count, 199);
}

Test(snapshots, a_grace_period_that_never_ends_backs_the_world_up)
{
    populate(0, 64000);
    stage.holding = true;
    for (int frame = 1; !world_is_backed_up(stage.world); frame++) {
        cr_assert_lt(frame, 200);
        for (uint32_t i = 0; i < 64000; i += PAGE_ENTRIES)
            stage_move(i, frame, 0, 0);
        cr_assert(stage_commit());
    }
    stage_release();
    cr_assert_eq(retired_bytes(), 0);
    cr_assert_not(world_is_backed_up(stage.world));
}

Test(snapshots, an_actor_comes_to_rest_two_seconds_after_its_last_change_without_a_commit)
{
    populate(0, 10);
    stage_move(3, 1, 1, 1);
    cr_assert(stage_commit());
    cr_assert_eq(stage.snapshot->tiers[8].moving->spots->count, 1);

    world_poll(stage.world, (struct instant){.us = stage.now_us + 1990 * US_PER_MS});
    cr_assert_eq(stage.snapshot->tiers[8].resting_count, 9);
    world_poll(stage.world, (struct instant){.us = stage.now_us + 2000 * US_PER_MS});
    cr_assert_eq(stage.snapshot->tiers[8].resting_count, 10);
    cr_assert_null(stage.snapshot->tiers[8].moving);

    uint64_t frame = stage.snapshot->frame;
    world_poll(stage.world, (struct instant){.us = stage.now_us + 60 * US_PER_S});
    cr_assert_eq(stage.snapshot->frame, frame);
}

/* Island, at its default size, is what docs/benchmarks.md says that it is. */
#include "tests/unit/bench/play.h"

enum {
    TICK_HZ = 30,
    LAST_STEP = 1 + TICK_HZ, /* a second after the first */
};

static struct record *record;

static void start(void)
{
    const struct workload *island = workload_at(2);
    cr_assert_str_eq(island->name, "island");
    cr_assert_eq(island->tick_hz, TICK_HZ);
    record = play_workload(island, island->clients, 1, TICK_HZ, LAST_STEP);
}

static void finish(void)
{
    record_destroy(record);
}

TestSuite(island, .init = start, .fini = finish);

Test(island, it_has_100_clients_and_50000_actors_on_2_square_km)
{
    const struct scene *scene = &record->scene;
    cr_assert_eq(scene->players, 100);
    cr_assert_eq(scene_actors(scene), 50000);
    cr_assert(scene->placed && scene->props == 47500);
    cr_assert_float_eq(scene->side_m * scene->side_m, 2e6, 1);
    cr_assert(scene->input_bytes == 32 && scene->calls_per_s == 2);
}

Test(island, in_a_second_50_props_change_and_each_third_of_the_rest_2_10_or_30_times)
{
    uint32_t actors_by_changes[TICK_HZ + 1] = {0};
    for (uint32_t actor = 0; actor < scene_actors(&record->scene); actor++) {
        uint32_t changes = 0;
        for (uint64_t step = 1; step < LAST_STEP; step++)
            changes +=
                !pose_equal(record_pose(record, step, actor), record_pose(record, step + 1, actor));
        actors_by_changes[changes]++;
    }
    uint32_t expected[TICK_HZ + 1] = {[0] = 47450, [1] = 50, [2] = 833, [10] = 833, [30] = 834};
    cr_assert_arr_eq(actors_by_changes, expected, sizeof expected);
}

Test(island, a_player_has_an_inventory_of_20_and_40_properties_of_which_10_are_owner_only)
{
    struct throng_property_spec properties[KIT_PROPERTIES];
    kit_describe(properties);
    int owner_only = 0;
    for (int property = 0; property < KIT_INVENTORY; property++)
        owner_only += properties[property].condition == THRONG_CONDITION_OWNER_ONLY;
    cr_assert_eq(KIT_INVENTORY, 40);
    cr_assert_eq(owner_only, 10);
    cr_assert_eq(properties[KIT_INVENTORY].type, THRONG_TYPE_COLLECTION);
    cr_assert_eq(properties[KIT_INVENTORY].max_count, 20);
}

static int properties_changed(uint64_t step, uint32_t player)
{
    const struct pose *from = record_pose(record, step - 1, player);
    const struct pose *to = record_pose(record, step, player);
    int changed =
        !pose_is_within(from, to, 0) + (from->yaw != to->yaw) + (from->health != to->health);
    for (uint32_t stat = 0; stat < STATS; stat++)
        changed += record_kit(record, step - 1, player)->sheet.codes[stat] !=
                   record_kit(record, step, player)->sheet.codes[stat];
    return changed;
}

Test(island, eight_properties_change_in_every_frame_and_an_item_about_once_a_second)
{
    int others = 0, edits = 0;
    for (uint32_t player = 0; player < record->scene.players; player++) {
        for (uint64_t step = 2; step <= LAST_STEP; step++) {
            cr_assert_geq(properties_changed(step, player), 8);
            others += properties_changed(step, player) - 8;
            edits += memcmp(record_kit(record, step - 1, player)->items,
                            record_kit(record, step, player)->items,
                            INVENTORY_ITEMS * sizeof(struct item)) != 0;
        }
    }
    cr_assert_float_eq(others, 130, 40, "a stat a second, and health in 1%% of the frames");
    cr_assert_float_eq(edits, 100, 35);
}

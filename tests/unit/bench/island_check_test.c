/* What island adds to the check: two equipped players, a rover at 2 Hz and a placed prop. */

#include "bench/check/checker.h"
#include "tests/criterion.h"

enum {
    TICK_HZ = 20,
    TICK_US = US_PER_S / TICK_HZ,
    NOTICE_STEPS = 3 + 1, /* 150 ms, and the newest frame, which may still be on its way */
    ROVER_STEPS = TICK_HZ / 2,
    INVENTORY_STEPS = NOTICE_STEPS + TICK_HZ,
    INPUT_BYTES = 32,
    FAR_CM = 15001,
};

enum actor {
    SELF,
    OTHER,
    ROVER,
    PROP,
    ACTORS,
};

static struct record *record;
static struct checker *checker;
static struct witness witness;
static struct lane *lanes;
static uint64_t step;

/* The world, and what the client holds of it. */
static struct pose poses[ACTORS];
static struct kit kit;
static struct sighting held[ACTORS];
static struct gear gear[ROVER];

/* Health counts the steps, so that no two of a mover's are alike. A step is its frame. */
static void play(int steps)
{
    while (steps--) {
        uint64_t now_us = US_PER_S + ++step * TICK_US;
        for (enum actor actor = 0; actor < PROP; actor++) {
            poses[actor].health = step;
            record_write(record, actor, poses[actor]);
        }
        record_write_kit(record, SELF, &kit);
        record_write_kit(record, OTHER, &kit);
        record_commit(record, now_us);
        record_apply(record, step, step, now_us);
        witness_note_frame(&witness, record, step, now_us);
    }
}

/* The client comes to hold just what it should. */
static void serve(void)
{
    for (enum actor actor = 0; actor < ACTORS; actor++)
        held[actor] = (struct sighting){record->guids[actor], step, poses[actor], actor == PROP,
                                        .gear = actor < ROVER ? &gear[actor] : NULL};
    gear[SELF] = (struct gear){kit.sheet, .item_count = INVENTORY_ITEMS};
    memcpy(gear[SELF].items, kit.items, sizeof kit.items);
    gear[OTHER] = gear[SELF];
    for (uint32_t stat = 0; stat < STATS; stat++)
        if (stat_is_secret(stat))
            gear[OTHER].sheet.codes[stat] = STAT_ABSENT;
}

static void start(void)
{
    struct scene scene = {
        2,
        1,
        .side_m = 300,
        150,
        150,
        .relevant_timeout_s = 1,
        .herds = {{"/Rover", 1, 2}},
        .equipped = true,
        .placed = true,
        .prop_changes_per_s = 1,
        INPUT_BYTES,
        .calls_per_s = 2,
    };
    record = record_create(&scene, TICK_HZ);
    lanes = record->lanes[SELF];
    kit = kit_make(&(struct dice){1});
    for (enum actor actor = 0; actor < ACTORS; actor++)
        record->guids[actor] = 2 * actor + 2;
    play(2 * TICK_HZ);
    serve();
    checker = checker_create(record, 0);
}

static void finish(void)
{
    checker_destroy(checker);
    record_destroy(record);
}

TestSuite(island_check, .init = start, .fini = finish);

/* All the mismatches so far are of this kind. */
static void expect(enum mismatch kind, uint64_t count)
{
    const struct findings *findings = checker_findings(checker);
    cr_assert_eq(findings->mismatches[kind], count, "%s", findings->first.message);
    cr_assert_eq(findings_mismatches(findings), count, "%s", findings->first.message);
}

static void audit(void)
{
    cr_assert(checker_can_audit(checker, &witness));
    checker_audit(checker, &witness, held, ACTORS);
}

static void sight(enum actor actor)
{
    checker_sight(checker, &witness, &held[actor], 0);
    checker_catch_up(checker);
}

static bool is_settled(void)
{
    return checker_is_settled(checker, &witness, held, ACTORS, true);
}

Test(island_check, every_stat_is_compared_and_the_owner_must_have_its_secrets)
{
    for (uint32_t stat = 0; stat < STATS; stat++) {
        serve(), sight(SELF), sight(OTHER);
        gear[SELF].sheet.codes[stat] = STAT_ABSENT;
        sight(SELF);
        expect(MISMATCH_TORN, stat + 1);
    }
}

Test(island_check, each_secret_that_another_client_has_is_a_leak)
{
    for (uint32_t stat = 0; stat < STATS; stat++) {
        serve();
        gear[OTHER].sheet.codes[stat] = kit.sheet.codes[stat];
        sight(OTHER);
    }
    expect(MISMATCH_LEAKED, 10);
}

Test(island_check, a_prop_must_be_its_placement_and_nothing_else_may_be_one)
{
    sight(PROP), sight(ROVER);
    expect(MISMATCH_MISPLACED, 0);
    held[PROP].placement = 0, held[ROVER].placement = 1;
    sight(PROP), sight(ROVER);
    expect(MISMATCH_MISPLACED, 2);
}

Test(island_check, a_change_of_a_prop_may_take_150_ms_and_no_longer)
{
    struct sighting before = held[PROP];
    poses[PROP].health++;
    record_write(record, PROP, poses[PROP]);
    for (int late = 0; late <= 1; late++) {
        play(late ? 1 : NOTICE_STEPS), serve();
        held[PROP] = before;
        audit();
        expect(MISMATCH_STALE, late);
    }
    serve(), audit();
    expect(MISMATCH_STALE, 1);
}

Test(island_check, a_rover_may_be_behind_by_its_period_more)
{
    for (int late = 0; late <= 1; late++) {
        held[ROVER].pose.health = step - NOTICE_STEPS - ROVER_STEPS - late;
        audit();
        expect(MISMATCH_STALE, late);
    }
    held[ROVER].pose.health = step - 1;
    cr_assert_not(is_settled());
    expect(MISMATCH_STALE, 2);
}

Test(island_check, a_rover_may_not_have_values_that_it_never_had_or_had_only_later)
{
    held[ROVER].frame--;
    sight(ROVER);
    serve();
    held[ROVER].pose.yaw++;
    sight(ROVER);
    expect(MISMATCH_TORN, 2);
}

Test(island_check, a_rover_may_be_noticed_late_by_its_period_more)
{
    poses[ROVER].x_cm = FAR_CM;
    play(TICK_HZ);
    poses[ROVER].x_cm = 0;
    for (int late = 0; late <= 1; late++) {
        play(late ? 1 : NOTICE_STEPS + ROVER_STEPS), serve();
        held[ROVER] = held[PROP];
        checker_audit(checker, &witness, held, ACTORS - 1);
        expect(MISMATCH_MISSING, late);
    }
}

Test(island_check, an_item_must_come_whole_and_in_the_order_of_its_edits)
{
    struct item first = kit.items[3], mixed = first;
    kit.items[3].uses++, mixed.kind++;
    play(1);
    checker_sight_item(checker, &witness, record->guids[OTHER], &kit.items[3], &first);
    expect(MISMATCH_ITEM, 0);
    checker_sight_item(checker, &witness, record->guids[OTHER], &mixed, NULL);
    expect(MISMATCH_ITEM, 1);
    checker_sight_item(checker, &witness, record->guids[OTHER], &first, &kit.items[3]);
    cr_assert_eq(checker_findings(checker)->mismatches[MISMATCH_BACKWARDS], 1);
}

Test(island_check, a_removed_item_may_stay_for_a_second_more_and_no_longer)
{
    struct item removed = kit.items[3];
    kit.items[3].key += INVENTORY_ITEMS;
    for (int late = 0; late <= 1; late++) {
        play(late ? 1 : INVENTORY_STEPS), serve();
        gear[OTHER].items[gear[OTHER].item_count++] = removed;
        audit();
        expect(MISMATCH_ITEM, late);
    }
}

Test(island_check, an_inventory_may_lack_an_item_only_while_that_is_new)
{
    kit.items[INVENTORY_ITEMS - 1].key += INVENTORY_ITEMS;
    for (int late = 0; late <= 1; late++) {
        play(late ? 1 : INVENTORY_STEPS), serve();
        gear[OTHER].item_count--;
        audit();
        expect(MISMATCH_ITEM, late);
    }
}

Test(island_check, once_settled_an_inventory_one_edit_behind_is_wrong)
{
    kit.items[0].uses++;
    play(1), serve();
    cr_assert(is_settled());
    gear[SELF].items[0].uses--;
    cr_assert_not(is_settled());
    expect(MISMATCH_ITEM, 1);
}

Test(island_check, calls_must_come_once_each_in_order_and_to_the_last)
{
    struct lane *lane = &lanes[LANE_OWNER_CALLS];
    uint8_t data[4][LANE_CALL_BYTES];
    struct throng_value calls[4][LANE_CALL_ARGS];
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        lane_next_call(lane, data[i], calls[i]);
    static const struct {
        size_t call, mismatches;
    } arrivals[] = {{0, 0}, {0, 1}, {2, 2}, {1, 3}};
    for (size_t i = 0; i < COUNT_OF(arrivals); i++) {
        lane_take_call(lane, calls[arrivals[i].call]);
        audit();
        expect(MISMATCH_OWNER_CALL, arrivals[i].mismatches);
    }
    cr_assert_not(is_settled());
    lane_take_call(lane, calls[3]);
    cr_assert(is_settled());
    expect(MISMATCH_OWNER_CALL, 4);
}

Test(island_check, a_client_that_rejoins_numbers_its_inputs_anew)
{
    struct lane *lane = &lanes[LANE_INPUTS];
    uint8_t inputs[1 + 4][INPUT_BYTES];
    for (size_t number = 1; number < COUNT_OF(inputs); number++)
        lane_next(lane, inputs[number]);
    lane->rejoined = 2;
    lane_take(lane, 1, 0, inputs[1], INPUT_BYTES); /* late, from the old connection */
    lane_take(lane, 1, 0, inputs[3], INPUT_BYTES);
    lane_take(lane, 2, 0, inputs[4], INPUT_BYTES);
    cr_assert_eq(lane->wrong, 0);
    cr_assert_eq(lane->lost, 1);
    lane_take(lane, 1, 0, inputs[3], INPUT_BYTES);
    cr_assert_eq(lane->wrong, 1);
}

Test(island_check, inputs_may_have_only_gaps_that_are_marked_and_may_not_dry_up)
{
    struct lane *lane = &lanes[LANE_INPUTS];
    uint8_t inputs[1 + 6][INPUT_BYTES];
    for (size_t number = 1; number < COUNT_OF(inputs); number++)
        lane_next(lane, inputs[number]);
    lane_take(lane, 2, 1, inputs[2], INPUT_BYTES);
    audit();
    expect(MISMATCH_INPUT, 0);
    lane_take(lane, 4, 0, inputs[4], INPUT_BYTES);
    lane_take(lane, 5, 0, inputs[6], INPUT_BYTES);
    audit();
    expect(MISMATCH_INPUT, 2);
    witness.inputs_at_rest = lane->sent;
    cr_assert_not(is_settled());
    expect(MISMATCH_INPUT, 3);
}

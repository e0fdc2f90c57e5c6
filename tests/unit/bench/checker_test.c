/* One client at the origin, another player on a line through it, and a prop on that line. */

#include "bench/check/checker.h"
#include "tests/criterion.h"

enum {
    TICK_HZ = 20,
    TICK_US = US_PER_S / TICK_HZ,
    NOTICE_STEPS = 3, /* 150 ms */
    TIMEOUT_STEPS = TICK_HZ,
    RECOVERY_STEPS = 3 * TICK_HZ + 2,
    FIRST_FRAME = 1000,
    NEAR_CM = 14999,
    FAR_CM = 15001,
    PROP_CM = 1499,
};

enum actor {
    SELF,
    OTHER,
    PROP,
    ACTORS,
};

static struct record *record;
static struct checker *checker;
static struct witness witness;
static int32_t other_x_cm;
static uint64_t step, queueing_us;

static uint64_t now_us(void)
{
    return US_PER_S + step * TICK_US;
}

/* Health counts the steps, so that no two of a player's are alike. */
static void commit(void)
{
    step++;
    record_write(record, SELF, (struct pose){.health = step});
    record_write(record, OTHER, (struct pose){.x_cm = other_x_cm, .health = step});
    record_commit(record, now_us());
}

static void play(int steps)
{
    while (steps--) {
        commit();
        record_apply(record, step, FIRST_FRAME + step, now_us());
        witness_note_frame(&witness, record, FIRST_FRAME + step, now_us() + queueing_us);
    }
}

static void start(int32_t x_cm)
{
    struct scene scene = {2, 1, .side_m = 300, 150, 15, .relevant_timeout_s = 1};
    record = record_create(&scene, TICK_HZ);
    record_write(record, PROP, (struct pose){.x_cm = PROP_CM});
    for (enum actor actor = 0; actor < ACTORS; actor++)
        record->guids[actor] = 2 * actor + 2;
    other_x_cm = x_cm;
    play(2 * TIMEOUT_STEPS);
    checker = checker_create(record, 0);
}

static void finish(void)
{
    checker_destroy(checker);
    record_destroy(record);
}

TestSuite(checker, .fini = finish);

static struct sighting replica(enum actor actor, uint64_t of_step)
{
    return (struct sighting){record->guids[actor], FIRST_FRAME + of_step,
                             .pose = *record_pose(record, of_step, actor)};
}

/* `other` is what the client holds of the other player, or NULL. The rest it holds as it should. */
static void audit(const struct sighting *other)
{
    struct sighting held[] = {replica(SELF, step), replica(PROP, 1), {0}};
    if (other)
        held[2] = *other;
    cr_assert(checker_can_audit(checker, &witness));
    checker_audit(checker, &witness, held, other ? 3 : 2);
}

static void audit_holding(uint64_t of_step)
{
    struct sighting other = replica(OTHER, of_step);
    audit(&other);
}

static void expect_none(void)
{
    const struct findings *findings = checker_findings(checker);
    cr_assert_eq(findings_mismatches(findings), 0, "%s", findings->first.message);
}

static void expect_one(enum mismatch kind)
{
    const struct findings *findings = checker_findings(checker);
    cr_assert_eq(findings->mismatches[kind], 1);
    cr_assert_eq(findings_mismatches(findings), 1);
    cr_assert_not_null(strstr(findings->first.message, mismatch_name(kind)));
    cr_assert(witness.mismatched);
}

/* In each of these, the newest frame may still be on its way, which is the one step more. */

Test(checker, an_actor_in_range_may_be_missing_for_150_ms_and_no_longer)
{
    start(FAR_CM);
    other_x_cm = NEAR_CM;
    play(NOTICE_STEPS + 1);
    audit(NULL);
    expect_none();
    play(1);
    audit(NULL);
    expect_one(MISMATCH_MISSING);
}

Test(checker, an_actor_out_of_range_may_linger_for_the_timeout_between_two_scans)
{
    start(NEAR_CM);
    other_x_cm = FAR_CM;
    play(NOTICE_STEPS + TIMEOUT_STEPS + NOTICE_STEPS + 1);
    audit_holding(step);
    expect_none();
    play(1);
    audit_holding(step);
    expect_one(MISMATCH_EXTRA);
}

Test(checker, a_replica_may_not_fall_behind)
{
    start(NEAR_CM);
    audit_holding(step - NOTICE_STEPS - 1);
    expect_none();
    audit_holding(step - NOTICE_STEPS - 2);
    expect_one(MISMATCH_STALE);
}

Test(checker, a_long_queue_before_the_client_counts_as_link_delay_and_a_short_one_does_not)
{
    start(NEAR_CM);
    queueing_us = NOTICE_STEPS * TICK_US;
    play(RECOVERY_STEPS);
    audit_holding(step - NOTICE_STEPS - 2);
    expect_one(MISMATCH_STALE);

    queueing_us = 10 * TICK_US;
    play(RECOVERY_STEPS);
    audit_holding(step - NOTICE_STEPS - 1 - 10);
    expect_one(MISMATCH_STALE);
    audit_holding(step - NOTICE_STEPS - 2 - 10);
    cr_assert_eq(checker_findings(checker)->mismatches[MISMATCH_STALE], 2);
}

Test(checker, saturated_frames_are_not_held_against_a_client_but_the_next_whole_one_is)
{
    start(NEAR_CM);
    uint64_t held = step - 1;
    for (int i = 0; i < TICK_HZ; i++) {
        witness_note_saturation(&witness);
        play(1);
    }
    audit_holding(held - NOTICE_STEPS);
    expect_none();
    play(1);
    audit_holding(held);
    expect_one(MISMATCH_STALE);
    cr_assert_eq(checker_findings(checker)->audits_widened, 0);
}

Test(checker, saturation_that_does_not_end_is_no_excuse)
{
    start(NEAR_CM);
    for (int i = 0; i <= WITNESS_SATURATED_S * TICK_HZ; i++) {
        witness_note_saturation(&witness);
        play(1);
    }
    audit_holding(step - NOTICE_STEPS - 2);
    expect_one(MISMATCH_STALE);
}

Test(checker, saturation_is_excused_anew_after_a_queue_and_again_not_for_ever)
{
    start(NEAR_CM);
    uint64_t held = step - 1;
    for (int i = 0; i < 2 * WITNESS_SATURATED_S * TICK_HZ - 2; i++) {
        queueing_us = i == WITNESS_SATURATED_S * TICK_HZ - 2 ? WITNESS_QUEUE_US + TICK_US : 0;
        witness_note_saturation(&witness);
        play(1);
    }
    cr_assert_eq(witness.horizon, held);
    for (int i = 0; i < 3; i++) {
        witness_note_saturation(&witness);
        play(1);
    }
    audit_holding(held);
    expect_one(MISMATCH_STALE);
}

Test(checker, with_a_short_budget_a_stall_allows_for_half_a_second_more)
{
    start(FAR_CM);
    checker_expect_short_budgets(checker);
    other_x_cm = NEAR_CM;
    play(NOTICE_STEPS + 2 + TICK_HZ / 2);
    queueing_us = 10 * TICK_US;
    play(1);
    audit(NULL);
    expect_none();
    play(TICK_HZ);
    audit(NULL);
    expect_one(MISMATCH_MISSING);
}

Test(checker, a_short_budget_lets_a_spawn_wait_half_a_second_and_a_change_one_more)
{
    start(FAR_CM);
    checker_expect_short_budgets(checker);
    other_x_cm = NEAR_CM;
    play(NOTICE_STEPS + 1 + TICK_HZ / 2);
    audit(NULL);
    expect_none();
    play(1);
    audit(NULL);
    expect_one(MISMATCH_MISSING);

    audit_holding(step - NOTICE_STEPS - 1 - 3 * TICK_HZ / 2);
    expect_one(MISMATCH_MISSING);
    audit_holding(step - NOTICE_STEPS - 2 - 3 * TICK_HZ / 2);
    cr_assert_eq(checker_findings(checker)->mismatches[MISMATCH_STALE], 1);
}

Test(checker, a_prop_in_range_must_be_held)
{
    start(FAR_CM);
    struct sighting self = replica(SELF, step);
    checker_audit(checker, &witness, &self, 1);
    expect_one(MISMATCH_MISSING);
}

Test(checker, values_from_two_frames_are_torn)
{
    start(NEAR_CM);
    struct sighting other = replica(OTHER, step);
    other.pose.health--;
    audit(&other);
    expect_one(MISMATCH_TORN);
}

Test(checker, an_actor_that_the_simulation_never_made_is_extra)
{
    start(FAR_CM);
    audit(&(struct sighting){.guid = 99, .frame = FIRST_FRAME + step});
    expect_one(MISMATCH_EXTRA);
}

Test(checker, a_replica_may_not_go_back_in_time)
{
    start(NEAR_CM);
    struct sighting other = replica(OTHER, step - 1);
    checker_sight(checker, &witness, &other, FIRST_FRAME + step);
    checker_catch_up(checker);
    expect_one(MISMATCH_BACKWARDS);
}

Test(checker, an_update_is_judged_once_its_frame_is_known)
{
    start(NEAR_CM);
    commit();
    struct sighting right = replica(OTHER, step), wrong = right;
    wrong.pose.z_cm++;
    checker_sight(checker, &witness, &right, 0);
    checker_sight(checker, &witness, &wrong, 0);
    checker_catch_up(checker);
    cr_assert_eq(checker_findings(checker)->sightings, 0);

    record_apply(record, step, FIRST_FRAME + step, now_us());
    checker_catch_up(checker);
    cr_assert_eq(checker_findings(checker)->sightings, 2);
    expect_one(MISMATCH_TORN);
}

Test(checker, a_loss_excuses_a_client_only_until_it_can_have_been_repaired)
{
    start(FAR_CM);
    other_x_cm = NEAR_CM;
    witness_note_loss(&witness, now_us());
    play(TICK_HZ);
    witness_note_ack(&witness, now_us(), now_us());
    play(WITNESS_REPAIR_FRAMES - 1);
    audit(NULL);
    expect_none();
    play(1);
    audit(NULL);
    expect_one(MISMATCH_MISSING);
}

Test(checker, an_ack_of_the_same_instant_as_a_loss_does_not_show_it)
{
    start(FAR_CM);
    other_x_cm = NEAR_CM;
    witness_note_loss(&witness, now_us());
    witness_note_ack(&witness, now_us(), now_us());
    play(TICK_HZ);
    audit(NULL);
    expect_none();
}

Test(checker, a_despawn_is_no_excuse_for_an_actor_that_never_left)
{
    start(NEAR_CM);
    witness_note_despawn(&witness, record->guids[OTHER], now_us());
    audit(NULL);
    expect_one(MISMATCH_MISSING);
}

/* It comes back into range as its close arrives, and is still not held so many steps later. */
static void audit_return(uint64_t delay_us, int steps)
{
    start(FAR_CM);
    queueing_us = delay_us;
    play(2);
    witness_note_despawn(&witness, record->guids[OTHER], now_us());
    other_x_cm = NEAR_CM;
    play(steps);
    audit(NULL);
}

Test(checker, an_actor_that_returns_is_due_once_its_close_has_had_time_to_be_acked)
{
    audit_return(0, NOTICE_STEPS + 4);
    expect_one(MISMATCH_MISSING);
}

Test(checker, behind_a_queue_that_takes_four_delays_more_and_no_longer)
{
    audit_return(2 * TICK_US, NOTICE_STEPS + 8);
    expect_none();
    play(2);
    audit(NULL);
    expect_one(MISMATCH_MISSING);
}

static bool is_settled(const struct sighting *other, bool final)
{
    struct sighting held[] = {replica(SELF, step), replica(PROP, 1), *other};
    return checker_is_settled(checker, &witness, held, COUNT_OF(held), final);
}

Test(checker, once_settled_one_frame_behind_is_stale)
{
    start(NEAR_CM);
    struct sighting last = replica(OTHER, step), earlier = replica(OTHER, step - 1);
    cr_assert(is_settled(&last, true));
    cr_assert_not(is_settled(&earlier, false));
    expect_none();
    cr_assert_not(is_settled(&earlier, true));
    expect_one(MISMATCH_STALE);
}

Test(checker, once_settled_nothing_lingers)
{
    start(NEAR_CM);
    other_x_cm = FAR_CM;
    play(1);
    struct sighting last = replica(OTHER, step);
    cr_assert_not(is_settled(&last, true));
    expect_one(MISMATCH_EXTRA);
}

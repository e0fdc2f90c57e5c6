/* Storm is what docs/benchmarks.md says, and the check sees a projectile that is wrong. */
#include <math.h>

#include "bench/check/checker.h"
#include "tests/unit/bench/play.h"

enum {
    STORM = 3,
    CLIENTS = 200,
    TICK_HZ = 15,
    STEPS = 20 * TICK_HZ, /* the record's rings have gone round */
    FIRST_GUID = 1000,
    RANGE_CM = 150 * CM_PER_M,
    NOTICE_STEPS = 4, /* 150 ms, and the frame that may still be on its way */
};

static struct record *record;
static struct checker *checker;
static struct witness witness;
static struct sighting held[2 * CLIENTS];
static size_t held_count;

static struct sighting shot_at(uint64_t number, uint64_t step)
{
    return (struct sighting){FIRST_GUID + number, step,
                             .pose = shot_pose(shots_get(&record->shots, number), step),
                             .shot = 1 + number};
}

static bool is_near(const struct pose *pose, uint64_t step)
{
    return pose_is_within(pose, record_pose(record, step, witness.player), RANGE_CM);
}

/* A client that was served every step at once, and holds what is in range. */
static void start(void)
{
    record = play_workload(workload_at(STORM), CLIENTS, 1, TICK_HZ, STEPS);
    for (uint64_t step = record_oldest(record); step <= STEPS; step++) {
        uint64_t now_us = step * US_PER_S / TICK_HZ;
        record->steps[step % record->depth].committed_us = now_us;
        record_apply(record, step, step, now_us);
        witness_note_frame(&witness, record, step, now_us);
    }
    for (uint32_t player = 0; player < CLIENTS; player++) {
        record->guids[player] = 1 + player;
        const struct pose *pose = record_pose(record, STEPS, player);
        if (is_near(pose, STEPS))
            held[held_count++] = (struct sighting){1 + player, STEPS, .pose = *pose};
    }
    for (uint64_t number = shots_landed(&record->shots, STEPS);
         number < shots_fired(&record->shots, STEPS); number++) {
        held[held_count] = shot_at(number, STEPS);
        held_count += is_near(&held[held_count].pose, STEPS);
    }
    checker = checker_create(record, 0);
}

static void finish(void)
{
    checker_destroy(checker);
    record_destroy(record);
}

TestSuite(storm, .init = start, .fini = finish);

/* The first of these projectiles that was always in range, or never, for as long as it flew. */
static uint64_t find_shot(uint64_t number, uint64_t end, bool near)
{
    for (; number < end; number++) {
        const struct shot *shot = shots_get(&record->shots, number);
        bool always = true;
        for (uint64_t step = shot->step; step < min_u64(shot->step + TICK_HZ, STEPS + 1); step++) {
            struct pose pose = shot_pose(shot, step);
            always &= is_near(&pose, step) == near;
        }
        if (always)
            return number;
    }
    cr_assert_fail("there is no such projectile");
    return 0;
}

static uint64_t find_old_shot(bool near)
{
    return find_shot(shots_landed(&record->shots, STEPS),
                     shots_fired(&record->shots, STEPS - 2 * NOTICE_STEPS), near);
}

static struct sighting *held_shot(uint64_t number)
{
    struct sighting *replica = held;
    while (replica->shot != 1 + number)
        replica++;
    return replica;
}

static void expect(enum mismatch kind, uint64_t count)
{
    cr_assert(checker_can_audit(checker, &witness));
    checker_audit(checker, &witness, held, held_count);
    const struct findings *findings = checker_findings(checker);
    cr_assert_eq(findings_mismatches(findings), count, "%s", findings->first.message);
    cr_assert_eq(findings->mismatches[kind], count);
}

Test(storm, has_the_documented_sizes)
{
    struct scene scene = storm_scene(workload_at(STORM)->clients);
    cr_assert(scene.players == 10000 && workload_at(STORM)->tick_hz == 15);
    cr_assert(scene.join_within_s == 2 && scene.rejoins_per_s == 500 && scene.shots_per_s == 5000);

    const struct shots *shots = &record->shots;
    cr_assert_eq(shots_fired(shots, STEPS) - shots_fired(shots, STEPS - TICK_HZ), CLIENTS / 2);
    const struct shot *oldest = shots_get(shots, shots_landed(shots, STEPS));
    cr_assert_eq(oldest->step, STEPS - TICK_HZ + 1);
    cr_assert_float_eq(hypot(oldest->x_cm_per_step, oldest->y_cm_per_step) * TICK_HZ, 5000, 15);
}

Test(storm, a_client_with_what_is_in_range_passes)
{
    expect(MISMATCH_MISSING, 0);
    cr_assert(checker_is_settled(checker, &witness, held, held_count, false));
}

Test(storm, a_projectile_that_is_withheld_is_missing)
{
    struct sighting *replica = held_shot(find_old_shot(true));
    *replica = held[--held_count];
    expect(MISMATCH_MISSING, 1);
}

/* The client is served only these of the last steps, and lacks one that was fired in between. */
static void expect_missing_when_served(uint64_t first, uint64_t second, uint64_t count)
{
    witness = (struct witness){0};
    for (uint64_t step = record_oldest(record); step <= STEPS; step++)
        if (step <= first || step == second || step >= STEPS - 1)
            witness_note_frame(&witness, record, step, step * US_PER_S / TICK_HZ);
    expect(MISMATCH_MISSING, count);
}

Test(storm, after_a_stall_a_projectile_has_two_ticks_to_arrive_and_no_more)
{
    uint64_t number = find_old_shot(true), fired = shots_get(&record->shots, number)->step;
    struct sighting *replica = held_shot(number);
    *replica = held[--held_count];
    expect_missing_when_served(fired - 1, 0, 0);
    expect_missing_when_served(fired - 1, fired, 1);
}

Test(storm, one_that_was_never_in_range_or_is_held_twice_is_extra)
{
    held[held_count++] = shot_at(find_old_shot(false), STEPS);
    held[held_count++] = shot_at(find_old_shot(true), STEPS);
    expect(MISMATCH_EXTRA, 2);
}

Test(storm, one_that_outlives_its_second_is_extra)
{
    uint64_t step = STEPS - 2 * NOTICE_STEPS;
    uint64_t number = find_shot(shots_landed(&record->shots, step - TICK_HZ),
                                shots_landed(&record->shots, step), true);
    held[held_count++] = shot_at(number, shots_get(&record->shots, number)->step + TICK_HZ - 1);
    expect(MISMATCH_EXTRA, 1);
}

Test(storm, one_that_hangs_in_the_air_is_stale)
{
    uint64_t number = find_old_shot(true);
    *held_shot(number) = shot_at(number, STEPS - 2 * NOTICE_STEPS);
    expect(MISMATCH_STALE, 1);
}

Test(storm, one_that_is_off_its_course_is_torn_as_it_comes_and_in_an_audit)
{
    struct sighting *replica = held_shot(find_old_shot(true));
    replica->pose.x_cm++;
    checker_sight(checker, &witness, replica, 0);
    checker_catch_up(checker);
    expect(MISMATCH_TORN, 2);
}

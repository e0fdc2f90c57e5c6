/* A crowd's rates and its bound on staleness, for a client at the west end of a row of players. */

#include "bench/check/checker.h"
#include "bench/check/round.h"
#include "bench/workload/workload.h"
#include "tests/criterion.h"

enum {
    TICK_HZ = 25,
    TICK_US = US_PER_S / TICK_HZ,
    PLAYERS = 400,
    LAST = PLAYERS - 1,
    WINDOW_STEPS = 10 * TICK_HZ,
    SLACK_STEPS = 3 + WITNESS_REPAIR_FRAMES, /* 150 ms, and then those */
};

static struct record *record;
static struct checker *checker;
static struct witness witness;
static struct pace *pace;
static uint64_t step;
static bool reversed; /* the others stand in the opposite order */

static uint64_t now_us(void)
{
    return US_PER_S + step * TICK_US;
}

/* Frames have their steps' numbers. */
static void play(uint64_t steps)
{
    while (steps--) {
        step++;
        for (int32_t player = 0; player < PLAYERS; player++) {
            int32_t place = reversed && player ? PLAYERS - player : player;
            record_write(record, player, (struct pose){.x_cm = place, .y_cm = (int32_t)step});
        }
        record_commit(record, now_us());
        record_apply(record, step, step, now_us());
        witness_note_frame(&witness, record, step, now_us());
    }
}

static void start(void)
{
    struct scene scene = crowd_scene(PLAYERS);
    record = record_create(&scene, TICK_HZ);
    for (uint32_t player = 0; player < PLAYERS; player++)
        record->guids[player] = 1 + player;
    play(7 * TICK_HZ); /* well past its slow start */
    checker = checker_create(record, 0);
    pace = pace_create(record, 0);
}

static void finish(void)
{
    pace_destroy(pace);
    checker_destroy(checker);
    record_destroy(record);
}

TestSuite(crowd, .init = start, .fini = finish);

/* Players up to `quick` are sent in every step, and the rest in turn, once in `period` steps. */
static void send_for(uint64_t steps, uint32_t quick, uint32_t period, uint32_t withheld)
{
    while (steps--) {
        play(1);
        for (uint32_t player = 0; player < PLAYERS; player++)
            if ((player <= quick || (step + player) % period == 0) && player != withheld)
                pace_note(pace, player, step, now_us());
    }
}

Test(crowd, a_steady_rotation_has_its_own_rate_wherever_the_window_cuts_it)
{
    /* The window has room for two or three of these 4 s. */
    send_for(4 * TICK_HZ, PACE_NEAREST, 4 * TICK_HZ, PLAYERS);
    pace_begin(pace, now_us());
    send_for(WINDOW_STEPS, PACE_NEAREST, 4 * TICK_HZ, PLAYERS);
    cr_assert_float_eq(pace_slowest_hz(pace, now_us()), 0.25, 1e-9);
    cr_assert_float_eq(pace_nearest_hz(pace, now_us()), TICK_HZ, 1e-9);
}

Test(crowd, a_player_whose_updates_end_is_the_slowest_and_one_without_any_has_no_rate)
{
    send_for(TICK_HZ, 0, TICK_HZ, PLAYERS);
    pace_begin(pace, now_us());
    send_for(WINDOW_STEPS, 0, TICK_HZ, LAST);
    cr_assert_eq(pace_slowest_hz(pace, now_us()), 0);
    send_for(TICK_HZ, 0, TICK_HZ, PLAYERS);
    send_for(WINDOW_STEPS, 0, TICK_HZ, LAST);
    cr_assert_float_eq(pace_slowest_hz(pace, now_us()), 1 / 11.0, 0.002);

    pace_destroy(pace);
    pace = pace_create(record, 0);
    pace_begin(pace, now_us());
    send_for(TICK_HZ, LAST, 1, PLAYERS);
    send_for(WINDOW_STEPS - TICK_HZ, LAST, 1, LAST);
    cr_assert_float_eq(pace_slowest_hz(pace, now_us()), (TICK_HZ + 1) / 10.0, 1e-9);
}

Test(crowd, the_nearest_are_those_of_each_moment)
{
    pace_begin(pace, now_us());
    send_for(WINDOW_STEPS / 2, PACE_NEAREST, TICK_HZ, PLAYERS);
    reversed = true;
    send_for(WINDOW_STEPS / 2, PACE_NEAREST, TICK_HZ, PLAYERS);
    cr_assert_float_eq(pace_nearest_hz(pace, now_us()), (TICK_HZ + 1) / 2.0, 1e-9);
}

/* The client holds `count` players as of now, but for the last, which is `age` steps old. */
static const struct findings *audit(uint32_t count, uint64_t age)
{
    static struct sighting held[PLAYERS];
    for (uint32_t player = 0; player < count; player++) {
        uint64_t of = player == LAST ? step - age : step;
        held[player] = (struct sighting){1 + player, of, .pose = *record_pose(record, of, player)};
    }
    cr_assert(checker_can_audit(checker, &witness));
    checker_audit(checker, &witness, held, count);
    return checker_findings(checker);
}

Test(crowd, a_replica_may_wait_for_one_round_of_the_budget_and_no_longer)
{
    uint64_t bound = round_frames(&record->scene, TICK_HZ, false) + SLACK_STEPS;
    cr_assert_eq(findings_mismatches(audit(PLAYERS, bound)), 0);
    cr_assert_eq(audit(PLAYERS, bound + 1)->mismatches[MISMATCH_STALE], 1);
}

Test(crowd, a_loss_excuses_a_stale_replica_until_a_round_has_passed_but_never_a_missing_one)
{
    uint64_t bound = round_frames(&record->scene, TICK_HZ, false) + SLACK_STEPS;
    witness_note_loss(&witness, now_us());
    witness_note_ack(&witness, now_us() + 1, now_us() + 1);
    play(bound);
    cr_assert_eq(findings_mismatches(audit(PLAYERS, 2 * bound)), 0);
    cr_assert_eq(audit(PLAYERS - 1, 0)->mismatches[MISMATCH_MISSING], 1);
    play(1);
    cr_assert_eq(audit(PLAYERS, 2 * bound)->mismatches[MISMATCH_STALE], 1);
}

Test(crowd, its_rounds_are_the_documented_ones)
{
    struct scene usual = crowd_scene(2000), large = crowd_scene(10000);
    cr_assert_eq(round_frames(&usual, 30, false), 63);
    cr_assert_eq(round_frames(&large, 30, false), 313);
}

/* From the appliance's frames to the simulation's steps, and what is measured by them. */

#include "bench/swarm/meter.h"
#include "tests/criterion.h"

enum {
    TICK_HZ = 10,
    TICK_US = US_PER_S / TICK_HZ,
};

static struct record *record;
static struct meter meter;

static void start(void)
{
    record = record_create(&(struct scene){.players = 1}, TICK_HZ);
    meter_init(&meter, record);
}

static void finish(void)
{
    meter_free(&meter);
    record_destroy(record);
}

TestSuite(record, .init = start, .fini = finish);

/* Step n is committed at n ticks. */
static void commit(void)
{
    record_commit(record, (record_committed(record) + 1) * TICK_US);
}

static void apply_as(uint64_t frame)
{
    record_apply(record, record_committed(record), frame, record_committed(record) * TICK_US);
}

Test(record, a_frame_of_the_appliances_own_shows_the_step_before_it)
{
    commit(), apply_as(5);
    cr_assert(record_knows(record, 6));
    cr_assert_eq(record_step_of(record, 6), 1);

    commit();
    cr_assert_not(record_knows(record, 6), "it may be that of the commit on its way");
    apply_as(7);
    cr_assert_eq(record_step_of(record, 6), 1);
    cr_assert_eq(record_step_of(record, 7), 2);
    cr_assert_eq(record_step_of(record, 4), 0);
}

Test(record, a_merged_commit_shows_its_last_step)
{
    commit(), apply_as(1);
    commit(), commit(), commit(), apply_as(2);
    cr_assert_eq(record_step_of(record, 1), 1);
    cr_assert_eq(record_step_of(record, 2), 4);
}

Test(record, it_says_when_it_no_longer_reaches_back)
{
    uint64_t last = 3 * RECORD_SECONDS * TICK_HZ;
    for (uint64_t step = 1; step <= last; step++)
        commit(), apply_as(step);
    uint64_t oldest = last - RECORD_SECONDS * TICK_HZ;
    cr_assert_eq(record_step_of(record, oldest), oldest);
    cr_assert_eq(record_step_of(record, oldest - 1), 0);
    cr_assert_eq(record_step_before(record, last, US_PER_S), last - TICK_HZ);
    cr_assert_eq(record_step_before(record, last, (RECORD_SECONDS + 1) * US_PER_S), 0);
}

Test(record, only_a_newer_step_counts_as_served)
{
    commit(), apply_as(1);
    meter_note(&meter, 0, 1, TICK_US);
    meter_note(&meter, 0, 2, TICK_US);
    meter_catch_up(&meter);
    cr_assert_eq(meter.service.client_ticks, 1);
}

Test(record, a_step_that_a_client_skipped_is_late_until_the_next_one_comes)
{
    for (uint64_t step = 1; step <= 3; step++)
        commit(), apply_as(step);
    meter_note(&meter, 0, 1, 1 * TICK_US + 2 * US_PER_MS);
    meter_note(&meter, 0, 3, 3 * TICK_US + 4 * US_PER_MS);
    meter_catch_up(&meter);
    cr_assert_eq(meter.service.client_ticks, 2);
    cr_assert_float_eq(latencies_ms(NULL, &meter.service.latencies, 0.50), 4, 0.04);
    cr_assert_float_eq(latencies_ms(NULL, &meter.service.latencies, 0.99), 104, 1.04);
}

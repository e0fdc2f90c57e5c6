/* What an edge adds is timed frame by frame. */

#include "bench/check/transit.h"
#include "tests/criterion.h"

static const struct passings origin = {{{1, 1000}, {2, 2000}, {3, 3000}, {4, 4000}}, 4};
static struct latencies transits;
static uint64_t timed;

static void expect_ms(double share, double ms)
{
    cr_assert_float_eq(latencies_ms(NULL, &transits, share), ms, ms / 100);
}

Test(transit, a_frame_counts_once_and_only_when_it_has_arrived)
{
    struct passings edge = {{{1, 1200}, {2, 2400}, {3, 12000}}, 2};
    cr_assert(transits_add(&transits, &timed, &origin, &edge, NULL));
    cr_assert_eq(latencies_count(NULL, &transits), 2);
    edge.count++;
    cr_assert(transits_add(&transits, &timed, &origin, &edge, NULL));
    cr_assert_eq(latencies_count(NULL, &transits), 3);
    expect_ms(0.5, 0.4);
    expect_ms(0.99, 9);
}

Test(transit, frames_that_an_edge_skipped_arrive_with_the_next)
{
    struct passings edge = {{{1, 1200}, {4, 5000}}, 2};
    cr_assert(transits_add(&transits, &timed, &origin, &edge, NULL));
    cr_assert_eq(latencies_count(NULL, &transits), 4);
    expect_ms(0.5, 1);
    expect_ms(0.99, 3);
}

Test(transit, a_frame_that_arrives_before_it_left_fails_the_run)
{
    struct throng_error error;
    struct passings edge = {{{1, 1200}, {2, 1999}}, 2};
    cr_assert_not(transits_add(&transits, &timed, &origin, &edge, &error));
    cr_assert_not_null(strstr(error.message, "frame 2 before it left"));
}

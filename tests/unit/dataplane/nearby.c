/* The search of the spatial index, against a look at every actor. */
#include "dataplane/replication/relevancy/nearby.h"
#include "tests/criterion.h"

#include "tests/unit/world/stage.h"

enum {
    ACTORS = 3000
};

static double somewhere(struct random *random, double side)
{
    return ((double)(random_u64(random) >> 11) * 0x1p-53 - 0.5) * side;
}

static size_t search(const struct sieve *sieve, const struct place *from, uint32_t *out)
{
    uint32_t *end = out;
    FOR_EACH_BIT (tier, stage.snapshot->tier_set) {
        end = nearby_moving(sieve, stage.snapshot, tier,
                            (struct probe){.now = *from, .out_end = out + ACTORS}, end);
        end = nearby_resting(sieve, stage.snapshot, tier,
                             (struct probe){.now = *from, .out_end = out + ACTORS}, end);
    }
    return (size_t)(end - out);
}

static size_t check_from(const struct place *from)
{
    static uint32_t found[ACTORS + SPOTS_SLACK], twin[ACTORS + SPOTS_SLACK];
    struct sieve sieve;
    sieve_init(&sieve);
    size_t count = search(&sieve, from, found);
    sieve_fn *routines[MOST_SIEVE_ROUTINES];
    for (size_t i = sieve_routines(routines) - 1; i--;) {
        sieve.sift = routines[i];
        cr_assert_eq(search(&sieve, from, twin), count);
        cr_assert_eq(memcmp(found, twin, count * sizeof *found), 0);
    }

    uint8_t times[ACTORS] = {0}, expected[ACTORS];
    for (size_t i = 0; i < count; i++)
        times[found[i]]++;
    for (uint32_t actor = 0; actor < ACTORS; actor++)
        expected[actor] =
            place_distance_squared(snapshot_place(stage.snapshot, actor), from) <= 150 * 150;
    cr_assert_eq(memcmp(times, expected, ACTORS), 0);
    return count;
}

Test(nearby, finds_each_actor_in_range_once_and_the_vector_routines_agree_with_their_twin)
{
    /* A crowd, a world that fits the grids, and two that lap them. */
    const double sides[] = {50, 2000, 2e4, 2e7};
    struct random random = random_from_number(1);

    for (size_t s = 0; s < COUNT_OF(sides); s++) {
        stage_start();
        for (uint32_t i = 0; i < ACTORS; i++)
            stage_spawn(i, THRONG_NO_CLIENT);
        for (uint32_t round = 0; round < 6; round++) {
            /* Ever fewer move, and the others come to rest. */
            for (uint32_t i = 0; i < ACTORS; i += 1U << 2 * round)
                stage_move(i, somewhere(&random, sides[s]), somewhere(&random, sides[s]),
                           somewhere(&random, 100));
            stage.now_us += 1200 * US_PER_MS;
            cr_assert(stage_commit());
            for (uint32_t i = 0; i < ACTORS; i += 128) {
                struct place from = *snapshot_place(stage.snapshot, i);
                from.x += (float)somewhere(&random, 200);
                from.y += (float)somewhere(&random, 200);
                cr_assert_gt(check_from(&from), 0);
            }
        }
        cr_assert_gt(stage.snapshot->tiers[8].resting_count, ACTORS / 2);
        stage_stop();
    }
}

static size_t search_rim(struct sieve *sieve, struct probe probe, uint32_t *out)
{
    probe.out_end = out + ACTORS;
    uint32_t *end = nearby_moving(sieve, stage.snapshot, 8, probe, out);
    return (size_t)(nearby_resting(sieve, stage.snapshot, 8, probe, end) - out);
}

/* Returns how many the rim has. */
static size_t check_rim(struct probe probe, const struct place *were, size_t *crossings)
{
    static uint32_t found[ACTORS + SPOTS_SLACK], twin[ACTORS + SPOTS_SLACK];
    struct sieve sieve;
    sieve_init(&sieve);
    size_t count = search_rim(&sieve, probe, found);
    sieve_fn *routines[MOST_SIEVE_ROUTINES];
    for (size_t i = sieve_routines(routines) - 1; i--;) {
        sieve.sift = routines[i];
        cr_assert_eq(search_rim(&sieve, probe, twin), count);
        cr_assert_eq(memcmp(found, twin, count * sizeof *found), 0);
    }

    bool listed[ACTORS] = {0};
    for (size_t i = 0; i < count; i++)
        listed[found[i]] = true;
    for (uint32_t actor = 0; actor < ACTORS; actor++) {
        bool was = place_distance_squared(&were[actor], &probe.then) <= 150 * 150;
        bool is =
            place_distance_squared(snapshot_place(stage.snapshot, actor), &probe.now) <= 150 * 150;
        *crossings += was != is;
        if (was != is && !listed[actor])
            cr_assert_fail("actor %u crossed the rim unseen", actor);
    }
    return count;
}

Test(nearby, the_rim_has_all_that_came_or_went_by_steps_and_few_others)
{
    /* The first is a crowd with whole boxes in range. */
    const double sides[] = {120, 600};
    struct random random = random_from_number(2);
    static struct place were[ACTORS];

    for (size_t s = 0; s < COUNT_OF(sides); s++) {
        stage_start();
        for (uint32_t i = 0; i < ACTORS; i++) {
            stage_spawn(i, THRONG_NO_CLIENT);
            stage_move(i, 64 + somewhere(&random, sides[s]), 64 + somewhere(&random, sides[s]), 0);
        }
        cr_assert(stage_commit());
        size_t listed = 0, crossings = 0;
        for (uint32_t round = 0; round < 20; round++) {
            double travel = stage.snapshot->travel;
            for (uint32_t i = 0; i < ACTORS; i++) {
                were[i] = *snapshot_place(stage.snapshot, i);
                if (i % 4)
                    stage_move(i, were[i].x + somewhere(&random, 2),
                               were[i].y + somewhere(&random, 2), somewhere(&random, 1));
            }
            stage.now_us += 30 * US_PER_MS;
            cr_assert(stage_commit());
            for (uint32_t i = 0; i < ACTORS; i += 200) {
                struct probe probe = {were[i], were[i], .is_rim = true,
                                      .travel = (float)(stage.snapshot->travel - travel)};
                probe.now.x += (float)somewhere(&random, 10);
                listed += check_rim(probe, were, &crossings);
            }
        }
        cr_assert(crossings > 10 && listed < 3 * crossings, "%zu for %zu", listed, crossings);
        stage_stop();
    }
}

Test(nearby, a_search_stops_at_the_end_of_its_list)
{
    stage_start();
    for (uint32_t i = 0; i < ACTORS; i++)
        stage_spawn(i, THRONG_NO_CLIENT);
    cr_assert(stage_commit());
    struct sieve sieve;
    sieve_init(&sieve);
    uint32_t found[100 + SPOTS_SLACK];
    cr_assert_eq(
        nearby_resting(&sieve, stage.snapshot, 8, (struct probe){.out_end = found + 100}, found),
        found + 100);
    stage_stop();
}

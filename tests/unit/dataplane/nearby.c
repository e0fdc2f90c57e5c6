/* The search of the spatial index, against a look at every actor. */
#include "dataplane/replication/nearby.h"

#include <criterion/criterion.h>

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
    FOR_EACH_BIT (level, stage.snapshot->level_set) {
        end = nearby_moving(sieve, stage.snapshot, level, (struct probe){.now = *from}, end);
        end = nearby_resting(sieve, stage.snapshot, level, (struct probe){.now = *from}, end);
    }
    return (size_t)(end - out);
}

static size_t check_from(const struct place *from)
{
    static uint32_t found[ACTORS + SPOTS_SLACK], twin[ACTORS + SPOTS_SLACK];
    struct sieve sieve;
    sieve_init(&sieve);
    size_t count = search(&sieve, from, found);
    sieve.sift = sift_scalar;
    cr_assert_eq(search(&sieve, from, twin), count);
    cr_assert_eq(memcmp(found, twin, count * sizeof *found), 0);

    uint8_t times[ACTORS] = {0}, expected[ACTORS];
    for (size_t i = 0; i < count; i++)
        times[found[i]]++;
    for (uint32_t actor = 0; actor < ACTORS; actor++)
        expected[actor] =
            place_distance_squared(snapshot_place(stage.snapshot, actor), from) <= 150 * 150;
    cr_assert_eq(memcmp(times, expected, ACTORS), 0);
    return count;
}

Test(nearby, finds_each_actor_in_range_once_and_the_vector_routine_agrees_with_its_twin)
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
        cr_assert_gt(stage.snapshot->levels[8].resting_count, ACTORS / 2);
        stage_stop();
    }
}

/* The tests of many lanes against their twins, the locator against a plain list, and the order. */
#include "dataplane/replication/channels/lanes.h"
#include "tests/criterion.h"

#include <stdlib.h>

#include "dataplane/replication/channels/locator.h"
#include "dataplane/replication/rotation.h"
#include "protocol/base/random.h"

Test(lanes, each_vector_routine_agrees_with_its_twin)
{
    struct random random = random_from_number(1);
    for (int round = 0; round < 1000; round++) {
        _Alignas(CACHE_LINE_BYTES) uint32_t actors[BLOCK_SLOTS];
        uint8_t marks[BLOCK_SLOTS];
        random_fill(&random, marks, sizeof marks);
        for (size_t lane = 0; lane < BLOCK_SLOTS; lane++)
            actors[lane] = (marks[lane] & 3U) << round % 31;
        uint64_t holding = lanes_holding(actors, actors[round % BLOCK_SLOTS]);
        cr_assert(holding >> round % BLOCK_SLOTS & 1);
        cr_assert_eq(holding, lanes_holding_scalar(actors, actors[round % BLOCK_SLOTS]));
        cr_assert_eq(lanes_marked(marks, round % 8), lanes_marked_scalar(marks, round % 8));
    }
}

Test(lanes, the_first_so_many_are_the_lowest)
{
    struct random random = random_from_number(1);
    for (unsigned round = 0; round < 256; round++) {
        uint64_t lanes = UINT64_MAX, lowest = 0;
        if (round >= 64)
            random_fill(&random, &lanes, sizeof lanes);
        lanes = round & 64 ? lanes >> round % 64 : lanes << round % 64;
        for (size_t count = 0; count <= BLOCK_SLOTS + 1; count++) {
            if (lanes_first(lanes, count) != lowest)
                cr_assert_fail("%zu of %lx", count, lanes);
            lowest |= (lanes ^ lowest) & -(lanes ^ lowest);
        }
    }
}

static bool is_located(const struct locator *locator, uint64_t key, uint32_t wanted, size_t *tries)
{
    struct search search = locator_search(locator, key);
    for (uint32_t number; locator_next(locator, &search, &number); ++*tries)
        if (number == wanted)
            return true;
    return false;
}

/* Few block numbers, so that equal entries of different keys meet. */
Test(locator, finds_every_channel_of_a_full_pool_through_churn_and_ends_empty)
{
    static uint32_t actors[20000];
    const size_t sizes[] = {64, COUNT_OF(actors)};
    struct random random = random_from_number(1);
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        struct arena arena = {.region = calloc(1, 4 * sizes[s])};
        struct locator locator = locator_in(&arena, sizes[s]);
        size_t tries = 0;
        for (uint32_t round = 0; round < 10; round++) {
            for (uint32_t i = 0; i < sizes[s]; i++) {
                if (round)
                    locator_remove(&locator, locator_key(i / 64, actors[i]), i % 3);
                actors[i] = (uint32_t)random_u64(&random);
                locator_add(&locator, locator_key(i / 64, actors[i]), i % 3);
            }
            for (uint32_t i = 0; i < sizes[s]; i++)
                if (!is_located(&locator, locator_key(i / 64, actors[i]), i % 3, &tries))
                    cr_assert_fail("channel %u is lost in round %u", i, round);
        }
        cr_assert_lt(tries, 10 * sizes[s] / 4, "%zu wrong blocks", tries);
        for (uint32_t i = 0; i < sizes[s]; i++)
            locator_remove(&locator, locator_key(i / 64, actors[i]), i % 3);
        for (size_t at = 0; at < arena.used; at++)
            if (arena.region[at])
                cr_assert_fail("byte %zu is not zero", at);
        free(arena.region);
    }
}

static uint32_t falling(void *context, uint32_t slot)
{
    (void)context;
    return ~slot * 100003;
}

Test(rotation, is_sorted_by_place_but_not_while_it_is_a_queue_for_the_throttle)
{
    enum {
        COUNT = 2000
    };
    struct arena arena = {.region = calloc(COUNT, 32)};
    struct rotation rotation;
    rotation_init(&rotation, COUNT, 1, &arena);
    for (uint32_t slot = 0; slot < COUNT; slot++)
        rotation_add(&rotation, slot);
    for (int pass = 0; pass < 100; pass++) {
        rotation_begin(&rotation, COUNT - 1);
        rotation_finish(&rotation);
        rotation_tidy(&rotation, falling, NULL);
    }
    cr_assert_eq(rotation.slots[0], 0);

    rotation_begin(&rotation, COUNT);
    rotation_finish(&rotation);
    rotation_tidy(&rotation, falling, NULL);
    rotation_begin(&rotation, COUNT);
    for (uint32_t ahead = 0; ahead < COUNT; ahead++)
        cr_assert_eq(rotation_peek(&rotation, ahead), COUNT - 1 - ahead);
    free(arena.region);
}

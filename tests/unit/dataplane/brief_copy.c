/* The copying of briefs by groups, against taking them one by one. */
#include "dataplane/replication/brief_copy.h"
#include "tests/criterion.h"

#include "protocol/base/random.h"

enum {
    PAGES = 5,
    ACTORS = PAGES * PAGE_ENTRIES,
    REACH = 4,
    VERSION = 0x7ffffffe, /* the comparison has no sign */
    MOST_BYTES = BLOCK_SLOTS * BRIEF_DELTA_BYTES,
};

static struct brief briefs[PAGES][PAGE_ENTRIES];
static uintptr_t pages[PAGES];

/* The pages lie in reverse. So many in 256 fall short, by one frame of their reach or version. */
static void make_briefs(struct random *random, unsigned short_count)
{
    random_fill(random, briefs, sizeof briefs);
    for (size_t page = 0; page < PAGES; page++) {
        pages[page] = (uintptr_t)briefs[PAGES - 1 - page] - page * sizeof briefs[0];
        for (struct brief *brief = briefs[page]; brief < briefs[page] + PAGE_ENTRIES; brief++) {
            brief->delta_size %= BRIEF_DELTA_BYTES + 1;
            brief->reach = REACH + brief->reach % 2 * 200;
            brief->version = VERSION + brief->version % 4;
            if (random_u64(random) % 256 >= short_count)
                continue;
            if (random_u64(random) % 2)
                brief->reach = REACH - 1;
            else
                brief->version = VERSION - 1;
        }
    }
}

static size_t copy_one_by_one(const uint32_t *actors, uint64_t *lanes, uint8_t *out)
{
    size_t size = 0, whole_size = 0, count = 0;
    for (uint64_t rest = *lanes; rest;) {
        const struct brief *brief = brief_in_pages(pages, actors[__builtin_ctzll(rest)]);
        if (brief->reach < REACH || brief->version < VERSION)
            break;
        memcpy(out + size, brief->delta, brief->delta_size);
        size += brief->delta_size;
        rest &= rest - 1;
        if (++count % BRIEF_GROUP == 0 || !rest) {
            *lanes = rest;
            whole_size = size;
        }
    }
    return whole_size;
}

static void check(brief_copy_fn *copy)
{
    struct random random = random_from_number(1);
    size_t stopped = 0, rounds = 2000;
    for (size_t round = 0; round < rounds; round++) {
        make_briefs(&random, round % 4 * 4);
        uint64_t lanes = round % 5 ? random_u64(&random) >> round % 64 : UINT64_MAX << round % 64;
        uint32_t actors[BLOCK_SLOTS];
        for (size_t lane = 0; lane < BLOCK_SLOTS; lane++)
            actors[lane] = lanes >> lane & 1 ? random_u64(&random) % ACTORS : UINT32_MAX;

        uint8_t expected[MOST_BYTES], out[MOST_BYTES + BRIEF_COPY_SLACK_BYTES + 1];
        uint64_t left = lanes;
        size_t size = copy_one_by_one(actors, &left, expected);
        out[size + BRIEF_COPY_SLACK_BYTES] = 0xa5;
        struct brief_gate gate = {brief_least(REACH, VERSION), pages};
        if (copy(&gate, actors, &lanes, out) != out + size || lanes != left ||
            memcmp(out, expected, size) != 0 || out[size + BRIEF_COPY_SLACK_BYTES] != 0xa5)
            cr_assert_fail("round %zu", round);
        stopped += left != 0;
    }
    cr_assert(stopped > rounds / 10 && stopped < rounds / 2, "%zu stopped", stopped);
}

static uint8_t *copy_scalar(const struct brief_gate *gate, const uint32_t actors[BLOCK_SLOTS],
                            uint64_t *lanes, uint8_t *at)
{
    return brief_copy_scalar(gate, actors, lanes, at);
}

Test(brief_copy, takes_whole_groups_up_to_the_first_brief_that_fails_the_gate)
{
    check(copy_scalar);
}

Test(brief_copy, the_wide_routine_agrees_with_its_twin)
{
    if (!brief_copy_wide())
        cr_skip_test("this CPU has no AVX-512 VBMI2");
    check(brief_copy_wide());
}

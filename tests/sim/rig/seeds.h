/* Which seeds a seeded play takes. */
#pragma once

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "tests/criterion.h"

struct seeds {
    uint64_t first, count;
    bool are_chosen; /* by THRONG_SEEDS */
};

static inline bool read_seed(char **text, uint64_t *seed)
{
    bool is_number = **text >= '0' && **text <= '9';
    errno = 0;
    *seed = strtoull(*text, text, 10);
    return is_number && !errno;
}

/* Those that THRONG_SEEDS names, as "7" or "1-10000", or else the first `usual` from 1. */
static inline struct seeds seeds_to_play(uint64_t usual)
{
    char *text = getenv("THRONG_SEEDS");
    if (!text)
        return (struct seeds){1, usual, false};
    uint64_t first;
    bool good = read_seed(&text, &first);
    uint64_t last = first;
    if (good && *text == '-') {
        text++;
        good = read_seed(&text, &last);
    }
    cr_assert(good && !*text && first <= last && last - first < UINT64_MAX,
              "THRONG_SEEDS must be like 7 or 1-10000");
    return (struct seeds){first, last - first + 1, true};
}

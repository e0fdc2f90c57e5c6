/* The traits of actors and of clients. In a feed or a frame each value is a u64. */
#pragma once

#include <throng/types.h>

enum {
    TRAIT_COUNT = THRONG_TRAIT_CUSTOM + 1,
    CLIENT_TRAIT_COUNT = THRONG_CLIENT_TRAIT_RATE + 1,
    LOWEST_RATE_BYTES_PER_S = 2000,
    HIGHEST_RATE_BYTES_PER_S = 2000000,
};

struct trait {
    const char *name;
    enum throng_kind kind; /* BOOL, UINT, ACTOR, or REAL as the bits of an f64 */
    double min, max;       /* of a number other than zero */
    const char *meaning;
};

/* By enum throng_trait and enum throng_client_trait. */
extern const struct trait actor_traits[TRAIT_COUNT];
extern const struct trait client_traits[CLIENT_TRAIT_COUNT];

bool trait_check(const struct trait *trait, uint64_t bits, struct throng_error *error);

/* Checks the value's kind and its range. Any integer may stand for a number. */
bool trait_store(const struct trait *trait, const struct throng_value *value, uint64_t *bits,
                 struct throng_error *error);

static inline double trait_real(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Ways to see that the client applies a payload whole or not at all. */
#pragma once

#include <stdint.h>

struct trial {
    void (*add_good)(void);         /* builds a payload that the client accepts */
    void (*expect_untouched)(void); /* nothing of that payload shows */
    void (*restart)(void);          /* a new client, as the suite's set-up leaves it */
};

/* Delivers the pending payload, which must be refused, and restarts. */
void trial_expect_refusal(const struct trial *trial, const char *what);

/* Delivers the good payload many times, each spoiled in a new way. */
void trial_spoil(const struct trial *trial, uint64_t seed);

/* Fails each of the good payload's allocations in turn. At the end it has been applied. */
void trial_fail_allocations(const struct trial *trial);

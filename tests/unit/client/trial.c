#include "tests/unit/client/trial.h"

#include "tests/unit/client/fixture.h"

void trial_expect_refusal(const struct trial *trial, const char *what)
{
    deliver();
    cr_assert_str_eq(events(), "disconnected protocol_error; ", "%s", what);
    trial->expect_untouched();
    expect_goodbyes(THRONG_DISCONNECT_PROTOCOL_ERROR);
    trial->restart();
}

void trial_spoil(const struct trial *trial, uint64_t seed)
{
    struct random random = random_from_number(seed);
    unsigned refused = 0, rounds = 1500;
    for (unsigned round = 0; round < rounds; round++) {
        trial->add_good();
        spoil(&random);
        deliver();
        const char *reported = events();
        if (throng_client_state(client) == THRONG_CLIENT_DISCONNECTED) {
            cr_assert_eq(strstr(reported, "disconnected"), reported, "round %u", round);
            trial->expect_untouched();
            refused++;
        }
        for (struct throng_replica *at = NULL; (at = throng_client_next(client, at));)
            cr_assert_eq(throng_client_find(client, throng_replica_guid(at)), at);
        trial->restart();
    }
    cr_assert(refused > rounds / 2 && refused < rounds, "%u were refused", refused);
}

void trial_fail_allocations(const struct trial *trial)
{
    for (long nth = 0;; nth++) {
        trial->add_good();
        if (!deliver_failing(nth)) {
            cr_assert_gt(nth, 0);
            break;
        }
        expect_events("disconnected no_memory; ");
        trial->expect_untouched();
        expect_goodbyes(THRONG_DISCONNECT_NO_MEMORY);
        trial->restart();
    }
}

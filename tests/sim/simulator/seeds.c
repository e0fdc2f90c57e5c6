/* Plays seeds, and says how to replay one that fails. */
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#include "tests/sim/rig/seeds.h"
#include "tests/sim/simulator/play.h"

enum {
    DEFAULT_SEEDS = 400
};

/* Written before each play, so that a crash has only to print it. */
static char replay[PATH_MAX + 128];

static void print_replay(void)
{
    if (write(STDERR_FILENO, replay, strlen(replay)) >= 0)
        replay[0] = '\0';
}

static void on_crash(int signal_number)
{
    print_replay();
    raise(signal_number);
}

static void catch_crashes(void)
{
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND};
    sigaction(SIGABRT, &action, NULL);
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_set_death_callback(print_replay);
#else
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
#endif
}

static void play(uint64_t seed, struct play_tallies *tallies)
{
    char program[PATH_MAX] = "";
    cr_assert_gt(readlink("/proc/self/exe", program, sizeof program - 1), 0);
    snprintf(replay, sizeof replay, "replay with: THRONG_SEEDS=%" PRIu64 " %s\n", seed, program);
    play_seed(seed, tallies);
    replay[0] = '\0';
}

TestSuite(simulator, .init = catch_crashes, .fini = print_replay);

Test(simulator, random_games_over_faulty_links_keep_every_promise)
{
    struct seeds seeds = seeds_to_play(DEFAULT_SEEDS);
    struct play_tallies tallies = {0};
    for (uint64_t i = 0; i < seeds.count; i++)
        play(seeds.first + i, &tallies);

#define X(name)                                        \
    cr_log_info("%12" PRIu64 " " #name, tallies.name); \
    cr_expect(seeds.are_chosen || tallies.name, "the seeds had no " #name);
    TALLIES(X)
#undef X
}

Test(simulator, a_seed_replays_to_the_packet)
{
    if (seeds_to_play(0).are_chosen)
        cr_skip_test("THRONG_SEEDS chooses the seeds");
    struct play_tallies once = {0}, again = {0}, other = {0};
    play(1, &once);
    play(2, &other);
    play(1, &again);
    cr_assert_eq(once.digest, again.digest);
    cr_assert_neq(once.digest, other.digest);
}

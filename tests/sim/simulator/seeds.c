/* Plays the seeds that THRONG_SEEDS names, as "7" or "1-10000", or else the first few hundred. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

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

static uint64_t read_seed(const char *text, char **end)
{
    errno = 0;
    uint64_t seed = strtoull(text, end, 10);
    cr_assert(*text >= '0' && *text <= '9' && !errno, "THRONG_SEEDS must be like 7 or 1-10000");
    return seed;
}

TestSuite(simulator, .init = catch_crashes, .fini = print_replay);

Test(simulator, random_games_over_faulty_links_keep_every_promise)
{
    const char *range = getenv("THRONG_SEEDS");
    uint64_t first = 1, last = DEFAULT_SEEDS;
    if (range) {
        char *end;
        first = last = read_seed(range, &end);
        if (*end == '-')
            last = read_seed(end + 1, &end);
        cr_assert(!*end && first <= last, "THRONG_SEEDS must be like 7 or 1-10000");
    }

    struct play_tallies tallies = {0};
    for (uint64_t seed = first; seed < last; seed++)
        play(seed, &tallies);
    play(last, &tallies);

#define X(name)                                        \
    cr_log_info("%12" PRIu64 " " #name, tallies.name); \
    cr_expect(range || tallies.name, "the seeds had no " #name);
    TALLIES(X)
#undef X
}

Test(simulator, a_seed_replays_to_the_packet)
{
    if (getenv("THRONG_SEEDS"))
        cr_skip_test("THRONG_SEEDS chooses the seeds");
    struct play_tallies once = {0}, again = {0}, other = {0};
    play(1, &once);
    play(2, &other);
    play(1, &again);
    cr_assert_eq(once.digest, again.digest);
    cr_assert_neq(once.digest, other.digest);
}

/* The log, with a pipe for standard error. Each test has a process of its own. */
#include "control/daemon/log.h"
#include "tests/criterion.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control/daemon/log_writer.h"

static FILE *lines;
static int former_stderr;

static void redirect(void)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    former_stderr = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
    lines = fdopen(ends[0], "r");
}

static void restore(void)
{
    log_writer_stop();
    dup2(former_stderr, STDERR_FILENO);
    fclose(lines);
}

TestSuite(log, .init = redirect, .fini = restore);

static const char *next_line(void)
{
    static char line[2 * EVENT_TEXT_BYTES];
    cr_assert(fgets(line, sizeof line, lines));
    line[strcspn(line, "\n")] = '\0';
    return line;
}

static void expect_line(const char *after_time)
{
    cr_expect_str_eq(next_line() + strlen("2026-01-01T00:00:00.000Z "), after_time);
}

Test(log, a_line_has_its_level_and_cannot_act_on_a_terminal_or_pass_for_two)
{
    cr_assert(log_writer_start(NULL));
    log_say(EVENT_KIND_FEED, LOG_LEVEL_DEBUG, "unheard");
    log_say(EVENT_KIND_FEED, LOG_LEVEL_WARNING, "class %s", "é\x1b[2J\n\xff\\");
    expect_line("warning: class é\\x1b[2J\\x0a\\xff\\x5c");
    log_set_level(LOG_LEVEL_ERROR);
    log_client(EVENT_KIND_DENIAL, LOG_LEVEL_WARNING, 7, "full");
    log_say(EVENT_KIND_RELOAD, LOG_LEVEL_ERROR, "refused");
    expect_line("error: refused");
}

Test(log, the_journal_gets_a_priority_and_no_time)
{
    struct stat status;
    char stream[64];
    cr_assert_eq(fstat(STDERR_FILENO, &status), 0);
    snprintf(stream, sizeof stream, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    setenv("JOURNAL_STREAM", stream, true);
    cr_assert(log_writer_start(NULL));
    log_say(EVENT_KIND_LINK, LOG_LEVEL_WARNING, "the link is down");
    cr_expect_str_eq(next_line(), "<4>the link is down");
}

Test(log, a_flood_of_joins_is_summed_up_and_hides_nothing_else)
{
    cr_assert(log_writer_start(NULL));
    for (uint64_t id = 0; id < 2000; id++)
        log_client(EVENT_KIND_JOIN, LOG_LEVEL_INFO, id, NULL);
    log_client(EVENT_KIND_LEAVE, LOG_LEVEL_INFO, 7, "kicked");
    log_tend(US_PER_S);
    log_client(EVENT_KIND_JOIN, LOG_LEVEL_INFO, 7, NULL);

    for (int i = 0; i < 20; i++)
        cr_assert(strstr(next_line(), " joined"));
    expect_line("info: client 7 left: kicked");
    expect_line("info: 1980 more join lines in that second are left out");
    expect_line("info: client 7 joined");
    cr_expect_eq(log_events()->written[EVENT_LANE_CLIENTS], 2002);
}

Test(log, lines_that_nobody_reads_are_dropped_and_counted)
{
    enum {
        SAID = 2000
    };
    for (int i = 0; i < SAID; i++)
        log_say(EVENT_KIND_LINK, LOG_LEVEL_INFO, "line");
    cr_assert(log_writer_start(NULL));
    for (int i = 0; i < 1024; i++)
        expect_line("info: line");
    log_tend(US_PER_S);
    expect_line("warning: 976 lines were dropped, since the log was not read");
}

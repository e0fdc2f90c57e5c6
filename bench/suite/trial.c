#include "bench/suite/trial.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/host.h"
#include "bench/live/child.h"
#include "bench/live/veth.h"
#include "protocol/base/text.h"

enum {
    MOST_WORDS = MOST_RUN_WORDS + 16,
    WATCH_US = 50 * US_PER_MS,
    PATIENCE_S = 3600,
    STOP_PATIENCE_US = 10 * US_PER_S,
    LAST_WORDS_BYTES = 1024,
    EXIT_NO_PROGRAM = 127,
};

struct trial {
    char *words[MOST_WORDS];
    size_t count;
    char *file;         /* the program, or the script, that must be there */
    char *command;      /* as a person would type it, less "throng-bench" */
    int output, errors; /* files in memory */
};

static void add_unshown(struct trial *trial, const char *word)
{
    assert(trial->count + 1 < MOST_WORDS);
    trial->words[trial->count++] = host_format("%s", word);
}

static void show(struct trial *trial, const char *word)
{
    char *before = trial->command;
    trial->command = before ? host_format("%s %s", before, word) : host_format("%s", word);
    free(before);
}

static void add(struct trial *trial, const char *word)
{
    add_unshown(trial, word);
    show(trial, word);
}

static void add_program(struct trial *trial, const struct run *run)
{
    if (run->program == PROGRAM_COLYSEUS)
        add_unshown(trial, "node");
    trial->file = run->program == PROGRAM_COLYSEUS ? host_beside_program("colyseus/main.js")
                  : run->program == PROGRAM_ENET   ? host_beside_program("throng-bench-enet")
                                                   : host_format("/proc/self/exe");
    add_unshown(trial, trial->file);
    if (run_is_peer(run)) {
        show(trial, run->program == PROGRAM_ENET ? "throng-bench-enet" : "node colyseus/main.js");
        return;
    }
    static const unsigned modes[] = {
        [PROGRAM_COST] = MODE_COST,         [PROGRAM_LIVE] = MODE_LIVE,
        [PROGRAM_TEXTBOOK] = MODE_TEXTBOOK, [PROGRAM_SDK] = MODE_SDK,
        [PROGRAM_DRILL] = MODE_DRILL,
    };
    add(trial, mode_name(modes[run->program]));
    add_unshown(trial, "--json");
}

static void compose(struct trial *trial, const struct run *run, uint32_t clients, bool quick)
{
    add_program(trial, run);
    for (size_t i = 0; i < MOST_RUN_WORDS && run->words[i]; i++)
        add(trial, run->words[i]);
    char count[sizeof "4294967295"];
    snprintf(count, sizeof count, "%u", clients);
    add(trial, "--clients");
    add(trial, count);
    if (run->port != PORT_MEMIF) {
        add(trial, "--port");
        add(trial, port_name(run->port));
    }
    if (quick && run->program == PROGRAM_LIVE)
        add(trial, "--seconds=0.5");
    if (quick && run->program == PROGRAM_DRILL)
        add(trial, "--kills=1");
}

static bool is_possible(const struct trial *trial, const struct run *run,
                        struct throng_error *error)
{
    if (run_is_peer(run) && access(trial->file, R_OK) != 0)
        return FAIL(error, THRONG_NOT_FOUND, "it is not installed; ./run bench --peers does that");
    return !veth_carries(run->port) || veth_is_allowed(run->port, error);
}

static int become_program(void *context)
{
    const struct trial *trial = context;
    dup2(trial->output, STDOUT_FILENO);
    dup2(trial->errors, STDERR_FILENO);
    execvp(trial->words[0], trial->words);
    fprintf(stderr, "cannot run %s: %s\n", trial->words[0], strerror(errno));
    _exit(EXIT_NO_PROGRAM);
}

static bool watch(struct child *child, const char *label, const char *command,
                  struct throng_error *error)
{
    uint64_t start_us = host_now_us(), shown_s = UINT64_MAX;
    while (child_is_running(child)) {
        uint64_t elapsed_s = (host_now_us() - start_us) / US_PER_S;
        if (!signals_are_quiet(error))
            return false;
        if (elapsed_s > PATIENCE_S)
            return FAIL(error, THRONG_LIMIT, "it did not end in %d s", PATIENCE_S);
        if (elapsed_s != shown_s && isatty(STDERR_FILENO))
            fprintf(stderr, "\r%s %s: %u s", label, command, (unsigned)elapsed_s);
        shown_s = elapsed_s;
        host_sleep_us(WATCH_US);
    }
    return true;
}

/* Puts the last line of its standard error, advice aside, in place of how it ended. */
static bool quote_last_words(const struct trial *trial, struct throng_error *error)
{
    char text[LAST_WORDS_BYTES] = "", *last = NULL, *rest;
    off_t size = lseek(trial->errors, 0, SEEK_END), most = sizeof text - 1;
    if (pread(trial->errors, text, (size_t)most, size > most ? size - most : 0) <= 0)
        return false;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (strncmp(line, "Try '", strlen("Try '")) != 0)
            last = line;
    return last && FAIL(error, THRONG_IO, "%s", last);
}

static json_t *execute(struct trial *trial, const char *label, struct throng_error *error)
{
    struct child child;
    if (trial->output < 0 || trial->errors < 0) {
        error_set(error, THRONG_IO, "cannot make a file in memory: %s", strerror(errno));
        return NULL;
    }
    if (!child_start(&child, "the run", become_program, trial, error))
        return NULL;
    if (!watch(&child, label, trial->command, error)) {
        kill(child.pid, SIGTERM);
        child_finish(&child, STOP_PATIENCE_US, NULL);
        return NULL;
    }
    if (!child_finish(&child, 0, error)) {
        if (!WIFSIGNALED(child.status))
            quote_last_words(trial, error);
        return NULL;
    }
    json_error_t syntax;
    lseek(trial->output, 0, SEEK_SET);
    json_t *report = json_loadfd(trial->output, 0, &syntax);
    if (!report)
        error_set(error, THRONG_INVALID, "its report is not JSON: %s", syntax.text);
    return report;
}

json_t *trial_run(const struct run *run, uint32_t clients, bool quick, const char *label)
{
    struct trial trial = {.output = memfd_create("output", MFD_CLOEXEC),
                          .errors = memfd_create("errors", MFD_CLOEXEC)};
    struct throng_error error = {0};
    compose(&trial, run, clients, quick);
    uint64_t start_us = host_now_us();
    bool possible = is_possible(&trial, run, &error);
    json_t *report = possible ? execute(&trial, label, &error) : NULL;
    json_int_t seconds = (json_int_t)((host_now_us() - start_us + US_PER_S / 2) / US_PER_S);

    text_make_printable(error.message);
    const char *outcome = report ? "report" : possible ? "failed" : "skipped";
    fprintf(stderr, "%s%s %s: %d s%s%s%s%s\n", isatty(STDERR_FILENO) ? "\r" : "", label,
            trial.command, (int)seconds, report ? "" : ", ", report ? "" : outcome,
            report ? "" : ": ", report ? "" : error.message);
    json_t *try = json_pack("{ss sI sI so}", "command", trial.command, "clients",
                            (json_int_t)clients, "seconds", seconds, outcome,
                            report ?: json_string(error.message) ?: json_string(outcome));
    while (trial.count)
        free(trial.words[--trial.count]);
    free(trial.file);
    free(trial.command);
    close(trial.output);
    close(trial.errors);
    return host_must(try);
}

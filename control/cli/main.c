/* throngctl: an operator's commands to a running throngd. */
#include <locale.h>
#include <stdlib.h>

#include "control/cli/complete.h"
#include "control/cli/help.h"
#include "control/cli/invocation.h"
#include "control/cli/outcome.h"
#include "control/cli/print.h"
#include "control/cli/run.h"
#include "control/daemon/keys.h"
#include "control/daemon/streams.h"
#include "protocol/feed.h"

static bool run(const struct request *request, struct throng_error *error)
{
#define X(NAME, name) [COMMAND_##NAME] = run_##name,
    static run_function *const runs[COMMAND_COUNT] = {COMMANDS(COMMAND_SKIPPED, X, X)};
#undef X
    if (request->terminal.run_dir)
        setenv(RUN_DIR_VARIABLE, request->terminal.run_dir, true);
    if (request->terminal.version)
        puts(request->json ? "{\"version\":\"" THRONG_VERSION "\"}" : "throngctl " THRONG_VERSION);
    else if (request->help)
        help_print(stdout, request);
    else
        return (runs[request->id] ?: run_and_print)(request, error);
    return true;
}

static void point_to_help(enum command_id id)
{
    if (id == COMMAND_COUNT)
        fputs("'throngctl help' lists the commands.\n", stderr);
    else
        help_print_usage(stderr, id);
}

int main(int argc, char **argv)
{
    /* All text is UTF-8 whatever the user's locale, and tables need its widths. */
    setlocale(LC_CTYPE, "C.UTF-8");
    streams_guard();
    if (argc == 4 && strcmp(argv[1], "--complete") == 0) {
        complete_print(argv[2], argv[3]);
        return OUTCOME_DONE;
    }

    struct throng_error error = {THRONG_NO_MEMORY, "out of memory"};
    struct request request;
    enum outcome outcome = OUTCOME_DONE;
    if (!invocation_parse(argv + 1, &request, &error))
        outcome = OUTCOME_MISTYPED;
    else if (!run(&request, &error) || !print_flush(&error))
        outcome = outcome_of(&error);
    if (outcome == OUTCOME_MISTYPED)
        keys_hide(error.message);
    fflush(stdout);
    outcome_report(outcome, &error, request.json);
    if (outcome == OUTCOME_MISTYPED && !request.json)
        point_to_help(request.id);
    json_decref(request.given);
    return outcome;
}

/* throng-bench: measures the appliance, and checks what its clients hold meanwhile. */
#include <signal.h>
#include <stdlib.h>

#include "bench/cost/cost.h"
#include "bench/live/demo.h"
#include "bench/live/live.h"
#include "control/admin/flags.h"
#include "protocol/base/text.h"

static int complain(struct throng_error *error, const char *advice, int status)
{
    text_make_printable(error->message);
    fprintf(stderr, "throng-bench: %s\n%s", error->message, advice);
    return status;
}

static bool run(struct options *options, struct throng_error *error)
{
    if (options->help) {
        options_print_help(stdout);
        return true;
    }
    if (options->version)
        return puts("throng-bench " THRONG_VERSION), true;
    if (options->mode == MODE_DEMO)
        return demo_run(options, error);

    json_t *report = NULL;
    bool good = options->mode == MODE_LIVE ? live_run(options, NULL, &report, error)
                                           : cost_run(options, &report, error);
    if (report)
        report_print(report, options->json);
    json_decref(report);
    return good;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct options options;
    struct throng_error error = {0};
    if (!options_parse(argv + 1, &options, &error))
        return complain(&error, "Try 'throng-bench --help'.\n", EXIT_USAGE);

    signal(SIGPIPE, SIG_IGN);
    if (run(&options, &error) && report_flush(&error))
        return EXIT_SUCCESS;
    fflush(stdout);
    return complain(&error, "", EXIT_FAILURE);
}

/* throng-bench: measures the appliance, and checks what its clients hold meanwhile. */
#include <stdlib.h>

#include "bench/cost/cost.h"
#include "bench/drill/drill.h"
#include "bench/live/alone.h"
#include "bench/live/demo.h"
#include "bench/live/live.h"
#include "bench/peers/textbook.h"
#include "bench/sdk/sdk.h"
#include "bench/soak/soak.h"
#include "bench/suite/suite.h"
#include "control/admin/flags.h"
#include "control/daemon/streams.h"
#include "protocol/base/text.h"

static int complain(struct throng_error *error, const char *advice, int status)
{
    text_make_printable(error->message);
    fprintf(stderr, "throng-bench: %s\n%s", error->message, advice);
    return status;
}

static bool measure(struct options *options, json_t **report, struct throng_error *error)
{
    switch (options->mode) {
    case MODE_LIVE:
        return live_run(options, NULL, report, error);
    case MODE_COST:
        return cost_run(options, report, error);
    case MODE_SDK:
        return sdk_run(options, report, error);
    case MODE_DRILL:
        return drill_run(options, report, error);
    case MODE_SWARM:
        return alone_run(options, report, error);
    case MODE_SOAK:
        return soak_run(options, report, error);
    default:
        return textbook_run(options, report, error);
    }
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
    bool good = measure(options, &report, error);
    if (report)
        report_print(report, options->json);
    json_decref(report);
    return good;
}

static int conclude(bool good, struct throng_error *error)
{
    if (good && report_flush(error))
        return EXIT_SUCCESS;
    fflush(stdout);
    return complain(error, "", EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    struct throng_error error = {0};
    streams_guard();
    if (argc > 1 && strcmp(argv[1], mode_name(MODE_SUITE)) == 0) {
        struct suite_options suite;
        return suite_parse(argv + 2, &suite, &error)
                   ? conclude(suite_run(&suite, &error), &error)
                   : complain(&error, "Try 'throng-bench suite --help'.\n", EXIT_USAGE);
    }
    struct options options;
    return options_parse(argv + 1, &options, &error)
               ? conclude(run(&options, &error), &error)
               : complain(&error, "Try 'throng-bench --help'.\n", EXIT_USAGE);
}

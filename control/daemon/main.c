/* throngd: the appliance. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>

#include "control/admin/flags.h"
#include "control/daemon/clustering.h"
#include "control/daemon/daemon.h"
#include "control/daemon/streams.h"

static void print_help(void)
{
    struct settings defaults = settings_defaults();
    puts("Usage: throngd [FLAG...]\n"
         "Replicates a simulation's world to its clients, until SIGINT or SIGTERM. SIGHUP has it\n"
         "read its files again. Its admin and feed sockets are in $THRONG_RUN_DIR, or else in\n"
         "/run/throng.\n\n"
         "From --dev on, each flag is also a key of the config file (--tick-hz is tick_hz, and\n"
         "--no-hugepages is hugepages: false). A flag overrides the file.\n");
    flags_print(stdout, setting_fields, &defaults);
}

/* One that comes while the files are first read then waits for the daemon, and does not end it. */
static void hold_back_sighup(void)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGHUP);
    sigprocmask(SIG_BLOCK, &held, NULL);
}

static bool run(struct config *config, struct throng_error *error)
{
    const struct settings *settings = &config->settings;
    if (!settings->check)
        hold_back_sighup();
    if (settings->help)
        print_help();
    else if (settings->version)
        puts("throngd " THRONG_VERSION);
    else if (!config_load(config, error) || !clustering_check(settings, error))
        return false;
    else if (settings->check)
        printf("ok: the settings, the key and %u classes\n", config->schema.class_count);
    else
        return daemon_run(config, error);
    return true;
}

int main(int argc, char **argv)
{
    (void)argc;
    streams_guard();
    struct throng_error error;
    struct config config;
    int status = EXIT_SUCCESS;
    if (!config_parse_flags(&config, argv + 1, &error)) {
        warnx("%s\n'throngd --help' lists the flags.", error.message);
        status = EXIT_USAGE;
    } else if (!run(&config, &error)) {
        warnx("%s", error.message);
        status = EXIT_FAILURE;
    }
    if (fflush(stdout) != 0) {
        warn("cannot write to standard output");
        status = EXIT_FAILURE;
    }
    config_free(&config);
    return status;
}

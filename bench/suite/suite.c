#include "bench/suite/suite.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/host.h"
#include "bench/live/child.h"
#include "bench/suite/blocks.h"
#include "bench/suite/conduct.h"
#include "bench/suite/hardware.h"
#include "bench/suite/publish.h"
#include "control/admin/flags.h"

/* The command line ---------------------------------------------------------------------------- */

/* clang-format off */
#define AT(member) .offset = offsetof(struct suite_options, member)

static const struct field fields[] = {
    {"peers", &field_bool, AT(peers), NULL, "also run @colyseus/schema and ENet", .use = 0},
    {"only", &field_text, AT(only), "NAME,...",
     "run these parts or runs, and merge them into the results", .use = 0},
    {"out", &field_text, AT(out_dir), "DIR", "where the results and the plots go", .use = 0},
    {"quick", &field_bool, AT(quick), NULL, "a hundredth of the clients, for tests", .use = 0},
    {"redraw", &field_bool, AT(redraw), NULL, "run nothing: judge, print and draw again", .use = 0},
    {"list", &field_bool, AT(list), NULL, "name the parts and their runs", .use = 0},
    {"help", &field_bool, AT(help), NULL, "print this", .use = 0},
    {0},
};
/* clang-format on */

static const struct suite_options defaults = {.out_dir = "results"};

/* `name` ends at a comma too. */
static bool is_called(const struct run *run, const char *name)
{
    size_t length = strcspn(name, ",");
    return (strlen(run->name) == length && strncmp(run->name, name, length) == 0) ||
           (strlen(run->part) == length && strncmp(run->part, name, length) == 0);
}

static const char *next_name(const char *names)
{
    const char *comma = strchr(names, ',');
    return comma ? comma + 1 : NULL;
}

static bool is_wanted(const struct suite_options *options, const struct run *run)
{
    for (const char *name = options->only; name; name = next_name(name))
        if (is_called(run, name))
            return true;
    return run_is_peer(run) ? options->peers : !options->only;
}

bool suite_parse(char *const *words, struct suite_options *options, struct throng_error *error)
{
    *options = defaults;
    while (*words) {
        struct flag flag;
        if (!is_flag(*words))
            return FAIL(error, THRONG_INVALID,
                        "'%.80s' is one word too many; --only names a part or a run", *words);
        if (!flag_take(&words, fields, options, &flag, error))
            return false;
    }
    for (const char *name = options->only; name; name = next_name(name)) {
        size_t index = 0;
        while (plan_run(index) && !is_called(plan_run(index), name))
            index++;
        if (!plan_run(index))
            return FAIL(error, THRONG_INVALID, "there is no part or run '%.*s'; --list names them",
                        (int)strcspn(name, ","), name);
    }
    return !options->redraw || !(options->only || options->peers || options->quick) ||
           FAIL(error, THRONG_INVALID, "--redraw runs nothing, and goes only with --out");
}

static void print_help(void)
{
    puts("Usage: throng-bench suite [FLAG...]\n\n"
         "Makes the standard runs, prints their figures and bars as Markdown, and "
         "writes\n" RESULTS_FILE " and three plots. If the directory has a " PAGES_FILE
         ", the figures also\ngo into the pages that it lists.\n\nFlags:");
    flags_print(stdout, fields, &defaults);
}

static void print_list(void)
{
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        if (!i || strcmp(run->part, plan_run(i - 1)->part) != 0)
            printf("%s%-9s", i ? "\n" : "", run->part);
        printf(" %s", run->name);
    }
    putchar('\n');
}

/* The runs ------------------------------------------------------------------------------------ */

static json_t *open_results(const struct suite_options *options, struct throng_error *error)
{
    char *path = host_format("%s/" RESULTS_FILE, options->out_dir);
    json_t *results = results_create(hardware_describe(), options->quick);
    if (options->redraw || (options->only && access(path, F_OK) == 0)) {
        json_t *fresh = results;
        results = results_load(path, error);
        if (results && !options->redraw && !results_can_merge(results, fresh, error)) {
            json_decref(results);
            results = NULL;
        }
        json_decref(fresh);
    }
    free(path);
    return results;
}

/* It publishes after each, so that a stop loses only the run that it cuts short. */
static bool make_runs(const struct suite_options *options, struct sitting *sitting,
                      struct throng_error *error)
{
    if ((mkdir(options->out_dir, 0777) != 0 && errno != EEXIST) ||
        access(options->out_dir, W_OK | X_OK) != 0)
        return FAIL(error, THRONG_IO, "cannot write in %s: %s", options->out_dir, strerror(errno));
    if (options->quick && publish_has_pages(options->out_dir))
        return FAIL(error, THRONG_CONFLICT,
                    "--quick's figures mean nothing, and %s has a " PAGES_FILE
                    ": give --out another directory",
                    options->out_dir);
    if (!publish_check(options->out_dir, sitting->results, error))
        return false;
    signals_catch();
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++)
        sitting->total += is_wanted(options, run);
    for (size_t i = 0; (run = plan_run(i)); i++)
        if (is_wanted(options, run) && !(conduct_run(sitting, run, error) &&
                                         publish(options->out_dir, sitting->results, error)))
            return false;
    return true;
}

bool suite_run(const struct suite_options *options, struct throng_error *error)
{
    if (options->help || options->list) {
        (options->help ? print_help : print_list)();
        return true;
    }
    char started[sizeof "2000-01-01T00:00:00Z"];
    strftime(started, sizeof started, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    struct sitting sitting = {open_results(options, error), started, .quick = options->quick};
    if (!sitting.results)
        return false;
    bool good = options->redraw ? publish(options->out_dir, sitting.results, error)
                                : make_runs(options, &sitting, error);
    if (good) {
        fprintf(stderr, "The results and the plots are in %s%s.\n\n", options->out_dir,
                publish_has_pages(options->out_dir) ? ", and its pages are rewritten" : "");
        blocks_print(stdout, sitting.results);
    }
    json_decref(sitting.results);
    return good && (!sitting.failures ||
                    FAIL(error, THRONG_IO, "%zu of the tries failed", sitting.failures));
}

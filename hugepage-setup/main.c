/* throng-setup: reads the facts, makes a plan of them, and does or undoes its steps. */
#include <unistd.h>

#include "control/daemon/keys.h"
#include "control/daemon/mapping.h"
#include "control/daemon/streams.h"
#include "hugepage-setup/change.h"
#include "hugepage-setup/help.h"
#include "hugepage-setup/report.h"

enum {
    NIC_PATIENCE_MS = 30000,
    NIC_POLL_MS = 100,
};

struct run {
    struct request request;
    struct journal journal;
    struct host host;
    struct document document;
    struct settings settings;
    json_t *report;
};

/* Without its key and schema, which may not be there yet, and are not for every user to read. */
static bool read_config(struct run *run, struct throng_error *error)
{
    struct document *document = &run->document;
    run->settings = settings_defaults();
    if (!document_load(document, tree_path(CONFIG_PATH), error) ||
        !mapping_check_version(document, error) ||
        !mapping_read(document, document->root, "a config file", setting_fields, &run->settings,
                      error)) {
        keys_hide(error->message);
        return false;
    }
    const char *key = run->settings.key_path;
    if (key && same(key, tree_path(KEY_PATH)))
        run->settings.key_path = KEY_PATH;
    return true;
}

/* udev may still be loading its driver, and naming it. */
static void await_interface(const struct journal *journal)
{
    const char *path = format("/sys/class/net/%s", journal->name);
    const char *driver = format(PCI_DEVICES "/%s/driver", journal->pci);
    if (tree_is_copy() || (*journal->pci && !*journal->driver))
        return;
    for (int ms = 0; ms < NIC_PATIENCE_MS && !tree_has(*journal->pci ? driver : path);
         ms += NIC_POLL_MS)
        usleep(NIC_POLL_MS * US_PER_MS);
}

static bool read_facts(struct run *run, struct throng_error *error)
{
    struct request *request = &run->request;
    bool changes = request->verb == VERB_APPLY || request->verb == VERB_REVERT;
    if (request->root && !tree_set_root(request->root, error))
        return false;
    if (changes && !tree_is_copy() && geteuid() != 0)
        return FAIL(error, THRONG_IO, "%s changes the host: run it as root",
                    verbs[request->verb].name);
    if ((changes && !journal_lock(error)) ||
        !journal_load(&run->journal, tree_line("/proc/sys/kernel/random/boot_id"), error))
        return false;
    if (request->boot && run->journal.stands)
        await_interface(&run->journal);
    if (!host_read(&run->host, error))
        return false;
    if (request->verb == VERB_REVERT || (request->boot && !run->journal.stands))
        return true;
    if (!request_recall(request, run->journal.flags, error))
        return FAIL_WITHIN(error, "%s", JOURNAL_PATH);
    return !run->host.config || read_config(run, error);
}

static enum result conclude(struct run *run, const char *summary)
{
    json_object_set_new(run->report, "summary", json_string(summary));
    return RESULT_OK;
}

static enum result follow_plan(struct run *run)
{
    const struct request *request = &run->request;
    struct plan plan = {&run->host, request, &run->journal,
                        .file = run->host.config ? &run->settings : NULL};
    enum result result = plan_make(&plan);
    if (request->verb == VERB_CHECK)
        report_host(run->report, &plan);
    report_plan(run->report, &plan);
    if (result != RESULT_OK || request->verb == VERB_CHECK)
        return result;

    if (request->verb == VERB_APPLY && plan.link)
        result = change_apply(&plan, &run->journal, run->report);
    for (size_t i = 0; request->verb == VERB_PLAN && i < plan.steps.count; i++)
        report_step(run->report, &plan.steps.items[i], false, "planned");
    if (result == RESULT_OK && !plan.steps.count)
        return conclude(run, "There is nothing to do.");
    if (result == RESULT_OK && request->verb == VERB_APPLY && !request->boot &&
        !run->host.daemon_runs)
        return conclude(run, "The host is ready. Run 'systemctl enable --now throng'.");
    return result;
}

static enum result obey(struct run *run)
{
    const struct request *request = &run->request;
    struct throng_error error;
    if (!read_facts(run, &error)) {
        report_error(run->report, error.message);
        return RESULT_FAILED;
    }
    if ((request->verb == VERB_REVERT || request->boot) && !run->journal.exists)
        return conclude(run, "Nothing has been applied.");
    if (request->boot && !run->journal.stands)
        return conclude(
            run, "An apply or a revert was cut short, so nothing is redone. Run one of them.");
    if (request->verb == VERB_REVERT)
        return change_revert(&run->host, &run->journal, request->keep_config, run->report);
    bool is_whole = request->nic && request->addresses[0].address.family;
    if (request->verb != VERB_CHECK && !request->boot && !run->host.config && !is_whole) {
        report_error(run->report, "without " CONFIG_PATH ", --nic and --address are needed");
        return RESULT_USAGE;
    }
    return follow_plan(run);
}

int main(int argc, char **argv)
{
    static struct run run;
    struct throng_error error;
    if (argc == 4 && same(argv[1], "--complete")) {
        help_complete(argv[2], argv[3]);
        return RESULT_OK;
    }
    streams_guard();
    umask(022);
    run.report = json_object();
    enum result result = RESULT_OK;
    if (!request_parse(&run.request, argv + 1, &error)) {
        report_error(run.report, error.message);
        report_print(run.report, result = RESULT_USAGE, run.request.json);
    } else if (run.request.help) {
        help_print();
    } else if (run.request.version) {
        puts("throng-setup " THRONG_VERSION);
    } else {
        result = obey(&run);
        report_print(run.report, result, run.request.json);
    }
    return fflush(stdout) == 0 || result != RESULT_OK ? (int)result : RESULT_FAILED;
}

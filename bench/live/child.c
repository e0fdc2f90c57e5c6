#include "bench/live/child.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/host.h"

enum {
    REAP_POLL_US = 2000
};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t caught;

static void note_signal(int number)
{
    caught = number;
}

static void handle_signals(void (*handler)(int))
{
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaction(ending_signals[i], &(struct sigaction){.sa_handler = handler}, NULL);
}

void signals_catch(void)
{
    handle_signals(note_signal);
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, no child could be waited for */
}

bool signals_are_quiet(struct throng_error *error)
{
    return !caught || FAIL(error, THRONG_IO, "stopped by SIG%s", sigabbrev_np(caught));
}

bool child_start(struct child *child, const char *name, int (*function)(void *context),
                 void *context, struct throng_error *error)
{
    fflush(NULL);
    pid_t parent = getpid(), pid = fork();
    if (pid < 0)
        return FAIL(error, THRONG_IO, "cannot start %s: %s", name, strerror(errno));
    if (pid > 0) {
        *child = (struct child){.name = name, .pid = pid};
        return true;
    }
    setpgid(0, 0);
    handle_signals(SIG_DFL);
    signal(SIGTTOU, SIG_IGN);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
    exit(function(context));
}

bool child_is_running(struct child *child)
{
    if (child->pid && waitpid(child->pid, &child->status, WNOHANG) == child->pid)
        child->pid = 0;
    return child->pid;
}

bool child_finish(struct child *child, uint64_t patience_us, struct throng_error *error)
{
    uint64_t deadline_us = host_now_us() + patience_us;
    bool hung = false;
    while (child_is_running(child)) {
        hung = host_now_us() >= deadline_us;
        if (hung)
            kill(child->pid, SIGKILL);
        host_sleep_us(REAP_POLL_US);
    }
    if (hung)
        return FAIL(error, THRONG_IO, "%s did not stop, and was killed", child->name);
    return child->status == 0 || child_explain(child, error);
}

void child_kill(struct child *child)
{
    if (!child->pid)
        return;
    kill(child->pid, SIGKILL);
    while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
}

bool child_explain(const struct child *child, struct throng_error *error)
{
    if (WIFSIGNALED(child->status))
        return FAIL(error, THRONG_IO, "%s was ended by signal %d (%s)", child->name,
                    WTERMSIG(child->status), strsignal(WTERMSIG(child->status)));
    return FAIL(error, THRONG_IO, "%s exited with status %d", child->name,
                WEXITSTATUS(child->status));
}

bool child_quote(const struct child *child, const struct throng_error *own,
                 struct throng_error *error)
{
    return own->status == THRONG_OK
               ? child_explain(child, error)
               : FAIL(error, own->status, "%s failed: %s", child->name, own->message);
}

void child_show_log(int fd)
{
    char text[BUFSIZ];
    for (ssize_t at = 0, size; (size = pread(fd, text, sizeof text, at)) > 0; at += size)
        fwrite(text, 1, (size_t)size, stderr);
}

uint64_t child_cpu_ns(const struct child *child)
{
    clockid_t clock;
    return child->pid && clock_getcpuclockid(child->pid, &clock) == 0 ? host_clock_ns(clock) : 0;
}

/* One of the files that /proc has for it, or NULL. */
static FILE *open_proc(const struct child *child, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/%s", child->pid, name);
    return fopen(path, "re");
}

uint64_t child_main_cpu_ns(const struct child *child)
{
    char text[BUFSIZ];
    FILE *file = open_proc(child, "schedstat");
    if (!file)
        return 0;
    uint64_t ns = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    fclose(file);
    return ns;
}

uint64_t child_resident_bytes(const struct child *child)
{
    char text[BUFSIZ];
    FILE *file = open_proc(child, "status");
    if (!file)
        return 0;
    uint64_t kib = 0;
    while (fgets(text, sizeof text, file))
        if (strstr(text, "RssAnon:") == text || strstr(text, "RssShmem:") == text ||
            strstr(text, "VmSwap:") == text)
            kib += strtoull(strchr(text, ':') + 1, NULL, 10);
    fclose(file);
    return kib << 10;
}

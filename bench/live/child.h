/* Child processes that cannot outlive their parent, and the signals that end a run. */
#pragma once

#include <sys/types.h>

#include "protocol/base/common.h"
#include "protocol/base/error.h"

struct child {
    const char *name;
    pid_t pid; /* 0 before it starts, and once it has been reaped */
    int status;
};

/* From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT are only noted, for signals_are_quiet(). */
void signals_catch(void);
bool signals_are_quiet(struct throng_error *error);

/*
 * Forks a process that runs `function` and exits with its result. It has a process group of its
 * own, so that Ctrl-C reaches only the parent, which then ends its children in order.
 */
bool child_start(struct child *child, const char *name, int (*function)(void *context),
                 void *context, struct throng_error *error);

bool child_is_running(struct child *child);

/* Waits for it to end, and kills it after `patience_us`. False unless it exited with 0. */
bool child_finish(struct child *child, uint64_t patience_us, struct throng_error *error);

/* Ends it with SIGKILL, if it is running, and waits for that. Its status is not kept. */
void child_kill(struct child *child);

/* Says how it ended, and returns false. */
bool child_explain(const struct child *child, struct throng_error *error);

/* The same in its own words, which say more, if it left any. */
bool child_quote(const struct child *child, const struct throng_error *own,
                 struct throng_error *error);

/* Copies a file that one has written to standard error. */
void child_show_log(int fd);

/* Of all of its threads. 0 if it is not running. */
uint64_t child_cpu_ns(const struct child *child);

/* Of its first thread alone, which in throngd is the control thread. */
uint64_t child_main_cpu_ns(const struct child *child);

/*
 * Without its code, which the kernel drops and reads back at will, and with what is in swap, where
 * a leak goes first. 0 if it is not running.
 */
uint64_t child_resident_bytes(const struct child *child);

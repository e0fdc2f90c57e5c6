/* Callbacks that write what they are told into a log, and check what they can. */
#pragma once

#include <throng/client.h>

struct throng_client_options log_options(void);

/* Runs within each callback, if set. */
extern void (*in_callback)(void);

/* The replica that the last callback with one was for. */
extern struct throng_replica *subject;

/* The path of the class that `class_needed` says no to, and that class once it has. */
extern const char *slow_path;
extern const struct throng_class *slow_class;

/* Returns the callbacks since the last call, such as "spawn 2; update 3 health name; ". */
const char *events(void);
void expect_events(const char *expected);

/* How the log shows an argument of bytes. */
unsigned checksum(const void *data, size_t size);

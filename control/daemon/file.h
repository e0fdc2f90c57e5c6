/* Reading a file that an operator named. */
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/base/error.h"
#include "protocol/base/text.h"

/* Fails with "cannot VERB PATH", and why by errno. A denial says who asked, and whose it is. */
bool file_fail_to(const char *verb, const char *path, struct throng_error *error);

/* Appends all of it to `contents`, which the caller frees also after a failure. A pipe will do. */
bool file_read(const char *path, size_t most_bytes, struct buffer *contents,
               struct throng_error *error);

/* For a file that is read again: a pipe has given what it had, or waits for a writer. */
bool file_check_regular(const char *path, struct throng_error *error);

/* What the tests of the file readers share. */
#pragma once

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/base/common.h"
#include "protocol/base/error.h"
#include "tests/criterion.h"

/* The path of a file with these contents. It goes with the test's process. */
static inline const char *file_of_bytes(const void *data, size_t size)
{
    static char paths[4][32];
    static unsigned count;
    char *path = paths[count++ % COUNT_OF(paths)];
    int fd = memfd_create("test", MFD_CLOEXEC);
    cr_assert_eq(fchmod(fd, S_IRUSR | S_IWUSR), 0);
    cr_assert_eq(write(fd, data, size), (ssize_t)size);
    snprintf(path, sizeof *paths, "/proc/self/fd/%d", fd);
    return path;
}

static inline const char *file_of(const char *text)
{
    return file_of_bytes(text, strlen(text));
}

/* A file of `head`, and then of each number below `count` between `before` and `after`. */
static inline const char *file_repeating(const char *head, const char *before, const char *after,
                                         unsigned count)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs(head, out);
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "%s%u%s", before, i, after);
    fclose(out);
    const char *path = file_of_bytes(text, size);
    free(text);
    return path;
}

static inline void expect_message(const struct throng_error *error, const char *part)
{
    cr_expect(strstr(error->message, part), "'%s' lacks '%s'", error->message, part);
}

#include "tests/unit/hooks.h"

#include <stdio.h>

#include "tests/criterion.h"

enum {
    OFFSET_BYTES = 16 /* so that libc cannot free a block of this heap, nor the reverse */
};

static long blocks, allocations, failing_allocation = -1;
static _Thread_local bool libc_forbidden;
static char lines[1024];

#ifdef __clang__
#pragma clang diagnostic ignored "-Wreserved-identifier" /* the linker chose these names */
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRAP(type, name, parameters, arguments)               \
    type __real_##name parameters;                            \
    type __wrap_##name parameters;                            \
    type __wrap_##name parameters                             \
    {                                                         \
        if (libc_forbidden)                                   \
            cr_assert_fail("the library called " #name "()"); \
        return __real_##name arguments;                       \
    }
WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
// NOLINTEND(bugprone-macro-parentheses)

static void *resize(void *user, void *block, size_t size)
{
    if (user != &blocks || !(block || size))
        cr_assert_fail("the allocator's contract is broken");
    char *whole = block ? (char *)block - OFFSET_BYTES : NULL;
    if (!size) {
        blocks--;
        free(whole);
        return NULL;
    }
    if (allocations++ == failing_allocation)
        return NULL;
    blocks += !block;
    return (char *)__real_realloc(whole, OFFSET_BYTES + size) + OFFSET_BYTES;
}

const struct throng_allocator heap_allocator = {resize, &blocks};

long heap_blocks(void)
{
    return blocks;
}

void fail_allocation(long nth)
{
    failing_allocation = nth < 0 ? -1 : allocations + nth;
}

bool stop_failing(void)
{
    bool failed = failing_allocation >= 0 && allocations > failing_allocation;
    failing_allocation = -1;
    return failed;
}

void heap_forbid_libc(bool forbidden)
{
    libc_forbidden = forbidden;
}

static void write_line(void *user, enum throng_log_level level, const char *line)
{
    static const char *const levels[] = {"ERROR", "WARNING", "INFO"};
    size_t used = strlen(user);
    snprintf((char *)user + used, sizeof lines - used, "%s %s; ", levels[level], line);
}

const struct throng_logger test_logger = {write_line, lines};

const char *logged_lines(void)
{
    static char taken[sizeof lines];
    memcpy(taken, lines, sizeof taken);
    lines[0] = '\0';
    return taken;
}

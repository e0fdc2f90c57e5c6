/*
 * Criterion, with assertions that are quick to compile and to lint. They take and print the same.
 * Its own spell out the making of the report at each use, which is most of the tests' code.
 */
#pragma once

#include <criterion/criterion.h>

/* Frees `usual`. The format begins with a filler, since the compiler warns of an empty one. */
__attribute__((format(printf, 4, 5))) void
report_failed_assertion(const char *file, unsigned line, char *usual, const char *format, ...);

#undef cr_assert_impl
#define cr_assert_impl(fail, condition, unused, kind, details, ...)                                \
    ((condition) ? cri_asserts_passed_incr()                                                       \
                 : (report_failed_assertion(__FILE__, __LINE__,                                    \
                                            cr_translate_assert_msg(kind, "" CR_IDENTITY details), \
                                            "x" __VA_ARGS__),                                      \
                    fail()))

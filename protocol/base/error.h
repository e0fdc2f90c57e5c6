/*
 * The error convention: a function that can fail returns false or NULL, and fills in the
 * `struct throng_error` that it was given. That pointer may be NULL.
 */
#pragma once

#include <throng/types.h>

__attribute__((format(printf, 3, 4))) void
error_set(struct throng_error *error, enum throng_status status, const char *format, ...);

/* Puts "<context>: " before the message. */
__attribute__((format(printf, 2, 3))) void error_prefix(struct throng_error *error,
                                                        const char *format, ...);

/* The same two as expressions that are false: `return FAIL(error, THRONG_INVALID, "...");` */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_WITHIN(...) (error_prefix(__VA_ARGS__), false)

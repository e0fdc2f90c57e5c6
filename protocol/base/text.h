/* Checks on text that came from outside. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Some editors begin a file with it. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Well-formed UTF-8 (RFC 3629) without a NUL. */
bool text_is_utf8(const char *text, size_t size);

/* UTF-8 without control characters, those that set the direction of text included. */
bool text_is_printable(const char *text);

/* Replaces each byte of a control character, or of a broken sequence, with '?'. */
void text_make_printable(char *text);

enum {
    TEXT_ESCAPE_BYTES = 4
};

/* Copies what fits in `room`, with \xNN for each of those bytes, and for a backslash. */
void text_escape(const char *text, char *out, size_t room);

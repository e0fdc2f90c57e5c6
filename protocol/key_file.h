/* The text of a key file, for tokens or for feeds: one key or two in hex, one a line. */
#pragma once

#include "protocol/base/error.h"
#include "protocol/netcode/token.h"

enum {
    KEY_DIGITS = 2 * KEY_BYTES,
    MAX_KEY_FILE_BYTES = 4096,
};

/* Sets the realm's keys, which a failure may leave half written. No message quotes the text. */
bool key_file_parse(const char *text, size_t size, struct realm *realm, struct throng_error *error);

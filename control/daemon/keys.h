/* Key files, and what may be said of a key. No message or result here holds one. */
#pragma once

#include <jansson.h>

#include "protocol/base/error.h"
#include "protocol/key_file.h"

enum {
    FINGERPRINT_BYTES = 17, /* as text, with its end */
};

/* Replaces the realm's keys with the one or two of a key file. A failure changes nothing. */
bool keys_read(const char *path, struct realm *realm, struct throng_error *error);

/* The same for a file that the daemon is to trust, which must be closed to other users. */
bool keys_read_private(const char *path, struct realm *realm, struct throng_error *error);

/* The same for feed_key_file, which must also have no key of `tokens`. */
bool keys_read_for_feeds(const char *path, const struct realm *tokens, struct realm *keys,
                         struct throng_error *error);

/* For a message that quotes a file: blots out what may be a misplaced key, or a URL's password. */
void keys_hide(char *message);

/* A hash that tells keys apart. Returns `text`. */
const char *key_fingerprint(const uint8_t key[KEY_BYTES], char text[FINGERPRINT_BYTES]);

/* A list with the fingerprint and the role of each. */
json_t *keys_describe(const struct realm *realm);

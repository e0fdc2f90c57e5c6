#include "protocol/key_file.h"

#include <sodium.h>

#include "protocol/base/text.h"

/* A line is a key, or blank. */
static bool parse_line(const char *line, size_t size, uint8_t key[KEY_BYTES], size_t *key_size)
{
    return sodium_hex2bin(key, KEY_BYTES, line, size, " \t\r", key_size, NULL) == 0 &&
           (*key_size == KEY_BYTES || *key_size == 0);
}

bool key_file_parse(const char *text, size_t size, struct realm *realm, struct throng_error *error)
{
    uint8_t spare[KEY_BYTES];
    uint8_t *keys[] = {realm->key, realm->second_key, spare};
    unsigned count = 0;
    size_t at = size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    if (memchr(text, '\0', size))
        return FAIL(error, THRONG_INVALID,
                    "it is binary or UTF-16: save it as %d hex digits in ASCII", KEY_DIGITS);
    for (unsigned line = 1; at < size && count < COUNT_OF(keys); line++) {
        const char *end = memchr(text + at, '\n', size - at) ?: text + size;
        size_t line_size = (size_t)(end - text) - at, key_size;
        if (!parse_line(text + at, line_size, keys[count], &key_size))
            return FAIL(error, THRONG_INVALID, "line %u is not a key of %d hex digits", line,
                        KEY_DIGITS);
        count += key_size != 0;
        at += line_size + 1;
    }
    sodium_memzero(spare, sizeof spare);
    realm->has_second_key = count == 2;
    return count == 1 || count == 2 ||
           FAIL(error, THRONG_INVALID, "it must hold one or two keys of %d hex digits, one a line",
                KEY_DIGITS);
}

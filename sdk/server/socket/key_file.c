/* Reading a key file. No message quotes its path, which may be the key by mistake. */
#include "protocol/key_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <throng/key.h>
#include <unistd.h>

static_assert(THRONG_KEY_BYTES == KEY_BYTES, "the public header repeats it");

/* It reads on until the end, so a pipe will do. */
static bool read_text(int file, char text[MAX_KEY_FILE_BYTES + 1], size_t *size,
                      struct throng_error *error)
{
    for (ssize_t got; (got = read(file, text + *size, MAX_KEY_FILE_BYTES + 1 - *size));) {
        if (got < 0 && errno != EINTR)
            return FAIL(error, THRONG_IO, "%s", strerror(errno));
        *size += got > 0 ? (size_t)got : 0;
    }
    return *size <= MAX_KEY_FILE_BYTES ||
           FAIL(error, THRONG_INVALID, "it must have at most %d bytes", MAX_KEY_FILE_BYTES);
}

static bool read_keys(const char *path, struct realm *keys, struct throng_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FAIL(error, THRONG_IO, "%s", strerror(errno));
    char text[MAX_KEY_FILE_BYTES + 1];
    size_t size = 0;
    bool good = read_text(file, text, &size, error) && key_file_parse(text, size, keys, error);
    close(file);
    sodium_memzero(text, sizeof text);
    return good;
}

enum throng_status throng_key_read(const char *path, uint8_t key[THRONG_KEY_BYTES],
                                   struct throng_error *error)
{
    if (!path || !key)
        return error_missing(error, "a path, and room for the key");
    struct throng_error spare;
    struct realm keys;
    error = error ?: &spare;
    bool good = read_keys(path, &keys, error) || FAIL_WITHIN(error, "cannot read the key file");
    if (good)
        memcpy(key, keys.key, KEY_BYTES);
    sodium_memzero(&keys, sizeof keys);
    return good ? THRONG_OK : error->status;
}

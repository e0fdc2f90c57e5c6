/* Reading the key of a TCP feed. */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <throng/server.h>
#include <unistd.h>

#include "protocol/base/error.h"

/* No message quotes the path, which may be the key by mistake. */
enum throng_status throng_server_read_key(const char *path, uint8_t key[THRONG_FEED_KEY_BYTES],
                                          struct throng_error *error)
{
    if (!path || !key)
        return error_missing(error, "a path, and room for the key");
    int file = open(path, O_RDONLY | O_CLOEXEC);
    char text[2 * THRONG_FEED_KEY_BYTES + 1] = {0};
    ssize_t size = file < 0 ? -1 : read(file, text, sizeof text);
    int cause = errno;
    if (file >= 0)
        close(file);
    size_t key_size = 0;
    bool is_key = size > 0 &&
                  sodium_hex2bin(key, THRONG_FEED_KEY_BYTES, text, (size_t)size, " \r\n", &key_size,
                                 NULL) == 0 &&
                  key_size == THRONG_FEED_KEY_BYTES;
    sodium_memzero(text, sizeof text);
    if (size < 0) {
        error_set(error, THRONG_IO, "cannot read the feed's key file: %s", strerror(cause));
        return THRONG_IO;
    }
    if (!is_key)
        error_set(error, THRONG_INVALID, "the feed's key file does not begin with %d hex digits",
                  2 * THRONG_FEED_KEY_BYTES);
    return is_key ? THRONG_OK : THRONG_INVALID;
}

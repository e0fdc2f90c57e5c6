#include "control/cli/token_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control/daemon/file.h"

static const mode_t owner_only = 0600;

bool token_file_write(const char *path, const uint8_t token[THRONG_TOKEN_BYTES],
                      struct throng_error *error)
{
    struct stat file;
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, owner_only);
    bool written = fd >= 0 && fstat(fd, &file) == 0 &&
                   (!S_ISREG(file.st_mode) || fchmod(fd, owner_only) == 0) &&
                   write(fd, token, THRONG_TOKEN_BYTES) == THRONG_TOKEN_BYTES;
    if (!written)
        file_fail_to("write", path, error);
    if (fd >= 0)
        close(fd);
    return written;
}

bool token_file_read(const char *path, uint8_t token[THRONG_TOKEN_BYTES],
                     struct throng_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return file_fail_to("read", path, error);
    bool whole = fread(token, THRONG_TOKEN_BYTES, 1, file) == 1 && fgetc(file) == EOF;
    if (ferror(file))
        whole = file_fail_to("read", path, error);
    else if (!whole)
        error_set(error, THRONG_INVALID, "%s is not a connect token, which has exactly %d bytes",
                  path, THRONG_TOKEN_BYTES);
    fclose(file);
    return whole;
}

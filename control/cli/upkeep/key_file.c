#include "control/cli/upkeep/key_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control/daemon/file.h"

static const mode_t owner_only = 0600;

static int open_new(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, owner_only);
}

static bool write_key(int fd, const uint8_t key[KEY_BYTES])
{
    char line[KEY_DIGITS + 1];
    sodium_bin2hex(line, sizeof line, key, KEY_BYTES);
    line[KEY_DIGITS] = '\n';
    errno = ENOSPC; /* a short write sets none */
    bool written = write(fd, line, sizeof line) == sizeof line;
    sodium_memzero(line, sizeof line);
    return written;
}

static bool write_keys(int fd, const struct realm *realm)
{
    return write_key(fd, realm->key) &&
           (!realm->has_second_key || write_key(fd, realm->second_key)) && fsync(fd) == 0;
}

bool key_file_create(const char *path, const struct realm *realm, struct throng_error *error)
{
    int fd = open_new(path);
    if (fd < 0 && errno == EEXIST)
        return FAIL(error, THRONG_CONFLICT, "%s is there already, and is left as it is", path);
    if (fd < 0)
        return file_fail_to("write", path, error);
    bool written = (fchmod(fd, owner_only) == 0 && write_keys(fd, realm)) ||
                   file_fail_to("write", path, error);
    close(fd);
    if (!written)
        unlink(path);
    return written;
}

bool key_draft_begin(struct key_draft *draft, const char *path, struct throng_error *error)
{
    struct stat file;
    if (!realpath(path, draft->path) || stat(draft->path, &file) != 0)
        return file_fail_to("find", path, error);
    if (!S_ISREG(file.st_mode))
        return FAIL(error, THRONG_INVALID, "%s is not a regular file", path);
    snprintf(draft->draft_path, sizeof draft->draft_path, "%s.new", draft->path);
    draft->fd = open_new(draft->draft_path);
    if (draft->fd < 0 && errno == EEXIST)
        return FAIL(error, THRONG_CONFLICT,
                    "%s is in the way: move it, unless somebody is changing the key right now",
                    draft->draft_path);
    if (draft->fd < 0)
        return file_fail_to("write", draft->draft_path, error);
    if (fchown(draft->fd, file.st_uid, file.st_gid) == 0 &&
        fchmod(draft->fd, file.st_mode & ACCESSPERMS) == 0)
        return true;
    file_fail_to("keep the owner and mode of", path, error);
    key_draft_discard(draft);
    return false;
}

/* Or a crash could bring back the old file, after the backend has been given the new key. */
static void sync_directory(char *path)
{
    int fd = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    fsync(fd);
    close(fd);
}

bool key_draft_commit(struct key_draft *draft, const struct realm *realm,
                      struct throng_error *error)
{
    if (!write_keys(draft->fd, realm) || rename(draft->draft_path, draft->path) != 0) {
        file_fail_to("replace", draft->path, error);
        key_draft_discard(draft);
        return false;
    }
    close(draft->fd);
    sync_directory(draft->draft_path);
    return true;
}

void key_draft_discard(struct key_draft *draft)
{
    unlink(draft->draft_path);
    close(draft->fd);
}

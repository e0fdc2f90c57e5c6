#include "control/daemon/file.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_BYTES = 65536,
    ENTRY_BYTES = 4096, /* of a user or a group, with its members */
    NAME_BYTES = 33,
};

static const char *user_name(uid_t id, char name[NAME_BYTES])
{
    char room[ENTRY_BYTES];
    struct passwd entry, *found = NULL;
    getpwuid_r(id, &entry, room, sizeof room, &found);
    if (found)
        snprintf(name, NAME_BYTES, "%s", found->pw_name);
    else
        snprintf(name, NAME_BYTES, "%u", id);
    return name;
}

static const char *group_name(gid_t id, char name[NAME_BYTES])
{
    char room[ENTRY_BYTES];
    struct group entry, *found = NULL;
    getgrgid_r(id, &entry, room, sizeof room, &found);
    if (found)
        snprintf(name, NAME_BYTES, "%s", found->gr_name);
    else
        snprintf(name, NAME_BYTES, "%u", id);
    return name;
}

/* What is in the way is the file, or else the nearest directory above it that can be looked at. */
bool file_fail_to(const char *verb, const char *path, struct throng_error *error)
{
    int cause = errno;
    char copy[PATH_MAX], *nearest = copy, user[NAME_BYTES], owner[NAME_BYTES], group[NAME_BYTES];
    struct stat status;
    bool is_known = false;
    snprintf(copy, sizeof copy, "%s", path);
    while (cause == EACCES && !(is_known = stat(nearest, &status) == 0) && strlen(nearest) > 1)
        nearest = dirname(nearest);
    if (!is_known)
        return FAIL(error, THRONG_IO, "cannot %s %s: %s", verb, path, strerror(cause));
    return FAIL(error, THRONG_IO,
                "cannot %s %s: %s to user %s; %s has owner %s, group %s and mode %o", verb, path,
                strerror(cause), user_name(geteuid(), user),
                strcmp(nearest, path) == 0 ? "it" : nearest, user_name(status.st_uid, owner),
                group_name(status.st_gid, group), status.st_mode & ACCESSPERMS);
}

static bool read_all(int fd, const char *path, size_t most_bytes, struct buffer *contents,
                     struct throng_error *error)
{
    while (contents->size <= most_bytes) {
        uint8_t *at = buffer_reserve(contents, READ_BYTES);
        if (!at)
            return FAIL(error, THRONG_NO_MEMORY, "out of memory");
        ssize_t size = read(fd, at, READ_BYTES);
        if (size < 0)
            return file_fail_to("read", path, error);
        if (size == 0)
            return true;
        buffer_advance(contents, at + size);
    }
    return FAIL(error, THRONG_LIMIT, "%s is over the limit of %zu bytes", path, most_bytes);
}

bool file_read(const char *path, size_t most_bytes, struct buffer *contents,
               struct throng_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return file_fail_to("read", path, error);
    bool done = read_all(fd, path, most_bytes, contents, error);
    close(fd);
    return done;
}

/* One that is missing is left for the reader to complain of. */
bool file_check_regular(const char *path, struct throng_error *error)
{
    struct stat status;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode) ||
           FAIL(error, THRONG_INVALID, "%s is not a regular file, so it cannot be read again",
                path);
}

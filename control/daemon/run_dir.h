/* The directory of one running daemon, and the sockets in it. */
#pragma once

#include <sys/un.h>

#include "protocol/base/common.h"
#include "protocol/base/error.h"

/* All zero is one that is not claimed. */
struct run_dir {
    const char *path; /* borrowed */
    int fd;           /* holds the lock, which goes with the process however that ends */
    bool made;
    uint32_t socket_count;
    struct {
        int fd;
        struct sockaddr_un address;
    } sockets[2];
};

/* Makes the directory if it is missing. Fails if another daemon has it. */
bool run_dir_claim(struct run_dir *dir, const char *path, struct throng_error *error);

/*
 * Listens at `name`, in place of a socket that a dead daemon left, for this user and group only.
 * The descriptor does not block, and stays the directory's.
 */
bool run_dir_listen(struct run_dir *dir, const char *name, int *fd, struct throng_error *error);

/* Closes and removes the sockets, and the directory too if it was made here. */
void run_dir_release(struct run_dir *dir);

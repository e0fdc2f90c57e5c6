/* The wire over the kernel: a UDP socket for each client, so that each has its own address. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/host.h"
#include "bench/swarm/wire.h"

enum {
    SPARE_FILES = 64
};

struct socket_wire {
    struct wire wire;
    struct address appliance;
    int epoll;
    int *sockets; /* by client */
    uint32_t count;
    uint8_t buffers[WIRE_BURST][MAX_DATAGRAM_BYTES];
};

static size_t socket_receive(struct wire *wire, struct arrival arrivals[WIRE_BURST])
{
    struct socket_wire *sockets = CONTAINER_OF(wire, struct socket_wire, wire);
    struct epoll_event events[WIRE_BURST];
    size_t count = 0;
    for (int i = 0, ready = epoll_wait(sockets->epoll, events, WIRE_BURST, 0); i < ready; i++) {
        uint32_t client = events[i].data.u32;
        ssize_t size = recv(sockets->sockets[client], sockets->buffers[i], MAX_DATAGRAM_BYTES, 0);
        if (size > 0)
            arrivals[count++] = (struct arrival){client, sockets->buffers[i], (size_t)size};
    }
    return count;
}

static bool socket_send(struct wire *wire, uint32_t client, const uint8_t *data, size_t size)
{
    struct socket_wire *sockets = CONTAINER_OF(wire, struct socket_wire, wire);
    return send(sockets->sockets[client], data, size, 0) >= 0;
}

static void socket_close(struct wire *wire)
{
    struct socket_wire *sockets = CONTAINER_OF(wire, struct socket_wire, wire);
    for (uint32_t client = 0; client < sockets->count; client++)
        close(sockets->sockets[client]);
    if (sockets->epoll >= 0)
        close(sockets->epoll);
    free(sockets->sockets);
    free(sockets);
}

static bool allow_files(uint32_t clients, struct throng_error *error)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    return (files.rlim_max >= clients + SPARE_FILES && setrlimit(RLIMIT_NOFILE, &files) == 0) ||
           FAIL(error, THRONG_LIMIT, "%u clients need a socket each, but `ulimit -Hn` is %llu",
                clients, (unsigned long long)files.rlim_max);
}

static bool connect_to(int fd, const struct address *appliance)
{
    struct sockaddr_storage to;
    socklen_t size = address_to_socket(appliance, &to);
    return connect(fd, (struct sockaddr *)&to, size) == 0;
}

/* If it fails, the client gets no answer, which the run then reports. */
static void socket_aim(struct wire *wire, uint32_t client, const struct address *appliance)
{
    connect_to(CONTAINER_OF(wire, struct socket_wire, wire)->sockets[client], appliance);
}

/* -1, with errno, if it fails. */
static int open_socket(const struct socket_wire *sockets, uint32_t client)
{
    int family = sockets->appliance.family == ADDRESS_IPV4 ? AF_INET : AF_INET6;
    int fd = socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct epoll_event event = {EPOLLIN, {.u32 = client}};
    if (fd < 0 || (connect_to(fd, &sockets->appliance) &&
                   epoll_ctl(sockets->epoll, EPOLL_CTL_ADD, fd, &event) == 0))
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static bool add_socket(struct socket_wire *sockets)
{
    int fd = open_socket(sockets, sockets->count);
    if (fd >= 0)
        sockets->sockets[sockets->count++] = fd;
    return fd >= 0;
}

/* With no port free, it keeps the one that it has. */
static void socket_rebind(struct wire *wire, uint32_t client)
{
    struct socket_wire *sockets = CONTAINER_OF(wire, struct socket_wire, wire);
    int fd = open_socket(sockets, client);
    if (fd < 0)
        return;
    close(sockets->sockets[client]);
    sockets->sockets[client] = fd;
}

struct wire *socket_wire_open(const struct wire_config *config, struct throng_error *error)
{
    if (!allow_files(config->clients, error))
        return NULL;
    struct socket_wire *sockets = host_allocate(1, sizeof *sockets);
    sockets->wire = (struct wire){socket_receive,          socket_send,      NULL, socket_close,
                                  .rebind = socket_rebind, .aim = socket_aim};
    sockets->appliance = config->appliance;
    sockets->sockets = host_allocate(config->clients, sizeof(int));
    sockets->epoll = epoll_create1(EPOLL_CLOEXEC);
    bool opened = sockets->epoll >= 0;
    while (opened && sockets->count < config->clients)
        opened = add_socket(sockets);
    if (opened)
        return &sockets->wire;
    error_set(error, THRONG_IO, "cannot open UDP socket %u of %u: %s", sockets->count,
              config->clients, errno == EAGAIN ? "no free port" : strerror(errno));
    socket_close(&sockets->wire);
    return NULL;
}

#include "bench/live/broker.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/host.h"
#include "control/admin/client.h"

#define PROGRAM "nats-server"
#define STRICT "max_payload: 16384\nwrite_deadline: '1s'\n"

enum {
    PATIENCE_S = 60,
    START_POLL_US = 10 * US_PER_MS,
    MOST_ANSWER_BYTES = 64 << 10,
};

/* Linux lets the server bind it too: both sockets ask for that, and this one never listens. */
static bool hold_port(struct broker_port *port)
{
    struct sockaddr_storage name;
    socklen_t size =
        address_to_socket(&(struct address){.ip = {127, 0, 0, 1}, .family = ADDRESS_IPV4}, &name);
    port->holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (setsockopt(port->holder, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int)) != 0 ||
        bind(port->holder, (struct sockaddr *)&name, size) != 0 ||
        getsockname(port->holder, (struct sockaddr *)&name, &size) != 0)
        return false;
    port->address = address_from_socket(&name);
    return true;
}

static int become_server(void *context)
{
    const struct broker *broker = context;
    dup2(broker->config, STDIN_FILENO);
    dup2(broker->log, STDOUT_FILENO);
    dup2(broker->log, STDERR_FILENO);
    char *words[] = {PROGRAM, "--config", "/proc/self/fd/0", NULL};
    execvp(PROGRAM, words);
    execv("/usr/sbin/" PROGRAM, words); /* Debian's place, which only root's PATH has */
    fprintf(stderr, "cannot run " PROGRAM ", on the PATH or in /usr/sbin: %s\n", strerror(errno));
    _exit(EXIT_FAILURE);
}

bool broker_restart(struct broker *broker, struct throng_error *error)
{
    uint64_t deadline_us = host_now_us() + PATIENCE_S * US_PER_S;
    if (!child_start(&broker->server, PROGRAM, become_server, broker, error))
        return false;
    for (struct broker_counts counts; !broker_read(broker, &counts, error);) {
        if (!signals_are_quiet(error) || !broker_is_well(broker, error) ||
            host_now_us() > deadline_us)
            return false;
        host_sleep_us(START_POLL_US);
    }
    return true;
}

bool broker_start(struct broker *broker, bool is_strict, struct throng_error *error)
{
    *broker = (struct broker){
        .clients.holder = -1,
        .monitor.holder = -1,
        .config = memfd_create("config", MFD_CLOEXEC),
        .log = memfd_create("log", MFD_CLOEXEC),
        .is_open = true,
    };
    if (broker->log < 0 || !hold_port(&broker->clients) || !hold_port(&broker->monitor) ||
        dprintf(broker->config, "listen: '127.0.0.1:%u'\nhttp: '127.0.0.1:%u'\n%s",
                broker->clients.address.port, broker->monitor.address.port,
                is_strict ? STRICT : "") < 0)
        return FAIL(error, THRONG_IO, "cannot prepare " PROGRAM ": %s", strerror(errno));
    return broker_restart(broker, error);
}

bool broker_is_well(struct broker *broker, struct throng_error *error)
{
    if (!broker->server.pid || child_is_running(&broker->server))
        return true;
    child_show_log(broker->log);
    return child_explain(&broker->server, error);
}

/* In HTTP/1.0 the answer is not cut into chunks, and it ends with the connection. */
static json_t *get_varz(const struct broker *broker)
{
    struct sockaddr_storage to;
    socklen_t size = address_to_socket(&broker->monitor.address, &to);
    struct timeval patience = {.tv_sec = PATIENCE_S};
    char answer[MOST_ANSWER_BYTES] = "";
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return NULL;
    if (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
        connect(fd, (struct sockaddr *)&to, size) == 0 &&
        dprintf(fd, "GET /varz HTTP/1.0\r\n\r\n") > 0)
        recv(fd, answer, sizeof answer - 1, MSG_WAITALL);
    close(fd);
    return json_loads(strstr(answer, "\r\n\r\n") ?: "", 0, NULL);
}

bool broker_read(const struct broker *broker, struct broker_counts *counts,
                 struct throng_error *error)
{
    json_t *varz = get_varz(broker);
    bool good = admin_read_u64(json_object_get(varz, "in_bytes"), &counts->bytes_in) &&
                admin_read_u64(json_object_get(varz, "out_bytes"), &counts->bytes_out) &&
                admin_read_u64(json_object_get(varz, "slow_consumers"), &counts->slow_consumers);
    json_decref(varz);
    return good || FAIL(error, THRONG_IO, PROGRAM " does not answer at /varz");
}

void broker_stop(struct broker *broker)
{
    if (!broker->is_open)
        return;
    child_kill(&broker->server);
    int files[] = {broker->clients.holder, broker->monitor.holder, broker->config, broker->log};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] >= 0)
            close(files[i]);
}

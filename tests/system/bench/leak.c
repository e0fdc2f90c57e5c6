/*
 * Preloaded into a soak, it plants what THRONG_LEAK names: memory that `throngd`, the `simulation`
 * or the `swarm` keeps taking, or an `mbuf` that throngd never gives back.
 */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "protocol/feed.h"

/* After ours, whose units of time it defines again as macros. */
#include <rte_ethdev.h>

enum {
    LEAK_BYTES = 12 << 20,
    ANSWER_PATIENCE_S = 60,
};

static volatile sig_atomic_t is_leaking;

static bool is_planted(const char *name)
{
    const char *planted = getenv("THRONG_LEAK");
    return planted && strcmp(planted, name) == 0;
}

static void leak_and_answer(int number)
{
    int saved = errno;
    if (is_leaking && mmap(NULL, LEAK_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
        abort();
    kill(getppid(), number);
    errno = saved;
}

__attribute__((constructor)) static void listen_for_samples(void)
{
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = leak_and_answer, .sa_flags = SA_RESTART},
              NULL);
}

/* A process leaks whenever its memory is about to be read, so a slow machine changes nothing. */
FILE *fopen(const char *filename, const char *modes)
{
    char *rest = "";
    long pid = strncmp(filename, "/proc/", 6) == 0 ? strtol(filename + 6, &rest, 10) : 0;
    if (pid > 0 && strcmp(rest, "/status") == 0) {
        sigset_t answer;
        sigemptyset(&answer);
        sigaddset(&answer, SIGUSR2);
        sigprocmask(SIG_BLOCK, &answer, NULL);
        kill((pid_t)pid, SIGUSR2);
        sigtimedwait(&answer, NULL, &(struct timespec){.tv_sec = ANSWER_PATIENCE_S});
    }
    typeof(fopen) *real = dlsym(RTLD_NEXT, "fopen64");
    return real(filename, modes);
}

/* throngd and the swarm each call it once, for their end of memif. */
int rte_eth_rx_queue_setup(uint16_t port_id, uint16_t rx_queue_id, uint16_t nb_rx_desc,
                           unsigned socket_id, const struct rte_eth_rxconf *rx_conf,
                           struct rte_mempool *mb_pool)
{
    bool is_daemon = strcmp(program_invocation_short_name, "throngd") == 0;
    is_leaking = is_planted(is_daemon ? "throngd" : "swarm");
    if (is_daemon && is_planted("mbuf") && !rte_pktmbuf_alloc(mb_pool))
        abort();
    typeof(rte_eth_rx_queue_setup) *real = dlsym(RTLD_NEXT, __func__);
    return real(port_id, rx_queue_id, nb_rx_desc, socket_id, rx_conf, mb_pool);
}

/* Only the simulation connects to the feed. */
int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    const struct sockaddr_un *to = addr.__sockaddr_un__;
    if (is_planted("simulation") && to->sun_family == AF_UNIX && strstr(to->sun_path, FEED_SOCKET))
        is_leaking = true;
    typeof(connect) *real = dlsym(RTLD_NEXT, __func__);
    return real(fd, addr, len);
}

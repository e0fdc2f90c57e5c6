#include "bench/live/veth.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/host.h"
#include "bench/live/child.h"
#include "bench/swarm/lan.h"

#define APPLIANCE_INTERFACE "appliance"
#define BPF_PINS "/sys/fs/bpf"
/* DPDK's af_xdp takes only one queue of a veth. */
#define ONE_QUEUE "numrxqueues", "1", "numtxqueues", "1"

enum {
    PATIENCE_US = 30 * US_PER_S,
    /* For af_packet's two rings on each queue. The driver's default of 512 drops acks in a tick. */
    MOST_RING_FRAMES = 2048,
    LEAST_RING_FRAMES = 64,
    RING_FRAME_BYTES = 2048,
};

static bool write_setting(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool written = write(fd, text, strlen(text)) == (ssize_t)strlen(text);
    close(fd);
    return written;
}

static bool map_to_root(const char *path, unsigned id)
{
    char line[sizeof "0 4294967295 1"];
    snprintf(line, sizeof line, "0 %u 1", id);
    return write_setting(path, line);
}

/* Only a namespace's root keeps its capabilities when it runs `ip` or throngd. */
static bool enter_as_user(void)
{
    unsigned user = geteuid(), group = getegid();
    return unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 &&
           write_setting("/proc/self/setgroups", "deny") &&
           map_to_root("/proc/self/uid_map", user) && map_to_root("/proc/self/gid_map", group);
}

/* libxdp pins its programs in a file system, where those of a killed throngd would stay. */
static bool enter_for_xdp(void)
{
    return unshare(CLONE_NEWNET | CLONE_NEWNS) == 0 &&
           mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("bpf", BPF_PINS, "bpf", 0, NULL) == 0;
}

static bool enter(enum port_kind port, struct throng_error *error)
{
    if (port == PORT_AF_XDP)
        return enter_for_xdp() ||
               FAIL(error, THRONG_IO,
                    "af_xdp needs root, to make a network namespace and load an XDP program: %s",
                    strerror(errno));
    return unshare(CLONE_NEWNET) == 0 || enter_as_user() ||
           FAIL(error, THRONG_IO,
                "af_packet needs root or user namespaces, to make a network namespace: %s",
                strerror(errno));
}

struct probe {
    enum port_kind port;
    struct throng_error refusal;
};

static int try_entering(void *context)
{
    struct probe *probe = context;
    _exit(enter(probe->port, &probe->refusal) ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool veth_is_allowed(enum port_kind port, struct throng_error *error)
{
    struct probe *probe = host_share(sizeof *probe);
    probe->port = port;
    struct child child;
    bool allowed = child_start(&child, "the probe", try_entering, probe, error) &&
                   child_finish(&child, PATIENCE_US, error);
    if (probe->refusal.status != THRONG_OK)
        *error = probe->refusal;
    host_unshare(probe, sizeof *probe);
    return allowed;
}

static int become_ip(void *words)
{
    execvp("ip", words);
    execv("/usr/sbin/ip", words);
    fprintf(stderr, "cannot run ip, from iproute2: %s\n", strerror(errno));
    _exit(EXIT_FAILURE);
}

static bool run_ip(char **words, struct throng_error *error)
{
    struct child ip;
    return child_start(&ip, "ip", become_ip, words, error) && child_finish(&ip, PATIENCE_US, error);
}

#define IP_LINK(error, ...) run_ip((char *[]){"ip", "link", __VA_ARGS__, NULL}, error)

bool veth_lay(enum port_kind port, struct throng_error *error)
{
    if (!enter(port, error))
        return false;
    /* With no address of either family the kernel stays silent. It may have no IPv6 at all. */
    write_setting("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1");
    /* The swarm's end does not get the clients' MAC, so the kernel's IP drops their frames early.
     */
    return (IP_LINK(error, "add", "name", APPLIANCE_INTERFACE, "address", LAN_APPLIANCE_MAC,
                    ONE_QUEUE, "type", "veth", "peer", "name", LAN_SWARM_INTERFACE, ONE_QUEUE) &&
            IP_LINK(error, "set", "dev", APPLIANCE_INTERFACE, "up") &&
            IP_LINK(error, "set", "dev", LAN_SWARM_INTERFACE, "up")) ||
           FAIL_WITHIN(error, "cannot make a veth pair");
}

/* The driver locks its rings in memory, and a user namespace does not lift the limit on that. */
static unsigned fit_ring(uint32_t shards)
{
    struct rlimit locked = {0};
    getrlimit(RLIMIT_MEMLOCK, &locked);
    unsigned frames = MOST_RING_FRAMES;
    while (frames > LEAST_RING_FRAMES &&
           (rlim_t)2 * shards * frames * RING_FRAME_BYTES > locked.rlim_cur)
        frames /= 2;
    return frames;
}

char *veth_device(enum port_kind port, uint32_t shards)
{
    if (port == PORT_AF_XDP)
        return host_format("net_af_xdp0,iface=" APPLIANCE_INTERFACE);
    return host_format("net_af_packet0,iface=" APPLIANCE_INTERFACE ",qpairs=%u,framecnt=%u", shards,
                       fit_ring(shards));
}

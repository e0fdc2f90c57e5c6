/*
 * Stands in for a VLAN device, which not every kernel has.
 *
 *   trunk INTERFACE VLAN TAP
 *
 * What the kernel sends on TAP leaves INTERFACE with a tag. What arrives there with that tag, as
 * the kernel reads it, comes out of TAP without.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/if_packet.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    MACS_BYTES = 2 * ETH_ALEN
};

static int open_wire(const char *name)
{
    int fd = socket(AF_PACKET, SOCK_RAW, 0), on = 1;
    struct sockaddr_ll address = {
        .sll_family = AF_PACKET,
        .sll_protocol = htons(ETH_P_ALL),
        .sll_ifindex = (int)if_nametoindex(name),
    };
    if (fd < 0 || !address.sll_ifindex ||
        setsockopt(fd, SOL_PACKET, PACKET_AUXDATA, &on, sizeof on) != 0 ||
        bind(fd, (struct sockaddr *)&address, sizeof address) != 0)
        err(1, "cannot listen on %s", name);
    return fd;
}

static int open_tap(const char *name)
{
    struct ifreq request = {.ifr_flags = IFF_TAP | IFF_NO_PI};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    int fd = open("/dev/net/tun", O_RDWR);
    if (fd < 0 || ioctl(fd, TUNSETIFF, &request) != 0)
        err(1, "cannot attach to %s", name);
    return fd;
}

static void add_tag(int tap, int wire, uint16_t vlan)
{
    uint8_t frame[ETH_FRAME_LEN];
    ssize_t size = read(tap, frame, sizeof frame);
    if (size < ETH_HLEN)
        err(1, "cannot read the tap");
    uint16_t tag[] = {htons(ETH_P_8021Q), htons(vlan)};
    struct iovec parts[] = {
        {frame, MACS_BYTES},
        {tag, sizeof tag},
        {frame + MACS_BYTES, (size_t)size - MACS_BYTES},
    };
    if (writev(wire, parts, 3) < 0)
        warn("lost a frame to the wire");
}

static void remove_tag(int wire, int tap, uint16_t vlan)
{
    uint8_t frame[ETH_FRAME_LEN];
    struct tpacket_auxdata about;
    _Alignas(struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof about)];
    struct msghdr message = {
        .msg_iov = &(struct iovec){frame, sizeof frame},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    ssize_t size = recvmsg(wire, &message, 0);
    if (size < 0)
        err(1, "cannot read the wire");
    memcpy(&about, CMSG_DATA((struct cmsghdr *)control), sizeof about);
    if ((about.tp_status & TP_STATUS_VLAN_VALID) && about.tp_vlan_tpid == ETH_P_8021Q &&
        about.tp_vlan_tci == vlan && write(tap, frame, (size_t)size) < 0)
        warn("lost a frame to the tap");
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: trunk INTERFACE VLAN TAP");
    uint16_t vlan = (uint16_t)strtoul(argv[2], NULL, 10);
    int wire = open_wire(argv[1]), tap = open_tap(argv[3]);
    struct pollfd ready[] = {{.fd = wire, .events = POLLIN}, {.fd = tap, .events = POLLIN}};
    while (poll(ready, 2, -1) > 0) {
        if (ready[0].revents)
            remove_tag(wire, tap, vlan);
        if (ready[1].revents)
            add_tag(tap, wire, vlan);
    }
    err(1, "cannot wait for frames");
}

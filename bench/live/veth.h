/* The cable of a run on af_packet or af_xdp: a veth pair, in a network that only the run has. */
#pragma once

#include "bench/options.h"

static inline bool veth_carries(enum port_kind port)
{
    return port == PORT_AF_PACKET || port == PORT_AF_XDP;
}

/*
 * Moves this process, which must have one thread, into new namespaces, and lays the pair there.
 * They end with the run's last process, however that ends.
 */
bool veth_lay(enum port_kind port, struct throng_error *error);

/* Whether this process has the privilege for that. It stays where it is. */
bool veth_is_allowed(enum port_kind port, struct throng_error *error);

/* The appliance's DPDK device on its end, for free(). */
char *veth_device(enum port_kind port, uint32_t shards);

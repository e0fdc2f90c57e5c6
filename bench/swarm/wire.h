/* A wire: how datagrams travel between the swarm's clients, known by number, and the appliance. */
#pragma once

#include "dataplane/port/port.h"
#include "protocol/base/error.h"
#include "protocol/bounds.h"

enum {
    WIRE_BURST = 32,
    WIRE_STRANGERS = 63, /* for each client */
};

/* A sender on memif that is no client, but has this one's queue. */
static inline uint32_t wire_stranger(uint32_t client, uint32_t which)
{
    return client + (1 + which) * MAX_CONNECTIONS;
}

struct arrival {
    uint32_t client;
    uint8_t *data; /* writable, and valid until the next receive() */
    size_t size;
};

struct wire {
    size_t (*receive)(struct wire *wire, struct arrival arrivals[WIRE_BURST]);
    /* False if there was no room, and the datagram is dropped. */
    bool (*send)(struct wire *wire, uint32_t client, const uint8_t *data, size_t size);
    void (*flush)(struct wire *wire);                   /* NULL if send() holds nothing back */
    void (*close)(struct wire *wire);                   /* for a wire that was opened below */
    void (*rebind)(struct wire *wire, uint32_t client); /* the same: gives it another UDP port */
    /* Only for sockets: the client talks to that appliance from now on. */
    void (*aim)(struct wire *wire, uint32_t client, const struct address *appliance);
    uint64_t bad_frames;      /* that were no datagram for one of the clients */
    uint64_t stranger_frames; /* but not these, which were for a stranger */
};

struct wire_config {
    uint32_t clients, queues;
    struct address appliance;
    const char *run_dir;
};

/* A kernel socket for each client. */
struct wire *socket_wire_open(const struct wire_config *config, struct throng_error *error);

/* Raw frames on LAN_SWARM_INTERFACE, which veth_lay() makes. */
struct wire *packet_wire_open(const struct wire_config *config, struct throng_error *error);

/* The other end of the device that memif_wire_device() describes. It starts EAL. */
struct wire *memif_wire_open(const struct wire_config *config, struct throng_error *error);

/* The appliance's DPDK device, for free(). */
char *memif_wire_device(const char *run_dir);

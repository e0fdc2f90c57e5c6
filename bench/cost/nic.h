/*
 * An in-memory NIC for a lockstep run: a net_ring device for the shards, and a wire for the swarm.
 *
 * Its rings are as short as a real one's. Whole ticks of frames wait behind them, in ordinary
 * memory, so that the swarm need not run during a pass. The swarm and the shards take turns.
 */
#pragma once

#include "bench/swarm/wire.h"
#include "dataplane/port/dpdk.h"

struct nic;

/* EAL must be running. */
struct nic *nic_open(const struct wire_config *config, struct throng_error *error);

/* Close the device's ports first. */
void nic_close(struct nic *nic);

struct dpdk_device *nic_device(const struct nic *nic);
struct wire *nic_wire(struct nic *nic);

/* For the thread of that queue's shard: the hardware's work, of emptying TX and filling RX. */
void nic_work(struct nic *nic, uint32_t queue);

/* Whether the shard would soon have to wait for nic_work(). */
bool nic_has_work(const struct nic *nic, uint32_t queue);

/* Nothing is on its way to the shard, or still in its TX ring. */
bool nic_is_quiet(const struct nic *nic, uint32_t queue);

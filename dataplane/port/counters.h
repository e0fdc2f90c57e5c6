/* The ports' part of the table in dataplane/counters.h. */
#pragma once

#define PORT_COUNTERS(X)                                             \
    X(RX_PACKETS, "rx_packets", "packets received")                  \
    X(RX_BYTES, "rx_bytes", "their bytes, Ethernet header included") \
    X(TX_PACKETS, "tx_packets", "packets sent")                      \
    X(TX_BYTES, "tx_bytes", "their bytes, Ethernet header included") \
    X(TX_ABANDONED, "tx_abandoned", "packets that the device would not take in time")

/* Two hosts, and frames between them that were worked out apart from the code under test. */
#pragma once

#include "dataplane/net/station.h"

/* A string literal as a pointer and a size. */
#define BYTES(literal) (const uint8_t *)(literal), sizeof(literal) - 1

#define APPLIANCE_MAC "\x02\x00\x00\x00\x00\x01"
#define APPLIANCE_IP "\xc0\x00\x02\x01"
#define PLAYER_MAC "\x02\x00\x00\x00\x00\x07"
#define PLAYER_IP "\xc6\x33\x64\x07"
#define APPLIANCE_IP6 "\x20\x01\x0d\xb8\0\0\0\0\0\0\0\0\0\x0a\x0b\x0c"
#define PLAYER_IP6 "\x20\x01\x0d\xb8\0\x07\0\0\0\0\0\0\0\0\0\x07"
#define SIX_ZEROS "\0\0\0\0\0\0"

static const struct peer APPLIANCE = {{APPLIANCE_IP, 40000, ADDRESS_IPV4}, APPLIANCE_MAC};
static const struct peer PLAYER = {{PLAYER_IP, 50000, ADDRESS_IPV4}, PLAYER_MAC};
static const struct peer APPLIANCE6 = {{APPLIANCE_IP6, 40000, ADDRESS_IPV6}, APPLIANCE_MAC};
static const struct peer PLAYER6 = {{PLAYER_IP6, 50000, ADDRESS_IPV6}, PLAYER_MAC};

static inline struct station_config appliance_config(void)
{
    return (struct station_config){
        .addresses = {APPLIANCE.address, APPLIANCE6.address},
        .ipv4_prefix = 24,
        .ipv6_prefix = 64,
        .pings_per_s = 100,
        .gateway_refresh_s = 30,
    };
}

/* clang-format off */
#define HELLO_OUT \
    PLAYER_MAC APPLIANCE_MAC "\x08\x00" \
    "\x45\x00\x00\x21\x00\x00\x40\x00\x40\x11\x4e\x90" APPLIANCE_IP PLAYER_IP \
    "\x9c\x40\xc3\x50\x00\x0d\x70\x34" "hello"

#define HELLO_IN \
    APPLIANCE_MAC PLAYER_MAC "\x08\x00" \
    "\x45\x00\x00\x21\x1c\x46\x00\x00\x39\x11\x79\x4a" PLAYER_IP APPLIANCE_IP \
    "\xc3\x50\x9c\x40\x00\x0d\x70\x34" "hello"

#define HELLO_IN_WITH_OPTIONS \
    APPLIANCE_MAC PLAYER_MAC "\x08\x00" \
    "\x46\x00\x00\x25\x1c\x46\x00\x00\x39\x11\x76\x45" PLAYER_IP APPLIANCE_IP "\x01\x01\x01\x00" \
    "\xc3\x50\x9c\x40\x00\x0d\x70\x34" "hello"

#define WHO_HAS_APPLIANCE \
    "\xff\xff\xff\xff\xff\xff" PLAYER_MAC "\x08\x06" \
    "\x00\x01\x08\x00\x06\x04\x00\x01" PLAYER_MAC PLAYER_IP SIX_ZEROS APPLIANCE_IP

#define APPLIANCE_IS_AT \
    PLAYER_MAC APPLIANCE_MAC "\x08\x06" \
    "\x00\x01\x08\x00\x06\x04\x00\x02" APPLIANCE_MAC APPLIANCE_IP PLAYER_MAC PLAYER_IP \
    SIX_ZEROS SIX_ZEROS SIX_ZEROS
/* clang-format on */

static inline bool peer_equal(const struct peer *a, const struct peer *b)
{
    return address_equal(&a->address, &b->address) && memcmp(a->mac, b->mac, sizeof a->mac) == 0;
}

/* What a shard and its port count. Every packet in is handled, or counted under one drop. */
#pragma once

#include <stdatomic.h>

#include "dataplane/port/counters.h"
#include "protocol/base/common.h"

/* X(NAME, name, meaning). The name of a drop begins with "drop_". */
#define SHARD_COUNTERS(X)                                                                         \
    X(DATAGRAMS_HANDLED, "datagrams_handled", "datagrams in that were not dropped")               \
    X(PASSES, "passes", "passes over the connections")                                            \
    X(CLIENT_TICKS, "client_ticks", "times that a connection was served")                         \
    X(SCANS, "scans", "searches for what is relevant to a connection")                            \
    X(WHOLE_SCANS, "whole_scans", "scans that looked at every channel")                           \
    X(UPDATES, "updates", "actor records sent, opens included")                                   \
    X(OPENS, "opens", "opens sent")                                                               \
    X(CLOSES, "closes", "closes sent")                                                            \
    X(PAYLOAD_BYTES, "payload_bytes", "link payload bytes sent, before encryption")               \
    X(PACKETS_LOST, "packets_lost", "packets of state that were not acked in time")               \
    X(SATURATED, "saturated", "client-ticks in which not everything fitted the budget")           \
    X(CHANNELS_REFUSED, "channels_refused", "spawns put off for want of a channel")               \
    X(LINGERS_CUT, "lingers_cut", "channels closed before their timeout, since too many linger")  \
    X(POOL_EMPTY, "pool_empty", "sends put off for want of a buffer or a record of the packet")   \
    X(CALLS_QUEUED, "calls_queued", "reliable calls queued for a client")                         \
    X(CALLS_SENT, "calls_sent", "unreliable calls sent to a client")                              \
    X(CALLS_SKIPPED, "calls_skipped", "unreliable calls that a client's tick had no room for")    \
    X(BULK_ITEMS, "bulk_items", "bulk values and items of collections queued for a client")       \
    X(ASSETS_NAMED, "assets_named", "assets' paths queued for a client")                          \
    X(UPSTREAM_HELD, "upstream_held",                                                             \
      "calls and inputs not taken: over the rate, or control is behind")                          \
    X(FORWARDED, "forwarded", "datagrams passed to another shard, which counts their outcome")    \
    X(IMPAIRED, "impaired", "datagrams in that an impairment held, before their outcome")         \
    X(PATH_CHALLENGES, "path_challenges", "challenges sent to a connection's new address")        \
    X(ADDRESS_CHANGES, "address_changes", "connections moved to an address that answered")        \
    X(SLOWDOWNS, "slowdowns", "times that delay or loss lowered a connection's rate")             \
    X(EGRESS_WAITS, "egress_waits", "passes that waited for the egress limit")                    \
    X(DROP_MALFORMED, "drop_malformed", "not a packet that a client may send")                    \
    X(DROP_OTHER_PROTOCOL, "drop_other_protocol", "a token for another protocol id")              \
    X(DROP_TOKEN_EXPIRED, "drop_token_expired", "a token past its expiry")                        \
    X(DROP_TOKEN_FORGED, "drop_token_forged", "a token that the key does not open")               \
    X(DROP_TOKEN_SPENT, "drop_token_spent", "a token that has made a connection already")         \
    X(DROP_SHARD_BUSY, "drop_shard_busy",                                                         \
      "a request beyond the share of time that handshakes get")                                   \
    X(DROP_TOKEN_ADDRESS, "drop_token_address", "a token that does not list the public address")  \
    X(DROP_TOKEN_CLIENT_ID, "drop_token_client_id", "a token with the reserved client id")        \
    X(DROP_HANDSHAKES_FULL, "drop_handshakes_full", "a request while the table of them was full") \
    X(DROP_HANDSHAKE_BUSY, "drop_handshake_busy",                                                 \
      "a request whose token or address has just begun another")                                  \
    X(DROP_OUT_OF_TURN, "drop_out_of_turn", "a packet that its sender's state has no use for")    \
    X(DROP_BAD_CHALLENGE, "drop_bad_challenge", "a response that is not to our challenge")        \
    X(DROP_CONTROL_BUSY, "drop_control_busy", "a response while the ring to control was full")    \
    X(DROP_STRANGER, "drop_stranger", "from no known address or connection")                      \
    X(DROP_FORWARD_FULL, "drop_forward_full", "for another shard, which is behind")               \
    X(DROP_WRONG_ADDRESS, "drop_wrong_address", "from another address, before the link is up")    \
    X(DROP_IMPAIRED, "drop_impaired", "lost on purpose: see `throngctl client impair`")           \
    X(DROP_REPLAYED, "drop_replayed", "seen before, or too old to tell")                          \
    X(DROP_NOT_AUTHENTIC, "drop_not_authentic", "it failed decryption")                           \
    X(DROP_BAD_PAYLOAD, "drop_bad_payload", "authentic, but its messages make no sense")

#define COUNTERS(X) PORT_COUNTERS(X) SHARD_COUNTERS(X)

enum counter {
#define X(NAME, ...) COUNTER_##NAME,
    COUNTERS(X)
#undef X
    COUNTER_COUNT
};

/* One thread writes, the shard's. Any thread may read. */
struct counters {
    _Atomic uint64_t values[COUNTER_COUNT];
};

static inline uint64_t counter_read(const struct counters *counters, enum counter counter)
{
    return atomic_load_explicit(&counters->values[counter], memory_order_relaxed);
}

static inline void counter_add(struct counters *counters, enum counter counter, uint64_t amount)
{
    atomic_store_explicit(&counters->values[counter], counter_read(counters, counter) + amount,
                          memory_order_relaxed);
}

static inline const char *counter_name(enum counter counter)
{
#define X(NAME, name, meaning) name,
    static const char *const names[] = {COUNTERS(X)};
#undef X
    return names[counter];
}

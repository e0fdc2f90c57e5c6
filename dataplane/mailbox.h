/* The two rings between control and one shard. Each has one writer and one reader. */
#pragma once

#include <stdatomic.h>

#include "dataplane/commons.h"
#include "dataplane/verdict.h"
#include "protocol/bounds.h"
#include "protocol/netcode/token.h"
#include "protocol/payload.h"

/*
 * A connection's id says where it lives: a slot of a shard. The slot's generation makes it one that
 * is never used again.
 */
enum {
    ID_SLOT_BITS = 17,
    ID_SHARD_BITS = 7,
};
static_assert(MAX_CONNECTIONS <= 1 << ID_SLOT_BITS && MAX_SHARDS <= 1 << ID_SHARD_BITS, "ids fit");

static inline uint64_t connection_id_make(uint32_t generation, uint32_t shard, uint32_t slot)
{
    return ((uint64_t)generation << ID_SHARD_BITS | shard) << ID_SLOT_BITS | slot;
}

static inline uint32_t connection_id_shard(uint64_t id)
{
    return (uint32_t)(id >> ID_SLOT_BITS & low_bits(ID_SHARD_BITS));
}

static inline uint32_t connection_id_slot(uint64_t id)
{
    return (uint32_t)(id & low_bits(ID_SLOT_BITS));
}

enum mail_type {
    /* To control. */
    MAIL_ASK,      /* may this client connect? */
    MAIL_LEFT,     /* a connection that was granted has ended */
    MAIL_FRAGMENT, /* the next of a client's reliable stream */
    MAIL_CALL,     /* an unreliable one, laid out as an entry of that stream */
    MAIL_INPUT,
    MAIL_READY,
    /* To a shard. */
    MAIL_GRANT,
    MAIL_DENY,
    MAIL_KICK,
    MAIL_REALM,
};

struct refusal {
    uint8_t size;
    char text[THRONG_MAX_REFUSAL_BYTES];
};

struct mail {
    enum mail_type type;
    enum throng_disconnect_reason reason; /* LEFT, KICK */
    uint64_t connection_id;
    uint64_t client_id;
    struct view_ref view; /* GRANT */
    uint32_t space;       /* READY */
    uint64_t first_call;  /* GRANT */
    union {
        struct {
            uint64_t expire_unix_s;
            uint8_t mac[MAC_BYTES];
            uint8_t user_data[THRONG_USER_DATA_BYTES];
        } token; /* ASK */
        struct {
            uint64_t number, lost; /* INPUT */
            bool ends_entry;       /* FRAGMENT */
            uint8_t size;
            uint8_t bytes[FRAGMENT_BYTES];
        } upstream;
        struct refusal refusal; /* KICK */
        struct realm realm;
    };
};

enum {
    RING_MAILS = 1024
};

struct ring {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t written; /* by the writer */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t taken;   /* by the reader */
    _Alignas(CACHE_LINE_BYTES) struct mail mails[RING_MAILS];
};

/* All zero is empty. When a ring is full its writer waits its turn; no mail is dropped. */
struct mailbox {
    struct ring to_control, to_shard;
    const struct commons *commons;
    _Atomic uint32_t all_connections; /* of the whole appliance; control writes it */
    _Atomic uint64_t deep_wanted; /* the last frame in which the shard had use for deep briefs */
    _Atomic uint64_t
        calls_passed; /* every connection is past the calls before this; the shard writes it */
};

/* For the writer. */
static inline uint32_t ring_room(const struct ring *ring)
{
    return RING_MAILS - (atomic_load_explicit(&ring->written, memory_order_relaxed) -
                         atomic_load_explicit(&ring->taken, memory_order_acquire));
}

static inline void ring_push(struct ring *ring, const struct mail *mail)
{
    assert(ring_room(ring));
    uint32_t written = atomic_load_explicit(&ring->written, memory_order_relaxed);
    ring->mails[written % RING_MAILS] = *mail;
    atomic_store_explicit(&ring->written, written + 1, memory_order_release);
}

/* For the reader: the oldest mail or NULL, valid until ring_pop(). */
static inline const struct mail *ring_peek(const struct ring *ring)
{
    uint32_t taken = atomic_load_explicit(&ring->taken, memory_order_relaxed);
    if (taken == atomic_load_explicit(&ring->written, memory_order_acquire))
        return NULL;
    return &ring->mails[taken % RING_MAILS];
}

static inline void ring_pop(struct ring *ring)
{
    uint32_t taken = atomic_load_explicit(&ring->taken, memory_order_relaxed);
    atomic_store_explicit(&ring->taken, taken + 1, memory_order_release);
}

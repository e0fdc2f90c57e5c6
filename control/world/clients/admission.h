/*
 * Admission: this appliance's shards, as control hears and answers them. Who is connected is in the
 * roll, to which this is a door.
 */
#pragma once

#include "control/world/clients/roll.h"
#include "control/world/clients/upstream.h"

/* Who has a slot of a shard. It is all that an input needs. */
struct seat {
    uint64_t connection_id; /* 0: nobody */
    uint64_t client_id;
    uint64_t last_input;
};

/* The rest about a slot. */
struct locker {
    uint64_t asker;      /* the connection that waits for an answer, or 0 */
    struct buffer entry; /* of its reliable stream, as far as it has come */
};

struct seats {
    struct seat *by_slot;
    struct locker *lockers;
    uint32_t capacity, locker_capacity;
};

/* At an edge: the way to the origin. Only `ask` may call back. */
struct uplink {
    /* Must lead to admission_grant() or admission_deny(). */
    void (*ask)(void *context, const struct mail *ask);
    /* These two are in place of the sources. An input that is not taken counts as lost. */
    bool (*input)(void *context, const struct mail *input, uint64_t lost);
    void (*call)(void *context, const struct caller *caller, const uint8_t *entry, size_t size);
    /* These are besides the roll. */
    void (*level)(void *context, uint64_t connection_id, const struct level_news *news);
    void (*ready)(void *context, uint64_t connection_id, uint32_t space);
    void (*left)(void *context, uint64_t connection_id, enum throng_disconnect_reason reason);
    void *context;
};

struct admission {
    const struct capacity *capacity;
    struct roll roll;
    struct door door;
    struct upstream *upstream;
    const struct uplink *uplink; /* or NULL */
    struct buffer *spends;       /* at an origin: each struct spent_token of its own clients */
    struct mailbox *mailboxes;
    struct seats seats[MAX_SHARDS];
    struct commons commons;
    struct buffer overflow; /* mail for a ring that was full; no more is read until it has gone */
    uint64_t last_serial;
    uint64_t joins, joins_denied;
    bool is_draining;
    uint32_t drain_cursor; /* in the roll */
};

/* `admission` starts zeroed. */
void admission_init(struct admission *admission, const struct capacity *capacity,
                    struct views *views, struct upstream *upstream, struct source_events events,
                    struct random *random);
void admission_destroy(struct admission *admission);

struct admission *world_admission(struct world *world);

/* See world_drain_some(). */
uint32_t admission_drain_some(struct admission *admission, uint32_t most);

static inline struct seat *admission_seat(struct admission *admission, uint64_t connection_id)
{
    struct seats *seats = &admission->seats[connection_id_shard(connection_id)];
    MUST_GROW(seats->by_slot, seats->capacity, connection_id_slot(connection_id) + 1);
    return &seats->by_slot[connection_id_slot(connection_id)];
}

static inline struct locker *admission_locker(struct admission *admission, uint64_t connection_id)
{
    struct seats *seats = &admission->seats[connection_id_shard(connection_id)];
    MUST_GROW(seats->lockers, seats->locker_capacity, connection_id_slot(connection_id) + 1);
    return &seats->lockers[connection_id_slot(connection_id)];
}

/* Its connection has ended. */
void admission_vacate(struct admission *admission, uint64_t connection_id,
                      enum throng_disconnect_reason reason);

void admission_expel(struct admission *admission, uint64_t client_id,
                     enum throng_disconnect_reason reason);

/* Asks ---------------------------------------------------------------------------------------- */

static inline struct petition petition_of(const struct mail *ask)
{
    return (struct petition){ask->connection_id,
                             ask->token.client_id,
                             {spent_token_key(ask->token.mac), ask->token.expire_unix_s}};
}

/* Grants it, denies it, or passes it on to the origin. */
void admission_answer(struct admission *admission, const struct mail *ask, uint64_t now_unix_s);

/* False if this appliance has had to deny it, or the connection has ended. */
bool admission_consider(struct admission *admission, const struct mail *ask);

/* For one that has just been considered. False if the client has a later connection here. */
bool admission_grant(struct admission *admission, const struct mail *ask, uint64_t ticket);

/* The client goes on to the next address of its token. */
void admission_deny(struct admission *admission, const struct mail *ask, enum denial denial);

/* read_mail.c ---------------------------------------------------------------------------------- */

/* Takes all that the shards have sent: asks to join, inputs, calls, readiness and leaves. */
void admission_read_mail(struct admission *admission, uint64_t now_unix_s);

/* mailboxes.c --------------------------------------------------------------------------------- */

void admission_open_mailboxes(struct admission *admission, struct random *random);
void admission_close_mailboxes(struct admission *admission);

/* To the shard of its connection. */
void admission_post(struct admission *admission, const struct mail *mail);
void admission_post_overflow(struct admission *admission);
void admission_tell_shards(struct admission *admission, struct mail mail);

/* The first call that some shard is not yet past. */
uint64_t admission_calls_passed(const struct admission *admission);

/* The last frame in which some shard had use for deep briefs, or 0. */
uint64_t admission_deep_wanted(const struct admission *admission);

/* The connected clients, as the appliance has told of them. */
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/base/map.h"
#include "protocol/feed.h"

struct known_member {
    uint64_t client_id, connection_id;
    uint64_t admitted_in;  /* the first commit that admits it, counting from 1; or 0 */
    uint64_t dismissed_in; /* the same for a kick or a refusal */
    bool refused;
    bool is_doubted; /* it was told of on an earlier stream, and not yet on this one */
};

#define PLAIN_REFUSAL "the game has ended this connection"

enum {
    REMEMBERED_DISMISSALS = 1024
};

/* All zero is none. */
struct members {
    struct known_member *items;
    uint32_t count, capacity;
    struct map by_client;
    uint64_t dismissed[REMEMBERED_DISMISSALS]; /* connection ids, as a ring */
    uint64_t dismissed_count;
};

/* The connection takes the place of any other of that client. False when out of memory. */
bool members_join(struct members *members, uint64_t client_id, uint64_t connection_id);
void members_leave(struct members *members, uint64_t client_id, uint64_t connection_id);

/* A kick or a refusal may die with an origin, and the next then tells of that connection anew. */
void members_note_dismissed(struct members *members, uint64_t connection_id);
bool members_was_dismissed(const struct members *members, uint64_t connection_id);

/* For a new stream. */
void members_doubt(struct members *members);

/* Or NULL. It lasts until the next join or leave. */
struct known_member *members_find(const struct members *members, uint64_t client_id);

void members_free(struct members *members);

/* Appends the operation, with a reason that is not too long. False when out of memory. */
bool member_refuse(const struct known_member *member, const char *reason, struct buffer *out);

static inline uint8_t *put_for_member(uint8_t *at, enum feed_operation operation,
                                      const struct known_member *member)
{
    return put_u64(put_u64(put_u8(at, operation), member->client_id), member->connection_id);
}

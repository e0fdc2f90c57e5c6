#include "sdk/server/state/members.h"

#include "protocol/operation_sizes.h"

struct known_member *members_find(const struct members *members, uint64_t client_id)
{
    uint32_t index = map_get(&members->by_client, client_id);
    return index == MAP_NONE ? NULL : &members->items[index];
}

bool members_join(struct members *members, uint64_t client_id, uint64_t connection_id)
{
    struct known_member *member = members_find(members, client_id);
    if (!member) {
        struct known_member *items =
            array_grow(members->by_client.allocator, members->items, &members->capacity,
                       members->count + 1, sizeof *items);
        if (items)
            members->items = items;
        if (!items || !map_put(&members->by_client, client_id, members->count))
            return false;
        member = &items[members->count++];
    }
    *member = (struct known_member){.client_id = client_id, .connection_id = connection_id};
    return true;
}

void members_leave(struct members *members, uint64_t client_id, uint64_t connection_id)
{
    struct known_member *member = members_find(members, client_id);
    if (!member || member->connection_id != connection_id)
        return;
    *member = members->items[--members->count];
    map_put(&members->by_client, member->client_id, (uint32_t)(member - members->items));
    map_remove(&members->by_client, client_id);
}

void members_note_dismissed(struct members *members, uint64_t connection_id)
{
    members->dismissed[members->dismissed_count++ % REMEMBERED_DISMISSALS] = connection_id;
}

bool members_was_dismissed(const struct members *members, uint64_t connection_id)
{
    for (size_t i = min_u64(members->dismissed_count, REMEMBERED_DISMISSALS); i--;)
        if (members->dismissed[i] == connection_id)
            return true;
    return false;
}

void members_doubt(struct members *members)
{
    for (uint32_t i = 0; i < members->count; i++)
        members->items[i].is_doubted = true;
}

void members_free(struct members *members)
{
    deallocate(members->by_client.allocator, members->items);
    map_free(&members->by_client);
}

bool member_refuse(const struct known_member *member, const char *reason, struct buffer *out)
{
    size_t size = strlen(reason);
    uint8_t text[REFUSE_BYTES + THRONG_MAX_REFUSAL_BYTES];
    uint8_t *at = put_u8(put_for_member(text, OPERATION_REFUSE, member), (uint8_t)size);
    return buffer_append(out, text, put_bytes(at, reason, size) - text);
}

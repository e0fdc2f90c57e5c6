#include "control/world/clients/roll.h"

#include "dataplane/memory.h"

enum {
    TICKET_BITS_PER_S = 20
};

static void *regrow(void *items, size_t used_bytes, size_t bytes)
{
    uint8_t *grown = must_have(memory_reserve(bytes));
    put_bytes(grown, items, used_bytes);
    memory_release(items, used_bytes);
    return grown;
}

/* It is full. */
static void make_room(struct roll *roll, uint32_t capacity)
{
    roll->members = regrow(roll->members, roll->count * sizeof *roll->members,
                           capacity * sizeof *roll->members);
    roll->arrivals = regrow(roll->arrivals, roll->count * sizeof *roll->arrivals,
                            capacity * sizeof *roll->arrivals);
    roll->capacity = capacity;
}

void roll_init(struct roll *roll, uint32_t capacity, const uint8_t secret[MAP_SECRET_BYTES])
{
    /* For all of an appliance's own, since to double it in a rush of joins holds up a frame. */
    make_room(roll, capacity);
    roll->by_client.secret = roll->views->clients_by_id.secret = secret;
}

void roll_destroy(struct roll *roll)
{
    for (uint32_t i = 0; i < roll->count; i++)
        buffer_free(&roll->members[i].levels);
    memory_release(roll->members, roll->capacity * sizeof *roll->members);
    memory_release(roll->arrivals, roll->capacity * sizeof *roll->arrivals);
    map_free(&roll->by_client);
    map_free(&roll->by_connection);
    spent_tokens_destroy(&roll->spent);
}

static void file_at(struct roll *roll, uint32_t index)
{
    must(map_put(&roll->by_client, roll->members[index].client_id, index));
    must(map_put(&roll->by_connection, roll->members[index].connection_id, index));
}

/* Joining ------------------------------------------------------------------------------------- */

const char *denial_name(enum denial denial)
{
    static const char *const names[DENIAL_COUNT] = {
        [DENIAL_NONE] = "none",
        [DENIAL_DRAINED] = "drained",
        [DENIAL_FULL] = "full",
        [DENIAL_TOKEN_EXPIRED] = "token_expired",
        [DENIAL_TOKEN_SPENT] = "token_spent",
        [DENIAL_TOO_MANY_TOKENS] = "too_many_tokens",
        [DENIAL_ID_TAKEN] = "connection_id_taken",
        [DENIAL_NO_ORIGIN] = "no_origin",
    };
    return names[denial];
}

static enum denial find_obstacle(const struct roll *roll, const struct door *door,
                                 uint64_t connection_id, uint64_t client_id)
{
    if (roll_find_connection(roll, connection_id))
        return DENIAL_ID_TAKEN;
    bool is_full = door->name && views_count(roll->views) >= MAX_CLUSTER_CLIENTS &&
                   views_find(roll->views, client_id) == MAP_NONE;
    return is_full ? DENIAL_FULL : DENIAL_NONE;
}

enum denial roll_judge(struct roll *roll, const struct door *door, const struct petition *petition,
                       uint64_t now_unix_s)
{
    enum denial denial = find_obstacle(roll, door, petition->connection_id, petition->client_id);
    if (denial || spent_tokens_add(&roll->spent, petition->token, now_unix_s))
        return denial;
    if (petition->token.expire_unix_s <= now_unix_s)
        return DENIAL_TOKEN_EXPIRED;
    return roll->spent.count == MAX_SPENT_TOKENS ? DENIAL_TOO_MANY_TOKENS : DENIAL_TOKEN_SPENT;
}

uint64_t roll_issue_ticket(struct roll *roll, uint64_t now_unix_s)
{
    return roll->last_ticket = max_u64(roll->last_ticket + 1, now_unix_s << TICKET_BITS_PER_S);
}

bool roll_enter(struct roll *roll, struct arrival arrival, uint64_t connection_id,
                uint64_t client_id, const uint8_t user_data[THRONG_USER_DATA_BYTES])
{
    struct door *door = arrival.door;
    const struct member *former = roll_find(roll, client_id);
    bool is_outdated = former && roll_arrival(roll, former)->ticket > arrival.ticket;
    if (is_outdated || find_obstacle(roll, door, connection_id, client_id)) {
        enum throng_disconnect_reason reason =
            is_outdated ? THRONG_DISCONNECT_REPLACED : THRONG_DISCONNECT_CUT_OFF;
        door->dismiss(door->context,
                      &(struct dismissal){client_id, connection_id, .reason = reason});
        return false;
    }
    if (former)
        roll_dismiss(roll, &(struct dismissal){client_id, .reason = THRONG_DISCONNECT_REPLACED});
    if (roll->count == roll->capacity)
        make_room(roll, 2 * roll->capacity);

    uint32_t index = roll->count++;
    struct member *member = &roll->members[index];
    *member = (struct member){.connection_id = connection_id, .client_id = client_id};
    memcpy(member->user_data, user_data, sizeof member->user_data);
    roll->arrivals[index] = arrival;
    roll->last_ticket = max_u64(roll->last_ticket, arrival.ticket);
    door->count++;
    file_at(roll, index);
    views_connect(roll->views, client_id, connection_id, door->name != NULL);
    roll->events.joined(roll->events.context, member);
    return true;
}

/* Leaving ------------------------------------------------------------------------------------- */

static void strike_off(struct roll *roll, uint32_t index)
{
    struct member *member = &roll->members[index];
    uint64_t client_id = member->client_id, connection_id = member->connection_id;
    roll->arrivals[index].door->count--;
    buffer_free(&member->levels);
    *member = roll->members[--roll->count];
    roll->arrivals[index] = roll->arrivals[roll->count];
    file_at(roll, index);
    map_remove(&roll->by_client, client_id);
    map_remove(&roll->by_connection, connection_id);
    views_disconnect(roll->views, client_id);
}

void roll_leave(struct roll *roll, const struct member *member,
                enum throng_disconnect_reason reason)
{
    roll->events.left(roll->events.context, member, reason);
    strike_off(roll, (uint32_t)(member - roll->members));
}

bool roll_dismiss(struct roll *roll, const struct dismissal *dismissal)
{
    const struct member *member = roll_find(roll, dismissal->client_id);
    if (!member || (dismissal->connection_id && dismissal->connection_id != member->connection_id))
        return false;
    const struct door *door = roll_arrival(roll, member)->door;
    struct dismissal named = *dismissal;
    named.connection_id = member->connection_id;
    door->dismiss(door->context, &named);
    roll_leave(roll, member, dismissal->reason);
    return true;
}

void roll_shut_door(struct roll *roll, const struct door *door,
                    enum throng_disconnect_reason reason)
{
    for (uint32_t index = roll->count; door->count && index--;) {
        if (roll->arrivals[index].door != door)
            continue;
        if (reason)
            roll_leave(roll, &roll->members[index], reason);
        else
            strike_off(roll, index);
    }
}

/* What a member says, and is told ------------------------------------------------------------- */

void roll_take_level(struct roll *roll, const struct member *member, const struct level_news *news)
{
    struct loaded_level level = {asset_guid(news->name, news->size), news->hash, news->number};
    loaded_levels_change(&roll->members[member - roll->members], news);
    sequencer_load_level(roll->sequencer, member, level, news->loaded);
    roll->events.level(roll->events.context, member->client_id, news->loaded, news->hash,
                       news->name, news->size);
}

void roll_take_ready(struct roll *roll, const struct member *member, uint32_t space)
{
    struct member *own = &roll->members[member - roll->members];
    own->has_been_ready = true;
    own->ready_space = space;
    roll->events.ready(roll->events.context, member->client_id, space);
}

static const struct door *door_of(const struct roll *roll, uint64_t connection_id)
{
    const struct member *member = roll_find_connection(roll, connection_id);
    return member ? roll_arrival(roll, member)->door : NULL;
}

void roll_pause(struct roll *roll, uint64_t connection_id, bool is_paused)
{
    const struct door *door = door_of(roll, connection_id);
    if (door)
        door->pause(door->context, connection_id, is_paused);
}

void roll_finish_call(struct roll *roll, uint64_t connection_id, uint64_t serial)
{
    const struct door *door = door_of(roll, connection_id);
    if (door && door->finish_call)
        door->finish_call(door->context, connection_id, serial);
}

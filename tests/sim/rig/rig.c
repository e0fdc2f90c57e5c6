#include "tests/sim/rig/rig.h"

#include <stdlib.h>

struct rig_options rig_defaults(void)
{
    struct rig_options options = {.seed = 1,
                                  .capacity = capacity_defaults(),
                                  .model = model_defaults(),
                                  .first_us = US_PER_S};
    options.capacity.connections = RIG_PLAYERS;
    options.capacity.actors = 50000;
    /* Most tests count ticks from a client's first, so it has its whole budget at once. */
    options.model.initial_bytes_per_s = HIGHEST_RATE_BYTES_PER_S;
    return options;
}

double dice_chance(uint64_t *dice)
{
    *dice = *dice * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(*dice >> 11) * 0x1p-53;
}

double rig_chance(struct rig *rig)
{
    return dice_chance(&rig->dice);
}

uint32_t rig_pick(struct rig *rig, uint32_t count)
{
    return (uint32_t)(rig_chance(rig) * count);
}

/* The appliance ------------------------------------------------------------------------------- */

static void publish(void *context, const struct snapshot *snapshot)
{
    ((struct rig *)context)->snapshot = snapshot;
}

/* No shard is inside a poll, so this is the shortest grace period there can be. */
static void retire(void *context, struct garbage *garbage)
{
    (void)context;
    garbage_release(garbage);
}

static void on_joined(void *user, uint64_t client_id, const uint8_t *user_data)
{
    struct rig *rig = user;
    rig->joins++;
    if (rig->options.callbacks.joined)
        rig->options.callbacks.joined(rig, client_id, user_data);
}

static void on_left(void *user, uint64_t client_id, enum throng_disconnect_reason reason)
{
    struct rig *rig = user;
    rig->leaves++;
    rig->last_leave = reason;
    if (rig->options.callbacks.left)
        rig->options.callbacks.left(rig, client_id, reason);
}

void rig_carry(struct rig *rig, struct throng_server *server, struct session *session)
{
    size_t allowance = rig->feed_step_bytes ? rig->feed_step_bytes : SIZE_MAX;
    for (size_t up = 1, down = 1; up || down;) {
        const void *bytes = throng_server_output(server, &up);
        up = min_u64(up, allowance);
        allowance -= up;
        if (up)
            session_receive(session, bytes, up, rig->now.us);
        throng_server_sent(server, up);
        bytes = session_output(session, &down);
        if (down && rig->taps.fed)
            rig->taps.fed(rig, bytes, down);
        if (down && throng_server_receive(server, bytes, down) != THRONG_OK)
            cr_assert_fail("the feed failed: %s", throng_server_error(server));
        session_sent(session, down);
    }
}

void rig_carry_feed(struct rig *rig)
{
    if (!rig->feed_is_down)
        rig_carry(rig, rig->server, rig->session);
}

void rig_start_appliance(struct rig *rig)
{
    struct rig_options options = rig->options;
    rig->world = world_create(&(struct world_config){options.capacity,
                                                     options.model,
                                                     {publish, retire, rig},
                                                     random_split(&rig->random),
                                                     .first_frame = options.first_frame,
                                                     options.most_kept_bytes});
    for (uint32_t i = 0; i < options.capacity.shards; i++) {
        rig->ports[i].port = (struct port){0};
        links_init_port(rig, i);
        rig->shards[i] = shard_create(
            &(struct shard_config){i, options.capacity, options.model, rig->realm, rig->address,
                                   random_split(&rig->random), &rig->ports[i].port,
                                   .mailbox = world_mailbox(rig->world, i)},
            NULL);
        cr_assert_not_null(rig->shards[i]);
    }
    rig->session = session_create(rig->world, NULL, NULL);
}

void rig_start_simulation(struct rig *rig, enum throng_start start)
{
    struct throng_server_options options = {
        .callbacks = rig->options.callbacks, .user = rig, .start = start};
    options.callbacks.joined = on_joined;
    options.callbacks.left = on_left;
    rig->server = throng_server_create(&options, NULL);
}

struct rig *rig_create(struct rig_options options)
{
    struct rig *rig = calloc(1, sizeof *rig);
    cr_assert_not_null(rig);
    rig->options = options;
    rig->now = (struct instant){options.first_us, 1800000000};
    rig->random = random_from_number(options.seed);
    rig->dice = random_u64(&rig->random);
    random_fill(&rig->random, &rig->realm, offsetof(struct realm, has_second_key));
    rig->address = (struct address){{192, 0, 2, 1}, 40000, ADDRESS_IPV4};

    rig_start_appliance(rig);
    rig_start_simulation(rig, THRONG_START_FRESH);
    rig_carry_feed(rig);
    return rig;
}

struct rig *rig_create_beside(struct rig *first)
{
    struct rig *rig = calloc(1, sizeof *rig), *last = first;
    cr_assert_not_null(rig);
    while (last->next && last->next != first)
        last = last->next;
    last->next = rig;
    rig->next = first;
    rig->options = first->options;
    rig->now = first->now;
    rig->random = random_split(&first->random);
    rig->dice = random_u64(&rig->random);
    rig->realm = first->realm;
    rig->address = last->address;
    rig->address.ip[3]++;
    rig->feed_is_down = true;
    rig_start_appliance(rig);
    return rig;
}

static bool is_outcome(enum counter counter)
{
    return counter == COUNTER_DATAGRAMS_HANDLED || strncmp(counter_name(counter), "drop_", 5) == 0;
}

void rig_stop_appliance(struct rig *rig)
{
    uint64_t accounted = 0;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        accounted += is_outcome(counter) ? rig_counter(rig, counter) : 0;
    /* Not Criterion's assertion, which fails no test from within a `.fini`. */
    assert(accounted == rig_counter(rig, COUNTER_RX_PACKETS));

    for (uint32_t i = 0; i < rig->options.capacity.shards; i++)
        shard_destroy(rig->shards[i]);
    session_destroy(rig->session);
    world_destroy(rig->world);
}

void rig_destroy(struct rig *rig)
{
    for (uint32_t i = 0; i < rig->player_count; i++) {
        throng_client_destroy(rig->players[i].client);
        free(rig->players[i].events);
        free(rig->players[i].former_addresses);
    }
    throng_server_destroy(rig->server);
    rig_stop_appliance(rig);
    free(rig->transits);
    free(rig);
}

uint64_t rig_counter(const struct rig *rig, enum counter counter)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < rig->options.capacity.shards; i++)
        sum += counter_read(shard_counters(rig->shards[i]), counter);
    return sum;
}

/* Time ---------------------------------------------------------------------------------------- */

static void poll_shards(struct rig *rig)
{
    uint64_t forwarded = rig_counter(rig, COUNTER_FORWARDED);
    for (uint32_t i = 0; i < rig->options.capacity.shards; i++)
        for (int turn = 0; turn < 8 && shard_poll(rig->shards[i], rig->snapshot, rig->now); turn++)
            continue;
    /* Forwarding takes no time, whichever of the two shards is polled first. */
    if (rig_counter(rig, COUNTER_FORWARDED) != forwarded)
        for (uint32_t i = 0; i < rig->options.capacity.shards; i++)
            shard_poll(rig->shards[i], rig->snapshot, rig->now);
}

static void advance_one(struct rig *rig, uint64_t us)
{
    if (!rig->control_stalled)
        world_poll(rig->world, rig->now);
    if (rig->take_turn)
        rig->take_turn(rig->node);
    if (rig->taps.polled)
        rig->taps.polled(rig);
    if (!rig->control_stalled)
        rig_carry_feed(rig);
    if (!rig->shards_stalled)
        poll_shards(rig);
    links_deliver_down(rig);
    for (struct player *player = rig->players; player < rig->players + rig->player_count;
         player++) {
        uint8_t datagram[MAX_DATAGRAM_BYTES];
        size_t size;
        while (player->client && !player->frozen &&
               (size = throng_client_send(player->client, datagram, player_now_us(player))))
            links_send_up(player, datagram, size);
    }
    rig->now.unix_s += (rig->now.us + us) / US_PER_S - rig->now.us / US_PER_S;
    rig->now.us += us;
}

static void advance(struct rig *first, uint64_t us)
{
    advance_one(first, us);
    for (struct rig *rig = first->next; rig && rig != first; rig = rig->next)
        advance_one(rig, us);
}

void rig_run_ms(struct rig *rig, uint64_t ms)
{
    for (; ms; ms--)
        advance(rig, US_PER_MS);
}

void rig_commit(struct rig *rig)
{
    if (throng_server_commit(rig->server) != THRONG_OK)
        cr_assert_fail("the commit failed: %s", throng_server_error(rig->server));
    rig_carry_feed(rig);
}

void rig_frame(struct rig *rig)
{
    uint64_t tick_us = model_tick_us(&rig->options.model);
    rig_commit(rig);
    rig_run_ms(rig, tick_us / US_PER_MS - 1);
    advance(rig, US_PER_MS + tick_us % US_PER_MS);
}

/* Players ------------------------------------------------------------------------------------- */

static void record(struct player *player, enum happening what, struct throng_replica *replica,
                   enum throng_despawn_reason reason)
{
    player->events = array_grow(NULL, player->events, &player->event_capacity,
                                player->event_count + 1, sizeof *player->events);
    player->events[player->event_count++] =
        (struct event){what, throng_replica_guid(replica), player->rig->now.us, reason};
    if (player->inspect && what != DESPAWNED)
        player->inspect(player, replica);
}

static void on_spawned(void *user, struct throng_replica *replica)
{
    struct player *player = user;
    record(player, SPAWNED, replica, 0);
    if (player->options.callbacks.spawned)
        player->options.callbacks.spawned(player, replica);
}

static void on_updated(void *user, struct throng_replica *replica, const uint16_t *properties,
                       size_t count)
{
    struct player *player = user;
    record(player, UPDATED, replica, 0);
    if (player->options.callbacks.updated)
        player->options.callbacks.updated(player, replica, properties, count);
}

static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    struct player *player = user;
    record(player, DESPAWNED, replica, reason);
    if (player->options.callbacks.despawned)
        player->options.callbacks.despawned(player, replica, reason);
}

uint32_t player_count_events(const struct player *player, enum happening what)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < player->event_count; i++)
        count += player->events[i].what == what;
    return count;
}

struct token_order rig_order(const struct rig *rig, uint64_t client_id)
{
    return (struct token_order){client_id, rig->now.unix_s, rig->now.unix_s + 60,
                                15,        &rig->address,   .address_count = 1};
}

struct player *rig_add_player(struct rig *rig, const uint8_t *token,
                              struct throng_client_options options)
{
    cr_assert_lt(rig->player_count, RIG_PLAYERS);
    uint32_t index = rig->player_count++;
    struct player *player = &rig->players[index];
    player->rig = rig;
    player->address = (struct address){{198, 51, 100, (uint8_t)index}, 50000, ADDRESS_IPV4};
    player->shard = player->served_by = index % rig->options.capacity.shards;
    if (!token)
        return player;

    memcpy(player->token, token, sizeof player->token);
    random_fill(&rig->random, player->seed, sizeof player->seed);
    options.user = player;
    options.seed = player->seed;
    player->options = options;
    options.callbacks.spawned = on_spawned;
    options.callbacks.updated = on_updated;
    options.callbacks.despawned = on_despawned;
    player->client = throng_client_create(token, THRONG_TOKEN_BYTES, &options, NULL);
    cr_assert_not_null(player->client);
    return player;
}

struct player *rig_dial_with(struct rig *rig, uint64_t client_id,
                             struct throng_client_options options)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    struct token_order order = rig_order(rig, client_id);
    token_issue(&rig->realm, &order, &rig->random, token);
    struct player *player = rig_add_player(rig, token, options);
    player->id = client_id;
    return player;
}

struct player *rig_dial(struct rig *rig, uint64_t client_id)
{
    /* Both ciphers, in every test with more than one player. */
    return rig_dial_with(rig, client_id,
                         (struct throng_client_options){.without_aes = rig->player_count % 2});
}

enum throng_disconnect_reason rig_await(struct player *player)
{
    while (throng_client_state(player->client) == THRONG_CLIENT_CONNECTING)
        rig_run_ms(player->rig, 1);
    return throng_client_reason(player->client);
}

struct player *rig_join(struct rig *rig, uint64_t client_id)
{
    struct player *player = rig_dial(rig, client_id);
    cr_assert_eq(rig_await(player), THRONG_DISCONNECT_NONE);
    return player;
}

enum counter rig_inject(struct player *from, const uint8_t *data, size_t size)
{
    struct rig *rig = from->rig;
    uint64_t before[COUNTER_COUNT];
    poll_shards(rig);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        before[counter] = rig_counter(rig, counter);
    links_send_up(from, data, size);
    poll_shards(rig);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (is_outcome(counter) && rig_counter(rig, counter) != before[counter])
            return counter;
    return COUNTER_COUNT;
}

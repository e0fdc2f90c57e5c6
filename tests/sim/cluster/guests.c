#include "tests/sim/cluster/guests.h"

#include "tests/sim/rig/story.h"

struct guests guests;
static uint32_t calls[FLEET_NODES][RIG_PLAYERS];

static void on_joined(void *user, uint64_t client_id, const uint8_t *user_data)
{
    (void)user;
    cr_assert_eq(user_data[THRONG_USER_DATA_BYTES - 1], (uint8_t)client_id);
    transcript_add(SIMULATION, "join %lu", client_id);
}

static void on_left(void *user, uint64_t client_id, enum throng_disconnect_reason reason)
{
    (void)user;
    transcript_add(SIMULATION, "leave %lu %s", client_id, throng_disconnect_reason_name(reason));
}

static void on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                      const struct throng_value *args, size_t count)
{
    (void)user;
    cr_assert_eq(throng_server_owner(rig->server, actor), client_id);
    transcript_add(SIMULATION, "%s %u", rpcs[rpc].name, call_from(rpc, args, count).number);
}

static void on_input(void *user, uint64_t client_id, uint64_t number, uint64_t lost,
                     const void *data, size_t size)
{
    (void)user;
    guests.inputs++;
    guests.inputs_lost += (uint32_t)lost;
    cr_assert(size == sizeof client_id && load_uint(data, size) == client_id);
    cr_assert_eq(number, guests.inputs + guests.inputs_lost);
}

void guests_start_with(struct rig_options options)
{
    options.callbacks = (struct throng_server_callbacks){
        .joined = on_joined, .left = on_left, .called = on_called, .input = on_input};
    transcript_listen_to_server(&options.callbacks);
    rig = rig_create(options);
    plain = calls_class((struct throng_class_spec){.path = PAWN});
    struct fleet *fleet = fleet_create(rig);
    guests = (struct guests){fleet, .origin = fleet->nodes};
    guests.east = fleet_add(fleet, ROLE_EDGE);
    guests.west = fleet_add(fleet, ROLE_EDGE);
    for (struct node *node = guests.origin; node <= guests.west; node++) {
        node->config.edge_timeout_us = 3 * US_PER_S;
        node->config.restore_wait_us = 2 * US_PER_S;
        node_start(node);
    }
    fleet_settle(fleet);
}

void guests_start(void)
{
    guests_start_with(rig_defaults());
}

void guests_stop(void)
{
    fleet_destroy(guests.fleet);
    transcript_free_all();
    memset(calls, 0, sizeof calls);
}

struct pass pass_for(uint64_t client_id)
{
    const struct address addresses[] = {rig->address, guests.east->rig->address,
                                        guests.west->rig->address};
    uint8_t user_data[THRONG_USER_DATA_BYTES];
    memset(user_data, (uint8_t)client_id, sizeof user_data);
    struct token_order order = rig_order(rig, client_id);
    order.addresses = addresses;
    order.address_count = COUNT_OF(addresses);
    order.user_data = user_data;
    struct pass pass = {.client_id = client_id};
    token_issue(&rig->realm, &order, &rig->random, pass.token);
    return pass;
}

uint32_t *guest_calls(const struct player *player)
{
    return &calls[player->rig->node - guests.origin][player - player->rig->players];
}

static void count_call(void *player, struct throng_replica *replica, int rpc,
                       const struct throng_value *args, size_t count)
{
    (void)replica, (void)rpc, (void)args, (void)count;
    ++*guest_calls(player);
}

/* A rig takes all that its player sends, so the client is shown only one of the addresses. */
struct player *guest_dial(const struct node *node, const struct pass *pass)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    struct token shown;
    cr_assert(token_read(pass->token, sizeof token, &shown, NULL));
    shown.terms.addresses[0] = node->rig->address;
    shown.terms.address_count = 1;
    token_write(&shown, token);
    struct player *player = rig_add_player(
        node->rig, token, (struct throng_client_options){.callbacks.called = count_call});
    player->id = pass->client_id;
    game_view(player, 0, 0);
    return player;
}

enum throng_disconnect_reason guest_try(const struct node *node, const struct pass *pass)
{
    return rig_await(guest_dial(node, pass));
}

struct player *guest_join(const struct node *node, uint64_t client_id)
{
    struct pass pass = pass_for(client_id);
    struct player *player = guest_dial(node, &pass);
    AWAIT(throng_client_is_synced(player->client));
    game_frames(rig, 3);
    transcript_forget(SIMULATION);
    return player;
}

throng_actor guest_pawn(const struct player *player)
{
    throng_actor pawn = game_spawn(rig, plain, 1, 0);
    give_to(pawn, player);
    AWAIT(game_replica(player, pawn));
    return pawn;
}

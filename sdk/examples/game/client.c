/* Skirmish's client: `skirmish TOKEN_FILE`. */
#include <stdio.h>

#include "player.h"
#include "screen.h"

/* Prediction ---------------------------------------------------------------------------------- */

static uint64_t pending_inputs(const struct player *player)
{
    return throng_client_last_input(player->client) -
           throng_client_input_done(player->client, player->own);
}

/* Sends a step, and takes it at once. */
static void predict(struct player *player)
{
    uint8_t input = (uint8_t)player->direction;
    if (!player->own || !player->is_walking ||
        throng_client_input(player->client, &input, 1, NULL) != THRONG_OK)
        return;
    player->inputs[throng_client_last_input(player->client) % PENDING_INPUTS] = input;
    if (pending_inputs(player) <= PENDING_INPUTS)
        player->is_walking = step(player->predicted, input);
}

/* Starts again from the simulation's word, and replays the steps that it has yet to take. */
static bool reconcile(struct player *player)
{
    struct game_fighter own;
    if (game_fighter_read(player->client, player->own, &own, NULL) != THRONG_OK)
        return false;
    uint64_t last = throng_client_last_input(player->client), pending = pending_inputs(player);
    for (; pending && pending <= PENDING_INPUTS; pending--)
        step(own.position, player->inputs[(last - pending + 1) % PENDING_INPUTS]);
    bool was_wrong =
        own.position[0] != player->predicted[0] || own.position[1] != player->predicted[1];
    memcpy(player->predicted, own.position, sizeof own.position);
    return was_wrong;
}

/* Callbacks ----------------------------------------------------------------------------------- */

/* Only its owner is sent a fighter's last input. */
static void spawned(void *user, struct throng_replica *replica)
{
    struct player *player = user;
    int last_input = throng_class_find_property(throng_replica_class(replica), "last_input");
    if (throng_replica_get(replica, last_input).kind == THRONG_KIND_NONE)
        return;
    player->own = replica;
    reconcile(player);
}

static void updated(void *user, struct throng_replica *replica, const uint16_t *properties,
                    size_t count)
{
    (void)properties, (void)count;
    struct player *player = user;
    if (replica == player->own)
        player->corrections += reconcile(player);
}

static void despawned(void *user, struct throng_replica *replica, enum throng_despawn_reason reason)
{
    (void)reason;
    struct player *player = user;
    if (replica == player->own)
        player->own = NULL;
}

/* Another's shot waits until its shooter is drawn there. The player's own is late enough. */
static void called(void *user, struct throng_replica *replica, int rpc,
                   const struct throng_value *values, size_t count)
{
    struct player *player = user;
    struct throng_client *client = player->client;
    struct tracer tracer = {.time_us = replica == player->own ? throng_client_render_time_us(client)
                                                              : throng_replica_time_us(replica)};
    if (!game_fighter_shot_take(client, replica, rpc, values, count, &tracer.shot, NULL))
        return;
    player->tracers[player->shots++ % TRACERS] = tracer;

    struct game_fighter shooter, victim;
    const struct throng_replica *hit = throng_client_find(client, tracer.shot.victim);
    if (hit && game_fighter_read(client, replica, &shooter, NULL) == THRONG_OK &&
        game_fighter_read(client, hit, &victim, NULL) == THRONG_OK)
        snprintf(player->news, sizeof player->news, "%s hit %s", shooter.name, victim.name);
}

/* The loop ------------------------------------------------------------------------------------ */

/* A terminal does not tell when a key is let go, so a fighter walks on until it is stopped. */
static void obey(struct player *player, int key)
{
    static const char walks[DIRECTIONS] = {'d', 's', 'a', 'w'};
    const char *walk = memchr(walks, key, sizeof walks);
    struct game_fighter_fire_args fire = {(uint8_t)player->direction};
    if (walk)
        player->direction = (unsigned)(walk - walks);
    if (walk || key == 'x')
        player->is_walking = walk;
    else if (key == ' ')
        game_fighter_fire_call(player->client, player->own, &fire, NULL);
    else if (key == 'e')
        game_fighter_heal_call(player->client, player->own, NULL);
    else if (key == 'q')
        throng_client_disconnect(player->client);
}

static bool is_playing(const struct player *player)
{
    return throng_client_state(player->client) != THRONG_CLIENT_DISCONNECTED;
}

static bool play(struct player *player, struct throng_socket *udp, struct throng_error *error)
{
    for (uint64_t tick_us = now_us(); is_playing(player);) {
        if (throng_socket_poll(udp, 10, error) != THRONG_OK)
            return false;
        for (int key; is_playing(player) && (key = screen_key());)
            obey(player, key);
        if (now_us() >= tick_us) {
            predict(player);
            tick_us = next_tick_us(tick_us);
        }
        draw(player);
    }
    enum throng_disconnect_reason reason = throng_client_reason(player->client);
    snprintf(error->message, sizeof error->message, "disconnected: %s %s",
             throng_disconnect_reason_name(reason), throng_client_refusal(player->client));
    return reason == THRONG_DISCONNECT_LEFT;
}

int main(int argc, char **argv)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("usage: skirmish TOKEN_FILE, with a file from `throngctl token create`\n", stderr);
        return 2;
    }
    size_t size = fread(token, 1, sizeof token, file);
    fclose(file);

    struct player player = {0};
    struct throng_error error;
    struct throng_client_options options = {
        .callbacks = {.spawned = spawned,
                      .updated = updated,
                      .despawned = despawned,
                      .called = called},
        .user = &player,
        .buffer_us = 100000,
    };
    player.client = throng_client_create(token, size, &options, &error);
    struct throng_socket *udp = player.client ? throng_socket_open(player.client, &error) : NULL;
    bool ended_well = false;
    if (udp) {
        screen_open();
        ended_well = play(&player, udp, &error);
        screen_close();
    }
    throng_socket_close(udp);
    throng_client_destroy(player.client);
    if (!ended_well)
        fprintf(stderr, "skirmish: %s\n", error.message);
    return !ended_well;
}

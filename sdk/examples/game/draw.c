/* One picture: the player's own fighter as predicted, and all else as interpolated. */
#include <inttypes.h>

#include "player.h"
#include "screen.h"

enum {
    TRACER_US = 150000
};

static const char *const arrows[DIRECTIONS] = {">", "v", "<", "^"};

/* A square is two characters wide. */
static void put(const float position[3], enum colour colour, const char *glyph)
{
    screen_print((int)floorf(position[0] * 2 + 1), (int)lroundf(position[1]), colour, "%s", glyph);
}

static void draw_tracer(const struct tracer *tracer, uint64_t time_us)
{
    const float *from = tracer->shot.from, *to = tracer->shot.to;
    float across = to[0] - from[0], down = to[1] - from[1];
    int steps = (int)(hypotf(across, down) / STRIDE);
    if (!tracer->time_us || time_us - tracer->time_us > TRACER_US)
        return;
    for (int i = 1; i <= steps; i++) {
        float part = (float)i / (float)steps;
        put((float[3]){from[0] + across * part, from[1] + down * part}, YELLOW,
            i == steps    ? "*"
            : across != 0 ? "-"
                          : "|");
    }
}

static void draw_replica(const struct player *player, const struct throng_replica *replica)
{
    struct game_pickup pickup;
    struct game_fighter fighter;
    if (replica == player->own ||
        throng_client_render_time_us(player->client) < throng_replica_spawn_time_us(replica))
        return;
    if (game_pickup_read(player->client, replica, &pickup, NULL) == THRONG_OK)
        put(pickup.position, CYAN, pickup.is_medkit ? "+" : "=");
    else if (game_fighter_read_smooth(player->client, replica, &fighter, NULL) == THRONG_OK)
        put(fighter.position, RED, arrows[fighter.direction]);
}

static void draw_own(const struct player *player)
{
    struct throng_client *client = player->client;
    struct game_fighter own;
    struct game_fighter_bag_item ammo = {0}, medkits = {0};
    if (game_fighter_read(client, player->own, &own, NULL) != THRONG_OK)
        return;
    game_fighter_bag_read_item(client, player->own, GAME_FIGHTER_BAG_KEY_AMMO, &ammo, NULL);
    game_fighter_bag_read_item(client, player->own, GAME_FIGHTER_BAG_KEY_MEDKIT, &medkits, NULL);
    put(own.position, GREY, ".");
    put(player->predicted, GREEN, arrows[player->direction]);
    screen_print(0, ROWS, GREEN, "%s  health %u  ammo %u  medkits %u  frags %u", own.name,
                 own.health, ammo.value, medkits.value, own.frags);
    screen_print(0, ROWS + 2, GREY, "predicted %.2f,%.2f  confirmed %.2f,%.2f  corrections %u",
                 player->predicted[0], player->predicted[1], own.position[0], own.position[1],
                 player->corrections);
}

void draw(const struct player *player)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            screen_print(2 * column, row, GREY, field[row][column] == '#' ? "##" : "  ");
    for (int i = 0; i < TRACERS; i++)
        draw_tracer(&player->tracers[i], throng_client_render_time_us(player->client));
    for (struct throng_replica *it = NULL; (it = throng_client_next(player->client, it));)
        draw_replica(player, it);
    if (player->own)
        draw_own(player);

    struct throng_client_stats link = throng_client_stats(player->client);
    screen_print(0, ROWS + 1, YELLOW, "%s", player->own ? player->news : "joining...");
    screen_print(0, ROWS + 3, GREY,
                 "round trip %" PRIu64 " ms  jitter %" PRIu64 " ms  loss %.0f%% down, %.0f%% up",
                 link.round_trip_us / 1000, link.jitter_us / 1000, link.loss_down * 100,
                 link.loss_up * 100);
    screen_print(0, ROWS + 4, PLAIN,
                 "arrows or wasd: walk   x: stop   space: fire   e: heal   q: quit");
    screen_show();
}

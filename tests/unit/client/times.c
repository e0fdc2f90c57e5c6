/* The clocks and the buffer, under times that no sane appliance or game would give. */
#include <math.h>

#include "tests/unit/client/fixture.h"

enum {
    GUID = 2,
    RUNS = 60,
    PACKETS = 150,
};

TestSuite(times, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static void connect_with(struct throng_client_options options)
{
    fixture_start();
    throng_client_destroy(client);
    client = throng_client_create(peer.token_bytes, THRONG_TOKEN_BYTES, &options, NULL);
    shake_hands();
    add_class_part(PLAYER_GUID, player, 0);
    deliver();
}

/* It answers the client's next packet, which is then due. */
static void add_clock(uint64_t time_us, uint32_t held_us, uint32_t seen)
{
    struct datagram sent = take();
    cr_assert_neq(sent.size, 0);
    peer_open(&peer, &sent);
    struct link link = peer.link;
    link.received.seen = seen;
    uint8_t bytes[32];
    add_bytes(bytes, (size_t)(put_clock(bytes, &link, time_us - held_us, time_us) - bytes));
}

Test(times, a_game_that_polls_without_pause_still_corrects_its_clock)
{
    const uint64_t ahead_us = 9 * US_PER_S, error_us = US_PER_MS;
    connect_with((struct throng_client_options){0});
    now_us = round_up(now_us, TIME_UNIT_US);
    add_clock(now_us + ahead_us - error_us, 0, 1);
    deliver();
    add_clock(now_us + ahead_us, 0, 1);
    deliver();
    cr_assert_eq(throng_client_time_us(client), now_us + ahead_us - error_us);
    for (uint64_t end_us = now_us + 20 * error_us; now_us < end_us; take())
        now_us += 5;
    cr_assert_eq(throng_client_time_us(client), now_us + ahead_us);
}

/* Mostly of a frame's size, and else of any, up to so many bits. */
static uint64_t wild(struct random *random, unsigned most_bits)
{
    uint64_t dice = random_u64(random);
    return random_u64(random) & low_bits(dice % 4 ? 16 : 1 + dice / 4 % most_bits);
}

static void send_wildly(struct random *random, struct actor *actor, uint64_t frame,
                        uint64_t time_us)
{
    add_tag(MESSAGE_FRAME, frame);
    add_varint(time_in_units(time_us));
    if (!throng_client_due_us(client) && random_u64(random) % 2)
        add_clock(random_u64(random) % 2 ? time_us : wild(random, 55), (uint32_t)wild(random, 24),
                  (uint32_t)random_u64(random));
    if (random_u64(random) % 4)
        actor_set(actor, POSITION, throng_vec3((double)wild(random, 40) / 100, -1, 0));
    add_open(0, actor);
    for (uint64_t lost = random_u64(random) % 8 ? 0 : wild(random, 4) % 40; lost; lost--)
        peer_seal(&peer, pending.data, 0);
    deliver();
}

static void expect_sense(struct random *random, uint64_t *world_us, uint64_t *render_us)
{
    cr_assert(throng_client_time_us(client) >= *world_us &&
              throng_client_render_time_us(client) >= *render_us);
    *world_us = throng_client_time_us(client);
    *render_us = throng_client_render_time_us(client);
    const struct throng_replica *replica = throng_client_find(client, GUID);
    struct throng_value drawn = throng_replica_get_smooth(replica, POSITION);
    struct throng_value any = throng_replica_get_at(replica, POSITION, wild(random, 63) * 2);
    struct throng_client_stats stats = throng_client_stats(client);
    cr_assert(isfinite(drawn.as.vector[0]) && drawn.as.vector[1] == -1 &&
              isfinite(any.as.vector[0]) && throng_replica_lag_us(replica) <= *render_us);
    cr_assert(stats.loss_down >= 0 && stats.loss_down <= 1 && stats.loss_up >= 0 &&
              stats.loss_up <= 1);
}

Test(times, wild_ones_turn_no_clock_back_and_every_value_is_finite)
{
    for (uint64_t run = 0; run < RUNS; run++) {
        struct random random = random_from_number(run);
        connect_with((struct throng_client_options){
            .buffer_us = 1 + (uint32_t)(random_u64(&random) % US_PER_S),
            .extrapolation_us = (uint32_t)wild(&random, 32),
            .teleport_speed = (double)(run % 2 * wild(&random, 40)),
        });
        struct actor actor = actor_make(GUID, SECTIONS_OF_OWNER);
        actor_set(&actor, POSITION, throng_vec3(0, -1, 0));
        uint64_t frame = 1, time_us = 0, world_us = 0, render_us = 0;
        for (int packet = 0; packet < PACKETS; packet++) {
            frame += wild(&random, 40) % (run % 3 ? 3 : UINT64_MAX);
            time_us += wild(&random, 1 + run % 47);
            send_wildly(&random, &actor, frame, time_us);
            expect_sense(&random, &world_us, &render_us);
            now_us += wild(&random, 20);
            throng_client_receive(client, NULL, 0, now_us - (packet % 9 ? 0 : now_us / 2));
            expect_sense(&random, &world_us, &render_us);
        }
        cr_assert_eq(throng_client_state(client), THRONG_CLIENT_CONNECTED);
    }
}

/* A device without RSS: the shards share the connections among themselves. */
#include "tests/sim/rig/story.h"

enum {
    CLIENTS = 60
};

static void start(void)
{
    struct rig_options options = rig_defaults();
    options.capacity.shards = 3;
    options.needs_steering = true;
    rig = rig_create(options);
    plain = game_class(rig, (struct throng_class_spec){0});
}

TestSuite(steering, .init = start, .fini = rules_stop);

static bool all_see(throng_actor actor)
{
    for (uint32_t i = 0; i < rig->player_count; i++)
        if (!game_replica(&rig->players[i], actor))
            return false;
    return true;
}

/* They are all behind one NAT, so only their ports differ. */
Test(steering, shares_connections_evenly_when_every_packet_lands_on_one_shard)
{
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    for (uint32_t id = 0; id < CLIENTS; id++) {
        struct player *player = rig_dial(rig, id);
        player->address = rig->players[0].address;
        player->address.port += id;
        player->shard = 0;
        game_view(player, 0, 0);
    }
    game_frames(rig, 10);
    cr_assert(all_see(actor));
    /* 20 each, and a fair hash is within three standard deviations of that. */
    for (uint32_t shard = 0; shard < 3; shard++) {
        uint32_t count = shard_connection_count(rig->shards[shard]);
        cr_assert(count >= 9 && count <= 31, "shard %u has %u of %u", shard, count, CLIENTS);
    }
    cr_assert_eq(rig_counter(rig, COUNTER_DROP_FORWARD_FULL), 0);
    cr_assert_eq(rig_counter(rig, COUNTER_PATH_CHALLENGES), 0);
}

Test(steering, lets_a_client_join_whose_packets_land_on_any_shard)
{
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    struct player *player = rig_dial(rig, 1);
    player->up.delay_ms = 3;
    game_view(player, 0, 0);
    rig_commit(rig);
    for (uint32_t ms = 0; ms < 300; ms++) {
        player->shard = rig_pick(rig, 3);
        rig_run_ms(rig, 1);
    }
    cr_assert(all_see(actor));
    cr_assert_eq(rig_counter(rig, COUNTER_DROP_STRANGER), 0);
    cr_assert_eq(rig_counter(rig, COUNTER_PATH_CHALLENGES), 0);
}

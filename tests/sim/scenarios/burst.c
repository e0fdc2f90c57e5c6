/* Faults that other replication systems shipped: too much at once. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/sim/rig/rules.h"

TestSuite(scenarios_of_load, .init = rules_start, .fini = rules_stop);

enum {
    CROWD = 10000,
    VITAL = 100, /* the last of them */
    RATE_BYTES_PER_S = 100000,
    SLACK_BYTES = 1 << 20,
};

static throng_actor crowd[CROWD];

/* The world maps its own memory, so the allocator's statistics would miss it. */
static size_t mapped_bytes(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(line, NULL, 10) * (size_t)getpagesize();
}

static void spawn_unseen(void)
{
    const struct throng_class *vital = game_class(rig, (struct throng_class_spec){.priority = 10});
    for (size_t i = 0; i < CROWD; i++) {
        crowd[i] = game_spawn(rig, i < CROWD - VITAL ? plain : vital, 10, 0);
        give_trait(crowd[i], THRONG_TRAIT_GROUPS, 1);
    }
    game_frames(rig, REST_FRAMES);
    cr_assert_eq(ann->event_count, 0);
}

/* An open takes at most 40 bytes, so 4 s of Ann's budget are enough, whatever Bob does. */
static void reveal(void)
{
    uint64_t start = ann->wire_bytes_down;
    give_client_trait(ann, THRONG_CLIENT_TRAIT_GROUPS, 1);
    give_client_trait(bob, THRONG_CLIENT_TRAIT_GROUPS, 1);
    for (uint64_t frame = 1; frame <= 4 * 30; frame++) {
        rig_frame(rig);
        cr_assert_leq(ann->wire_bytes_down - start, RATE_BYTES_PER_S * (frame + 2) / 30);
    }
    cr_assert_eq(throng_client_replica_count(ann->client), CROWD);
    for (size_t i = 0; i < VITAL; i++)
        cr_assert_geq(ann->events[i].guid, throng_server_guid(rig->server, crowd[CROWD - VITAL]));
}

static void write_crowd(uint64_t first_value, uint64_t frames)
{
    for (uint64_t value = first_value; value < first_value + frames; value++) {
        for (size_t i = 0; i < CROWD; i++)
            game_set(rig, crowd[i], HEALTH, throng_uint(value));
        rig_frame(rig);
    }
}

Test(scenarios_of_load, burst)
{
    spawn_unseen();
    bob->up.loss = 1;
    reveal();
    cr_assert_lt(bob->wire_bytes_down, 2 * RATE_BYTES_PER_S, "state stops after 1.5 s of silence");
    bob->up.loss = 0;
    game_frames(rig, 4 * 30);
    cr_assert_eq(throng_client_replica_count(bob->client), CROWD);
    expect_traffic_to_stop();

    throng_client_disconnect(ann->client);
    throng_client_disconnect(bob->client);
    write_crowd(1, 20);
    cr_assert_eq(world_status(rig->world).connections, 0);
    size_t before = mapped_bytes();
    write_crowd(21, 1000000 / CROWD);
    cr_assert_lt(mapped_bytes(), before + SLACK_BYTES, "from %zu to %zu bytes", before,
                 mapped_bytes());

    struct player *late = game_join(rig, ann->id);
    game_frames(rig, 4 * 30);
    cr_assert_eq(late->event_count, CROWD);
    cr_assert_eq(game_seen(late, crowd[0], HEALTH), 120);
}

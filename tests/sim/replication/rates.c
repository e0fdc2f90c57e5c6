/* How much is sent, how often, and what goes first. */
#include "tests/sim/rig/game.h"

static struct rig *rig_at_rate(double rate_bytes_per_s)
{
    struct rig_options options = rig_defaults();
    options.model.rate_bytes_per_s = rate_bytes_per_s;
    return rig_create(options);
}

static struct throng_value filler(size_t size)
{
    static char text[1000];
    memset(text, 'x', sizeof text);
    struct throng_value value = throng_bytes(text, size);
    value.kind = THRONG_KIND_STRING;
    return value;
}

Test(budget, ten_times_the_demand_stays_within_the_rate_and_starves_nobody)
{
    struct rig *rig = rig_at_rate(8000);
    struct player *player = game_join(rig, 7);
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){.priority = 3});
    throng_actor actors[120];
    for (size_t i = 1; i < COUNT_OF(actors); i++)
        actors[i] = game_spawn(rig, cls, 10, 0);
    actors[0] = game_spawn(rig, game_class(rig, (struct throng_class_spec){.priority = 1}), -99, 0);

    uint64_t start = player->wire_bytes_down;
    for (uint64_t frame = 1; frame <= 1800; frame++) {
        for (size_t i = 0; i < COUNT_OF(actors); i++)
            game_set(rig, actors[i], HEALTH, throng_uint(frame));
        rig_frame(rig);
        if (player->wire_bytes_down - start > 8000 * frame / 30 + 1262)
            cr_assert_fail("over budget in frame %lu", frame);
    }
    cr_assert_gt(player->wire_bytes_down - start, 8000 * 60 * 95 / 100);
    /* It weighs a thirtieth of the others, which wait about half a second. */
    cr_assert_gt(game_seen(player, actors[0], HEALTH), 1800 - 30 * 20);
    rig_destroy(rig);
}

/* Of equal actors whose health gains `step` in every frame: the most frames that one is behind.
 * One more, of a lower priority, gets a new name of that size in every frame. */
static uint64_t longest_wait(struct rig_options options, size_t count, uint64_t step,
                             size_t name_size)
{
    struct rig *rig = rig_create(options);
    struct player *player = game_join(rig, 7);
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    throng_actor *actors = calloc(count, sizeof *actors);
    for (size_t i = 0; i < count; i++)
        actors[i] = game_spawn(rig, cls, 1, 0);
    throng_actor named =
        game_spawn(rig, game_class(rig, (struct throng_class_spec){.priority = 0.5}), 1, 0);
    while (player->event_count <= count)
        rig_frame(rig);

    uint64_t longest = 0;
    for (uint64_t frame = 1; frame <= 12; frame++) {
        for (size_t i = 0; i < count; i++)
            game_set(rig, actors[i], HEALTH, throng_uint(frame * step));
        game_set(rig, named, NAME, filler(name_size - (name_size ? frame % 2 : 0)));
        rig_frame(rig);
        for (size_t i = 0; i < count; i++)
            longest = max_u64(longest, frame - game_seen(player, actors[i], HEALTH) / step);
    }
    free(actors);
    rig_destroy(rig);
    return longest;
}

Test(budget, equal_actors_take_turns_wherever_in_a_packet_the_credit_ends)
{
    for (uint32_t credit = 1300; credit <= 1700; credit += 100) {
        struct rig_options options = rig_defaults();
        options.model.rate_bytes_per_s = credit * options.model.tick_hz;
        options.model.idle_credit_ticks = 1;
        uint64_t frames = longest_wait(options, 1500, 1, 0);
        cr_expect_leq(frames, 4, "%lu frames, with %u bytes a tick", frames, credit);
    }
}

Test(budget, a_large_record_does_not_take_the_room_of_more_urgent_deltas)
{
    struct rig_options options = rig_defaults();
    options.model.rate_bytes_per_s = 1400 * options.model.tick_hz;
    options.model.idle_credit_ticks = 1;
    cr_assert_eq(longest_wait(options, 195, 1 << 24, 1000), 1);
}

Test(budget, equal_actors_take_turns_when_the_packets_of_a_tick_run_out_before_its_credit)
{
    struct rig_options options = rig_defaults();
    options.model.rate_bytes_per_s = HIGHEST_RATE_BYTES_PER_S;
    options.model.tick_hz = 10;
    options.capacity.channels_per_connection = 20000;
    uint64_t frames = longest_wait(options, 20000, 1 << 24, 0);
    cr_assert(frames >= 1 && frames <= 4, "%lu frames", frames);
}

Test(budget, spawns_arrive_in_the_order_of_the_priority_table)
{
    struct rig *rig = rig_at_rate(2000);
    struct player *player = rig_join(rig, 7);
    const struct throng_class *plain = game_class(rig, (struct throng_class_spec){0});
    const struct throng_class *vital = game_class(rig, (struct throng_class_spec){.priority = 3});
    /* The viewer faces +Y. Priority times weight: 0.2, 0.4, 0.6, 1, 1.2, 2, 3, 4, 6. */
    throng_actor order[] = {
        game_spawn(rig, plain, 0, -21), game_spawn(rig, plain, 0, -6),
        game_spawn(rig, vital, 0, -21), game_spawn(rig, plain, 20, 10),
        game_spawn(rig, vital, 0, 81),  game_spawn(rig, plain, 10, 70),
        game_spawn(rig, vital, 0, -4),  game_spawn(rig, plain, 0, 0),
        game_spawn(rig, vital, 0, 79),
    };
    for (size_t i = 0; i < COUNT_OF(order); i++)
        game_set(rig, order[i], NAME, filler(700));
    game_set(rig, order[7], YAW, throng_real(90));
    throng_server_view_actor(rig->server, player->id, order[7]);
    game_frames(rig, 240);

    cr_assert_eq(player->event_count, COUNT_OF(order));
    for (size_t i = 0; i < COUNT_OF(order); i++)
        cr_assert_eq(player->events[COUNT_OF(order) - 1 - i].guid,
                     throng_server_guid(rig->server, order[i]), "place %zu", i);
    rig_destroy(rig);
}

Test(budget, a_large_record_saves_credit_though_small_ones_keep_coming)
{
    struct rig *rig = rig_at_rate(3000);
    struct player *player = game_join(rig, 7);
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    throng_actor small = game_spawn(rig, cls, 1, 0), large = game_spawn(rig, cls, 1, 0);
    game_frames(rig, 30);
    game_set(rig, large, NAME, filler(1000));
    for (uint64_t frame = 1; frame <= 30; frame++) {
        game_set(rig, small, HEALTH, throng_uint(frame));
        rig_frame(rig);
    }
    cr_assert_eq(throng_replica_get(game_replica(player, large), NAME).as.span.size, 1000);
    rig_destroy(rig);
}

Test(budget, a_new_class_counts_toward_what_is_due_so_its_first_actor_saves_credit_too)
{
    char path[MAX_PATH_BYTES] = {0};
    memset(path, 'p', sizeof path - 1);
    for (uint32_t movers = 4; movers <= 16; movers += 2) {
        struct rig *rig = rig_at_rate(3000);
        struct player *player = game_join(rig, 7);
        const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
        throng_actor actors[16], newcomer = 0;
        for (uint32_t i = 0; i < movers; i++)
            actors[i] = game_spawn(rig, cls, 1, 0);
        for (uint64_t frame = 1; frame <= 330; frame++) {
            for (uint32_t i = 0; i < movers; i++)
                game_set(rig, actors[i], HEALTH, throng_uint(frame));
            if (frame == 300)
                newcomer = game_spawn(
                    rig, game_class(rig, (struct throng_class_spec){path, .priority = 9}), 1, 0);
            rig_frame(rig);
        }
        cr_assert_not_null(game_replica(player, newcomer), "with %u movers", movers);
        rig_destroy(rig);
    }
}

Test(budget, a_freeze_is_not_followed_by_a_flood)
{
    struct rig *rig = rig_at_rate(30000);
    struct player *player = game_join(rig, 7);
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    for (int i = 0; i < 5000; i++)
        game_spawn(rig, cls, 1, 0);
    rig->now.us += 5 * US_PER_S;
    rig_run_ms(rig, 2);

    uint64_t start = player->wire_bytes_down;
    rig_frame(rig);
    cr_assert_gt(player->wire_bytes_down - start, 1800);
    cr_assert_leq(player->wire_bytes_down - start, 2000);
    rig_destroy(rig);
}

/* Each player's updates while one actor changes in every frame. */
static void count_updates(struct rig_options options, uint32_t players, uint32_t frames,
                          uint32_t *updates)
{
    struct rig *rig = rig_create(options);
    for (uint32_t i = 0; i < players; i++)
        game_join(rig, i);
    throng_actor actor = game_spawn(rig, game_class(rig, (struct throng_class_spec){0}), 1, 0);
    game_frames(rig, 60);
    for (uint64_t frame = 1; frame <= frames; frame++) {
        game_set(rig, actor, HEALTH, throng_uint(frame));
        rig_frame(rig);
    }
    for (uint32_t i = 0; i < players; i++)
        updates[i] = player_count_events(&rig->players[i], UPDATED);
    rig_destroy(rig);
}

Test(throttle, shares_its_rate_evenly_across_shards_and_keeps_the_fraction)
{
    const struct {
        double rate;
        bool lan;
        uint32_t shards, each;
    } cases[] = {{0, false, 1, 300}, {70, false, 1, 100}, {70, true, 1, 200},
                 {7, false, 1, 10},  {70, false, 3, 100}, {1000, false, 2, 300}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        struct rig_options options = rig_defaults();
        options.model.client_ticks_per_s = cases[c].rate;
        options.model.lan = cases[c].lan;
        options.capacity.shards = cases[c].shards;
        uint32_t updates[7];
        count_updates(options, COUNT_OF(updates), 300, updates);
        for (size_t i = 0; i < COUNT_OF(updates); i++)
            cr_assert(updates[i] + 1 >= cases[c].each && updates[i] <= cases[c].each + 1,
                      "case %zu, player %zu: %u updates", c, i, updates[i]);
    }
}

Test(update_rate, actors_keep_their_mean_rate_and_do_not_fall_due_together)
{
    struct rig *rig = rig_create(rig_defaults());
    struct player *player = game_join(rig, 7);
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){.update_hz = 7});
    throng_actor actors[100];
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        actors[i] = game_spawn(rig, cls, 1, 0);
    rig_frame(rig);

    uint32_t busiest = 0;
    for (uint64_t frame = 1; frame <= 300; frame++) {
        uint32_t before = player->event_count;
        for (size_t i = 0; i < COUNT_OF(actors); i++)
            game_set(rig, actors[i], HEALTH, throng_uint(frame));
        rig_frame(rig);
        busiest = (uint32_t)max_u64(busiest, player->event_count - before);
    }
    cr_assert_eq(player_count_events(player, UPDATED), 100 * 70);
    cr_assert_lt(busiest, 45);

    /* The last write arrives though no commit follows it. */
    rig_run_ms(rig, 300);
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        cr_assert_eq(game_seen(player, actors[i], HEALTH), 300);
    rig_destroy(rig);
}

Test(passes, come_no_faster_than_the_tick_rate_however_fast_the_commits)
{
    struct rig *rig = rig_create(rig_defaults());
    throng_actor actor = game_spawn(rig, game_class(rig, (struct throng_class_spec){0}), 1, 0);
    for (uint64_t commit = 0; commit < 2000; commit++) {
        game_set(rig, actor, HEALTH, throng_uint(commit));
        rig_commit(rig);
        rig_run_ms(rig, 5);
    }
    cr_assert_geq(rig_counter(rig, COUNTER_PASSES), 299);
    cr_assert_leq(rig_counter(rig, COUNTER_PASSES), 302);
    rig_destroy(rig);
}

Test(passes, follow_each_commit_at_once_again_after_one_came_late)
{
    struct rig *rig = rig_create(rig_defaults());
    struct player *player = game_join(rig, 7);
    throng_actor actor = game_spawn(rig, game_class(rig, (struct throng_class_spec){0}), 1, 0);
    game_frames(rig, 5);
    rig_run_ms(rig, 30);
    game_set(rig, actor, HEALTH, throng_uint(1));
    rig_commit(rig);
    rig_run_ms(rig, 3);

    uint64_t committed_us = 0;
    for (uint64_t frame = 2; frame < 40; frame++) {
        committed_us = rig->now.us;
        game_set(rig, actor, HEALTH, throng_uint(frame));
        rig_frame(rig);
    }
    cr_assert_eq(player_count_events(player, UPDATED), 39);
    cr_assert_eq(last_event(player)->at_us, committed_us);
    rig_destroy(rig);
}

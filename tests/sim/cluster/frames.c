/* An edge's world follows the origin's. What its clients get of that is in gaps.c. */
#include "control/cluster/frames/history.h"
#include "control/world/parts.h"
#include "tests/sim/cluster/fleet.h"
#include "tests/sim/rig/game.h"

static struct fleet *fleet;
static struct rig *rig;
static struct node *origin, *edge;
static const struct throng_class *plain;

static void start(void)
{
    fleet = fleet_start(rig_defaults(), 1);
    origin = &fleet->nodes[0];
    edge = &fleet->nodes[1];
    rig = origin->rig;
    plain = game_class(rig, (struct throng_class_spec){0});
}

static void stop(void)
{
    fleet_destroy(fleet);
}

TestSuite(cluster_frames, .init = start, .fini = stop);

static uint64_t portraits_of(const struct node *node)
{
    return cluster_status(node->cluster).portraits;
}

static void expect_alike(const struct node *node)
{
    fleet_settle(fleet);
    const struct world *original = rig->world, *mirror = node->rig->world;
    const struct snapshot *own = node->rig->snapshot;
    cr_assert_eq(own->frame, rig->snapshot->frame);
    cr_assert_eq(own->world_id, rig->snapshot->world_id);
    cr_assert_eq(own->time_us, rig->snapshot->time_us);
    cr_assert_eq(world_status(mirror).actors, world_status(original).actors);
    for (uint32_t index = 0; index < own->actor_end; index++) {
        const struct actor *actor = snapshot_actor(own, index);
        struct actor_info one, other;
        if (!actor)
            continue;
        cr_assert(world_find_actor(original, actor->guid, &one));
        cr_assert(world_find_actor(mirror, actor->guid, &other));
        cr_assert_eq(one.owner, other.owner);
        cr_assert_arr_eq(one.state, other.state, one.cls->state_size);
    }
}

/* Each frame moves all the actors, and replaces one. */
static void play(uint32_t frames)
{
    static throng_actor actors[8];
    static uint32_t turn;
    for (; frames; frames--, turn++) {
        throng_actor *oldest = &actors[turn % COUNT_OF(actors)];
        if (*oldest)
            cr_assert_eq(throng_server_destroy_actor(rig->server, *oldest), THRONG_OK);
        *oldest = throng_server_spawn(rig->server, plain, turn);
        for (size_t i = 0; i < COUNT_OF(actors) && actors[i]; i++) {
            game_move(rig, actors[i], turn, (double)i);
            game_set(rig, actors[i], TARGET, throng_reference(*oldest));
        }
        rig_frame(rig);
    }
}

Test(cluster_frames, an_edge_has_the_origins_actors_numbers_and_time_whenever_it_starts)
{
    play(20);
    expect_alike(edge);
    struct node *late = fleet_add(fleet, ROLE_EDGE);
    node_start(late);
    play(20);
    expect_alike(late);
    expect_alike(edge);
    cr_assert_eq(portraits_of(edge), 1);
    cr_assert_eq(portraits_of(late), 1);
}

Test(cluster_frames, a_lost_last_frame_is_noticed)
{
    play(5);
    edge->port->is_deaf = true;
    play(1);
    edge->port->is_deaf = false;
    rig_run_ms(rig, 300);
    cr_assert_eq(portraits_of(edge), 2);
    expect_alike(edge);
}

Test(cluster_frames, edges_that_miss_the_same_frame_share_a_portrait)
{
    for (int i = 0; i < 3; i++)
        node_start(fleet_add(fleet, ROLE_EDGE));
    play(30);
    uint64_t painted = portraits_of(origin);
    fleet->bus.loss = 1;
    play(1);
    fleet->bus.loss = 0;
    play(10);
    cr_assert_eq(portraits_of(origin), painted + 1);
    for (struct node *node = edge; node < fleet->nodes + fleet->node_count; node++)
        expect_alike(node);
}

Test(cluster_frames, an_edge_that_keeps_missing_frames_waits_longer_each_time)
{
    fleet->bus.most_bytes = 600;
    for (int i = 0; i < 75; i++) {
        edge->port->is_deaf = true;
        play(1);
        edge->port->is_deaf = false;
        play(3);
    }
    cr_assert(portraits_of(origin) > 5 && portraits_of(origin) < 15, "%lu in 10 s",
              portraits_of(origin));
    expect_alike(edge);
}

Test(cluster_frames, actors_come_to_rest_at_an_edge_though_the_origins_have_already)
{
    throng_actor actor = game_spawn(rig, plain, 0, 0);
    rig_frame(rig);
    node_freeze(edge, true);
    game_move(rig, actor, 1, 0);
    rig_frame(rig);
    rig_run_ms(rig, 3000);
    node_freeze(edge, false);
    rig_run_ms(rig, 10);
    cr_assert_not(snapshot_entry(edge->rig->snapshot, 0)->rests);
    rig_run_ms(rig, 3000);
    cr_assert(snapshot_entry(edge->rig->snapshot, 0)->rests);
    uint64_t frame = rig->snapshot->frame;
    rig_run_ms(rig, 1000);
    cr_assert_eq(rig->snapshot->frame, frame, "an idle cluster makes no frames");
}

Test(cluster_frames, a_viewer_outlasts_its_target_at_an_edge_for_as_long_as_at_the_origin)
{
    const struct views *views = &edge->rig->world->builder.views;
    struct player *player = rig_join(rig, 7);
    throng_actor target = game_spawn(rig, plain, 5, 0);
    cr_assert_eq(throng_server_view_actor(rig->server, 7, target), THRONG_OK);
    rig_frame(rig);
    cr_assert_eq(throng_server_destroy_actor(rig->server, target), THRONG_OK);
    rig_frame(rig);
    rig_run_ms(rig, 200);
    cr_assert_neq(views_find(views, 7), MAP_NONE);
    cr_assert_eq(snapshot_view(edge->rig->snapshot, views_find(views, 7))->eyes[0].point.x, 5);
    cr_assert(world_kick(rig->world, player->id));
    rig_run_ms(rig, 200);
    cr_assert_eq(views_count(views), 0);
}

Test(cluster_frames, an_edge_holds_frames_while_its_world_is_backed_up)
{
    size_t *retired_bytes = &edge->rig->world->heap.retired_bytes;
    uint64_t frame = edge->rig->snapshot->frame;
    *retired_bytes += 1 << 30;
    play(10);
    cr_assert_eq(edge->rig->snapshot->frame, frame);
    *retired_bytes -= 1 << 30;
    expect_alike(edge);
    cr_assert_eq(portraits_of(edge), 1);
}

Test(cluster_frames, an_edge_holds_more_frames_until_they_outlast_a_portraits_way)
{
    struct node *far = fleet_add(fleet, ROLE_EDGE);
    far->config.first_held_bytes = 1000;
    fleet->bus.most_bytes = 600;
    fleet->bus.delay_ms = 50;
    for (int i = 0; i < 2000; i++) /* for a portrait of several windows */
        game_set(rig, game_spawn(rig, plain, i, 9), NAME, throng_string("a name that takes room"));
    node_start(far);
    play(200);
    uint64_t portraits = portraits_of(far);
    play(60);
    cr_assert(portraits > 1 && portraits_of(far) == portraits, "%lu", portraits);
    cr_assert_eq(cluster_status(far->cluster).state, PEER_SERVING);
    cr_assert(strstr(far->news, "while a portrait travelled"), "%s", far->news);
}

static void expect_fatal(const struct node *node, const char *words)
{
    play(30);
    cr_assert_eq(node->reports[NEWS_FATAL], 1, "%s", node->news);
    cr_assert(strstr(node->news, words), "%s", node->news);
    cr_assert_neq(cluster_status(node->cluster).state, PEER_SERVING);
}

Test(cluster_frames, an_edge_that_cannot_hold_the_world_says_why)
{
    struct node *small = fleet_add(fleet, ROLE_EDGE), *other = fleet_add(fleet, ROLE_EDGE);
    small->rig->options.capacity.actors = 5;
    node_start(small);
    expect_fatal(small, "max_actors");
    node_start(other);
    struct throng_class_spec spec = {plain->spec.path, .always_relevant = true};
    cr_assert(world_add_class(other->rig->world, class_create(&spec, NULL), NULL));
    expect_fatal(other, plain->spec.path);
}

Test(cluster_frames, time_and_numbers_go_on_under_an_origin_with_an_earlier_clock)
{
    struct world *world = edge->rig->world;
    play(5);
    fleet_settle(fleet);
    uint64_t frame = world_snapshot(world)->frame, time_us = world_snapshot(world)->time_us;
    mirror_change_original(world);
    for (uint64_t step = 0; step < 2; step++) {
        struct told_frame told = {1, 1000 * (step + 1), reader_of("", 0)};
        cr_assert_eq(mirror_take_frame(world, &told, rig->now.us, NULL), MIRROR_APPLIED);
        cr_assert_eq(world_snapshot(world)->frame, frame + step + 1);
        cr_assert_eq(world_snapshot(world)->time_us, time_us + 1000 * step);
    }
}

Test(cluster_frames, shards_keep_their_snapshot_while_the_mirror_is_covered)
{
    struct world *world = edge->rig->world;
    const struct snapshot *shown = edge->rig->snapshot;
    uint64_t frame = shown->frame;
    mirror_cover(world);
    for (int i = 0; i < 5; i++) {
        mirror_take_frame(world, &(struct told_frame){.operations = reader_of("", 0)}, 0, NULL);
        cr_assert(edge->rig->snapshot == shown && shown->frame == frame);
    }
    mirror_uncover(world);
    cr_assert_eq(edge->rig->snapshot->frame, frame + 5);
}

Test(cluster_frames, a_full_history_gives_all_that_an_edge_lacks_or_nothing)
{
    uint8_t bytes[FEED_HEADER_BYTES + 8 + 8] = {0};
    struct frame_history history = {.most_bytes = 4 * sizeof bytes};
    for (uint64_t frame = 1; frame <= 6; frame++) {
        put_u64(put_feed_header(bytes, FEED_FRAME, 8 + 8), frame);
        struct gist gist = {{bytes, .size = sizeof bytes}, .has_calls = frame == 5};
        frame_history_add(&history, frame, &gist);
    }
    for (uint64_t frame = 0; frame <= 6; frame++) {
        struct reader gists = frame_history_after(&history, frame);
        cr_assert_eq(reader_left(&gists), frame < 2 || frame > 5 ? 0 : (5 - frame) * sizeof bytes);
    }
    buffer_free(&history.gists.buffer);
}

/* What is on its way to the edge is damaged past the headers, and then the edge starts anew. */
static void damage(struct bus_port *from, const char *subject, const uint8_t *data, size_t size)
{
    (void)subject;
    if (from == origin->port && size > 80 && !rig_pick(rig, 4))
        ((uint8_t *)data)[40 + rig_pick(rig, (uint32_t)size - 40)] ^= 1U << rig_pick(rig, 8);
}

Test(cluster_frames, damaged_frames_and_portraits_are_taken_or_refused)
{
    uint32_t troubles = 0;
    for (int round = 0; round < 20; round++) {
        fleet->bus.tap = damage;
        play(30);
        fleet->bus.tap = NULL;
        troubles += strstr(edge->news, "cannot follow") != NULL;
        edge->news[0] = '\0';
        node_stop(edge);
        node_start(edge);
        expect_alike(edge);
    }
    cr_assert_gt(troubles, 5);
}

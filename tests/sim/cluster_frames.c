/* An edge's world follows the origin's. What its clients get of that is in cluster_gaps.c. */
#include "dataplane/snapshot.h"
#include "tests/sim/fleet.h"
#include "tests/sim/game.h"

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

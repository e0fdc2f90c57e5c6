/* The whole cluster, by seeds. */
#include <inttypes.h>

#include "control/cluster/wire.h"
#include "tests/sim/cluster/voyage.h"
#include "tests/sim/rig/seeds.h"

enum {
    STORM_FRAMES = 300,
    PATIENCE_FRAMES = 1200,
};

static void for_seeds(uint64_t usual, void (*sail)(void))
{
    struct seeds seeds = seeds_to_play(usual);
    for (uint64_t i = 0; i < seeds.count; i++) {
        voyage_start(seeds.first + i);
        sail();
        voyage_stop();
    }
}

static void await_end(void)
{
    int frames = 0;
    for (const char *complaint; (complaint = mate_complaint()); voyage_idle())
        if (frames++ == PATIENCE_FRAMES)
            cr_assert_fail("seed %" PRIu64 ": in the end %s", voyage.seed, complaint);
}

static void sail_through_storm(void)
{
    for (int i = 0; i < STORM_FRAMES; i++) {
        weather_change();
        voyage_play();
    }
    weather_calm();
    await_end();
    for (int i = 0; i < 15; i++)
        voyage_play();
    await_end();
    for (const struct node *node = voyage.fleet->nodes; node->rig; node++)
        cr_assert(!node->reports[NEWS_FATAL] && !cluster_status(node->cluster).malformed,
                  "seed %" PRIu64 ": %s said:\n%s", voyage.seed, node->name, node->news);
}

Test(cluster_voyages, every_promise_holds_in_any_weather)
{
    for_seeds(6, sail_through_storm);
}

/* Mutation ------------------------------------------------------------------------------------ */

/* The changed copy goes first, so that a lane or a bulletin takes it in place of the true one. */
static void forge(struct bus_port *from, const char *subject, const uint8_t *data, size_t size)
{
    static uint8_t copy[MOST_MESSAGE_BYTES];
    if (rig_pick(rig, 12))
        return;
    memcpy(copy, data, size);
    for (uint32_t changes = 1 + rig_pick(rig, 3); changes; changes--) {
        static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
        uint8_t *at = copy + rig_pick(rig, (uint32_t)size);
        uint32_t how = rig_pick(rig, 8);
        *at = how < COUNT_OF(edges) ? edges[how] : *at ^ (uint8_t)(1 << rig_pick(rig, 8));
    }
    fake_bus_carry(from->bus, subject, copy,
                   rig_pick(rig, 8) ? size : rig_pick(rig, (uint32_t)size));
}

static void restart(struct node *node)
{
    weather_sink(node);
    node_start(node);
}

static void sail_among_liars(void)
{
    struct fleet *fleet = voyage.fleet;
    uint64_t malformed = 0;
    voyage.is_lawless = true;
    fleet->bus.tap = forge;
    for (int i = 1; i <= STORM_FRAMES; i++) {
        /* A lie can stall a term for good, and a new one has portraits and announcements. */
        struct node *node = &fleet->nodes[rig_pick(rig, VOYAGE_NODES)];
        if (i % 8 == 0 && node != fleet->nodes && cluster_term_at(node->cluster, 0))
            term_dismiss(cluster_term_at(node->cluster, 0), "a whim");
        if (i % 100 == 0 || node->reports[NEWS_FATAL]) {
            malformed += cluster_status(node->cluster).malformed;
            node->reports[NEWS_FATAL] = 0;
            restart(node);
        }
        voyage_play();
    }
    fleet->bus.tap = NULL;
    for (struct node *node = fleet->nodes; node->rig; node++) {
        malformed += cluster_status(node->cluster).malformed;
        weather_sink(node);
    }
    cr_assert_gt(malformed, 0);
    weather_calm();
    voyage.berth_count = voyage.ticket_count = 0;
    await_end();
}

Test(cluster_voyages, changed_messages_crash_nothing_and_leave_the_simulation_sound)
{
    for_seeds(2, sail_among_liars);
}

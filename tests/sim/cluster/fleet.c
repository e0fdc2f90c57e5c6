#include "tests/sim/cluster/fleet.h"

#include <stdio.h>
#include <stdlib.h>

static bool has_feed(const struct node *node)
{
    return node == node->fleet->nodes;
}

static void on_report(void *context, enum cluster_news kind, const char *text)
{
    struct node *node = context;
    node->reports[kind]++;
    size_t size = strlen(node->news);
    if (size + strlen(text) + 2 > sizeof node->news)
        size = 0;
    snprintf(node->news + size, sizeof node->news - size, "%s\n", text);
    if (getenv("THRONG_SIM_NEWS"))
        fprintf(stderr, "%9.3f %s: %s\n", (double)node->rig->now.us / US_PER_S, node->name, text);
}

static void take_turn(struct node *node)
{
    struct rig *rig = node->rig;
    rig->server = node->fleet->nodes[0].rig->server;
    if (rig->control_stalled)
        return;
    bus_port_serve(node->port, rig->now);
    if (node->wants_feed && !world_is_gathering(rig->world)) {
        node->wants_feed = false;
        rig_mend_feed(rig);
    }
}

static struct node *enlist(struct fleet *fleet, struct rig *rig, enum cluster_role role)
{
    cr_assert_lt(fleet->node_count, FLEET_NODES);
    uint32_t index = fleet->node_count++;
    struct node *node = &fleet->nodes[index];
    *node = (struct node){fleet, rig, .port = &fleet->bus.ports[index]};
    snprintf(node->name, sizeof node->name, index ? "%s%u" : "%s",
             role == ROLE_ORIGIN ? "origin" : "edge", index);
    node->config = (struct cluster_config){role,
                                           "test",
                                           node->name,
                                           rig->address,
                                           .edge_timeout_us = 20 * US_PER_S,
                                           .restore_wait_us = 10 * US_PER_S,
                                           .realm = &rig->realm,
                                           .bus = bus_of(node->port),
                                           .report = on_report,
                                           .context = node};
    rig->node = node;
    rig->take_turn = take_turn;
    rig->server = fleet->nodes[0].rig->server;
    rig->control_stalled = rig->shards_stalled = true;
    return node;
}

struct fleet *fleet_create(struct rig *origin)
{
    struct fleet *fleet = calloc(1, sizeof *fleet);
    cr_assert_not_null(fleet);
    fake_bus_init(&fleet->bus, random_u64(&origin->random));
    enlist(fleet, origin, ROLE_ORIGIN);
    return fleet;
}

struct node *fleet_add(struct fleet *fleet, enum cluster_role role)
{
    return enlist(fleet, rig_create_beside(fleet->nodes[0].rig), role);
}

void fleet_destroy(struct fleet *fleet)
{
    for (struct node *node = fleet->nodes + fleet->node_count; node-- > fleet->nodes;) {
        bus_port_plug(node->port, NULL);
        cluster_destroy(node->cluster);
        if (!has_feed(node))
            node->rig->server = NULL;
        rig_destroy(node->rig);
    }
    fake_bus_destroy(&fleet->bus);
    free(fleet);
}

struct fleet *fleet_around(struct rig *origin, uint32_t edges)
{
    struct fleet *fleet = fleet_create(origin);
    node_start(fleet->nodes);
    for (; edges; edges--)
        node_start(fleet_add(fleet, ROLE_EDGE));
    fleet_settle(fleet);
    return fleet;
}

static const struct node *find_unsettled(const struct fleet *fleet)
{
    const struct node *origin = fleet->nodes;
    for (const struct node *node = origin + 1; node < origin + fleet->node_count; node++) {
        if (!node->cluster || node->config.role != ROLE_EDGE)
            continue;
        const struct progress *progress = cluster_progress(node->cluster);
        if (cluster_status(node->cluster).state == PEER_SEEKING || !progress->is_serving ||
            progress->frame != cluster_progress(origin->cluster)->frame)
            return node;
    }
    return origin->wants_feed || world_is_gathering(origin->rig->world) ? origin : NULL;
}

void fleet_settle(struct fleet *fleet)
{
    int ms = 0;
    for (const struct node *node; (node = find_unsettled(fleet)); ms++) {
        if (ms == 60000)
            cr_assert_fail("%s does not settle. It said:\n%s", node->name, node->news);
        rig_run_ms(fleet->nodes[0].rig, 1);
    }
}

/* Lives --------------------------------------------------------------------------------------- */

void node_start(struct node *node)
{
    struct rig *rig = node->rig;
    cr_assert_null(node->cluster);
    /* The options may have changed, and what came while it was dead is lost. */
    if (rig->feed_is_down) {
        rig_stop_appliance(rig);
        rig->transit_count = 0;
        rig_start_appliance(rig);
    }
    node->config.world = rig->world;
    node->config.random = random_split(&rig->random);
    const struct office *office = node->fleet->office;
    node->cluster =
        office ? cluster_create_with(&node->config, office, NULL) : cluster_create(&node->config);
    bus_port_plug(node->port, node->cluster);
    node->wants_feed = has_feed(node) && rig->feed_is_down;
    rig->control_stalled = rig->shards_stalled = false;
}

void node_stop(struct node *node)
{
    struct rig *rig = node->rig;
    bus_port_plug(node->port, NULL);
    cluster_destroy(node->cluster);
    node->cluster = NULL;
    node->wants_feed = false;
    if (has_feed(node))
        rig_restart_appliance(rig);
    rig->control_stalled = rig->shards_stalled = true;
}

void node_kill(struct node *node)
{
    bool was_mute = node->port->is_mute;
    node->port->is_mute = true;
    node_stop(node);
    node->port->is_mute = was_mute;
}

void node_freeze(struct node *node, bool is_frozen)
{
    struct rig *rig = node->rig;
    cr_assert_not_null(node->cluster);
    rig->control_stalled = rig->shards_stalled = is_frozen;
    if (has_feed(node) && is_frozen) {
        node->wants_feed |= !rig->feed_is_down;
        rig->feed_is_down = true;
    }
}

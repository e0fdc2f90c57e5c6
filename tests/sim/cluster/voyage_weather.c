/* What befalls a voyage. Each node and the bus have one fault at a time, for at most 2.5 s. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/sim/cluster/voyage.h"

enum {
    THE_BUS = VOYAGE_NODES
};

static uint32_t pick(uint32_t count)
{
    return rig_pick(rig, count);
}

static void log_fault(const char *who, const char *what)
{
    if (getenv("THRONG_SIM_NEWS"))
        fprintf(stderr, "%9.3f %s %s\n", (double)rig->now.us / US_PER_S, who, what);
}

void weather_carry(struct rig *polled)
{
    if (polled->control_stalled || rig->now.us < voyage.consort_returns_us ||
        world_is_gathering(rig->world))
        return;
    if (!voyage.consort_feed)
        voyage.consort_feed = session_create(rig->world, NULL, NULL);
    rig_carry(rig, voyage.consort, voyage.consort_feed);
}

static void cut_consort(void)
{
    voyage.consort_returns_us = rig->now.us + pick(500) * US_PER_MS;
    if (!voyage.consort_feed)
        return;
    session_hang_up(voyage.consort_feed);
    session_destroy(voyage.consort_feed);
    voyage.consort_feed = NULL;
    cr_assert_eq(throng_server_cut(voyage.consort), THRONG_OK);
}

static void end_life(struct node *node, void (*end)(struct node *node))
{
    for (EACH_BERTH(berth))
        if (berth->player->rig == node->rig)
            berth->is_over = berth->player->frozen = true;
    if (node->rig == rig) {
        voyage.origin_deaths++;
        cut_consort();
        voyage.feed_returns_us = 0;
    }
    end(node);
}

void weather_sink(struct node *node)
{
    end_life(node, node_kill);
}

static const char *strike_node(struct node *node)
{
    switch (pick(node->rig != rig || voyage.loses_origin ? 7 : 4)) {
    case 0:
        node_freeze(node, true);
        return "freezes";
    case 1:
        node->port->is_down = true;
        return "loses the bus";
    case 2:
        node->port->is_deaf = true;
        return "is deaf";
    case 3:
        node->port->is_mute = true;
        return "is mute";
    case 4:
        end_life(node, node_stop);
        return "stops";
    default:
        weather_sink(node);
        return "dies";
    }
}

static const char *strike_bus(struct fake_bus *bus)
{
    bus->most_bytes = (size_t)1024 << pick(8);
    bus->most_pending_bytes = (size_t)8192 << pick(8);
    bus->delay_ms = pick(10);
    bus->loss = pick(2) ? 0.02 : 0.2;
    bus->is_down = !pick(3);
    return bus->is_down ? "is down" : "loses messages";
}

static void heal(uint32_t who)
{
    struct fleet *fleet = voyage.fleet;
    voyage.fault_ends_us[who] = 0;
    log_fault(who == THE_BUS ? "the bus" : fleet->nodes[who].name, "is well");
    if (who == THE_BUS) {
        fleet->bus.loss = 0;
        fleet->bus.is_down = false;
        return;
    }
    struct node *node = &fleet->nodes[who];
    node->port->is_down = node->port->is_deaf = node->port->is_mute = false;
    if (node->cluster) {
        node_freeze(node, false);
        return;
    }
    node_start(node);
    if (node->rig == rig) {
        /* The simulations come back in either order, maybe after the origin has gathered. */
        node->wants_feed = false;
        voyage.feed_returns_us = rig->now.us + pick(1500) * US_PER_MS;
        voyage.consort_returns_us = rig->now.us + pick(1500) * US_PER_MS;
    }
}

static void mend_feed(void)
{
    voyage.feed_returns_us = 0;
    voyage.fleet->nodes[0].wants_feed = true;
}

void weather_change(void)
{
    struct fleet *fleet = voyage.fleet;
    for (uint32_t who = 0; who <= THE_BUS; who++) {
        uint64_t *ends_us = &voyage.fault_ends_us[who];
        if (*ends_us && rig->now.us >= *ends_us) {
            heal(who);
        } else if (!*ends_us && !pick(who == THE_BUS ? 40 : 100)) {
            *ends_us = rig->now.us + pick(pick(2) ? 200 : 2500) * US_PER_MS;
            if (who == THE_BUS)
                log_fault("the bus", strike_bus(&fleet->bus));
            else
                log_fault(fleet->nodes[who].name, strike_node(&fleet->nodes[who]));
        }
    }
    if (!rig->control_stalled && !pick(150)) {
        log_fault("the consort's feed", "is cut");
        cut_consort();
    }
    if (voyage.feed_returns_us && rig->now.us >= voyage.feed_returns_us) {
        mend_feed();
    } else if (!rig->feed_is_down && !pick(150)) {
        log_fault("the feed", "is cut");
        rig_cut_feed(rig, 0, 0);
        voyage.feed_returns_us = rig->now.us + pick(500) * US_PER_MS;
    }
}

void weather_calm(void)
{
    for (uint32_t who = 0; who <= THE_BUS; who++)
        heal(who);
    if (voyage.feed_returns_us)
        mend_feed();
}

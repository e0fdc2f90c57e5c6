/*
 * A whole deployment in one thread, on a virtual clock: the real server SDK, feed, world, shards
 * and client SDK, joined by links that lose, delay, duplicate, reorder and queue. A seed decides it
 * all.
 */
#pragma once

#include <throng/client.h>
#include <throng/server.h>

#include "control/feed/session.h"
#include "control/world/classes.h"
#include "control/world/controls.h"
#include "control/world/queries.h"
#include "control/world/sources.h"
#include "tests/criterion.h"

enum {
    RIG_SHARDS = 4,
    RIG_PLAYERS = 64,
};

/* One direction of a player's link. */
struct path {
    double loss, duplication;
    uint32_t delay_ms, jitter_ms;

    /*
     * A bottleneck, unless its rate is 0. As Linux's tbf, it lets a burst through at once, and
     * drops what would wait for longer than its queue.
     */
    uint32_t bits_per_s, burst_bytes, queue_ms;
    uint64_t busy_until_us;
    uint64_t longest_wait_us, passed_bytes, dropped_bytes; /* for a test to read and to reset */
};

enum happening {
    SPAWNED,
    UPDATED,
    DESPAWNED,
};

struct event {
    enum happening what;
    uint64_t guid;
    uint64_t at_us;
    enum throng_despawn_reason reason;
};

struct packet {
    size_t size;
    uint8_t data[MAX_DATAGRAM_BYTES + PORT_SLACK_BYTES];
};

struct player {
    struct rig *rig;
    struct throng_client *client; /* NULL for one whose packets a test makes by hand */
    uint64_t id;
    /* What its client was made from, but that the rig hears the callbacks first. */
    uint8_t token[THRONG_TOKEN_BYTES], seed[RANDOM_SEED_BYTES];
    struct throng_client_options options;
    struct address address;
    uint32_t shard;     /* whose port its packets land on */
    uint32_t served_by; /* the shard that last sent to it */
    /* What is sent to an address that it has left is tapped and counted as its own, and lost. */
    struct address *former_addresses;
    uint32_t former_count, former_capacity;
    struct path up, down;
    bool frozen;              /* it neither sends nor hears */
    uint64_t clock_offset_us; /* of its client's clock from the rig's */
    double clock_drift;

    struct event *events;
    uint32_t event_count, event_capacity;
    uint64_t packets_down, wire_bytes_down; /* sent toward it, lost or not */
    struct packet last_up, last_down;

    /* Called for each spawn and update. */
    void (*inspect)(struct player *player, const struct throng_replica *replica);
};

struct rig_port {
    struct port port;
    struct rig *rig;
    uint32_t shard;
    bool full;
    /* Unless NULL, this makes junk to fill each burst with, so the port is never empty. */
    void (*flood)(struct rig *rig, struct packet *packet, struct address *from);
    uint64_t packets_astray; /* sent to no player's address */
    struct packet out, in[PORT_BURST];
};

struct rig_options {
    uint64_t seed;
    struct capacity capacity;
    struct model model;
    uint64_t first_frame, first_us;
    size_t most_kept_bytes;
    bool needs_steering;                      /* of every port */
    uint64_t link_bits_per_s;                 /* what the ports report; they enforce nothing */
    struct throng_server_callbacks callbacks; /* their `user` is the rig */
};

/* Where a test may listen in. Any may be NULL, and none may run the rig. */
struct rig_taps {
    void (*polled)(struct rig *rig); /* each step, once control has had its turn */
    void (*fed)(struct rig *rig, const uint8_t *data, size_t size);        /* to the server SDK */
    void (*sent)(struct player *player, const uint8_t *data, size_t size); /* by a shard */
    void (*heard)(struct player *player); /* its client has been given a datagram */
};

struct rig {
    struct rig_options options;
    struct instant now;
    uint64_t dice;
    struct random random;
    struct realm realm;
    struct address address;

    struct throng_server *server;
    struct session *session;
    struct world *world;
    const struct snapshot *snapshot;
    bool control_stalled, shards_stalled, feed_is_down;
    uint32_t feed_step_bytes; /* unless 0, the most that the feed takes to control at a time */
    uint32_t joins, leaves;
    enum throng_disconnect_reason last_leave;

    struct shard *shards[RIG_SHARDS];
    struct rig_port ports[RIG_SHARDS];
    struct player players[RIG_PLAYERS];
    uint32_t player_count;
    struct transit *transits;
    uint32_t transit_count, transit_capacity;
    struct rig_taps taps;
    struct rig *next;                     /* unless NULL, a ring of those that run in step */
    struct node *node;                    /* see fleet.h */
    void (*take_turn)(struct node *node); /* each step, after world_poll(), stalled or not */
    void *user;
};

static inline uint64_t player_now_us(const struct player *player)
{
    uint64_t now_us = player->rig->now.us;
    return now_us + player->clock_offset_us +
           (uint64_t)(int64_t)((double)now_us * player->clock_drift);
}

struct rig_options rig_defaults(void);
struct rig *rig_create(struct rig_options options);
/* Another appliance of that realm, which runs in step. Its feed is down, and it has no server. */
struct rig *rig_create_beside(struct rig *first);
void rig_destroy(struct rig *rig);

/* From 0 up to 1, and from 0 up to `count`. */
double dice_chance(uint64_t *dice);
double rig_chance(struct rig *rig);
uint32_t rig_pick(struct rig *rig, uint32_t count);

void rig_run_ms(struct rig *rig, uint64_t ms);

/* Moves what waits on the feed, in both directions. Running and committing do so too. */
void rig_carry_feed(struct rig *rig);

/* The same for any simulation. */
void rig_carry(struct rig *rig, struct throng_server *server, struct session *session);

/* Commits, and has the appliance apply that. A frame then also lets a tick's time pass. */
void rig_commit(struct rig *rig);
void rig_frame(struct rig *rig);

/*
 * Each of these three leaves the feed down until it is mended. A cut first carries so many more
 * bytes each way, and so does a death, after which `server` is a new one.
 */
void rig_cut_feed(struct rig *rig, size_t up_bytes, size_t down_bytes);
void rig_replace_simulation(struct rig *rig, size_t up_bytes, enum throng_start start);
void rig_restart_appliance(struct rig *rig);
void rig_mend_feed(struct rig *rig);

/* Summed over the shards. */
uint64_t rig_counter(const struct rig *rig, enum counter counter);

struct token_order rig_order(const struct rig *rig, uint64_t client_id);

/*
 * A player at a new address, who starts to connect with `token`, or with NULL has no client. The
 * rig chooses the options' `seed`, and their `user` is the player.
 */
struct player *rig_add_player(struct rig *rig, const uint8_t *token,
                              struct throng_client_options options);
struct player *rig_dial(struct rig *rig, uint64_t client_id);
struct player *rig_dial_with(struct rig *rig, uint64_t client_id,
                             struct throng_client_options options);

/* Runs until the player is no longer connecting, and returns why it failed, if it did. */
enum throng_disconnect_reason rig_await(struct player *player);

/* Dials, and asserts that it connects. */
struct player *rig_join(struct rig *rig, uint64_t client_id);

/*
 * Moves the player to a new port, or a new host, whose packets land on `shard`. What it has sent
 * still arrives from the old address, and what is on its way there is lost.
 */
void rig_change_port(struct player *player, uint32_t shard);
void rig_change_host(struct player *player, uint32_t shard);

/* Sends a datagram as this player, and returns the one counter that it then raises. */
enum counter rig_inject(struct player *from, const uint8_t *data, size_t size);

uint32_t player_count_events(const struct player *player, enum happening what);

/* For outages.c. */
void rig_start_appliance(struct rig *rig);
void rig_stop_appliance(struct rig *rig);
void rig_start_simulation(struct rig *rig, enum throng_start start);

/* For the links: rig.c and links.c share these. */
void links_init_port(struct rig *rig, uint32_t shard);
void links_send_up(struct player *from, const uint8_t *data, size_t size);
void links_deliver_down(struct rig *rig);

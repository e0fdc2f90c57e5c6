/* What goes wrong: links, clients, ports, the feed and the control thread. */
#include <stdlib.h>

#include "tests/sim/simulator/steps.h"

/* The links of the clients below this stay clean, so that there are always deadlines to check. */
enum {
    FIRST_UNLUCKY_CLIENT = 2
};

static struct path choose_path(struct play *play)
{
    struct path path = {0};
    path.loss = ONE_OF(play, 0, 0.02, 0.1, 0.3, 0.6);
    path.duplication = ONE_OF(play, 0, 0, 0.2);
    path.delay_ms = (uint32_t)ONE_OF(play, 0, 10, 60, 250);
    path.jitter_ms = (uint32_t)ONE_OF(play, 0, 0, 20, 150);
    path.bits_per_s = (uint32_t)ONE_OF(play, 0, 0, 0, 32000, 128000, 1000000);
    path.burst_bytes = 3000;
    path.queue_ms = (uint32_t)ONE_OF(play, 0, 100, 600);
    return path;
}

/* An earlier visit is left as if its program had crashed. */
void faults_dial(struct play *play, uint32_t client)
{
    struct rig *rig = play->rig;
    struct play_client *who = &play->clients[client];
    if (who->visit)
        who->visit->player->frozen = true;

    uint8_t token[THRONG_TOKEN_BYTES], seed[RANDOM_SEED_BYTES];
    struct token_order order = rig_order(rig, who->id);
    order.timeout_s = (int32_t)ONE_OF(play, 3, 15, -1);
    token_issue(&rig->realm, &order, &rig->random, token);
    random_fill(&rig->random, seed, sizeof seed);
    struct throng_client_options options = {.without_aes = play_one_in(play, 2), .seed = seed};
    options.manual_ready = play_has(play, FEATURE_JOINING) && play_one_in(play, 2);

    struct visit *visit = calloc(1, sizeof *visit);
    assert(visit);
    visit->play = play;
    visit->client = client;
    visit->number = rig->player_count;
    visit->dialled_us = rig->now.us;
    visit->manual_ready = options.manual_ready;
    visit->wiretap = wiretap_create(token, options);
    visit->player = rig_add_player(rig, NULL, options);
    observer_start(&visit->real, visit, "client", token, options);
    observer_start(&visit->witness, visit, "witness", token, options);
    visit->player->id = who->id;
    visit->player->client = visit->real.client;
    play->visits[rig->player_count - 1] = who->visit = visit;
    who->visits++;
    levels_dial(visit);
}

static void trouble_client(struct play *play, uint32_t client)
{
    struct player *player = play->clients[client].visit->player;
    switch (play_pick(play, 8)) {
    case 0:
        player->frozen = true;
        break;
    case 1:
        player->up.loss = 1;
        break;
    case 2:
        player->down.loss = 1;
        break;
    case 3:
        player->up = player->down = (struct path){0};
        player->frozen = false;
        break;
    default:
        player->up = choose_path(play);
        player->down = choose_path(play);
        player->frozen = false;
    }
}

static void roam(struct play *play, struct visit *visit)
{
    uint32_t shard = play_pick(play, play->rig->options.capacity.shards);
    (play_one_in(play, 2) ? rig_change_port : rig_change_host)(visit->player, shard);
    visit_trouble(visit);
}

/* A handshake must stay on one shard, unless the shards steer it there. */
static void land_elsewhere(struct play *play, const struct visit *visit)
{
    if (play->rig->options.needs_steering || visit_is_connected(visit))
        visit->player->shard = play_pick(play, play->rig->options.capacity.shards);
}

static void come_and_go(struct play *play, uint32_t client)
{
    struct visit *visit = play->clients[client].visit;
    bool absent = !visit || throng_client_state(visit->real.client) == THRONG_CLIENT_DISCONNECTED;
    bool unlucky = client >= FIRST_UNLUCKY_CLIENT;

    if (play_one_in(play, absent ? 4 + 6 * client : 400)) {
        /* The last players are kept for those who must return at the end. */
        if (play->rig->player_count + REF_CLIENTS >= RIG_PLAYERS)
            return;
        faults_dial(play, client);
        if (unlucky)
            trouble_client(play, client);
    } else if (!absent && play_one_in(play, 500)) {
        throng_client_disconnect(visit->real.client);
    } else if (!absent && unlucky && play_one_in(play, 15)) {
        trouble_client(play, client);
    } else if (!absent && unlucky && play_one_in(play, 20)) {
        roam(play, visit);
    } else if (!absent && play_one_in(play, 30)) {
        land_elsewhere(play, visit);
    }
}

/* A fault that begins in one round of `rarity`, and lasts for a few. */
static bool comes_in_spells(struct play *play, bool present, uint32_t rarity)
{
    return present ? !play_one_in(play, 5) : play_one_in(play, rarity);
}

void faults_round(struct play *play)
{
    struct rig *rig = play->rig;
    for (uint32_t client = 0; client < REF_CLIENTS; client++)
        come_and_go(play, client);
    for (uint32_t shard = 0; shard < rig->options.capacity.shards; shard++)
        rig->ports[shard].full = comes_in_spells(play, rig->ports[shard].full, 300);
    rig->control_stalled = comes_in_spells(play, rig->control_stalled, 150);
    rig->feed_step_bytes =
        comes_in_spells(play, rig->feed_step_bytes, 40) ? 1 + play_pick(play, 20) : 0;
}

void faults_heal(struct play *play)
{
    struct rig *rig = play->rig;
    for (uint32_t client = 0; client < REF_CLIENTS; client++) {
        const struct visit *visit = play->clients[client].visit;
        if (visit) {
            visit->player->up = visit->player->down = (struct path){0};
            visit->player->frozen = false;
        }
    }
    for (uint32_t shard = 0; shard < rig->options.capacity.shards; shard++)
        rig->ports[shard].full = false;
    rig->control_stalled = false;
    rig->feed_step_bytes = 0;
}

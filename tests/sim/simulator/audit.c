/* The promises that take time: the budget, the deadlines, and convergence. */
#include <math.h>

#include "protocol/link/link.h"
#include "tests/sim/simulator/play.h"

enum {
    RECOVERY_US = 2 * US_PER_S,  /* from a fault, until every lost packet is given up on */
    NEW_RATE_US = US_PER_S / 2,  /* until credit from the last rate is spent or gone */
    PACKETS_PER_TICK = 32,       /* the most that a connection is sent */
    OVERDRAFT_BYTES = 216,       /* the three goodbyes do not wait for credit */
    CONVERGENCE_MS = 120 * 1000, /* enough for the largest world at the lowest rate */
    QUIET_MS = 1500,
    STEP_MS = 100,
};

static struct visit *visit_of(const struct player *player)
{
    const struct play *play = player->rig->user;
    return play->visits[player - player->rig->players];
}

static void disturb(struct visit *visit, uint64_t for_us)
{
    visit->calm_from_us = max_u64(visit->calm_from_us, visit->play->rig->now.us + for_us);
}

/* Packets ------------------------------------------------------------------------------------- */

static void charge(struct visit *visit, size_t size)
{
    struct play *play = visit->play;
    const struct model *model = &play->history.model;
    const struct ref_client *client = &history_last(&play->history)->world->clients[visit->client];
    uint64_t now_us = play->rig->now.us, own_rate = client->traits[THRONG_CLIENT_TRAIT_RATE];
    double rate = own_rate ? (double)own_rate : model->rate_bytes_per_s;
    double packet = (double)wire_bytes(&visit->player->address, MAX_DATAGRAM_BYTES);
    double credit = fmax(rate * model->idle_credit_ticks / model->tick_hz, packet);

    double paid = rate * (double)(now_us - visit->sent_us) / US_PER_S;
    visit->debt_bytes =
        fmax(visit->debt_bytes - paid, 0) + (double)wire_bytes(&visit->player->address, size);
    if (now_us < play->clients[visit->client].rate_changed_us + NEW_RATE_US) {
        visit->debt_bytes = 0;
        disturb(visit, NEW_RATE_US);
    }
    observer_require(&visit->witness, 0, visit->debt_bytes <= credit + OVERDRAFT_BYTES,
                     "a connection was sent more than its budget");
    if (visit->debt_bytes + packet > fmin(credit, (PACKETS_PER_TICK - 1) * packet / 2)) {
        disturb(visit, (uint64_t)(credit / rate * US_PER_S));
        play->tallies->full_budgets++;
    }
    visit->sent_us = now_us;
}

void audit_sent(struct player *player, const uint8_t *data, size_t size)
{
    struct visit *visit = visit_of(player);
    struct play *play = visit->play;
    struct observer *witness = &visit->witness;
    play->tallies->packets++;
    play->tallies->digest = play->tallies->digest * 31 + play->rig->now.us +
                            fingerprint(throng_bytes(data + size - MAC_BYTES, MAC_BYTES));

    /* The witness's clock stands still, so it never times out. What it would send goes nowhere. */
    uint8_t unsent[MAX_DATAGRAM_BYTES];
    while (throng_client_state(witness->client) == THRONG_CLIENT_CONNECTING &&
           throng_client_send(witness->client, unsent, 1))
        continue;
    struct throng_client_stats before = throng_client_stats(witness->client);
    bool ended = throng_client_state(witness->client) == THRONG_CLIENT_DISCONNECTED;
    throng_client_receive(witness->client, data, size, 1);
    if (!is_link_packet(data, size) || ended)
        return;

    struct throng_client_stats after = throng_client_stats(witness->client);
    observer_require(witness, 0, after.packets_dropped == before.packets_dropped,
                     "a packet could not be read");
    observer_require(witness, 0,
                     after.records == before.records ||
                         after.frame == history_last(&play->history)->frame,
                     "a packet is not of the newest frame");
    observer_check_packet(witness);
    charge(visit, size);
}

void audit_heard(struct player *player)
{
    observer_check_packet(&visit_of(player)->real);
}

/* Deadlines ----------------------------------------------------------------------------------- */

static bool is_clean(const struct path *path)
{
    return path->loss == 0 && !path->delay_ms && !path->jitter_ms;
}

static bool is_connected(const struct visit *visit)
{
    return throng_client_state(visit->real.client) == THRONG_CLIENT_CONNECTED &&
           throng_client_state(visit->witness.client) == THRONG_CLIENT_CONNECTED;
}

static void note_hindrances(struct visit *visit)
{
    const struct player *player = visit->player;
    const struct rig *rig = player->rig;
    if (player->frozen || !is_clean(&player->up) || !is_clean(&player->down) ||
        rig->ports[player->shard].full) {
        visit->troubled = true;
        disturb(visit, RECOVERY_US);
    }
    visit->troubled |= rig->control_stalled && !is_connected(visit);
    /* A new connection may have no credit in its first pass. A throttled one has no deadlines. */
    if (!is_connected(visit) || rig->options.model.client_ticks_per_s != 0)
        disturb(visit, deadline_at_once_us(&rig->options.model));
}

static bool is_fresh(const struct observer *observer, uint32_t actor, uint32_t since)
{
    for (uint32_t i = observer->visit->play->history.count; i-- > since;)
        if (observer_match(observer, actor, i))
            return true;
    return false;
}

static void check_deadlines(const struct visit *visit, struct calm calm)
{
    const struct history *history = &visit->play->history;
    const struct observer *observer = &visit->real;
    uint32_t since = history_at(history, calm.now_us - deadline_at_once_us(&history->model));

    for (uint32_t actor = 1; actor < history_last(history)->world->end; actor++) {
        if (!observer->copies[actor].held) {
            observer_require(observer, actor, !deadline_must_hold(history, calm, actor),
                             "an actor came late, or went early");
            continue;
        }
        observer_require(observer, actor, deadline_may_hold(history, calm, actor),
                         "an actor stayed too long");
        observer_require(observer, actor, is_fresh(observer, actor, since), "a change came late");
        visit->play->tallies->deadlines++;
    }
}

void audit_step(struct play *play)
{
    uint64_t now_us = play->rig->now.us;
    bool due = now_us >= play->audited_us + model_tick_us(&play->history.model) * 2 / 3;
    if (due)
        play->audited_us = now_us;
    for (uint32_t i = 0; i < play->rig->player_count; i++) {
        struct visit *visit = play->visits[i];
        note_hindrances(visit);
        if (due && visit->calm_from_us + deadline_at_once_us(&play->history.model) <= now_us)
            check_deadlines(visit, (struct calm){visit->client, visit->calm_from_us, now_us});
    }
}

/* Convergence --------------------------------------------------------------------------------- */

/* The first actor that the observer has wrong, or 0. */
static uint32_t find_difference(const struct observer *observer)
{
    const struct history *history = &observer->visit->play->history;
    uint32_t last = history->count - 1;
    for (uint32_t actor = 1; actor < history_last(history)->world->end; actor++) {
        enum standing standing = history_standing(history, last, observer->visit->client, actor);
        if (observer->copies[actor].held ? standing < EDGE || !observer_match(observer, actor, last)
                                         : standing > EDGE)
            return actor;
    }
    return 0;
}

static bool has_converged(const struct play *play)
{
    for (uint32_t client = 0; client < REF_CLIENTS; client++)
        if (find_difference(&play->clients[client].visit->real))
            return false;
    return true;
}

static void bring_everyone_back(struct play *play)
{
    rig_run_ms(play->rig, 1500);
    for (uint32_t client = 0; client < REF_CLIENTS; client++) {
        const struct visit *visit = play->clients[client].visit;
        bool served =
            visit && is_connected(visit) && visit->sent_us + US_PER_S / 2 > play->rig->now.us;
        if (visit && visit->kicked) {
            observer_require(&visit->real, 0, !served, "a kick did not end the connection");
            play->tallies->kicks++;
        }
        if (!served)
            faults_dial(play, client);
    }
}

void audit_convergence(struct play *play)
{
    struct rig *rig = play->rig;
    bring_everyone_back(play);
    uint32_t quiet_ms = 0;
    for (uint32_t ms = 0; ms < CONVERGENCE_MS && quiet_ms < QUIET_MS; ms += STEP_MS) {
        uint64_t sent = rig_counter(rig, COUNTER_PAYLOAD_BYTES);
        rig_run_ms(rig, STEP_MS);
        bool quiet = rig_counter(rig, COUNTER_PAYLOAD_BYTES) == sent && has_converged(play);
        quiet_ms = quiet ? quiet_ms + STEP_MS : 0;
    }

    for (uint32_t client = 0; client < REF_CLIENTS; client++) {
        const struct visit *visit = play->clients[client].visit;
        observer_require(&visit->real, 0, is_connected(visit), "a client could not connect");
        const struct observer *observers[] = {&visit->real, &visit->witness};
        for (size_t i = 0; i < COUNT_OF(observers); i++) {
            uint32_t actor = find_difference(observers[i]);
            observer_require(observers[i], actor, !actor, "a client did not converge");
        }
        play->tallies->converged_replicas += throng_client_replica_count(visit->real.client);
    }
    play_require(play, quiet_ms >= QUIET_MS, "state traffic did not stop");
}

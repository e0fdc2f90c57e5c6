/* Holds a voyage to the promises, from its script's record alone. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/sim/cluster/voyage.h"

#define RULE(berth, condition, format, ...)                                                     \
    do {                                                                                        \
        if (!(condition) && !voyage.is_lawless)                                                 \
            cr_assert_fail("seed %" PRIu64 " at %.3f s, sailor %u on %s: " format, voyage.seed, \
                           (double)rig->now.us / US_PER_S, (berth)->sailor,                     \
                           (berth)->player->rig->node->name, ##__VA_ARGS__);                    \
    } while (0)

/* NULL if it is not to be judged. */
static struct berth *berth_of(const struct player *player)
{
    for (EACH_BERTH(berth))
        if (berth->player == player && !voyage.is_lawless)
            return berth;
    return NULL;
}

static uint32_t state_of(const struct berth *berth, const struct throng_replica *replica)
{
    uint64_t number = throng_replica_get(replica, HEALTH).as.natural;
    RULE(berth, number && number < voyage.state_count, "a state that never was");
    return (uint32_t)number;
}

/* What clients see ---------------------------------------------------------------------------- */

void mate_inspect(struct player *player, const struct throng_replica *replica)
{
    struct berth *berth = berth_of(player);
    if (!berth)
        return;
    uint32_t number = state_of(berth, replica);
    const struct state *state = &voyage.states[number];
    struct throng_value secret = throng_replica_get(replica, SECRET);
    RULE(berth, throng_replica_get(replica, POSITION).as.vector[0] == number % 7, "a torn actor");
    RULE(berth, secret.kind == THRONG_KIND_NONE || secret.as.natural == number, "a torn secret");
    RULE(berth, (secret.kind != THRONG_KIND_NONE) == (state->owner == berth->sailor),
         "the secret of state %u is not just its owner's", number);
    uint32_t *seen = &berth->seen[state->thing - voyage.things];
    RULE(berth, number >= *seen, "state %u came after %u", number, *seen);
    *seen = number;
}

static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    struct berth *berth = berth_of(user);
    if (!berth)
        return;
    const struct thing *thing = voyage.states[state_of(berth, replica)].thing;
    RULE(berth, thing->is_ended, "a living thing is %s", throng_despawn_reason_name(reason));
    RULE(berth, reason == THRONG_DESPAWN_DESTROYED || thing->is_torn_off, "a destroyed thing is %s",
         throng_despawn_reason_name(reason));
}

/* The first of that simulation's that it is owed before `end`, or else `end`. */
static uint32_t first_owed(const struct berth *berth, uint32_t captain, uint32_t end)
{
    uint64_t number = max_u64(berth->next_order[captain], berth->first_due[captain]);
    for (; number < end; number++) {
        const struct order *order = &voyage.orders[number];
        if (order->captain == captain && order->audience & 1U << berth->sailor)
            return (uint32_t)number;
    }
    return end;
}

static void on_order(void *user, struct throng_replica *replica, int rpc,
                     const struct throng_value *args, size_t count)
{
    struct berth *berth = berth_of(user);
    if (!berth)
        return;
    uint32_t number = call_from(rpc, args, count).number;
    RULE(berth, number < voyage.order_count, "a call that never was");
    const struct order *order = &voyage.orders[number];
    RULE(berth, order->audience & 1U << berth->sailor, "call %u is another's", number);
    RULE(berth, state_of(berth, replica) >= order->state, "call %u ran on an old core", number);
    uint32_t *next = &berth->next_order[order->captain];
    uint32_t *next_on = &berth->next_order_on[voyage.states[order->state].thing - voyage.things];
    RULE(berth, number >= *next, "call %u ran after %u", number, *next - 1);
    RULE(berth, number >= *next_on, "call %u ran after %u of the next holder", number,
         *next_on - 1);
    uint32_t owed = first_owed(berth, order->captain, number);
    RULE(berth, owed == number, "call %u ran, and %u never did", number, owed);
    *next = *next_on = number + 1;
    berth->first_due[order->captain] = 0;
}

struct throng_client_callbacks mate_callbacks(void)
{
    return (struct throng_client_callbacks){.despawned = on_despawned, .called = on_order};
}

/* What the simulation sees -------------------------------------------------------------------- */

static void on_joined(void *user, uint64_t client_id, const uint8_t *user_data)
{
    (void)user;
    if (voyage.is_lawless)
        return;
    if (client_id >= SAILORS || voyage.aboard[client_id])
        cr_assert_fail("seed %" PRIu64 ": %" PRIu64 " joined twice", voyage.seed, client_id);
    voyage.aboard[client_id] = &voyage.tickets[*user_data];
}

static void on_left(void *user, uint64_t client_id, enum throng_disconnect_reason reason)
{
    (void)user, (void)reason;
    if (voyage.is_lawless)
        return;
    if (client_id >= SAILORS || !voyage.aboard[client_id])
        cr_assert_fail("seed %" PRIu64 ": %" PRIu64 " left twice", voyage.seed, client_id);
    voyage.aboard[client_id] = NULL;
}

static void on_request(void *user, uint64_t client_id, throng_actor actor, int rpc,
                       const struct throng_value *args, size_t count)
{
    if (voyage.is_lawless)
        return;
    uint64_t guid = throng_server_guid(user ? rig->server : voyage.consort, actor);
    uint32_t number = call_from(rpc, args, count).number, serial = number & UINT16_MAX;
    struct berth *berth = &voyage.berths[number >> 16];
    RULE(berth, client_id == berth->sailor && guid == voyage.things[client_id].guid,
         "its call is taken for another's");
    RULE(berth, serial == berth->calls_run, "its call %u ran in place of %u", serial,
         berth->calls_run);
    berth->calls_run++;
}

struct throng_server_callbacks purser_callbacks(void)
{
    return (struct throng_server_callbacks){
        .joined = on_joined, .left = on_left, .called = on_request};
}

/* Connections --------------------------------------------------------------------------------- */

static bool is_excused(const struct berth *berth, enum throng_disconnect_reason reason)
{
    /* A call that a restore repeats lapses if its actor has another owner or holder by then. */
    bool may_lapse = (voyage.passes_things || voyage.hands_over) && voyage.origin_deaths;
    bool may_be_cut_off = voyage.is_harsh || may_lapse;
    switch (reason) {
    case THRONG_DISCONNECT_LEFT:
        return true;
    case THRONG_DISCONNECT_REPLACED:
        return berth->has_rival;
    case THRONG_DISCONNECT_CUT_OFF:
        return may_be_cut_off;
    case THRONG_DISCONNECT_TIMED_OUT: /* each copy of the goodbye was lost */
        return berth->player->down.loss > 0 && (berth->has_rival || may_be_cut_off);
    default:
        return false;
    }
}

static void review(struct berth *berth)
{
    const struct throng_client *client = berth->player->client;
    enum throng_disconnect_reason reason = throng_client_reason(client);
    struct ticket *ticket = berth->ticket;
    if (throng_client_state(client) == THRONG_CLIENT_CONNECTED && !berth->has_connected) {
        berth->has_connected = true;
        RULE(berth, !ticket->connections++ || ticket->origin_deaths != voyage.origin_deaths,
             "its token has made two connections");
    }
    for (int i = 0; i < CAPTAINS; i++)
        if (berth->has_connected && voyage.aboard[berth->sailor] == ticket)
            berth->first_due[i] = (uint32_t)min_u64(berth->first_due[i], voyage.order_count);
    if (reason) {
        berth->is_over = true;
        RULE(berth, !berth->has_connected || is_excused(berth, reason), "it ended as %s",
             throng_disconnect_reason_name(reason));
    }
}

void mate_review(void)
{
    for (EACH_BERTH(berth))
        if (!berth->is_over)
            review(berth);
}

/* The end ------------------------------------------------------------------------------------- */

static const char *complaint_of(const struct berth *berth)
{
    const struct throng_client *client = berth->player->client;
    if (!berth->has_connected)
        return "is still connecting";
    if (!voyage.is_lawless && voyage.aboard[berth->sailor] != berth->ticket)
        return "is not known to the simulation";
    size_t living = 0;
    for (const struct thing *thing = voyage.things; thing < voyage.things + voyage.thing_count;
         thing++) {
        if (thing->is_ended)
            continue;
        if (!thing->holder)
            return "sees a thing that nobody has";
        const struct throng_replica *replica = throng_client_find(client, thing->guid);
        if (!replica || throng_replica_get(replica, HEALTH).as.natural != thing->state)
            return replica ? "has an old state" : "lacks an actor";
        living++;
    }
    if (throng_client_replica_count(client) != living)
        return "holds an actor that is gone";
    for (uint32_t i = 0; i < CAPTAINS && !voyage.is_lawless; i++)
        if (first_owed(berth, i, voyage.order_count) != voyage.order_count)
            return "lacks a call";
    return berth->calls_run == berth->calls_made ? NULL : "has made a call that has not run";
}

const char *mate_complaint(void)
{
    static char words[128];
    uint32_t connections[SAILORS] = {0};
    for (EACH_BERTH(berth)) {
        if (berth->is_over)
            continue;
        const char *complaint =
            connections[berth->sailor]++ ? "is there twice" : complaint_of(berth);
        if (complaint) {
            snprintf(words, sizeof words, "sailor %u on %s %s", berth->sailor,
                     berth->player->rig->node->name, complaint);
            return words;
        }
    }
    for (uint32_t sailor = 0; sailor < SAILORS; sailor++)
        if (!connections[sailor])
            return "a sailor cannot join";
    return NULL;
}

#include "bench/drill/patron.h"

#include "bench/host.h"

void patron_blame(struct patron *patron, enum flaw flaw, const char *why)
{
    struct ledger_crowd *crowd = &patron->part->ledger->crowd;
    if (!crowd->flawed)
        error_set(&crowd->first_flaw, THRONG_CONFLICT, "%s: client %u: %s", flaw_name(flaw),
                  patron->player, why);
    crowd->flaws[flaw] += !(patron->flaws & bit_at(flaw));
    patron->flaws |= bit_at(flaw);
    crowd->flawed = true;
}

static uint64_t get(const struct throng_replica *replica, enum rule_property property)
{
    return throng_replica_get(replica, (int)property).as.natural;
}

static const struct throng_replica *find_own(const struct patron *patron)
{
    return throng_client_find(patron->client, patron->part->ledger->guids[patron->player]);
}

/* No player ever leaves a table, so one that goes is a fault, however soon it is back. */
static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    (void)replica, (void)reason;
    patron_blame(user, FLAW_MISSING, "a player of its table has vanished");
}

/* Calls that were made between two of its connections are for neither. */
static void on_called(void *user, struct throng_replica *replica, int rpc,
                      const struct throng_value *args, size_t count)
{
    (void)rpc, (void)count;
    struct patron *patron = user;
    uint64_t number = args[ARGUMENT_NUMBER].as.natural;
    if (number <= patron->last_told)
        patron_blame(patron, FLAW_DOUBLED_OWNER_CALL, "a reliable call to it ran twice");
    else if (patron->owed && number > patron->owed)
        patron_blame(patron, FLAW_LOST_OWNER_CALL, "a reliable call to it was skipped");
    else if (number > get(replica, RULE_TOLD))
        patron_blame(patron, FLAW_TORN, "a call ran on values that are older than it");
    patron->last_told = number;
    patron->owed = number + 1;
    patron->part->ledger->crowd.owner_calls++;
}

void patron_connect(struct patron *patron, const uint8_t token[THRONG_TOKEN_BYTES])
{
    struct throng_client_options options = {
        .callbacks = {.despawned = on_despawned, .called = on_called},
        .user = patron,
    };
    throng_client_destroy(patron->client);
    patron->client = host_must(throng_client_create(token, THRONG_TOKEN_BYTES, &options, NULL));
    patron->first_call = patron->whole_step = patron->owed = 0;
}

static bool has_values_of(const struct throng_replica *replica, uint32_t players, uint32_t player,
                          uint64_t step)
{
    struct throng_value held = throng_replica_get(replica, RULE_POSITION);
    struct throng_value wanted = rules_position(players, player, step);
    for (size_t lane = 0; lane < 3; lane++)
        if (held.as.vector[lane] != wanted.as.vector[lane])
            return false;
    return get(replica, RULE_STEP) == step && get(replica, RULE_SUM) == rules_sum(player, step);
}

/* What a client holds of a player. */
struct glimpse {
    uint64_t frame, step;
};

static struct glimpse check_replica(struct patron *patron, const struct throng_replica *replica)
{
    uint32_t players = patron->part->options->clients, player = get(replica, RULE_PLAYER);
    struct glimpse glimpse = {throng_replica_frame(replica), get(replica, RULE_STEP)};
    if (player >= players || rules_table(players, player) != rules_table(players, patron->player)) {
        patron_blame(patron, FLAW_STALE, "it holds an actor that is not of its table");
        return glimpse;
    }
    uint64_t *newest = &patron->newest_steps[player / rules_tables(players)];
    if (throng_replica_guid(replica) != patron->part->ledger->guids[player])
        patron_blame(patron, FLAW_RENAMED, "a player has another NetGUID than at first");
    else if (glimpse.step < *newest)
        patron_blame(patron, FLAW_BACKWARDS, "a player is at an earlier step than it was");
    else if (!has_values_of(replica, players, player, glimpse.step))
        patron_blame(patron, FLAW_TORN, "a player does not have the values of its step");
    *newest = glimpse.step;
    return glimpse;
}

/*
 * On a short budget some replicas are of earlier frames. But no frame has two steps, and no later
 * one an earlier step, unless two simulations commit in turn. Returns the least step.
 */
static uint64_t check_table(struct patron *patron)
{
    struct glimpse seen[TABLE_SEATS];
    size_t count = 0;
    for (struct throng_replica *at = NULL;
         count < TABLE_SEATS && (at = throng_client_next(patron->client, at));)
        seen[count++] = check_replica(patron, at);

    uint64_t least_step = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        least_step = min_u64(least_step, seen[i].step);
        for (size_t j = 0; j < count && patron->part->options->simulations == 1; j++)
            if (seen[i].frame >= seen[j].frame && seen[i].step < seen[j].step)
                patron_blame(patron, FLAW_TORN, "its players show that a frame had two steps");
    }
    return least_step;
}

static void check_calls(struct patron *patron, const struct throng_replica *own)
{
    if (throng_replica_get(own, RULE_HEARD).kind == THRONG_KIND_NONE)
        return patron_blame(patron, FLAW_DISOWNED, "its player is not its own");
    patron->heard = get(own, RULE_HEARD);
    patron->told = get(own, RULE_TOLD);
    patron->owed = patron->owed ?: patron->told + 1;
    patron->cut_off = get(own, RULE_CUT_OFF);
    if (get(own, RULE_LOST))
        patron_blame(patron, FLAW_LOST_CALL, "a reliable call had no effect");
    if (get(own, RULE_DOUBLED))
        patron_blame(patron, FLAW_DOUBLED_CALL, "a reliable call had its effect twice");
}

void patron_check(struct patron *patron)
{
    struct ledger *ledger = patron->part->ledger;
    patron->whole_step = 0;
    size_t held = throng_client_replica_count(patron->client);
    bool is_whole = held == rules_company(patron->part->options->clients, patron->player);
    if (!held)
        return;
    uint64_t step = check_table(patron);
    ledger->crowd.views_checked++;

    bool misled = patron->part->options->fault == FAULT_OTHER_WORLD;
    if (throng_client_world_id(patron->client) != ledger->world_id + misled)
        patron_blame(patron, FLAW_OTHER_WORLD, "the world has another id than at first");
    const struct throng_replica *own = find_own(patron);
    if (own)
        check_calls(patron, own);
    if (is_whole && patron->first_call && patron->heard >= patron->first_call)
        patron->whole_step = step;
}

bool patron_call(struct patron *patron)
{
    const struct throng_replica *own = find_own(patron);
    struct throng_value args[RULE_ARGUMENTS] = {
        [ARGUMENT_NUMBER] = throng_uint(patron->calls + 1),
        [ARGUMENT_FIRST] = throng_bool(!patron->first_call),
    };
    if (!own || throng_client_call(patron->client, own, RPC_COUNT, args, RULE_ARGUMENTS, NULL))
        return false;
    patron->calls++;
    patron->first_call = patron->first_call ?: patron->calls;
    return true;
}

static bool has_bag_of(const struct throng_replica *replica, uint64_t step)
{
    uint64_t last = rules_edit((uint32_t)get(replica, RULE_PLAYER), step);
    uint64_t count = min_u64(last, BAG_KEYS);
    for (uint64_t edit = last; edit > last - count; edit--) {
        struct throng_item item;
        if (!throng_replica_find_item(replica, RULE_BAG, throng_uint(edit % BAG_KEYS), &item) ||
            item.value.as.natural != edit)
            return false;
    }
    return throng_replica_item_count(replica, RULE_BAG) == count;
}

bool patron_is_exact(const struct patron *patron, uint64_t step)
{
    if (patron->whole_step != step || !patron_is_even(patron))
        return false;
    for (struct throng_replica *at = NULL; (at = throng_client_next(patron->client, at));)
        if (!has_bag_of(at, step))
            return false;
    return true;
}

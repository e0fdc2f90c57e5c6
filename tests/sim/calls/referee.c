/* Holds a random game to the promises, from the model's text and the script's record alone. */
#include "tests/sim/calls/play.h"

/* A call is judged at the next pass, in a snapshot that any commit before that may have made. */
enum {
    JUDGED_WITHIN_US = 70 * US_PER_MS
};

static unsigned owner_of(const struct version *version)
{
    return version->owner == THRONG_NO_CLIENT ? 0 : 1U << version->owner;
}

static unsigned entitled_to(const struct version *version)
{
    bool personal_only = play_kinds[version->life->kind].only_relevant_to_owner;
    return (personal_only ? owner_of(version) : (unsigned)low_bits(PLAYERS)) & ~version->hidden;
}

/* From where the players look now. */
static unsigned relevant_to(const struct version *version)
{
    const struct throng_class_spec *kind = &play_kinds[version->life->kind];
    double cull = kind->cull_distance != 0 ? kind->cull_distance : 150;
    unsigned interested = owner_of(version);
    for (unsigned i = 0; i < PLAYERS; i++) {
        double dx = version->x - play.seats[i].x, dy = version->y - play.seats[i].y;
        if (kind->always_relevant || dx * dx + dy * dy <= cull * cull)
            interested |= 1U << i;
    }
    return interested & entitled_to(version);
}

/*
 * Views take effect at once, but an actor that is not due, or is gone, is judged by an earlier
 * version: any from the call's own on.
 */
static void judge(struct down *down)
{
    const struct life *life = down->life;
    const struct throng_rpc_spec *spec = &rpcs[down->call.rpc];
    if (!down->version) {
        down->version = life->version;
        down->committed_us = rig->now.us;
        down->must = spec->reliable ? UINT32_MAX : 0;
    }
    const struct version *called = &play.versions[down->version];
    if (spec->to == THRONG_RPC_OWNER) {
        down->may = owner_of(called) & ~called->hidden;
        down->must &= down->may;
        return;
    }
    for (uint32_t n = life->version; n >= down->version; n = play.versions[n].previous) {
        const struct version *version = &play.versions[n];
        down->must &= relevant_to(version);
        down->may |= entitled_to(version) & (life->once_relevant | relevant_to(version));
    }
}

void referee_commit(void)
{
    for (struct life *life = play.lives; life < play.lives + play.life_count; life++)
        for (uint32_t n = life->destroyed ? 0 : life->version; n; n = play.versions[n].previous)
            life->once_relevant |= relevant_to(&play.versions[n]);
    for (struct down *down = play.downs; down < play.downs + play.down_count; down++)
        if (!down->version || rig->now.us - down->committed_us <= JUDGED_WITHIN_US)
            judge(down);
}

static uint32_t version_of(const struct throng_replica *replica)
{
    uint64_t version = throng_replica_get(replica, HEALTH).as.natural;
    CHECK(version && version <= play.version_count);
    return (uint32_t)version;
}

void referee_replica(struct player *player, const struct throng_replica *replica)
{
    uint32_t number = version_of(replica);
    const struct version *version = &play.versions[number];
    struct life *life = version->life;
    struct throng_value position = throng_replica_get(replica, POSITION);
    struct throng_value secret = throng_replica_get(replica, SECRET);
    if (!life->guid)
        life->guid = throng_replica_guid(replica);
    CHECK(throng_replica_guid(replica) == life->guid);
    CHECK(position.as.vector[0] == version->x && position.as.vector[1] == version->y);
    CHECK((secret.kind != THRONG_KIND_NONE) == (version->owner == player->id));
    CHECK(secret.kind == THRONG_KIND_NONE || secret.as.natural == version->secret);
    CHECK(!(version->hidden & 1U << player->id));
    CHECK(number >= life->seen[player->id]);
    life->seen[player->id] = number;
}

static bool is_held(const struct player *player, uint64_t guid)
{
    for (uint32_t i = player->event_count; i--;)
        if (player->events[i].guid == guid)
            return player->events[i].what != DESPAWNED;
    return false;
}

static void pass_downs_before(const struct player *player, uint32_t end)
{
    struct seat *seat = &play.seats[player->id];
    for (; seat->next_down < end; seat->next_down++)
        CHECK(!(play.downs[seat->next_down].must & 1U << player->id));
}

void referee_down(void *user, struct throng_replica *replica, int rpc,
                  const struct throng_value *args, size_t count)
{
    struct player *player = user;
    struct seat *seat = &play.seats[player->id];
    struct call call = call_from(rpc, args, count);
    CHECK(call.number < play.down_count);
    struct down *down = &play.downs[call.number];
    CHECK(call.rpc == down->call.rpc && call.size == down->call.size);
    CHECK(down->may & ~down->ran & 1U << player->id);
    down->ran |= 1U << player->id;

    referee_replica(player, replica);
    CHECK(throng_replica_guid(replica) == down->life->guid && is_held(player, down->life->guid));
    CHECK(version_of(replica) >= down->version);
    if (rpcs[rpc].reliable) {
        CHECK(call.number >= seat->next_down);
        pass_downs_before(player, call.number);
        seat->next_down++;
    }
}

/* A reliable call may go missing only if its actor has not been the caller's all along. */
static void pass_ups_before(uint64_t client_id, uint32_t end)
{
    struct seat *seat = &play.seats[client_id];
    for (; seat->next_up < end; seat->next_up++) {
        const struct up *up = &seat->ups[seat->next_up];
        CHECK(!rpcs[up->call.rpc].reliable || up->life->destroyed ||
              up->life->now.owner != client_id || up->life->owned_since_us > up->made_us);
    }
}

void referee_up(void *user, uint64_t client_id, throng_actor actor, int rpc,
                const struct throng_value *args, size_t count)
{
    (void)user;
    struct call call = call_from(rpc, args, count);
    CHECK(client_id < PLAYERS && call.number < play.seats[client_id].up_count);
    struct seat *seat = &play.seats[client_id];
    struct up *up = &seat->ups[call.number];
    CHECK(call.rpc == up->call.rpc && call.size == up->call.size && !up->ran);
    CHECK(actor == up->life->handle && !up->life->destroyed && up->life->now.owner == client_id);
    up->ran = true;
    if (rpcs[rpc].reliable) {
        CHECK(call.number >= seat->next_up);
        pass_ups_before(client_id, call.number);
        seat->next_up++;
    }
}

static void check_lifecycle(const struct player *player)
{
    enum {
        MOST_GUIDS = 2 * MOST_LIVES + 2
    };
    bool held[MOST_GUIDS] = {0}, destroyed[MOST_GUIDS] = {0};
    for (const struct event *e = player->events; e < player->events + player->event_count; e++) {
        CHECK(e->guid < MOST_GUIDS && !destroyed[e->guid]);
        CHECK(held[e->guid] == (e->what != SPAWNED));
        held[e->guid] = e->what != DESPAWNED;
        destroyed[e->guid] = e->what == DESPAWNED && e->reason == THRONG_DESPAWN_DESTROYED;
    }
}

void referee_end(struct player *player)
{
    CHECK(throng_client_state(player->client) == THRONG_CLIENT_CONNECTED);
    pass_downs_before(player, play.down_count);
    pass_ups_before(player->id, play.seats[player->id].up_count);
    check_lifecycle(player);

    size_t relevant = 0;
    for (const struct life *life = play.lives; life < play.lives + play.life_count; life++) {
        if (life->destroyed || !(relevant_to(&life->now) & 1U << player->id))
            continue;
        const struct throng_replica *replica = game_replica(player, life->handle);
        CHECK(replica && version_of(replica) == life->version);
        referee_replica(player, replica);
        relevant++;
    }
    CHECK(throng_client_replica_count(player->client) == relevant);
}

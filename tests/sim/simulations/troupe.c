#include "tests/sim/simulations/troupe.h"

#include <stdio.h>

struct sim sims[SIMS];

/* The game ------------------------------------------------------------------------------------ */

static void on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                      const struct throng_value *args, size_t count)
{
    struct sim *sim = user;
    struct call call = call_from(rpc, args, count);
    (void)client_id;
    sim->calls++;
    sim->about = call.about;
    if (rpc != SERVER_RELIABLE)
        return;
    uint64_t health = throng_server_get(sim->server, actor, HEALTH).as.natural;
    cr_assert_eq(call.number, health + 1, "%s got call %u after %u", sim->name, call.number,
                 (unsigned)health);
    SIM_OK(sim, throng_server_set(sim->server, actor, HEALTH, throng_uint(call.number)));
}

static void on_received(void *user, throng_actor actor, const char *from)
{
    struct sim *sim = user;
    sim->received++;
    snprintf(sim->from, sizeof sim->from, "%s", from);
    if (sim->passes_to)
        SIM_OK(sim, throng_server_hand_over(sim->server, actor, sim->passes_to));
}

static void on_lost(void *user, throng_actor actor, enum throng_status why)
{
    (void)actor, (void)why;
    ((struct sim *)user)->lost++;
}

static void on_input(void *user, uint64_t client_id, uint64_t number, uint64_t lost,
                     const void *data, size_t size)
{
    (void)client_id, (void)number, (void)lost, (void)data, (void)size;
    ((struct sim *)user)->inputs++;
}

throng_actor sim_spawn(struct sim *sim, uint64_t owner)
{
    throng_actor actor = throng_server_spawn(
        sim->server, throng_server_find_class(sim->server, "/Test/Hero"), owner);
    cr_assert(actor, "%s", throng_server_error(sim->server));
    return actor;
}

throng_actor sim_spawn_within(struct sim *sim, throng_actor outer)
{
    throng_actor actor = throng_server_spawn_subobject(
        sim->server, throng_server_find_class(sim->server, PAWN), outer);
    cr_assert(actor, "%s", throng_server_error(sim->server));
    return actor;
}

uint64_t sim_guid(struct sim *sim, throng_actor actor)
{
    if (!throng_server_guid(sim->server, actor))
        sim_commit(sim);
    return throng_server_guid(sim->server, actor);
}

uint64_t sim_get(const struct sim *sim, uint64_t guid, int property)
{
    struct throng_value value =
        throng_server_get(sim->server, throng_server_find(sim->server, guid), property);
    cr_assert_neq(value.kind, THRONG_KIND_NONE, "%s lacks the actor", sim->name);
    return value.as.natural;
}

void sim_set(struct sim *sim, uint64_t guid, int property, struct throng_value value)
{
    SIM_OK(sim,
           throng_server_set(sim->server, throng_server_find(sim->server, guid), property, value));
}

void sim_hand(struct sim *sim, uint64_t guid, const char *to)
{
    SIM_OK(sim, throng_server_hand_over(sim->server, throng_server_find(sim->server, guid), to));
}

struct sim *holder_of(uint64_t guid)
{
    struct sim *holder = NULL;
    for (struct sim *sim = sims; sim < sims + SIMS; sim++) {
        if (!throng_server_has_authority(sim->server, guid))
            continue;
        if (holder)
            cr_assert_fail("%s and %s both have authority", holder->name, sim->name);
        holder = sim;
    }
    return holder;
}

void call_hero(const struct player *from, uint64_t guid, uint32_t number)
{
    struct call call = {SERVER_RELIABLE, number, .about = guid};
    cr_assert_eq(try_up(from, throng_client_find(from->client, guid), call), THRONG_OK);
}

uint64_t seen_by(const struct player *player, uint64_t guid, int property)
{
    const struct throng_replica *replica = throng_client_find(player->client, guid);
    return replica ? throng_replica_get(replica, property).as.natural : UINT64_MAX;
}

/* Feeds --------------------------------------------------------------------------------------- */

static size_t carry(struct sim *sim, size_t up_bytes, size_t down_bytes)
{
    size_t up, down;
    const void *bytes = throng_server_output(sim->server, &up);
    up = min_u64(up, up_bytes);
    if (up)
        session_receive(sim->session, bytes, up, rig->now.us);
    throng_server_sent(sim->server, up);
    if (session_failure(sim->session))
        cr_assert_fail("%s: %s", sim->name, session_failure(sim->session)->message);

    bytes = session_output(sim->session, &down);
    down = min_u64(down, down_bytes);
    if (down)
        SIM_OK(sim, throng_server_receive(sim->server, bytes, down));
    session_sent(sim->session, down);
    return up + down;
}

void sim_carry(struct sim *sim)
{
    while (!sim->is_down && carry(sim, SIZE_MAX, sim->is_deaf ? 0 : SIZE_MAX))
        continue;
}

static void carry_all(struct rig *polled)
{
    (void)polled;
    for (struct sim *sim = sims; sim < sims + SIMS; sim++)
        sim_carry(sim);
}

void sim_commit(struct sim *sim)
{
    SIM_OK(sim, throng_server_commit(sim->server));
    sim_carry(sim);
}

void troupe_frames(uint32_t count)
{
    for (; count; count--) {
        for (struct sim *sim = sims; sim < sims + SIMS; sim++)
            sim_commit(sim);
        rig_frame(rig);
    }
}

static void launch(struct sim *sim, enum throng_start start)
{
    struct throng_server_options options = {
        {.lost = on_lost, .called = on_called, .input = on_input, .received = on_received},
        .user = sim,
        .name = sim->name,
        .start = start};
    sim->server = throng_server_create(&options, NULL);
}

static void hang_up(struct sim *sim)
{
    session_hang_up(sim->session);
    session_destroy(sim->session);
    sim->session = session_create(rig->world, NULL, NULL);
    sim->is_down = true;
}

void sim_cut(struct sim *sim, size_t up_bytes, size_t down_bytes)
{
    carry(sim, up_bytes, down_bytes);
    hang_up(sim);
    SIM_OK(sim, throng_server_cut(sim->server));
}

void sim_replace(struct sim *sim, size_t up_bytes, enum throng_start start)
{
    carry(sim, up_bytes, 0);
    hang_up(sim);
    throng_server_destroy(sim->server);
    launch(sim, start);
}

/* The appliance keeps no stream that has had a bad message. */
void sim_lose_stream(struct sim *sim)
{
    session_receive(sim->session, (const uint8_t[]){1, 0, 0, 0, 0}, 5, rig->now.us);
    hang_up(sim);
    SIM_OK(sim, throng_server_cut(sim->server));
}

static void restart_alone(void)
{
    ann->frozen = bob->frozen = true;
    rig_restart_appliance(rig);
}

void troupe_restart_with(void (*restart)(void))
{
    for (struct sim *sim = sims; sim < sims + SIMS; sim++)
        session_destroy(sim->session);
    restart();
    for (struct sim *sim = sims; sim < sims + SIMS; sim++) {
        sim->session = session_create(rig->world, NULL, NULL);
        sim->is_down = true;
        SIM_OK(sim, throng_server_cut(sim->server));
    }
}

void troupe_restart_appliance(void)
{
    troupe_restart_with(restart_alone);
}

void sim_mend(struct sim *sim)
{
    sim->is_down = sim->is_deaf = false;
    sim_carry(sim);
}

/* The rig ------------------------------------------------------------------------------------- */

void troupe_join(void)
{
    rig_mend_feed(rig);
    ann = calls_join(7);
    bob = calls_join(8);
    ann->up = ann->down = bob->up = bob->down =
        (struct path){.loss = 0.1, .delay_ms = 20, .jitter_ms = 10};
}

void troupe_gather(void)
{
    static const char *const names[SIMS] = {"east", "west", "north"};
    const struct throng_class *hero = survivor_add_classes();
    throng_actor first = spawn_named(hero, "to declare its class");
    destroy(first);
    rig_commit(rig);
    for (struct sim *sim = sims; sim < sims + SIMS; sim++) {
        *sim = (struct sim){names[sim - sims], .session = session_create(rig->world, NULL, NULL)};
        launch(sim, THRONG_START_FRESH);
        sim_commit(sim);
    }
    rig->taps.polled = carry_all;
}

void troupe_start(void)
{
    struct rig_options options = rig_defaults();
    options.most_kept_bytes = TROUPE_KEPT_BYTES;
    story_start_alone(options);
    troupe_gather();
    troupe_join();
}

void troupe_disband(void)
{
    for (struct sim *sim = sims; sim < sims + SIMS; sim++) {
        throng_server_destroy(sim->server);
        session_destroy(sim->session);
    }
}

void troupe_stop(void)
{
    troupe_disband();
    story_stop();
}

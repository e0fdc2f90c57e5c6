#include "tests/sim/cluster/voyage.h"

struct voyage voyage;

static uint32_t pick(uint32_t count)
{
    return rig_pick(rig, count);
}

/* The simulation ------------------------------------------------------------------------------ */

#define HOLDER_OK(thing, status)                                                                   \
    do {                                                                                           \
        if ((status) != THRONG_OK)                                                                 \
            cr_assert_fail("seed %d: %s", (int)voyage.seed, throng_server_error((thing)->holder)); \
    } while (0)

static void set(const struct thing *thing, int property, struct throng_value value)
{
    HOLDER_OK(thing, throng_server_set(thing->holder, thing->handle, property, value));
}

static void write_thing(struct thing *thing)
{
    assert(voyage.state_count < MOST_STATES);
    uint32_t number = thing->state = voyage.state_count++;
    voyage.states[number] = (struct state){thing, thing->owner};
    set(thing, HEALTH, throng_uint(number));
    set(thing, SECRET, throng_uint(number));
    set(thing, POSITION, throng_vec3(number % 7, 0, 0));
}

static void spawn_thing(uint64_t owner)
{
    struct thing *thing = &voyage.things[voyage.thing_count++];
    *thing =
        (struct thing){rig->server, throng_server_spawn(rig->server, plain, owner), .owner = owner};
    write_thing(thing);
}

static void give_order(const struct thing *thing)
{
    assert(voyage.order_count < MOST_ORDERS);
    bool is_for_all = thing->owner == THRONG_NO_CLIENT || pick(2);
    unsigned audience = is_for_all ? (unsigned)low_bits(SAILORS) : 1U << thing->owner;
    voyage.orders[voyage.order_count] =
        (struct order){thing->state, thing->holder == voyage.consort, audience};
    struct call call = {is_for_all ? ALL_RELIABLE : OWNER_RELIABLE, voyage.order_count++,
                        .size = pick(20) ? 0 : pick(3000)};
    struct throng_value args[ARGUMENTS];
    call_arguments(call, args);
    HOLDER_OK(thing, throng_server_call(thing->holder, thing->handle, call.rpc, args, ARGUMENTS));
}

static void play_thing(struct thing *thing)
{
    bool is_loose = thing >= voyage.things + SAILORS;
    if (is_loose && voyage.passes_things && !pick(20)) {
        thing->owner = pick(SAILORS);
        HOLDER_OK(thing, throng_server_set_owner(thing->holder, thing->handle, thing->owner));
        write_thing(thing);
    } else if (!pick(3)) {
        write_thing(thing);
    }
    if (!pick(12))
        give_order(thing);
    if (is_loose && !pick(25)) {
        thing->is_ended = true;
        thing->is_torn_off = !pick(4);
        HOLDER_OK(thing, thing->is_torn_off
                             ? throng_server_tear_off(thing->holder, thing->handle)
                             : throng_server_destroy_actor(thing->holder, thing->handle));
    } else if (voyage.hands_over && !pick(15)) {
        const char *other = thing->holder == voyage.consort ? "main" : "consort";
        HOLDER_OK(thing, throng_server_hand_over(thing->holder, thing->handle, other));
        thing->holder = NULL;
    }
}

/* `user` is the rig, or for the consort NULL. */
static void on_received(void *user, throng_actor actor, const char *from)
{
    (void)from;
    struct throng_server *server = user ? rig->server : voyage.consort;
    uint64_t number = throng_server_get(server, actor, HEALTH).as.natural;
    struct thing *thing = voyage.states[number].thing;
    if (thing->holder || thing->state != number)
        cr_assert_fail("seed %d: a thing is received twice, or in an old state", (int)voyage.seed);
    thing->holder = server;
    thing->handle = actor;
}

/* The players --------------------------------------------------------------------------------- */

static struct ticket *issue_ticket(uint32_t sailor)
{
    struct address addresses[VOYAGE_NODES];
    for (int i = 0; i < VOYAGE_NODES; i++)
        addresses[i] = voyage.fleet->nodes[i].rig->address;
    uint8_t user_data[THRONG_USER_DATA_BYTES] = {(uint8_t)voyage.ticket_count};
    struct token_order order = rig_order(rig, sailor);
    order.addresses = addresses;
    order.address_count = VOYAGE_NODES;
    order.user_data = user_data;

    struct ticket *ticket = &voyage.tickets[voyage.ticket_count++];
    ticket->origin_deaths = voyage.origin_deaths;
    token_issue(&rig->realm, &order, &rig->random, ticket->token);
    return ticket;
}

/* With NULL it takes a new ticket. */
static void board(uint32_t sailor, struct ticket *ticket)
{
    struct node *node = &voyage.fleet->nodes[pick(VOYAGE_NODES)];
    if (!node->cluster || voyage.berth_count == MOST_BERTHS)
        return;
    struct berth *berth = &voyage.berths[voyage.berth_count++];
    *berth = (struct berth){.ticket = ticket ? ticket : issue_ticket(sailor),
                            .sailor = sailor,
                            .first_due = {UINT32_MAX, UINT32_MAX}};
    for (struct berth *other = voyage.berths; other < berth; other++)
        if (other->sailor == sailor && !other->is_over)
            other->has_rival = berth->has_rival = true;
    struct throng_client_options options = {.callbacks = mate_callbacks()};
    struct player *player = berth->player =
        rig_add_player(node->rig, berth->ticket->token, options);
    berth->dialled_us = rig->now.us;
    player->id = sailor;
    player->inspect = mate_inspect;
    player->up = player->down = (struct path){.loss = pick(2) * 0.1, .delay_ms = pick(20)};
}

static void rejoin(void)
{
    unsigned present = 0;
    for (EACH_BERTH(berth)) {
        /* A shard does not answer a token that it is hearing from another address. */
        if (!berth->has_connected && rig->now.us - berth->dialled_us > 4 * US_PER_S)
            throng_client_disconnect(berth->player->client);
        present |= berth->is_over ? 0 : 1U << berth->sailor;
    }
    for (uint32_t sailor = 0; sailor < SAILORS; sailor++)
        if (!(present & 1U << sailor) && !pick(10))
            board(sailor, NULL);
}

static void play_berth(struct berth *berth)
{
    struct throng_client *client = berth->player->client;
    const struct throng_replica *own =
        throng_client_find(client, voyage.things[berth->sailor].guid);
    if (own && !pick(3)) {
        uint32_t number = (uint32_t)(berth - voyage.berths) << 16 | berth->calls_made++;
        struct call call = {SERVER_RELIABLE, number, .size = pick(20) ? 0 : pick(3000)};
        if (try_up(berth->player, own, call) != THRONG_OK)
            berth->calls_made--;
    }
    if (own)
        throng_client_input(client, "go", 2, NULL);

    /* A second player with the same token, or with another for the same client id; or a leave. */
    bool has_room = voyage.berth_count < MOST_BERTHS / 2;
    if (has_room && !pick(berth->has_connected ? 400 : 20))
        board(berth->sailor, pick(3) ? berth->ticket : NULL);
    else if (has_room && !pick(1000))
        throng_client_disconnect(client);
}

/* The voyage ---------------------------------------------------------------------------------- */

void voyage_idle(void)
{
    rejoin();
    if (throng_server_commit(voyage.consort) != THRONG_OK)
        cr_assert_fail("seed %d: %s", (int)voyage.seed, throng_server_error(voyage.consort));
    rig_frame(rig);
    for (struct thing *thing = voyage.things; thing < voyage.things + voyage.thing_count; thing++)
        if (thing->holder && !thing->is_ended)
            thing->guid = throng_server_guid(thing->holder, thing->handle);
    mate_review();
}

void voyage_play(void)
{
    if (voyage.thing_count < MOST_THINGS && !pick(5))
        spawn_thing(pick(2) ? pick(SAILORS) : THRONG_NO_CLIENT);
    for (struct thing *thing = voyage.things; thing < voyage.things + voyage.thing_count; thing++)
        if (thing->holder && !thing->is_ended)
            play_thing(thing);
    for (EACH_BERTH(berth))
        if (!berth->is_over)
            play_berth(berth);
    voyage_idle();
}

void voyage_start(uint64_t seed)
{
    struct rig_options options = rig_defaults();
    options.seed = seed;
    options.capacity.actors = MOST_THINGS;
    options.capacity.shards = 1 + seed % 2;
    options.callbacks = purser_callbacks();
    options.callbacks.received = on_received;
    rig = rig_create(options);
    rig->taps.polled = weather_carry;
    memset(&voyage, 0, sizeof voyage);
    voyage.fleet = fleet_create(rig);
    voyage.seed = seed;
    voyage.state_count = 1;
    voyage.is_harsh = !pick(3);
    voyage.loses_origin = pick(3);
    voyage.passes_things = pick(2);
    voyage.hands_over = pick(2);
    struct throng_server_options consort = {
        {.called = options.callbacks.called, .received = on_received}, .name = "consort"};
    voyage.consort = throng_server_create(&consort, NULL);
    for (int i = 0; i < VOYAGE_NODES; i++) {
        struct node *node = i ? fleet_add(voyage.fleet, ROLE_EDGE) : voyage.fleet->nodes;
        node->config.edge_timeout_us = voyage.is_harsh ? US_PER_S : 20 * US_PER_S;
        node_start(node);
    }

    /* The consort may restore before the simulation that has the views. */
    plain = calls_class((struct throng_class_spec){.always_relevant = voyage.hands_over});
    for (uint32_t sailor = 0; sailor < SAILORS; sailor++) {
        spawn_thing(sailor);
        expect_ok(throng_server_view_point(rig->server, sailor, 0, 0, 0, 0));
    }
    for (int i = 0; i < 30; i++)
        voyage_idle();
}

void voyage_stop(void)
{
    session_destroy(voyage.consort_feed);
    throng_server_destroy(voyage.consort);
    fleet_destroy(voyage.fleet);
    voyage.fleet = NULL;
}

/* Payloads from a client that has connected, sealed with its keys, while a second client plays. */
#include "sdk/client/client.h"
#include "tests/fuzz/drama.h"

enum {
    PAYLOAD,
    ACT,
    WAIT,
    MOVE,   /* to another address, and perhaps another shard's port */
    REPLAY, /* the last packet */
    BEHAVE, /* the client SDK hears and answers for a while, which a challenge needs */
    VERBS,
};

struct table {
    struct rig *rig;
    struct drama drama;
    struct player *lead, *extra;
    struct packet last;
    uint64_t news; /* calls and inputs that the simulation has had */
};

static void on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                      const struct throng_value *args, size_t count)
{
    struct table *table = ((struct rig *)user)->user;
    const struct throng_class_spec *hero = throng_class_describe(table->drama.hero_class);
    struct actor_info info;
    cr_assert_eq(client_id, LEAD_ID);
    cr_assert(rpc < (int)hero->rpc_count && hero->rpcs[rpc].to == THRONG_RPC_SERVER);
    if (world_find_actor(table->rig->world, throng_server_guid(table->rig->server, actor), &info))
        cr_assert_eq(info.owner, LEAD_ID, "a call came from one who is not the owner");
    for (size_t i = 0; i < count; i++)
        read_whole_value(args[i]);
    table->news++;
}

static void on_input(void *user, uint64_t client_id, uint64_t number, uint64_t lost,
                     const void *data, size_t size)
{
    cr_assert(client_id == LEAD_ID && lost < number && size <= THRONG_MAX_INPUT_BYTES);
    read_whole_value(throng_bytes(data, size));
    ((struct table *)((struct rig *)user)->user)->news++;
}

static void set_table(struct table *table)
{
    struct rig_options options = small_rig(2);
    options.callbacks = (struct throng_server_callbacks){.called = on_called, .input = on_input};
    struct rig *rig = rig_create(options);
    rig->user = table;
    *table = (struct table){rig, .drama = drama_begin(rig->server)};
    table->extra = drama_join(rig, EXTRA_ID, (struct throng_client_options){0});
    table->lead = drama_join(rig, LEAD_ID, (struct throng_client_options){.manual_ready = true});
    rig_run_ms(rig, 3);
    table->lead->frozen = true;
}

static void send_payload(struct table *table, struct reader payload)
{
    struct throng_client *client = table->lead->client;
    uint64_t news = table->news;
    table->last = seal_payload(&client->link, client->seal_key, payload);
    enum counter outcome = rig_inject(table->lead, table->last.data, table->last.size);
    rig_run_ms(table->rig, 1);
    cr_assert_neq(outcome, COUNTER_DROP_NOT_AUTHENTIC);
    cr_assert(outcome == COUNTER_DATAGRAMS_HANDLED || table->news == news,
              "part of a dropped payload took effect");
}

static void take_step(struct table *table, struct step step)
{
    struct player *lead = table->lead;
    uint8_t byte = step.verb == PAYLOAD ? 0 : read_u8(&step.bytes);
    if (step.verb == PAYLOAD) {
        send_payload(table, step.bytes);
    } else if (step.verb == ACT) {
        drama_act(&table->drama, byte);
        rig_carry_feed(table->rig);
    } else if (step.verb == WAIT) {
        pass_time(table->rig, byte % 136);
    } else if (step.verb == MOVE) {
        lead->address.port = (uint16_t)(50000 + byte / 2 % 4);
        lead->shard = byte % 2;
    } else if (step.verb == REPLAY) {
        cr_assert_neq(rig_inject(lead, table->last.data, table->last.size),
                      COUNTER_DATAGRAMS_HANDLED, "a packet was taken twice");
    } else {
        lead->frozen = false;
        pass_time(table->rig, byte % 128);
        rig_run_ms(table->rig, 3);
        lead->frozen = true;
    }
}

void target_run(struct reader script)
{
    struct table table;
    set_table(&table);
    for (struct step step; script_next(&script, VERBS, &step);)
        take_step(&table, step);
    pass_time(table.rig, 35);
    cr_assert_eq(throng_client_state(table.extra->client), THRONG_CLIENT_CONNECTED,
                 "one client ended another's connection");
    rig_destroy(table.rig);
}

/* Seeds: what the client SDK says ------------------------------------------------------------- */

static void overhear(struct player *player, const uint8_t *data, size_t size)
{
    if (player->frozen)
        throng_client_receive(player->client, data, size, player->rig->now.us);
}

static void record_step(struct table *table, unsigned verb, uint8_t byte)
{
    struct throng_client *client = table->lead->client;
    seed_byte_step(verb, byte);
    take_step(table, (struct step){verb, reader_of(&byte, 1)});

    uint8_t data[MAX_DATAGRAM_BYTES];
    for (size_t size; (size = throng_client_send(client, data, table->rig->now.us));) {
        seed_payload(PAYLOAD, client->link.cipher, client->seal_key, data, size);
        rig_inject(table->lead, data, size);
        rig_run_ms(table->rig, 1);
    }
}

static void record(const char *name, unsigned acts)
{
    struct table table;
    set_table(&table);
    struct throng_client *client = table.lead->client;
    table.rig->taps.sent = overhear;
    throng_client_ready(client);
    for (unsigned act = 0; act < acts; act++) {
        record_step(&table, ACT, (uint8_t)act);
        record_step(&table, WAIT, 35);
        if (act == 1)
            drama_speak(client);
        if (act == 4)
            throng_client_unload_level(client, drama_level.name, NULL);
    }
    cr_assert(table.news >= 3, "the seed's calls and input did not arrive");
    seed_byte_step(REPLAY, 0);
    seed_byte_step(MOVE, 2);
    seed_byte_step(BEHAVE, 110);
    seed_save(name);
    rig_destroy(table.rig);
}

void target_write_seeds(void)
{
    record("short", 3);
    record("long", DRAMA_ACTS - 1);
}

/* Who is let in, and what those who are not can cost the others. */
#include "protocol/netcode/packet.h"
#include "tests/sim/rig/story.h"

static struct packet junk[4];
static uint32_t junk_count;

static void start(void)
{
    struct rig_options options = rig_defaults();
    options.capacity.shards = 2;
    rules_start_with(options);
}

TestSuite(strangers, .init = start, .fini = rules_stop);

static struct packet request_of(const uint8_t *token_bytes)
{
    struct token token;
    struct packet packet = {.size = NETCODE_REQUEST_BYTES};
    cr_assert(token_read(token_bytes, THRONG_TOKEN_BYTES, &token, NULL));
    netcode_request_write(&token, packet.data);
    return packet;
}

static struct packet request_sealed_by(const struct realm *realm)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    struct token_order order = rig_order(rig, 100);
    token_issue(realm, &order, &rig->random, token);
    return request_of(token);
}

/* From a new address on each shard. Only a request that is handled may be answered. */
static void expect_outcome(struct packet request, enum counter outcome)
{
    for (uint32_t shard = 0; shard < rig->options.capacity.shards; shard++) {
        struct player *from = rig_add_player(rig, NULL, (struct throng_client_options){0});
        from->shard = shard;
        enum counter got = rig_inject(from, request.data, request.size);
        cr_assert_eq(got, outcome, "shard %u counted %s", shard, counter_name(got));
        game_frames(rig, 3);
        cr_assert_eq(from->packets_down, outcome == COUNTER_DATAGRAMS_HANDLED);
    }
}

static struct realm with_new_key(void)
{
    struct realm realm = {.protocol_id = rig->realm.protocol_id};
    random_fill(&rig->random, realm.key, KEY_BYTES);
    return realm;
}

static void use_keys(const struct realm *first, const struct realm *second)
{
    rig->realm = *first;
    rig->realm.has_second_key = second;
    if (second)
        memcpy(rig->realm.second_key, second->key, KEY_BYTES);
    world_set_realm(rig->world, &rig->realm);
    rig_frame(rig);
}

Test(strangers, a_request_that_is_repeated_at_a_high_rate_is_answered_at_a_low_one)
{
    struct packet request = request_sealed_by(&rig->realm);
    struct player *from = rig_add_player(rig, NULL, (struct throng_client_options){0});
    for (int ms = 0; ms < 1000; ms++) {
        links_send_up(from, request.data, request.size);
        rig_run_ms(rig, 1);
    }
    cr_assert_eq(from->packets_down, 50);
}

Test(strangers, a_spent_token_gets_no_reply_on_any_shard_or_after_its_connection)
{
    struct packet spent = request_of(ann->token);
    expect_outcome(spent, COUNTER_DROP_TOKEN_SPENT);
    throng_client_disconnect(ann->client);
    game_frames(rig, 55 * SECOND);
    expect_outcome(spent, COUNTER_DROP_TOKEN_SPENT);

    uint64_t heard = ann->packets_down;
    cr_assert_eq(rig_inject(ann, spent.data, spent.size), COUNTER_DROP_TOKEN_SPENT);
    game_frames(rig, SECOND);
    cr_assert_eq(ann->packets_down, heard);
}

Test(strangers, a_token_that_is_used_on_two_shards_at_once_makes_one_connection)
{
    struct player *one = rig_dial(rig, 1);
    struct player *other = rig_add_player(rig, one->token, (struct throng_client_options){0});
    cr_assert_neq(one->shard, other->shard);
    game_frames(rig, SECOND);
    cr_assert_neq(throng_client_state(one->client) == THRONG_CLIENT_CONNECTED,
                  throng_client_state(other->client) == THRONG_CLIENT_CONNECTED);
    cr_assert(rig->joins == 3 && rig->leaves == 0);
}

Test(strangers, both_keys_open_tokens_while_the_key_is_changed_and_nobody_is_lost)
{
    struct realm old = rig->realm, new = with_new_key(), never = with_new_key();
    expect_outcome(request_sealed_by(&new), COUNTER_DROP_TOKEN_FORGED);

    use_keys(&new, &old);
    expect_outcome(request_sealed_by(&new), COUNTER_DATAGRAMS_HANDLED);
    expect_outcome(request_sealed_by(&old), COUNTER_DATAGRAMS_HANDLED);
    expect_outcome(request_sealed_by(&never), COUNTER_DROP_TOKEN_FORGED);
    expect_outcome(request_of(ann->token), COUNTER_DROP_TOKEN_SPENT);

    use_keys(&new, NULL);
    expect_outcome(request_sealed_by(&old), COUNTER_DROP_TOKEN_FORGED);
    rig_join(rig, 1);

    throng_actor actor = game_spawn(rig, plain, 1, 0);
    game_frames(rig, 5);
    EXPECT_HOLDERS(actor, BOTH);
    cr_assert_eq(rig->leaves, 0);
}

Test(strangers, a_key_of_zeros_is_not_a_second_key)
{
    expect_outcome(request_sealed_by(&(struct realm){.protocol_id = rig->realm.protocol_id}),
                   COUNTER_DROP_TOKEN_FORGED);
}

static void make_junk(struct rig *flooded, struct packet *packet, struct address *from)
{
    *packet = junk[junk_count++ % COUNT_OF(junk)];
    *from = (struct address){{203, 0, 113, (uint8_t)junk_count},
                             (uint16_t)(1 + rig_pick(flooded, UINT16_MAX)),
                             ADDRESS_IPV4};
}

Test(strangers, a_port_that_is_never_empty_of_junk_holds_up_no_pass_and_no_join)
{
    struct realm forger = with_new_key();
    for (uint64_t id = 10; id < 70; id++)
        rig_dial(rig, id)->shard = 0;
    throng_actor actor = game_spawn(rig, global, 1, 0);
    game_frames(rig, 5);
    junk[0] = request_sealed_by(&forger);
    junk[1] = request_of(ann->token);
    junk[2] = bob->last_up;
    junk[3].size = 200;
    random_fill(&rig->random, junk[3].data, junk[3].size);

    uint32_t players = rig->player_count;
    rig->ports[0].flood = make_junk;
    struct player *newcomer = rig_dial(rig, 1);
    newcomer->shard = 0;
    for (uint32_t health = 1; health <= 12; health++) {
        game_set(rig, actor, HEALTH, throng_uint(health));
        rig_frame(rig);
        for (uint32_t i = 0; i < players; i++)
            cr_assert_geq(game_seen(&rig->players[i], actor, HEALTH), health - 1);
    }
    rig->ports[0].flood = NULL;
    rig_frame(rig);

    cr_assert_gt(junk_count, 50000);
    cr_assert_gt(rig_counter(rig, COUNTER_DROP_SHARD_BUSY), 0);
    cr_assert_eq(throng_client_state(newcomer->client), THRONG_CLIENT_CONNECTED);
    cr_assert_eq(rig->ports[0].packets_astray + rig->ports[1].packets_astray, 0);
    cr_assert_eq(rig->leaves, 0);
}

Test(strangers, junk_for_a_shard_that_is_behind_is_dropped_and_counted)
{
    for (size_t i = 0; i < COUNT_OF(junk); i++)
        junk[i] = bob->last_up;
    cr_assert_eq(bob->served_by, 1);
    rig->ports[0].flood = make_junk;
    while (junk_count < 20000)
        shard_poll(rig->shards[0], rig->snapshot, rig->now);
    rig->ports[0].flood = NULL;
    cr_assert_gt(rig_counter(rig, COUNTER_DROP_FORWARD_FULL), 0);

    bob->shard = 0;
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    expect_traffic_to_stop();
    EXPECT_HOLDERS(actor, BOTH);
}

/* Edges that differ from their origin in which tokens they take. */
#include "control/world/controls.h"
#include "tests/sim/cluster/postbag.h"

enum {
    HEARD_MS = 700, /* a beat each way, and a roster */
    TOKEN_LIFE_S = 30,
};

static struct node *east, *west;
static uint8_t old_key[KEY_BYTES];
static const uint8_t new_key[KEY_BYTES] = "a key that is new in the cluster";
static const uint8_t odd_key[KEY_BYTES] = "a key that only one edge has got";

/* It is on every test's bus. Even a quarter of a key must not show. */
static void expect_no_key(struct bus_port *from, const char *subject, const uint8_t *data,
                          size_t size)
{
    (void)from;
    const uint8_t *keys[] = {old_key, new_key, odd_key};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (size_t at = 0; at < KEY_BYTES; at += KEY_BYTES / 4)
            if (memmem(data, size, keys[i] + at, KEY_BYTES / 4))
                cr_assert_fail("a key is sent to %s", subject);
}

/* West is yet to start. */
static void start(void)
{
    fleet = fleet_start(rig_defaults(), 1);
    origin = fleet->nodes;
    east = origin + 1;
    west = fleet_add(fleet, ROLE_EDGE);
    memcpy(old_key, origin->rig->realm.key, KEY_BYTES);
    fleet->bus.tap = expect_no_key;
}

TestSuite(cluster_mismatches, .init = start, .fini = postbag_stop);

static void start_west(void)
{
    node_start(west);
    fleet_settle(fleet);
    run_ms(HEARD_MS);
}

/* As a reload does. `second` may be NULL. */
static void give_keys(struct node *node, const uint8_t *first, const uint8_t *second)
{
    struct realm *realm = &node->rig->realm;
    memcpy(realm->key, first, KEY_BYTES);
    memcpy(realm->second_key, second ?: first, KEY_BYTES);
    realm->has_second_key = second;
    world_set_realm(node->rig->world, realm);
}

static struct peer_info row_of(const struct node *node, const struct node *at)
{
    struct peer_info row;
    for (uint32_t i = 0; cluster_peer_at(at->cluster, i, &row); i++)
        if (strcmp(row.name, node->name) == 0)
            break;
    cr_assert_str_eq(row.name, node->name);
    return row;
}

static bool would_list(const struct node *maker, const struct node *node, uint64_t life_s)
{
    struct peer_info row = row_of(node, maker);
    return cluster_peer_takes_token(maker->cluster, &row, life_s);
}

/* Both ends know it and have said so, and every appliance shows west's state. */
static void expect_of_west(enum mismatch mismatch, enum peer_state state, const char *words)
{
    const struct node *ends[] = {origin, west};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        char text[MISMATCH_TEXT_BYTES];
        cr_assert_eq(cluster_mismatch(ends[i]->cluster, text), mismatch, "at %s", ends[i]->name);
        if (mismatch != MISMATCH_NONE)
            cr_assert(strstr(text, words), "%s", text);
        EXPECT_NEWS(ends[i], words);
    }
    cr_assert_eq(state_at(west), state);
    for (const struct node *node = origin; node <= west; node++)
        cr_assert_eq(row_of(west, node).state, state, "at %s", node->name);
}

Test(cluster_mismatches, another_protocol_id_is_named_once_at_both_ends)
{
    west->rig->realm.protocol_id = 77;
    start_west();
    run_ms(2000);
    expect_of_west(MISMATCH_PROTOCOL_ID, PEER_MISMATCHED,
                   "edge edge2 ignores the origin's tokens: its protocol_id is 77 and");
    cr_assert_eq(origin->reports[NEWS_TROUBLE], 1, "%s", origin->news);
    cr_assert_eq(west->reports[NEWS_TROUBLE], 1, "%s", west->news);
    cr_assert_eq(east->reports[NEWS_TROUBLE], 0, "%s", east->news);
    cr_assert_eq(state_at(east), PEER_SERVING);
    cr_assert_not(would_list(west, origin, TOKEN_LIFE_S));
}

Test(cluster_mismatches, the_origin_never_shows_an_edge_with_another_key_as_serving)
{
    memcpy(west->rig->realm.key, odd_key, KEY_BYTES);
    node_start(west);
    struct peer_info row;
    for (int ms = 0; ms < 2 * HEARD_MS; ms++, run_ms(1))
        cr_assert(!cluster_peer_at(origin->cluster, 2, &row) || row.state != PEER_SERVING);
    expect_of_west(MISMATCH_KEYS, PEER_MISMATCHED, "give both the same key_file");
}

Test(cluster_mismatches, a_wrong_key_that_is_loaded_later_shows_until_it_is_mended_and_ends_nobody)
{
    start_west();
    struct player *player = rig_join(west->rig, 7);
    give_keys(west, odd_key, NULL);
    run_ms(HEARD_MS);
    expect_of_west(MISMATCH_KEYS, PEER_MISMATCHED, "ignores the origin's tokens: its key is");
    give_keys(west, old_key, NULL);
    run_ms(HEARD_MS);
    expect_of_west(MISMATCH_NONE, PEER_SERVING, "edge edge2 takes the origin's tokens");
    cr_assert_eq(throng_client_state(player->client), THRONG_CLIENT_CONNECTED);
    rig_join(west->rig, 8);
}

/* What one appliance thinks of another is what that does with a token of its first key. */
static void expect_all_to_serve_and_list_truly(void)
{
    for (int ms = 0; ms < HEARD_MS; ms++, run_ms(1))
        for (const struct node *node = origin; node <= west; node++)
            if (state_at(node) != PEER_SERVING || row_of(node, origin).state != PEER_SERVING)
                cr_assert_fail("%s does not serve: %s", node->name, node->news);
    for (const struct node *maker = origin; maker <= west; maker++)
        for (const struct node *node = origin; node <= west; node++) {
            const struct realm *realm = &node->rig->realm;
            const uint8_t *key = maker->rig->realm.key;
            bool opens = memcmp(key, realm->key, KEY_BYTES) == 0 ||
                         (realm->has_second_key && memcmp(key, realm->second_key, KEY_BYTES) == 0);
            cr_assert_eq(would_list(maker, node, TOKEN_LIFE_S), opens, "%s of %s", maker->name,
                         node->name);
        }
}

Test(cluster_mismatches, all_serve_through_a_rotation_whichever_appliance_begins)
{
    start_west();
    const uint8_t *from = old_key, *to = new_key;
    for (uint32_t first = 0; first < fleet->node_count; first++) {
        for (uint32_t step = 0; step < 2 * fleet->node_count; step++) {
            struct node *node = origin + (first + step) % fleet->node_count;
            give_keys(node, to, step < fleet->node_count ? from : NULL);
            expect_all_to_serve_and_list_truly();
        }
        expect_of_west(MISMATCH_NONE, PEER_SERVING, "takes the origin's tokens");
        const uint8_t *retired = from;
        from = to;
        to = retired;
    }
}

Test(cluster_mismatches, an_edge_that_a_rotation_forgets_is_warned_of_and_then_shut_out)
{
    start_west();
    give_keys(east, new_key, old_key);
    give_keys(origin, new_key, old_key);
    cr_assert_not(would_list(origin, west, TOKEN_LIFE_S), "not even before the next beat");
    run_ms(HEARD_MS);
    expect_of_west(MISMATCH_NEW_KEY, PEER_SERVING, "edge edge2 lacks the origin's new key");
    give_keys(west, odd_key, old_key); /* without --from */
    run_ms(HEARD_MS);
    expect_of_west(MISMATCH_NEW_KEY, PEER_SERVING, "key rotate --from FILE");
    give_keys(origin, new_key, NULL);
    run_ms(HEARD_MS);
    expect_of_west(MISMATCH_KEYS, PEER_MISMATCHED, "ignores the origin's tokens");
}

Test(cluster_mismatches, a_clock_that_leads_is_warned_of_and_gets_only_tokens_that_outlast_it)
{
    west->rig->now.unix_s += 100;
    start_west();
    expect_of_west(MISMATCH_CLOCK, PEER_SERVING, "s ahead of the origin's");
    cr_assert_not(would_list(origin, west, 90));
    cr_assert_not(would_list(east, west, 90));
    cr_assert(would_list(origin, west, 110));
    cr_assert(would_list(west, origin, 1));
    west->rig->now.unix_s -= 100;
    run_ms(HEARD_MS);
    expect_of_west(MISMATCH_NONE, PEER_SERVING, "takes the origin's tokens");
}

Test(cluster_mismatches, a_freeze_of_either_end_is_not_taken_for_a_wrong_clock)
{
    start_west();
    struct node *ends[] = {origin, west};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        node_freeze(ends[i], true);
        run_ms((MOST_CLOCK_LEAD_S + 2) * 1000UL);
        node_freeze(ends[i], false);
        run_ms(HEARD_MS);
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        cr_assert_null(strstr(ends[i]->news, "clock"), "%s", ends[i]->news);
}

Test(cluster_mismatches, an_edge_that_is_left_on_loopback_is_warned_of_and_not_listed)
{
    static const char *const addresses[] = {"127.0.0.1:40000", "[::1]:40000"};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        cr_assert(address_parse(addresses[i], &west->config.public_address, NULL));
        start_west();
        expect_of_west(MISMATCH_LOOPBACK, PEER_SERVING, addresses[i]);
        cr_assert_not(would_list(origin, west, TOKEN_LIFE_S));
        cr_assert(would_list(origin, east, TOKEN_LIFE_S));
        node_stop(west);
        run_ms(HEARD_MS);
    }
}

/* Under each condition, bulk goes to exactly those who are sent a core property of it. */
#include <stdio.h>

#include "protocol/schema/property.h"
#include "tests/sim/rig/story.h"

/* Each condition has a number in the core, and that number in words twice: in bulk, and as an item.
 */
enum {
    NUMBERS = 0,
    TEXTS = CONDITION_COUNT,
    BAGS = 2 * CONDITION_COUNT,
    PROPERTIES = 3 * CONDITION_COUNT,
};

static throng_actor actor;
static uint64_t version;

static const char *words_for(int condition, uint64_t number)
{
    static char words[64];
    snprintf(words, sizeof words, "<%s %lu>", condition_names[condition], number);
    return words;
}

/* The key changes as well, so that an item that outstays its removal shows. */
static void write_all(void)
{
    version++;
    for (int i = 0; i < CONDITION_COUNT; i++) {
        game_set(rig, actor, NUMBERS + i, throng_uint(version));
        game_set(rig, actor, TEXTS + i, throng_string(words_for(i, version)));
        expect_ok(throng_server_clear_items(rig->server, actor, BAGS + i));
        set_item(actor, BAGS + i, version, throng_string(words_for(i, version)));
    }
}

static void start(void)
{
    const struct throng_property_spec number = {.type = THRONG_TYPE_UINT32};
    const struct throng_property_spec text = {.type = THRONG_TYPE_STRING, .max_bytes = 2000};
    const struct throng_property_spec kinds[] = {
        number, text, {.type = THRONG_TYPE_COLLECTION, .element = &text, &number, .max_count = 1}};
    struct throng_property_spec properties[PROPERTIES];
    char names[PROPERTIES][16];
    for (int i = 0; i < PROPERTIES; i++) {
        snprintf(names[i], sizeof names[i], "p%d", i);
        properties[i] = kinds[i / CONDITION_COUNT];
        properties[i].name = names[i];
        properties[i].condition = i % CONDITION_COUNT;
    }
    story_start();
    struct throng_class_spec spec = {.always_relevant = true, .properties = properties, PROPERTIES};
    actor = throng_server_spawn(rig->server, game_class(rig, spec), ann->id);
    write_all();
    write_all();
    rig_commit(rig);
}

TestSuite(bulk_conditions, .init = start, .fini = story_stop);

static bool says(struct throng_value value, const char *words)
{
    return value.kind == THRONG_KIND_STRING && value.as.span.size == strlen(words) &&
           memcmp(value.as.span.data, words, value.as.span.size) == 0;
}

static bool agrees_with_core(const struct throng_replica *replica, int condition)
{
    struct throng_value number = throng_replica_get(replica, NUMBERS + condition);
    struct throng_value text = throng_replica_get(replica, TEXTS + condition);
    size_t count = throng_replica_item_count(replica, BAGS + condition);
    if (number.kind == THRONG_KIND_NONE)
        return text.kind == THRONG_KIND_NONE && count == 0;
    struct throng_item item;
    const char *words = words_for(condition, number.as.natural);
    return says(text, words) && count == 1 &&
           throng_replica_find_item(replica, BAGS + condition, number, &item) &&
           says(item.value, words);
}

static void expect_agreement(const struct player *player)
{
    const struct throng_replica *replica = game_replica(player, actor);
    cr_assert_not_null(replica);
    for (int i = 0; i < CONDITION_COUNT; i++) {
        cr_assert(agrees_with_core(replica, i), "client %lu and %s, at version %lu", player->id,
                  condition_names[i], version);
        if (throng_replica_get(replica, NUMBERS + i).as.natural != version)
            cr_assert_eq(wiretap_count(player, words_for(i, version)), 0, "client %lu was sent %s",
                         player->id, words_for(i, version));
    }
}

static void settle(void)
{
    game_frames(rig, SECOND);
    for (uint32_t i = 0; i < rig->player_count; i++)
        rig->players[i].down.loss = 0;
    game_frames(rig, SECOND);
    for (uint32_t i = 0; i < rig->player_count; i++)
        expect_agreement(&rig->players[i]);
}

static void change_entitlements(int step)
{
    switch (step) {
    case 0:
        give_trait(actor, THRONG_TRAIT_AUTONOMOUS, true);
        break;
    case 1:
    case 2:
        give_trait(actor, THRONG_TRAIT_PHYSICS, step == 1);
        break;
    case 3:
    case 7:
        give_trait(actor, THRONG_TRAIT_CUSTOM, step == 3);
        break;
    case 4:
    case 6:
        give_trait(actor, THRONG_TRAIT_SECRET_GROUPS, 6);
        give_client_trait(bob, THRONG_CLIENT_TRAIT_GROUPS, step == 4 ? 2 : 1);
        break;
    case 5:
        give_to(actor, bob);
        break;
    default:
        give_to(actor, NULL);
        break;
    }
}

static void play(bool with_writes, double loss)
{
    write_all();
    settle();
    for (int step = 0; step <= 8; step++) {
        ann->down.loss = bob->down.loss = loss;
        wiretap_forget(ann);
        wiretap_forget(bob);
        change_entitlements(step);
        if (with_writes)
            write_all();
        settle();
    }
    story_dial(9, (struct throng_client_options){0});
    settle();
    expect_traffic_to_stop();
}

Test(bulk_conditions, follow_each_change_of_entitlement_without_a_write)
{
    play(false, 0);
}

Test(bulk_conditions, keep_a_write_in_the_frame_of_that_change_from_those_who_lose_it)
{
    play(true, 0);
}

Test(bulk_conditions, hold_under_loss)
{
    play(true, 0.5);
}

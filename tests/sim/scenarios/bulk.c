/* Faults that other replication systems shipped: values that are large, and items that are many. */
#include "protocol/link/link.h"
#include "tests/sim/rig/story.h"

TestSuite(scenarios_of_bulk, .init = story_start, .fini = story_stop);

enum {
    BULK = GAME_PROPERTIES,
};

static const struct throng_property_spec photo = {"photo", THRONG_TYPE_BYTES,
                                                  .max_bytes = 64 << 10};

static throng_actor spawn_with(const struct throng_property_spec *property)
{
    return spawn_named(
        story_class((struct throng_class_spec){.properties = property, .property_count = 1}), "it");
}

/* Oversize ------------------------------------------------------------------------------------ */

static throng_actor album, bystander;
static uint64_t frame;
static uint8_t version;

/* The small values of both actors change in each frame, and stay within half a second. */
static void tick(void)
{
    game_set(rig, album, HEALTH, throng_uint(++frame));
    game_set(rig, bystander, HEALTH, throng_uint(frame));
    rig_frame(rig);
    if (frame - min_u64(game_seen(ann, album, HEALTH), game_seen(ann, bystander, HEALTH)) > 15)
        cr_assert_fail("small updates stalled in frame %lu", frame);
}

/* It is edited twice on the way. blob_version() asserts that what Ann has is whole. */
static void carry(throng_actor actor, int property, size_t size)
{
    for (int frames = 0; frames < 3 || blob_version(value_seen(ann, actor, property)) != version;
         frames++) {
        if (frames < 3)
            game_set(rig, actor, property, blob_of(++version, size));
        if (frames == PATIENCE)
            cr_assert_fail("%zu bytes never arrived", size);
        tick();
    }
    cr_assert_eq(value_seen(ann, actor, property).as.span.size, size);
}

/* A class of one property, which with its length of two bytes takes so much room. */
static void carry_alone(uint32_t room)
{
    struct throng_property_spec only = {"only", THRONG_TYPE_BYTES, .max_bytes = room - 2};
    const struct throng_class *cls =
        game_class(rig, (struct throng_class_spec){
                            .always_relevant = true, .properties = &only, .property_count = 1});
    cr_assert_eq(throng_class_is_bulk(cls, 0), room > MAX_CORE_BYTES);
    throng_actor actor = throng_server_spawn(rig->server, cls, THRONG_NO_CLIENT);
    carry(actor, 0, room - 2);
    carry(actor, 0, room - 2);
    EXPECT_REFUSAL(throng_server_set(rig->server, actor, 0, blob_of(0, room - 1)), THRONG_LIMIT,
                   "only");
}

Test(scenarios_of_bulk, oversize)
{
    album = spawn_with(&photo);
    bystander = spawn_named(plain, "bystander");
    game_view(bob, FAR, 0);
    AWAIT(game_replica(ann, album) && game_replica(ann, bystander));
    ann->up = ann->down = (struct path){.loss = 0.1, .delay_ms = 20};

    for (uint32_t room = MAX_CORE_BYTES - 1; room <= MAX_CORE_BYTES + 1; room++)
        carry_alone(room);
    /* Whatever an item's header takes, these pass each room less one, exactly and plus one. */
    const size_t rooms[] = {FRAGMENT_BYTES, 4 * FRAGMENT_BYTES, MAX_PAYLOAD_BYTES};
    for (size_t i = 0; i < COUNT_OF(rooms); i++)
        for (size_t size = rooms[i] - 32; size <= rooms[i] + 1; size++)
            carry(album, BULK, size);
    carry(album, BULK, photo.max_bytes - 1);
    carry(album, BULK, photo.max_bytes);
    EXPECT_REFUSAL(throng_server_set(rig->server, album, BULK, blob_of(0, photo.max_bytes + 1)),
                   THRONG_LIMIT, "65536");
    ann->up = ann->down = (struct path){0};
    expect_traffic_to_stop();
    cr_assert_eq(blob_version(value_seen(ann, album, BULK)), version);
}

/* Starvation ---------------------------------------------------------------------------------- */

enum {
    NARROW_BYTES_PER_S = 8000,
    CONTENDERS = 120, /* at 22 bytes a record, ten times the budget */
    /*
     * Bulk has a quarter of the budget, in which 274 fragments of 300 bytes on the wire take 41 s.
     * The contenders wait about half a second, and the one with a thirtieth of their weight 15 s.
     */
    BOUND_FRAMES = 45 * SECOND,
};

static throng_actor contenders[CONTENDERS];

/* Whatever came before, Ann gets no more than her rate and one packet of idle credit. */
static void offer_too_much(uint64_t frames)
{
    uint64_t start = ann->wire_bytes_down;
    for (uint64_t done = 1; done <= frames; done++) {
        frame++;
        for (size_t i = 0; i < CONTENDERS; i++)
            game_set(rig, contenders[i], HEALTH, throng_uint(frame));
        rig_frame(rig);
        if (ann->wire_bytes_down - start >
            NARROW_BYTES_PER_S * done / SECOND + wire_bytes(&ann->address, MAX_DATAGRAM_BYTES))
            cr_assert_fail("over budget in frame %lu", frame);
    }
}

Test(scenarios_of_bulk, starvation)
{
    const struct throng_class *urgent = story_class((struct throng_class_spec){.priority = 3});
    give_client_trait(ann, THRONG_CLIENT_TRAIT_RATE, NARROW_BYTES_PER_S);
    game_view(bob, FAR, 0);
    album = spawn_with(&photo);
    for (size_t i = 0; i < CONTENDERS; i++)
        contenders[i] = i ? game_spawn(rig, urgent, 10, 0) : game_spawn(rig, plain, -99, 0);

    for (version = 1; version <= 2; version++) {
        game_set(rig, album, BULK, blob_of(version, photo.max_bytes));
        offer_too_much(5 * SECOND);
        rig->now.us += 5 * US_PER_S;
        offer_too_much(BOUND_FRAMES - 5 * SECOND);
        cr_assert_eq(blob_version(value_seen(ann, album, BULK)), version);
        for (size_t i = 0; i < CONTENDERS; i++)
            cr_assert_gt(game_seen(ann, contenders[i], HEALTH), frame - BOUND_FRAMES, "%zu", i);
    }
    AWAIT(game_seen(ann, contenders[0], HEALTH) == frame);
    expect_traffic_to_stop();
}

/* Collections --------------------------------------------------------------------------------- */

enum {
    KEYS = 24,
};

/* By key, the version of its blob, or 0 while it is absent. */
static uint8_t written[KEYS], replayed[KEYS];
static unsigned changes_heard[3];

static void replay(void *user, struct throng_replica *replica, int property,
                   enum throng_item_change change, const struct throng_item *item,
                   const struct throng_item *old)
{
    (void)user;
    (void)replica;
    (void)property;
    uint64_t key = (item ? item : old)->key.as.natural;
    uint8_t before = old ? blob_version(old->value) : 0,
            after = item ? blob_version(item->value) : 0;
    if (key >= KEYS || before != replayed[key] || before == after ||
        !before != (change == THRONG_ITEM_ADDED) || !after != (change == THRONG_ITEM_REMOVED))
        cr_assert_fail("change %d of key %lu, from %u to %u", change, key, before, after);
    replayed[key] = after;
    changes_heard[change]++;
}

/* Half of the edits are of one key. Some items are longer than a fragment. */
static void edit_at_random(throng_actor actor)
{
    uint32_t key = rig_pick(rig, 2) ? 0 : rig_pick(rig, KEYS), choice = rig_pick(rig, 100);
    if (choice < 60) {
        written[key] = (uint8_t)(1 + rig_pick(rig, 8));
        set_item(actor, BULK, key, blob_of(written[key], (size_t)written[key] * written[key] * 8));
    } else if (choice < 99) {
        written[key] = 0;
        expect_ok(throng_server_remove_item(rig->server, actor, BULK, throng_uint(key)));
    } else {
        memset(written, 0, sizeof written);
        expect_ok(throng_server_clear_items(rig->server, actor, BULK));
    }
}

static bool has_what_was_written(const struct player *player, throng_actor actor)
{
    uint8_t held[KEYS] = {0};
    struct throng_item item;
    size_t count = 0;
    const struct throng_replica *replica = game_replica(player, actor);
    for (uint32_t cursor = 0; replica && throng_replica_next_item(replica, BULK, &cursor, &item);
         count++)
        held[item.key.as.natural % KEYS] = blob_version(item.value);
    return memcmp(held, written, KEYS) == 0 &&
           count == throng_server_item_count(rig->server, actor, BULK);
}

Test(scenarios_of_bulk, collections)
{
    const struct throng_property_spec key = {.type = THRONG_TYPE_UINT8};
    const struct throng_property_spec element = {.type = THRONG_TYPE_BYTES, .max_bytes = 512};
    struct player *cat = story_join(9, (struct throng_client_callbacks){.item_changed = replay});
    throng_actor actor = spawn_with(&(struct throng_property_spec){
        "bag", THRONG_TYPE_COLLECTION, .element = &element, .key = &key, .max_count = KEYS});

    for (int round = 0; round < 30; round++) {
        cat->up = cat->down = (struct path){.loss = 0.1 * (round % 4), 0.1, 30, 20 * (round % 3)};
        for (int i = 0; i < SECOND; i++) {
            for (uint32_t edits = rig_pick(rig, 8); edits; edits--)
                edit_at_random(actor);
            rig_frame(rig);
        }
        AWAIT(has_what_was_written(cat, actor) && has_what_was_written(ann, actor));
        cr_assert_arr_eq(replayed, written, KEYS, "in round %d", round);
    }
    cat->up = cat->down = (struct path){0};
    expect_traffic_to_stop();
    cr_assert(has_what_was_written(cat, actor));
    cr_assert_arr_eq(replayed, written, KEYS);
    for (size_t change = 0; change < COUNT_OF(changes_heard); change++)
        cr_assert_gt(changes_heard[change], 100);
}

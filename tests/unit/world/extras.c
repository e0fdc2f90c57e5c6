/* Bulk, subobjects and levels, as a source that is not the SDK can ask for them. */

#include "protocol/schema/asset.h"
#include "tests/criterion.h"
#include "tests/unit/world/stage.h"

/* The source's numbers for its classes, and the chest's properties. */
enum {
    THING,
    CHEST,
    MATCH,
};
enum {
    MESH,
    LOOT,
};

static void declare(uint32_t number, struct throng_class_spec spec)
{
    const struct throng_class *cls = world_add_class(stage.world, class_create(&spec, NULL), NULL);
    cr_assert(world_declare(stage.world, stage.source, number, cls, NULL));
}

static void start(void)
{
    static const struct throng_property_spec byte = {.type = THRONG_TYPE_UINT8};
    static const struct throng_property_spec properties[] = {
        [MESH] = {"mesh", .type = THRONG_TYPE_ASSET},
        [LOOT] = {"loot", THRONG_TYPE_COLLECTION, .key = &byte, .element = &byte, .max_count = 99},
    };
    stage_start();
    declare(CHEST, (struct throng_class_spec){"/Test/Chest", .properties = properties,
                                              .property_count = COUNT_OF(properties)});
    declare(MATCH, (struct throng_class_spec){"/Test/Match", .always_relevant = true});
}

TestSuite(extras, .init = start, .fini = stage_stop);

static uint8_t *begin(enum feed_operation operation, uint32_t actor)
{
    return put_u64(put_u8(buffer_reserve(&stage.commit, 256), operation), handle_make(actor, 0));
}

static void spawn_chest(uint32_t actor)
{
    buffer_advance(&stage.commit, put_u64(put_u16(begin(OPERATION_SPAWN, actor), CHEST), 7));
}

static void spawn_child(enum feed_operation operation, uint32_t actor, uint16_t cls, uint32_t outer)
{
    uint8_t *at = put_u64(put_u16(begin(operation, actor), cls), handle_make(outer, 0));
    buffer_advance(&stage.commit, operation == OPERATION_PLACE ? put_u32(at, actor) : at);
}

static void add_level(uint32_t actor, uint64_t key)
{
    buffer_advance(&stage.commit, put_u64(put_u64(begin(OPERATION_LEVEL, actor), key), 99));
}

static void edit(uint8_t property, uint8_t what, const char *bytes)
{
    uint8_t *at = put_u8(put_u8(put_u16(begin(OPERATION_ITEM, 0), CHEST), property), what);
    buffer_advance(&stage.commit,
                   put_bytes(put_u32(at, (uint32_t)strlen(bytes)), bytes, strlen(bytes)));
}

static void write_chest(uint8_t property, uint64_t value)
{
    uint8_t *at = put_u16(put_u16(begin(OPERATION_WRITE, 0), CHEST), 1);
    buffer_advance(&stage.commit, put_u64(put_u8(at, property), value));
}

static void refuse(uint8_t size, char filler)
{
    uint8_t *at = put_u8(put_u64(begin(OPERATION_REFUSE, 0), 0), size);
    buffer_advance(&stage.commit, (uint8_t *)memset(at, filler, size) + size);
}

static void expect_refusal(const char *cause)
{
    cr_assert_not(stage_commit(), "%s", cause);
    cr_assert_not_null(strstr(stage.error.message, cause), "%s", stage.error.message);
}

Test(extras, bad_operations_are_refused_with_their_cause)
{
    spawn_chest(0);
    cr_assert(stage_commit());

    edit(MESH, ITEM_SET, "ab");
    expect_refusal("no bulk property 0");
    write_chest(LOOT, 0);
    expect_refusal("no property 1 in its core");
    const char *wrong[] = {[ITEM_SET] = "abc", [ITEM_REMOVE] = "ab", [ITEM_CLEAR] = "a", ""};
    for (size_t what = 0; what < COUNT_OF(wrong); what++) {
        edit(LOOT, (uint8_t)what, wrong[what]);
        expect_refusal("the edit of loot in /Test/Chest");
    }
    spawn_child(OPERATION_SUBOBJECT, 1, MATCH, 0);
    expect_refusal("a subobject cannot be");
    spawn_child(OPERATION_PLACE, MAX_PLACEMENTS, THING, 0);
    expect_refusal("at most 1048576 placements");
    add_level(1, 0);
    expect_refusal("needs a name");
    refuse(THRONG_MAX_REFUSAL_BYTES + 1, 'a');
    expect_refusal("at most 127 bytes");
    refuse(1, '\xff');
    expect_refusal("UTF-8");

    write_chest(MESH, asset_guid("/Oak", 4));
    expect_refusal("was not given");
    cr_assert_eq(stage.snapshot->frame, 1);
    cr_assert(world_add_asset(stage.world, "/Oak", 4, NULL));
    write_chest(MESH, asset_guid("/Oak", 4));
    cr_assert(stage_commit());
}

Test(extras, a_child_needs_the_right_kind_of_outer_and_ends_with_it)
{
    add_level(0, 5);
    spawn_child(OPERATION_PLACE, 1, THING, 0);
    spawn_child(OPERATION_SUBOBJECT, 2, CHEST, 1);
    spawn_child(OPERATION_SUBOBJECT, 3, THING, 2);
    spawn_child(OPERATION_SUBOBJECT, 4, THING, 0);
    spawn_child(OPERATION_PLACE, 5, THING, 1);
    spawn_child(OPERATION_SUBOBJECT, 6, THING, 77);
    cr_assert(stage_commit());
    const struct spawned *spawned = stage.receipt.spawned;
    cr_assert(spawned[0].guid % 2 && spawned[1].guid % 2 && spawned[2].guid == 2);
    cr_assert_eq(world_find_level(stage.world, 5, 0), spawned[0].guid);
    cr_assert_eq(world_status(stage.world).actors, 3);

    stage_destroy(0);
    cr_assert(stage_commit());
    cr_assert_eq(world_status(stage.world).actors, 0);
    cr_assert_eq(world_find_level(stage.world, 5, 0), 0);
}

static const struct bulk *chest_bulk(void)
{
    return snapshot_actor(stage.snapshot, 0)->extras->bulk;
}

static void expect_keys(const char *keys)
{
    const struct bulk *bulk = chest_bulk();
    cr_assert_eq(bulk->count, strlen(keys));
    for (uint32_t i = 0; i < bulk->count; i++)
        cr_assert_eq(bulk->cells[i].item ? bulk->cells[i].item->bytes[0] : '-', keys[i]);
}

Test(extras, cells_keep_their_places_and_say_when_they_changed)
{
    spawn_chest(0);
    edit(LOOT, ITEM_SET, "a1");
    edit(LOOT, ITEM_SET, "b1");
    edit(LOOT, ITEM_SET, "c1");
    cr_assert(stage_commit());
    edit(LOOT, ITEM_SET, "d1");
    edit(LOOT, ITEM_REMOVE, "b");
    edit(LOOT, ITEM_SET, "a2");
    edit(LOOT, ITEM_SET, "c1");
    cr_assert(stage_commit());
    expect_keys("a-cd");
    for (uint32_t i = 0; i < 4; i++)
        cr_assert_eq(chest_bulk()->cells[i].version, i == 2 ? 1 : 2);
}

/* The heap gives out the block that was freed last, so an item's memory shows when it is. */
Test(extras, a_pinned_item_outlives_its_grace_period_and_no_more)
{
    spawn_chest(0);
    edit(LOOT, ITEM_SET, "a0");
    cr_assert(stage_commit());
    struct bulk_item *first = chest_bulk()->cells[0].item;
    first->pins++;
    for (char value[] = "a1"; value[1] <= '9'; value[1]++) {
        edit(LOOT, ITEM_SET, value);
        cr_assert(stage_commit());
        cr_assert(first->pins == 1 && first->bytes[1] == '0');
    }
    first->pins--;
    bool reused = false;
    for (char item[] = "b1"; item[0] <= 'z'; item[0]++)
        edit(LOOT, ITEM_SET, item);
    cr_assert(stage_commit());
    for (uint32_t i = 0; i < chest_bulk()->count; i++)
        reused |= chest_bulk()->cells[i].item == first;
    cr_assert(reused);
}

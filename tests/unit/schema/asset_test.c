#include "protocol/schema/asset.h"

#include "protocol/schema/value.h"
#include "tests/unit/schema/fixture.h"

Test(asset, a_netguid_is_the_same_in_every_build)
{
    cr_assert_eq(throng_asset_guid("/Game/Mesh"), UINT64_C(0x608bf8a3da7f846b));
    cr_assert_eq(throng_asset_guid(""), 0);
}

Test(asset, a_number_that_no_path_gives_is_not_a_value)
{
    const struct property *mesh = PROPERTY(.type = THRONG_TYPE_ASSET);
    uint64_t guid = throng_asset_guid("/Game/Mesh");
    const uint64_t numbers[] = {0, guid, guid - 1, guid | bit_at(63), guid & ~bit_at(62)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct throng_value value = throng_value_of_kind(THRONG_KIND_ASSET);
        value.as.asset = numbers[i];
        uint8_t stored[sizeof guid];
        cr_assert_eq(value_store(mesh, &value, stored, NULL), i < 2);
        struct reader in = reader_of(&numbers[i], sizeof guid);
        cr_assert_eq(property_read(mesh, &in) != NULL, i < 2);
    }
}

Test(asset, a_path_is_added_once_if_it_is_good_and_there_is_room)
{
    struct assets assets = {0};
    struct throng_error error;
    char longest[MAX_PATH_BYTES + 1];
    memset(longest, 'a', sizeof longest);
    cr_assert_not(assets_add(&assets, longest, sizeof longest, 2, &error));
    assert_mentions(error.message, "at most 255 bytes");
    cr_assert_not(assets_add(&assets, "a\0b", 3, 2, NULL) || assets_add(&assets, "", 0, 2, NULL));

    cr_assert(assets_add(&assets, longest, MAX_PATH_BYTES, 2, NULL));
    cr_assert(assets_add(&assets, "/Axe!", 4, 2, NULL) && assets_add(&assets, "/Axe", 4, 2, NULL));
    cr_assert_not(assets_add(&assets, "/Bow", 4, 2, &error));
    assert_mentions(error.message, "at most 2 assets");
    cr_assert_str_eq(assets_path(&assets, throng_asset_guid("/Axe")), "/Axe");
    cr_assert_null(assets_path(&assets, throng_asset_guid("/Bow")));

    /* No two paths are known to collide. */
    cr_assert(map_put(&assets.by_guid, throng_asset_guid("/Bow"), 1));
    cr_assert_not(assets_add(&assets, "/Bow", 4, 9, &error));
    assert_mentions(error.message, "assets /Axe and /Bow have the same NetGUID");
    assets_free(&assets);
}

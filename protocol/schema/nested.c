#include "protocol/schema/nested.h"

#include "protocol/schema/asset.h"
#include "protocol/schema/list.h"

/* A search for the NetGUIDs of one type. It either visits or renames them. */
struct search {
    enum throng_type type;
    guid_visitor *visit;
    guid_renamer *rename;
    void *context;
};

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
static void search_stored(const struct property *property, uint8_t *stored,
                          const struct search *search)
{
    if (!(search->type == THRONG_TYPE_ACTOR ? property->has_actors : property->has_assets))
        return;
    if (property->lanes) {
        uint64_t guid = load_uint(stored, sizeof guid);
        if (guid && search->rename)
            put_u64(stored, search->rename(search->context, guid));
        else if (guid && search->visit)
            search->visit(search->context, guid);
        return;
    }
    const uint8_t *end = stored + property_size(property, stored);
    stored += property->lane_bytes;
    for (size_t i = 0; stored < end; i++) {
        search_stored(property_part(property, i), stored, search);
        stored += property_size(property_part(property, i), stored);
    }
}

static void search_item(const struct property *property, uint8_t *item, const struct search *search)
{
    search_stored(property->key ? property->key : property, item, search);
    if (property->key && property->element)
        search_stored(property->element, item + property_size(property->key, item), search);
}

void property_visit(const struct property *property, const uint8_t *stored, enum throng_type type,
                    guid_visitor *visit, void *context)
{
    search_stored(property, (uint8_t *)stored, &(struct search){type, visit, NULL, context});
}

void property_rename(const struct property *property, uint8_t *stored, guid_renamer *rename,
                     const void *context)
{
    search_stored(property, stored,
                  &(struct search){THRONG_TYPE_ACTOR, NULL, rename, (void *)context});
}

void item_visit(const struct property *property, const uint8_t *item, enum throng_type type,
                guid_visitor *visit, void *context)
{
    search_item(property, (uint8_t *)item, &(struct search){type, visit, NULL, context});
}

void item_rename(const struct property *property, uint8_t *item, guid_renamer *rename,
                 const void *context)
{
    search_item(property, item, &(struct search){THRONG_TYPE_ACTOR, NULL, rename, (void *)context});
}

bool item_check(const struct property *property, const uint8_t *item, size_t size)
{
    if (!size)
        return false;
    struct reader in = reader_of(item, size);
    property_read(property->key ? property->key : property, &in);
    if (property->key && property->element)
        property_read(property->element, &in);
    return reader_finished(&in);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
bool value_visit_assets(const struct property *property, const struct throng_value *value,
                        asset_visitor *visit, void *context)
{
    if (!property->has_assets)
        return true;
    if (value->kind == THRONG_KIND_ASSET)
        return !value->as.asset || visit(context, value->as.asset, NULL, 0);
    if (value->kind == THRONG_KIND_STRING) {
        const char *path = value->as.span.data;
        size_t size = value->as.span.size;
        return !size || visit(context, asset_guid(path, size), path, size);
    }
    struct list_cursor cursor = list_begin(value);
    for (size_t i = 0; i < value->as.list.count; i++) {
        struct throng_value part = list_next(&cursor);
        if (!value_visit_assets(property_part(property, i), &part, visit, context))
            return false;
    }
    return true;
}

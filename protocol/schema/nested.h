/*
 * What lies within a value. A struct or an array is stored as a string is: its length in bytes,
 * and then the stored forms of its parts in a row.
 *
 * An *item* is what travels as one of a bulk property: its whole stored form, or for a collection
 * a key's and then its value's.
 */
#pragma once

#include "protocol/schema/property.h"

/* Each gets every NetGUID or handle but 0. */
typedef void guid_visitor(void *context, uint64_t guid);
typedef uint64_t guid_renamer(const void *context, uint64_t actor);

/* For stored forms that were checked. `type` is THRONG_TYPE_ACTOR or THRONG_TYPE_ASSET. */
void property_visit(const struct property *property, const uint8_t *stored, enum throng_type type,
                    guid_visitor *visit, void *context);
void property_rename(const struct property *property, uint8_t *stored, guid_renamer *rename,
                     const void *context);

/* Whether these bytes from a peer are exactly one item of a bulk property. */
bool item_check(const struct property *property, const uint8_t *item, size_t size);

/* The same two for an item. */
void item_visit(const struct property *property, const uint8_t *item, enum throng_type type,
                guid_visitor *visit, void *context);
void item_rename(const struct property *property, uint8_t *item, guid_renamer *rename,
                 const void *context);

/* Gets an asset as it was given: by a path, which has no terminator, or with NULL by NetGUID. */
typedef bool asset_visitor(void *context, uint64_t guid, const char *path, size_t size);

/* For a value that value_store() took. It stops at the first visit that fails. */
bool value_visit_assets(const struct property *property, const struct throng_value *value,
                        asset_visitor *visit, void *context);

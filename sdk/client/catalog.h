/* The classes that the appliance has sent, whole or in part, by their NetGUIDs. */
#pragma once

#include "protocol/base/map.h"
#include "protocol/schema/class.h"

/* All zero is empty. */
struct catalog {
    struct catalog_entry *entries;
    uint32_t capacity;
    struct map by_guid;
};

/* Reads the fields of a MESSAGE_CLASS. Returns why the connection must end, if it must. */
enum throng_disconnect_reason catalog_read_part(struct catalog *catalog, uint64_t guid,
                                                struct reader *in);

/* The same for a whole layout, which is all that `in` has left. */
enum throng_disconnect_reason catalog_read_whole(struct catalog *catalog, uint64_t guid,
                                                 struct reader *in);

/* NULL until all of its parts have come. */
const struct throng_class *catalog_find(const struct catalog *catalog, uint64_t guid);

void catalog_free(struct catalog *catalog);

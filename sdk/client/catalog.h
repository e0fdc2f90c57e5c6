/* The classes that the appliance has sent, whole or in part, by their NetGUIDs. */
#pragma once

#include "protocol/base/map.h"
#include "protocol/schema/class.h"

/* Whether the game can spawn a class. */
enum readiness {
    CLASS_UNASKED,
    CLASS_LOADING,
    CLASS_LOADED, /* by the game's word, which holds from the next review */
    CLASS_READY,
};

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

/* NULL until all of its parts have come. Otherwise it gives the class's index too. */
const struct throng_class *catalog_find(const struct catalog *catalog, uint64_t guid,
                                        uint16_t *index);

/* It lasts until the next part is read. */
enum readiness *catalog_readiness(const struct catalog *catalog, uint16_t index);

/* False if the class was not loading. */
bool catalog_set_loaded(struct catalog *catalog, const struct throng_class *cls);

/* Makes the loaded classes ready. */
void catalog_promote(struct catalog *catalog);

void catalog_free(struct catalog *catalog);

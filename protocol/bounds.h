/* Every fixed limit of the product. Each is refused beyond, with a message that names it. */
#pragma once

#include <throng/types.h>

enum {
    MAX_SHARDS = 128,
    MAX_CONNECTIONS = 131072,
    MAX_CLIENTS = 1 << 20, /* client ids that are connected, have a view or own an actor */
    MAX_ACTORS = 2000000,
    MAX_CHANNELS = 32768, /* on one connection */
    MAX_NEAREST = 256,    /* of a class, and of all classes on one connection */

    MAX_CLASSES = 4096,
    MAX_PROPERTIES = 256,
    MAX_RPCS = 256,
    MAX_RPC_ARGS = 16,
    MAX_ENUM_VALUES = 1024,
    MAX_NAME_BYTES = 64,
    MAX_PATH_BYTES = 255,
    MAX_ANCESTORS = 32,
    MAX_NESTING = 8, /* structs, arrays and a collection, one within another */
    MAX_KEY_BYTES = 255,
    MAX_VALUE_BYTES = 65536,
    MAX_DEFINITION_BYTES = 65536, /* a class's layout, encoded */
    MAX_ITEMS = 16384,            /* of a collection */
    MAX_ITEM_BYTES = 65 << 10,    /* a bulk value, or a key and its value, stored */

    MAX_ASSETS = 65536,
    MAX_PLACEMENTS = 64 * MAX_ITEMS, /* in a level */
    MAX_LOADED_LEVELS = 1024,        /* different ones, in one connection's life */

    MAX_DATAGRAM_BYTES = THRONG_MAX_DATAGRAM_BYTES,
    /* What is left of a datagram after the link's header and tag, a frame and an open's header. */
    MAX_CORE_BYTES = 1120,

    /* An RPC's arguments, stored. A reliable one holds the longest value, and a little more. */
    MAX_CALL_BYTES = 65 << 10,
    MAX_UNRELIABLE_CALL_BYTES = 1024, /* to a client */
    MAX_UNRELIABLE_SERVER_CALL_BYTES = 224,
    MAX_CALLS_IN_COMMIT = 1 << 18,

    MAX_FEED_MESSAGE_BYTES = 256 << 20,
};

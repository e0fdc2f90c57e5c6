/*
 * A level as JSON, with values as in values.h. The daemon and throngctl watch both read it here,
 * and so come to the same hash.
 *
 *   {"name":"Docks","placements":[{"path":"Gate","class":"/Game/Door","values":{"state":"ajar"}}]}
 */
#pragma once

#include <jansson.h>

#include "protocol/schema/level.h"

/* It is asked only for the classes of placements that have values. */
struct class_finder {
    const struct throng_class *(*find)(const void *context, const char *path,
                                       struct throng_error *error);
    const void *context;
};

/* Every value is checked against its class. */
struct throng_level *level_from_json(json_t *json, const struct class_finder *classes,
                                     struct throng_error *error);

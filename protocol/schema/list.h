/* Lists: the values of structs and arrays, as a game gave them or as they were read. */
#pragma once

#include "protocol/schema/property.h"

struct list_cursor {
    const struct throng_value *list;
    size_t index;
    const uint8_t *at; /* in a list that was read */
};

static inline struct list_cursor list_begin(const struct throng_value *list)
{
    return (struct list_cursor){.list = list, .at = list->as.list.stored};
}

/* Call it at most `count` times. */
struct throng_value list_next(struct list_cursor *cursor);

/* What value.h does for a struct or an array. */
bool list_store(const struct property *property, const struct throng_value *list, uint8_t *stored,
                struct throng_error *error);
void list_store_default(const struct property *property, uint8_t *stored);
struct throng_value list_load(const struct property *property, const uint8_t *stored);

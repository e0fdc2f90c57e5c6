/* What the commands that change the world share. Each is one commit, by a source of its own. */
#pragma once

#include <jansson.h>

#include "control/admin/appliance.h"

enum {
    CLASS_NUMBER = 0 /* the source declares one class at most */
};

/*
 * `cls` is NULL if no operation names one. The result has `id` under `id_name`, or for a spawn the
 * new NetGUID.
 */
json_t *edit_commit(struct appliance *appliance, const struct throng_class *cls,
                    struct reader operations, const char *id_name, uint64_t id,
                    struct throng_error *error);

/* As value_store_text(), and a reference must name an actor that exists. */
bool edit_store_text(const struct world *world, const struct property *property, const char *text,
                     uint8_t *stored, struct throng_error *error);

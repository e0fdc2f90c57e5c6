/*
 * A value as JSON shows it.
 *
 *   bool               true
 *   integer, actor     42, 0 (from 2^53 up, a string)
 *   enum               "prone"
 *   real, angle        0.25
 *   vector, quat       [10,0,0]
 *   string             "any text"
 *   bytes              "c0ffee"
 *   asset              "/Game/Oak", "" (until its path is known, {"asset":NetGUID})
 *   struct, array      {"id":1,"at":[0,0,2]}, [1,2]
 */
#pragma once

#include <jansson.h>
#include <throng/types.h>

struct asset_namer {
    const char *(*path)(const void *context, uint64_t guid); /* NULL if it is not known */
    const void *context;
};

/* THRONG_KIND_NONE is null. */
json_t *value_to_json(const struct throng_property_spec *spec, const struct throng_value *value,
                      const struct asset_namer *assets);

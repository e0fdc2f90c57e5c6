/* Seeded classes and values of any shape. */
#pragma once

#include "protocol/base/arena.h"
#include "tests/unit/schema/fixture.h"

/* The caller destroys it. */
struct throng_class *any_class(struct random *random);

/* One that is stored without loss, for any but a collection. An asset is given by its NetGUID. */
struct throng_value any_value(struct random *random, const struct property *property,
                              struct allocation **arena);

void store_any(struct random *random, const struct property *property, uint8_t *stored);

bool values_equal(const struct throng_value *a, const struct throng_value *b);

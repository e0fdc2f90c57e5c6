/*
 * A property's value as an operator types it, and as JSON shows it.
 *
 *   bool               true             true
 *   integer, actor     42, none         42, 0 (from 2^53 up, a string)
 *   enum               prone, 2         "prone"
 *   real, angle        0.25             0.25
 *   vector, quat       10,0,0           [10,0,0]
 *   string             any text         "any text"
 *   bytes              c0ffee           "c0ffee"
 */
#pragma once

#include <jansson.h>

#include "protocol/schema/property.h"

/* Writes at most `property->size` bytes. Unlike a simulation's, a real out of range is refused. */
bool value_store_text(const struct property *property, const char *text, uint8_t *stored,
                      struct throng_error *error);

/* THRONG_KIND_NONE is null. */
json_t *value_to_json(const struct throng_property_spec *spec, const struct throng_value *value);

/* Bytes as a string of hex digits, and back into at most `*size` bytes, which it updates. */
json_t *hex_of_bytes(const void *data, size_t size);
bool hex_to_bytes(const char *hex, uint8_t *data, size_t *size);

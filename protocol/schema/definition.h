/*
 * A class as bytes. Its *layout* is the path, the properties and the RPCs: all that a client gets.
 * Its *definition*, in feeds and frames, is the settings followed by the layout.
 */
#pragma once

#include "protocol/schema/class.h"

/* A numeric setting of a class. Zero, for the default, is always allowed. */
struct class_setting {
    const char *name;
    size_t offset; /* of a double in struct throng_class_spec */
    double min, max;
};
extern const struct class_setting class_settings[4];

static inline double class_setting_get(const struct throng_class_spec *spec,
                                       const struct class_setting *setting)
{
    return *(const double *)((const char *)spec + setting->offset);
}

/* The writers append to `out`. The readers check all that they read, and make a new class. */
bool layout_write(const struct throng_class_spec *spec, struct buffer *out,
                  struct throng_error *error);
struct throng_class *layout_read(const uint8_t *data, size_t size, struct throng_error *error);

bool definition_write(const struct throng_class *cls, struct buffer *out);
struct throng_class *definition_read(const uint8_t *data, size_t size, struct throng_error *error);

/*
 * Whether `declared` may stand for `known`, which has the same path: their layouts are equal, and
 * so is each setting that `declared` gives. If not, the message names the first difference.
 */
bool definition_agrees(const struct throng_class *known, const struct throng_class *declared,
                       struct throng_error *error);

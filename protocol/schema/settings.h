/* A class's settings: what the appliance does with its actors, which no client is told. */
#pragma once

#include <throng/types.h>

/* A numeric setting of a class. Zero, for the default, is always allowed. */
struct class_setting {
    const char *name;
    size_t offset; /* of a double in struct throng_class_spec */
    double min, max;
};
extern const struct class_setting class_settings[5];

/* The members of a struct throng_band, which are never zero in one that is used. */
extern const struct class_setting band_settings[2];

static inline double class_setting_get(const void *spec, const struct class_setting *setting)
{
    return *(const double *)((const char *)spec + setting->offset);
}

static inline size_t class_band_count(const struct throng_class_spec *spec)
{
    size_t count = THRONG_MAX_BANDS;
    while (count && spec->bands[count - 1].beyond == 0 && spec->bands[count - 1].update_hz == 0)
        count--;
    return count;
}

bool class_settings_check(const struct throng_class_spec *spec, struct throng_error *error);

/* Gives `spec` each of its parent's flags, and each setting that it left zero. */
void class_settings_inherit(struct throng_class_spec *spec, const struct throng_class_spec *parent);

/* Whether `known` has each setting that `declared` gives, and the same rule of relevancy. */
bool class_settings_agree(const struct throng_class_spec *known,
                          const struct throng_class_spec *declared, struct throng_error *error);

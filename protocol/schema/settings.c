#include "protocol/schema/settings.h"

#include "protocol/base/common.h"
#include "protocol/base/error.h"
#include "protocol/bounds.h"

const struct class_setting class_settings[] = {
    {"update_hz", offsetof(struct throng_class_spec, update_hz), 0.001, 1000},
    {"cull_distance", offsetof(struct throng_class_spec, cull_distance), 0.001, 1e9},
    {"priority", offsetof(struct throng_class_spec, priority), 0.001, 1000},
    {"relevant_timeout_s", offsetof(struct throng_class_spec, relevant_timeout_s), 0, 3600},
    {"min_update_hz", offsetof(struct throng_class_spec, min_update_hz), 0.001, 1000},
};

const struct class_setting band_settings[] = {
    {"beyond", offsetof(struct throng_band, beyond), 0.001, 1e9},
    {"update_hz", offsetof(struct throng_band, update_hz), 0.001, 1000},
};

static bool check_range(const struct class_setting *setting, double value,
                        struct throng_error *error)
{
    return (value >= setting->min && value <= setting->max) ||
           FAIL(error, THRONG_INVALID, "%s must be from %g to %g, not %g", setting->name,
                setting->min, setting->max, value);
}

static bool check_bands(const struct throng_class_spec *spec, struct throng_error *error)
{
    for (size_t i = 0; i < class_band_count(spec); i++) {
        const struct throng_band *band = &spec->bands[i];
        for (size_t k = 0; k < COUNT_OF(band_settings); k++)
            if (!check_range(&band_settings[k], class_setting_get(band, &band_settings[k]), error))
                return FAIL_WITHIN(error, "band %zu", i + 1);
        if (i && band->beyond <= band[-1].beyond)
            return FAIL(error, THRONG_INVALID, "bands go by rising distance, but %g follows %g",
                        band->beyond, band[-1].beyond);
    }
    return true;
}

bool class_settings_check(const struct throng_class_spec *spec, struct throng_error *error)
{
    for (size_t i = 0; i < COUNT_OF(class_settings); i++) {
        const struct class_setting *setting = &class_settings[i];
        double value = class_setting_get(spec, setting);
        bool no_timeout = value == THRONG_NO_TIMEOUT && setting->min == 0;
        if (value != 0 && !no_timeout && !check_range(setting, value, error))
            return false;
    }
    if (spec->always_relevant && spec->only_relevant_to_owner)
        return FAIL(error, THRONG_INVALID,
                    "always_relevant and only_relevant_to_owner contradict each other");
    if (spec->min_update_hz != 0 && !spec->adaptive)
        return FAIL(error, THRONG_INVALID, "min_update_hz is only for a class that is adaptive");
    if (spec->update_hz != 0 && spec->min_update_hz > spec->update_hz)
        return FAIL(error, THRONG_INVALID, "min_update_hz (%g) cannot be above update_hz (%g)",
                    spec->min_update_hz, spec->update_hz);
    if (spec->nearest > MAX_NEAREST)
        return FAIL(error, THRONG_LIMIT, "nearest is at most %d, not %u", MAX_NEAREST,
                    spec->nearest);
    return check_bands(spec, error);
}

void class_settings_inherit(struct throng_class_spec *spec, const struct throng_class_spec *parent)
{
    for (size_t i = 0; i < COUNT_OF(class_settings); i++) {
        double *value = (double *)((char *)spec + class_settings[i].offset);
        if (*value == 0)
            *value = class_setting_get(parent, &class_settings[i]);
    }
    spec->always_relevant |= parent->always_relevant;
    spec->only_relevant_to_owner |= parent->only_relevant_to_owner;
    spec->temporary |= parent->temporary;
    spec->adaptive |= parent->adaptive;
    if (!spec->nearest)
        spec->nearest = parent->nearest;
    if (!class_band_count(spec))
        memcpy(spec->bands, parent->bands, sizeof spec->bands);
}

static bool same_bands(const struct throng_band *a, const struct throng_band *b)
{
    for (size_t i = 0; i < THRONG_MAX_BANDS; i++)
        if (a[i].beyond != b[i].beyond || a[i].update_hz != b[i].update_hz)
            return false;
    return true;
}

bool class_settings_agree(const struct throng_class_spec *known,
                          const struct throng_class_spec *declared, struct throng_error *error)
{
    if (declared->adaptive && !known->adaptive)
        return FAIL(error, THRONG_CONFLICT, "it is not adaptive");
    for (size_t i = 0; i < COUNT_OF(class_settings); i++) {
        double value = class_setting_get(declared, &class_settings[i]);
        if (value != 0 && value != class_setting_get(known, &class_settings[i]))
            return FAIL(error, THRONG_CONFLICT, "its %s is not set to %g", class_settings[i].name,
                        value);
    }
    if (known->always_relevant != declared->always_relevant)
        return FAIL(error, THRONG_CONFLICT, "its always_relevant is the opposite");
    if (known->only_relevant_to_owner != declared->only_relevant_to_owner)
        return FAIL(error, THRONG_CONFLICT, "its only_relevant_to_owner is the opposite");
    if (declared->nearest && declared->nearest != known->nearest)
        return FAIL(error, THRONG_CONFLICT, "its nearest is not set to %u", declared->nearest);
    return !class_band_count(declared) || same_bands(known->bands, declared->bands) ||
           FAIL(error, THRONG_CONFLICT, "its bands differ");
}

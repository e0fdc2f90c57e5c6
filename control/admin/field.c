#include "control/admin/field.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "protocol/base/address.h"

static bool check_range(const struct field *field, const char *text, double value,
                        struct throng_error *error)
{
    char min[NUMBER_WORD_BYTES], max[NUMBER_WORD_BYTES];
    if (value >= field->min && value <= field->max)
        return true;
    return FAIL(error, THRONG_LIMIT, "'%s' is not from %s to %s", text,
                word_of_real(field->min, min), word_of_real(field->max, max));
}

static bool parse_bool(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    (void)field;
    return word_to_bool(text, to, error);
}

static bool parse_u32(const struct field *field, const char *text, void *to,
                      struct throng_error *error)
{
    int64_t value;
    if (!word_to_int(text, &value, NULL))
        return FAIL(error, THRONG_INVALID, "'%.80s' is not a whole number from %.0f to %.0f", text,
                    field->min, field->max);
    if (!check_range(field, text, (double)value, error))
        return false;
    *(uint32_t *)to = (uint32_t)value;
    return true;
}

static bool parse_u64(const struct field *field, const char *text, void *to,
                      struct throng_error *error)
{
    (void)field;
    return word_to_uint(text, to, error);
}

static bool parse_real(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    return word_to_real(text, to, error) && check_range(field, text, *(double *)to, error);
}

static bool parse_text(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    (void)field;
    *(const char **)to = text;
    return *text || FAIL(error, THRONG_INVALID, "it is empty");
}

static bool parse_address(const struct field *field, const char *text, void *to,
                          struct throng_error *error)
{
    (void)field;
    if (address_parse(text, to, error))
        return true;
    if (isalpha((unsigned char)*text) && strchr(text, ':') == strrchr(text, ':'))
        error_set(error, THRONG_INVALID,
                  "'%.80s' is not an address and port such as 192.0.2.1:40000; host names are not "
                  "looked up",
                  text);
    return false;
}

static bool parse_choice(const struct field *field, const char *text, void *to,
                         struct throng_error *error)
{
    struct guess guess = {.word = text};
    for (unsigned i = 0; field->choice(i); i++) {
        if (strcasecmp(text, field->choice(i)) == 0) {
            memcpy(to, &i, sizeof i);
            return true;
        }
        guess_offer(&guess, field->choice(i));
    }
    if (guess_is_close(&guess))
        return guess_fail(&guess, "value", error);
    char all[sizeof error->message] = "";
    for (size_t i = 0, size = 0; field->choice((unsigned)i) && size < sizeof all; i++)
        size += (size_t)snprintf(all + size, sizeof all - size, "%s%s", i ? ", " : "",
                                 field->choice((unsigned)i));
    return FAIL(error, THRONG_NOT_FOUND, "unknown value '%.80s'; it takes one of: %s", text, all);
}

static void format_u32(const void *from, char text[NUMBER_WORD_BYTES])
{
    snprintf(text, NUMBER_WORD_BYTES, "%" PRIu32, *(const uint32_t *)from);
}

static void format_u64(const void *from, char text[NUMBER_WORD_BYTES])
{
    snprintf(text, NUMBER_WORD_BYTES, "%" PRIu64, *(const uint64_t *)from);
}

static void format_real(const void *from, char text[NUMBER_WORD_BYTES])
{
    word_of_real(*(const double *)from, text);
}

static void format_address(const void *from, char text[NUMBER_WORD_BYTES])
{
    const struct address *address = from;
    if (address->family != ADDRESS_NONE)
        address_format(address, text);
}

const struct field_type field_bool = {parse_bool, NULL};
const struct field_type field_u32 = {parse_u32, format_u32};
const struct field_type field_u64 = {parse_u64, format_u64};
const struct field_type field_real = {parse_real, format_real};
const struct field_type field_text = {parse_text, NULL};
const struct field_type field_address = {parse_address, format_address};
const struct field_type field_choice = {parse_choice, NULL};

bool field_set(const struct field *field, const char *text, void *record,
               struct throng_error *error)
{
    return field->type->parse(field, text, (char *)record + field->offset, error);
}

const struct field *field_find(const struct field *fields, const char *key, const char *what,
                               struct throng_error *error)
{
    for (const struct field *field = fields; field->name; field++)
        if (!(field->use & FIELD_NO_KEY) && strcmp(key, field->name) == 0)
            return field;

    struct guess guess = {.word = key};
    for (const struct field *field = fields; field->name; field++)
        if (!(field->use & FIELD_NO_KEY))
            guess_offer(&guess, field->name);
    guess_fail(&guess, what, error);
    return NULL;
}

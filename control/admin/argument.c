#include "control/admin/argument.h"

#include "protocol/base/text.h"

static bool parse_client(const struct field *field, const char *text, void *to,
                         struct throng_error *error)
{
    return field_u64.parse(field, text, to, error) &&
           (*(uint64_t *)to != THRONG_NO_CLIENT ||
            FAIL(error, THRONG_INVALID, "client id %s is reserved: it means nobody", text));
}

static bool parse_owner(const struct field *field, const char *text, void *to,
                        struct throng_error *error)
{
    *(uint64_t *)to = THRONG_NO_CLIENT;
    return strcmp(text, "none") == 0 || parse_client(field, text, to, error);
}

static bool parse_target(const struct field *field, const char *text, void *to,
                         struct throng_error *error)
{
    *(uint64_t *)to = 0;
    return strcmp(text, "none") == 0 || field_u64.parse(field, text, to, error);
}

static bool parse_point(const struct field *field, const char *text, void *to,
                        struct throng_error *error)
{
    (void)field;
    return word_to_reals(text, to, 3, error);
}

static bool parse_trait(const struct field *field, const char *text, void *to,
                        struct throng_error *error)
{
    struct throng_value value = throng_value_of_kind(field->trait->kind);
    bool parsed = value.kind == THRONG_KIND_BOOL   ? word_to_bool(text, &value.as.boolean, error)
                  : value.kind == THRONG_KIND_REAL ? word_to_real(text, &value.as.real, error)
                  : value.kind == THRONG_KIND_UINT
                      ? word_to_uint(text, &value.as.natural, error)
                      : parse_target(field, text, &value.as.actor, error);
    return parsed && trait_store(field->trait, &value, to, error);
}

static bool parse_reason(const struct field *field, const char *text, void *to,
                         struct throng_error *error)
{
    return field_text.parse(field, text, to, error) &&
           (strlen(text) <= THRONG_MAX_REFUSAL_BYTES ||
            FAIL(error, THRONG_LIMIT, "it has at most %d bytes, not %zu", THRONG_MAX_REFUSAL_BYTES,
                 strlen(text)));
}

static bool parse_path(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    (void)to;
    return field_text.parse(field, text, &(const char *){0}, error);
}

static bool parse_named_path(const struct field *field, const char *text, void *to,
                             struct throng_error *error)
{
    (void)to;
    size_t size = strcspn(text, "=");
    return (size && text[size] && text[size + 1] && text_is_utf8(text, size)) ||
           FAIL(error, THRONG_INVALID, "'%.80s' is not %s", text, field->placeholder);
}

static bool parse_item(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    (void)to;
    return strchr(text, '.') ||
           FAIL(error, THRONG_INVALID, "'%.80s' is not %s", text, field->placeholder);
}

const struct field_type argument_client = {parse_client, NULL};
const struct field_type argument_owner = {parse_owner, NULL};
const struct field_type argument_target = {parse_target, NULL};
const struct field_type argument_point = {parse_point, NULL};
const struct field_type argument_trait = {parse_trait, NULL};
const struct field_type argument_reason = {parse_reason, NULL};
const struct field_type argument_path = {parse_path, NULL};
const struct field_type argument_named_path = {parse_named_path, NULL};
const struct field_type argument_item = {parse_item, NULL};

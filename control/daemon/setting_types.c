#include "control/daemon/setting_types.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "control/admin/json.h"
#include "protocol/base/text.h"
#include "protocol/feed.h"

/* One CPU, or a range as the kernel writes them. */
static bool add_cpus(const struct field *field, char *word, struct cpu_list *list,
                     struct throng_error *error)
{
    char *dash = *word ? strchr(word + 1, '-') : NULL;
    uint32_t first, last;
    if (dash)
        *dash = '\0';
    if (!field_u32.parse(field, word, &first, error) ||
        !field_u32.parse(field, dash ? dash + 1 : word, &last, error))
        return false;
    if (last < first)
        return FAIL(error, THRONG_INVALID, "the range %u-%u runs backwards", first, last);
    if (last - first >= MAX_SHARDS - list->count)
        return FAIL(error, THRONG_LIMIT, "there are at most %d shards", MAX_SHARDS);
    while (first <= last)
        list->cpus[list->count++] = first++;
    return true;
}

static bool parse_cpus(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    struct cpu_list *list = to;
    list->count = 0;
    for (bool more = *text; more;) {
        char word[NUMBER_WORD_BYTES];
        size_t size = strcspn(text, ",");
        snprintf(word, sizeof word, "%.*s", (int)size, text);
        if (!add_cpus(field, word, list, error))
            return false;
        more = text[size] == ',';
        text += size + 1;
    }
    return true;
}

static bool parse_gateways(const struct field *field, const char *text, void *to,
                           struct throng_error *error)
{
    (void)field;
    struct address *both = memset(to, 0, STATION_FAMILIES * sizeof *both);
    if (!*text)
        return true;
    for (size_t i = 0; i < STATION_FAMILIES; i++) {
        char word[INET6_ADDRSTRLEN + 1];
        size_t size = strcspn(text, ",");
        snprintf(word, sizeof word, "%.*s", (int)size, text);
        bool ipv6 = strchr(word, ':');
        both[i].family = ipv6 ? ADDRESS_IPV6 : ADDRESS_IPV4;
        if (inet_pton(ipv6 ? AF_INET6 : AF_INET, word, both[i].ip) != 1)
            return FAIL(error, THRONG_INVALID,
                        "'%s' is not an address without a port, such as 192.0.2.254 or fe80::1",
                        word);
        if (!text[size])
            return true;
        text += size + 1;
    }
    return FAIL(error, THRONG_LIMIT, "it takes at most one address of each family");
}

static bool parse_http(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    struct address *address = to;
    uint64_t port;
    bool on;
    if (word_to_uint(text, &port, NULL) && port <= UINT16_MAX)
        *address = (struct address){.ip = {127, 0, 0, 1}, .port = port, .family = ADDRESS_IPV4};
    else if (strcasecmp(text, "none") == 0 || (word_to_bool(text, &on, NULL) && !on))
        *address = (struct address){0};
    else if (!field_address.parse(field, text, to, NULL))
        return FAIL(
            error, THRONG_INVALID,
            "'%.80s' is not a port, an address such as 127.0.0.1:9940 or [::1]:9940, or off", text);
    return true;
}

static void format_http(const void *from, char text[NUMBER_WORD_BYTES])
{
    field_address.format(from, text);
}

static bool parse_hosts(const struct field *field, const char *text, void *to,
                        struct throng_error *error)
{
    if (!*text) {
        *(const char **)to = NULL;
        return true;
    }
    for (const char *name = text, *end;; name = end + 1) {
        for (end = name; isalnum((unsigned char)*end) || (*end && strchr(".-_", *end));)
            end++;
        if (end == name || (*end && *end != ','))
            return FAIL(error, THRONG_INVALID,
                        "'%.*s' is not a name such as throng.example.com, with no port or space",
                        (int)min_u64(strcspn(name, ","), 80), name);
        if (!*end)
            return field_text.parse(field, text, to, error);
    }
}

static bool parse_name(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    if (!feed_name_is_valid(text, strlen(text)) || strchr(text, '.'))
        return FAIL(error, THRONG_INVALID, "'%.80s' is not 1 to %d letters, digits, '_' or '-'",
                    text, MAX_NAME_BYTES);
    return field_text.parse(field, text, to, error);
}

static bool parse_nats(const struct field *field, const char *text, void *to,
                       struct throng_error *error)
{
    struct nats_server servers[MOST_NATS_SERVERS];
    return nats_read_urls(text, servers, error) && field_text.parse(field, text, to, error);
}

const struct field_type setting_cpus = {parse_cpus, NULL};
const struct field_type setting_gateways = {parse_gateways, NULL};
const struct field_type setting_http = {parse_http, format_http};
const struct field_type setting_hosts = {parse_hosts, NULL};
const struct field_type setting_name = {parse_name, NULL};
const struct field_type setting_nats = {parse_nats, NULL};

/* Values -------------------------------------------------------------------------------------- */

static json_t *cpus_value(const struct cpu_list *list)
{
    char text[MAX_SHARDS * sizeof "1023,"], *at = text;
    for (uint32_t i = 0; i < list->count; i++)
        at += sprintf(at, "%s%u", i ? "," : "", list->cpus[i]);
    return list->count ? json_string(text) : json_null();
}

static json_t *gateways_value(const struct address *both)
{
    char texts[STATION_FAMILIES][INET6_ADDRSTRLEN] = {0};
    for (size_t i = 0; i < STATION_FAMILIES && both[i].family; i++)
        inet_ntop(both[i].family == ADDRESS_IPV6 ? AF_INET6 : AF_INET, both[i].ip, texts[i],
                  sizeof texts[i]);
    return *texts[0] ? json_sprintf("%s%s%s", texts[0], *texts[1] ? "," : "", texts[1])
                     : json_null();
}

/* A path need not be UTF-8. */
static json_t *text_value(const char *text)
{
    char escaped[PATH_MAX];
    if (!text)
        return json_null();
    text_escape(text, escaped, sizeof escaped);
    return json_string(escaped);
}

json_t *setting_value(const struct field *field, const struct settings *settings)
{
    const void *at = (const char *)settings + field->offset;
    const struct field_type *type = field->type;
    if (type == &field_bool)
        return json_boolean(*(const bool *)at);
    if (type == &field_u32)
        return json_integer(*(const uint32_t *)at);
    if (type == &field_u64)
        return exact_uint(*(const uint64_t *)at);
    if (type == &field_real)
        return exact_real(*(const double *)at);
    if (type == &field_choice)
        return json_string(field->choice(*(const unsigned *)at));
    if (type == &field_text || type == &setting_hosts || type == &setting_name ||
        type == &setting_nats)
        return text_value(*(const char *const *)at);
    if (type == &setting_cpus)
        return cpus_value(at);
    if (type == &setting_gateways)
        return gateways_value(at);
    char text[NUMBER_WORD_BYTES] = "";
    type->format(at, text);
    return *text ? json_string(text) : json_null();
}

void setting_copy(const struct field *field, const struct settings *from, struct settings *to,
                  char **kept)
{
    if (field->type == &field_text) {
        const char *text = *(const char *const *)((const char *)from + field->offset);
        free(*kept);
        *kept = text ? strdup(text) : NULL;
        *(const char **)((char *)to + field->offset) = *kept;
        return;
    }
    char word[NUMBER_WORD_BYTES];
    json_t *value = setting_value(field, from);
    bool is_set = field_set(field, text_of_json(value, word), to, NULL);
    assert(is_set);
    json_decref(value);
}

#include "control/daemon/config.h"

#include <ctype.h>
#include <sodium.h>

#include "control/admin/flags.h"
#include "control/daemon/file.h"
#include "control/daemon/keys.h"
#include "control/daemon/mapping.h"

enum {
    MAX_CONFIG_BYTES = 1 << 20,
    LEAST_EGRESS_BITS_PER_S = 50000,
};

static bool apply_flags(struct config *config, struct throng_error *error)
{
    for (char *const *words = config->words; *words;) {
        if (!is_flag(*words))
            return FAIL(
                error, THRONG_INVALID,
                "unexpected argument '%.40s'; a file goes after --config, --schema or --key-file",
                *words);
        struct flag flag;
        if (!flag_take(&words, setting_fields, &config->settings, &flag, error))
            return false;
        config->settings.origins[setting_row(flag.field)] =
            (struct origin){.source = SETTING_FROM_FLAG};
    }
    return true;
}

bool config_parse_flags(struct config *config, char *const *words, struct throng_error *error)
{
    *config = (struct config){.settings = settings_defaults(), .words = words};
    config->settings.model.units_per_metre = 0; /* not given: see settle_units() */
    if (apply_flags(config, error))
        return true;
    if (error)
        keys_hide(error->message);
    return false;
}

/* The files ----------------------------------------------------------------------------------- */

static bool may_read(const struct config *config, const char *path, struct throng_error *error)
{
    return !config->wants_regular_files || file_check_regular(path, error);
}

/* Adds the file and line to the error, if that is where the setting came from. Returns false. */
static bool blame(struct config *config, const char *name, struct throng_error *error)
{
    const struct origin *origin = settings_origin(&config->settings, name);
    if (origin->source == SETTING_FROM_FILE)
        document_locate(&config->document, origin->line, error);
    return false;
}

/* The flags go on again afterwards, which is how they override the file. */
static bool read_config_file(struct config *config, struct throng_error *error)
{
    struct document *document = &config->document;
    struct settings *settings = &config->settings;
    if (!may_read(config, settings->config_path, error) ||
        !document_load_within(document, settings->config_path, MAX_CONFIG_BYTES, error) ||
        !mapping_check_version(document, error) ||
        !mapping_read(document, document->root, "a config file", setting_fields, settings, error))
        return false;
    for (uint32_t i = 0; i < document->root->count; i += 2) {
        const struct node *key = document->root->items[i];
        *settings_origin(settings, key->text) = (struct origin){SETTING_FROM_FILE, key->line};
    }
    return apply_flags(config, error);
}

/* A fault within the schema has a file and line of its own. */
static bool read_schema(struct config *config, struct throng_error *error)
{
    const char *path = config->settings.schema_path;
    if (!may_read(config, path, error))
        return blame(config, "schema", error);
    return schema_load(&config->schema, path, error) ||
           (error->status == THRONG_IO && blame(config, "schema", error));
}

static bool make_realm(struct config *config, struct throng_error *error)
{
    const struct settings *settings = &config->settings;
    config->realm.protocol_id = settings->protocol_id;
    if (settings->key_path)
        return (may_read(config, settings->key_path, error) &&
                keys_read_private(settings->key_path, &config->realm, error)) ||
               blame(config, "key_file", error);
    if (!settings->dev) {
        error_set(error, THRONG_INVALID,
                  "a key is needed: set key_file or --key-file ('throngctl key create' makes one), "
                  "or give --dev for a random one");
        return settings->config_path && FAIL_WITHIN(error, "%s", settings->config_path);
    }
    struct random random = random_from_system();
    random_fill(&random, config->realm.key, KEY_BYTES);
    return true;
}

static bool read_feed_keys(struct config *config, struct throng_error *error)
{
    const char *path = config->settings.feed_key_path;
    if (path)
        return (may_read(config, path, error) &&
                keys_read_for_feeds(path, &config->realm, &config->feed_keys, error)) ||
               blame(config, "feed_key_file", error);
    if (config->settings.feed_listen.family == ADDRESS_NONE)
        return true;
    error_set(error, THRONG_INVALID,
              "a TCP feed needs a key: set feed_key_file or --feed-key-file ('throngctl key "
              "create' makes one)");
    return blame(config, "feed_listen", error);
}

/* What must go together ----------------------------------------------------------------------- */

/* Copies the message with 'also_listen' for --also-listen. Returns the first line that has one. */
static uint32_t spell_as_keys(const struct settings *settings, const char *message, char *out)
{
    uint32_t line = 0;
    for (const char *start = message; *message;) {
        if (strncmp(message, "--", 2) != 0 || (message != start && message[-1] != ' ')) {
            *out++ = *message++;
            continue;
        }
        *out++ = '\'';
        const char *name = out;
        for (message += 2; isalnum((unsigned char)*message) || *message == '-'; message++)
            *out++ = *message == '-' ? '_' : *message;
        *out = '\0';
        const struct field *field = field_find(setting_fields, name, "key", NULL);
        line = line || !field ? line : settings->origins[setting_row(field)].line;
        *out++ = '\'';
    }
    *out = '\0';
    return line;
}

/* The checks speak of flags. Where the file has set one of those, speak of keys, at its line. */
static bool blame_flags(const struct config *config, struct throng_error *error)
{
    char message[sizeof error->message];
    uint32_t line = spell_as_keys(&config->settings, error->message, message);
    return line && REFUSE_AT(&config->document, line, error, "%s", message);
}

static bool check_addresses(struct settings *settings, struct throng_error *error)
{
    const struct address *listen = &settings->listen, *public = &settings->public_address;
    char text[ADDRESS_TEXT_BYTES];
    if (settings_use_dpdk(settings) &&
        settings_origin(settings, "listen")->source == SETTING_FROM_DEFAULT)
        return FAIL(error, THRONG_INVALID,
                    "%s needs --listen: an address of its own, such as 192.0.2.1:40000",
                    settings->device ? "--device" : "--interface");
    if (!settings_check_network(settings, error))
        return false;
    if (public->family == ADDRESS_NONE && address_is_wildcard(listen))
        return FAIL(error, THRONG_INVALID,
                    "--listen %s needs --public: the address that clients send to",
                    address_format(listen, text));
    if (public->family != ADDRESS_NONE && address_is_wildcard(public))
        return FAIL(error, THRONG_INVALID, "--public must be an address that clients reach, not %s",
                    address_format(public, text));
    return true;
}

static bool check_cpus(const struct settings *settings, struct throng_error *error)
{
    uint32_t count = settings->cpus.count;
    return !count || count == settings->capacity.shards ||
           FAIL(error, THRONG_INVALID, "--cpus needs one CPU for each shard: it has %u, for %u",
                count, settings->capacity.shards);
}

/* One that was meant as Mbit/s would starve every client, and a reload applies it at once. */
static bool check_egress(const struct settings *settings, struct throng_error *error)
{
    double limit = settings->model.egress_bits_per_s;
    return limit == 0 || limit >= LEAST_EGRESS_BITS_PER_S ||
           FAIL(error, THRONG_INVALID,
                "--egress-bits-per-s is 0 or at least %d, not %g: 10 Gbit/s is 10e9",
                LEAST_EGRESS_BITS_PER_S, limit);
}

static bool settle_units(struct config *config, struct throng_error *error)
{
    double *units = &config->settings.model.units_per_metre;
    double of_schema = config->schema.units_per_metre;
    if (*units != 0 && of_schema != 0 && *units != of_schema) {
        error_set(error, THRONG_CONFLICT, "units_per_metre is set to %g, but %s has %g", *units,
                  config->settings.schema_path, of_schema);
        return blame(config, "units_per_metre", error);
    }
    if (*units == 0 && of_schema != 0)
        settings_origin(&config->settings, "units_per_metre")->source = SETTING_FROM_SCHEMA;
    if (*units == 0)
        *units = of_schema != 0 ? of_schema : model_defaults().units_per_metre;
    return true;
}

static bool load(struct config *config, struct throng_error *error)
{
    struct settings *settings = &config->settings;
    if (settings->config_path && !read_config_file(config, error))
        return false;
    if (settings->schema_path && !read_schema(config, error))
        return false;
    /* Only a device has packet buffers to put there. */
    settings->hugepages = settings->hugepages && settings_use_dpdk(settings) && !settings->dev;
    if (settings->dev && settings_origin(settings, "http")->source == SETTING_FROM_DEFAULT)
        settings->http = (struct address){0};
    if (settings->role == ROLE_ORIGIN && !settings->name)
        settings->name = role_name(ROLE_ORIGIN);
    if (!check_addresses(settings, error) || !check_cpus(settings, error) ||
        !check_egress(settings, error) || !settings_check_cluster(settings, error))
        return blame_flags(config, error);
    return settle_units(config, error) && make_realm(config, error) &&
           read_feed_keys(config, error);
}

/* An unknown word makes a file a bad one, and not a thing that is missing. */
bool config_load(struct config *config, struct throng_error *error)
{
    if (load(config, error))
        return true;
    if (error->status == THRONG_NOT_FOUND)
        error->status = THRONG_INVALID;
    keys_hide(error->message);
    return false;
}

void config_free(struct config *config)
{
    schema_free(&config->schema);
    document_free(&config->document);
    sodium_memzero(&config->realm, sizeof config->realm);
    sodium_memzero(&config->feed_keys, sizeof config->feed_keys);
}

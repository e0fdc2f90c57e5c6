#include "control/daemon/config.h"

#include <sodium.h>

#include "control/admin/flags.h"
#include "control/daemon/file.h"
#include "control/daemon/mapping.h"

enum {
    KEY_DIGITS = 2 * KEY_BYTES,
    MAX_KEY_FILE_BYTES = 4096,
};

static bool apply_flags(struct config *config, struct throng_error *error)
{
    for (char *const *words = config->words; *words;) {
        if (!is_flag(*words))
            return FAIL(error, THRONG_INVALID, "unexpected argument '%.40s'", *words);
        if (!flag_take(&words, setting_fields, &config->settings, &(struct flag){0}, error))
            return false;
    }
    return true;
}

bool config_parse_flags(struct config *config, char *const *words, struct throng_error *error)
{
    *config = (struct config){.settings = settings_defaults(), .words = words};
    config->settings.model.units_per_metre = 0; /* not given: see settle_units() */
    return apply_flags(config, error);
}

/* The flags go on again afterwards, which is how they override the file. */
static bool read_config_file(struct config *config, struct throng_error *error)
{
    struct document *document = &config->document;
    return document_load(document, config->settings.config_path, error) &&
           mapping_check_version(document, error) &&
           mapping_read(document, document->root, "a config file", setting_fields,
                        &config->settings, error) &&
           apply_flags(config, error);
}

static bool check_addresses(const struct settings *settings, struct throng_error *error)
{
    const struct address *listen = &settings->listen, *public = &settings->public_address;
    char text[ADDRESS_TEXT_BYTES];
    if (!settings_check_network(settings, error))
        return false;
    if (public->family == ADDRESS_NONE && address_is_wildcard(listen))
        return FAIL(error, THRONG_INVALID,
                    "listening on %s needs --public: the address that clients send to",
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

static bool settle_units(struct config *config, struct throng_error *error)
{
    double *units = &config->settings.model.units_per_metre;
    double of_schema = config->schema.units_per_metre;
    if (*units != 0 && of_schema != 0 && *units != of_schema)
        return FAIL(error, THRONG_CONFLICT, "units_per_metre is set to %g, but %s has %g", *units,
                    config->settings.schema_path, of_schema);
    if (*units == 0)
        *units = of_schema != 0 ? of_schema : model_defaults().units_per_metre;
    return true;
}

/* The key ------------------------------------------------------------------------------------- */

/* A line is a key, or blank. */
static bool parse_line(const char *line, size_t size, uint8_t key[KEY_BYTES], size_t *key_size)
{
    return sodium_hex2bin(key, KEY_BYTES, line, size, " \t\r", key_size, NULL) == 0 &&
           (*key_size == KEY_BYTES || *key_size == 0);
}

static bool parse_keys(const char *text, size_t size, struct realm *realm,
                       struct throng_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    uint8_t spare[KEY_BYTES];
    uint8_t *keys[] = {realm->key, realm->second_key, spare};
    unsigned count = 0;
    size_t at = size >= 3 && memcmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    for (unsigned line = 1; at < size && count < COUNT_OF(keys); line++) {
        const char *end = memchr(text + at, '\n', size - at) ?: text + size;
        size_t line_size = (size_t)(end - text) - at, key_size;
        if (!parse_line(text + at, line_size, keys[count], &key_size))
            return FAIL(error, THRONG_INVALID, "line %u is not a key of %d hex digits", line,
                        KEY_DIGITS);
        count += key_size != 0;
        at += line_size + 1;
    }
    sodium_memzero(spare, sizeof spare);
    realm->has_second_key = count == 2;
    return count == 1 || count == 2 ||
           FAIL(error, THRONG_INVALID, "it must hold one or two keys of %d hex digits, one a line",
                KEY_DIGITS);
}

/* No message quotes the file, or a name that may itself be the key. */
bool config_read_keys(const char *path, struct realm *realm, struct throng_error *error)
{
    struct realm fresh = {.protocol_id = realm->protocol_id};
    struct buffer text = {0};
    bool good = file_read(path, MAX_KEY_FILE_BYTES, &text, error);
    if (!good && parse_keys(basename(path), strlen(basename(path)), &fresh, NULL))
        error_set(error, THRONG_INVALID, "key_file takes the name of a file, not the key itself");
    if (good && !parse_keys((const char *)text.data, text.size, &fresh, error))
        good = FAIL_WITHIN(error, "%s", path);
    if (good)
        *realm = fresh;
    if (text.data)
        sodium_memzero(text.data, text.size);
    buffer_free(&text);
    sodium_memzero(&fresh, sizeof fresh);
    return good;
}

static bool make_realm(struct config *config, struct throng_error *error)
{
    const struct settings *settings = &config->settings;
    config->realm.protocol_id = settings->protocol_id;
    if (settings->key_path)
        return config_read_keys(settings->key_path, &config->realm, error);
    if (!settings->dev)
        return FAIL(error, THRONG_INVALID,
                    "a key is needed: give --key-file (make one with 'openssl rand -hex %d'), or "
                    "--dev for a random one",
                    KEY_BYTES);
    struct random random = random_from_system();
    random_fill(&random, config->realm.key, KEY_BYTES);
    return true;
}

bool config_load(struct config *config, struct throng_error *error)
{
    struct settings *settings = &config->settings;
    if (settings->config_path && !read_config_file(config, error))
        return false;
    if (settings->schema_path && !schema_load(&config->schema, settings->schema_path, error))
        return false;
    /* Only a device has packet buffers to put there. */
    settings->hugepages = settings->hugepages && settings->device && !settings->dev;
    return check_addresses(settings, error) && check_cpus(settings, error) &&
           settle_units(config, error) && make_realm(config, error);
}

void config_free(struct config *config)
{
    schema_free(&config->schema);
    document_free(&config->document);
    sodium_memzero(&config->realm, sizeof config->realm);
}

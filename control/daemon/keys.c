#include "control/daemon/keys.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>

#include "control/cluster/intake.h"
#include "control/daemon/file.h"

/* No message quotes the file, or a name that may itself be the key. */
bool keys_read(const char *path, struct realm *realm, struct throng_error *error)
{
    struct realm fresh = {.protocol_id = realm->protocol_id};
    struct buffer text = {0};
    bool good = file_read(path, MAX_KEY_FILE_BYTES, &text, error);
    if (!good && key_file_parse(basename(path), strlen(basename(path)), &fresh, NULL))
        error_set(error, THRONG_INVALID, "key_file takes the name of a file, not the key itself");
    if (good && !key_file_parse((const char *)text.data, text.size, &fresh, error))
        good = FAIL_WITHIN(error, "%s", path);
    if (good)
        *realm = fresh;
    if (text.data)
        sodium_memzero(text.data, text.size);
    buffer_free(&text);
    sodium_memzero(&fresh, sizeof fresh);
    return good;
}

static bool has_key(const struct realm *realm, const uint8_t key[KEY_BYTES])
{
    return sodium_memcmp(realm->key, key, KEY_BYTES) == 0 ||
           (realm->has_second_key && sodium_memcmp(realm->second_key, key, KEY_BYTES) == 0);
}

bool keys_read_private(const char *path, struct realm *realm, struct throng_error *error)
{
    struct stat file;
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_mode & (S_IROTH | S_IWOTH))
        return FAIL(error, THRONG_INVALID,
                    "%s is open to every user, and a key is a secret: chmod o-rw it", path);
    return keys_read(path, realm, error);
}

bool keys_read_for_feeds(const char *path, const struct realm *tokens, struct realm *keys,
                         struct throng_error *error)
{
    if (!keys_read_private(path, keys, error))
        return false;
    if (has_key(tokens, keys->key) || (keys->has_second_key && has_key(tokens, keys->second_key)))
        return FAIL(error, THRONG_INVALID,
                    "%s has a key of tokens: make feeds their own with 'throngctl key create'",
                    path);
    return true;
}

static void hide_passwords(char *message)
{
    for (char *url = message; (url = strstr(url, "://"));) {
        url += strlen("://");
        const char *end = memrchr(url, '@', strcspn(url, " "));
        if (end)
            memset(url, '*', (size_t)(end - url));
    }
}

/* A quote may be cut short, so half a key counts. A directory's name does not. */
void keys_hide(char *message)
{
    hide_passwords(message);
    for (size_t size; *message; message += size ?: 1) {
        size = strspn(message, "0123456789abcdefABCDEF");
        if (size >= KEY_DIGITS / 2 && message[size] != '/')
            memset(message, '*', size);
    }
}

const char *key_fingerprint(const uint8_t key[KEY_BYTES], char text[FINGERPRINT_BYTES])
{
    snprintf(text, FINGERPRINT_BYTES, "%016" PRIx64, intake_fingerprint(key));
    return text;
}

static json_t *describe(const uint8_t key[KEY_BYTES], const char *role)
{
    char text[FINGERPRINT_BYTES];
    return json_pack("{ss ss}", "fingerprint", key_fingerprint(key, text), "role", role);
}

json_t *keys_describe(const struct realm *realm)
{
    json_t *list = json_pack("[o]", describe(realm->key, "seals_and_opens"));
    if (realm->has_second_key)
        json_array_append_new(list, describe(realm->second_key, "opens"));
    return list;
}

#include "control/cluster/nats/access.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control/daemon/file.h"
#include "protocol/base/text.h"

#define DIGITS "0123456789"
#define OF_HOSTS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"
#define OF_IPV6 DIGITS "abcdefABCDEF:."

enum {
    USUAL_PORT = 4222,
    MOST_FILE_BYTES = 1 << 20,
};

/* URLs ---------------------------------------------------------------------------------------- */

static bool take(const char **at, const char *word)
{
    bool is_there = strncmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

static bool take_port(const char **at, uint16_t *port)
{
    size_t size = strspn(*at, DIGITS);
    unsigned long number = strtoul(*at, NULL, 10);
    *at += size;
    *port = (uint16_t)number;
    return size && number && number <= UINT16_MAX;
}

/* Stricter than libnats, which takes any scheme, and an empty host for localhost. */
static bool take_url(const char **at, struct nats_server *server)
{
    *server = (struct nats_server){.port = USUAL_PORT, .wants_tls = take(at, "tls://")};
    if (!server->wants_tls && !take(at, "nats://"))
        return false;
    bool is_ipv6 = take(at, "[");
    size_t size = strspn(*at, is_ipv6 ? OF_IPV6 : OF_HOSTS);
    if (!size || size >= NATS_HOST_BYTES)
        return false;
    memcpy(server->host, *at, size);
    *at += size;
    if ((is_ipv6 && !take(at, "]")) || (take(at, ":") && !take_port(at, &server->port)))
        return false;
    snprintf(server->url, sizeof server->url, is_ipv6 ? "%s://[%s]:%u" : "%s://%s:%u",
             server->wants_tls ? "tls" : "nats", server->host, server->port);
    return **at == ',' || !**at;
}

uint32_t nats_read_urls(const char *urls, struct nats_server servers[MOST_NATS_SERVERS],
                        struct throng_error *error)
{
    if (strchr(urls, '@'))
        return FAIL(error, THRONG_INVALID,
                    "a URL is shown, so it may hold no user, password or token: set nats_user and "
                    "nats_password_file, or nats_token_file");
    uint32_t count = 0;
    do {
        if (count == MOST_NATS_SERVERS)
            return FAIL(error, THRONG_LIMIT, "it takes at most %d URLs", MOST_NATS_SERVERS);
        if (!take_url(&urls, &servers[count++]))
            return FAIL(error, THRONG_INVALID,
                        "URL %u is not of the form nats://HOST:PORT or tls://HOST:PORT", count);
    } while (take(&urls, ","));
    return count;
}

/* Files --------------------------------------------------------------------------------------- */

static void forget(struct buffer *text)
{
    if (text->data)
        sodium_memzero(text->data, text->capacity);
    buffer_free(text);
}

/* Until it is known to name a file, the path may be the secret itself. */
static bool read_text(const char *path, const char *flag, bool is_secret, struct buffer *text,
                      struct throng_error *error)
{
    struct stat file;
    if (stat(path, &file) != 0 || access(path, R_OK) != 0)
        return FAIL(error, THRONG_IO, "%s must name a file that can be read: %s", flag,
                    strerror(errno));
    if (is_secret && S_ISREG(file.st_mode) && file.st_mode & (S_IROTH | S_IWOTH))
        return FAIL(error, THRONG_INVALID,
                    "%s is open to every user, and holds a secret: chmod o-rw it", path);
    return file_check_regular(path, error) && file_read(path, MOST_FILE_BYTES, text, error) &&
           (buffer_append(text, "", 1) || FAIL(error, THRONG_NO_MEMORY, "out of memory"));
}

static bool take_line(const struct buffer *text, char line[NATS_SECRET_BYTES])
{
    const char *at = (const char *)text->data, *end = at + text->size - 1;
    take(&at, BYTE_ORDER_MARK);
    size_t size = strcspn(at, "\r\n");
    snprintf(line, NATS_SECRET_BYTES, "%.*s", (int)size, at);
    return size && size < NATS_SECRET_BYTES && text_is_printable(line) &&
           at + size + strspn(at + size, " \t\r\n") == end;
}

bool nats_read_secret(const char *path, const char *flag, char secret[NATS_SECRET_BYTES],
                      struct throng_error *error)
{
    struct buffer text = {0};
    bool is_good =
        read_text(path, flag, true, &text, error) &&
        (take_line(&text, secret) ||
         FAIL(error, THRONG_INVALID, "%s must hold one line of text, of fewer than %d bytes", path,
              NATS_SECRET_BYTES));
    forget(&text);
    return is_good;
}

static bool check_secret(const char *path, const char *flag, struct throng_error *error)
{
    char secret[NATS_SECRET_BYTES];
    bool is_good = !path || nats_read_secret(path, flag, secret, error);
    sodium_memzero(secret, sizeof secret);
    return is_good;
}

/* A file in sections, as in PEM. OpenSSL would ask at the terminal for a passphrase. */
static bool check_section(const char *path, const char *flag, bool is_secret, const char *section,
                          struct throng_error *error)
{
    if (!path)
        return true;
    char heading[64];
    snprintf(heading, sizeof heading, " %s---", section);
    struct buffer text = {0};
    bool is_good = read_text(path, flag, is_secret, &text, error);
    if (is_good && !strstr((const char *)text.data, heading))
        is_good = FAIL(error, THRONG_INVALID, "%s has no %s, which %s needs", path, section, flag);
    if (is_good && is_secret && strstr((const char *)text.data, "ENCRYPTED"))
        is_good = FAIL(error, THRONG_INVALID, "%s has a passphrase: store it without", path);
    forget(&text);
    return is_good;
}

/* The whole ----------------------------------------------------------------------------------- */

static bool check_pairs(const struct nats_access *access, struct throng_error *error)
{
    if (!access->user != !access->password_path)
        return FAIL(error, THRONG_INVALID, "--nats-user and --nats-password-file go together");
    if (!access->cert_path != !access->key_path)
        return FAIL(error, THRONG_INVALID,
                    "--nats-tls-cert-file and --nats-tls-key-file go together");
    if (!!access->credentials_path + !!access->user + !!access->token_path > 1)
        return FAIL(error, THRONG_INVALID,
                    "set only one of --nats-credentials-file, --nats-user and --nats-token-file");
    return !access->user ||
           (text_is_printable(access->user) && strlen(access->user) < NATS_SECRET_BYTES) ||
           FAIL(error, THRONG_INVALID, "--nats-user must be text of fewer than %d bytes",
                NATS_SECRET_BYTES);
}

bool nats_check_access(const struct nats_access *access, struct throng_error *error)
{
    const char *credentials = access->credentials_path;
    return check_pairs(access, error) &&
           check_secret(access->password_path, "--nats-password-file", error) &&
           check_secret(access->token_path, "--nats-token-file", error) &&
           check_section(credentials, "--nats-credentials-file", true, "USER JWT", error) &&
           check_section(credentials, "--nats-credentials-file", true, "USER NKEY SEED", error) &&
           check_section(access->ca_path, "--nats-tls-ca-file", false, "CERTIFICATE", error) &&
           check_section(access->cert_path, "--nats-tls-cert-file", false, "CERTIFICATE", error) &&
           check_section(access->key_path, "--nats-tls-key-file", true, "PRIVATE KEY", error);
}

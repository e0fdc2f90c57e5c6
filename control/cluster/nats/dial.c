#include "control/cluster/nats/dial.h"

#include <dirent.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/base/address.h"

enum {
    PING_MS = 1000,
    UNANSWERED_PINGS = 2,
};

void dial_explain(natsStatus status, const char *text, struct throng_error *error)
{
    static const char *const meanings[] = {
        [NATS_NO_SERVER] = "no server takes the connection",
        [NATS_TIMEOUT] = "the server does not answer",
        [NATS_STALE_CONNECTION] = "the server does not answer",
        [NATS_CONNECTION_CLOSED] = "the connection was closed; the server's log may say why",
        [NATS_IO_ERROR] = "the connection broke; the server's log may say why",
        [NATS_SECURE_CONNECTION_WANTED] = "the server offers no TLS",
    };
    /* libnats may put its own file and line first. */
    const char *words = text && *text == '(' ? strstr(text, "): ") : NULL;
    text = words ? words + strlen("): ") : text && *text ? text : natsStatus_GetText(status);
    if (status == NATS_CONNECTION_AUTH_FAILED)
        error_set(error, THRONG_IO, "the server refuses the credentials (%s)", text);
    else if (status == NATS_PROTOCOL_ERROR && strstr(text, "got ''"))
        error_set(error, THRONG_IO, "the handshake got no answer; the server's log may say why");
    else if (status < COUNT_OF(meanings) && meanings[status])
        error_set(error, THRONG_IO, "%s", meanings[status]);
    else
        error_set(error, THRONG_IO, "%s", text);
}

static bool is_ok(natsStatus status, struct throng_error *error)
{
    natsStatus last;
    const char *text = nats_GetLastError(&last);
    if (status != NATS_OK)
        dial_explain(status, last == status ? text : NULL, error);
    return status == NATS_OK;
}

/* Options ------------------------------------------------------------------------------------- */

/*
 * We dial again ourselves. libnats's own reconnecting ends for good at a second refusal of the
 * credentials, tells nobody why an attempt failed, and sends what is stale by then.
 */
static bool set_conduct(natsOptions *options, const struct dial_hooks *hooks,
                        struct throng_error *error)
{
    return is_ok(natsOptions_SetAllowReconnect(options, false), error) &&
           is_ok(natsOptions_SetIgnoreDiscoveredServers(options, true), error) &&
           is_ok(natsOptions_SetTimeout(options, DIAL_PATIENCE_MS), error) &&
           is_ok(natsOptions_SetWriteDeadline(options, DIAL_PATIENCE_MS), error) &&
           is_ok(natsOptions_SetPingInterval(options, PING_MS), error) &&
           is_ok(natsOptions_SetMaxPingsOut(options, UNANSWERED_PINGS), error) &&
           is_ok(natsOptions_SetNoEcho(options, true), error) &&
           /* Else each message waits a millisecond for company. */
           is_ok(natsOptions_SetSendAsap(options, true), error) &&
           /* One thread delivers, so the order holds across subjects. */
           is_ok(natsOptions_UseGlobalMessageDelivery(options, true), error) &&
           is_ok(natsOptions_SetClosedCB(options, hooks->closed, hooks->context), error) &&
           is_ok(natsOptions_SetErrorHandler(options, hooks->troubled, hooks->context), error);
}

/* libnats puts these into JSON as they are. */
static const char *escape(const char *text, char escaped[2 * NATS_SECRET_BYTES])
{
    char *at = escaped;
    for (; *text; *at++ = *text++)
        if (*text == '"' || *text == '\\')
            *at++ = '\\';
    *at = '\0';
    return escaped;
}

static bool set_credentials(natsOptions *options, const struct nats_access *access,
                            struct throng_error *error)
{
    struct {
        char plain[NATS_SECRET_BYTES], escaped[2 * NATS_SECRET_BYTES];
    } secret;
    char user[2 * NATS_SECRET_BYTES];
    bool is_set = true;
    if (access->credentials_path)
        is_set =
            is_ok(natsOptions_SetUserCredentialsFromFiles(options, access->credentials_path, NULL),
                  error);
    else if (access->token_path)
        is_set = nats_read_secret(access->token_path, "nats_token_file", secret.plain, error) &&
                 is_ok(natsOptions_SetToken(options, escape(secret.plain, secret.escaped)), error);
    else if (access->user)
        is_set =
            nats_read_secret(access->password_path, "nats_password_file", secret.plain, error) &&
            is_ok(natsOptions_SetUserInfo(options, escape(access->user, user),
                                          escape(secret.plain, secret.escaped)),
                  error);
    sodium_memzero(&secret, sizeof secret);
    return is_set;
}

static bool load_certificates(natsOptions *options, const struct nats_access *access,
                              struct throng_error *error)
{
    return (!access->ca_path ||
            is_ok(natsOptions_LoadCATrustedCertificates(options, access->ca_path), error)) &&
           (!access->cert_path ||
            is_ok(natsOptions_LoadCertificatesChain(options, access->cert_path, access->key_path),
                  error));
}

/* libnats ignores the scheme, and checks the name unasked only if it was built to. */
static bool set_tls(natsOptions *options, const struct nats_access *access,
                    const struct nats_server *server, struct throng_error *error)
{
    return !(server->wants_tls || access->ca_path || access->cert_path) ||
           (is_ok(natsOptions_SetSecure(options, true), error) &&
            is_ok(natsOptions_SetExpectedHostname(options, server->host), error) &&
            load_certificates(options, access, error));
}

/* Dialling ------------------------------------------------------------------------------------ */

natsConnection *dial(const struct nats_access *access, const struct nats_server *server,
                     const char *name, const struct dial_hooks *hooks, struct throng_error *error)
{
    natsOptions *options = NULL;
    natsConnection *connection = NULL;
    if (is_ok(natsOptions_Create(&options), error) && set_conduct(options, hooks, error) &&
        is_ok(natsOptions_SetURL(options, server->url), error) &&
        is_ok(natsOptions_SetName(options, name), error) &&
        set_credentials(options, access, error) && set_tls(options, access, server, error))
        is_ok(natsConnection_Connect(&connection, options), error);
    natsOptions_Destroy(options);
    return connection;
}

bool dial_check_tls(const struct nats_access *access, struct throng_error *error)
{
    if (!access->ca_path && !access->cert_path)
        return true;
    natsOptions *options = NULL;
    bool is_good =
        is_ok(natsOptions_Create(&options), error) && load_certificates(options, access, error);
    natsOptions_Destroy(options);
    nats_CloseAndWait(0);
    return is_good || FAIL_WITHIN(error, "the files for TLS to NATS");
}

/* No other socket of the daemon is set to end with a reset. */
static bool is_of_libnats(int fd, uint16_t port)
{
    struct linger linger = {0};
    struct sockaddr_storage peer = {0};
    getsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, &(socklen_t){sizeof linger});
    return linger.l_onoff &&
           getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
           address_from_socket(&peer).port == port;
}

/*
 * If a server greets and then falls silent, libnats 3.4 waits for ever: in the TLS handshake, or
 * spinning for the answer to CONNECT. So may a write over TLS: it shares the session with the
 * reader without a lock, and can take the reader's "wait for input" for its own, which has no
 * deadline.
 *
 * libnats tells its descriptor only to an event loop, and only after the handshake, so we look for
 * it. The copy stays the same socket if libnats closes its own meanwhile.
 */
void dial_cut(uint16_t port)
{
    DIR *all = opendir("/proc/self/fd");
    if (!all)
        return;
    for (struct dirent *entry; (entry = readdir(all));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        int copy = is_of_libnats(fd, port) ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
        if (copy < 0)
            continue;
        if (is_of_libnats(copy, port))
            shutdown(copy, SHUT_RDWR);
        close(copy);
    }
    closedir(all);
}

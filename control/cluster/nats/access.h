/*
 * Where NATS is, and what proves to it who we are. This needs no libnats, whose first call starts
 * threads. No message here quotes a secret, or a value that may be one in the wrong place.
 */
#pragma once

#include "protocol/base/common.h"
#include "protocol/base/error.h"

enum {
    MOST_NATS_SERVERS = 16,
    NATS_HOST_BYTES = 256,
    NATS_URL_BYTES = NATS_HOST_BYTES + sizeof "nats://[]:65535",
    NATS_SECRET_BYTES = 4096,
};

/* Its text is borrowed, and NULL where none was given. */
struct nats_access {
    const char *urls; /* between commas */
    const char *credentials_path;
    const char *user, *password_path;
    const char *token_path;
    const char *ca_path, *cert_path, *key_path;
};

struct nats_server {
    char url[NATS_URL_BYTES];
    char host[NATS_HOST_BYTES]; /* without brackets */
    uint16_t port;
    bool wants_tls;
};

/* Returns how many there are, or 0 if one is bad. */
uint32_t nats_read_urls(const char *urls, struct nats_server servers[MOST_NATS_SERVERS],
                        struct throng_error *error);

/* That the settings go together, and each file holds what it should. It speaks of flags. */
bool nats_check_access(const struct nats_access *access, struct throng_error *error);

/* A password or a token: the one line of its file. `flag` names it in a failure. */
bool nats_read_secret(const char *path, const char *flag, char secret[NATS_SECRET_BYTES],
                      struct throng_error *error);

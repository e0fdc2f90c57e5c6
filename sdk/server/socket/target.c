#include "sdk/server/socket/target.h"

#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <throng/server.h>

#include "protocol/feed.h"

#define TCP_SCHEME "tcp://"

static_assert(THRONG_KEY_BYTES == NOISE_KEY_BYTES, "it is Noise's shared key");

static bool find_path(struct target *target, const char *path, struct throng_error *error)
{
    const char *directory = getenv(RUN_DIR_VARIABLE);
    if (!directory || !*directory)
        directory = RUN_DIR_DEFAULT;
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    int size = snprintf(name.sun_path, sizeof name.sun_path, "%s%s", path ?: directory,
                        path ? "" : "/" FEED_SOCKET);
    if (size <= 0 || (size_t)size >= sizeof name.sun_path)
        return FAIL(error, THRONG_INVALID, "the feed socket's path must have from 1 to %zu bytes",
                    sizeof name.sun_path - 1);
    memcpy(target->text, name.sun_path, sizeof name.sun_path);
    memcpy(&target->addresses[0].name, &name, sizeof name);
    target->addresses[target->address_count++].size = sizeof name;
    return true;
}

static bool is_port(const char *digits)
{
    unsigned long port = strtoul(digits, NULL, 10);
    return !digits[strspn(digits, "0123456789")] && port > 0 && port <= UINT16_MAX;
}

static bool look_up(struct target *target, const char *host, const char *port,
                    struct throng_error *error)
{
    struct addrinfo *found, hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int cause = getaddrinfo(host, port, &hints, &found);
    if (cause)
        return FAIL(error, THRONG_NOT_FOUND, "cannot look up %s: %s", host, gai_strerror(cause));
    for (const struct addrinfo *each = found; each && target->address_count < MAX_TARGET_ADDRESSES;
         each = each->ai_next) {
        struct target_address *address = &target->addresses[target->address_count++];
        address->size = each->ai_addrlen;
        memcpy(&address->name, each->ai_addr, each->ai_addrlen);
    }
    freeaddrinfo(found);
    return true;
}

static bool find_host(struct target *target, const char *address, struct throng_error *error)
{
    const char *start = address + strlen(TCP_SCHEME), *colon = strrchr(start, ':');
    int size = colon ? (int)(colon - start) : 0;
    bool is_bracketed = size > 2 && start[0] == '[' && colon[-1] == ']';
    char host[TARGET_TEXT_BYTES];
    snprintf(host, sizeof host, "%.*s", size - 2 * is_bracketed, start + is_bracketed);
    if (!size || !is_port(colon + 1) || strpbrk(host, is_bracketed ? "[]" : "[]:/") ||
        snprintf(target->text, sizeof target->text, "%s", address) >= TARGET_TEXT_BYTES)
        return FAIL(error, THRONG_INVALID,
                    "'%.80s' is not an address such as tcp://192.0.2.1:9941, tcp://[::1]:9941 or "
                    "tcp://host:9941",
                    address);
    return look_up(target, host, colon + 1, error);
}

/* Such as 10.0.0.5:9941 or udp://host:9941, whose "No such file" would mislead. */
static bool is_meant_for_a_host(const char *address)
{
    const char *colon = strrchr(address, ':');
    return strstr(address, "://") || (colon && is_port(colon + 1) && !strchr(address, '/'));
}

bool target_find(struct target *target, const char *address, const uint8_t *key,
                 struct throng_error *error)
{
    *target = (struct target){0};
    if (!address || !is_meant_for_a_host(address))
        return find_path(target, address, error);
    if (strncmp(address, TCP_SCHEME, strlen(TCP_SCHEME)) != 0)
        return FAIL(
            error, THRONG_INVALID,
            "'%.80s' is not an address such as tcp://host:9941, nor a path such as ./feed.sock",
            address);
    if (!key)
        return FAIL(error, THRONG_INVALID,
                    "a TCP feed needs a key: give one from the appliance's feed_key_file");
    if (!find_host(target, address, error))
        return false;
    memcpy(target->key, key, sizeof target->key);
    return true;
}

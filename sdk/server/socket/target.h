/* Where an appliance is, and the key that it asks for. */
#pragma once

#include <sys/socket.h>

#include "protocol/base/error.h"
#include "protocol/tunnel/noise.h"

enum {
    TARGET_TEXT_BYTES = 272,
    MAX_TARGET_ADDRESSES = 8,
};

struct target_address {
    struct sockaddr_storage name;
    socklen_t size;
};

struct target {
    char text[TARGET_TEXT_BYTES]; /* for messages */
    struct target_address addresses[MAX_TARGET_ADDRESSES];
    unsigned address_count;
    uint8_t key[NOISE_KEY_BYTES];
};

/*
 * `address` and `key` are as for throng_server_connect(). A host's name is looked up, which waits,
 * and fails with THRONG_NOT_FOUND.
 */
bool target_find(struct target *target, const char *address, const uint8_t *key,
                 struct throng_error *error);

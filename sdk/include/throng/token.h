/*
 * Connect tokens for a backend in C or C++, from libthrong-server. Any netcode 1.02 library makes
 * the same: see docs/tokens.md.
 */
#ifndef THRONG_TOKEN_H
#define THRONG_TOKEN_H

#include <throng/key.h>

#ifdef __cplusplus
extern "C" {
#endif

#define THRONG_TOKEN_MAX_ADDRESSES 32

/* It grows at its end. A number left zero takes its default, given here in brackets. */
struct throng_token_options {
    const uint8_t *key;   /* THRONG_KEY_BYTES, as throng_key_read() reads them */
    uint64_t protocol_id; /* the appliance's */
    uint64_t client_id;   /* any but THRONG_NO_CLIENT */
    /* Public addresses, as "192.0.2.1:40000" or "[2001:db8::1]:40000", to try in this order. */
    const char *const *addresses;
    size_t address_count;
    uint32_t expire_s;     /* how long it can be used to connect [30] */
    uint32_t timeout_s;    /* the silence that ends its connection [10] */
    const void *user_data; /* for the simulation, which gets it filled up with zeros */
    size_t user_data_size; /* at most THRONG_USER_DATA_BYTES */
};

/*
 * Writes a token that is good for one connection, or nothing if it fails. It reads the wall clock
 * and the system's randomness, allocates nothing, and any threads may call it at once.
 */
THRONG_API enum throng_status throng_token_create_sized(const struct throng_token_options *options,
                                                        size_t options_size,
                                                        uint8_t token[THRONG_TOKEN_BYTES],
                                                        struct throng_error *error);

static inline enum throng_status throng_token_create(const struct throng_token_options *options,
                                                     uint8_t token[THRONG_TOKEN_BYTES],
                                                     struct throng_error *error)
{
    return throng_token_create_sized(options, sizeof *options, token, error);
}

#ifdef __cplusplus
}
#endif
#endif

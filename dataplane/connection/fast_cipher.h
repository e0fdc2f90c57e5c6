/* The fastest ciphers that this CPU has: intel-ipsec-mb's AES-GCM on x86-64, else libsodium's. */
#pragma once

#include "protocol/link/cipher.h"

/* For one thread at a time. */
struct fast_ciphers;

/* NULL when out of memory. */
struct fast_ciphers *fast_ciphers_create(void);
void fast_ciphers_destroy(struct fast_ciphers *ciphers);

/* NULL for a cipher that this CPU lacks. ChaCha20-Poly1305 is always there. */
const struct cipher *fast_ciphers_get(const struct fast_ciphers *ciphers, enum cipher_id id);

/* How much of a key the fastest of them reads, and so is worth a prefetch. */
size_t fast_ciphers_hot_key_bytes(const struct fast_ciphers *ciphers);

#include "dataplane/connection/fast_cipher.h"

#include <stdlib.h>

#include "protocol/base/common.h"

#ifdef __x86_64__
#define LINUX /* or its header leaves out the alignment that the library was built with */
#include <intel-ipsec-mb.h>
#include <smmintrin.h>
#endif

struct fast_ciphers {
    struct cipher aes;
    struct IMB_MGR *manager; /* the routines for this CPU; NULL without AES-NI */
    size_t hot_key_bytes;
};

#ifdef __x86_64__
_Static_assert(sizeof(struct gcm_key_data) <= CIPHER_KEY_MAX_BYTES, "room for the key");
_Static_assert(_Alignof(struct gcm_key_data) <= CIPHER_KEY_ALIGN, "the key's alignment");
_Static_assert(MAC_BYTES == sizeof(__m128i), "the tag's size");

static const IMB_MGR *manager_of(const struct cipher *cipher)
{
    return CONTAINER_OF(cipher, const struct fast_ciphers, aes)->manager;
}

static void aes_expand(const struct cipher *cipher, void *key, const uint8_t raw[KEY_BYTES])
{
    IMB_AES256_GCM_PRE(manager_of(cipher), raw, key);
}

static void aes_seal(const struct cipher *cipher, const void *key, const uint8_t *nonce,
                     uint8_t *packet, size_t size)
{
    struct gcm_context_data context;
    uint8_t *text = packet + CIPHER_HEADER_BYTES;
    IMB_AES256_GCM_ENC(manager_of(cipher), key, &context, text, text, size, nonce, packet,
                       CIPHER_HEADER_BYTES, text + size, MAC_BYTES);
}

static bool aes_open(const struct cipher *cipher, const void *key, const uint8_t *nonce,
                     uint8_t *packet, size_t size)
{
    struct gcm_context_data context;
    uint8_t *text = packet + CIPHER_HEADER_BYTES;
    uint8_t tag[MAC_BYTES];
    IMB_AES256_GCM_DEC(manager_of(cipher), key, &context, text, text, size, nonce, packet,
                       CIPHER_HEADER_BYTES, tag, MAC_BYTES);
    /* One vector comparison, so the time does not tell where the tags differ. */
    __m128i difference = _mm_xor_si128(_mm_loadu_si128((const void *)tag),
                                       _mm_loadu_si128((const void *)(text + size)));
    return _mm_testz_si128(difference, difference);
}

/* The routines without VAES keep fewer powers of the hash key, and leave the rest untouched. */
static size_t aes_bytes_in_use(const struct cipher *cipher)
{
    struct gcm_key_data key = {0};
    aes_expand(cipher, &key, (const uint8_t[KEY_BYTES]){1});
    size_t size = sizeof key;
    while (size && !((const uint8_t *)&key)[size - 1])
        size--;
    return size;
}

/* False when out of memory. */
static bool aes_start(struct fast_ciphers *ciphers)
{
    if ((imb_get_feature_flags() & IMB_CPUFLAGS_SSE) != IMB_CPUFLAGS_SSE)
        return true;
    ciphers->manager = alloc_mb_mgr(0);
    if (!ciphers->manager)
        return false;
    init_mb_mgr_auto(ciphers->manager, NULL);
    ciphers->aes = (struct cipher){
        .id = CIPHER_AES_256_GCM,
        .key_size = sizeof(struct gcm_key_data),
        .expand = aes_expand,
        .seal = aes_seal,
        .open = aes_open,
    };
    ciphers->hot_key_bytes = aes_bytes_in_use(&ciphers->aes);
    return true;
}
#endif

struct fast_ciphers *fast_ciphers_create(void)
{
    struct fast_ciphers *ciphers = calloc(1, sizeof *ciphers);
#ifdef __x86_64__
    if (ciphers && !aes_start(ciphers)) {
        free(ciphers);
        return NULL;
    }
#endif
    return ciphers;
}

void fast_ciphers_destroy(struct fast_ciphers *ciphers)
{
#ifdef __x86_64__
    if (ciphers && ciphers->manager)
        free_mb_mgr(ciphers->manager);
#endif
    free(ciphers);
}

const struct cipher *fast_ciphers_get(const struct fast_ciphers *ciphers, enum cipher_id id)
{
    return id == CIPHER_AES_256_GCM && ciphers->manager ? &ciphers->aes : cipher_portable(id);
}

size_t fast_ciphers_hot_key_bytes(const struct fast_ciphers *ciphers)
{
    return ciphers->manager ? ciphers->hot_key_bytes : CIPHER_PORTABLE_KEY_BYTES;
}

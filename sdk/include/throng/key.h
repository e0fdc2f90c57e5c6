/* The keys of tokens and of TCP feeds, from libthrong-server. */
#ifndef THRONG_KEY_H
#define THRONG_KEY_H

#include <throng/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define THRONG_KEY_BYTES 32

/* Reads the first key of a file that `throngctl key create` has made. */
THRONG_API enum throng_status throng_key_read(const char *path, uint8_t key[THRONG_KEY_BYTES],
                                              struct throng_error *error);

#ifdef __cplusplus
}
#endif
#endif

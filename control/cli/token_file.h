/* A connect token on disk: its bytes and nothing else. It holds a connection's keys. */
#pragma once

#include "protocol/base/error.h"

/* Leaves the file readable by its owner alone, also if it was there before. */
bool token_file_write(const char *path, const uint8_t token[THRONG_TOKEN_BYTES],
                      struct throng_error *error);

bool token_file_read(const char *path, uint8_t token[THRONG_TOKEN_BYTES],
                     struct throng_error *error);

/* JSON in which numbers are exact, and as short as they can be. */
#pragma once

#include <jansson.h>

#include "control/admin/words.h"

/* A number, or from 2^53 up a string of digits: see admin_read_u64(). */
json_t *exact_uint(uint64_t number);
json_t *exact_int(int64_t number);

/* A number, or one of the strings "nan", "inf" and "-inf". */
json_t *exact_real(double number);

/* Bytes as a string of hex digits, and back into at most `*size` bytes, which it updates. */
json_t *hex_of_bytes(const void *data, size_t size);
bool hex_to_bytes(const char *hex, uint8_t *data, size_t *size);

/* A string's text, or that of a number or a bool, which may be in `word`. Else NULL. */
const char *text_of_json(const json_t *json, char word[NUMBER_WORD_BYTES]);

/* A new reference: for a string to the list or object that it spells, and else to `given`. */
json_t *json_as_typed(json_t *given, struct throng_error *error);

/*
 * Compact JSON and a newline, for the caller to free; NULL when out of memory. A real has the
 * fewest digits that read back the same, and text cannot act on a terminal.
 */
char *line_of_json(json_t *json);

/* The same without the newline, to a stream. */
void write_json(FILE *out, json_t *json);

/* JSON in which numbers are exact, and as short as they can be. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* A number, or from 2^53 up a string of digits: see admin_read_u64(). */
json_t *exact_uint(uint64_t number);
json_t *exact_int(int64_t number);

/* A number, or one of the strings "nan", "inf" and "-inf". */
json_t *exact_real(double number);

/*
 * Compact JSON and a newline, for the caller to free; NULL when out of memory. A real has the
 * fewest digits that read back the same, and text cannot act on a terminal.
 */
char *line_of_json(json_t *json);

/* The same without the newline, to a stream. */
void write_json(FILE *out, json_t *json);

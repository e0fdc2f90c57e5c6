/* The blocks of Markdown that the results make, by name. All come after bars_conclude(). */
#pragma once

#include "bench/suite/results.h"

/* Each that the results have something for, under its title. */
void blocks_print(FILE *out, const json_t *results);

/*
 * Writes `page` again, with the block NAME in place of what lies between each line
 * "<!-- suite: NAME -->" and the next "<!-- suite: end -->".
 */
bool blocks_fill(FILE *out, FILE *page, const json_t *results, struct throng_error *error);

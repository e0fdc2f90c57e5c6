/* The suite's files: the results, the plots, and the pages that show them. */
#pragma once

#include "bench/suite/results.h"

#define RESULTS_FILE "results.json"
#define PAGES_FILE "pages.txt" /* optional: one path a line, from the directory that it is in */

bool publish_has_pages(const char *dir);

/* Whether every page is there, with sound marks. It changes nothing. */
bool publish_check(const char *dir, const json_t *results, struct throng_error *error);

/* Judges the results, and writes each file whole or not at all. */
bool publish(const char *dir, json_t *results, struct throng_error *error);

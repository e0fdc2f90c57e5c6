/* Tables and numbers, as the docs write them. */
#pragma once

#include "bench/suite/results.h"

#define ABSENT "–"

/* Its head is printed with its first row, so one without rows prints nothing. */
struct table {
    FILE *out;
    const char *columns; /* with " | " between them */
    bool begun;
};

/* The caller ends the row with a newline. */
void table_begin_row(struct table *table);

/* Each of these adds cells. */
void table_add_text(const struct table *table, const char *text);
void table_add_number(const struct table *table, double number);
void table_add_ms(const struct table *table, double ns);
void table_add_command(const struct table *table, const json_t *try);
void table_add_figures(const struct table *table, const json_t *try, const char *const *keys);

#define TABLE_ADD_FIGURES(table, try, ...) \
    table_add_figures(table, try, (const char *[]){__VA_ARGS__, NULL})

enum {
    FIGURE_BYTES = 40
};

/* Whole from 100 up, and else with so many digits. ABSENT for NAN. */
const char *figure_text(double number, int digits, char text[FIGURE_BYTES]);

/* It lasts until the end of the block. */
#define FIGURE(number, digits) figure_text(number, digits, (char[FIGURE_BYTES]){0})

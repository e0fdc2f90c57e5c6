/* A table of fields as command-line flags: --name VALUE, --name=VALUE, --switch and --no-switch. */
#pragma once

#include <stdio.h>

#include "control/admin/field.h"

enum {
    EXIT_USAGE = 2,
    FLAG_NAME_BYTES = 64,
};

/* A field, and the text that it was set to. */
struct flag {
    const struct field *field;
    const char *text;
};

/* Whether a word of the command line is a flag, and not, say, a negative number. */
bool is_flag(const char *word);

/* "--tick-hz". Returns `name`. */
const char *flag_name(const struct field *field, char name[FLAG_NAME_BYTES]);

/* Takes a flag and its value off `*words`, which ends with NULL, and sets it in `record`. */
bool flag_take(char *const **words, const struct field *fields, void *record, struct flag *flag,
               struct throng_error *error);

/* A line for each flag, with its value in `defaults`. */
void flags_print(FILE *out, const struct field *fields, const void *defaults);

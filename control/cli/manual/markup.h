/* The few things that a generated part is made of, in roff and in Markdown. */
#pragma once

#include <stdio.h>

#include "control/admin/flags.h"

/* Each writes whole lines, and escapes the text that it is given. */
struct markup {
    void (*heading)(FILE *out, const char *text);
    void (*paragraph)(FILE *out, const char *text);
    void (*command_line)(FILE *out, const char *text); /* to be typed as it is */
    void (*list)(FILE *out);                           /* comes before the first entry */
    void (*entry)(FILE *out, const struct flag_help *entry);
};

extern const struct markup markup_roff, markup_markdown;

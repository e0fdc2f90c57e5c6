#include "control/cli/manual/markup.h"

#include <string.h>

/* roff ---------------------------------------------------------------------------------------- */

/* Unescaped, these become typographic characters that a shell does not take. */
static void roff_line(FILE *out, const char *before, const char *text, const char *after)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
    };
    fprintf(out, "%s%s", before, *text == '.' ? "\\&" : "");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < COUNT_OF(escapes) && escapes[*at])
            fputs(escapes[*at], out);
        else
            fputc(*at, out);
    }
    fprintf(out, "%s\n", after);
}

static void roff_heading(FILE *out, const char *text)
{
    roff_line(out, ".SS ", text, "");
}

static void roff_paragraph(FILE *out, const char *text)
{
    roff_line(out, ".PP\n", text, "");
}

static void roff_command_line(FILE *out, const char *text)
{
    roff_line(out, ".PP\n\\fB", text, "\\fR");
}

static void roff_list(FILE *out)
{
    (void)out;
}

static void roff_entry(FILE *out, const struct flag_help *entry)
{
    roff_line(out, ".TP\n\\fB", entry->typed, "\\fR");
    roff_line(out, "", entry->meaning, "");
    if (*entry->usual)
        roff_line(out, "[", entry->usual, "]");
}

const struct markup markup_roff = {roff_heading, roff_paragraph, roff_command_line, roff_list,
                                   roff_entry};

/* Markdown ------------------------------------------------------------------------------------ */

static void markdown_text(FILE *out, const char *text)
{
    for (; *text; text++)
        fprintf(out, "%s%c", strchr("\\*<", *text) ? "\\" : "", *text);
}

static void markdown_heading(FILE *out, const char *text)
{
    fprintf(out, "\n### %s\n", text);
}

static void markdown_paragraph(FILE *out, const char *text)
{
    fputc('\n', out);
    markdown_text(out, text);
    fputc('\n', out);
}

static void markdown_command_line(FILE *out, const char *text)
{
    fprintf(out, "\n    %s\n", text);
}

static void markdown_list(FILE *out)
{
    fputc('\n', out);
}

static void markdown_entry(FILE *out, const struct flag_help *entry)
{
    fprintf(out, "- `%s`: ", entry->typed);
    markdown_text(out, entry->meaning);
    fprintf(out, *entry->usual ? " (default %s)\n" : "%s\n", entry->usual);
}

const struct markup markup_markdown = {markdown_heading, markdown_paragraph, markdown_command_line,
                                       markdown_list, markdown_entry};

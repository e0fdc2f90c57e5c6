#include "bench/suite/markdown.h"

#include "bench/grouped.h"
#include "bench/host.h"

const char *figure_text(double number, int digits, char text[FIGURE_BYTES])
{
    if (!(fabs(number) < 0x1p63))
        return ABSENT;
    /* Else %g would write 99.99 as 1e+02. */
    if (fabs(number) >= 100 - 50 / pow(10, digits))
        snprintf(text, FIGURE_BYTES, "%s%s", number < 0 ? "-" : "", GROUPED(round(fabs(number))));
    else
        snprintf(text, FIGURE_BYTES, "%.*g", digits, number);
    return text;
}

void table_begin_row(struct table *table)
{
    if (!table->begun) {
        fprintf(table->out, "| %s |\n|---|", table->columns);
        for (const char *at = table->columns; (at = strchr(at, '|')); at++)
            fputs("---|", table->out);
        fputc('\n', table->out);
    }
    table->begun = true;
    fputc('|', table->out);
}

/* A failure's reason may have any character. */
void table_add_text(const struct table *table, const char *text)
{
    fputc(' ', table->out);
    for (const char *at = text ?: ABSENT; *at; at++) {
        if (*at == '|' || *at == '<')
            fputc('\\', table->out);
        fputc(*at == '\n' ? ' ' : *at, table->out);
    }
    fputs(" |", table->out);
}

void table_add_number(const struct table *table, double number)
{
    table_add_text(table, FIGURE(number, 3));
}

void table_add_ms(const struct table *table, double ns)
{
    table_add_number(table, ns / NS_PER_US / US_PER_MS);
}

void table_add_command(const struct table *table, const json_t *try)
{
    fprintf(table->out, " `%s` |", results_text(try, "command") ?: ABSENT);
}

void table_add_figures(const struct table *table, const json_t *try, const char *const *keys)
{
    for (; *keys; keys++)
        table_add_number(table, try_figure(try, *keys));
}

#include "control/daemon/yaml_syntax.h"

enum {
    QUOTE_BYTES = 48
};

static uint32_t line_at(const struct buffer *yaml, size_t offset)
{
    uint32_t line = 1;
    for (size_t i = 0; i < min_u64(offset, yaml->size); i++)
        line += yaml->data[i] == '\n';
    return line;
}

/* The start of a line. Leaving out NULs keeps UTF-16 legible. */
static void quote_line(const struct buffer *yaml, uint32_t line, char quote[QUOTE_BYTES])
{
    size_t at = 0, size = 0;
    for (; at < yaml->size && line > 1; at++)
        line -= yaml->data[at] == '\n';
    for (; at < yaml->size && yaml->data[at] != '\n' && size + 1 < QUOTE_BYTES; at++)
        if (yaml->data[at] && yaml->data[at] != '\r' && (size || yaml->data[at] != ' '))
            quote[size++] = (char)yaml->data[at];
    quote[size] = '\0';
}

bool yaml_syntax_refuse(const struct document *document, const yaml_parser_t *parser,
                        const struct buffer *yaml, struct throng_error *error)
{
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR)
        return REFUSE_AT(document, line_at(yaml, parser->problem_offset), error,
                         "%s; save the file as UTF-8 text", problem);

    uint32_t line = (uint32_t)parser->problem_mark.line + 1;
    char quote[QUOTE_BYTES];
    quote_line(yaml, line, quote);
    if (*quote == '\t')
        return REFUSE_AT(document, line, error, "a tab, where YAML takes only spaces");
    if (strstr(quote, ": [") && strstr(quote, "]:"))
        return REFUSE_AT(document, line, error, "'%s': put an IPv6 address in quotes", quote);
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        return REFUSE_AT(document, line, error, "not YAML at '%s': %s, %s from line %zu", quote,
                         problem, parser->context, parser->context_mark.line + 1);
    return REFUSE_AT(document, line, error, "not YAML at '%s': %s", quote, problem);
}

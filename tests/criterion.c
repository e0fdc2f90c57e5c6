#include "tests/criterion.h"

#include <stdarg.h>

void report_failed_assertion(const char *file, unsigned line, char *usual, const char *format, ...)
{
    char *own = NULL;
    va_list arguments;
    va_start(arguments, format);
    bool has_own = cr_vasprintf(&own, format, arguments) > 1;
    va_end(arguments);
    criterion_send_assert(&(struct criterion_assert_stats){
        .message = has_own ? own + 1 : usual, .passed = false, .line = line, .file = file});
    cr_asprintf_free(own);
    cr_asprintf_free(usual);
}

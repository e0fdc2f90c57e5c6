#include "control/cli/units.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "control/admin/words.h"

static void write_three_digits(FILE *out, double value)
{
    fprintf(out, fabs(value) >= 100 ? "%.0f" : "%.3g", value);
}

void unit_write_bare(FILE *out, double value)
{
    if (fabs(value) < 1)
        write_three_digits(out, value + 0.0); /* -0 becomes 0 */
    else if (fabs(value) < 1e12)
        fprintf(out, "%.15g", round(value * 1000) / 1000);
    else
        fputs(word_of_real(value, (char[NUMBER_WORD_BYTES]){0}), out);
}

static void write_plain(FILE *out, double value, const char *symbol)
{
    write_three_digits(out, value);
    fputs(symbol, out);
}

static void write_prefixed(FILE *out, double value, const char *symbol)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t power = 0;
    for (; fabs(value) >= 999.5 && power + 1 < COUNT_OF(prefixes); power++)
        value /= 1000;
    write_three_digits(out, value);
    fprintf(out, " %s%s", prefixes[power], symbol);
}

static void write_seconds(FILE *out, double seconds, const char *symbol)
{
    static const struct {
        double seconds;
        const char *symbol;
    } spans[] = {{86400, "d"}, {3600, "h"}, {60, "min"}, {1, "s"}};
    (void)symbol;
    if (seconds < 100) {
        bool brief = seconds != 0 && fabs(seconds) < 0.9995;
        write_plain(out, brief ? seconds * 1000 : seconds, brief ? " ms" : " s");
        return;
    }
    size_t i = 0;
    while (seconds < spans[i].seconds)
        i++;
    double rest = floor(fmod(seconds, spans[i].seconds) / spans[i + 1].seconds);
    fprintf(out, "%.0f %s", floor(seconds / spans[i].seconds), spans[i].symbol);
    if (rest > 0)
        fprintf(out, " %.0f %s", rest, spans[i + 1].symbol);
}

static void write_ms(FILE *out, double ms, const char *symbol)
{
    (ms == 0 ? write_plain : write_seconds)(out, ms / 1000, symbol);
}

static void write_us(FILE *out, double us, const char *symbol)
{
    write_ms(out, us / US_PER_MS, symbol);
}

static void write_percentage(FILE *out, double ratio, const char *symbol)
{
    /* A little loss is not the same as none. */
    if (ratio > 0 && ratio < 0.0005)
        fprintf(out, "<0.1%s", symbol);
    else
        fprintf(out, "%.1f%s", ratio * 100, symbol);
}

static void write_local_time(FILE *out, double unix_s, const char *symbol)
{
    (void)symbol;
    char text[NUMBER_WORD_BYTES];
    struct tm parts;
    if (fabs(unix_s) < EXACT_INTEGERS && localtime_r(&(time_t){(time_t)unix_s}, &parts) &&
        strftime(text, sizeof text, "%F %T %Z", &parts))
        fputs(text, out);
    else
        unit_write_bare(out, unix_s);
}

const struct unit *unit_of(const char *key)
{
    /* The first that matches counts. */
    static const struct unit units[] = {
        {"bytes_per_s", write_prefixed, "B/s"},
        {"bits_per_s", write_prefixed, "bit/s"},
        {"per_s", write_plain, "/s"},
        {"unix_s", write_local_time, ""},
        {"s", write_seconds, " s"},
        {"ms", write_ms, " ms"},
        {"us", write_us, " ms"},
        {"bytes", write_prefixed, "B"},
        {"hz", write_plain, " Hz"},
        {"ratio", write_percentage, "%"},
    };
    size_t size = strlen(key);
    for (const struct unit *unit = units; unit < units + COUNT_OF(units); unit++) {
        size_t ending = strlen(unit->ending);
        if ((size == ending || (size > ending && key[size - ending - 1] == '_')) &&
            strcmp(key + size - ending, unit->ending) == 0)
            return unit;
    }
    return NULL;
}

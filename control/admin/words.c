#include "control/admin/words.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool word_to_bool(const char *word, bool *value, struct throng_error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(word, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return FAIL(error, THRONG_INVALID, "'%.80s' is neither true nor false", word);
}

/* Numbers ------------------------------------------------------------------------------------- */

/* Copies a number without the blanks around it and the underscores between its digits. */
static bool strip(const char *word, size_t size, char number[NUMBER_WORD_BYTES])
{
    for (; size && isblank((unsigned char)*word); size--)
        word++;
    while (size && isblank((unsigned char)word[size - 1]))
        size--;
    if (!size || size >= NUMBER_WORD_BYTES)
        return false;
    for (size_t i = 0; i < size; i++) {
        bool grouping = word[i] == '_' && i > 0 && i + 1 < size &&
                        isxdigit((unsigned char)word[i - 1]) &&
                        isxdigit((unsigned char)word[i + 1]);
        if (!grouping)
            *number++ = word[i];
    }
    *number = '\0';
    return true;
}

static bool parse_real(const char *word, size_t size, double *value)
{
    char number[NUMBER_WORD_BYTES], *end;
    if (!strip(word, size, number))
        return false;
    *value = strtod(number, &end);
    return end != number && !*end && isfinite(*value);
}

static bool parse_integer(const char *word, __int128 *value)
{
    char number[NUMBER_WORD_BYTES], *end;
    if (!strip(word, strlen(word), number))
        return false;
    const char *digits = number + (*number == '-' || *number == '+');
    errno = 0;
    *value = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (isdigit((unsigned char)*digits) && !*end && !errno) {
        *value = *number == '-' ? -*value : *value;
        return true;
    }
    double real;
    if (!parse_real(word, strlen(word), &real) || real != floor(real) ||
        fabs(real) >= EXACT_INTEGERS)
        return false;
    *value = (int64_t)real;
    return true;
}

bool word_to_uint(const char *word, uint64_t *value, struct throng_error *error)
{
    __int128 number;
    if (!parse_integer(word, &number) || number < 0)
        return FAIL(error, THRONG_INVALID, "'%.80s' is not an unsigned 64-bit integer", word);
    *value = (uint64_t)number;
    return true;
}

bool word_to_int(const char *word, int64_t *value, struct throng_error *error)
{
    __int128 number;
    if (!parse_integer(word, &number) || number < INT64_MIN || number > INT64_MAX)
        return FAIL(error, THRONG_INVALID, "'%.80s' is not a signed 64-bit integer", word);
    *value = (int64_t)number;
    return true;
}

bool word_to_real(const char *word, double *value, struct throng_error *error)
{
    if (parse_real(word, strlen(word), value))
        return true;
    const char *rest = word + strspn(word, "0123456789. ");
    bool has_unit =
        isdigit((unsigned char)*word) && (isalpha((unsigned char)*rest) || *rest == '%');
    return FAIL(error, THRONG_INVALID, "'%.80s' is not a number such as 1500 or 0.25%s", word,
                has_unit ? ", with no unit after it" : "");
}

bool word_to_reals(const char *word, double *values, size_t count, struct throng_error *error)
{
    const char *at = word;
    for (size_t i = 0; i < count; i++) {
        size_t size = strcspn(at, ",");
        if (!parse_real(at, size, &values[i]) || (at[size] == ',') != (i + 1 < count))
            return FAIL(error, THRONG_INVALID, "'%.80s' is not %zu numbers between commas", word,
                        count);
        at += size + 1;
    }
    return true;
}

/* Most reals are steps of a decimal precision. This writes one without a search. */
static bool write_short_decimal(double value, char word[NUMBER_WORD_BYTES])
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    double size = fabs(value);
    if (!(size >= 1e-3 && size < 1e9))
        return false;
    for (int places = 0; places < (int)COUNT_OF(scales); places++) {
        double scale = scales[places];
        uint64_t digits = (uint64_t)(size * scale + 0.5);
        if ((double)digits / scale != size)
            continue;
        char text[NUMBER_WORD_BYTES], *end = text + sizeof text, *at = end;
        *--at = '\0';
        for (int written = 0; digits || written <= places; written++, digits /= 10) {
            if (written && written == places)
                *--at = '.';
            *--at = (char)('0' + digits % 10);
        }
        if (value < 0)
            *--at = '-';
        memcpy(word, at, (size_t)(end - at));
        return true;
    }
    return false;
}

const char *word_of_real(double value, char word[NUMBER_WORD_BYTES])
{
    if (write_short_decimal(value, word))
        return word;
    if (value == floor(value) && fabs(value) < EXACT_INTEGERS) {
        snprintf(word, NUMBER_WORD_BYTES, "%.0f", value);
        return word;
    }
    /* Beyond 2^53 an exponent keeps a reader from taking it for an integer that is too long. */
    bool huge = fabs(value) >= EXACT_INTEGERS;
    /* With %g, what has fewer than DBL_DIG digits comes out the same with that many. */
    for (int digits = huge || !isnormal(value) ? 0 : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(word, NUMBER_WORD_BYTES, huge ? "%.*e" : "%.*g", digits, value);
        if (strtod(word, NULL) == value)
            break;
    }
    return word;
}

/* Guessing ------------------------------------------------------------------------------------ */

/* Edits from one word to the other, case aside. Swapping two neighbours is one. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_size = strnlen(a, GUESS_WORD_BYTES - 1), b_size = strnlen(b, GUESS_WORD_BYTES - 1);
    /* Thousands of classes' paths mostly begin and end alike, and frames wait for this. */
    for (; a_size && b_size && *a == *b; a_size--, b_size--)
        a++, b++;
    while (a_size && b_size && a[a_size - 1] == b[b_size - 1])
        a_size--, b_size--;
    uint16_t rows[3][GUESS_WORD_BYTES] = {0};
    for (size_t k = 0; k <= b_size; k++)
        rows[0][k] = (uint16_t)k;
    for (size_t i = 1; i <= a_size; i++) {
        uint16_t *row = rows[i % 3], *last = rows[(i + 2) % 3], *before = rows[(i + 1) % 3];
        row[0] = (uint16_t)i;
        for (size_t k = 1; k <= b_size; k++) {
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[k - 1]);
            uint64_t edits = min_u64(last[k - 1] + differ, min_u64(last[k], row[k - 1]) + 1);
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                edits = min_u64(edits, before[k - 2] + 1);
            row[k] = (uint16_t)edits;
        }
    }
    return rows[a_size % 3][b_size];
}

/* As "Crate" is of "/Game/Crate" and "-c" of "--config", but not "port" of "teleport". */
static bool is_part_of(const char *word, const char *valid)
{
    if (strnlen(word, 3) < 3 && !(word[0] == '-' && word[1] && valid[1] == '-'))
        return false;
    if (word[0] == '-' && !word[2])
        return valid[2] == word[1];
    for (const char *at = valid; (at = strcasestr(at, word)); at++)
        if (at == valid || !islower((unsigned char)*at) || !isalpha((unsigned char)at[-1]))
            return true;
    return false;
}

/* All but the last word is right, as in "rate_kbps" and "--tick-rate". */
static bool has_stem_of(const char *word, const char *valid)
{
    const char *last = strrchr(word, *word == '-' ? '-' : '_');
    return last && last - word >= 3 && strncasecmp(word, valid, (size_t)(last - word) + 1) == 0;
}

/* A part of a word is better than a slip of two keys, and a stem as good as one of three. */
void guess_offer(struct guess *guess, const char *valid)
{
    size_t distance = edit_distance(guess->word, valid);
    bool is_part = is_part_of(guess->word, valid);
    if (is_part || has_stem_of(guess->word, valid))
        distance = min_u64(distance, is_part ? 2 : 3);
    bool wins_tie = is_part && !(*guess->best && is_part_of(guess->word, guess->best));
    if (*guess->best && distance >= guess->distance + wins_tie)
        return;
    snprintf(guess->best, sizeof guess->best, "%s", valid);
    guess->distance = distance;
}

bool guess_is_close(const struct guess *guess)
{
    const char *letters = guess->word + strspn(guess->word, "-");
    return *guess->best && guess->distance <= 1 + strlen(letters) / 3;
}

bool guess_fail(const struct guess *guess, const char *what, struct throng_error *error)
{
    if (!*guess->best)
        return FAIL(error, THRONG_NOT_FOUND, "unknown %s '%.80s'; there are none", what,
                    guess->word);
    if (guess_is_close(guess))
        return FAIL(error, THRONG_NOT_FOUND, "unknown %s '%.80s'; did you mean '%s'?", what,
                    guess->word, guess->best);
    return FAIL(error, THRONG_NOT_FOUND, "unknown %s '%.80s'; the nearest is '%s'", what,
                guess->word, guess->best);
}

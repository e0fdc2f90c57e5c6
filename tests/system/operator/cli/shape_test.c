/* Results as text for people. */
#include <locale.h>

#include "control/cli/cell.h"
#include "control/cli/shape.h"
#include "control/cli/table.h"
#include "protocol/base/common.h"
#include "tests/criterion.h"

static FILE *out;
static char *text;
static size_t size;
static json_t *kept;

static void begin(void)
{
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    setenv("TZ", "UTC", true);
    out = open_memstream(&text, &size);
    kept = json_array();
}

static void end(void)
{
    fclose(out);
    free(text);
    json_decref(kept);
}

TestSuite(shape, .init = begin, .fini = end);

/* With apostrophes for quotes. */
static json_t *parse(const char *source)
{
    char copy[1024];
    snprintf(copy, sizeof copy, "%s", source);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    json_t *json = json_loads(copy, JSON_DECODE_ANY, NULL);
    cr_assert(json, "%s", copy);
    json_array_append_new(kept, json);
    return json;
}

/* What was written since the last call. */
static void expect_text(const char *expected)
{
    fflush(out);
    cr_expect(size == strlen(expected) && memcmp(text, expected, size) == 0,
              "expected\n%s\ngot\n%.*s", expected, (int)size, text);
    rewind(out);
}

Test(shape, the_end_of_a_key_gives_the_unit)
{
    static const char *const cases[][3] = {
        {"sent_bytes", "999", "999 B"},
        {"sent_bytes", "999600", "1 MB"},
        {"bytes", "1234", "1.23 kB"},
        {"rate_bytes_per_s", "100000", "100 kB/s"},
        {"link_bits_per_s", "25e9", "25 Gbit/s"},
        {"updates_per_s", "1234567.8", "1234568/s"},
        {"rtt_ms", "0", "0 ms"},
        {"rtt_ms", "0.1254", "0.125 ms"},
        {"rtt_ms", "999.9", "1 s"},
        {"uptime_s", "3725", "1 h 2 min"},
        {"uptime_s", "86400", "1 d"},
        {"tick_hz", "30.0", "30 Hz"},
        {"load_ratio", "0.4567", "45.7%"},
        {"loss_ratio", "0.00001", "<0.1%"},
        {"expire_unix_s", "86461", "1970-01-02 00:01:01 UTC"},
        {"expire_unix_s", "1e300", "1e+300"},
        {"items", "1234567", "1234567"},
        {"rtt_ms", "null", "-"},
        {"position", "[10.100000381, -0.0, 3]", "10.1,0,3"},
        {"names", "['a', '']", "a, \"\""},
        {"saturated", "true", "yes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cell_write(out, cases[i][0], parse(cases[i][1]));
        expect_text(cases[i][2]);
    }
}

Test(shape, a_table_aligns_by_what_a_terminal_shows_with_numbers_to_the_right)
{
    struct table table = {.out = out};
    table_add(&table, parse("[{'class': '/木箱', 'client_id': '18446744073709551614'},"
                            " {'class': '/Cafe\\u0301', 'client_id': 7, 'rtt_ms': 12.5},"
                            " {'class': '/Barrel', 'client_id': null, 'rtt_ms': 250}]"));
    table_end(&table);
    expect_text("CLASS               CLIENT_ID      RTT\n"
                "/木箱    18446744073709551614        -\n"
                "/Cafe\u0301                       7  12.5 ms\n"
                "/Barrel                     -   250 ms\n");
    cr_expect_eq(cell_fit("a木箱", 4), strlen("a木"));
}

Test(shape, a_rate_beside_its_total_has_a_heading_of_its_own)
{
    struct table table = {.out = out};
    table_add(&table, parse("[{'sent_bytes': 5, 'sent_bytes_per_s': 1, 'lost_per_s': null}]"));
    table_end(&table);
    expect_text("SENT  SENT/S  LOST\n 5 B   1 B/s     -\n");
}

Test(shape, a_long_table_is_written_as_it_comes_under_one_heading)
{
    struct table table = {.out = out, .keys = "b a"};
    json_t *page = parse("[{'a': 1, 'b': 2, 'c': 3}]");
    for (int i = 0; i < TABLE_BATCH_ROWS; i++)
        table_add(&table, page);
    fflush(out);
    cr_expect_eq(size, (1 + TABLE_BATCH_ROWS) * strlen("B  A\n"));
    rewind(out);
    table_add(&table, parse("[{'a': 1, 'b': 2}, {'a': 1, 'b': 222}]"));
    table_end(&table);
    expect_text("  2  1\n222  1\n");
}

Test(shape, nested_parts_follow_the_plain_rows_and_a_games_values_are_exact)
{
    shape_write(out,
                parse("{'link': {'up': true, 'peer': {'vlan': 7}}, 'guid': 2, 'none': [],"
                      " 'pools': [{'name': 'a', 'used_ratio': 1}], 'age_s': 5,"
                      " 'properties': {'fuse_s': 0.123456, 'name': '7', 'gun': {'ammo': 1}}}"),
                NULL);
    expect_text("guid  2\nnone  -\nage   5 s\n"
                "\nlink\n  up  yes\n  peer\n    vlan  7\n"
                "\npools\n  NAME    USED\n  a     100.0%\n"
                "\nproperties\n  fuse_s  0.123456\n  name    \"7\"\n  gun     {\"ammo\":1}\n");
}

Test(shape, a_line_of_a_stream_has_the_time_first)
{
    shape_write_line(out, parse("{'why': 'a b', 'event': 'leave', 'time_unix_s': 0, 'id': 7}"),
                     "event absent");
    expect_text("1970-01-01 00:00:00 UTC leave why=\"a b\" id=7\n");
}

Test(shape, no_key_or_value_can_act_on_a_terminal)
{
    json_t *hostile = parse("{'\\u001b[2J_ms': '\\u009b1m', 'list': ['\\u202e', ['\\u0007']],"
                            " 'rows': [{'\\u001b': {'\\r': '\\u2066'}}], '\\b': {'a': '\\u0085'},"
                            " 'properties': {'\\u200f': '\\u061c'}}");
    shape_write(out, hostile, NULL);
    shape_write_line(out, hostile, "list");
    fflush(out);
    cr_expect(strstr(text, "\"\\u202E\""));
    for (size_t i = 0; i < size; i++)
        cr_assert(text[i] == '\n' || (text[i] >= ' ' && text[i] <= '~'), "%s", text);
}

/* The server SDK reads every key file that the daemon does. */
#include <throng/server.h>

#include "tests/unit/daemon/files.h"

#define HALF "000102030405060708090a0b0c0d0E0F"
#define KEY HALF HALF
#define OTHER "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"

Test(key_file, the_first_key_is_read_however_an_editor_saved_it)
{
    static const char *const texts[] = {
        KEY,
        KEY "\r\n",
        "\xef\xbb\xbf" KEY "\r\n",
        "\n\n" KEY "\n",
        "\t" KEY " \t\n",
        "  " KEY "\n\n" OTHER "\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        uint8_t key[THRONG_KEY_BYTES];
        struct throng_error error;
        cr_assert_eq(throng_key_read(file_of(texts[i]), key, &error), THRONG_OK, "text %zu: %s", i,
                     error.message);
        for (size_t at = 0; at < sizeof key; at++)
            cr_assert_eq(key[at], at % 16);
    }
}

static void expect_refusal(const char *path, enum throng_status status, const char *message)
{
    uint8_t key[THRONG_KEY_BYTES] = {0}, zeros[sizeof key] = {0};
    struct throng_error error = {0};
    cr_expect_eq(throng_key_read(path, key, &error), status, "for '%s'", message);
    cr_expect_eq(throng_key_read(path, key, NULL), status);
    expect_message(&error, message);
    cr_expect_null(strstr(error.message, HALF));
    cr_expect_arr_eq(key, zeros, sizeof key);
}

Test(key_file, a_bad_one_is_refused_with_its_cause_and_no_part_of_a_key)
{
    expect_refusal(file_of(""), THRONG_INVALID, "one or two keys");
    expect_refusal(file_of(KEY "\n" KEY "\n" KEY), THRONG_INVALID, "one or two keys");
    expect_refusal(file_of("\n" HALF "\n"), THRONG_INVALID, "line 2 is not a key");
    expect_refusal(file_of(KEY "\n" KEY "0"), THRONG_INVALID, "line 2 is not a key");
    expect_refusal(file_of_bytes("\xff\xfe"
                                 "0\0",
                                 4),
                   THRONG_INVALID, "UTF-16");
    expect_refusal(file_repeating("", KEY, "\n", 100), THRONG_INVALID, "at most 4096 bytes");
    expect_refusal(KEY, THRONG_IO, "No such file");
    expect_refusal("/", THRONG_IO, "Is a directory");
}

#include "protocol/base/address.h"
#include "protocol/base/error.h"
#include "protocol/base/text.h"
#include "tests/unit/schema/fixture.h"

Test(text, utf8_is_accepted_up_to_each_edge_of_rfc_3629)
{
    const char *good[] = {"",
                          "\x7f",
                          "\xc2\x80",
                          "\xdf\xbf",
                          "\xe0\xa0\x80",
                          "\xed\x9f\xbf",
                          "\xee\x80\x80",
                          "\xef\xbf\xbf",
                          "\xf0\x90\x80\x80",
                          "\xf4\x8f\xbf\xbf"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        cr_assert(text_is_utf8(good[i], strlen(good[i])), "case %zu", i);
}

Test(text, overlong_forms_surrogates_cut_sequences_and_nul_are_not_utf8)
{
    const char *bad[] = {"\x80",
                         "\xc0\x80",
                         "\xc1\xbf",
                         "\xe0\x9f\xbf",
                         "\xed\xa0\x80",
                         "\xed\xbf\xbf",
                         "\xf0\x8f\xbf\xbf",
                         "\xf4\x90\x80\x80",
                         "\xf8\x88\x80\x80\x80",
                         "\xff",
                         "\xc2",
                         "\xe2\x82",
                         "\xe2\x28\xa1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(text_is_utf8(bad[i], strlen(bad[i])), "case %zu", i);
    cr_assert_not(text_is_utf8("a\0b", 3));
    cr_assert_not(text_is_utf8("\xc2\x80", 1));
}

Test(text, control_characters_are_not_printable_and_get_replaced)
{
    char text[] = "é\x1b[0m\n\x7f\xc2\x9b€\xe2\x82";
    cr_assert_not(text_is_printable(text));
    text_make_printable(text);
    cr_assert_str_eq(text, "é?[0m????€??");
    cr_assert(text_is_printable(text));
}

Test(error, a_prefix_keeps_the_status_and_the_message_is_printable)
{
    struct throng_error error;
    error_set(&error, THRONG_LIMIT, "too %s", "long\x1b");
    error_prefix(&error, "line %d", 3);
    cr_assert_eq(error.status, THRONG_LIMIT);
    cr_assert_str_eq(error.message, "line 3: too long?");
}

Test(error, a_message_cut_inside_a_character_is_still_utf8)
{
    struct throng_error error;
    error_set(&error, THRONG_INVALID, "%*s€", (int)sizeof error.message - 2, "");
    cr_assert_eq(strlen(error.message), sizeof error.message - 1);
    cr_assert(text_is_printable(error.message));
}

Test(reason, a_number_from_a_later_version_is_unknown)
{
    cr_assert_str_eq(throng_disconnect_reason_name(THRONG_DISCONNECT_TIMED_OUT), "timed_out");
    cr_assert_str_eq(throng_disconnect_reason_name(200), "unknown");
    cr_assert_str_eq(throng_despawn_reason_name(THRONG_DESPAWN_IRRELEVANT), "irrelevant");
    cr_assert_str_eq(throng_despawn_reason_name(200), "unknown");
}

Test(address, it_round_trips_through_text_and_sockets)
{
    const char *texts[] = {"192.0.2.1:40000", "0.0.0.0:0", "[::]:1", "[2001:db8::1]:65535",
                           "[1111:2222:3333:4444:5555:6666:7777:8888]:65535"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct address address;
        struct sockaddr_storage socket;
        char text[ADDRESS_TEXT_BYTES];
        cr_assert(address_parse(texts[i], &address, NULL));
        cr_assert_str_eq(address_format(&address, text), texts[i]);
        cr_assert_eq(address_is_wildcard(&address), i == 1 || i == 2);
        address_to_socket(&address, &socket);
        struct address back = address_from_socket(&socket);
        cr_assert(address_equal(&address, &back));
    }
}

Test(address, a_bad_one_is_refused_and_quoted)
{
    const char *texts[] = {"",
                           ":",
                           "192.0.2.1",
                           "192.0.2.1:",
                           "192.0.2:1",
                           "192.0.2.256:1",
                           "192.0.2.1:65536",
                           "192.0.2.1:-1",
                           "192.0.2.1: 1",
                           "192.0.2.1:1x",
                           "192.0.2.1:99999999999999999999999",
                           "localhost:1",
                           "::1:1",
                           "[::1]",
                           "[]:1",
                           "[192.0.2.1]:1",
                           "[1111:2222:3333:4444:5555:6666:7777:8888:9999:aaaa:bbbb]:1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct address address = {.port = 7};
        struct throng_error error;
        cr_assert_not(address_parse(texts[i], &address, &error), "%s", texts[i]);
        assert_mentions(error.message, texts[i]);
        cr_assert_eq(address.port, 7);
    }
}

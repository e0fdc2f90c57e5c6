#include "dataplane/net/checksum.h"
#include "protocol/base/random.h"
#include "tests/criterion.h"
#include "tests/unit/port/samples.h"

/* RFC 1071 as it is written: big-endian words, and each carry added back at once. */
static uint16_t textbook_checksum(const uint8_t *data, size_t size)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += i % 2 ? data[i] : data[i] << 8;
        sum = (sum & 0xffff) + (sum >> 16);
    }
    return htobe16((uint16_t)~sum);
}

static void expect_all_agree(const uint8_t *data, size_t size)
{
    uint16_t expected = textbook_checksum(data, size);
    cr_assert_eq(checksum_finish(checksum_sum(data, size)), expected, "%zu bytes", size);
    cr_assert_eq(checksum_finish(checksum_sum_scalar(data, size)), expected, "%zu bytes", size);
}

Test(checksum, gives_the_example_of_rfc_1071)
{
    uint64_t sum = checksum_sum(BYTES("\x00\x01\xf2\x03\xf4\xf5\xf6\xf7"));
    cr_assert_eq(be16toh(checksum_finish(sum)), (uint16_t)~0xddf2);
}

Test(checksum, vector_and_scalar_agree_at_every_size_and_alignment)
{
    static uint8_t data[1500];
    struct random random = random_from_number(1);
    for (size_t size = 0; size <= sizeof data; size++) {
        random_fill(&random, data, sizeof data);
        /* Against either end, where a sanitizer sees a read too far. */
        expect_all_agree(data, size);
        expect_all_agree(data + sizeof data - size, size);
    }
}

Test(checksum, loses_no_carry_in_the_longest_packet)
{
    static uint8_t data[65536];
    expect_all_agree(data, sizeof data);
    memset(data, 0xff, sizeof data);
    expect_all_agree(data, sizeof data);
    expect_all_agree(data, sizeof data - 1);
}

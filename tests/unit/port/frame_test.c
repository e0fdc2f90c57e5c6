#include <criterion/criterion.h>

#include "dataplane/net/arp.h"
#include "dataplane/net/frame.h"
#include "protocol/base/random.h"
#include "tests/unit/port/samples.h"

static uint8_t frame[LONGEST_FRAME_BYTES];
static struct station station;
static struct own_frame reply;

static void set_up(void)
{
    struct station_config config = appliance_config();
    station_init(&station, &config, APPLIANCE.mac);
}

TestSuite(frame, .init = set_up);
TestSuite(arp, .init = set_up);

static size_t load(const uint8_t *sample, size_t size)
{
    memcpy(frame, sample, size);
    return size;
}

/* What the appliance makes of the frame, from a copy that a sanitizer guards closely. */
static enum counter judge(size_t size)
{
    uint8_t *copy = malloc(max_u64(size, 1));
    memcpy(copy, frame, size);
    struct inbound packet = {.data = copy, .size = size};
    static uint64_t now_us;
    enum counter outcome = station_input(&station, &packet, now_us += US_PER_S, &reply);
    bool inside = packet.data >= copy && packet.data + packet.size <= copy + size;
    free(copy);
    cr_assert(inside);
    return outcome;
}

static void expect_hello(size_t size, const struct identity *self)
{
    struct inbound packet = {.data = frame, .size = size};
    cr_assert_eq(frame_input(&packet, self), NET_PASS);
    cr_assert_eq(packet.size, 5);
    cr_assert_arr_eq(packet.data, "hello", 5);
    cr_assert(peer_equal(&packet.from, &PLAYER));
    cr_assert(peer_equal(&packet.to, &APPLIANCE));
}

static void mend_ip_checksum(void)
{
    struct ipv4_header *header = &((struct frame_headers *)frame)->ipv4;
    header->checksum = 0;
    header->checksum = checksum_finish(checksum_sum((const uint8_t *)header, sizeof *header));
}

Test(frame, is_built_byte_for_byte)
{
    memcpy(frame + FRAME_HEADER_BYTES, BYTES("hello"));
    cr_assert_eq(frame_output(frame, &APPLIANCE, &PLAYER, 5), sizeof HELLO_OUT - 1);
    cr_assert_eq(memcmp(frame, BYTES(HELLO_OUT)), 0);
}

Test(frame, gives_its_datagram_and_both_ends)
{
    expect_hello(load(BYTES(HELLO_IN)), &station.self);
    expect_hello(load(BYTES(HELLO_IN)), NULL);
}

Test(frame, may_have_padding_or_options_or_no_udp_checksum)
{
    expect_hello(load(BYTES(HELLO_IN "some padding!")), &station.self);
    expect_hello(load(BYTES(HELLO_IN_WITH_OPTIONS)), &station.self);
    size_t size = load(BYTES(HELLO_IN));
    ((struct frame_headers *)frame)->udp.checksum = 0;
    expect_hello(size, &station.self);
}

Test(frame, whose_udp_checksum_comes_to_zero_carries_ffff)
{
    const struct udp_header *udp = &((struct frame_headers *)frame)->udp;
    frame_output(frame, &PLAYER, &APPLIANCE, 2);
    put_u16(frame + FRAME_HEADER_BYTES, udp->checksum);
    size_t size = frame_output(frame, &PLAYER, &APPLIANCE, 2);
    cr_assert_eq(udp->checksum, 0xffff);
    cr_assert_eq(judge(size), NET_PASS);
}

Test(frame, passes_at_every_size_up_to_the_limit)
{
    struct random random = random_from_number(2);
    for (size_t size = 0; size <= sizeof frame - FRAME_HEADER_BYTES; size++) {
        random_fill(&random, frame, sizeof frame);
        cr_assert_eq(judge(frame_output(frame, &PLAYER, &APPLIANCE, size)),
                     size <= MAX_DATAGRAM_BYTES ? NET_PASS : COUNTER_DROP_OVERSIZE);
    }
}

struct fault {
    const char *what;
    size_t offset;
    const uint8_t *bytes;
    size_t size;
    enum counter drop;
};

static const struct fault DATAGRAM_FAULTS[] = {
    {"to another MAC", 5, BYTES("\x09"), COUNTER_DROP_OTHER_MAC},
    {"broadcast", 0, BYTES("\xff\xff\xff\xff\xff\xff"), COUNTER_DROP_OTHER_MAC},
    {"from a group MAC", 6, BYTES("\x01"), COUNTER_DROP_BAD_SOURCE},
    {"LLDP", 12, BYTES("\x88\xcc"), COUNTER_DROP_ETHERTYPE},
    {"a VLAN tag", 12, BYTES("\x81\x00"), COUNTER_DROP_VLAN},
    {"version 5", 14, BYTES("\x55"), COUNTER_DROP_BAD_HEADER},
    {"a header of four words", 14, BYTES("\x44"), COUNTER_DROP_BAD_HEADER},
    {"a header longer than its packet", 14, BYTES("\x4f"), COUNTER_DROP_BAD_HEADER},
    {"an IP length past the frame", 16, BYTES("\x00\x22"), COUNTER_DROP_TRUNCATED},
    {"no room for UDP", 16, BYTES("\x00\x1b"), COUNTER_DROP_TRUNCATED},
    {"a first fragment", 20, BYTES("\x20\x00"), COUNTER_DROP_FRAGMENT},
    {"a last fragment", 20, BYTES("\x00\x01"), COUNTER_DROP_FRAGMENT},
    {"TCP", 23, BYTES("\x06"), COUNTER_DROP_NOT_UDP},
    {"a wrong IP checksum", 24, BYTES("\x79\x4b"), COUNTER_DROP_IP_CHECKSUM},
    {"from no address", 26, BYTES("\0\0\0\0"), COUNTER_DROP_BAD_SOURCE},
    {"from loopback", 26, BYTES("\x7f"), COUNTER_DROP_BAD_SOURCE},
    {"from multicast", 26, BYTES("\xe0"), COUNTER_DROP_BAD_SOURCE},
    {"from broadcast", 26, BYTES("\xff\xff\xff\xff"), COUNTER_DROP_BAD_SOURCE},
    {"from ourselves", 26, BYTES(APPLIANCE_IP), COUNTER_DROP_BAD_SOURCE},
    {"to another IP", 33, BYTES("\x02"), COUNTER_DROP_OTHER_IP},
    {"from port 0", 34, BYTES("\0\0"), COUNTER_DROP_BAD_SOURCE},
    {"to another port", 37, BYTES("\x41"), COUNTER_DROP_OTHER_PORT},
    {"a UDP length below its header", 38, BYTES("\x00\x07"), COUNTER_DROP_BAD_HEADER},
    {"a UDP length past the packet", 38, BYTES("\x00\x0e"), COUNTER_DROP_TRUNCATED},
    {"a changed last byte", 46, BYTES("O"), COUNTER_DROP_UDP_CHECKSUM},
};

static const struct fault ARP_FAULTS[] = {
    {"to another MAC", 0, BYTES(PLAYER_MAC), COUNTER_DROP_OTHER_MAC},
    {"other hardware", 15, BYTES("\x06"), COUNTER_DROP_OTHER_ARP},
    {"longer addresses", 19, BYTES("\x10"), COUNTER_DROP_OTHER_ARP},
    {"a reply", 21, BYTES("\x02"), COUNTER_DROP_OTHER_ARP},
    {"an unknown operation", 21, BYTES("\x09"), COUNTER_DROP_OTHER_ARP},
    {"from a group MAC", 22, BYTES("\x01"), COUNTER_DROP_BAD_SOURCE},
    {"for another IP", 41, BYTES("\x02"), COUNTER_DROP_OTHER_ARP},
    {"to our own MAC", 0, BYTES(APPLIANCE_MAC), COUNTER_ARP_HANDLED},
    {"a probe", 28, BYTES("\0\0\0\0"), COUNTER_ARP_HANDLED},
    {"from our address", 28, BYTES(APPLIANCE_IP), COUNTER_DROP_ADDRESS_CONFLICT},
    {"our own, come back", 22, BYTES(APPLIANCE_MAC APPLIANCE_IP), COUNTER_DROP_OTHER_ARP},
};

Test(frame, with_a_fault_is_dropped_under_its_name)
{
    for (size_t i = 0; i < COUNT_OF(DATAGRAM_FAULTS); i++) {
        const struct fault *fault = &DATAGRAM_FAULTS[i];
        size_t size = load(BYTES(HELLO_IN));
        memcpy(frame + fault->offset, fault->bytes, fault->size);
        if (fault->drop != COUNTER_DROP_IP_CHECKSUM)
            mend_ip_checksum();
        cr_expect_eq(judge(size), fault->drop, "%s", fault->what);
    }
}

Test(frame, cut_anywhere_is_truncated)
{
    for (size_t size = load(BYTES(HELLO_IN_WITH_OPTIONS)); size--;)
        cr_assert_eq(judge(size), COUNTER_DROP_TRUNCATED, "%zu bytes", size);
    for (size_t size = load(BYTES(WHO_HAS_APPLIANCE)); size--;)
        cr_assert_eq(judge(size), COUNTER_DROP_TRUNCATED, "%zu bytes", size);
}

Test(frame, of_garbage_passes_or_has_a_named_drop)
{
    struct random random = random_from_number(3);
    uint64_t seen = 0;
    for (int round = 0; round < 50000; round++) {
        uint8_t dice[6];
        random_fill(&random, dice, sizeof dice);
        size_t size = round % 4 ? load(BYTES(HELLO_IN)) : load(BYTES(WHO_HAS_APPLIANCE));
        frame[dice[0] % size] = dice[1];
        frame[dice[2] % size] = dice[3];
        if (dice[4] % 2 && round % 4)
            mend_ip_checksum();
        enum counter outcome = judge(size - 4 + dice[5] % 32);
        if (outcome != NET_PASS && outcome != COUNTER_ARP_HANDLED) {
            cr_assert_eq(strncmp(counter_name(outcome), "drop_", 5), 0);
            seen |= bit_at(outcome);
        }
    }
    cr_assert_geq(count_bits(seen), 12, "the garbage must reach every step");
}

Test(arp, request_and_reply_are_built_byte_for_byte)
{
    struct peer sought = {.address = APPLIANCE.address};
    arp_output(&reply, &(struct arp){ARP_REQUEST, PLAYER, sought});
    cr_assert_eq(memcmp(reply.data, BYTES(WHO_HAS_APPLIANCE)), 0);

    memset(&reply, 0xaa, sizeof reply);
    cr_assert_eq(judge(load(BYTES(WHO_HAS_APPLIANCE))), COUNTER_ARP_HANDLED);
    cr_assert_eq(reply.size, sizeof APPLIANCE_IS_AT - 1);
    cr_assert_eq(memcmp(reply.data, BYTES(APPLIANCE_IS_AT)), 0);
}

Test(arp, only_a_request_for_our_address_is_answered)
{
    for (size_t i = 0; i < COUNT_OF(ARP_FAULTS); i++) {
        const struct fault *fault = &ARP_FAULTS[i];
        size_t size = load(BYTES(WHO_HAS_APPLIANCE));
        memcpy(frame + fault->offset, fault->bytes, fault->size);
        cr_expect_eq(judge(size), fault->drop, "%s", fault->what);
    }
}

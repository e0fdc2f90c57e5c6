/* From a frame to its datagram and back, in both families. */
#include "protocol/base/random.h"
#include "tests/unit/port/station_rig.h"

enum {
    IPV6_END = 54
};

static uint8_t *const frame = rig.frame.data;

static void expect_hello(const struct peer *from, const struct peer *to)
{
    cr_assert_eq(judge(), NET_PASS);
    cr_assert_eq(rig.packet.size, 5);
    cr_assert_arr_eq(rig.packet.data, "hello", 5);
    cr_assert(peer_equal(&rig.packet.from, from) && peer_equal(&rig.packet.to, to));
}

static void insert(size_t at, const uint8_t *bytes, size_t size)
{
    memmove(frame + at + size, frame + at, rig.frame.size - at);
    memcpy(frame + at, bytes, size);
    rig.frame.size += size;
}

static enum counter hear_with_extensions(uint8_t first, const uint8_t *headers, size_t size)
{
    load(BYTES(HELLO6_IN));
    insert(IPV6_END, headers, size);
    frame[19] += size;
    frame[20] = first;
    return judge();
}

static enum counter hear_with_tags(uint16_t stripped, const uint8_t *tags, size_t size)
{
    load(BYTES(HELLO_IN));
    insert(12, tags, size);
    struct inbound packet = {.data = frame, .size = rig.frame.size, .stripped_tag = stripped};
    return frame_input(&packet, &rig.station.self);
}

TestSuite(frame, .init = start_plain_station);

Test(frame, is_built_byte_for_byte)
{
    memcpy(frame + FRAME_HEADER_BYTES, BYTES("hello"));
    rig.frame.size = frame_output(frame, &APPLIANCE, &PLAYER, 5);
    cr_assert(frame_is(&rig.frame, BYTES(HELLO_OUT)));
    memcpy(frame + wire_bytes(&PLAYER6.address, 0), BYTES("hello"));
    rig.frame.size = frame_output(frame, &APPLIANCE6, &PLAYER6, 5);
    cr_assert(frame_is(&rig.frame, BYTES(HELLO6_OUT)));
}

Test(frame, gives_its_datagram_and_both_ends)
{
    load(BYTES(HELLO_IN));
    expect_hello(&PLAYER, &APPLIANCE);
    load(BYTES(HELLO6_IN));
    expect_hello(&PLAYER6, &APPLIANCE6);
}

Test(frame, for_anyone_passes_where_there_is_no_self)
{
    cr_assert_eq(hear(BYTES(HELLO6_OUT)), COUNTER_DROP_OTHER_MAC);
    cr_assert_eq(frame_input(&(struct inbound){frame, .size = rig.frame.size}, NULL), NET_PASS);
}

Test(frame, may_have_padding_or_options_or_no_udp_checksum)
{
    load(BYTES(HELLO_IN "some padding!"));
    expect_hello(&PLAYER, &APPLIANCE);
    load(BYTES(HELLO6_IN "some padding!"));
    expect_hello(&PLAYER6, &APPLIANCE6);
    load(BYTES(HELLO_IN_WITH_OPTIONS));
    expect_hello(&PLAYER, &APPLIANCE);
    load(BYTES(HELLO_IN));
    ((struct frame_headers *)frame)->udp.checksum = 0;
    expect_hello(&PLAYER, &APPLIANCE);
}

Test(frame, whose_udp_checksum_comes_to_zero_carries_ffff)
{
    const struct udp_header *udp = &((struct frame_headers *)frame)->udp;
    frame_output(frame, &PLAYER, &APPLIANCE, 2);
    put_u16(frame + FRAME_HEADER_BYTES, udp->checksum);
    rig.frame.size = frame_output(frame, &PLAYER, &APPLIANCE, 2);
    cr_assert_eq(udp->checksum, 0xffff);
    cr_assert_eq(judge(), NET_PASS);
}

Test(frame, passes_at_every_size_up_to_the_limit)
{
    struct random random = random_from_number(2);
    for (size_t size = 0; wire_bytes(&PLAYER6.address, size) <= LONGEST_FRAME_BYTES; size++) {
        enum counter outcome = size <= MAX_DATAGRAM_BYTES ? NET_PASS : COUNTER_DROP_OVERSIZE;
        random_fill(&random, frame, LONGEST_FRAME_BYTES);
        rig.frame.size = frame_output(frame, &PLAYER, &APPLIANCE, size);
        cr_assert_eq(judge(), outcome);
        rig.frame.size = frame_output(frame, &PLAYER6, &APPLIANCE6, size);
        cr_assert_eq(judge(), outcome);
    }
}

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

static const struct fault DATAGRAM6_FAULTS[] = {
    {"to a group that we are not in", 0, BYTES("\x33\x33\0\0\0\x02"), COUNTER_DROP_OTHER_MAC},
    {"to our group's MAC", 0, BYTES("\x33\x33\0\0\0\x01"), COUNTER_DROP_OTHER_MAC},
    {"version 4", 14, BYTES("\x40"), COUNTER_DROP_BAD_HEADER},
    {"a class and a flow label", 14, BYTES("\x6b\x81\x23\x45"), NET_PASS},
    {"a length past the frame", 19, BYTES("\x0e"), COUNTER_DROP_TRUNCATED},
    {"a jumbogram's length", 19, BYTES("\0"), COUNTER_DROP_TRUNCATED},
    {"TCP", 20, BYTES("\x06"), COUNTER_DROP_NOT_UDP},
    {"IPv4's ICMP", 20, BYTES("\x01"), COUNTER_DROP_NOT_UDP},
    {"a fragment", 20, BYTES("\x2c"), COUNTER_DROP_FRAGMENT},
    {"from no address", 22, BYTES(NO_IP6), COUNTER_DROP_BAD_SOURCE},
    {"from a mapped address", 22, BYTES(SIX_ZEROS "\0\0\0\0\xff\xff"), COUNTER_DROP_BAD_SOURCE},
    {"from multicast", 22, BYTES(ALL_NODES), COUNTER_DROP_BAD_SOURCE},
    {"from ourselves", 22, BYTES(APPLIANCE_IP6), COUNTER_DROP_BAD_SOURCE},
    {"to another IP", 53, BYTES("\x02"), COUNTER_DROP_OTHER_IP},
    {"to all nodes", 38, BYTES(ALL_NODES), COUNTER_DROP_OTHER_IP},
    {"to our link-local address", 38, BYTES(LINK_LOCAL), COUNTER_DROP_OTHER_IP},
    {"to another port", 57, BYTES("\x41"), COUNTER_DROP_OTHER_PORT},
    {"no checksum", 60, BYTES("\0\0"), COUNTER_DROP_UDP_CHECKSUM},
    {"a changed last byte", 66, BYTES("O"), COUNTER_DROP_UDP_CHECKSUM},
};

Test(frame, with_a_fault_is_dropped_under_its_name)
{
    expect_faults(BYTES(HELLO_IN), DATAGRAM_FAULTS, COUNT_OF(DATAGRAM_FAULTS));
    expect_faults(BYTES(HELLO6_IN), DATAGRAM6_FAULTS, COUNT_OF(DATAGRAM6_FAULTS));
}

Test(frame, of_a_family_that_we_lack_is_not_ours_even_if_sent_to_no_address)
{
    start_station((struct station_config){.addresses = {APPLIANCE.address}});
    cr_assert_eq(hear(BYTES(HELLO6_IN)), COUNTER_DROP_OTHER_IP);
    cr_assert_eq(hear(BYTES(SOLICITATION)), COUNTER_DROP_OTHER_MAC);
    expect_faults(BYTES(PING6), &(struct fault){"::", 38, BYTES(NO_IP6), COUNTER_DROP_OTHER_IP}, 1);

    start_station((struct station_config){.addresses = {APPLIANCE6.address}});
    cr_assert_eq(hear(BYTES(WHO_HAS_APPLIANCE)), COUNTER_DROP_OTHER_ARP);
    expect_faults(BYTES(PING), &(struct fault){"0", 30, BYTES("\0\0\0\0"), COUNTER_DROP_OTHER_IP},
                  1);
}

Test(frame, has_its_extension_headers_skipped_if_they_allow_it)
{
#define PADDED(next) next "\0\x01\x03\0\0\0\0"
    static const struct fault cases[] = {
        /* The offset is the first header's type. */
        {"three kinds", 0, BYTES(PADDED("\x2b") "\x3c\0\x04\0\0\0\0\0" PADDED("\x11")), NET_PASS},
        {"an option to skip", 60, BYTES("\x11\0\x1e\x04\xff\xff\xff\xff"), NET_PASS},
        {"an option to know", 60, BYTES("\x11\0\x5e\x04\0\0\0\0"), COUNTER_DROP_EXTENSION},
        {"an option too long", 60, BYTES("\x11\0\x01\x05\0\0\0\0"), COUNTER_DROP_EXTENSION},
        {"an option cut short", 60, BYTES("\x11\0\0\0\0\0\0\x01"), COUNTER_DROP_EXTENSION},
        {"hop-by-hop second", 60, BYTES(PADDED("\0") PADDED("\x11")), COUNTER_DROP_EXTENSION},
        {"segments left", 43, BYTES("\x11\0\0\x01\0\0\0\0"), COUNTER_DROP_EXTENSION},
        {"past the packet", 60, BYTES("\x11\x02\0\0\0\0\0\0"), COUNTER_DROP_TRUNCATED},
        {"then a fragment", 0, BYTES(PADDED("\x2c") "\x11\0\0\x01\0\0\0\x01"),
         COUNTER_DROP_FRAGMENT},
    };
    for (const struct fault *one = cases; one < cases + COUNT_OF(cases); one++)
        cr_expect_eq(hear_with_extensions(one->offset, one->bytes, one->size), one->outcome, "%s",
                     one->what);
    cr_assert_eq(hear_with_extensions(60, (uint8_t[128]){IPPROTO_UDP, 15}, 128), NET_PASS);
    cr_assert_eq(hear_with_extensions(60, (uint8_t[136]){IPPROTO_UDP, 16}, 136),
                 COUNTER_DROP_EXTENSION);
}

Test(frame, must_be_of_our_vlan_whether_its_tag_is_inline_or_stripped)
{
    cr_assert_eq(hear_with_tags(0, BYTES("\x81\0\xa0\0")), NET_PASS, "only a priority");
    cr_assert_eq(hear_with_tags(0xa000, BYTES("")), NET_PASS);
    cr_assert_eq(hear_with_tags(0x123, BYTES("")), COUNTER_DROP_VLAN);

    start_station((struct station_config){.addresses = {APPLIANCE.address}, .vlan = 0x123});
    cr_assert_eq(hear_with_tags(0, BYTES("\x81\0\xa1\x23")), NET_PASS);
    cr_assert_eq(hear_with_tags(0xa123, BYTES("")), NET_PASS);
    cr_assert_eq(hear_with_tags(0, BYTES("")), COUNTER_DROP_VLAN);
    cr_assert_eq(hear_with_tags(0, BYTES("\x81\0\x01\x24")), COUNTER_DROP_VLAN);
    cr_assert_eq(hear_with_tags(7, BYTES("\x81\0\x01\x23")), COUNTER_DROP_VLAN, "within another");
    cr_assert_eq(hear_with_tags(0, BYTES("\x81\0\x01\x23\x81\0\x01\x23")), COUNTER_DROP_ETHERTYPE);
}

static void expect_truncated_when_cut(const uint8_t *sample, size_t size)
{
    while (size--)
        cr_assert_eq(hear(sample, size), COUNTER_DROP_TRUNCATED, "%zu bytes", size);
}

Test(frame, cut_anywhere_is_truncated)
{
    expect_truncated_when_cut(BYTES(HELLO_IN_WITH_OPTIONS));
    expect_truncated_when_cut(BYTES(HELLO6_IN));
    expect_truncated_when_cut(BYTES(WHO_HAS_APPLIANCE));
    expect_truncated_when_cut(BYTES(APPLIANCE_MAC PLAYER_MAC "\x81\0\0\0\x08\0"));
}

Test(frame, of_garbage_passes_or_has_a_named_outcome)
{
    static const struct {
        const uint8_t *data;
        size_t size;
    } samples[] = {{BYTES(HELLO_IN)}, {BYTES(HELLO6_IN)},   {BYTES(WHO_HAS_APPLIANCE)},
                   {BYTES(PING)},     {BYTES(WHO_LISTENS)}, {BYTES(SOLICITATION)}};
    struct random random = random_from_number(3);
    uint64_t seen = 0;
    for (size_t round = 0; round < 50000; round++, rig.now_us += US_PER_MS) {
        uint8_t dice[6];
        random_fill(&random, dice, sizeof dice);
        load(samples[round % COUNT_OF(samples)].data, samples[round % COUNT_OF(samples)].size);
        frame[dice[0] % rig.frame.size] = dice[1];
        if (dice[4] % 2 && dice[0] % rig.frame.size > 20)
            mend_checksums();
        else
            frame[dice[2] % rig.frame.size] = dice[3];
        rig.frame.size += dice[5] % 32 - 4;
        enum counter outcome = judge();
        if (outcome != NET_PASS)
            seen |= bit_at(outcome);
    }
    cr_assert_geq(count_bits(seen), 20, "the garbage must reach every step");
}

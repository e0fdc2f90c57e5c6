/* What the station answers: ARP, NDP, MLD and ping. */
#include "dataplane/net/arp.h"
#include "tests/unit/port/station_rig.h"

#define EXPECT_ANSWER(question, outcome, answer)  \
    cr_assert_eq(hear(BYTES(question)), outcome); \
    cr_assert(frame_is(&rig.reply, BYTES(answer)))

TestSuite(answer, .init = start_plain_station);

Test(answer, to_arp_is_built_byte_for_byte_as_is_the_request)
{
    arp_output(&rig.frame, &(struct arp){ARP_REQUEST, PLAYER, {.address = APPLIANCE.address}});
    cr_assert_eq(memcmp(rig.frame.data, BYTES(WHO_HAS_APPLIANCE)), 0);
    EXPECT_ANSWER(WHO_HAS_APPLIANCE, COUNTER_ARP_HANDLED, APPLIANCE_IS_AT);
}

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

Test(answer, to_arp_is_only_for_a_request_for_our_address)
{
    expect_faults(BYTES(WHO_HAS_APPLIANCE), ARP_FAULTS, COUNT_OF(ARP_FAULTS));
}

Test(answer, to_a_solicitation_goes_to_the_asker_and_to_a_probe_to_all)
{
    EXPECT_ANSWER(SOLICITATION, COUNTER_NDP_HANDLED, ADVERTISEMENT);
    EXPECT_ANSWER(PROBE6, COUNTER_NDP_HANDLED, ANNOUNCEMENT6);
}

static const struct fault SOLICITATION_FAULTS[] = {
    {"forwarded", 21, BYTES("\xfe"), COUNTER_DROP_BAD_NDP},
    {"a probe with a MAC", 22, BYTES(NO_IP6), COUNTER_DROP_BAD_NDP},
    {"to another group", 53, BYTES("\x0d"), COUNTER_DROP_OTHER_IP},
    {"a router's advertisement", 54, BYTES("\x86"), COUNTER_DROP_OTHER_ICMP},
    {"a code", 55, BYTES("\x01"), COUNTER_DROP_BAD_NDP},
    {"a wrong checksum", 56, BYTES("\0\0"), COUNTER_DROP_ICMP_CHECKSUM},
    {"for a group", 62, BYTES(ALL_NODES), COUNTER_DROP_BAD_NDP},
    {"for another in our group", 62, BYTES("\x30"), COUNTER_DROP_OTHER_NDP},
    {"for our link-local address", 62, BYTES(LINK_LOCAL), COUNTER_NDP_HANDLED},
    {"an unknown option", 78, BYTES("\x0e"), COUNTER_NDP_HANDLED},
    {"an empty option", 78, BYTES("\x0e\0"), COUNTER_DROP_BAD_NDP},
    {"an option past the end", 78, BYTES("\x0e\x02"), COUNTER_DROP_BAD_NDP},
    {"a group's MAC", 80, BYTES("\x01"), COUNTER_DROP_BAD_NDP},
};

static const struct fault ADVERTISEMENT_FAULTS[] = {
    {"our own, come back", 0, BYTES(""), COUNTER_DROP_OTHER_NDP},
    {"a claim to our address", 80, BYTES(PLAYER_MAC), COUNTER_DROP_ADDRESS_CONFLICT},
    {"solicited, but to all", 58, BYTES("\x60"), COUNTER_DROP_BAD_NDP},
    {"from no address", 22, BYTES(NO_IP6), COUNTER_DROP_BAD_NDP},
};

Test(answer, to_ndp_is_only_for_a_valid_solicitation_from_the_link)
{
    expect_faults(BYTES(SOLICITATION), SOLICITATION_FAULTS, COUNT_OF(SOLICITATION_FAULTS));
    expect_faults(BYTES(ANNOUNCEMENT6), ADVERTISEMENT_FAULTS, COUNT_OF(ADVERTISEMENT_FAULTS));
    struct fault to_all = {"a probe to all", 38, BYTES(ALL_NODES), COUNTER_DROP_BAD_NDP};
    expect_faults(BYTES(PROBE6), &to_all, 1);
}

Test(answer, to_a_query_for_listeners_has_its_version)
{
    EXPECT_ANSWER(WHO_LISTENS, COUNTER_NDP_HANDLED, LISTENING);
    EXPECT_ANSWER(WHO_LISTENS_V1, COUNTER_NDP_HANDLED, LISTENING_V1);
    static const struct fault faults[] = {
        {"more hops", 21, BYTES("\x02"), COUNTER_DROP_BAD_NDP},
        {"from afar", 22, BYTES(PLAYER_IP6), COUNTER_DROP_BAD_NDP},
        {"about our group", 70, BYTES(SOLICITED_NODE), COUNTER_NDP_HANDLED},
        {"about another", 70, BYTES("\xff\x05"), COUNTER_DROP_OTHER_NDP},
    };
    expect_faults(BYTES(WHO_LISTENS), faults, COUNT_OF(faults));
}

Test(answer, to_a_ping_is_its_echo)
{
    EXPECT_ANSWER(PING, COUNTER_PING_HANDLED, PONG);
    EXPECT_ANSWER(PING6, COUNTER_PING_HANDLED, PONG6);
    static const struct fault faults[] = {
        {"a reply", 34, BYTES("\0"), COUNTER_DROP_OTHER_ICMP},
        {"IPv6's solicitation", 34, BYTES("\x87"), COUNTER_DROP_OTHER_ICMP},
        {"a changed last byte", 46, BYTES("?"), COUNTER_DROP_ICMP_CHECKSUM},
        {"no room for its header", 17, BYTES("\x1b"), COUNTER_DROP_TRUNCATED},
    };
    static const struct fault faults6[] = {
        {"from no address", 22, BYTES(NO_IP6), COUNTER_DROP_BAD_SOURCE},
        {"to all nodes", 38, BYTES(ALL_NODES), COUNTER_DROP_OTHER_ICMP},
        {"to our link-local address", 38, BYTES(LINK_LOCAL), COUNTER_PING_HANDLED},
    };
    expect_faults(BYTES(PING), faults, COUNT_OF(faults));
    expect_faults(BYTES(PING6), faults6, COUNT_OF(faults6));
}

Test(answer, to_a_ping_fills_a_frame_at_most)
{
    static uint8_t jumbo[2000];
    for (size_t size = LONGEST_FRAME_BYTES; size <= LONGEST_FRAME_BYTES + 1; size++) {
        uint8_t *icmp = frame_begin(jumbo, &PLAYER, &APPLIANCE, IPPROTO_ICMP, size - 34);
        memcpy(icmp, BYTES("\x08\0\xf7\xff"));
        struct inbound packet = {.data = jumbo, .size = size};
        station_input(&rig.station, &packet, rig.now_us, &rig.reply);
        cr_assert_eq(rig.reply.size, size == LONGEST_FRAME_BYTES ? size : 0);
    }
}

/* Of 10,000 in one second. */
static unsigned answers_to_a_flood(const uint8_t *sample, size_t size)
{
    unsigned answers = 0;
    for (int i = 0; i < 10000; i++) {
        rig.now_us += 100;
        enum counter outcome = hear(sample, size);
        cr_assert_eq(outcome == COUNTER_DROP_OVER_RATE, !rig.reply.size);
        answers += rig.reply.size != 0;
    }
    return answers;
}

Test(answer, to_a_flood_keeps_to_its_rate_and_a_tenth_of_a_second_more)
{
    cr_assert_eq(answers_to_a_flood(BYTES(PING)), 110);
    cr_assert_eq(answers_to_a_flood(BYTES(PING6)), 100, "the families share it");
    cr_assert_eq(answers_to_a_flood(BYTES(WHO_HAS_APPLIANCE)), STATION_ANSWERS_PER_S * 11 / 10);
    cr_assert_eq(answers_to_a_flood(BYTES(SOLICITATION)), STATION_ANSWERS_PER_S);
    cr_assert_eq(answers_to_a_flood(BYTES(WHO_LISTENS)), STATION_ANSWERS_PER_S);

    start_station((struct station_config){.addresses = {APPLIANCE.address}, .pings_per_s = 0});
    cr_assert_eq(answers_to_a_flood(BYTES(PING)), 0);
}

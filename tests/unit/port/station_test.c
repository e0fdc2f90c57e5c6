/* What the station says of its own accord, and where it sends. */
#include "tests/unit/port/station_rig.h"

enum {
    REFRESH_US = 30 * US_PER_S
};

static struct station_config routed_config(void)
{
    struct station_config config = appliance_config();
    config.gateways[0] = (struct address){GATEWAY_IP6, 0, ADDRESS_IPV6};
    config.gateways[1] = (struct address){GATEWAY_IP, 0, ADDRESS_IPV4};
    return config;
}

static void start_routed(void)
{
    start_station(routed_config());
}

static void hear_both_gateways(void)
{
    cr_assert_eq(hear(BYTES(GATEWAY_IS_AT)), COUNTER_ARP_HANDLED);
    cr_assert_eq(hear(BYTES(GATEWAY6_IS_AT)), COUNTER_NDP_HANDLED);
}

/* The last byte of the MAC that a frame goes to, for a peer who was heard at PLAYER_MAC. */
static uint8_t next_hop(const char *address)
{
    struct peer to = PLAYER;
    cr_assert(address_parse(address, &to.address, NULL));
    frame_output(rig.frame.data, station_source(&rig.station, &to), &to, 0);
    station_route(&rig.station, &to, rig.frame.data);
    return rig.frame.data[5];
}

#define DIRECT 0x07
#define ROUTED 0xfe
#define FAR "198.51.100.7:1"
#define FAR6 "[2001:db8:7::7]:1"

TestSuite(station, .init = start_routed);

Test(station, announces_itself_three_times_whenever_the_link_comes_up)
{
    start_plain_station();
    for (int round = 0; round < 2; round++) {
        cr_assert_eq(speak(REFRESH_US), 0);
        station_link_up(&rig.station);
        for (int i = 0; i < 3; i++) {
            cr_assert_eq(speak(1), 3);
            cr_assert(frame_is(&rig.spoken[0], BYTES(ANNOUNCEMENT)));
            cr_assert(frame_is(&rig.spoken[1], BYTES(JOINED)));
            cr_assert(frame_is(&rig.spoken[2], BYTES(ANNOUNCEMENT6)));
            cr_assert_eq(speak(US_PER_S - 1), 0);
        }
    }
}

Test(station, asks_for_its_gateways_each_second_until_they_answer_and_then_seldom)
{
    for (int i = 0; i < 10; i++) {
        cr_assert_eq(speak(1), 2);
        cr_assert(frame_is(&rig.spoken[0], BYTES(WHO_HAS_GATEWAY)));
        cr_assert(frame_is(&rig.spoken[1], BYTES(WHO_HAS_GATEWAY6)));
        cr_assert_eq(speak(US_PER_S - 1), 0);
    }
    hear_both_gateways();
    cr_assert_eq(speak(1), 0);
    cr_assert_eq(speak(REFRESH_US - 1), 0);
    cr_assert_eq(speak(1), 2);
}

Test(station, asks_for_its_gateways_again_when_the_link_comes_up)
{
    hear_both_gateways();
    cr_assert_eq(speak(0), 0);
    station_link_up(&rig.station);
    cr_assert_eq(speak(0), 5);
}

Test(station, sends_through_a_gateway_from_when_it_answers_until_it_falls_silent)
{
    cr_assert(next_hop(FAR) == DIRECT && next_hop(FAR6) == DIRECT);
    hear_both_gateways();
    speak(0);
    speak(REFRESH_US - US_PER_S);
    for (int i = 0; i < GATEWAY_ASKS; i++) {
        cr_assert_eq(speak(US_PER_S), 2);
        cr_assert(next_hop(FAR) == ROUTED && next_hop(FAR6) == ROUTED);
        cr_assert_not(gateway_is_silent(&rig.station.gateways[0]));
    }
    speak(US_PER_S);
    cr_assert(next_hop(FAR) == DIRECT && next_hop(FAR6) == DIRECT);
    cr_assert(gateway_is_silent(&rig.station.gateways[0]));
    hear_both_gateways();
    cr_assert(next_hop(FAR) == ROUTED && next_hop(FAR6) == ROUTED);
}

Test(station, sends_to_peers_on_its_link_directly)
{
    struct station_config config = routed_config();
    config.ipv4_prefix = 23;
    config.ipv6_prefix = 67;
    start_station(config);
    hear_both_gateways();
    cr_expect_eq(next_hop("192.0.3.200:1"), DIRECT);
    cr_expect_eq(next_hop("192.0.1.1:1"), ROUTED);
    cr_expect_eq(next_hop("[2001:db8::1fff:0:0:1]:1"), DIRECT);
    cr_expect_eq(next_hop("[2001:db8::2000:0:0:1]:1"), ROUTED);
    cr_expect_eq(next_hop("[2001:db8:0:1::1]:1"), ROUTED);
    cr_expect_eq(next_hop("[fe80::9]:1"), DIRECT);
    hear(BYTES(PING));
    cr_expect_eq(rig.reply.data[5], ROUTED);
}

Test(station, follows_a_gateway_to_a_new_mac_unless_told_not_to_override)
{
    hear_both_gateways();
    expect_faults(BYTES(GATEWAY_IS_AT), &(struct fault){"", 27, BYTES("\x55"), COUNTER_ARP_HANDLED},
                  1);
    cr_assert_eq(next_hop(FAR), 0x55);

    static const struct fault timid[] = {
        {"no override", 58, BYTES("\xc0\0\0\0" GATEWAY_IP6 "\2\1" PLAYER_MAC),
         COUNTER_DROP_OTHER_NDP},
        {"of another", 77, BYTES("\xfd\2\1" PLAYER_MAC), COUNTER_DROP_OTHER_NDP},
    };
    expect_faults(BYTES(GATEWAY6_IS_AT), timid, COUNT_OF(timid));
    cr_assert_eq(next_hop(FAR6), ROUTED);
    expect_faults(BYTES(GATEWAY6_IS_AT),
                  &(struct fault){"", 85, BYTES("\x66"), COUNTER_NDP_HANDLED}, 1);
    cr_assert_eq(next_hop(FAR6), 0x66);
}

Test(station, answers_its_gateway_during_a_flood_from_others)
{
    while (hear(BYTES(WHO_HAS_APPLIANCE)) != COUNTER_DROP_OVER_RATE)
        continue;
    cr_assert_eq(hear(BYTES(GATEWAY_ASKS_FOR_US)), COUNTER_ARP_HANDLED);
    cr_assert(rig.reply.size);
    cr_assert_eq(next_hop(FAR), ROUTED, "a question teaches as an answer does");
}

Test(station, refuses_addresses_that_cannot_work)
{
    static const struct {
        const char *addresses[4], *message; /* two of its own, and two gateways */
    } cases[] = {
        {{"0.0.0.0:1"}, "--listen must be an address and port of its own"},
        {{"127.0.0.1:1"}, "not 127.0.0.1:1"},
        {{"192.0.2.1:0"}, "not 192.0.2.1:0"},
        {{"[::1]:1"}, "not [::1]:1"},
        {{"[ff02::1]:1"}, "not [ff02::1]:1"},
        {{FAR, "[fe80::1]:1"}, "--also-listen must be"},
        {{FAR, "192.0.2.1:1"}, "one must be IPv4 and the other IPv6"},
        {{FAR, NULL, FAR6}, "--gateway has an IPv6 address, but"},
        {{FAR, NULL, FAR}, "IPv4 --gateway must be another host's"},
        {{FAR6, NULL, "[ff02::2]:0"}, "IPv6 --gateway must be another host's"},
        {{FAR, NULL, "192.0.2.1:0", "192.0.2.2:0"}, "at most one address of each family"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct station_config config = {0};
        for (size_t j = 0; j < 4; j++) {
            struct address *to = j < 2 ? &config.addresses[j] : &config.gateways[j - 2];
            cr_assert(!cases[i].addresses[j] || address_parse(cases[i].addresses[j], to, NULL));
        }
        struct throng_error error;
        cr_assert_not(station_check(&config, &error), "%s", cases[i].message);
        ASSERT_MENTIONS(error, cases[i].message);
    }
}

/*
 * Ethernet frames, to the station that answers ARP, NDP and ping and passes datagrams on. The
 * checksums here are worked out apart from the product's, to get past its checks and to check it.
 */
#include "dataplane/net/arp.h"
#include "dataplane/net/mld.h"
#include "dataplane/net/ndp.h"
#include "dataplane/net/station.h"
#include "tests/fuzz/harness.h"

enum {
    FRAME,
    MENDED,   /* a frame whose checksums are put right */
    STRIPPED, /* u16 the tag that the device took off, then as MENDED */
    RESTART,  /* u8 the settings, as bits */
    WAIT,
    VERBS,
};

enum {
    WITHOUT_IPV4 = 1,
    WITHOUT_IPV6 = 2,
    TAGGED = 4,
    WITHOUT_GATEWAYS = 8,
    WITHOUT_PING = 16,
    VLAN = 7,
};

/* clang-format off */
static const struct peer own[] = {
    {{{192, 0, 2, 1}, 40000, ADDRESS_IPV4}, {2, 0, 0, 0, 0, 1}},
    {{{0x20, 1, 0xd, 0xb8, [15] = 1}, 40000, ADDRESS_IPV6}, {2, 0, 0, 0, 0, 1}}};
static const struct peer router[] = {
    {{{192, 0, 2, 9}, 50000, ADDRESS_IPV4}, {2, 0, 0, 0, 0, 9}},
    {{{0x20, 1, 0xd, 0xb8, [15] = 9}, 50000, ADDRESS_IPV6}, {2, 0, 0, 0, 0, 9}}};
/* clang-format on */

/* Checksums ----------------------------------------------------------------------------------- */

static size_t word_at(const uint8_t *at)
{
    return (size_t)at[0] << 8 | at[1];
}

static size_t sum_of(const uint8_t *data, size_t size)
{
    size_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += (size_t)data[i] << (i % 2 ? 0 : 8);
    return sum;
}

/* Returns whether it was right already. It is never left as 0, which for UDP is none. */
static bool mend_sum(uint8_t *field, size_t sum)
{
    size_t right = 0xffff - (sum - word_at(field)) % 0xffff;
    field[0] = (uint8_t)(right >> 8);
    field[1] = (uint8_t)right;
    return sum % 0xffff == 0;
}

static bool mend_transport(uint8_t *data, size_t size, unsigned protocol, size_t address_sum)
{
    if (size < 8)
        return true;
    if (protocol == IPPROTO_UDP && word_at(data + 4) >= 8)
        size = min_u64(size, word_at(data + 4));
    size_t pseudo_header = protocol == IPPROTO_ICMP ? 0 : address_sum + protocol + size;
    return mend_sum(data + (protocol == IPPROTO_UDP ? 6 : 2), pseudo_header + sum_of(data, size));
}

static bool mend_ipv4(uint8_t *ip, size_t size)
{
    size_t header = (size_t)(ip[0] & 15) * 4;
    size = min_u64(size, word_at(ip + 2));
    if (header < 20 || header > size)
        return true;
    bool was_right = mend_sum(ip + 10, sum_of(ip, header));
    bool has_none = ip[9] == IPPROTO_UDP && size >= header + 8 && !word_at(ip + header + 6);
    return (has_none || mend_transport(ip + header, size - header, ip[9], sum_of(ip + 12, 8))) &&
           was_right;
}

static bool mend_ipv6(uint8_t *ip, size_t size)
{
    size_t at = 40;
    unsigned next = ip[6];
    size = min_u64(size, at + word_at(ip + 4));
    while (at + 8 <= size && next != IPPROTO_UDP && next != IPPROTO_ICMPV6) {
        size_t length = next == IPPROTO_FRAGMENT ? 8 : 8 + 8UL * ip[at + 1];
        next = ip[at];
        at += length;
    }
    return at > size || mend_transport(ip + at, size - at, next, sum_of(ip + 8, 32));
}

/* Puts right those that it can find, and returns whether they all were. */
static bool mend(uint8_t *frame, size_t size)
{
    size_t at = size >= 14 && word_at(frame + 12) == 0x8100 ? 18 : 14;
    if (size >= at + 20 && word_at(frame + at - 2) == ETHERNET_TYPE_IPV4)
        return mend_ipv4(frame + at, size - at);
    if (size >= at + 40 && word_at(frame + at - 2) == ETHERNET_TYPE_IPV6)
        return mend_ipv6(frame + at, size - at);
    return true;
}

/* Running ------------------------------------------------------------------------------------- */

static void check_sent(void *context, const struct own_frame *frame)
{
    (void)context;
    struct own_frame copy = *frame;
    cr_assert(frame->size > sizeof(struct ethernet_header) && frame->size <= LONGEST_FRAME_BYTES);
    cr_assert(mac_equal(frame->data + ETHERNET_ADDRESS_BYTES, own[0].mac));
    cr_assert(mend(copy.data, copy.size), "a frame was sent with a wrong checksum");
}

static void check_datagram(const struct station *station, const struct inbound *packet)
{
    const struct peer *from = station_source(station, &packet->from);
    cr_assert(address_equal(&packet->to.address, &from->address), "it was for another address");
    cr_assert(packet->size <= MAX_DATAGRAM_BYTES && packet->from.address.port);

    struct own_frame echo;
    put_bytes(echo.data + wire_bytes(&packet->from.address, 0), packet->data, packet->size);
    echo.size = frame_output(echo.data, from, &packet->from, packet->size);
    station_route(station, &packet->from, echo.data);
    cr_assert(!mac_is_group(echo.data), "a datagram would go to a group");
    check_sent(NULL, &echo);
}

static enum counter take_frame(struct station *station, struct step step, uint64_t now_us)
{
    uint16_t tag = step.verb == STRIPPED ? read_u16(&step.bytes) : 0;
    size_t size = reader_left(&step.bytes);
    uint8_t *frame = exact_copy(step.bytes);
    if (step.verb != FRAME)
        mend(frame, size);

    struct own_frame reply;
    struct inbound packet = {frame, size, .stripped_tag = tag};
    enum counter outcome = station_input(station, &packet, now_us, &reply);
    bool taken = outcome == NET_PASS || strstr(counter_name(outcome), "_handled");
    cr_assert(taken || strncmp(counter_name(outcome), "drop_", 5) == 0, "it was not accounted");
    if (outcome == NET_PASS)
        check_datagram(station, &packet);
    if (reply.size) {
        cr_assert(taken && outcome != NET_PASS, "a frame that was not handled got a reply");
        check_sent(NULL, &reply);
    }
    cr_assert(!taken || mend(frame, size), "a frame was taken with a wrong checksum");
    free(frame);
    return outcome;
}

static void restart(struct station *station, unsigned settings)
{
    struct station_config config = {.ipv4_prefix = 24,
                                    .ipv6_prefix = 64,
                                    .vlan = settings & TAGGED ? VLAN : 0,
                                    .pings_per_s = settings & WITHOUT_PING ? 0 : 20,
                                    .gateway_refresh_s = 2};
    for (unsigned i = 0; i < STATION_FAMILIES; i++) {
        if ((settings & (WITHOUT_IPV4 | WITHOUT_IPV6)) == (i ? WITHOUT_IPV6 : WITHOUT_IPV4))
            continue;
        config.addresses[i] = own[i].address;
        if (!(settings & WITHOUT_GATEWAYS))
            config.gateways[i] = router[i].address;
        config.gateways[i].port = 0;
    }
    station_init(station, &config, own[0].mac);
    station_link_up(station);
}

void target_run(struct reader script)
{
    struct station station;
    uint64_t now_us = US_PER_S;
    restart(&station, 0);
    for (struct step step; script_next(&script, VERBS, &step);) {
        if (step.verb == RESTART) {
            restart(&station, read_u8(&step.bytes));
        } else if (step.verb == WAIT) {
            now_us += wait_us(read_u8(&step.bytes));
            station_speak(&station, now_us, check_sent, NULL);
        } else {
            take_frame(&station, step, now_us);
        }
    }
}

/* Seeds --------------------------------------------------------------------------------------- */

/* It is tried, so that a seed that has gone out of date is noticed. Then it comes tagged, to mend.
 */
static void seed_frame(const char *name, struct own_frame frame)
{
    struct station station;
    restart(&station, 0);
    enum counter outcome =
        take_frame(&station, (struct step){MENDED, reader_of(frame.data, frame.size)}, US_PER_S);
    cr_assert(outcome == NET_PASS || strstr(counter_name(outcome), "_handled"), "%s: %s", name,
              counter_name(outcome));
    mend(frame.data, frame.size);
    seed_step(FRAME, frame.data, frame.size);
    seed_byte_step(WAIT, 140);
    seed_byte_step(RESTART, TAGGED);
    memmove(frame.data + 16, frame.data + 12, frame.size - 12);
    put_bytes(frame.data + 12, (uint8_t[]){0x81, 0, 0, VLAN}, 4);
    seed_step(MENDED, frame.data, frame.size + 4);
    seed_save(name);
}

static void seed_packet(const char *name, size_t family, uint8_t protocol, const uint8_t *payload,
                        size_t size)
{
    struct own_frame frame;
    uint8_t *at = frame_begin(frame.data, &router[family], &own[family], protocol, size);
    frame.size = (size_t)(put_bytes(at, payload, size) - frame.data);
    seed_frame(name, frame);
}

void target_write_seeds(void)
{
    /* An IPv6 header of options that are all padding, and a datagram. */
    static const uint8_t udp[88] = {IPPROTO_UDP, 0, 1, 4, [8] = 0, 9, 0x9c, 0x40, 0, 80, 1};
    seed_packet("udp4", 0, IPPROTO_UDP, udp + 8, 80);
    seed_packet("udp6", 1, IPPROTO_UDP, udp + 8, 80);
    seed_packet("options6", 1, IPPROTO_HOPOPTS, udp, sizeof udp);
    seed_packet("ping4", 0, IPPROTO_ICMP, (uint8_t[12]){8}, 12);
    seed_packet("ping6", 1, IPPROTO_ICMPV6, (uint8_t[12]){128}, 12);

    struct own_frame frame;
    arp_output(&frame, &(struct arp){ARP_REQUEST, router[0], own[0]});
    seed_frame("arp-request", frame);
    arp_output(&frame, &(struct arp){ARP_REPLY, router[0], own[0]});
    seed_frame("arp-reply", frame);
    struct peer group = ipv6_solicited_node(own[1].address.ip);
    ndp_output(&frame, &router[1], &group, NDP_SOLICITATION, 0, &own[1]);
    seed_frame("solicitation", frame);
    ndp_output(&frame, &router[1], &own[1], NDP_ADVERTISEMENT, NDP_SOLICITED | NDP_OVERRIDE,
               &router[1]);
    seed_frame("advertisement", frame);

    struct peer querier = {{{0xfe, 0x80, [15] = 9}, .family = ADDRESS_IPV6}, {2, 0, 0, 0, 0, 9}};
    uint8_t *query = frame_begin(frame.data, &querier, &IPV6_ALL_NODES, IPPROTO_ICMPV6, 28);
    ((struct ipv6_header *)query - 1)->hops = 1;
    frame.size = (size_t)(put_bytes(query, (uint8_t[28]){MLD_QUERY}, 28) - frame.data);
    seed_frame("group-query", frame);
}

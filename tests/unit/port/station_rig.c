#include "tests/unit/port/station_rig.h"

struct station_rig rig;

void start_station(struct station_config config)
{
    struct throng_error error;
    cr_assert(station_check(&config, &error), "%s", error.message);
    station_init(&rig.station, &config, APPLIANCE.mac);
    rig.now_us = US_PER_S;
}

void start_plain_station(void)
{
    start_station(appliance_config());
}

void load(const uint8_t *sample, size_t size)
{
    memcpy(rig.frame.data, sample, size);
    rig.frame.size = size;
}

enum counter judge(void)
{
    size_t size = rig.frame.size;
    uint8_t *copy = malloc(max_u64(size, 1));
    memcpy(copy, rig.frame.data, size);
    memset(&rig.reply, 0xaa, sizeof rig.reply);
    rig.packet = (struct inbound){.data = copy, .size = size};
    enum counter outcome = station_input(&rig.station, &rig.packet, rig.now_us, &rig.reply);
    bool inside = rig.packet.data >= copy && rig.packet.data + rig.packet.size <= copy + size;
    rig.packet.data = rig.frame.data + (rig.packet.data - copy);
    free(copy);
    cr_assert(inside);
    cr_assert(!rig.reply.size ||
              (outcome != NET_PASS && strstr(counter_name(outcome), "_handled")));
    return outcome;
}

enum counter hear(const uint8_t *sample, size_t size)
{
    load(sample, size);
    return judge();
}

static void mend(uint8_t *checksum, const uint8_t *from, size_t size, uint64_t sum)
{
    put_u16(checksum, 0);
    put_u16(checksum, checksum_finish(sum + checksum_sum_scalar(from, size)));
}

void mend_checksums(void)
{
    uint8_t *ip = rig.frame.data + 14, *end = rig.frame.data + rig.frame.size;
    if (ip[-2] == 0x08 && ip[-1] == 0) {
        mend(ip + 10, ip, 20, 0);
        if (ip[9] == IPPROTO_ICMP)
            mend(ip + 22, ip + 20, end - ip - 20, 0);
    } else if (ip[-2] == 0x86 && ip[6] != IPPROTO_UDP) {
        uint8_t *icmp = ip + (ip[6] == IPPROTO_HOPOPTS ? 48 : 40);
        mend(icmp + 2, icmp, end - icmp,
             checksum_sum_scalar(ip + 8, 32) + htobe16(IPPROTO_ICMPV6 + (end - icmp)));
    }
}

void expect_faults(const uint8_t *sample, size_t size, const struct fault *faults, size_t count)
{
    for (const struct fault *fault = faults; fault < faults + count; fault++) {
        load(sample, size);
        memcpy(rig.frame.data + fault->offset, fault->bytes, fault->size);
        if (fault->outcome != COUNTER_DROP_IP_CHECKSUM &&
            fault->outcome != COUNTER_DROP_ICMP_CHECKSUM)
            mend_checksums();
        enum counter outcome = judge();
        cr_expect_eq(outcome, fault->outcome, "%s: %s", fault->what,
                     outcome == NET_PASS ? "passed" : counter_name(outcome));
    }
}

static void keep(void *context, const struct own_frame *frame)
{
    (void)context;
    cr_assert_lt(rig.spoken_count, COUNT_OF(rig.spoken));
    rig.spoken[rig.spoken_count++] = *frame;
}

size_t speak(uint64_t later_us)
{
    rig.now_us += later_us;
    rig.spoken_count = 0;
    station_speak(&rig.station, rig.now_us, keep, NULL);
    return rig.spoken_count;
}

bool frame_is(const struct own_frame *frame, const uint8_t *sample, size_t size)
{
    return frame->size == size && memcmp(frame->data, sample, size) == 0;
}

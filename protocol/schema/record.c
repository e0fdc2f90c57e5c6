#include "protocol/schema/record.h"

enum {
    /* A section of more properties than this says first which groups of them have a change. */
    GROUP_PROPERTIES = 8,
    WIDTH_CODE_BITS = 4,
    WHOLE_LANE = 15,
    /* A step beyond every width. Larger ones count as this, so that readings do not lap. */
    LONGEST_STEP = 1 << 22,
};

/* The number of low bits that each code stands for. */
static const uint8_t widths[] = {0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 64};

/* The code for a distance of so many bits. The direction takes one more. */
static const uint8_t codes[33] = {
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 12, 13, 13, 14, 14, 14, 14, [20 ... 32] = WHOLE_LANE};

static uint64_t lane_at(const struct property *property, const uint8_t *stored, size_t lane)
{
    return load_uint(stored + lane * property->lane_bytes, property->lane_bytes);
}

static unsigned width_of(const struct property *property, uint64_t code)
{
    return (unsigned)min_u64(widths[code], property->lane_bits);
}

/* The shorter way round from one value of a lane to another. */
static uint32_t step_of(const struct property *property, const uint8_t *before,
                        const uint8_t *after, size_t lane)
{
    uint64_t mask = low_bits(property->lane_bits);
    uint64_t up = (lane_at(property, after, lane) - lane_at(property, before, lane)) & mask;
    return (uint32_t)min_u64(min_u64(up, -up & mask), LONGEST_STEP);
}

void record_measure(const struct property *property, const uint8_t *before, const uint8_t *after,
                    uint32_t *gauges)
{
    gauges += property->gauge;
    if (!property->low_bits) {
        gauges[0]++;
    } else if (property->lanes == 1) {
        gauges[0] += step_of(property, before, after, 0);
    } else {
        gauges[0] += (uint32_t)max_u64(step_of(property, before, after, 0),
                                       step_of(property, before, after, 1));
        gauges[1] += step_of(property, before, after, 2);
    }
}

/* Writing --------------------------------------------------------------------------------------*/

uint8_t *record_write_full(const struct section *section, const uint8_t *state, uint8_t *out)
{
    for (size_t i = 0; i < section->count; i++)
        out = property_copy(section->properties[i], out, state + section->properties[i]->offset);
    return out;
}

static inline void put_low_bits(struct bit_writer *out, const struct property *property,
                                const uint8_t *stored, size_t lanes, uint32_t distance)
{
    unsigned code = codes[bit_length(distance)];
    put_bits(out, code, WIDTH_CODE_BITS);
    for (size_t lane = 0; lane < lanes; lane++)
        put_bits(out, lane_at(property, stored, lane), width_of(property, code));
}

static inline void put_change(struct bit_writer *out, const struct property *property,
                              const uint8_t *stored, const uint32_t *then, const uint32_t *now)
{
    if (property->low_bits && property->lanes == 3) {
        put_low_bits(out, property, stored, 2, now[0] - then[0]);
        put_low_bits(out, property, stored + 2UL * property->lane_bytes, 1, now[1] - then[1]);
    } else if (property->low_bits) {
        put_low_bits(out, property, stored, 1, now[0] - then[0]);
    } else if (property->lanes) {
        for (size_t lane = 0; lane < property->lanes; lane++)
            put_bits(out, lane_at(property, stored, lane), property->lane_bits);
    } else {
        for (size_t i = 0, size = property_size(property, stored); i < size; i++)
            put_bits(out, stored[i], 8);
    }
}

static inline bool has_moved(const struct property *property, const uint32_t *then,
                             const uint32_t *now)
{
    size_t first = property->gauge, last = first + record_gauge_count(property) - 1;
    return (then[first] ^ now[first]) | (then[last] ^ now[last]);
}

uint8_t *record_write_delta(const struct section *section, const uint8_t *state,
                            const uint32_t *gauges_then, const uint32_t *gauges_now, uint8_t *out)
{
    struct bit_writer bits = {.at = out};
    for (size_t first = 0; first < section->count; first += GROUP_PROPERTIES) {
        const struct property **group = section->properties + first;
        unsigned count = (unsigned)min_u64(section->count - first, GROUP_PROPERTIES);
        uint64_t changed = 0;
        for (unsigned i = 0; i < count; i++)
            changed |= (uint64_t)has_moved(group[i], gauges_then, gauges_now) << i;

        if (section->count > GROUP_PROPERTIES) {
            put_bits(&bits, changed != 0, 1);
            if (!changed)
                continue;
        }
        put_bits(&bits, changed, count);
        FOR_EACH_BIT (i, changed)
            put_change(&bits, group[i], state + group[i]->offset, gauges_then + group[i]->gauge,
                       gauges_now + group[i]->gauge);
    }
    return bit_writer_finish(&bits);
}

/* Reading --------------------------------------------------------------------------------------*/

static inline bool read_whole(const struct property *property, uint8_t *state, struct reader *in)
{
    const uint8_t *stored = property_read(property, in);
    if (stored)
        property_copy(property, state + property->offset, stored);
    return stored;
}

bool record_read_full(const struct section *section, uint8_t *state, struct reader *in)
{
    for (size_t i = 0; i < section->count; i++)
        if (!read_whole(section->properties[i], state, in))
            return false;
    return true;
}

/* Moves each lane to the nearest value that ends in the bits read. */
static void read_low_bits(struct bit_reader *in, const struct property *property, uint8_t *stored,
                          size_t lanes)
{
    unsigned width = width_of(property, read_bits(in, WIDTH_CODE_BITS));
    for (size_t lane = 0; width && lane < lanes; lane++) {
        uint64_t held = lane_at(property, stored, 0), sign = bit_at(width - 1);
        uint64_t step = (((read_bits(in, width) - held) & low_bits(width)) ^ sign) - sign;
        stored =
            put_uint(stored, (held + step) & low_bits(property->lane_bits), property->lane_bytes);
    }
}

static bool read_change(struct bit_reader *in, const struct property *property, uint8_t *stored)
{
    uint8_t *at = stored;
    if (property->low_bits && property->lanes == 3) {
        read_low_bits(in, property, stored, 2);
        read_low_bits(in, property, stored + 2UL * property->lane_bytes, 1);
    } else if (property->low_bits) {
        read_low_bits(in, property, stored, 1);
    } else if (property->lanes) {
        for (size_t lane = 0; lane < property->lanes; lane++)
            at = put_uint(at, read_bits(in, property->lane_bits), property->lane_bytes);
    } else {
        uint64_t size = read_bits(in, property->lane_bytes * 8U);
        if (size > property->span)
            return false;
        for (at = put_uint(at, size, property->lane_bytes); size; size--)
            at = put_u8(at, (uint8_t)read_bits(in, 8));
    }
    return !property->checked || property_holds(property, stored);
}

bool record_read_delta(const struct section *section, uint8_t *state, struct reader *in)
{
    struct bit_reader bits = {.bytes = in};
    for (size_t first = 0; first < section->count; first += GROUP_PROPERTIES) {
        const struct property **group = section->properties + first;
        if (section->count > GROUP_PROPERTIES && !read_bits(&bits, 1))
            continue;
        unsigned count = (unsigned)min_u64(section->count - first, GROUP_PROPERTIES);
        FOR_EACH_BIT (i, read_bits(&bits, count))
            if (!read_change(&bits, group[i], state + group[i]->offset))
                reader_fail(in);
    }
    return !in->failed;
}

/* Differences ----------------------------------------------------------------------------------*/

uint8_t *record_write_difference(const struct section *section, const uint8_t *full,
                                 const uint8_t *base, uint8_t *out)
{
    uint8_t *differing = memset(out, 0, (section->count + 7U) / 8);
    out += (section->count + 7U) / 8;
    for (size_t i = 0; i < section->count; i++) {
        const struct property *property = section->properties[i];
        if (!property_equal(property, full, base + property->offset)) {
            differing[i / 8] |= (uint8_t)bit_at(i % 8);
            out = property_copy(property, out, full);
        }
        full += property_size(property, full);
    }
    return out;
}

bool record_read_difference(const struct section *section, uint8_t *state, struct reader *in)
{
    size_t size = (section->count + 7U) / 8;
    const uint8_t *differing = read_span(in, size);
    for (size_t i = 0; !in->failed && i < size * 8; i++) {
        if (!(differing[i / 8] >> i % 8 & 1))
            continue;
        if (i < section->count)
            read_whole(section->properties[i], state, in);
        else
            reader_fail(in);
    }
    return !in->failed;
}

/* Bit strings, least significant bit first, that begin and end on a byte. */
#pragma once

#include "protocol/base/bytes.h"

enum {
    BIT_WRITER_SLACK_BYTES = 8 /* a writer scribbles this far past its last byte */
};

struct bit_writer {
    uint8_t *at;
    uint64_t held;
    unsigned held_count; /* below 8 between calls */
};

static inline void put_few_bits(struct bit_writer *writer, uint64_t value, unsigned count)
{
    writer->held |= (value & (bit_at(count) - 1)) << writer->held_count;
    writer->held_count += count;
    put_u64(writer->at, writer->held);
    writer->at += writer->held_count / 8;
    writer->held >>= writer->held_count & ~7U;
    writer->held_count %= 8;
}

/* Writes the low `count` bits of `value`, up to 64. */
static inline void put_bits(struct bit_writer *writer, uint64_t value, unsigned count)
{
    if (UNLIKELY(count > 32)) {
        put_few_bits(writer, value, 32);
        value >>= 32;
        count -= 32;
    }
    put_few_bits(writer, value, count);
}

/* Pads with zeros to a byte, and returns the end. */
static inline uint8_t *bit_writer_finish(const struct bit_writer *writer)
{
    return writer->at + (writer->held_count != 0);
}

/* Takes bytes from `bytes` only as it needs them, so dropping it skips the padding. */
struct bit_reader {
    struct reader *bytes;
    uint64_t held;
    unsigned held_count;
};

static inline uint64_t read_few_bits(struct bit_reader *reader, unsigned count)
{
    /* Away from the end it takes them in one go, as how many it needs cannot be predicted. */
    if (LIKELY(reader_left(reader->bytes) >= sizeof(uint64_t))) {
        unsigned taken = (count + 7 - reader->held_count) & ~7U;
        reader->held |= (load_uint(reader->bytes->at, 8) & (bit_at(taken) - 1))
                        << reader->held_count;
        reader->held_count += taken;
        reader->bytes->at += taken / 8;
    }
    for (; reader->held_count < count; reader->held_count += 8)
        reader->held |= (uint64_t)read_u8(reader->bytes) << reader->held_count;
    uint64_t value = reader->held & (bit_at(count) - 1);
    reader->held >>= count;
    reader->held_count -= count;
    return value;
}

static inline uint64_t read_bits(struct bit_reader *reader, unsigned count)
{
    if (LIKELY(count <= 32))
        return read_few_bits(reader, count);
    uint64_t low = read_few_bits(reader, 32);
    return low | read_few_bits(reader, count - 32) << 32;
}

/* Bit strings, least significant bit first, that begin and end on a byte. */
#pragma once

#include "protocol/base/bytes.h"

enum {
    BIT_WRITER_SLACK_BYTES = 8 /* a writer scribbles this far past its last byte */
};

/* It stores only whole words, since a store whose address comes late holds up later loads. */
struct bit_writer {
    uint8_t *at;
    uint64_t held;
    unsigned held_count; /* below 64 between calls */
};

/* Writes `count` bits, up to 64. `value` has no more. */
static inline void put_exact_bits(struct bit_writer *writer, uint64_t value, unsigned count)
{
    unsigned before = writer->held_count;
    writer->held |= value << before;
    writer->held_count += count;
    if (UNLIKELY(writer->held_count >= 64)) {
        writer->at = put_u64(writer->at, writer->held);
        writer->held = value >> 1 >> (63 - before);
        writer->held_count -= 64;
    }
}

/* Writes the low `count` bits of `value`, up to 64. */
static inline void put_bits(struct bit_writer *writer, uint64_t value, unsigned count)
{
    put_exact_bits(writer, value & low_bits(count), count);
}

/* Pads with zeros to a byte, and returns the end. */
static inline uint8_t *bit_writer_finish(const struct bit_writer *writer)
{
    put_u64(writer->at, writer->held);
    return writer->at + (writer->held_count + 7) / 8;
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

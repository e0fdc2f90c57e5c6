/*
 * Little-endian bytes. Writing is unchecked: make room for the worst case first, and each put
 * returns where the next one goes. Reading is checked: a read past the end gives zero and marks
 * the reader as failed, so that a parser can test once, after a run of reads.
 */
#pragma once

#include <string.h>

#include "protocol/base/common.h"

enum {
    MAX_VARINT_BYTES = 10
};

/* An unsigned number of 1, 2, 4 or 8 bytes. */
static inline uint64_t load_uint(const uint8_t *at, size_t size)
{
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    switch (size) {
    case 1:
        return *at;
    case 2:
        memcpy(&u16, at, 2);
        return u16;
    case 4:
        memcpy(&u32, at, 4);
        return u32;
    default:
        memcpy(&u64, at, 8);
        return u64;
    }
}

static inline uint8_t *put_bytes(uint8_t *at, const void *data, size_t size)
{
    if (size)
        memcpy(at, data, size);
    return at + size;
}

static inline uint8_t *put_u8(uint8_t *at, uint8_t value)
{
    *at = value;
    return at + 1;
}

static inline uint8_t *put_u16(uint8_t *at, uint16_t value)
{
    return put_bytes(at, &value, sizeof value);
}

static inline uint8_t *put_u32(uint8_t *at, uint32_t value)
{
    return put_bytes(at, &value, sizeof value);
}

static inline uint8_t *put_u64(uint8_t *at, uint64_t value)
{
    return put_bytes(at, &value, sizeof value);
}

static inline uint8_t *put_f64(uint8_t *at, double value)
{
    return put_bytes(at, &value, sizeof value);
}

/* The counterpart of load_uint(). */
static inline uint8_t *put_uint(uint8_t *at, uint64_t value, size_t size)
{
    switch (size) {
    case 1:
        return put_u8(at, (uint8_t)value);
    case 2:
        return put_u16(at, (uint16_t)value);
    case 4:
        return put_u32(at, (uint32_t)value);
    default:
        return put_u64(at, value);
    }
}

/* LEB128: seven bits a byte, lowest first, with the top bit set while more follow. */
static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    return put_u8(at, (uint8_t)value);
}

static inline size_t varint_size(uint64_t value)
{
    return (bit_length(value | 1) + 6) / 7;
}

struct reader {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct reader reader_of(const void *data, size_t size)
{
    return (struct reader){.at = data, .end = (const uint8_t *)data + size};
}

static inline size_t reader_left(const struct reader *reader)
{
    return (size_t)(reader->end - reader->at);
}

/* Everything was read, and nothing more. */
static inline bool reader_finished(const struct reader *reader)
{
    return !reader->failed && reader->at == reader->end;
}

static inline void reader_fail(struct reader *reader)
{
    reader->failed = true;
    reader->at = reader->end;
}

/* Borrows the next `size` bytes, or returns NULL. */
static inline const uint8_t *read_span(struct reader *reader, size_t size)
{
    if (UNLIKELY(size > reader_left(reader))) {
        reader_fail(reader);
        return NULL;
    }
    reader->at += size;
    return reader->at - size;
}

static inline void read_bytes(struct reader *reader, void *out, size_t size)
{
    const uint8_t *span = read_span(reader, size);
    if (span)
        memcpy(out, span, size);
    else
        memset(out, 0, size);
}

static inline uint64_t read_uint(struct reader *reader, size_t size)
{
    const uint8_t *span = read_span(reader, size);
    return span ? load_uint(span, size) : 0;
}

static inline uint8_t read_u8(struct reader *reader)
{
    return (uint8_t)read_uint(reader, 1);
}

static inline uint16_t read_u16(struct reader *reader)
{
    return (uint16_t)read_uint(reader, 2);
}

static inline uint32_t read_u32(struct reader *reader)
{
    return (uint32_t)read_uint(reader, 4);
}

static inline uint64_t read_u64(struct reader *reader)
{
    return read_uint(reader, 8);
}

static inline double read_f64(struct reader *reader)
{
    double value;
    read_bytes(reader, &value, sizeof value);
    return value;
}

static inline uint64_t read_varint(struct reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = read_u8(reader);
        if (shift == 63 && byte > 1)
            break;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return reader->failed ? 0 : value;
    }
    reader_fail(reader);
    return 0;
}

/*
 * What travels inside a link packet: messages in a row, or none for a keep-alive. Each begins with
 * a varint *tag*, whose low four bits are its type and the rest its operand.
 *
 * "Records" below means one record for each section that the channel has, lowest first.
 */
#pragma once

#include <throng/types.h>

#include "protocol/base/bytes.h"

enum message_type {
    /* In either direction. Operand: an enum throng_disconnect_reason. */
    MESSAGE_BYE = 0,

    /* From a client. Operand 0; u32 the newest sequence applied, u32 bit n for n + 1 before it. */
    MESSAGE_ACK = 1,

    /* From the appliance, first in any packet with state. Operand: the frame that it is of. */
    MESSAGE_FRAME = 2,

    /* Operand: a class's NetGUID; varint its layout's size, varint a part's number, that part. */
    MESSAGE_CLASS = 3,

    /*
     * Operand: a slot; varint NetGUID, varint the class's NetGUID, varint the set of sections, full
     * records. On a slot that holds this actor already, it is an update, and the sections that it
     * leaves out go back to their defaults.
     */
    MESSAGE_OPEN = 4,

    MESSAGE_FULL = 5,  /* Operand: a slot; full records. */
    MESSAGE_DELTA = 6, /* Operand: a slot; delta records. */

    /* Operand: a block; u64 with a bit for each of its slots that follows, their delta records. */
    MESSAGE_DELTA_MAP = 7,

    /* Operand: a block; u8 a count, u8 for each its place in the block, their delta records. */
    MESSAGE_DELTA_LIST = 8,

    /* Operand: a slot, which may be empty already; u8 an enum throng_despawn_reason. */
    MESSAGE_CLOSE = 9,
};

/* In an open's set of sections, where no client is sent one: the replica is an autonomous proxy. */
enum {
    SECTIONS_AUTONOMOUS = 1 << THRONG_CONDITION_NEVER
};

enum {
    MESSAGE_TYPE_BITS = 4,
    BLOCK_SLOTS = 64,        /* block n is slots 64n to 64n + 63 */
    CLASS_PART_BYTES = 1024, /* a layout is cut into parts of this size; the last has the rest */
};

struct tag {
    enum message_type type;
    uint64_t operand;
};

static inline uint8_t *put_tag(uint8_t *at, enum message_type type, uint64_t operand)
{
    return put_varint(at, operand << MESSAGE_TYPE_BITS | type);
}

static inline size_t tag_size(uint64_t operand)
{
    return varint_size(operand << MESSAGE_TYPE_BITS);
}

static inline struct tag read_tag(struct reader *in)
{
    uint64_t tag = read_varint(in);
    return (struct tag){tag & low_bits(MESSAGE_TYPE_BITS), tag >> MESSAGE_TYPE_BITS};
}

static inline size_t class_part_count(size_t layout_size)
{
    return (layout_size + CLASS_PART_BYTES - 1) / CLASS_PART_BYTES;
}

static inline size_t class_part_size(size_t layout_size, size_t part)
{
    return min_u64(layout_size - part * CLASS_PART_BYTES, CLASS_PART_BYTES);
}

/* One operation of a commit, as protocol/feed.h lays them out. */
#pragma once

#include "protocol/feed.h"

struct operation {
    enum feed_operation type;
    uint64_t actor;
    uint64_t client_id;
    uint16_t class_number;
    uint16_t value_count; /* OPERATION_WRITE: they are still in the reader */
    uint8_t which;        /* a viewer, a trait, an RPC, or whether to hide */
    uint64_t value;       /* of a trait */
    double point[4];
    const uint8_t *args;
    uint32_t args_size;
};

/* False for an unknown type. A short operation fails the reader. */
static inline bool operation_read(struct reader *in, struct operation *operation)
{
    operation->type = read_u8(in);
    switch (operation->type) {
    case OPERATION_WRITE:
        operation->actor = read_u64(in);
        operation->class_number = read_u16(in);
        operation->value_count = read_u16(in);
        return true;
    case OPERATION_SPAWN:
        operation->actor = read_u64(in);
        operation->class_number = read_u16(in);
        operation->client_id = read_u64(in);
        return true;
    case OPERATION_SET_OWNER:
        operation->actor = read_u64(in);
        operation->client_id = read_u64(in);
        return true;
    case OPERATION_DESTROY:
    case OPERATION_FORCE_UPDATE:
    case OPERATION_SLEEP:
    case OPERATION_FIX_INITIAL:
        operation->actor = read_u64(in);
        return true;
    case OPERATION_VIEW_ACTOR:
        operation->client_id = read_u64(in);
        operation->which = read_u8(in);
        operation->actor = read_u64(in);
        return true;
    case OPERATION_VIEW_POINT:
        operation->client_id = read_u64(in);
        operation->which = read_u8(in);
        read_bytes(in, operation->point, sizeof operation->point);
        return true;
    case OPERATION_SET_TRAIT:
    case OPERATION_SET_CLIENT_TRAIT:
        operation->actor = operation->client_id = read_u64(in);
        operation->which = read_u8(in);
        operation->value = read_u64(in);
        return true;
    case OPERATION_HIDE:
        operation->actor = read_u64(in);
        operation->client_id = read_u64(in);
        operation->which = read_u8(in);
        return true;
    case OPERATION_CALL:
        operation->actor = read_u64(in);
        operation->class_number = read_u16(in);
        operation->which = read_u8(in);
        operation->args_size = read_u32(in);
        operation->args = read_span(in, operation->args_size);
        return true;
    case OPERATION_KICK:
        operation->client_id = read_u64(in);
        return true;
    default:
        return false;
    }
}

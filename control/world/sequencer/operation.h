/* One operation of a commit, as protocol/feed.h lays them out. */
#pragma once

#include "protocol/feed.h"

struct operation {
    enum feed_operation type;
    uint64_t actor;
    uint64_t client_id;
    uint16_t class_number;
    uint16_t value_count; /* OPERATION_WRITE: they are still in the reader */
    double point[4];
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
        operation->actor = read_u64(in);
        return true;
    case OPERATION_VIEW_ACTOR:
        operation->client_id = read_u64(in);
        operation->actor = read_u64(in);
        return true;
    case OPERATION_VIEW_POINT:
        operation->client_id = read_u64(in);
        read_bytes(in, operation->point, sizeof operation->point);
        return true;
    default:
        return false;
    }
}

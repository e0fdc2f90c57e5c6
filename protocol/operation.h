/* One operation of a commit, as protocol/feed.h lays them out. */
#pragma once

#include "protocol/feed.h"

/* Nearly all of a commit is writes, so they are read apart. Their values follow. */
struct write {
    uint64_t actor;
    uint16_t class_number, value_count;
};

enum {
    WRITE_HEAD_BYTES = 1 + 8 + 2 + 2
};

static inline struct write write_at(const uint8_t *head)
{
    return (struct write){load_uint(head + 1, 8), (uint16_t)load_uint(head + 9, 2),
                          (uint16_t)load_uint(head + 11, 2)};
}

/* Any other. */
struct operation {
    enum feed_operation type;
    uint64_t actor;
    uint64_t client_id, connection_id;
    uint64_t outer, level_key, world_id, series;
    uint16_t class_number;
    uint8_t which;  /* a viewer, a trait, an RPC, a property, a lapse, or whether to hide */
    uint8_t edit;   /* enum item_edit */
    uint64_t value; /* of a trait; a placement, a hash, a space, a NetGUID, a number or a time */
    double point[4];
    const uint8_t *bytes; /* arguments, an item or a reason */
    uint32_t size;
};

static inline bool operation_is_spawn(const struct operation *operation)
{
    return operation->type == OPERATION_SPAWN || operation->type == OPERATION_SUBOBJECT ||
           operation->type == OPERATION_LEVEL || operation->type == OPERATION_PLACE;
}

/* Those by which actors and calls pass from one simulation or appliance to the next. */
static inline bool operation_read_succession(struct reader *in, struct operation *operation)
{
    switch (operation->type) {
    case OPERATION_HAND_OVER:
        operation->actor = read_u64(in);
        operation->value = read_u64(in);
        operation->size = read_u8(in);
        operation->bytes = read_span(in, operation->size);
        return true;
    case OPERATION_TENURE:
        operation->actor = read_u64(in);
        operation->value = read_u32(in);
        operation->which = read_u8(in);
        return true;
    case OPERATION_ALIAS:
        operation->actor = read_u64(in);
        operation->value = read_u64(in);
        return true;
    case OPERATION_NUMBER:
    case OPERATION_REPEAT:
        operation->series = read_u64(in);
        operation->value = read_u64(in);
        return true;
    case OPERATION_LAPSE:
        operation->which = read_u8(in);
        operation->client_id = read_u64(in);
        return true;
    case OPERATION_MARK:
        operation->actor = read_u64(in);
        operation->connection_id = read_u64(in);
        operation->value = read_u64(in);
        return true;
    default:
        return false;
    }
}

static inline bool operation_read_rare(struct reader *in, struct operation *operation)
{
    switch (operation->type) {
    case OPERATION_SUBOBJECT:
    case OPERATION_PLACE:
        operation->actor = read_u64(in);
        operation->class_number = read_u16(in);
        operation->outer = read_u64(in);
        operation->value = operation->type == OPERATION_PLACE ? read_u32(in) : 0;
        return true;
    case OPERATION_LEVEL:
        operation->actor = read_u64(in);
        operation->level_key = read_u64(in);
        operation->value = read_u64(in);
        return true;
    case OPERATION_ADMIT:
        operation->client_id = read_u64(in);
        operation->connection_id = read_u64(in);
        operation->value = read_u32(in);
        return true;
    case OPERATION_REFUSE:
        operation->client_id = read_u64(in);
        operation->connection_id = read_u64(in);
        operation->size = read_u8(in);
        operation->bytes = read_span(in, operation->size);
        return true;
    case OPERATION_WHOLE:
        operation->world_id = read_u64(in);
        operation->value = read_u64(in);
        return true;
    case OPERATION_RAZE:
    case OPERATION_REVIVE:
        operation->actor = read_u64(in);
        operation->value = read_u32(in);
        return true;
    case OPERATION_CLAIM:
    case OPERATION_CONSUMED:
    case OPERATION_TIME:
        operation->value = read_u64(in);
        return true;
    default:
        return operation->type == OPERATION_DUE || operation_read_succession(in, operation);
    }
}

/* False for an unknown type. A short operation fails the reader. */
static inline bool operation_read(struct reader *in, struct operation *operation)
{
    operation->type = read_u8(in);
    switch (operation->type) {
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
    case OPERATION_TEAR_OFF:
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
    case OPERATION_ITEM:
        operation->actor = read_u64(in);
        operation->class_number = read_u16(in);
        operation->which = read_u8(in);
        operation->edit = operation->type == OPERATION_ITEM ? read_u8(in) : 0;
        operation->size = read_u32(in);
        operation->bytes = read_span(in, operation->size);
        return true;
    case OPERATION_KICK:
        operation->client_id = read_u64(in);
        return true;
    default:
        return operation_read_rare(in, operation);
    }
}

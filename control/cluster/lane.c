#include "control/cluster/lane.h"

#include "control/world/heap.h"

enum {
    SIZE_BYTES = sizeof(uint32_t), /* before each letter */
    KEPT_CAPACITY_BYTES = 4 << 20,
};

void lane_init(struct lane *lane)
{
    *lane = (struct lane){.round = 1, .window_bytes = FIRST_WINDOW_BYTES};
}

void lane_destroy(struct lane *lane)
{
    buffer_free(&lane->out.buffer);
    buffer_free(&lane->in.buffer);
}

/* A portrait is rare and may be huge, so its room is given back. */
static void take_from(struct byte_queue *queue, size_t size)
{
    if (!size)
        return;
    byte_queue_take(queue, size);
    if (!queue->buffer.size && queue->buffer.capacity > KEPT_CAPACITY_BYTES)
        buffer_free(&queue->buffer);
}

/* Sending ------------------------------------------------------------------------------------- */

uint8_t *lane_begin_letter(struct lane *lane, size_t most_bytes)
{
    uint8_t *at = must_have(buffer_reserve(&lane->out.buffer, SIZE_BYTES + most_bytes));
    return at + SIZE_BYTES;
}

void lane_post(struct lane *lane, const uint8_t *end)
{
    struct buffer *buffer = &lane->out.buffer;
    uint8_t *start = buffer->data + buffer->size;
    put_u32(start, (uint32_t)(end - start - SIZE_BYTES));
    buffer_advance(buffer, end);
}

uint8_t *lane_write(struct lane *lane, uint8_t *at, size_t room, uint64_t now_us,
                    uint64_t patience_us, uint64_t *resent_bytes)
{
    size_t in_flight = lane->sent - lane->acked;
    size_t may_fly = min_u64(byte_queue_size(&lane->out), lane->window_bytes);
    size_t size = min_u64(max_u64(may_fly, in_flight) - in_flight, room - LANE_HEAD_BYTES);
    bool asks = size || (in_flight && now_us - lane->asked_us >= patience_us);
    if (!asks && !lane->owes_ack)
        return NULL;

    at = put_u8(at, asks);
    at = put_varint(put_varint(at, lane->received), lane->lacking_round);
    at = put_varint(put_varint(at, lane->sent), lane->round);
    at = put_bytes(at, byte_queue_front(&lane->out) + in_flight, size);

    *resent_bytes += min_u64(size, lane->furthest_sent - lane->sent);
    lane->sent += size;
    lane->furthest_sent = max_u64(lane->furthest_sent, lane->sent);
    lane->owes_ack = false;
    if (asks)
        lane->asked_us = now_us;
    return at;
}

/* The window halves at a loss, so that a consumer whom the bus cuts at some backlog gets by. */
static void hear_ack(struct lane *lane, uint64_t acked, uint64_t lacking_round)
{
    if (acked > lane->acked) {
        size_t size = acked - lane->acked;
        take_from(&lane->out, size);
        lane->acked = acked;
        lane->sent = max_u64(lane->sent, acked);
        lane->window_bytes = min_u64(lane->window_bytes + size / 4, MOST_WINDOW_BYTES);
    }
    if (lacking_round == lane->round) {
        lane->round++;
        lane->sent = lane->acked;
        lane->window_bytes = max_u64(lane->window_bytes / 2, LEAST_WINDOW_BYTES);
    }
}

/* Receiving ----------------------------------------------------------------------------------- */

static void hear_bytes(struct lane *lane, uint64_t offset, uint64_t round, struct reader bytes)
{
    if (offset > lane->received) {
        lane->owes_ack |= lane->lacking_round != round;
        lane->lacking_round = round;
        return;
    }
    size_t known = lane->received - offset;
    if (known >= reader_left(&bytes))
        return;
    size_t size = reader_left(&bytes) - known;
    uint8_t *at = must_have(buffer_reserve(&lane->in.buffer, size));
    buffer_advance(&lane->in.buffer, put_bytes(at, bytes.at + known, size));
    lane->received += size;
    lane->lacking_round = 0;
}

bool lane_read(struct lane *lane, struct reader message)
{
    uint8_t asks = read_u8(&message);
    uint64_t acked = read_varint(&message), lacking_round = read_varint(&message);
    uint64_t offset = read_varint(&message), round = read_varint(&message);
    if (message.failed || asks > 1 || !round || acked > lane->furthest_sent)
        return false;
    hear_ack(lane, acked, lacking_round);
    hear_bytes(lane, offset, round, message);
    lane->owes_ack |= asks;
    return true;
}

bool lane_take(struct lane *lane, size_t most_bytes, struct reader *letter)
{
    take_from(&lane->in, lane->lent_bytes);
    lane->lent_bytes = 0;
    *letter = byte_queue_reader(&lane->in);
    size_t size = read_u32(letter);
    if (size > most_bytes) {
        reader_fail(letter);
        return true;
    }
    if (letter->failed || size > reader_left(letter))
        return false;
    letter->end = letter->at + size;
    lane->lent_bytes = SIZE_BYTES + size;
    return true;
}

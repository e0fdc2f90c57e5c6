/* Packets that wait in a byte queue, oldest first. */
#pragma once

#include "bench/host.h"
#include "protocol/base/queue.h"

struct parcel {
    uint64_t sent_us;
    uint32_t client, size;
    uint8_t data[];
};

static inline size_t parcel_bytes(size_t size)
{
    return round_up(sizeof(struct parcel) + size, _Alignof(struct parcel));
}

/* Room for a packet of up to `most` bytes. Fill it in, and then call parcel_add(). */
static inline struct parcel *parcel_reserve(struct byte_queue *queue, size_t most)
{
    return host_must(buffer_reserve(&queue->buffer, parcel_bytes(most)));
}

static inline void parcel_add(struct byte_queue *queue, size_t size)
{
    buffer_advance(&queue->buffer, queue->buffer.data + queue->buffer.size + parcel_bytes(size));
}

static inline void parcel_push(struct byte_queue *queue, const struct parcel *label,
                               const uint8_t *data)
{
    struct parcel *parcel = parcel_reserve(queue, label->size);
    *parcel = *label;
    memcpy(parcel->data, data, label->size);
    parcel_add(queue, label->size);
}

/* NULL when none waits. It lasts until the queue changes. */
static inline struct parcel *parcel_peek(const struct byte_queue *queue)
{
    return byte_queue_size(queue) ? (struct parcel *)byte_queue_front(queue) : NULL;
}

static inline void parcel_pop(struct byte_queue *queue)
{
    byte_queue_take(queue, parcel_bytes(parcel_peek(queue)->size));
}

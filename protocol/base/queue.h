/* A queue of bytes. Add to `buffer`; taking from the front costs no more than what is taken. */
#pragma once

#include "protocol/base/buffer.h"

/* All zero is an empty queue. */
struct byte_queue {
    struct buffer buffer;
    size_t taken;
};

static inline size_t byte_queue_size(const struct byte_queue *queue)
{
    return queue->buffer.size - queue->taken;
}

/* Never NULL. It lasts until the queue changes. */
static inline const uint8_t *byte_queue_front(const struct byte_queue *queue)
{
    return queue->buffer.data ? queue->buffer.data + queue->taken : (const uint8_t *)"";
}

static inline struct reader byte_queue_reader(const struct byte_queue *queue)
{
    return reader_of(byte_queue_front(queue), byte_queue_size(queue));
}

static inline void byte_queue_take(struct byte_queue *queue, size_t size)
{
    assert(size <= byte_queue_size(queue));
    queue->taken += size;
    if (queue->taken >= byte_queue_size(queue)) {
        buffer_consume(&queue->buffer, queue->taken);
        queue->taken = 0;
    }
}

/*
 * The world's memory. Blocks are recycled by size, so a steady world allocates nothing from the
 * system, and a block that shards may still read is freed only after a grace period.
 */
#pragma once

#include "control/world/world.h"

enum {
    SIZE_CLASSES = 128
};

struct batch;
struct retired;

struct unused {
    uint8_t *at;
    size_t size;
};

struct heap {
    void *free_blocks[SIZE_CLASSES];
    struct unused runs[SIZE_CLASSES]; /* blocks of one size lie together, on few pages */
    struct unused slab;
    struct slab *slabs;
    struct batch *retiring;           /* in this frame */
    struct batch *spare;              /* emptied */
    _Atomic(struct batch *) released; /* pushed by whichever thread ends a grace period */
    size_t retired_bytes;
    struct retired *pinned; /* past their grace period */
    uint32_t pinned_count, pinned_capacity;
};

/* All zero is an empty heap. All of its garbage must have been released. */
void heap_destroy(struct heap *heap);

/* Not zeroed. A block of a cache line or more starts on one. */
void *heap_alloc(struct heap *heap, size_t size);

/* For a block that no shard has seen. */
void heap_free(struct heap *heap, void *block, size_t size);

/* For a block that the published snapshot has and the next will not. */
void heap_retire(struct heap *heap, const void *block, size_t size);

/* The same for one that begins with an `_Atomic uint32_t`, and is kept until that is zero. */
void heap_retire_pinnable(struct heap *heap, const void *block, size_t size);

/* All that was retired since the last call. */
struct garbage *heap_take_garbage(struct heap *heap);

/* Frees the garbage that has been released. */
void heap_collect(struct heap *heap);

/* The world cannot go on without memory that its capacity allows. */
void must(bool got_memory);

static inline void *must_have(void *memory)
{
    if (UNLIKELY(!memory))
        must(false);
    return memory;
}

/* Makes room for `count` items in a malloc'd array. */
#define MUST_GROW(items, capacity, count)                                                       \
    do {                                                                                        \
        if (UNLIKELY((count) > (capacity)))                                                     \
            (items) =                                                                           \
                must_have(array_grow(items, &(capacity), count, sizeof(__typeof__(*(items))))); \
    } while (0)

/* A growing list of indices. All zero is empty. */
struct indices {
    uint32_t *items;
    uint32_t count, capacity;
};

static inline void indices_push(struct indices *indices, uint32_t index)
{
    MUST_GROW(indices->items, indices->capacity, indices->count + 1);
    indices->items[indices->count++] = index;
}

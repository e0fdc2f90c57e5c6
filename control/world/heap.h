/*
 * The world's memory. Blocks are recycled by size, so a steady world allocates nothing from the
 * system, and a block that shards may still read is freed only after a grace period.
 */
#pragma once

#include "control/world/world.h"
#include "dataplane/memory.h"
#include "protocol/base/buffer.h"

/* The world cannot go on without memory that its capacity allows. */
void must(bool got_memory);

static inline void *must_have(void *memory)
{
    if (UNLIKELY(!memory))
        must(false);
    return memory;
}

/* Makes room for `count` items in a malloc'd array. */
#define MUST_GROW(items, capacity, count)                                                   \
    do {                                                                                    \
        if (UNLIKELY((count) > (capacity)))                                                 \
            (items) = must_have(                                                            \
                array_grow(NULL, items, &(capacity), count, sizeof(__typeof__(*(items))))); \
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

/* The heap ------------------------------------------------------------------------------------ */

enum {
    SIZE_CLASSES = 128,
    SMALL_BLOCK_BYTES = 1024,
    BLOCKS_AHEAD = 4,
};

struct batch;

struct unused {
    uint8_t *at;
    size_t size;
};

/* The free blocks of a size. They are not linked, so that freeing one does not fetch it. */
struct bin {
    void **blocks;
    uint32_t count, capacity;
    struct unused run; /* blocks of one size lie together, on few pages */
};

struct retired {
    void *block;
    uint32_t size;
    bool pinnable;
};

struct retirees {
    struct retired *items;
    uint32_t count, capacity;
};

struct heap {
    struct bin bins[SIZE_CLASSES];
    struct unused slab;
    struct slab *slabs;
    struct retirees retiring; /* in this frame */
    struct retirees pinned;   /* past their grace period */
    struct batch *spares;     /* emptied */
    uint32_t spare_count;
    _Atomic(struct batch *) released; /* pushed by whichever thread ends a grace period */
    size_t retired_bytes;
};

/* All zero is an empty heap. All of its garbage must have been released. */
void heap_destroy(struct heap *heap);

/* Sizes rise in steps of 16 bytes, then of a cache line, and from 1 KiB of a quarter. */
static inline size_t heap_size_class(size_t size)
{
    if (size <= CACHE_LINE_BYTES)
        return (size - !!size) / 16;
    if (LIKELY(size <= SMALL_BLOCK_BYTES))
        return 3 + (size - 1) / CACHE_LINE_BYTES;
    unsigned shift = bit_length(size - 1) - 3;
    return 19 + (shift - 8) * 4UL + ((size - 1) >> shift) - 4;
}

/* A block that was never used. */
void *heap_carve(struct heap *heap, size_t size_class);

/* Not zeroed. A block of a cache line or more starts on one. */
static inline void *heap_alloc(struct heap *heap, size_t size)
{
    size_t size_class = heap_size_class(size);
    struct bin *bin = &heap->bins[size_class];
    if (bin->count > BLOCKS_AHEAD)
        prefetch_bytes(bin->blocks[bin->count - 1 - BLOCKS_AHEAD], 2 * CACHE_LINE_BYTES);
    void *block = bin->count ? bin->blocks[--bin->count] : heap_carve(heap, size_class);
    UNPOISON(block, size);
    return block;
}

/* For a block that no shard has seen. */
static inline void heap_free(struct heap *heap, void *block, size_t size)
{
    struct bin *bin = &heap->bins[heap_size_class(size)];
    MUST_GROW(bin->blocks, bin->capacity, bin->count + 1);
    bin->blocks[bin->count++] = block;
    POISON(block, size);
}

/* Cuts such a block down to `size`, which may move it. */
static inline void *heap_shrink(struct heap *heap, void *block, size_t old_size, size_t size)
{
    POISON((uint8_t *)block + size, old_size - size);
    if (size > CACHE_LINE_BYTES &&
        (size - 1) / CACHE_LINE_BYTES == (old_size - 1) / CACHE_LINE_BYTES)
        return block;
    void *smaller = memcpy(heap_alloc(heap, size), block, size);
    heap_free(heap, block, old_size);
    return smaller;
}

/* For a block that the published snapshot has and the next will not. */
static inline void heap_retire(struct heap *heap, const void *block, size_t size)
{
    struct retirees *retiring = &heap->retiring;
    MUST_GROW(retiring->items, retiring->capacity, retiring->count + 1);
    heap->retired_bytes += size;
    retiring->items[retiring->count++] = (struct retired){(void *)block, (uint32_t)size, false};
}

/* The same for one that begins with an `_Atomic uint32_t`, and is kept until that is zero. */
void heap_retire_pinnable(struct heap *heap, const void *block, size_t size);

/* All that was retired since the last call. */
struct garbage *heap_take_garbage(struct heap *heap);

/* Frees the garbage that has been released. */
void heap_collect(struct heap *heap);

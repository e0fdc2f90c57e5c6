#include "control/world/heap.h"

#include <stdio.h>
#include <stdlib.h>

#include "dataplane/memory.h"

enum {
    SLAB_BYTES = 8 << 20,
    RUN_BYTES = 64 << 10,
};

struct slab {
    _Alignas(CACHE_LINE_BYTES) struct slab *next;
    size_t size;
};

struct retired {
    void *block;
    size_t size : 63;
    bool pinnable : 1;
};

struct batch {
    struct garbage garbage;
    struct heap *heap;
    struct batch *next;
    struct retired *items;
    uint32_t count, capacity;
};

void must(bool got_memory)
{
    if (got_memory)
        return;
    fputs("throng: out of memory; lower max_actors, or give the appliance more\n", stderr);
    abort();
}

/* Rounds `*size` up: in steps of 16 bytes, then of a cache line, and from 1 KiB of a quarter. */
static size_t size_class(size_t *size)
{
    if (*size <= 1024) {
        *size = *size <= 64 ? round_up(*size + !*size, 16) : round_up(*size, 64);
        return *size <= 64 ? *size / 16 : 3 + *size / 64;
    }
    unsigned shift = bit_length(*size - 1) - 3;
    size_t quarters = ((*size - 1) >> shift) + 1;
    *size = quarters << shift;
    return 20 + (shift - 8) * 4UL + quarters - 5;
}

static void *take(struct unused *unused, size_t size)
{
    unused->at += size;
    unused->size -= size;
    return unused->at - size;
}

static struct unused new_run(struct heap *heap, size_t size)
{
    if (size > heap->slab.size) {
        size_t slab_size = round_up(sizeof(struct slab) + size, SLAB_BYTES);
        struct slab *slab = must_have(memory_reserve(slab_size));
        *slab = (struct slab){heap->slabs, slab_size};
        heap->slabs = slab;
        heap->slab = (struct unused){(uint8_t *)(slab + 1), slab_size - sizeof *slab};
        POISON(heap->slab.at, heap->slab.size);
    }
    return (struct unused){take(&heap->slab, size), size};
}

void *heap_alloc(struct heap *heap, size_t size)
{
    size_t rounded = size, number = size_class(&rounded);
    void **list = &heap->free_blocks[number];
    void **block = *list;
    if (block) {
        UNPOISON(block, sizeof *block);
        *list = *block;
        __builtin_prefetch(*list, 1);
    } else {
        if (rounded > heap->runs[number].size)
            heap->runs[number] = new_run(heap, max_u64(rounded, RUN_BYTES));
        block = take(&heap->runs[number], rounded);
    }
    UNPOISON(block, size);
    return block;
}

void heap_free(struct heap *heap, void *block, size_t size)
{
    void **list = &heap->free_blocks[size_class(&size)];
    UNPOISON(block, sizeof *list);
    *(void **)block = *list;
    *list = block;
    POISON(block, size);
}

static struct batch *open_batch(struct heap *heap)
{
    if (LIKELY(heap->retiring))
        return heap->retiring;
    heap->retiring = heap->spare ? heap->spare : must_have(calloc(1, sizeof *heap->retiring));
    heap->spare = NULL;
    heap->retiring->heap = heap;
    return heap->retiring;
}

void heap_retire(struct heap *heap, const void *block, size_t size)
{
    struct batch *batch = open_batch(heap);
    MUST_GROW(batch->items, batch->capacity, batch->count + 1);
    batch->items[batch->count++] = (struct retired){(void *)block, size, false};
    heap->retired_bytes += size;
}

void heap_retire_pinnable(struct heap *heap, const void *block, size_t size)
{
    heap_retire(heap, block, size);
    heap->retiring->items[heap->retiring->count - 1].pinnable = true;
}

struct garbage *heap_take_garbage(struct heap *heap)
{
    struct batch *batch = open_batch(heap);
    heap->retiring = NULL;
    return &batch->garbage;
}

void garbage_release(struct garbage *garbage)
{
    struct batch *batch = CONTAINER_OF(garbage, struct batch, garbage);
    _Atomic(struct batch *) *released = &batch->heap->released;
    batch->next = atomic_load(released);
    while (!atomic_compare_exchange_weak(released, &batch->next, batch))
        continue;
}

static void destroy_batch(struct batch *batch)
{
    if (batch)
        free(batch->items);
    free(batch);
}

static inline void free_unless_pinned(struct heap *heap, struct retired retired)
{
    if (LIKELY(!retired.pinnable) ||
        !atomic_load_explicit((_Atomic uint32_t *)retired.block, memory_order_acquire)) {
        heap_free(heap, retired.block, retired.size);
        return;
    }
    MUST_GROW(heap->pinned, heap->pinned_capacity, heap->pinned_count + 1);
    heap->pinned[heap->pinned_count++] = retired;
}

void heap_collect(struct heap *heap)
{
    uint32_t pinned_count = heap->pinned_count;
    heap->pinned_count = 0;
    for (uint32_t i = 0; i < pinned_count; i++)
        free_unless_pinned(heap, heap->pinned[i]);

    for (struct batch *batch = atomic_exchange(&heap->released, NULL), *next; batch; batch = next) {
        next = batch->next;
        for (uint32_t i = 0; i < batch->count; i++) {
            free_unless_pinned(heap, batch->items[i]);
            heap->retired_bytes -= batch->items[i].size;
        }
        batch->count = 0;
        destroy_batch(heap->spare);
        heap->spare = batch;
    }
}

void heap_destroy(struct heap *heap)
{
    heap_collect(heap);
    assert(!heap->retired_bytes);
    destroy_batch(heap->spare);
    free(heap->pinned);
    while (heap->slabs) {
        struct slab slab = *heap->slabs;
        memory_release(heap->slabs, slab.size);
        heap->slabs = slab.next;
    }
}

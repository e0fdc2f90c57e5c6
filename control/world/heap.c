#include "control/world/heap.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SLAB_BYTES = 8 << 20,
    RUN_BYTES = 64 << 10,
    MAX_SPARE_BATCHES = 4, /* grace periods end a few at a time */
};

struct slab {
    _Alignas(CACHE_LINE_BYTES) struct slab *next;
    size_t size;
};

struct batch {
    struct garbage garbage;
    struct heap *heap;
    struct batch *next;
    struct retirees retirees;
};

void must(bool got_memory)
{
    if (got_memory)
        return;
    fputs("throng: out of memory; lower max_actors, or give the appliance more\n", stderr);
    abort();
}

/* The largest size in a class. */
static size_t size_of_class(size_t size_class)
{
    if (size_class < 4)
        return (size_class + 1) * 16;
    if (size_class < 19)
        return (size_class - 2) * CACHE_LINE_BYTES;
    return (5 + (size_class - 19) % 4) << (8 + (size_class - 19) / 4);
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

void *heap_carve(struct heap *heap, size_t size_class)
{
    struct unused *run = &heap->bins[size_class].run;
    size_t size = size_of_class(size_class);
    assert(heap_size_class(size) == size_class && size <= UINT32_MAX);
    if (size > run->size)
        *run = new_run(heap, max_u64(size, RUN_BYTES));
    return take(run, size);
}

void heap_retire_pinnable(struct heap *heap, const void *block, size_t size)
{
    heap_retire(heap, block, size);
    heap->retiring.items[heap->retiring.count - 1].pinnable = true;
}

static struct batch *take_spare(struct heap *heap)
{
    struct batch *batch = heap->spares;
    heap->spares = batch->next;
    heap->spare_count--;
    return batch;
}

struct garbage *heap_take_garbage(struct heap *heap)
{
    struct batch *batch = heap->spares ? take_spare(heap) : must_have(calloc(1, sizeof *batch));
    struct retirees empty = batch->retirees;
    *batch = (struct batch){.heap = heap, .retirees = heap->retiring};
    heap->retiring = empty;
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
    free(batch->retirees.items);
    free(batch);
}

static inline void free_unless_pinned(struct heap *heap, struct retired retired)
{
    if (LIKELY(!retired.pinnable) ||
        !atomic_load_explicit((_Atomic uint32_t *)retired.block, memory_order_acquire)) {
        heap_free(heap, retired.block, retired.size);
        return;
    }
    MUST_GROW(heap->pinned.items, heap->pinned.capacity, heap->pinned.count + 1);
    heap->pinned.items[heap->pinned.count++] = retired;
}

static void collect_batch(struct heap *heap, struct batch *batch)
{
    struct retirees retirees = batch->retirees;
    size_t bytes = 0;
    for (uint32_t i = 0; i < retirees.count; i++) {
        bytes += retirees.items[i].size;
        free_unless_pinned(heap, retirees.items[i]);
    }
    heap->retired_bytes -= bytes;
    if (heap->spare_count == MAX_SPARE_BATCHES) {
        destroy_batch(batch);
        return;
    }
    batch->retirees.count = 0;
    batch->next = heap->spares;
    heap->spares = batch;
    heap->spare_count++;
}

void heap_collect(struct heap *heap)
{
    uint32_t pinned_count = heap->pinned.count;
    heap->pinned.count = 0;
    for (uint32_t i = 0; i < pinned_count; i++)
        free_unless_pinned(heap, heap->pinned.items[i]);

    for (struct batch *batch = atomic_exchange(&heap->released, NULL), *next; batch; batch = next) {
        next = batch->next;
        collect_batch(heap, batch);
    }
}

void heap_destroy(struct heap *heap)
{
    heap_collect(heap);
    assert(!heap->retired_bytes);
    while (heap->spares)
        destroy_batch(take_spare(heap));
    free(heap->retiring.items);
    free(heap->pinned.items);
    for (size_t size_class = 0; size_class < SIZE_CLASSES; size_class++)
        free(heap->bins[size_class].blocks);
    while (heap->slabs) {
        struct slab slab = *heap->slabs;
        memory_release(heap->slabs, slab.size);
        heap->slabs = slab.next;
    }
}

/* Large regions for pools and tables, and the marks that let ASan see inside them. */
#pragma once

#include "protocol/base/common.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define POISON(address, size) ASAN_POISON_MEMORY_REGION(address, size)
#define UNPOISON(address, size) ASAN_UNPOISON_MEMORY_REGION(address, size)
#else
#define POISON(address, size) ((void)(address), (void)(size))
#define UNPOISON(address, size) ((void)(address), (void)(size))
#endif

/*
 * Zeroed pages, huge ones where the kernel will, or NULL. They are backed when first touched, which
 * also puts them on the NUMA node of the thread that uses them.
 */
void *memory_reserve(size_t size);
void memory_release(void *region, size_t size);

/* The empty asm is a side effect: GCC drops the call of a function that does nothing but this. */
static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

static inline void prefetch_bytes(const void *start, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): `start` may be NULL, which allows no offset */
        prefetch((const void *)((uintptr_t)start + at));
}

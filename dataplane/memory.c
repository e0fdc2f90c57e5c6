#include "dataplane/memory.h"

#include <sys/mman.h>

void *memory_reserve(size_t size)
{
    void *region = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region == MAP_FAILED)
        return NULL;
    madvise(region, size, MADV_HUGEPAGE); /* only advice: without it we are slower, not wrong */
    return region;
}

void memory_release(void *region, size_t size)
{
    if (!region)
        return;
    UNPOISON(region, size);
    munmap(region, size);
}

#include "protocol/base/arena.h"

#include <stdlib.h>

#include "protocol/base/bytes.h"
#include "protocol/base/error.h"

struct allocation {
    struct allocation *next;
    max_align_t data[];
};

void *arena_copy(struct allocation **arena, const void *from, size_t size,
                 struct throng_error *error)
{
    struct allocation *allocation = calloc(1, sizeof *allocation + size);
    if (!allocation) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    allocation->next = *arena;
    *arena = allocation;
    if (from)
        put_bytes((uint8_t *)allocation->data, from, size);
    return allocation->data;
}

bool arena_keep_text(struct allocation **arena, const char **text, struct throng_error *error)
{
    const char *copy = arena_copy(arena, *text, strlen(*text) + 1, error);
    if (copy)
        *text = copy;
    return copy;
}

void arena_free(struct allocation **arena)
{
    while (*arena) {
        struct allocation *allocation = *arena;
        *arena = allocation->next;
        free(allocation);
    }
}

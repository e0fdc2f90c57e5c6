/* Memory that is freed all at once. A NULL list is an empty arena. */
#pragma once

#include <throng/types.h>

struct allocation;

/* A copy of `from`, or zeros if that is NULL. It fails only for lack of memory. */
void *arena_copy(struct allocation **arena, const void *from, size_t size,
                 struct throng_error *error);

/* Points `*text` at the arena's own copy of it. */
bool arena_keep_text(struct allocation **arena, const char **text, struct throng_error *error);

void arena_free(struct allocation **arena);

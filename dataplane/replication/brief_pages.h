/*
 * A shard's own list of the pages of briefs, which saves most of the walk down a snapshot's table.
 * It points into one snapshot, and is made again before another is served.
 */
#pragma once

#include "dataplane/connection/arena.h"
#include "dataplane/snapshot.h"

/* For each page, where brief 0 would be if all lay in a row with that page's. */
struct brief_pages {
    uintptr_t *origins;
    uint64_t frame;
};

static inline struct brief_pages brief_pages_in(struct arena *arena, uint32_t actors)
{
    return (struct brief_pages){arena_take(arena, actors / PAGE_ENTRIES + 1, sizeof(uintptr_t)),
                                .frame = UINT64_MAX};
}

static inline const uintptr_t *brief_pages_of(struct brief_pages *pages,
                                              const struct snapshot *snapshot,
                                              const struct table *briefs)
{
    if (UNLIKELY(pages->frame != snapshot->frame))
        for (uint32_t first = 0; first < snapshot->actor_end; first += PAGE_ENTRIES)
            pages->origins[first / PAGE_ENTRIES] =
                (uintptr_t)table_page(briefs, first) - first * sizeof(struct brief);
    pages->frame = snapshot->frame;
    return pages->origins;
}

static inline const struct brief *brief_in_pages(const uintptr_t *origins, size_t actor)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an origin alone points nowhere */
    return (const struct brief *)(origins[actor / PAGE_ENTRIES] + actor * sizeof(struct brief));
}

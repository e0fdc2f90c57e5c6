/* The next snapshot, while it is written. Whatever is edited is first copied, once a frame. */
#pragma once

#include "control/world/heap.h"
#include "dataplane/snapshot.h"

/* The draft's own pages of the actor that was last edited, since the next is mostly a neighbour. */
struct open_pages {
    uint32_t number; /* UINT32_MAX: none */
    struct entry *entries;
    struct brief *briefs;
    struct brief *deep_briefs; /* NULL while none is made */
};

struct draft {
    struct heap *heap;
    const struct snapshot *published;
    struct snapshot *next; /* between draft_begin() and draft_publish() */
    struct open_pages open;
    /* Garbage that a call may point into, oldest first.  */
    struct garbage *held, *last_held;
    uint64_t calls_passed;
    uint64_t deep_wanted; /* the latest of the mailboxes' */
};

/* Makes and publishes an empty snapshot. */
void draft_init(struct draft *draft, struct heap *heap, uint64_t world_id,
                const struct world_config *config);
void draft_begin(struct draft *draft, uint64_t frame);
void draft_publish(struct draft *draft, const struct world_hooks *hooks);

/* Every shard is past the calls before this number. Retires the garbage that waited for that. */
void draft_pass_calls(struct draft *draft, uint64_t number, const struct world_hooks *hooks);

/* Takes a call of `size` bytes from the heap, and puts it in the log. */
struct call *draft_add_call(struct draft *draft, size_t size);

void draft_add_stir(struct draft *draft, struct stir stir);
void draft_add_asset(struct draft *draft, const struct asset *asset);

void draft_turn_pages(struct draft *draft, uint32_t actor);

static inline const struct open_pages *draft_pages(struct draft *draft, uint32_t actor)
{
    if (UNLIKELY(actor / PAGE_ENTRIES != draft->open.number))
        draft_turn_pages(draft, actor);
    return &draft->open;
}

/* An actor's part of the draft. */
struct edit {
    uint32_t index;
    struct entry *entry;
};

/* What these return stays put until the draft is published. */
static inline struct edit draft_actor(struct draft *draft, uint32_t actor)
{
    return (struct edit){actor, &draft_pages(draft, actor)->entries[actor % PAGE_ENTRIES]};
}

struct view *draft_view(struct draft *draft, uint32_t view);
const struct actor_list **draft_dependants(struct draft *draft, uint32_t actor);
struct spots **draft_cell(struct draft *draft, uint32_t cell);

/* The draft's own copy of a block that was last written in frame `*written`, or zeros for NULL. */
void *draft_own(struct draft *draft, const void *block, size_t size, uint64_t *written);

/* Lets go of a block that says in which frame it was made. */
void draft_drop(struct draft *draft, const void *block, size_t size, uint64_t made_in);

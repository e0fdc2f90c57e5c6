#include "control/world/builder/lists.h"

static size_t list_size(uint32_t capacity)
{
    return sizeof(struct actor_list) + capacity * sizeof(uint32_t);
}

static void drop(struct draft *draft, const struct actor_list **list)
{
    if (*list)
        draft_drop(draft, *list, list_size((*list)->capacity), (*list)->made_in);
    *list = NULL;
}

/* The draft's own copy, with room for one more. */
static struct actor_list *edit(struct draft *draft, const struct actor_list **list)
{
    const struct actor_list *old = *list;
    uint32_t count = old ? old->count : 0, capacity = count + count / 2 + 4;
    if (old && old->made_in == draft->next->frame && count < old->capacity)
        return (struct actor_list *)old;

    struct actor_list *own = heap_alloc(draft->heap, list_size(capacity));
    *own = (struct actor_list){draft->next->frame, count, capacity};
    if (old)
        memcpy(own->actors, old->actors, count * sizeof *own->actors);
    drop(draft, list);
    *list = own;
    return own;
}

uint32_t list_add(struct draft *draft, const struct actor_list **list, uint32_t actor)
{
    struct actor_list *own = edit(draft, list);
    own->actors[own->count] = actor;
    return own->count++;
}

uint32_t list_remove(struct draft *draft, const struct actor_list **list, uint32_t place)
{
    struct actor_list *own = edit(draft, list);
    uint32_t moved = own->actors[place] = own->actors[--own->count];
    if (!own->count)
        drop(draft, list);
    return moved;
}

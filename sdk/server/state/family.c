#include "sdk/server/state/family.h"

bool family_found(struct roster_actor *actor)
{
    if (!actor->family)
        actor->family = allocate_zeroed(actor->cls->allocator, sizeof *actor->family);
    return actor->family;
}

bool family_join(struct roster_actor *member, struct roster_actor *head)
{
    if (!family_found(member) || !family_found(head))
        return false;
    struct roster_actor *next = head->family->first_member;
    member->family->head = head;
    member->family->next = next;
    if (next)
        next->family->previous = member;
    head->family->first_member = member;
    return true;
}

void family_leave(struct roster_actor *actor)
{
    struct roster_family *family = actor->family;
    if (!family)
        return;
    for (struct roster_actor *member = family->first_member; member; member = member->family->next)
        member->family->head = NULL;
    if (family->next)
        family->next->family->previous = family->previous;
    if (family->previous)
        family->previous->family->next = family->next;
    else if (family->head)
        family->head->family->first_member = family->next;
    deallocate(actor->cls->allocator, family);
    actor->family = NULL;
}

struct roster_actor *family_next(const struct roster_actor *root, const struct roster_actor *at)
{
    if (at->family && at->family->first_member)
        return at->family->first_member;
    for (; at != root && at->family; at = at->family->head)
        if (at->family->next)
            return at->family->next;
    return NULL;
}

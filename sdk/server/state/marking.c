#include "sdk/server/state/marking.h"

#include "protocol/operation.h"

void marking_init(struct marking *marking, const struct throng_allocator *allocator)
{
    marking->ran.allocator = marking->held.allocator = allocator;
    marking->unsent.operations.allocator = allocator;
}

void marking_free(struct marking *marking)
{
    marks_free(&marking->ran);
    marks_free(&marking->held);
    buffer_free(&marking->unsent.operations);
}

bool marking_has_run(const struct marking *marking, uint64_t handle, struct mark call)
{
    return marks_cover(&marking->ran, handle_index(handle), handle, call);
}

bool marking_note(struct marking *marking, uint64_t handle, struct mark call)
{
    uint8_t *at = buffer_reserve(&marking->unsent.operations, CALL_MARK_BYTES);
    if (!at || !marks_raise(&marking->ran, handle_index(handle), handle, call))
        return false;
    buffer_advance(&marking->unsent.operations, put_mark(at, handle, call));
    marking->unsent.count++;
    return true;
}

bool marking_inherit(struct marking *marking, uint64_t handle, struct mark mark)
{
    return marks_raise(&marking->ran, handle_index(handle), handle, mark) &&
           marks_raise(&marking->held, handle_index(handle), handle, mark);
}

bool marking_hold(struct marking *marking, const struct roster *roster)
{
    struct pending *unsent = &marking->unsent;
    for (size_t at = unsent->held_bytes; at < unsent->operations.size; at += CALL_MARK_BYTES) {
        struct reader in = reader_of(unsent->operations.data + at, CALL_MARK_BYTES);
        struct operation mark = {0};
        operation_read(&in, &mark);
        if (roster_find(roster, mark.actor) &&
            !marks_raise(&marking->held, handle_index(mark.actor), mark.actor,
                         (struct mark){mark.connection_id, mark.value}))
            return false;
    }
    pending_hold(unsent);
    return true;
}

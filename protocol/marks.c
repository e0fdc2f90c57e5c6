#include "protocol/marks.h"

#include "protocol/feed.h"

struct marked {
    uint64_t name;
    struct mark marks[MARKS_PER_ACTOR]; /* the latest first; serial 0 is none */
};

static struct marked *find(const struct marks *marks, uint32_t index, uint64_t name)
{
    struct marked *marked = index < marks->capacity ? marks->by_index[index] : NULL;
    return marked && marked->name == name ? marked : NULL;
}

static struct marked *add(struct marks *marks, uint32_t index, uint64_t name)
{
    struct marked **by_index = array_grow(marks->allocator, marks->by_index, &marks->capacity,
                                          index + 1, sizeof(struct marked *));
    if (!by_index)
        return NULL;
    marks->by_index = by_index;
    if (!by_index[index])
        by_index[index] = allocate(marks->allocator, sizeof(struct marked));
    if (by_index[index])
        *by_index[index] = (struct marked){.name = name};
    return by_index[index];
}

/* Of that connection's mark, or else of the oldest. */
static size_t place_of(const struct marked *marked, uint64_t connection_id)
{
    size_t place = 0;
    while (place < MARKS_PER_ACTOR - 1 && marked->marks[place].connection_id != connection_id)
        place++;
    return place;
}

bool marks_cover(const struct marks *marks, uint32_t index, uint64_t name, struct mark call)
{
    const struct marked *marked = find(marks, index, name);
    const struct mark *mark = marked ? &marked->marks[place_of(marked, call.connection_id)] : NULL;
    return mark && mark->connection_id == call.connection_id && mark->serial >= call.serial;
}

bool marks_may_have_lost(const struct marks *marks, uint32_t index, uint64_t name,
                         uint64_t connection_id)
{
    const struct marked *marked = find(marks, index, name);
    const struct mark *mark = marked ? &marked->marks[place_of(marked, connection_id)] : NULL;
    return mark && mark->serial && mark->connection_id != connection_id;
}

bool marks_raise(struct marks *marks, uint32_t index, uint64_t name, struct mark mark)
{
    if (marks_cover(marks, index, name, mark))
        return true;
    struct marked *marked = find(marks, index, name) ?: add(marks, index, name);
    if (!marked)
        return false;
    memmove(marked->marks + 1, marked->marks, place_of(marked, mark.connection_id) * sizeof mark);
    marked->marks[0] = mark;
    return true;
}

uint8_t *put_mark(uint8_t *at, uint64_t handle, struct mark mark)
{
    at = put_u64(put_u8(at, OPERATION_MARK), handle);
    return put_u64(put_u64(at, mark.connection_id), mark.serial);
}

uint8_t *marks_put(const struct marks *marks, uint32_t index, uint64_t name, uint64_t handle,
                   uint8_t *at)
{
    const struct marked *marked = find(marks, index, name);
    for (size_t place = marked ? MARKS_PER_ACTOR : 0; place--;)
        if (marked->marks[place].serial)
            at = put_mark(at, handle, marked->marks[place]);
    return at;
}

void marks_free(struct marks *marks)
{
    for (uint32_t index = 0; index < marks->capacity; index++)
        deallocate(marks->allocator, marks->by_index[index]);
    deallocate(marks->allocator, marks->by_index);
}

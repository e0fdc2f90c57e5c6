/*
 * A pen writes parts of the world as the operations of protocol/feed.h. It only reads the world.
 *
 * An observer's names need no table at either end of a stream: a handle is made of an actor's index
 * and its NetGUID, and classes are numbered as the world has them. A source's names are its own
 * handles, and NetGUIDs for the actors of others; its classes and assets are declared as they come.
 */
#pragma once

#include "control/world/sequencer/sequencer.h"
#include "control/world/tap/passage.h"

struct pen {
    const struct sequencer *sequencer;
    const struct snapshot *snapshot; /* the newest */
    const struct source *source;     /* whose names it uses, or NULL for an observer's */
    struct buffer *preface, *out;    /* `out` gets the operations, and may be changed */
    uint32_t level_class;            /* its index, or UINT32_MAX; no feed declares it */
    struct map classes, assets;      /* that a source's names have declared */
};

/* Empties the passage, and begins its FRAME. pen_finish() must follow. */
struct pen pen_begin(const struct world *world, const struct source *source,
                     struct passage *passage, uint64_t frame, uint64_t time_us);
void pen_finish(struct pen *pen, struct passage *passage);

/* These two are for an observer, who must be given each in the world's order. */
void pen_declare_class(struct pen *pen, uint32_t cls);
void pen_declare_asset(struct pen *pen, const char *path, size_t size);

/* Names --------------------------------------------------------------------------------------- */

static inline const struct throng_class *pen_layout(const struct pen *pen, uint32_t index)
{
    return sequencer_layout(pen->sequencer, &pen->sequencer->actors[index]);
}

/* 0 for NO_ACTOR. */
static inline uint64_t pen_name(const struct pen *pen, uint32_t index)
{
    if (index == NO_ACTOR)
        return 0;
    const struct tracked *actor = &pen->sequencer->actors[index];
    if (!pen->source)
        return handle_make(index, actor->guid);
    return actor->source == pen->source ? tracked_name(actor) : actor->guid;
}

uint16_t pen_number_class(struct pen *pen, uint32_t cls);

/* The number of an actor's class. */
static inline uint16_t pen_class(struct pen *pen, uint32_t index)
{
    uint32_t cls = pen->sequencer->actors[index].cls;
    return pen->source ? pen_number_class(pen, cls) : (uint16_t)(cls - (cls > pen->level_class));
}

/* Operations ---------------------------------------------------------------------------------- */

/* Begins one whose first field is a u64, with room for `size` bytes besides its fixed fields. */
static inline uint8_t *pen_open(struct pen *pen, enum feed_operation type, uint64_t first,
                                size_t size)
{
    uint8_t *at = must_have(buffer_reserve(pen->out, MAX_ENTRY_HEAD_BYTES + size));
    return put_u64(put_u8(at, type), first);
}

static inline void pen_close(struct pen *pen, const uint8_t *end)
{
    buffer_advance(pen->out, end);
}

/* One whose only field is an actor. */
static inline void pen_mark(struct pen *pen, enum feed_operation type, uint32_t index)
{
    pen_close(pen, pen_open(pen, type, pen_name(pen, index), 0));
}

/* Puts a copy of a value in the pen's names. */
void pen_translate(struct pen *pen, const struct property *property, uint8_t *stored);

/* A WRITE, a value at a time. One that gets none is left out. */
struct writing {
    uint8_t *values, *at;
    uint16_t count;
};

static inline struct writing pen_open_write(struct pen *pen, uint32_t index)
{
    const struct throng_class *layout = pen_layout(pen, index);
    uint8_t *at = pen_open(pen, OPERATION_WRITE, pen_name(pen, index),
                           (size_t)layout->property_count + layout->state_size);
    at = put_u16(at, pen_class(pen, index)) + sizeof(uint16_t);
    return (struct writing){at, at, 0};
}

/* Returns the value's size. */
static inline size_t pen_value(struct pen *pen, struct writing *writing,
                               const struct throng_class *layout, uint32_t number,
                               const uint8_t *stored)
{
    const struct property *property = &layout->properties[number];
    uint8_t *copy = put_u8(writing->at, (uint8_t)number);
    writing->at = property_copy(property, copy, stored);
    writing->count++;
    if (UNLIKELY(property->has_actors || property->has_assets))
        pen_translate(pen, property, copy);
    return (size_t)(writing->at - copy);
}

static inline void pen_close_write(struct pen *pen, struct writing writing)
{
    put_u16(writing.values - sizeof writing.count, writing.count);
    if (writing.count)
        pen_close(pen, writing.at);
}

static inline void pen_core(struct pen *pen, uint32_t index, const uint8_t *state)
{
    const struct throng_class *layout = pen_layout(pen, index);
    struct writing writing = pen_open_write(pen, index);
    for (uint32_t i = 0; i < layout->property_count; i++)
        if (!layout->properties[i].bulk)
            pen_value(pen, &writing, layout, i, state + layout->properties[i].offset);
    pen_close_write(pen, writing);
}

/* Writes what `state` has and `base` has not. */
void pen_differences(struct pen *pen, uint32_t index, const uint8_t *base, const uint8_t *state);

void pen_item(struct pen *pen, uint32_t index, uint8_t property, enum item_edit edit,
              const uint8_t *bytes, size_t size);

/* Puts a bulk property back to what a spawn starts from. */
void pen_reset_items(struct pen *pen, uint32_t index, uint8_t property);

/* A RAZE for each placement in an item of a level's actor, but those of the set `known`. */
void pen_razes(struct pen *pen, uint32_t level, const uint8_t *item, uint64_t known);

void pen_call(struct pen *pen, uint32_t index, uint8_t rpc, const uint8_t *args, uint32_t size);
void pen_owner(struct pen *pen, uint32_t index);

/* `value` is as a frame has it. */
void pen_trait(struct pen *pen, uint32_t index, uint8_t trait, uint64_t value);
void pen_hide(struct pen *pen, uint32_t index, uint64_t client_id, bool is_hidden);

/* `point` is x, y, z and the yaw in degrees. */
void pen_view_point(struct pen *pen, uint64_t client_id, uint8_t viewer, const double point[4]);
void pen_view_actor(struct pen *pen, uint64_t client_id, uint8_t viewer, uint32_t target);
void pen_client_trait(struct pen *pen, uint64_t client_id, uint8_t trait, uint64_t value);

void pen_whole(struct pen *pen);
void pen_due(struct pen *pen);

#include "control/world/sequencer/sequencer.h"

#include <stdlib.h>

#include "control/world/frame.h"
#include "protocol/schema/definition.h"

void sequencer_init(struct sequencer *sequencer, const struct world_config *config,
                    struct heap *heap, const struct views *views, uint64_t phase_salt)
{
    sequencer->config = config;
    sequencer->heap = heap;
    sequencer->views = views;
    sequencer->phase_salt = phase_salt;
    sequencer->next_due_us = UINT64_MAX;
    sequencer->frame_number = config->first_frame;
}

void sequencer_destroy(struct sequencer *sequencer)
{
    for (uint32_t i = 0; i < sequencer->class_count; i++)
        class_destroy(sequencer->classes[i].layout);
    free(sequencer->actors);
    free(sequencer->free_actors.items);
    free(sequencer->written.items);
    free(sequencer->considered.items);
    free(sequencer->spawned);
    map_free(&sequencer->actors_by_guid);
    buffer_free(&sequencer->kicks);
    buffer_free(&sequencer->call_entries);
    buffer_free(&sequencer->frame);
    buffer_free(&sequencer->late_entries);
}

int sequencer_find_class(const struct sequencer *sequencer, const char *path)
{
    for (uint32_t i = 0; i < sequencer->class_count; i++)
        if (strcmp(sequencer->classes[i].layout->spec.path, path) == 0)
            return (int)i;
    return -1;
}

void sequencer_add_class(struct sequencer *sequencer, struct throng_class *layout)
{
    double update_hz = layout->spec.update_hz;
    bool every_frame = update_hz == 0 || update_hz >= sequencer->config->model.tick_hz;
    assert(sequencer->class_count < MAX_CLASSES);
    sequencer->classes[sequencer->class_count++] =
        (struct known_class){layout, every_frame ? 0 : (uint64_t)(US_PER_S / update_hz)};
}

void sequencer_forget_source(struct sequencer *sequencer, const struct source *source)
{
    for (uint32_t i = 0; i < source->binding_capacity; i++)
        if (source->bindings[i].handle)
            sequencer->actors[source->bindings[i].actor].source = NULL;
}

static void announce_classes(struct sequencer *sequencer)
{
    struct buffer *frame = &sequencer->frame;
    for (; sequencer->classes_announced < sequencer->class_count; sequencer->classes_announced++) {
        uint64_t guid = 2UL * sequencer->classes_announced + 1; /* static NetGUIDs are odd */
        uint8_t *at = must_have(buffer_reserve(frame, MAX_ENTRY_HEAD_BYTES));
        buffer_advance(frame, put_u32(put_u64(put_u8(at, ENTRY_CLASS), guid), 0));
        size_t start = frame->size;
        must(definition_write(sequencer->classes[sequencer->classes_announced].layout, frame));
        put_u32(frame->data + start - sizeof(uint32_t), (uint32_t)(frame->size - start));
    }
}

static void bury(struct sequencer *sequencer, uint32_t index)
{
    struct tracked *actor = &sequencer->actors[index];
    uint8_t *at = must_have(buffer_reserve(&sequencer->frame, MAX_ENTRY_HEAD_BYTES));
    buffer_advance(&sequencer->frame, put_u32(put_u8(at, ENTRY_DESTROY), index));

    if (actor->source)
        actor->source->bindings[actor->handle_index].handle = 0;
    map_remove(&sequencer->actors_by_guid, actor->guid);
    heap_free(sequencer->heap, actor->state,
              2UL * sequencer->classes[actor->cls].layout->state_size);
    *actor = (struct tracked){0};
    indices_push(&sequencer->free_actors, index);
    sequencer->actor_count--;
}

bool sequencer_make_frame(struct sequencer *sequencer, uint64_t now_us, bool even_if_empty)
{
    struct buffer *frame = &sequencer->frame;
    const struct indices *considered = &sequencer->considered;

    frame->size = 0;
    uint8_t *at = must_have(buffer_reserve(frame, FRAME_HEADER_BYTES));
    at = put_u64(put_u16(at, FRAME_VERSION), sequencer->frame_number + 1);
    buffer_advance(frame, put_u64(at, now_us));
    announce_classes(sequencer);

    build_consider_list(sequencer, now_us);
    for (uint32_t i = 0; i < considered->count; i++)
        compare_properties(sequencer, considered->items[i]);

    must(buffer_append(frame, sequencer->late_entries.data, sequencer->late_entries.size));
    must(buffer_append(frame, sequencer->call_entries.data, sequencer->call_entries.size));
    sequencer->late_entries.size = sequencer->call_entries.size = 0;
    for (uint32_t i = 0; i < considered->count; i++)
        if (sequencer->actors[considered->items[i]].destroyed)
            bury(sequencer, considered->items[i]);

    if (frame->size == FRAME_HEADER_BYTES && !even_if_empty)
        return false;
    sequencer->frame_number++;
    return true;
}

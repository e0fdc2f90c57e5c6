#include "control/world/sequencer/sequencer.h"

#include <stdlib.h>

#include "control/world/builder/standings.h"
#include "control/world/frame.h"
#include "protocol/schema/definition.h"

void sequencer_init(struct sequencer *sequencer, const struct world_config *config,
                    struct heap *heap, const struct standings *standings, uint64_t phase_salt)
{
    sequencer->config = config;
    sequencer->heap = heap;
    sequencer->views = standings->views;
    sequencer->standings = standings;
    sequencer->world_id = standings->draft->published->world_id;
    inheritance_init(&sequencer->inheritance, sequencer->world_id);
    sequencer->phase_salt = phase_salt;
    sequencer->next_due_us = UINT64_MAX;
    sequencer->frame_number = config->first_frame;
}

void sequencer_destroy(struct sequencer *sequencer)
{
    for (uint32_t i = 0; i < sequencer->actor_end; i++)
        annex_destroy(sequencer_layout(sequencer, &sequencer->actors[i]),
                      sequencer->actors[i].annex);
    assets_free(&sequencer->assets);
    for (uint32_t i = 0; i < sequencer->class_count; i++)
        class_destroy(sequencer->classes[i].layout);
    free(sequencer->actors);
    free(sequencer->free_actors.items);
    free(sequencer->written.items);
    free(sequencer->considered.items);
    free(sequencer->ended.items);
    free(sequencer->spawned);
    free(sequencer->transfers.handings);
    free(sequencer->transfers.moved.items);
    map_free(&sequencer->actors_by_guid);
    map_free(&sequencer->inheritance.buried);
    loose_links_free(&sequencer->loose_links);
    marks_free(&sequencer->marks);
    buffer_free(&sequencer->call_numbers.lacking);
    buffer_free(&sequencer->dismissals);
    buffer_free(&sequencer->settings_made);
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
    const struct model *model = &sequencer->config->model;
    const struct throng_class_spec *spec = &layout->spec;
    bool every_frame = spec->update_hz == 0 || spec->update_hz >= model->tick_hz;
    double slowest_hz = spec->min_update_hz != 0 ? spec->min_update_hz : model->min_update_hz;
    bool slides = spec->adaptive && slowest_hz < (every_frame ? model->tick_hz : spec->update_hz);
    assert(sequencer->class_count < MAX_CLASSES);
    sequencer->classes[sequencer->class_count++] =
        (struct known_class){layout, every_frame ? 0 : (uint64_t)(US_PER_S / spec->update_hz),
                             .slowest_period_us = slides ? (uint64_t)(US_PER_S / slowest_hz) : 0};
}

void sequencer_note_setting(struct sequencer *sequencer, struct setting_made setting)
{
    must(buffer_append(&sequencer->settings_made, &setting, sizeof setting));
}

void sequencer_forget_source(struct sequencer *sequencer, const struct source *source)
{
    for (uint32_t i = 0; i < source->binding_capacity; i++)
        if (source->bindings[i].handle && source->bindings[i].cls != ALIAS_CLASS)
            sequencer->actors[source->bindings[i].actor].source = NULL;
    for (uint32_t i = 0; source->arrival_capacity && i < sequencer->actor_end; i++)
        if (sequencer->actors[i].source == source)
            sequencer->actors[i].source = NULL;
}

uint8_t *entry_begin(struct buffer *entries)
{
    return must_have(buffer_reserve(entries, MAX_ENTRY_HEAD_BYTES));
}

void sequencer_load_level(struct sequencer *sequencer, const struct member *member,
                          struct loaded_level level, bool loaded)
{
    uint8_t *at = put_u8(entry_begin(&sequencer->late_entries), ENTRY_LEVEL);
    at = put_u8(put_u64(put_u64(at, member->client_id), member->connection_id), loaded);
    buffer_advance(&sequencer->late_entries,
                   put_u64(put_u64(put_u16(at, level.number), level.key), level.hash));
    sequencer->next_due_us = 0;
}

static void announce_classes(struct sequencer *sequencer)
{
    struct buffer *frame = &sequencer->frame;
    for (; sequencer->classes_announced < sequencer->class_count; sequencer->classes_announced++) {
        uint64_t guid = 2UL * sequencer->classes_announced + 1; /* static NetGUIDs are odd */
        buffer_advance(frame, put_u32(put_u64(put_u8(entry_begin(frame), ENTRY_CLASS), guid), 0));
        size_t start = frame->size;
        must(definition_write(sequencer->classes[sequencer->classes_announced].layout, frame));
        put_u32(frame->data + start - sizeof(uint32_t), (uint32_t)(frame->size - start));
    }
}

static void announce_assets(struct sequencer *sequencer)
{
    struct buffer *frame = &sequencer->frame;
    while (sequencer->assets_announced < sequencer->assets.count) {
        const char *path = sequencer->assets.paths[sequencer->assets_announced++];
        buffer_advance(frame,
                       put_u8(put_u8(entry_begin(frame), ENTRY_ASSET), (uint8_t)strlen(path)));
        must(buffer_append(frame, path, strlen(path)));
    }
}

static void put_endings(struct sequencer *sequencer)
{
    struct buffer *frame = &sequencer->frame;
    for (uint32_t i = 0; i < sequencer->ended.count; i++) {
        uint32_t index = sequencer->ended.items[i];
        enum entry_type type = sequencer->actors[index].torn_off ? ENTRY_TEAR_OFF : ENTRY_DESTROY;
        buffer_advance(frame, put_u32(put_u8(entry_begin(frame), type), index));
    }
}

void sequencer_finish_frame(struct sequencer *sequencer)
{
    for (uint32_t i = 0; i < sequencer->ended.count; i++)
        lifetime_bury(sequencer, sequencer->ended.items[i]);
    sequencer->ended.count = 0;
}

bool sequencer_make_frame(struct sequencer *sequencer, uint64_t now_us, bool even_if_empty)
{
    struct buffer *frame = &sequencer->frame;

    frame->size = 0;
    uint8_t *at = must_have(buffer_reserve(frame, FRAME_HEADER_BYTES));
    at = put_u64(put_u16(at, FRAME_VERSION), sequencer->frame_number + 1);
    buffer_advance(frame, put_u64(put_u64(at, now_us), sequencer->timekeeper.time_us));
    announce_classes(sequencer);
    announce_assets(sequencer);

    build_consider_list(sequencer, now_us);
    compare_properties(sequencer);

    must(buffer_append(frame, sequencer->late_entries.data, sequencer->late_entries.size));
    must(buffer_append(frame, sequencer->call_entries.data, sequencer->call_entries.size));
    sequencer->late_entries.size = sequencer->call_entries.size = 0;
    put_endings(sequencer);

    if (frame->size == FRAME_HEADER_BYTES && !even_if_empty)
        return false;
    sequencer->frame_number++;
    return true;
}

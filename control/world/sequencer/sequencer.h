/*
 * The sequencer: it turns commits into frames.
 *
 *     validate_commit -> apply_commit -> build_consider_list -> compare_properties -> a frame
 *
 * It holds each actor twice: as last written, and the *shadow*, as last put in a frame.
 */
#pragma once

#include "control/world/heap.h"
#include "dataplane/snapshot.h"
#include "protocol/base/map.h"
#include "protocol/feed.h"

struct views;

struct known_class {
    struct throng_class *layout;
    uint64_t period_us; /* between updates; 0 for every frame */
};

struct tracked {
    uint64_t guid; /* 0 when the index is free */
    uint64_t owner;
    uint64_t next_update_us;
    uint8_t *state;        /* followed by the shadow */
    struct source *source; /* that spawned it, while it is attached */
    uint32_t handle_index;
    uint16_t cls;
    bool listed; /* in `written` */
    bool is_new; /* these three make it due at once */
    bool forced;
    bool destroyed;
    bool owner_changed;
    bool has_initial; /* a new actor whose shadow holds its initial values */
};

struct binding {
    uint64_t handle; /* 0 when free */
    uint32_t actor;  /* NO_ACTOR from validation until the spawn */
    uint16_t cls;
};

struct source {
    struct source *next;
    struct source_events events;
    struct indices classes;   /* by the source's number for them */
    struct binding *bindings; /* by handle index */
    uint32_t binding_capacity;
};

/* NULL for a handle whose actor is gone, or never was. */
static inline struct binding *source_binding(const struct source *source, uint64_t handle)
{
    uint32_t index = handle_index(handle);
    bool bound = index < source->binding_capacity && source->bindings[index].handle == handle;
    return bound ? &source->bindings[index] : NULL;
}

struct sequencer {
    const struct world_config *config;
    struct heap *heap;
    const struct views *views; /* only to hold commits to MAX_CLIENTS */
    uint64_t phase_salt;

    struct known_class classes[MAX_CLASSES];
    uint32_t class_count;

    struct tracked *actors;
    uint32_t actor_end, actor_capacity, actor_count;
    struct indices free_actors;
    struct map actors_by_guid;
    uint64_t guids_issued;

    struct indices written;    /* actors that may differ from their shadow */
    struct indices considered; /* those of them that are due in this frame */
    uint64_t next_due_us;      /* the soonest of the rest */

    struct spawned *spawned; /* by the commit in hand */
    uint32_t spawned_count, spawned_capacity;

    struct buffer kicks; /* client ids, by the commit in hand */

    uint64_t frame_number;
    uint32_t classes_announced;
    struct buffer frame;
    struct buffer call_entries;
    struct buffer late_entries; /* views and traits, which follow the spawns that they may name */
};

void sequencer_init(struct sequencer *sequencer, const struct world_config *config,
                    struct heap *heap, const struct views *views, uint64_t phase_salt);
void sequencer_destroy(struct sequencer *sequencer);

/* The class's index, or -1. */
int sequencer_find_class(const struct sequencer *sequencer, const char *path);

/* Takes `layout`, whose path is new. There must be room. */
void sequencer_add_class(struct sequencer *sequencer, struct throng_class *layout);

/* An actor's index, by NetGUID or by `source`'s handle, or NO_ACTOR. */
static inline uint32_t sequencer_find_actor(const struct sequencer *sequencer,
                                            const struct source *source, uint64_t name)
{
    static_assert(MAP_NONE == NO_ACTOR, "a miss in the map is no actor");
    if (!is_handle(name))
        return map_get(&sequencer->actors_by_guid, name);
    const struct binding *binding = source_binding(source, name);
    return binding ? binding->actor : NO_ACTOR;
}

void sequencer_forget_source(struct sequencer *sequencer, const struct source *source);

/*
 * Makes the next frame, in `sequencer->frame`, from what has been applied and is due. If nothing
 * is, it makes one only when `even_if_empty`, and otherwise returns false.
 */
bool sequencer_make_frame(struct sequencer *sequencer, uint64_t now_us, bool even_if_empty);

/* The stages. A commit that fails validation leaves no trace; one that passes must be applied. */
bool validate_commit(struct sequencer *sequencer, struct source *source, struct reader operations,
                     struct throng_error *error);
void apply_commit(struct sequencer *sequencer, struct source *source, struct reader operations);
void build_consider_list(struct sequencer *sequencer, uint64_t now_us);
void compare_properties(struct sequencer *sequencer, uint32_t index);

/*
 * The sequencer: it turns commits into frames.
 *
 *     validate_commit -> apply_commit -> build_consider_list -> compare_properties -> a frame
 */
#pragma once

#include "control/world/frame.h"
#include "control/world/sequencer/bulk_cells.h"
#include "control/world/sequencer/call_numbers.h"
#include "control/world/sequencer/inheritance.h"
#include "control/world/sequencer/lifetime.h"
#include "control/world/sequencer/loose_links.h"
#include "control/world/sequencer/tenure.h"
#include "control/world/sequencer/timekeeper.h"
#include "control/world/sequencer/tracked.h"
#include "control/world/sequencer/whole.h"
#include "control/world/source.h"
#include "dataplane/mailbox.h"
#include "dataplane/snapshot.h"
#include "protocol/base/map.h"
#include "protocol/feed.h"
#include "protocol/marks.h"
#include "protocol/schema/asset.h"

struct standings;
struct views;

struct known_class {
    struct throng_class *layout;
    uint64_t period_us;         /* between updates; 0 for every frame */
    uint64_t slowest_period_us; /* 0 unless it is adaptive */
    uint32_t actor_count;
};

/* A kick, or a refusal. */
struct dismissal {
    uint64_t client_id, connection_id; /* 0: whichever it has */
    enum throng_disconnect_reason reason;
    struct refusal refusal;
};

/* A commit's word on one of a client's viewers or traits. */
struct setting_made {
    uint64_t client_id;
    uint32_t which, setter; /* as in struct client */
};

struct sequencer {
    const struct world_config *config;
    struct heap *heap;
    const struct views *views; /* these two only to see how the last frame left things */
    const struct standings *standings;
    struct source *const *sources; /* the head of their list */
    uint64_t phase_salt;

    struct known_class classes[MAX_CLASSES];
    uint32_t class_count;
    struct assets assets;

    struct tracked *actors;
    uint32_t actor_end, actor_capacity, actor_count;
    struct indices free_actors;
    struct map actors_by_guid;
    uint64_t guids_issued[2]; /* by whether they are static */
    uint64_t world_id;
    struct inheritance inheritance;

    struct indices written;    /* actors that may differ from their shadow */
    struct indices considered; /* those of them that are due in this frame */
    struct indices ended;      /* and those of these that are destroyed */
    uint64_t next_due_us;      /* the soonest of the rest */

    struct spawned *spawned; /* by the commit in hand */
    uint32_t spawned_count, spawned_capacity;

    /* By the commit in hand too. */
    struct buffer dismissals, settings_made;
    struct whole whole;
    struct transfers transfers;
    uint64_t consumed; /* a kept call's number, or 0 */
    struct commit_time commit_time;

    struct timekeeper timekeeper;
    uint64_t frame_number;
    uint32_t classes_announced, assets_announced;
    struct buffer frame;
    struct buffer call_entries;
    struct buffer late_entries; /* views and traits, which follow the spawns that they may name */

    struct marks marks; /* by index and NetGUID */
    struct call_numbers call_numbers;
    struct loose_links loose_links;
};

void sequencer_init(struct sequencer *sequencer, const struct world_config *config,
                    struct heap *heap, const struct standings *standings, uint64_t phase_salt);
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

/* The same for one that is only referred to, which an alias may name. */
static inline uint32_t sequencer_find_target(const struct sequencer *sequencer,
                                             const struct source *source, uint64_t name)
{
    return sequencer_find_actor(sequencer, source, source_alias_guid(source, name) ?: name);
}

/* Walks an actor and then its subobjects. NO_ACTOR after the last. */
static inline uint32_t family_after(const struct sequencer *sequencer, uint32_t outer, uint32_t at)
{
    const struct annex *annex = sequencer->actors[at].annex;
    return !annex ? NO_ACTOR : at == outer ? annex->first_child : annex->next_child;
}

/* Dynamic NetGUIDs are even. Static ones are odd, and the classes have the first of them. */
static inline uint64_t guid_numbered(uint64_t number, bool is_static)
{
    return is_static ? 2 * (MAX_CLASSES + number) + 1 : 2 * number;
}

static inline uint64_t sequencer_highest_guid(const struct sequencer *sequencer)
{
    const uint64_t *issued = sequencer->guids_issued;
    return max_u64(guid_numbered(issued[false], false), guid_numbered(issued[true], true));
}

/* No actor has existed, so it can still adopt an id. */
static inline bool sequencer_is_blank(const struct sequencer *sequencer)
{
    return !sequencer->guids_issued[false] && !sequencer->guids_issued[true];
}

static inline const struct throng_class *sequencer_layout(const struct sequencer *sequencer,
                                                          const struct tracked *actor)
{
    return sequencer->classes[actor->cls].layout;
}

/* Notes that the actor may now differ from its shadow. NULL if it is gone. */
static inline struct tracked *sequencer_touch(struct sequencer *sequencer, uint32_t index)
{
    if (index == NO_ACTOR || sequencer->actors[index].destroyed)
        return NULL;
    struct tracked *actor = &sequencer->actors[index];
    if (!actor->listed)
        indices_push(&sequencer->written, index);
    actor->listed = true;
    return actor;
}

/* Room for the head of an entry, which buffer_advance() then ends. */
uint8_t *entry_begin(struct buffer *entries);

/* Puts in the next frame that a connection has loaded a level, or no longer has it. */
void sequencer_load_level(struct sequencer *sequencer, const struct member *member,
                          struct loaded_level level, bool loaded);

/* Notes who has set a client's viewer or trait: see struct client. */
void sequencer_note_setting(struct sequencer *sequencer, struct setting_made setting);

void sequencer_forget_source(struct sequencer *sequencer, const struct source *source);

/*
 * Makes the next frame, in `sequencer->frame`, from what has been applied and is due. If nothing
 * is, it makes one only when `even_if_empty`, and otherwise returns false.
 */
bool sequencer_make_frame(struct sequencer *sequencer, uint64_t now_us, bool even_if_empty);

/* After each frame that was made. Until then, the actors that it ends can still be looked at. */
void sequencer_finish_frame(struct sequencer *sequencer);

/* The stages. A commit that fails validation leaves no trace; one that passes must be applied. */
bool validate_commit(struct sequencer *sequencer, struct source *source, struct reader operations,
                     struct throng_error *error);
void apply_commit(struct sequencer *sequencer, struct source *source, struct reader operations);
void build_consider_list(struct sequencer *sequencer, uint64_t now_us);
void compare_properties(struct sequencer *sequencer);

/* Those of its actors that are written wait no longer. Unlike forced ones, they keep to bands. */
void make_due(struct sequencer *sequencer, const struct source *source);

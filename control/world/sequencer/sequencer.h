/*
 * The sequencer: it turns commits into frames.
 *
 *     validate_commit -> apply_commit -> build_consider_list -> compare_properties -> a frame
 *
 * It holds each actor twice: as last written, and the *shadow*, as last put in a frame.
 */
#pragma once

#include "control/world/frame.h"
#include "control/world/sequencer/inheritance.h"
#include "control/world/sequencer/loose_links.h"
#include "control/world/sequencer/tallies.h"
#include "control/world/sequencer/tenure.h"
#include "control/world/sequencer/whole.h"
#include "control/world/source.h"
#include "control/world/timekeeper.h"
#include "dataplane/mailbox.h"
#include "dataplane/snapshot.h"
#include "protocol/base/map.h"
#include "protocol/feed.h"
#include "protocol/marks.h"
#include "protocol/schema/asset.h"
#include "protocol/schema/items.h"

struct standings;
struct views;

struct known_class {
    struct throng_class *layout;
    uint64_t period_us;         /* between updates; 0 for every frame */
    uint64_t slowest_period_us; /* 0 unless it is adaptive */
    uint32_t actor_count;
};

/* What few actors need. */
struct annex {
    /* A subobject is the child of its actor, and a map-placed actor of its level's. Or NO_ACTOR. */
    uint32_t outer, first_child, next_child, previous_child;
    uint64_t level_key, level_hash; /* key 0: it is of no level */
    uint32_t placement;             /* as in struct placement */
    uint64_t considered_us;         /* of an adaptive actor */
    uint64_t revision;              /* counts the edits of its items */
    uint32_t tenure;
    uint64_t first_call_to_move; /* while it is among the moved: a kept call's number, or 0 */
    struct indices edits;        /* the cells that no frame has yet: see cells.c */
    struct map edited;           /* the same, as a set */
    struct items bulk[];
};

#define NO_HANDLE UINT32_MAX

struct tracked {
    uint64_t guid; /* 0 when the index is free */
    uint64_t owner;
    uint64_t next_update_us;
    uint64_t dirty;        /* a bit for each property, modulo 64, written since it was compared */
    uint8_t *state;        /* followed by the shadow; each is padded to words, with zeros */
    struct source *source; /* with authority over it, or NULL */
    struct annex *annex;   /* or NULL */
    uint32_t handle_index; /* NO_HANDLE while it is in transit */
    uint16_t cls;
    bool listed; /* in `written` */
    bool is_new; /* these three make it due at once */
    bool forced;
    bool destroyed;
    bool torn_off;
    bool owner_changed;
    bool slowed;      /* adaptive: its wait has been set since it was listed */
    bool has_initial; /* a new actor whose shadow holds its initial values */
};

static inline size_t tracked_states_size(const struct throng_class *layout)
{
    return 2 * padded_to_words(layout->state_size);
}

static inline uint8_t *tracked_shadow(const struct tracked *actor,
                                      const struct throng_class *layout)
{
    return actor->state + padded_to_words(layout->state_size);
}

static inline bool tracked_is_level(const struct tracked *actor)
{
    return actor->annex && actor->annex->level_key && !actor->annex->placement;
}

static inline bool tracked_is_subobject(const struct tracked *actor)
{
    return actor->annex && actor->annex->outer != NO_ACTOR && !actor->annex->level_key;
}

/* It is no subobject, and of no level. Only such a one can be handed over. */
static inline bool tracked_is_free(const struct tracked *actor)
{
    return !actor->annex || (actor->annex->outer == NO_ACTOR && !actor->annex->level_key);
}

static inline bool tracked_is_in_transit(const struct tracked *actor)
{
    return actor->handle_index == NO_HANDLE;
}

static inline uint32_t tracked_tenure(const struct tracked *actor)
{
    return actor->annex ? actor->annex->tenure : 0;
}

/* What its source calls it: a handle, or until it has given it one the NetGUID. */
static inline uint64_t tracked_name(const struct tracked *actor)
{
    return tracked_is_in_transit(actor) ? actor->guid
                                        : actor->source->bindings[actor->handle_index].handle;
}

/* `actor` may be NULL. */
static inline void tracked_set_owner(struct tracked *actor, uint64_t owner)
{
    if (!actor || actor->owner == owner || tracked_is_subobject(actor))
        return;
    actor->owner = owner;
    actor->owner_changed = actor->forced = true;
}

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
    struct tallies tallies;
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

/* lifetime.c */

/*
 * Any of the four spawns, with this NetGUID, or for 0 a new one. Returns that, or 0 without room,
 * or without its outer.
 */
uint64_t lifetime_begin(struct sequencer *sequencer, struct source *source,
                        const struct operation *operation, uint64_t guid);

/* Gives an actor the state that a spawn starts from. */
void lifetime_reset_state(const struct sequencer *sequencer, struct tracked *actor);

/* Marks a placement as destroyed. It is passed over unless `level` is a level's living actor. */
void lifetime_raze(struct sequencer *sequencer, uint32_t level, uint32_t placement);
void lifetime_revive(struct sequencer *sequencer, uint32_t level, uint32_t placement);

/* A bit for each of the 64 placements in this one's word that a level's actor has as destroyed. */
uint64_t lifetime_razed(const struct sequencer *sequencer, uint32_t level, uint32_t placement);

/* With its children. It stays until its last frame is made. */
void lifetime_end(struct sequencer *sequencer, uint32_t index, const struct source *destroyer,
                  bool tears_off);

/* Frees it, once that frame has it. */
void lifetime_bury(struct sequencer *sequencer, uint32_t index);

/* It is made if need be. */
struct annex *annex_of(const struct sequencer *sequencer, struct tracked *actor);
void annex_destroy(const struct throng_class *layout, struct annex *annex);

/* cells.c */

/* Takes the item. */
void cells_set(struct tracked *actor, const struct throng_class *layout, uint8_t property,
               struct stored_item *item);

/* A NULL key removes them all. */
void cells_remove(struct tracked *actor, const struct throng_class *layout, uint8_t property,
                  const uint8_t *key);

/* Takes an actor's items away, for it to be given them all anew. */
struct annex *cells_set_aside(struct tracked *actor, const struct throng_class *layout);

/* Takes `former`. The actor keeps its new items, but only the differences count as edits. */
void cells_reconcile(struct tracked *actor, const struct throng_class *layout,
                     struct annex *former);

/* Each writes an ENTRY_BULK, unless it would be empty: of the items as initial, or of the edits. */
void cells_put_initial(const struct sequencer *sequencer, uint32_t index, struct buffer *entries);
void cells_put_edits(const struct sequencer *sequencer, uint32_t index, struct buffer *entries);

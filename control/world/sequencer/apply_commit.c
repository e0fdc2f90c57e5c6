/* Carries out a validated commit, and resolves its handles. */
#include "control/world/builder/views.h"
#include "control/world/frame.h"
#include "control/world/sequencer/sequencer.h"
#include "protocol/operation.h"
#include "protocol/schema/call.h"
#include "protocol/schema/nested.h"
#include "protocol/traits.h"

struct names {
    const struct sequencer *sequencer;
    const struct source *source;
};

static uint64_t guid_of(const void *context, uint64_t name)
{
    const struct names *names = context;
    if (!is_handle(name))
        return name;
    uint32_t target = sequencer_find_actor(names->sequencer, names->source, name);
    return target == NO_ACTOR ? source_alias_guid(names->source, name)
                              : names->sequencer->actors[target].guid;
}

/* Returns the end of the write that begins at `at`. */
ALWAYS_INLINE const uint8_t *apply_write(struct sequencer *sequencer, const struct source *source,
                                         const uint8_t *at)
{
    struct write write = write_at(at);
    uint32_t cls = source->classes.items[write.class_number];
    const struct property *properties = sequencer->classes[cls].layout->properties;
    struct tracked *actor =
        sequencer_touch(sequencer, sequencer_find_actor(sequencer, source, write.actor));
    uint8_t nobodys[MAX_CORE_BYTES], *state = actor ? actor->state : nobodys;
    uint64_t dirty = 0;

    at += WRITE_HEAD_BYTES;
    for (unsigned left = write.value_count; left; left--) {
        size_t number = *at++;
        const struct property *property = &properties[number];
        uint8_t *stored = state + property->offset;
        dirty |= bit_at(number % 64);
        at += property_copy(property, stored, at) - stored;
        if (UNLIKELY(property->has_actors))
            property_rename(property, stored, guid_of, &(struct names){sequencer, source});
    }
    if (actor)
        actor->dirty |= dirty;
    return at;
}

static void call(struct sequencer *sequencer, const struct source *source,
                 const struct operation *operation)
{
    uint32_t index = sequencer_find_actor(sequencer, source, operation->actor);
    struct tracked *actor = sequencer_touch(sequencer, index);
    const struct throng_class *layout =
        sequencer->classes[source->classes.items[operation->class_number]].layout;
    bool is_reliable = layout->spec.rpcs[operation->which].reliable;
    if ((is_reliable && !call_numbers_take_call(&sequencer->call_numbers, actor)) || !actor)
        return;
    actor->forced = true;
    if (UNLIKELY(sequencer->loose_links.count) && is_reliable &&
        layout->spec.rpcs[operation->which].to == THRONG_RPC_OWNER)
        indices_push(&sequencer->loose_links.called, index);

    uint8_t *args =
        must_have(buffer_reserve(&sequencer->call_entries, MAX_ENTRY_HEAD_BYTES + operation->size));
    args = put_u32(put_u8(put_u32(put_u8(args, ENTRY_CALL), index), operation->which),
                   operation->size);
    buffer_advance(&sequencer->call_entries, put_bytes(args, operation->bytes, operation->size));
    call_rename(layout, operation->which, args, guid_of, &(struct names){sequencer, source});
}

static void mark(struct sequencer *sequencer, const struct source *source,
                 const struct operation *operation)
{
    uint32_t index = sequencer_find_actor(sequencer, source, operation->actor);
    if (index != NO_ACTOR)
        must(marks_raise(&sequencer->marks, index, sequencer->actors[index].guid,
                         (struct mark){operation->connection_id, operation->value}));
}

static void edit_item(struct sequencer *sequencer, const struct source *source,
                      const struct operation *operation)
{
    struct tracked *actor =
        sequencer_touch(sequencer, sequencer_find_actor(sequencer, source, operation->actor));
    if (!actor)
        return;
    const struct throng_class *layout = sequencer_layout(sequencer, actor);
    if (operation->edit != ITEM_SET) {
        cells_remove(actor, layout, operation->which,
                     operation->edit == ITEM_REMOVE ? operation->bytes : NULL);
        return;
    }
    struct stored_item *item =
        must_have(stored_item_create(NULL, operation->bytes, operation->size));
    item_rename(&layout->properties[operation->which], item->bytes, guid_of,
                &(struct names){sequencer, source});
    cells_set(actor, layout, operation->which, item);
}

static void fix_initial(struct sequencer *sequencer, uint32_t index)
{
    struct tracked *actor = sequencer_touch(sequencer, index);
    if (!actor || !actor->is_new || actor->has_initial)
        return;
    cells_put_initial(sequencer, index, &sequencer->late_entries);
    const struct throng_class *layout = sequencer_layout(sequencer, actor);
    put_bytes(tracked_shadow(actor, layout), actor->state, layout->state_size);
    actor->has_initial = true;
}

/* Ends the late entry that was begun, unless it is empty, or of a WHOLE commit and no news. */
static void end_late_entry(struct sequencer *sequencer, const uint8_t *end)
{
    struct buffer *late = &sequencer->late_entries;
    const uint8_t *entry = late->data + late->size;
    if (!sequencer->whole.is_stated || (end != entry && !rules_repeat(sequencer, entry)))
        buffer_advance(late, end);
}

static void note_setting(struct sequencer *sequencer, const struct source *source,
                         uint64_t client_id, unsigned which, bool is_default)
{
    sequencer_note_setting(
        sequencer, (struct setting_made){client_id, which, is_default ? 0 : source->number});
}

static void admit(struct sequencer *sequencer, const struct source *source,
                  const struct operation *operation)
{
    uint64_t connection_id = views_connection(sequencer->views, operation->client_id);
    if (!connection_id || (operation->connection_id && operation->connection_id != connection_id))
        return;
    uint8_t *at = put_u8(entry_begin(&sequencer->late_entries), ENTRY_ADMIT);
    buffer_advance(&sequencer->late_entries,
                   put_u64(put_u64(at, operation->client_id), connection_id));
    /* A restore admits to space 0 and then sets the space, unless that is another's by now. */
    const struct views *views = sequencer->views;
    unsigned space = THRONG_MAX_VIEWERS + THRONG_CLIENT_TRAIT_SPACE;
    uint32_t setter = views->clients[views_find(views, operation->client_id)].setters[space];
    if (sequencer->whole.is_stated && !operation->value && setter && setter != source->number)
        return;
    at = put_u64(put_u8(entry_begin(&sequencer->late_entries), ENTRY_CLIENT_TRAIT),
                 operation->client_id);
    end_late_entry(sequencer, put_u64(put_u8(at, THRONG_CLIENT_TRAIT_SPACE), operation->value));
    note_setting(sequencer, source, operation->client_id, space, !operation->value);
}

static void dismiss(struct sequencer *sequencer, const struct operation *operation)
{
    struct dismissal dismissal = {operation->client_id, .reason = THRONG_DISCONNECT_KICKED};
    if (operation->type == OPERATION_REFUSE) {
        dismissal.connection_id = operation->connection_id;
        dismissal.reason = THRONG_DISCONNECT_REFUSED;
        dismissal.refusal.size = (uint8_t)operation->size;
        memcpy(dismissal.refusal.text, operation->bytes, operation->size);
    }
    must(buffer_append(&sequencer->dismissals, &dismissal, sizeof dismissal));
}

/* An operation that only the builder acts on. Returns the end of its entry, or `at` for none. */
static uint8_t *put_for_client(struct sequencer *sequencer, const struct source *source,
                               const struct operation *operation, uint8_t *at)
{
    uint8_t *rest = put_u8(put_u64(at + 1, operation->client_id), operation->which);
    bool is_trait = operation->type == OPERATION_SET_CLIENT_TRAIT;
    unsigned which = (is_trait ? THRONG_MAX_VIEWERS : 0) + operation->which;
    if (setting_is_stale(sequencer, source, operation->client_id, which))
        return at;
    if (is_trait) {
        note_setting(sequencer, source, operation->client_id, which, !operation->value);
        *at = ENTRY_CLIENT_TRAIT;
        return put_u64(rest, operation->value);
    }
    if (operation->type == OPERATION_VIEW_POINT) {
        note_setting(sequencer, source, operation->client_id, operation->which, false);
        *at = ENTRY_VIEW_POINT;
        return put_bytes(rest, operation->point, sizeof operation->point);
    }
    uint32_t target = sequencer_find_target(sequencer, source, operation->actor);
    if (target == NO_ACTOR && operation->actor)
        return at;
    note_setting(sequencer, source, operation->client_id, operation->which, target == NO_ACTOR);
    *at = ENTRY_VIEW_ACTOR;
    return put_u32(rest, target);
}

/* The same for an actor, which falls due. */
static uint8_t *put_for_actor(struct sequencer *sequencer, const struct source *source,
                              const struct operation *operation, uint8_t *at)
{
    uint32_t index = sequencer_find_actor(sequencer, source, operation->actor);
    struct tracked *actor = sequencer_touch(sequencer, index);
    if (!actor)
        return at;
    actor->forced = true;

    uint64_t value = operation->value;
    switch (operation->type) {
    case OPERATION_SET_TRAIT:
        if (tracked_is_subobject(actor) && operation->which != THRONG_TRAIT_CUSTOM)
            return at;
        if (operation->which == THRONG_TRAIT_OWNER_ACTOR)
            loose_links_note(sequencer, source, index, value);
        if (actor_traits[operation->which].kind == THRONG_KIND_ACTOR)
            value = (uint32_t)(sequencer_find_target(sequencer, source, value) + 1);
        return put_u64(put_u8(put_u32(put_u8(at, ENTRY_TRAIT), index), operation->which), value);
    case OPERATION_HIDE:
        at = put_u64(put_u32(put_u8(at, ENTRY_HIDE), index), operation->client_id);
        return put_u8(at, operation->which);
    case OPERATION_SLEEP:
        return put_u32(put_u8(at, ENTRY_SLEEP), index);
    default:
        return at;
    }
}

static void apply_to_actor(struct sequencer *sequencer, struct source *source,
                           const struct operation *operation)
{
    struct buffer *late = &sequencer->late_entries;
    switch (operation->type) {
    case OPERATION_SET_OWNER:
        tracked_set_owner(
            sequencer_touch(sequencer, sequencer_find_actor(sequencer, source, operation->actor)),
            operation->client_id);
        break;
    case OPERATION_DESTROY:
    case OPERATION_TEAR_OFF:
        lifetime_end(sequencer, sequencer_find_actor(sequencer, source, operation->actor), source,
                     operation->type == OPERATION_TEAR_OFF);
        break;
    case OPERATION_ITEM:
        edit_item(sequencer, source, operation);
        break;
    case OPERATION_CALL:
        call(sequencer, source, operation);
        break;
    case OPERATION_MARK:
        mark(sequencer, source, operation);
        break;
    case OPERATION_FIX_INITIAL:
        fix_initial(sequencer, sequencer_find_actor(sequencer, source, operation->actor));
        break;
    case OPERATION_RAZE:
        lifetime_raze(sequencer, sequencer_find_actor(sequencer, source, operation->actor),
                      (uint32_t)operation->value);
        break;
    case OPERATION_REVIVE:
        lifetime_revive(sequencer, sequencer_find_actor(sequencer, source, operation->actor),
                        (uint32_t)operation->value);
        break;
    case OPERATION_HAND_OVER:
        tenure_note_hand_over(sequencer, source, operation);
        break;
    default:
        end_late_entry(sequencer, put_for_actor(sequencer, source, operation, entry_begin(late)));
    }
}

static void apply_other(struct sequencer *sequencer, struct source *source,
                        const struct operation *operation)
{
    struct buffer *late = &sequencer->late_entries;
    switch (operation->type) {
    case OPERATION_VIEW_ACTOR:
    case OPERATION_VIEW_POINT:
    case OPERATION_SET_CLIENT_TRAIT:
        end_late_entry(sequencer, put_for_client(sequencer, source, operation, entry_begin(late)));
        break;
    case OPERATION_ADMIT:
        admit(sequencer, source, operation);
        break;
    case OPERATION_KICK:
    case OPERATION_REFUSE:
        dismiss(sequencer, operation);
        break;
    case OPERATION_NUMBER:
    case OPERATION_LAPSE:
    case OPERATION_REPEAT:
        call_numbers_apply(&sequencer->call_numbers, source, operation);
        break;
    case OPERATION_CONSUMED:
        sequencer->consumed = operation->value;
        break;
    case OPERATION_WHOLE:
        whole_begin(sequencer, source);
        break;
    case OPERATION_TENURE:
        break;
    case OPERATION_DUE:
        make_due(sequencer, source);
        break;
    case OPERATION_TIME:
        sequencer->commit_time = (struct commit_time){source->number, true, operation->value};
        break;
    default:
        apply_to_actor(sequencer, source, operation);
    }
}

void apply_commit(struct sequencer *sequencer, struct source *source, struct reader operations)
{
    struct spawned *spawned = sequencer->spawned;
    struct operation operation = {0};
    uint64_t claim = 0;

    sequencer->dismissals.size = sequencer->settings_made.size = 0;
    sequencer->consumed = 0;
    sequencer->commit_time.is_stamped = false;
    call_numbers_begin(&sequencer->call_numbers, &sequencer->call_entries);
    for (const uint8_t *at = operations.at; at < operations.end;) {
        if (LIKELY(*at == OPERATION_WRITE)) {
            at = apply_write(sequencer, source, at);
            continue;
        }
        operations.at = at;
        bool is_known = operation_read(&operations, &operation);
        assert(is_known && !operations.failed);
        at = operations.at;
        if (operation_is_spawn(&operation))
            spawned++->guid = claim ? tenure_claim(sequencer, source, &operation, claim)
                                    : lifetime_begin(sequencer, source, &operation, 0);
        else if (operation.type == OPERATION_ALIAS)
            spawned++->guid = tenure_alias(sequencer, source, &operation);
        else if (operation.type != OPERATION_CLAIM)
            apply_other(sequencer, source, &operation);
        claim = operation.type == OPERATION_CLAIM && source->claims_count ? operation.value : 0;
    }
    call_numbers_finish(&sequencer->call_numbers, source);
    loose_links_finish_commit(sequencer, source);
    whole_finish(sequencer, source);
}

/* Carries out a validated commit: NetGUIDs are issued here, and handles resolved. */
#include "control/world/frame.h"
#include "control/world/sequencer/operation.h"
#include "control/world/sequencer/sequencer.h"
#include "protocol/schema/call.h"
#include "protocol/traits.h"

/* Notes that the actor may now differ from its shadow. NULL if it is gone. */
static struct tracked *touch(struct sequencer *sequencer, uint32_t index)
{
    if (index == NO_ACTOR || sequencer->actors[index].destroyed)
        return NULL;
    struct tracked *actor = &sequencer->actors[index];
    if (!actor->listed)
        indices_push(&sequencer->written, index);
    actor->listed = true;
    return actor;
}

static uint32_t take_index(struct sequencer *sequencer)
{
    sequencer->actor_count++;
    if (sequencer->free_actors.count)
        return sequencer->free_actors.items[--sequencer->free_actors.count];
    MUST_GROW(sequencer->actors, sequencer->actor_capacity, sequencer->actor_end + 1);
    return sequencer->actor_end++;
}

/* Returns the NetGUID, or 0 when the world is full. */
static uint64_t spawn(struct sequencer *sequencer, struct source *source,
                      const struct operation *operation)
{
    struct binding *binding = source_binding(source, operation->actor);
    if (sequencer->actor_count == sequencer->config->capacity.actors) {
        binding->handle = 0;
        return 0;
    }
    const struct throng_class *layout = sequencer->classes[binding->cls].layout;
    binding->actor = take_index(sequencer);
    struct tracked *actor = &sequencer->actors[binding->actor];
    *actor = (struct tracked){
        .guid = 2 * ++sequencer->guids_issued, /* dynamic NetGUIDs are even */
        .owner = operation->client_id,
        .state = heap_alloc(sequencer->heap, 2UL * layout->state_size),
        .source = source,
        .handle_index = handle_index(operation->actor),
        .cls = binding->cls,
        .is_new = true,
    };
    put_bytes(actor->state, layout->defaults, layout->state_size);
    must(map_put(&sequencer->actors_by_guid, actor->guid, binding->actor));
    touch(sequencer, binding->actor);
    return actor->guid;
}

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
    return target == NO_ACTOR ? 0 : names->sequencer->actors[target].guid;
}

static void write_values(struct sequencer *sequencer, const struct source *source,
                         const struct operation *operation, struct reader *in)
{
    uint32_t cls = source->classes.items[operation->class_number];
    const struct property *properties = sequencer->classes[cls].layout->properties;
    struct tracked *actor =
        touch(sequencer, sequencer_find_actor(sequencer, source, operation->actor));

    for (uint32_t i = 0; i < operation->value_count; i++) {
        const struct property *property = &properties[*in->at++];
        if (LIKELY(actor)) {
            property_copy(property, actor->state + property->offset, in->at);
            if (property->reference)
                put_u64(actor->state + property->offset,
                        guid_of(&(struct names){sequencer, source},
                                load_uint(in->at, sizeof(uint64_t))));
        }
        in->at += property_size(property, in->at);
    }
}

static void call(struct sequencer *sequencer, const struct source *source,
                 const struct operation *operation)
{
    uint32_t index = sequencer_find_actor(sequencer, source, operation->actor);
    struct tracked *actor = touch(sequencer, index);
    if (!actor)
        return;
    actor->forced = true;

    uint8_t *args = must_have(
        buffer_reserve(&sequencer->call_entries, MAX_ENTRY_HEAD_BYTES + operation->args_size));
    args = put_u32(put_u8(put_u32(put_u8(args, ENTRY_CALL), index), operation->which),
                   operation->args_size);
    buffer_advance(&sequencer->call_entries,
                   put_bytes(args, operation->args, operation->args_size));
    call_rename(sequencer->classes[actor->cls].layout, operation->which, args, guid_of,
                &(struct names){sequencer, source});
}

static void fix_initial(const struct sequencer *sequencer, struct tracked *actor)
{
    if (!actor || !actor->is_new)
        return;
    size_t size = sequencer->classes[actor->cls].layout->state_size;
    put_bytes(actor->state + size, actor->state, size);
    actor->has_initial = true;
}

static void set_owner(struct tracked *actor, uint64_t owner)
{
    if (!actor || actor->owner == owner)
        return;
    actor->owner = owner;
    actor->owner_changed = actor->forced = true;
}

static void destroy(struct tracked *actor, const struct source *destroyer)
{
    if (!actor)
        return;
    actor->destroyed = true;
    const struct source *spawner = actor->source;
    if (spawner && spawner != destroyer && spawner->events.destroyed)
        spawner->events.destroyed(spawner->events.context,
                                  spawner->bindings[actor->handle_index].handle);
}

/* An operation that only the builder acts on. Returns the end of its entry, or `at` for none. */
static uint8_t *put_for_client(const struct sequencer *sequencer, const struct source *source,
                               const struct operation *operation, uint8_t *at)
{
    uint8_t *rest = put_u8(put_u64(at + 1, operation->client_id), operation->which);
    if (operation->type == OPERATION_SET_CLIENT_TRAIT) {
        *at = ENTRY_CLIENT_TRAIT;
        return put_u64(rest, operation->value);
    }
    if (operation->type == OPERATION_VIEW_POINT) {
        *at = ENTRY_VIEW_POINT;
        return put_bytes(rest, operation->point, sizeof operation->point);
    }
    uint32_t target = sequencer_find_actor(sequencer, source, operation->actor);
    *at = ENTRY_VIEW_ACTOR;
    return target == NO_ACTOR && operation->actor ? at : put_u32(rest, target);
}

/* The same for an actor, which falls due. */
static uint8_t *put_for_actor(struct sequencer *sequencer, const struct source *source,
                              const struct operation *operation, uint8_t *at)
{
    uint32_t index = sequencer_find_actor(sequencer, source, operation->actor);
    struct tracked *actor = touch(sequencer, index);
    if (!actor)
        return at;
    actor->forced = true;

    uint64_t value = operation->value;
    switch (operation->type) {
    case OPERATION_SET_TRAIT:
        if (actor_traits[operation->which].kind == THRONG_KIND_ACTOR)
            value = (uint32_t)(sequencer_find_actor(sequencer, source, value) + 1);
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

static uint8_t *late_entry(struct sequencer *sequencer)
{
    return must_have(buffer_reserve(&sequencer->late_entries, MAX_ENTRY_HEAD_BYTES));
}

void apply_commit(struct sequencer *sequencer, struct source *source, struct reader operations)
{
    struct spawned *spawned = sequencer->spawned;
    struct operation operation = {0};

    sequencer->kicks.size = 0;
    while (reader_left(&operations) && operation_read(&operations, &operation)) {
        switch (operation.type) {
        case OPERATION_WRITE:
            write_values(sequencer, source, &operation, &operations);
            break;
        case OPERATION_SPAWN:
            spawned++->guid = spawn(sequencer, source, &operation);
            break;
        case OPERATION_SET_OWNER:
            set_owner(touch(sequencer, sequencer_find_actor(sequencer, source, operation.actor)),
                      operation.client_id);
            break;
        case OPERATION_DESTROY:
            destroy(touch(sequencer, sequencer_find_actor(sequencer, source, operation.actor)),
                    source);
            break;
        case OPERATION_VIEW_ACTOR:
        case OPERATION_VIEW_POINT:
        case OPERATION_SET_CLIENT_TRAIT:
            buffer_advance(&sequencer->late_entries,
                           put_for_client(sequencer, source, &operation, late_entry(sequencer)));
            break;
        case OPERATION_SET_TRAIT:
        case OPERATION_HIDE:
        case OPERATION_FORCE_UPDATE:
        case OPERATION_SLEEP:
            buffer_advance(&sequencer->late_entries,
                           put_for_actor(sequencer, source, &operation, late_entry(sequencer)));
            break;
        case OPERATION_CALL:
            call(sequencer, source, &operation);
            break;
        case OPERATION_FIX_INITIAL:
            fix_initial(sequencer,
                        touch(sequencer, sequencer_find_actor(sequencer, source, operation.actor)));
            break;
        case OPERATION_KICK:
            must(
                buffer_append(&sequencer->kicks, &operation.client_id, sizeof operation.client_id));
            break;
        }
    }
    assert(reader_finished(&operations));
}

/* Checks a whole commit before any of it takes effect. */
#include <inttypes.h>

#include "control/world/builder/views.h"
#include "control/world/sequencer/sequencer.h"
#include "protocol/base/error.h"
#include "protocol/base/text.h"
#include "protocol/operation.h"
#include "protocol/schema/call.h"
#include "protocol/schema/level.h"
#include "protocol/schema/nested.h"
#include "protocol/traits.h"

struct validation {
    struct sequencer *sequencer;
    struct source *source;
    struct map new_clients;
    size_t count; /* of the operations that have passed */
    uint32_t calls;
    uint64_t unknown_asset; /* one that the operation in hand names, or 0 */
    struct throng_error *error;
};

static inline bool check_class(struct validation *v, uint16_t number, uint32_t *cls)
{
    if (UNLIKELY(number >= v->source->classes.count))
        return FAIL(v->error, THRONG_NOT_FOUND, "class %u was not declared", number);
    *cls = v->source->classes.items[number];
    return true;
}

static inline bool check_authority(struct validation *v, uint64_t name)
{
    return authority_check(v->sequencer, v->source, name, v->error);
}

static bool check_client(struct validation *v, uint64_t client_id)
{
    if (client_id == THRONG_NO_CLIENT || views_find(v->sequencer->views, client_id) != MAP_NONE)
        return true;
    must(map_put(&v->new_clients, client_id, 0));
    /* Room is kept for every client that could connect. */
    if (views_count(v->sequencer->views) + v->new_clients.count > MAX_CLIENTS - MAX_CONNECTIONS)
        return FAIL(v->error, THRONG_LIMIT,
                    "at most %d client ids can own actors, or have views or traits",
                    MAX_CLIENTS - MAX_CONNECTIONS);
    return true;
}

static bool check_placement(struct validation *v, const struct operation *operation)
{
    return operation->value < MAX_PLACEMENTS ||
           FAIL(v->error, THRONG_LIMIT, "a level has at most %d placements", MAX_PLACEMENTS);
}

static bool check_is_whole(struct validation *v)
{
    return (v->sequencer->whole.is_stated && v->source->name[0]) ||
           FAIL(v->error, THRONG_INVALID, "it belongs in a WHOLE commit of a source with a name");
}

static bool check_kind_of_spawn(struct validation *v, const struct operation *operation,
                                uint32_t cls)
{
    const struct sequencer *sequencer = v->sequencer;
    if (operation->type == OPERATION_SPAWN)
        return check_client(v, operation->client_id);
    if (operation->type == OPERATION_ALIAS)
        return check_is_whole(v) &&
               (operation->value <= sequencer->whole.highest_guid ||
                FAIL(v->error, THRONG_INVALID, "an alias is above the highest NetGUID named"));
    if (operation->type != OPERATION_LEVEL && !check_authority(v, operation->outer))
        return false;
    if (operation->type == OPERATION_PLACE)
        return check_placement(v, operation);
    if (operation->type == OPERATION_SUBOBJECT) {
        const struct throng_class_spec *spec = &sequencer->classes[cls].layout->spec;
        return !(spec->always_relevant || spec->temporary) ||
               FAIL(v->error, THRONG_INVALID,
                    "%s is always relevant or temporary, which a subobject cannot be", spec->path);
    }
    if (!operation->level_key)
        return FAIL(v->error, THRONG_INVALID, "a level needs a name");
    return sequencer->class_count < MAX_CLASSES ||
           sequencer_find_class(sequencer, level_class.path) >= 0 ||
           FAIL(v->error, THRONG_LIMIT, "levels need one of the world's %d classes", MAX_CLASSES);
}

/* Binds the handle, so that the rest of the commit can be checked against its class. */
static bool check_spawn(struct validation *v, const struct operation *operation)
{
    struct sequencer *sequencer = v->sequencer;
    struct source *source = v->source;
    uint32_t index = handle_index(operation->actor);
    uint32_t cls = operation->type == OPERATION_ALIAS ? ALIAS_CLASS : MAX_CLASSES;
    bool has_class = operation->type != OPERATION_LEVEL && operation->type != OPERATION_ALIAS;
    if (!is_handle(operation->actor))
        return FAIL(v->error, THRONG_INVALID, "a spawn needs a handle, with the top bit set");
    if ((has_class && !check_class(v, operation->class_number, &cls)) ||
        !check_kind_of_spawn(v, operation, cls))
        return false;
    MUST_GROW(source->bindings, source->binding_capacity, index + 1);
    if (source->bindings[index].handle)
        return FAIL(v->error, THRONG_CONFLICT, "handle index %u is in use", index);

    source->bindings[index] = (struct binding){operation->actor, NO_ACTOR, (uint16_t)cls};
    MUST_GROW(sequencer->spawned, sequencer->spawned_capacity, sequencer->spawned_count + 1);
    sequencer->spawned[sequencer->spawned_count++] = (struct spawned){.handle = operation->actor};
    return true;
}

/* It takes the spawn too. */
static bool check_claim(struct validation *v, uint64_t guid, struct reader *in)
{
    struct operation spawn;
    if (!operation_read(in, &spawn) || in->failed || !operation_is_spawn(&spawn))
        return FAIL(v->error, THRONG_INVALID, "a claim must be followed by a spawn");
    return check_spawn(v, &spawn) && claim_check(v->sequencer, v->source, &spawn, guid, v->error);
}

/* An actor that is gone is of any class. */
static inline bool is_of_class(const struct validation *v, uint64_t name, uint32_t cls)
{
    if (is_handle(name)) {
        const struct binding *binding = source_binding(v->source, name);
        return !binding || binding->cls == cls;
    }
    uint32_t actor = sequencer_find_actor(v->sequencer, v->source, name);
    return (actor == NO_ACTOR || v->sequencer->actors[actor].cls == cls) &&
           claim_allows_class(&v->sequencer->whole, name, cls);
}

/* The class that an operation gives its actor, or NULL if it cannot be that. */
ALWAYS_INLINE const struct throng_class *check_actor(struct validation *v, uint64_t actor,
                                                     uint16_t class_number)
{
    uint32_t cls;
    if (!check_class(v, class_number, &cls))
        return NULL;
    const struct throng_class *layout = v->sequencer->classes[cls].layout;
    /* A NetGUID still to be issued could name this commit's spawn, whose class we cannot see. */
    bool is_static = actor & 1;
    if (!is_handle(actor) &&
        actor > guid_numbered(v->sequencer->guids_issued[is_static], is_static))
        error_set(v->error, THRONG_NOT_FOUND, "no actor has had that NetGUID");
    else if (is_of_class(v, actor, cls))
        return is_handle(actor) || check_authority(v, actor) ? layout : NULL;
    else if (check_authority(v, actor))
        error_set(v->error, THRONG_INVALID, "the actor is not a %s", layout->spec.path);
    return NULL;
}

static void note_asset(void *context, uint64_t guid)
{
    struct validation *v = context;
    if (!assets_path(&v->sequencer->assets, guid))
        v->unknown_asset = guid;
}

static bool check_call(struct validation *v, const struct operation *operation)
{
    if (++v->calls > MAX_CALLS_IN_COMMIT)
        return FAIL(v->error, THRONG_LIMIT, "a commit has at most %d calls", MAX_CALLS_IN_COMMIT);
    const struct throng_class *layout = check_actor(v, operation->actor, operation->class_number);
    if (!layout ||
        !call_check(layout, operation->which, false, operation->bytes, operation->size, v->error))
        return false;
    call_visit(layout, operation->which, operation->bytes, THRONG_TYPE_ASSET, note_asset, v);
    return true;
}

static bool is_key(const struct property *property, const struct operation *operation)
{
    struct reader in = reader_of(operation->bytes, operation->size);
    return property_read(property->key, &in) && reader_finished(&in);
}

static bool check_item(struct validation *v, const struct operation *operation)
{
    const struct throng_class *layout = check_actor(v, operation->actor, operation->class_number);
    if (!layout)
        return false;
    if (!throng_class_is_bulk(layout, operation->which))
        return FAIL(v->error, THRONG_NOT_FOUND, "%s has no bulk property %u", layout->spec.path,
                    operation->which);
    const struct property *property = &layout->properties[operation->which];
    if (operation->edit == ITEM_SET && item_check(property, operation->bytes, operation->size)) {
        item_visit(property, operation->bytes, THRONG_TYPE_ASSET, note_asset, v);
        return true;
    }
    if (property->key &&
        (operation->edit == ITEM_REMOVE ? is_key(property, operation)
                                        : operation->edit == ITEM_CLEAR && !operation->size))
        return true;
    return FAIL(v->error, THRONG_INVALID, "the edit of %s in %s is invalid", property->spec->name,
                layout->spec.path);
}

__attribute__((noinline)) static bool
check_value(struct validation *v, const struct throng_class *layout, struct reader *in)
{
    uint32_t number = read_u8(in);
    if (number >= layout->property_count || layout->properties[number].bulk)
        return FAIL(v->error, THRONG_NOT_FOUND, "%s has no property %u in its core",
                    layout->spec.path, number);
    const uint8_t *stored = property_read(&layout->properties[number], in);
    if (!stored)
        return FAIL(v->error, THRONG_INVALID, "the value of %s in %s is cut short or invalid",
                    layout->spec.properties[number].name, layout->spec.path);
    if (UNLIKELY(layout->has_assets))
        property_visit(&layout->properties[number], stored, THRONG_TYPE_ASSET, note_asset, v);
    return true;
}

/* Passes over the next value if it is whole, and of a kind that cannot be wrong. */
static inline bool skip_sure_value(const struct throng_class *layout, struct reader *in)
{
    const uint8_t *at = in->at;
    if (at == in->end || *at >= layout->property_count)
        return false;
    const struct property *property = &layout->properties[*at];
    if (property->checked || property->bulk || property->size >= reader_left(in))
        return false;
    in->at = at + 1 + property->size;
    return true;
}

static bool check_write(struct validation *v, struct reader *in)
{
    const uint8_t *head = read_span(in, WRITE_HEAD_BYTES);
    if (UNLIKELY(!head))
        return FAIL(v->error, THRONG_INVALID, "it is cut short");
    struct write write = write_at(head);
    const struct throng_class *layout = check_actor(v, write.actor, write.class_number);
    if (!layout)
        return false;
    for (unsigned left = write.value_count; left; left--)
        if (UNLIKELY(!skip_sure_value(layout, in)) && !check_value(v, layout, in))
            return false;
    return true;
}

static bool check_view(struct validation *v, const struct operation *operation)
{
    if (operation->client_id == THRONG_NO_CLIENT)
        return FAIL(v->error, THRONG_INVALID, "a view needs a client id");
    if (operation->which >= THRONG_MAX_VIEWERS)
        return FAIL(v->error, THRONG_LIMIT, "a client has at most %d viewers", THRONG_MAX_VIEWERS);
    for (size_t i = 0; operation->type == OPERATION_VIEW_POINT && i < 4; i++)
        if (!isfinite(operation->point[i]))
            return FAIL(v->error, THRONG_INVALID, "a view's position and yaw must be finite");
    return check_client(v, operation->client_id);
}

static bool check_trait(struct validation *v, const struct operation *operation,
                        const struct trait *traits, size_t count)
{
    if (operation->which >= count)
        return FAIL(v->error, THRONG_NOT_FOUND, "there is no trait %u", operation->which);
    return trait_check(&traits[operation->which], operation->value, v->error);
}

static bool check_client_id(struct validation *v, const struct operation *operation)
{
    return operation->client_id != THRONG_NO_CLIENT ||
           FAIL(v->error, THRONG_INVALID, "it needs a client id");
}

static bool check_refusal(struct validation *v, const struct operation *operation)
{
    if (operation->size > THRONG_MAX_REFUSAL_BYTES)
        return FAIL(v->error, THRONG_LIMIT, "a refusal has at most %d bytes",
                    THRONG_MAX_REFUSAL_BYTES);
    return text_is_utf8((const char *)operation->bytes, operation->size) ||
           FAIL(v->error, THRONG_INVALID, "a refusal is UTF-8, without a zero byte");
}

static bool check_tenure(struct validation *v, const struct operation *operation)
{
    if (!check_is_whole(v))
        return false;
    tenure_state(v->sequencer, operation);
    return true;
}

static bool check_operation(struct validation *v, struct reader *in)
{
    if (LIKELY(*in->at == OPERATION_WRITE))
        return check_write(v, in);
    struct operation operation;
    if (!operation_read(in, &operation))
        return FAIL(v->error, THRONG_INVALID, "its type, %u, is unknown", operation.type);
    if (in->failed)
        return FAIL(v->error, THRONG_INVALID, "it is cut short");
    if (authority_is_needed(operation.type) && !check_authority(v, operation.actor))
        return false;

    switch (operation.type) {
    case OPERATION_HAND_OVER:
        return authority_check_hand_over(v->sequencer, v->source, &operation, v->error);
    case OPERATION_TENURE:
        return check_tenure(v, &operation);
    case OPERATION_ALIAS:
        return check_spawn(v, &operation);
    case OPERATION_ITEM:
        return check_item(v, &operation);
    case OPERATION_WHOLE:
        return !v->count ? whole_check(v->sequencer, v->source, &operation, v->error)
                         : FAIL(v->error, THRONG_INVALID, "WHOLE must be first in its commit");
    case OPERATION_CLAIM:
        return check_claim(v, operation.value, in);
    case OPERATION_RAZE:
    case OPERATION_REVIVE:
        return check_placement(v, &operation);
    case OPERATION_REFUSE:
        return check_refusal(v, &operation);
    case OPERATION_CALL:
        return check_call(v, &operation);
    case OPERATION_LAPSE:
        return operation.which <= LAPSE_ANYBODY ||
               FAIL(v->error, THRONG_INVALID, "a lapse is of kind 0, 1 or 2");
    case OPERATION_SET_OWNER:
        return check_client(v, operation.client_id);
    case OPERATION_VIEW_ACTOR:
    case OPERATION_VIEW_POINT:
        return check_view(v, &operation);
    case OPERATION_SET_TRAIT:
        return check_trait(v, &operation, actor_traits, TRAIT_COUNT);
    case OPERATION_SET_CLIENT_TRAIT:
        return check_client_id(v, &operation) &&
               check_trait(v, &operation, client_traits, CLIENT_TRAIT_COUNT) &&
               check_client(v, operation.client_id);
    case OPERATION_HIDE:
        return check_client_id(v, &operation) &&
               (operation.which <= 1 ||
                FAIL(v->error, THRONG_INVALID, "to hide is 1, and to show 0"));
    default:
        return !operation_is_spawn(&operation) || check_spawn(v, &operation);
    }
}

static bool check_assets(const struct validation *v)
{
    return !v->unknown_asset ||
           FAIL(v->error, THRONG_NOT_FOUND, "the path of asset %" PRIu64 " was not given",
                v->unknown_asset);
}

bool validate_commit(struct sequencer *sequencer, struct source *source, struct reader operations,
                     struct throng_error *error)
{
    struct validation v = {.sequencer = sequencer, .source = source, .error = error};
    bool good = true;

    if (source->owes_whole && (!reader_left(&operations) || *operations.at != OPERATION_WHOLE))
        return FAIL(error, THRONG_INVALID, "the first commit of a new stream must be WHOLE");
    sequencer->spawned_count = 0;
    for (; good && reader_left(&operations); v.count++)
        good = check_operation(&v, &operations) && check_assets(&v);
    map_free(&v.new_clients);
    if (good)
        return true;

    for (uint32_t i = 0; i < sequencer->spawned_count; i++)
        source->bindings[handle_index(sequencer->spawned[i].handle)].handle = 0;
    whole_refuse(sequencer, source);
    return FAIL_WITHIN(error, "commit refused at operation %zu", v.count);
}

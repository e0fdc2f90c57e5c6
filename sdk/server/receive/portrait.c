#include "sdk/server/receive/portrait.h"

#include "protocol/base/error.h"
#include "protocol/operation.h"
#include "protocol/schema/definition.h"
#include "protocol/schema/nested.h"
#include "sdk/server/server.h"
#include "sdk/server/state/bulk.h"
#include "sdk/server/state/family.h"
#include "sdk/server/state/initial.h"

static bool is_malformed(struct throng_server *server)
{
    return server_got_malformed(server, FEED_FRAME);
}

/* Classes ------------------------------------------------------------------------------------- */

/* Every class has come in a CLASS, unless the game had added its own by then. */
static bool find_own(struct throng_server *server, const struct throng_class *theirs,
                     const struct throng_class **own)
{
    *own = NULL;
    if (!class_check_unreserved(theirs, NULL))
        return true;
    *own = throng_server_find_class(server, theirs->spec.path);
    return *own && definition_agrees(theirs, *own, &server->error);
}

bool portrait_declare(struct throng_server *server, struct reader *in)
{
    struct portrait *portrait = &server->portrait;
    const struct throng_allocator *allocator = &server->options.allocator;
    if (read_u16(in) != portrait->class_count || in->failed)
        return server_got_malformed(server, FEED_DECLARE);
    const struct throng_class **classes =
        array_grow(allocator, portrait->classes, &portrait->class_capacity,
                   portrait->class_count + 1, sizeof(const struct throng_class *));
    if (!classes)
        return server_lacks_memory(server);
    portrait->classes = classes;
    struct throng_class *theirs =
        definition_read(allocator, in->at, reader_left(in), &server->error);
    bool good = theirs && find_own(server, theirs, &classes[portrait->class_count++]);
    class_destroy(theirs);
    return good || FAIL_WITHIN(&server->error, "cannot %s the actors",
                               server->welcomed ? "receive" : "take up");
}

static const struct throng_class *class_numbered(const struct throng_server *server,
                                                 uint16_t number)
{
    return number < server->portrait.class_count ? server->portrait.classes[number] : NULL;
}

/* Actors -------------------------------------------------------------------------------------- */

/* One that was there before may have changes, which a portrait must not touch. */
static struct roster_actor *find(const struct throng_server *server, uint64_t name)
{
    struct roster_actor *actor = roster_find_named(&server->roster, name);
    return actor && (actor->is_arriving || !server->welcomed) ? actor : NULL;
}

static struct roster_actor *receive(struct throng_server *server, uint64_t guid,
                                    const struct catalogue_entry *entry, uint64_t owner)
{
    struct roster_actor *actor = roster_find_guid(&server->roster, guid);
    if (!actor)
        return roster_receive(&server->roster, entry->cls, entry->plain, entry->number, owner);
    handover_release(server, actor);
    handover_tidy_orders(server);
    roster_revive(actor, owner);
    return actor;
}

static struct roster_actor *make(struct throng_server *server, const struct operation *spawn)
{
    if (spawn->type == OPERATION_LEVEL)
        return levels_adopt(server, spawn->actor, spawn->level_key, spawn->value);
    const struct throng_class *cls = class_numbered(server, spawn->class_number);
    struct catalogue_entry *entry = server_find_entry(server, cls);
    uint64_t owner = spawn->type == OPERATION_SPAWN ? spawn->client_id : THRONG_NO_CLIENT;
    if (!server_declare(server, entry))
        return NULL;
    struct roster_actor *actor =
        is_handle(spawn->actor)
            ? roster_adopt(&server->roster, spawn->actor, cls, entry->plain, entry->number, owner)
            : receive(server, spawn->actor, entry, owner);
    return actor && buffer_append(&server->portrait.arrivals, &actor->handle, sizeof actor->handle)
               ? actor
               : NULL;
}

static bool has_placement(struct roster_actor *level, uint64_t placement)
{
    if (!level || level->kind != ACTOR_LEVEL || placement >= MAX_PLACEMENTS)
        return false;
    level->family->placement_count = max_u64(level->family->placement_count, placement + 1);
    return true;
}

/* This server may have had it before, and handed it over. */
static bool may_arrive(const struct throng_server *server, const struct operation *spawn,
                       uint64_t guid)
{
    const struct roster_actor *known = roster_find_guid(&server->roster, guid);
    return spawn->actor == guid && server->roster.population < MAX_HANDLES &&
           (spawn->type == OPERATION_SPAWN || spawn->type == OPERATION_SUBOBJECT) &&
           (!known || (known->hold >= HOLD_GIVEN &&
                       known->cls == class_numbered(server, spawn->class_number)));
}

static bool may_spawn(const struct throng_server *server, const struct operation *spawn,
                      uint64_t guid)
{
    bool is_free =
        is_handle(spawn->actor) && roster_is_free(&server->roster, handle_index(spawn->actor));
    struct roster_actor *head = find(server, spawn->outer);
    if (!(server->welcomed ? may_arrive(server, spawn, guid) : is_free) ||
        (spawn->type != OPERATION_LEVEL && !class_numbered(server, spawn->class_number)))
        return false;
    if (spawn->type == OPERATION_SUBOBJECT)
        return head && (head->kind == ACTOR_PLAIN || head->kind == ACTOR_PLACED);
    return spawn->type != OPERATION_PLACE || has_placement(head, spawn->value);
}

static bool read_claim(struct throng_server *server, uint64_t guid, struct reader *in)
{
    struct operation spawn = {0};
    if (!operation_read(in, &spawn) || in->failed || !operation_is_spawn(&spawn) || !guid ||
        guid >> CLAIM_BITS || !may_spawn(server, &spawn, guid))
        return is_malformed(server);
    presence_note_guid(&server->presence, guid);
    struct roster_actor *actor = make(server, &spawn);
    if (!actor || !roster_set_guid(&server->roster, actor, guid))
        return server_lacks_memory(server);
    actor->is_arriving = server->welcomed;
    if (spawn.type == OPERATION_SPAWN || spawn.type == OPERATION_LEVEL)
        return true;
    if (!family_join(actor, find(server, spawn.outer)))
        return server_lacks_memory(server);
    actor->kind = spawn.type == OPERATION_PLACE ? ACTOR_PLACED : ACTOR_SUBOBJECT;
    actor->family->placement = (uint32_t)spawn.value;
    return true;
}

/* Values -------------------------------------------------------------------------------------- */

/* NULL unless that is a bulk property, or for false a core one, of an actor of that class. */
static const struct property *property_of(const struct roster_actor *actor,
                                          const struct throng_class *cls, uint8_t number, bool bulk)
{
    bool exists = actor && actor->cls == cls && number < cls->property_count;
    return exists && cls->properties[number].bulk == bulk ? &cls->properties[number] : NULL;
}

static bool read_write(struct throng_server *server, struct reader *in)
{
    const uint8_t *head = read_span(in, WRITE_HEAD_BYTES);
    if (!head)
        return is_malformed(server);
    struct write write = write_at(head);
    struct roster_actor *actor = find(server, write.actor);
    const struct throng_class *cls = class_numbered(server, write.class_number);
    for (unsigned left = write.value_count; left; left--) {
        const struct property *property = property_of(actor, cls, read_u8(in), false);
        const uint8_t *stored = property ? property_read(property, in) : NULL;
        if (!stored)
            return is_malformed(server);
        uint8_t *draft = roster_state(actor, STAGE_DRAFT) + property->offset;
        property_copy(property, draft, stored);
        if (property->has_actors)
            property_rename(property, draft, roster_rename, &server->roster);
        property_copy(property, roster_state(actor, STAGE_HELD) + property->offset, draft);
    }
    return true;
}

static bool may_edit(const struct roster_actor *actor, const struct property *property,
                     const struct operation *edit)
{
    struct reader key = reader_of(edit->bytes, edit->size);
    if (edit->edit == ITEM_SET)
        return item_check(property, edit->bytes, edit->size) &&
               (!property->key || bulk_count(actor, property) < property->spec->max_count ||
                bulk_find(actor, property, edit->bytes));
    return property->key && (edit->edit == ITEM_CLEAR ||
                             (edit->edit == ITEM_REMOVE && property_read(property->key, &key)));
}

static bool read_item(struct throng_server *server, struct roster_actor *actor,
                      const struct operation *edit)
{
    const struct property *property =
        property_of(actor, class_numbered(server, edit->class_number), edit->which, true);
    if (!property || !may_edit(actor, property, edit))
        return is_malformed(server);
    const uint8_t *bytes = edit->bytes;
    if (edit->edit == ITEM_SET) {
        bytes = memcpy(server->scratch, bytes, edit->size);
        item_rename(property, server->scratch, roster_rename, &server->roster);
    }
    return bulk_adopt(actor, property, edit->edit, bytes, edit->size) ||
           server_lacks_memory(server);
}

/* The rest ------------------------------------------------------------------------------------ */

static bool read_trait(struct throng_server *server, struct roster_actor *actor,
                       const struct operation *operation)
{
    if (!actor || operation->which >= TRAIT_COUNT ||
        !trait_check(&actor_traits[operation->which], operation->value, NULL))
        return is_malformed(server);
    bool is_link = actor_traits[operation->which].kind == THRONG_KIND_ACTOR;
    uint64_t bits = is_link ? roster_rename(&server->roster, operation->value) : operation->value;
    return roster_adopt_trait(&server->roster, actor, operation->which, bits) ||
           server_lacks_memory(server);
}

static bool read_mark(struct throng_server *server, const struct roster_actor *actor,
                      struct mark mark)
{
    if (!actor)
        return is_malformed(server);
    return !mark.serial || marking_inherit(&server->marking, actor->handle, mark) ||
           server_lacks_memory(server);
}

static bool read_order(struct throng_server *server, struct roster_actor *actor,
                       const struct operation *operation, const uint8_t *given, size_t size)
{
    bool is_trait = operation->type == OPERATION_SET_CLIENT_TRAIT;
    struct topic topic = {is_trait ? TOPIC_TRAIT : TOPIC_VIEW, operation->client_id,
                          operation->which};
    uint8_t text[MAX_ORDER_BYTES];
    uint8_t *end = put_bytes(text, given, size);
    if (operation->type == OPERATION_HIDE) {
        if (!actor)
            return is_malformed(server);
        topic = (struct topic){TOPIC_HIDING, operation->client_id, actor->handle};
        actor->was_hidden = true;
        put_u64(text + 1, actor->handle);
    } else if (operation->which >= (is_trait ? CLIENT_TRAIT_COUNT : THRONG_MAX_VIEWERS)) {
        return is_malformed(server);
    } else if (operation->type == OPERATION_VIEW_ACTOR && actor) {
        put_u64(end - sizeof actor->handle, actor->handle);
    }
    return orders_adopt(&server->orders, topic, text, size, &server->error);
}

static bool read_other(struct throng_server *server, struct reader *in)
{
    const uint8_t *text = in->at;
    struct operation operation = {0};
    if (!operation_read(in, &operation) || in->failed)
        return is_malformed(server);
    struct roster_actor *actor = find(server, operation.actor);
    switch (operation.type) {
    case OPERATION_WHOLE:
        presence_note_guid(&server->presence, operation.value);
        return true;
    case OPERATION_TIME:
    case OPERATION_SLEEP:
    case OPERATION_DUE:
        return true;
    case OPERATION_CLAIM:
        return read_claim(server, operation.value, in);
    case OPERATION_ITEM:
        return read_item(server, actor, &operation);
    case OPERATION_FIX_INITIAL:
        return actor ? initial_keep(&server->roster, actor) || server_lacks_memory(server)
                     : is_malformed(server);
    case OPERATION_SET_OWNER:
        for (enum roster_stage stage = 0; actor && stage < STAGE_COUNT; stage++)
            actor->edits[stage].owner = operation.client_id;
        return actor || is_malformed(server);
    case OPERATION_SET_TRAIT:
        return read_trait(server, actor, &operation);
    case OPERATION_NUMBER:
        return backlog_inherit(&server->backlog, operation.series, operation.value) ||
               is_malformed(server);
    case OPERATION_MARK:
        return read_mark(server, actor, (struct mark){operation.connection_id, operation.value});
    case OPERATION_TENURE:
        if (actor)
            *roster_tenure(&server->roster, actor) = (uint32_t)operation.value;
        return actor || is_malformed(server);
    case OPERATION_RAZE:
        return has_placement(actor, operation.value) || is_malformed(server);
    case OPERATION_VIEW_ACTOR:
    case OPERATION_VIEW_POINT:
    case OPERATION_SET_CLIENT_TRAIT:
    case OPERATION_HIDE:
        return read_order(server, actor, &operation, text, in->at - text);
    default:
        return is_malformed(server);
    }
}

/* What can be known only once all have come. */
static bool finish(struct throng_server *server, struct roster_actor *actor)
{
    actor->is_arriving = false;
    server_note_links(server, actor);
    return actor->kind != ACTOR_PLACED || initial_keep(&server->roster, actor) ||
           server_lacks_memory(server);
}

bool portrait_read(struct throng_server *server, struct reader *in)
{
    bool good = true;
    while (good && reader_left(in))
        good = *in->at == OPERATION_WRITE ? read_write(server, in) : read_other(server, in);
    if (!server->welcomed)
        roster_relink(&server->roster);
    for (struct reader all = portrait_arrivals(&server->portrait); good && reader_left(&all);)
        good = finish(server, find(server, read_u64(&all)));
    return good;
}

void portrait_tell(struct throng_server *server)
{
    if (!server->portrait.arrivals.size)
        return;
    for (struct reader all = portrait_arrivals(&server->portrait); reader_left(&all);) {
        throng_actor actor = read_u64(&all);
        if (server->options.callbacks.recovered && roster_find_living(&server->roster, actor))
            server->options.callbacks.recovered(server->options.user, actor);
    }
    buffer_free(&server->portrait.arrivals);
}

void portrait_free(struct portrait *portrait)
{
    deallocate(portrait->arrivals.allocator, portrait->classes);
    buffer_free(&portrait->arrivals);
}

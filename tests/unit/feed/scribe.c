#include "tests/unit/feed/scribe.h"

#include <inttypes.h>
#include <stdio.h>

#include "control/world/parts.h"
#include "protocol/schema/definition.h"

static const struct throng_property_spec byte = {.type = THRONG_TYPE_UINT8};
static const struct throng_property_spec properties[] = {
    [AT] = {"at", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION},
    [WEIGHT] = {"weight", .type = THRONG_TYPE_UINT8},
    [STAMP] = {"stamp", THRONG_TYPE_UINT8, .condition = THRONG_CONDITION_INITIAL_ONLY},
    [NEXT] = {"next", THRONG_TYPE_ACTOR, .condition = THRONG_CONDITION_OWNER_ONLY},
    [BAG] = {"bag", THRONG_TYPE_COLLECTION, .key = &byte, .element = &byte, .max_count = 8},
    [NOTE] = {"note", THRONG_TYPE_BYTES, .max_bytes = 2000},
};
static const struct throng_property_spec args[] = {{"number", .type = THRONG_TYPE_UINT8},
                                                   {"with", .type = THRONG_TYPE_ACTOR}};
static const struct throng_rpc_spec rpcs[] = {
    [KNOCK] = {"knock", THRONG_RPC_SERVER, true, args, COUNT_OF(args)},
    [TAP] = {"tap", THRONG_RPC_SERVER, false, args, COUNT_OF(args)},
};
const struct throng_class_spec scribe_classes[2] = {
    [CHEST] = {"/Chest", .relevant_timeout_s = 0.01, .properties = properties,
               .property_count = COUNT_OF(properties), .rpcs = rpcs, .rpc_count = COUNT_OF(rpcs)},
    [PEBBLE] = {"/Pebble", .relevant_timeout_s = 0.01, .properties = properties,
                .property_count = WEIGHT + 1, .bands = {{100, 10}}},
};

/* Carrying ------------------------------------------------------------------------------------ */

/* How many of these bytes pass. A fuse that has blown stays at 1. */
static size_t burn(struct scribe *scribe, size_t size)
{
    if (!scribe->fuse)
        return size;
    size = min_u64(size, scribe->fuse - 1);
    scribe->fuse -= size;
    return size;
}

static void push(struct scribe *scribe, const uint8_t *data, size_t size)
{
    size = burn(scribe, size);
    if (size)
        session_receive(scribe->session, data, size, scribe->now_us);
}

static uint64_t position_of(const struct scribe *scribe)
{
    return scribe->heard_start + scribe->heard.size;
}

static void hear(struct scribe *scribe, enum feed_type type, struct reader fields)
{
    if (!scribe->is_answered && type != FEED_ERROR) {
        scribe->was_resumed = type == FEED_RESUMED;
        scribe->said_sent = scribe->was_resumed ? read_u64(&fields) : 0;
        if (!scribe->was_resumed) {
            scribe->heard_start = feed_next_stream(position_of(scribe));
            scribe->said.size = scribe->heard.size = scribe->heard_seen = 0;
        }
    }
    scribe->is_answered = true;
    if (feed_is_counted(type))
        cr_assert(buffer_append(&scribe->heard, fields.at - FEED_HEADER_BYTES,
                                FEED_HEADER_BYTES + reader_left(&fields)));
}

static void pull(struct scribe *scribe)
{
    size_t size;
    const uint8_t *data = session_output(scribe->session, &size);
    if (!size)
        return;
    cr_assert(buffer_append(&scribe->inbox, data, burn(scribe, size)));
    session_sent(scribe->session, size);
    struct reader in = reader_of(buffer_reserve(&scribe->inbox, 0) - scribe->inbox.size,
                                 scribe->inbox.size),
                  fields;
    for (enum feed_type type; feed_cut(&in, SIZE_MAX, &type, &fields) == FEED_CUT_WHOLE;)
        hear(scribe, type, fields);
    buffer_consume(&scribe->inbox, scribe->inbox.size - reader_left(&in));
}

size_t scribe_hello(const struct scribe *scribe, enum feed_intent intent, uint8_t hello[256])
{
    uint8_t *end =
        put_feed_hello(hello, intent, scribe->instance, position_of(scribe), scribe->name);
    return (size_t)(end - hello);
}

static void say_hello(struct scribe *scribe, enum feed_intent intent)
{
    uint8_t hello[256];
    scribe->session = session_create(scribe->world, NULL, NULL);
    scribe->is_answered = false;
    scribe->inbox.size = 0;
    push(scribe, hello, scribe_hello(scribe, intent, hello));
    pull(scribe);
}

static void carry_once(struct scribe *scribe)
{
    if (scribe->said_sent < scribe->said.size)
        push(scribe, scribe->said.data + scribe->said_sent, scribe->said.size - scribe->said_sent);
    scribe->said_sent = scribe->said.size;
    pull(scribe);
    uint8_t heard[FEED_HEADER_BYTES + 8];
    put_u64(put_feed_header(heard, FEED_HEARD, 8), position_of(scribe));
    push(scribe, heard, sizeof heard);
}

void scribe_carry(struct scribe *scribe)
{
    carry_once(scribe);
    if (scribe->fuse != 1)
        return;
    scribe->fuse = 0;
    scribe_cut(scribe);
    say_hello(scribe, INTENT_RETURN);
    carry_once(scribe);
}

static void say(struct scribe *scribe, enum feed_type type, const struct buffer *fields)
{
    uint8_t *at = buffer_reserve(&scribe->said, FEED_HEADER_BYTES);
    buffer_advance(&scribe->said, put_feed_header(at, type, fields->size));
    cr_assert(buffer_append(&scribe->said, fields->data, fields->size));
}

bool scribe_dial(struct scribe *scribe, enum feed_intent intent)
{
    scribe_cut(scribe);
    say_hello(scribe, intent);
    if (session_failure(scribe->session))
        return false;
    for (size_t number = 0; !scribe->was_resumed && number < COUNT_OF(scribe_classes); number++) {
        struct throng_class *cls = class_create(&scribe_classes[number], NULL);
        struct buffer fields = {0};
        cr_assert(cls && buffer_append(&fields, &(uint16_t){number}, 2) &&
                  definition_write(cls, &fields));
        say(scribe, FEED_DECLARE, &fields);
        buffer_free(&fields);
        class_destroy(cls);
    }
    scribe_carry(scribe);
    return !session_failure(scribe->session);
}

void scribe_cut(struct scribe *scribe)
{
    if (scribe->session)
        session_hang_up(scribe->session);
    session_destroy(scribe->session);
    scribe->session = NULL;
}

void scribe_free(struct scribe *scribe)
{
    scribe_cut(scribe);
    buffer_free(&scribe->commit);
    buffer_free(&scribe->said);
    buffer_free(&scribe->heard);
    buffer_free(&scribe->inbox);
}

/* Speaking ------------------------------------------------------------------------------------ */

void scribe_put(struct scribe *scribe, enum feed_operation type, const char *widths,
                const uint64_t *fields)
{
    buffer_append(&scribe->commit, &(uint8_t){type}, 1);
    for (size_t i = 0; widths[i]; i++)
        buffer_append(&scribe->commit, &fields[i], (size_t)(widths[i] - '0'));
}

bool scribe_commit(struct scribe *scribe)
{
    say(scribe, FEED_COMMIT, &scribe->commit);
    scribe->commit.size = 0;
    scribe_carry(scribe);
    return !session_failure(scribe->session);
}

struct reader scribe_next(struct scribe *scribe, enum feed_type type)
{
    struct reader in = reader_of(scribe->heard.data + scribe->heard_seen,
                                 scribe->heard.size - scribe->heard_seen),
                  fields;
    for (enum feed_type found; feed_cut(&in, SIZE_MAX, &found, &fields) == FEED_CUT_WHOLE;) {
        if (found == type) {
            scribe->heard_seen = scribe->heard.size - reader_left(&in);
            return fields;
        }
    }
    return (struct reader){0};
}

uint64_t scribe_commit_spawn(struct scribe *scribe)
{
    scribe->heard_seen = scribe->heard.size;
    cr_assert(scribe_commit(scribe), "%s", session_failure(scribe->session)->message);
    size_t seen = scribe->heard_seen;
    struct reader receipt = scribe_next(scribe, FEED_COMMITTED);
    scribe->heard_seen = seen;
    cr_assert_geq(reader_left(&receipt), 3 * sizeof(uint64_t));
    return load_uint(receipt.end - sizeof(uint64_t), sizeof(uint64_t));
}

/* Looking ------------------------------------------------------------------------------------- */

static void describe_bytes(FILE *out, const uint8_t *bytes, size_t size)
{
    fputc(' ', out);
    for (size_t i = 0; i < size; i++)
        fprintf(out, "%02x", bytes[i]);
}

/* By their first bytes, since their cells depend on what came before. */
static void describe_items(FILE *out, const struct items *items)
{
    for (unsigned first = 0; items->count && first <= UINT8_MAX; first++)
        for (uint32_t cell = 0; cell < items->end; cell++)
            if (items->cells[cell] && items->cells[cell]->bytes[0] == first)
                describe_bytes(out, items->cells[cell]->bytes, items->cells[cell]->size);
    fputc(';', out);
}

static void describe_actor(FILE *out, const struct world *world, uint64_t guid)
{
    struct actor_info info;
    if (!world_find_actor(world, guid, &info))
        return;
    uint32_t index = world_actor_index(world, guid);
    const struct actor *actor = snapshot_actor(world_snapshot(world), index);
    uint8_t published[MAX_CORE_BYTES] = {0};
    decode_state(actor, published);
    fprintf(out, "%" PRIu64 " %s of %" PRId64 ":", guid, info.cls->spec.path, actor->owner);
    describe_bytes(out, published, info.cls->state_size);
    for (uint32_t i = 0; i < info.cls->bulk_count; i++)
        describe_items(out, &info.bulk[i]);
    for (enum throng_trait trait = 0; trait < (unsigned)TRAIT_COUNT; trait++)
        fprintf(out, " %" PRIu64, world_actor_trait(world, index, trait));
    for (uint32_t i = 0; actor->rules && i < actor->rules->hidden_from_count; i++)
        fprintf(out, " not for %" PRIu64, actor->rules->hidden_from[i]);
    fputc('\n', out);
}

static void describe_client(FILE *out, const struct world *world, uint64_t client_id)
{
    const struct views *views = &world->builder.views;
    uint32_t index = views_find(views, client_id);
    const struct view *view = &(struct view){0};
    if (index != MAP_NONE && views->clients[index].written)
        view = snapshot_view(world_snapshot(world), index);
    fprintf(out, "client %" PRIu64 ": %u %" PRIu64, client_id, view->space, view->groups);
    for (size_t i = 0; i < THRONG_MAX_VIEWERS; i++)
        if (view->kinds[i] == VIEW_POINT)
            fprintf(out, " %zu at %g", i, (double)view->eyes[i].point.x);
        else if (view->kinds[i] == VIEW_ACTOR)
            fprintf(out, " %zu from %" PRIu64, i,
                    snapshot_actor(world_snapshot(world), view->eyes[i].target)->guid);
    fputc('\n', out);
}

char *describe_world(const struct world *world, const uint64_t *guids, size_t guid_count,
                     uint64_t last_client)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "%u actors\n", world_status(world).actors);
    for (size_t i = 0; i < guid_count; i++)
        describe_actor(out, world, guids[i]);
    for (uint64_t client_id = 1; client_id <= last_client; client_id++)
        describe_client(out, world, client_id);
    fclose(out);
    return text;
}

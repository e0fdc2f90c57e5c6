#include "tests/unit/client/fixture.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "protocol/schema/value.h"

struct throng_class *player;
struct peer peer;
struct throng_client *client;
uint64_t now_us;
void (*in_callback)(void);
struct datagram pending;

/* Callbacks ----------------------------------------------------------------------------------- */

static char log_text[4096];

__attribute__((format(printf, 1, 2))) static void log_add(const char *format, ...)
{
    size_t used = strlen(log_text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(log_text + used, sizeof log_text - used, format, arguments);
    va_end(arguments);
}

static void log_finish(const void *user)
{
    cr_assert_eq(user, log_text);
    log_add("; ");
    if (in_callback)
        in_callback();
}

static void on_connected(void *user)
{
    log_add("connected");
    log_finish(user);
}

static void on_spawned(void *user, struct throng_replica *replica)
{
    cr_assert_null(throng_replica_user(replica));
    throng_replica_set_user(replica, replica);
    log_add("spawn %" PRIu64, throng_replica_guid(replica));
    log_finish(user);
}

static void on_updated(void *user, struct throng_replica *replica, const uint16_t *properties,
                       size_t count)
{
    const struct throng_class_spec *spec = throng_class_describe(throng_replica_class(replica));
    log_add("update %" PRIu64, throng_replica_guid(replica));
    for (size_t i = 0; i < count; i++)
        log_add(" %s", spec->properties[properties[i]].name);
    log_finish(user);
}

static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    cr_assert_eq(throng_replica_user(replica), replica);
    cr_assert_neq(throng_client_find(client, throng_replica_guid(replica)), replica);
    log_add("despawn %" PRIu64 " %s", throng_replica_guid(replica),
            throng_despawn_reason_name(reason));
    log_finish(user);
}

static void on_disconnected(void *user, enum throng_disconnect_reason reason)
{
    cr_assert_eq(throng_client_state(client), THRONG_CLIENT_DISCONNECTED);
    cr_assert_eq(throng_client_reason(client), reason);
    log_add("disconnected %s", throng_disconnect_reason_name(reason));
    log_finish(user);
}

static void on_proxy_changed(void *user, struct throng_replica *replica, enum throng_proxy proxy)
{
    cr_assert_eq(throng_replica_proxy(replica), proxy);
    log_add("%s %" PRIu64, proxy == THRONG_PROXY_AUTONOMOUS ? "autonomous" : "simulated",
            throng_replica_guid(replica));
    log_finish(user);
}

static void on_resolved(void *user, struct throng_replica *replica, int property,
                        struct throng_replica *target)
{
    const struct throng_class_spec *spec = throng_class_describe(throng_replica_class(replica));
    cr_assert_eq(throng_client_find(client, throng_replica_guid(replica)), replica);
    cr_assert_eq(throng_replica_follow(replica, property), target);
    log_add("resolve %" PRIu64 " %s %" PRIu64, throng_replica_guid(replica),
            spec->properties[property].name, target ? throng_replica_guid(target) : 0);
    log_finish(user);
}

unsigned checksum(const void *data, size_t size)
{
    unsigned sum = 1;
    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + ((const uint8_t *)data)[i];
    return sum;
}

static void on_called(void *user, struct throng_replica *replica, int rpc,
                      const struct throng_value *args, size_t count)
{
    const struct throng_class_spec *spec = throng_class_describe(throng_replica_class(replica));
    cr_assert_eq(throng_replica_user(replica), replica);
    log_add("%s %" PRIu64, spec->rpcs[rpc].name, throng_replica_guid(replica));
    for (size_t i = 0; i < count; i++)
        log_add(" %" PRIu64, args[i].kind == THRONG_KIND_UINT
                                 ? args[i].as.natural
                                 : checksum(args[i].as.span.data, args[i].as.span.size));
    log_finish(user);
}

const char *events(void)
{
    static char taken[sizeof log_text];
    memcpy(taken, log_text, sizeof taken);
    log_text[0] = '\0';
    return taken;
}

void expect_events(const char *expected)
{
    const char *actual = events();
    cr_assert_str_eq(actual, expected, "got '%s', not '%s'", actual, expected);
}

/* The connection ------------------------------------------------------------------------------ */

void create_client(bool without_aes)
{
    struct random random = random_split(&peer.random);
    struct throng_client_options options = {
        .callbacks = {on_connected, on_spawned, on_updated, on_despawned, on_disconnected,
                      on_proxy_changed, on_resolved, on_called},
        .user = log_text,
        .without_aes = without_aes,
        .seed = random.seed,
    };
    throng_client_destroy(client);
    client = throng_client_create(peer.token_bytes, THRONG_TOKEN_BYTES, &options, NULL);
    cr_assert_not_null(client);
}

void fixture_start(void)
{
    static const struct throng_property_spec properties[] = {
        [POSITION] = {"position", THRONG_TYPE_VEC3, .precision = 0.01},
        [AMMO] = {"ammo", THRONG_TYPE_UINT16, .condition = THRONG_CONDITION_OWNER_ONLY},
        [HEALTH] = {"health", THRONG_TYPE_UINT8, .max = 100},
        [NAME] = {"name", THRONG_TYPE_STRING, .max_bytes = 12},
    };
    struct throng_class_spec spec = {
        .path = "/Game/Player", .properties = properties, .property_count = COUNT_OF(properties)};
    fixture_stop();
    player = class_create(&spec, NULL);
    cr_assert_not_null(player);
    peer_init(&peer, PEER_TIMEOUT_S, (const char *[]){"192.0.2.1:1", "[2001:db8::1]:2", NULL});
    create_client(false);
}

void shake_hands(void)
{
    for (int round_trip = 0; round_trip < 3; round_trip++)
        give(peer_answer(&peer, take()));
}

void fixture_connect(void)
{
    fixture_start();
    shake_hands();
    add_class_part(PLAYER_GUID, player, 0);
    deliver();
    expect_events("connected; ");
}

void fixture_stop(void)
{
    throng_client_destroy(client);
    class_destroy(player);
    client = NULL;
    player = NULL;
}

struct datagram take(void)
{
    struct datagram out = {0};
    out.size = throng_client_send(client, out.data, now_us);
    return out;
}

void give(struct datagram datagram)
{
    throng_client_receive(client, datagram.data, datagram.size, now_us);
}

void expect_goodbyes(enum throng_disconnect_reason reason)
{
    for (int copy = 0; copy < GOODBYE_COPIES; copy++) {
        struct datagram datagram = take();
        struct reader payload = peer_open(&peer, &datagram);
        struct tag tag = read_tag(&payload);
        cr_assert(tag.type == MESSAGE_BYE && tag.operand == reason && reader_finished(&payload));
    }
    now_us += US_PER_S;
    cr_assert_eq(take().size, 0);
}

/* Actors -------------------------------------------------------------------------------------- */

struct actor actor_make(uint64_t guid, unsigned sections)
{
    struct actor actor = {.guid = guid, .sections = (uint16_t)sections};
    memcpy(actor.state, player->defaults, player->state_size);
    return actor;
}

void actor_set(struct actor *actor, int property, struct throng_value value)
{
    const struct property *shape = &player->properties[property];
    struct actor before = *actor;
    cr_assert(value_store(shape, &value, actor->state + shape->offset, NULL));
    record_measure(shape, before.state + shape->offset, actor->state + shape->offset,
                   actor->gauges[shape->spec->condition]);
}

void expect_replica_of(const struct actor *actor)
{
    const struct throng_replica *replica = throng_client_find(client, actor->guid);
    cr_assert_not_null(replica);
    for (int i = 0; i < (int)player->property_count; i++) {
        const struct property *shape = &player->properties[i];
        struct throng_value value = throng_replica_get(replica, i);
        uint8_t stored[sizeof actor->state];
        bool right = actor->sections >> shape->spec->condition & 1
                         ? value_store(shape, &value, stored, NULL) &&
                               property_equal(shape, stored, actor->state + shape->offset)
                         : value.kind == THRONG_KIND_NONE;
        cr_assert(right, "%s of %" PRIu64, shape->spec->name, actor->guid);
    }
}

/* Payloads ------------------------------------------------------------------------------------ */

void add_bytes(const void *data, size_t size)
{
    cr_assert_leq(pending.size + size, MAX_PAYLOAD_BYTES);
    put_bytes(pending.data + pending.size, data, size);
    pending.size += size;
}

void add_varint(uint64_t value)
{
    uint8_t bytes[MAX_VARINT_BYTES];
    add_bytes(bytes, (size_t)(put_varint(bytes, value) - bytes));
}

void add_tag(enum message_type type, uint64_t operand)
{
    uint8_t bytes[MAX_VARINT_BYTES];
    add_bytes(bytes, (size_t)(put_tag(bytes, type, operand) - bytes));
}

void add_class_part(uint64_t guid, const struct throng_class *cls, size_t part)
{
    add_tag(MESSAGE_CLASS, guid);
    add_varint(cls->layout.size);
    add_varint(part);
    add_bytes(cls->layout.data + part * CLASS_PART_BYTES, class_part_size(cls->layout.size, part));
}

void add_full_records(const struct actor *actor)
{
    uint8_t bytes[MAX_CORE_BYTES], *end = bytes;
    FOR_EACH_BIT (i, actor->sections & ~SECTIONS_AUTONOMOUS)
        end = record_write_full(&player->sections[i], actor->state, end);
    add_bytes(bytes, (size_t)(end - bytes));
}

void add_delta_records(const struct actor *then, const struct actor *now)
{
    uint8_t bytes[MAX_DELTA_BYTES], *end = bytes;
    FOR_EACH_BIT (i, now->sections & ~SECTIONS_AUTONOMOUS)
        end = record_write_delta(&player->sections[i], now->state, then->gauges[i], now->gauges[i],
                                 end);
    add_bytes(bytes, (size_t)(end - bytes));
}

void add_open(uint64_t slot, const struct actor *actor)
{
    add_tag(MESSAGE_OPEN, slot);
    add_varint(actor->guid);
    add_varint(PLAYER_GUID);
    add_varint(actor->sections);
    add_full_records(actor);
}

void add_close(uint64_t slot, uint8_t reason)
{
    add_tag(MESSAGE_CLOSE, slot);
    add_bytes(&reason, 1);
}

void spoil(struct random *random)
{
    uint64_t dice = random_u64(random);
    size_t at = (dice >> 8) % pending.size;
    if (dice % 4 == 0) {
        pending.size = at;
    } else if (dice % 4 == 1) {
        pending.size = at + (dice >> 32) % 100;
        random_fill(random, pending.data + at, pending.size - at);
    } else {
        pending.data[at] ^= 1 << (dice >> 32) % 8;
    }
}

struct datagram seal(void)
{
    struct datagram datagram = peer_seal(&peer, pending.data, pending.size);
    pending.size = 0;
    return datagram;
}

void deliver(void)
{
    give(seal());
}

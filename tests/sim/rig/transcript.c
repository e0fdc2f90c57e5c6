#include "tests/sim/rig/transcript.h"

#include <stdarg.h>
#include <stdio.h>

#include "protocol/base/buffer.h"

/* Each has a terminator just past its size. The last is the simulation's. */
static struct buffer transcripts[RIG_PLAYERS + 1];

static struct buffer *buffer_of(const struct player *who)
{
    return &transcripts[who ? who - who->rig->players : RIG_PLAYERS];
}

static void append(const struct player *who, const char *text)
{
    if (!buffer_append(buffer_of(who), text, strlen(text) + 1))
        cr_assert_fail("out of memory");
    buffer_of(who)->size--;
}

void transcript_add(const struct player *who, const char *format, ...)
{
    char entry[400];
    va_list args;
    va_start(args, format);
    vsnprintf(entry, sizeof entry, format, args);
    va_end(args);
    if (buffer_of(who)->size)
        append(who, ", ");
    append(who, entry);
}

const char *transcript_of(const struct player *who)
{
    return buffer_of(who)->size ? (const char *)buffer_of(who)->data : "";
}

static const char *next_entry(const char *at)
{
    at += strcspn(at, ",");
    return *at ? at + 2 : at;
}

/* Of the first entry of `entry`. */
static unsigned count_in(const char *text, const char *entry)
{
    size_t size = strcspn(entry, ",");
    unsigned count = 0;
    for (; *text; text = next_entry(text))
        count += strcspn(text, ",") == size && memcmp(text, entry, size) == 0;
    return count;
}

unsigned transcript_count(const struct player *who, const char *entry)
{
    return count_in(transcript_of(who), entry);
}

bool transcript_has(const struct player *who, const char *entries)
{
    for (const char *entry = entries; *entry; entry = next_entry(entry))
        if (transcript_count(who, entry) != count_in(entries, entry))
            return false;
    return buffer_of(who)->size == strlen(entries);
}

void transcript_forget(const struct player *who)
{
    buffer_of(who)->size = 0;
}

void transcript_free_all(void)
{
    for (size_t i = 0; i < COUNT_OF(transcripts); i++)
        buffer_free(&transcripts[i]);
}

/* Players ------------------------------------------------------------------------------------- */

static const struct throng_class_spec *spec_of(const struct throng_replica *replica)
{
    return throng_class_describe(throng_replica_class(replica));
}

static void append_word(const struct player *who, const char *word)
{
    append(who, " ");
    append(who, word);
}

static void append_actor(const struct player *who, const struct throng_replica *replica)
{
    char word[32] = "it";
    struct throng_value name = throng_replica_get(
        replica, throng_class_find_property(throng_replica_class(replica), "name"));
    if (name.kind == THRONG_KIND_STRING && name.as.span.size)
        snprintf(word, sizeof word, "%.*s", (int)name.as.span.size, name.as.span.data);
    word[strcspn(word, " ")] = 0;
    append_word(who, word);
}

static void add_about(const struct player *who, const char *verb,
                      const struct throng_replica *replica)
{
    transcript_add(who, "%s", verb);
    append_actor(who, replica);
}

static void on_spawned(void *user, struct throng_replica *replica)
{
    add_about(user, "spawn", replica);
}

static void on_updated(void *user, struct throng_replica *replica, const uint16_t *properties,
                       size_t count)
{
    add_about(user, "update", replica);
    for (size_t i = 0; i < count; i++)
        append_word(user, spec_of(replica)->properties[properties[i]].name);
}

static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    add_about(user, "despawn", replica);
    append_word(user, throng_despawn_reason_name(reason));
}

static void on_called(void *user, struct throng_replica *replica, int rpc,
                      const struct throng_value *args, size_t count)
{
    (void)args;
    (void)count;
    add_about(user, "call", replica);
    append_word(user, spec_of(replica)->rpcs[rpc].name);
}

static void on_item_changed(void *user, struct throng_replica *replica, int property,
                            enum throng_item_change change, const struct throng_item *item,
                            const struct throng_item *old)
{
    static const char *const verbs[] = {[THRONG_ITEM_ADDED] = "add",
                                        [THRONG_ITEM_CHANGED] = "change",
                                        [THRONG_ITEM_REMOVED] = "remove"};
    char key[24];
    snprintf(key, sizeof key, "%lu", (item ? item : old)->key.as.natural);
    add_about(user, verbs[change], replica);
    append_word(user, spec_of(replica)->properties[property].name);
    append_word(user, key);
}

static void on_resolved(void *user, struct throng_replica *replica, int property,
                        struct throng_replica *target)
{
    add_about(user, "resolve", replica);
    append_word(user, spec_of(replica)->properties[property].name);
    if (target)
        append_actor(user, target);
    else
        append_word(user, "none");
}

static void on_resolved_within(void *user, struct throng_replica *replica, int property,
                               uint64_t guid, struct throng_replica *target)
{
    const struct player *player = user;
    cr_assert_eq(throng_client_find(player->client, guid), target);
    on_resolved(user, replica, property, target);
}

static void on_asset_named(void *user, uint64_t asset, const char *path)
{
    cr_assert_eq(asset, throng_asset_guid(path));
    transcript_add(user, "asset %s", path);
}

static void on_entered(void *user, uint32_t space)
{
    transcript_add(user, "enter %u", space);
}

static void on_synced(void *user)
{
    transcript_add(user, "synced");
}

static void on_placement_destroyed(void *user, const char *level, uint32_t placement)
{
    transcript_add(user, "gone %s %u", level, placement);
}

static void on_level_refused(void *user, const char *level)
{
    transcript_add(user, "refuse %s", level);
}

#define LISTEN(name) (callbacks->name = callbacks->name ? callbacks->name : on_##name)

void transcript_listen(struct throng_client_callbacks *callbacks)
{
    LISTEN(spawned);
    LISTEN(updated);
    LISTEN(despawned);
    LISTEN(called);
    LISTEN(item_changed);
    LISTEN(resolved);
    LISTEN(resolved_within);
    LISTEN(asset_named);
    LISTEN(entered);
    LISTEN(synced);
    LISTEN(placement_destroyed);
    LISTEN(level_refused);
}

/* The simulation ------------------------------------------------------------------------------ */

static void on_ready(void *user, uint64_t client_id, uint32_t space)
{
    (void)user;
    transcript_add(SIMULATION, "ready %lu %u", client_id, space);
}

static void on_level(void *user, uint64_t client_id, const char *name,
                     enum throng_level_change change)
{
    const char *verb = change == THRONG_LEVEL_LOADED    ? "load"
                       : change == THRONG_LEVEL_REFUSED ? "conflict"
                                                        : "unload";
    (void)user;
    transcript_add(SIMULATION, "%s %lu %s", verb, client_id, name);
}

void transcript_listen_to_server(struct throng_server_callbacks *callbacks)
{
    LISTEN(ready);
    LISTEN(level);
}

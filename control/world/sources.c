#include "control/world/sources.h"

#include <stdlib.h>

#include "control/world/handover.h"
#include "control/world/parts.h"
#include "protocol/base/error.h"

enum {
    REVIEW_US = 10 * US_PER_S, /* time enough to come back after a cut */
};

static struct source *add(struct world *world)
{
    struct source *source = must_have(calloc(1, sizeof *source));
    world->sources_made += world->sources_made == UINT32_MAX ? 2 : 1;
    source->number = world->sources_made;
    source->next = world->watcher.next;
    world->watcher.next = source;
    return source;
}

static void displace(struct source *source, const struct throng_error *why)
{
    struct source_events events = source->events;
    source->events = (struct source_events){0};
    if (events.displaced)
        events.displaced(events.context, why);
}

static void forget(struct world *world, struct source *source)
{
    struct source **link = &world->watcher.next;
    while (*link != source)
        link = &(*link)->next;
    *link = source->next;
    if (source->is_away)
        displace(source, &(struct throng_error){THRONG_NOT_FOUND, "it is forgotten"});
    kept_calls_drop(&world->upstream.kept, source);
    sequencer_forget_source(&world->sequencer, source);
    free(source->classes.items);
    free(source->bindings);
    free(source->aliases);
    map_free(&source->aliases_by_guid);
    free(source->arrivals);
    free(source);
}

static uint32_t count_actors(const struct world *world, const struct source *source, uint32_t most)
{
    uint32_t count = handover_count(world, source);
    for (uint32_t i = 0; i < source->binding_capacity && count < most; i++)
        count += source->bindings[i].handle && source->bindings[i].cls != ALIAS_CLASS;
    return count;
}

static bool has_anything(const struct world *world, const struct source *source)
{
    const struct views *views = &world->builder.views;
    if (count_actors(world, source, 1))
        return true;
    for (uint32_t index = 0; index < views->client_end; index++)
        for (unsigned which = 0; which < CLIENT_SETTINGS; which++)
            if (views->clients[index].setters[which] == source->number)
                return true;
    return false;
}

/* Returns how many with a name are left. */
static uint32_t forget_the_empty(struct world *world, uint64_t as_of_us)
{
    uint32_t count = 0;
    for (struct source *source = world->watcher.next, *next; source; source = next) {
        next = source->next;
        if (source->is_away && as_of_us >= source->review_us) {
            source->review_us = world->now_us + REVIEW_US;
            if (!has_anything(world, source)) {
                forget(world, source);
                continue;
            }
        }
        count += source->name[0] != 0;
    }
    return count;
}

/* No process has had its name, in the time that one takes to come back. */
static struct source *find_overdue(const struct world *world)
{
    struct source *source = world->watcher.next;
    while (source &&
           !(source->is_away && !source->instance && world->now_us >= source->left_us + REVIEW_US))
        source = source->next;
    return source;
}

void sources_review(struct world *world)
{
    const struct source *overdue = find_overdue(world);
    if (overdue && !world_is_backed_up(world))
        world_forget(world, overdue->name, world->now_us, NULL);
    forget_the_empty(world, world->now_us);
}

void sources_destroy(struct world *world)
{
    while (world->watcher.next) {
        assert(world->watcher.next->is_away);
        forget(world, world->watcher.next);
    }
}

struct source *sources_find(const struct world *world, const char *name)
{
    struct source *source = world->watcher.next;
    while (source && !(source->name[0] && strcmp(source->name, name) == 0))
        source = source->next;
    return source;
}

static struct source *add_named(struct world *world, const char *name)
{
    if (forget_the_empty(world, 0) == MAX_NAMED_SOURCES)
        return NULL;
    struct source *source = add(world);
    memcpy(source->name, name, strlen(name));
    return source;
}

struct source *sources_expect(struct world *world, const char *name)
{
    struct source *source = add_named(world, name);
    if (source)
        world_leave(world, source, &(struct source_events){0});
    return source;
}

void source_tell(const struct source *source, enum feed_type type, const void *fields, size_t size)
{
    uint8_t message[FEED_HEADER_BYTES + MAX_NAME_BYTES];
    assert(size <= MAX_NAME_BYTES);
    if (source->owes_whole || !source->events.told)
        return;
    put_bytes(put_feed_header(message, type, size), fields, size);
    source->events.told(source->events.context, message, FEED_HEADER_BYTES + size);
}

void source_tell_destroyed(const struct source *source, uint64_t actor)
{
    if (!source->owes_whole && source->events.destroyed)
        source->events.destroyed(source->events.context, actor);
}

/* Attaching ----------------------------------------------------------------------------------- */

struct source *world_attach(struct world *world, const struct source_events *events)
{
    struct source *source = add(world);
    source->events = *events;
    return source;
}

static bool may_have(const struct source *source, const struct applicant *applicant,
                     struct throng_error *error)
{
    if (!source->instance || source->instance == applicant->instance)
        return true;
    if (applicant->intent == INTENT_RETURN)
        return FAIL(error, THRONG_CONFLICT, "another process has become simulation %s",
                    source->name);
    return source->is_away || applicant->intent == INTENT_TAKE_UP ||
           FAIL(error, THRONG_IO,
                "simulation %s is attached already; stop it, take it up, or use another name",
                source->name);
}

struct source *world_find_named(struct world *world, const struct applicant *applicant,
                                struct throng_error *error)
{
    struct source *source = sources_find(world, applicant->name);
    if (source)
        return may_have(source, applicant, error) ? source : NULL;
    if (forget_the_empty(world, 0) == MAX_NAMED_SOURCES)
        forget_the_empty(world, UINT64_MAX);
    source = add_named(world, applicant->name);
    if (!source)
        error_set(error, THRONG_LIMIT,
                  "the appliance keeps at most %d simulations; see `throngctl simulation forget`",
                  MAX_NAMED_SOURCES);
    return source;
}

void *source_context(const struct source *source)
{
    return source->events.context;
}

static void take_over(struct source *source, uint64_t instance, const struct source_events *events)
{
    struct throng_error why;
    if (instance == source->instance)
        error_set(&why, THRONG_IO, "simulation %s has come back on another feed", source->name);
    else
        error_set(&why, THRONG_CONFLICT, "another process has taken up simulation %s",
                  source->name);
    displace(source, &why);
    source->instance = instance;
    source->events = *events;
    source->is_away = false;
}

void source_start(struct source *source, const struct applicant *applicant,
                  const struct source_events *events)
{
    if (applicant->intent != INTENT_TAKE_UP && applicant->instance != source->instance)
        source->series = 0;
    take_over(source, applicant->instance, events);
    source->owes_whole = applicant->intent != INTENT_TAKE_UP;
    source->classes.count = 0;
    source->told_bytes = 0;
    source->arrivals_told = 0;
    aliases_drop_all(source);
}

void world_resume(struct world *world, struct source *source, const struct source_events *events)
{
    take_over(source, source->instance, events);
    world->resumes++;
}

void world_leave(struct world *world, struct source *source, const struct source_events *events)
{
    source->events = *events;
    source->is_away = true;
    source->left_us = world->now_us;
    source->review_us = world->now_us + REVIEW_US;
}

void world_detach(struct world *world, struct source *source)
{
    if (source->name[0] && has_anything(world, source))
        world_leave(world, source, &(struct source_events){0});
    else
        forget(world, source);
}

void world_tell_waiting(struct world *world, struct source *source)
{
    handover_tell(world, source);
    kept_calls_tell(&world->upstream.kept, source);
}

/* For operators ------------------------------------------------------------------------------- */

bool world_simulation_at(const struct world *world, uint32_t index, struct simulation_info *info)
{
    for (const struct source *source = world->watcher.next; source; source = source->next) {
        if (!source->name[0] || index--)
            continue;
        *info = (struct simulation_info){.name = source->name,
                                         .is_away = source->is_away,
                                         .left_us = source->left_us,
                                         .actors = count_actors(world, source, UINT32_MAX),
                                         .in_transit = handover_count(world, source),
                                         .kept_calls = source->kept_count};
        return true;
    }
    return false;
}

bool world_forget(struct world *world, const char *name, uint64_t now_us,
                  struct throng_error *error)
{
    static const uint8_t nothing[1 + 8 + 8] = {OPERATION_WHOLE};
    struct source *source = sources_find(world, name);
    struct receipt receipt;
    if (!source)
        return FAIL(error, THRONG_NOT_FOUND,
                    "no simulation has that name; see `throngctl simulation list`");
    if (!source->is_away)
        return FAIL(error, THRONG_CONFLICT, "simulation %s is attached; stop it first", name);
    handover_give_back(world, source);
    if (!world_commit(world, source, nothing, sizeof nothing, now_us, &receipt, error))
        return false;
    forget(world, source);
    return true;
}

#include "tests/sim/rig/story.h"

#include <stdio.h>

const struct throng_class *story_class(struct throng_class_spec spec)
{
    static const struct throng_property_spec none[1];
    spec.extends = spec.extends ? spec.extends : PAWN;
    spec.properties = spec.properties ? spec.properties : none;
    return game_class(rig, spec);
}

void story_start_alone(struct rig_options options)
{
    transcript_listen_to_server(&options.callbacks);
    rig = rig_create(options);
    wiretap_start(rig);
    plain = calls_class((struct throng_class_spec){.path = PAWN});
    global = story_class((struct throng_class_spec){.always_relevant = true});
    personal = story_class((struct throng_class_spec){.only_relevant_to_owner = true});
    slow = story_class((struct throng_class_spec){.update_hz = 1});
}

void story_start(void)
{
    story_start_alone(rig_defaults());
    ann = story_join(7, (struct throng_client_callbacks){0});
    bob = story_join(8, (struct throng_client_callbacks){0});
}

void story_stop(void)
{
    rules_stop();
    wiretap_stop();
    transcript_free_all();
}

struct player *story_dial(uint64_t client_id, struct throng_client_options options)
{
    transcript_listen(&options.callbacks);
    struct player *player = rig_dial_with(rig, client_id, options);
    game_view(player, 0, 0);
    rig_commit(rig);
    return player;
}

struct player *story_join(uint64_t client_id, struct throng_client_callbacks callbacks)
{
    struct player *player =
        story_dial(client_id, (struct throng_client_options){.callbacks = callbacks});
    AWAIT(throng_client_is_synced(player->client));
    game_frames(rig, SECOND);
    transcript_forget(player);
    transcript_forget(SIMULATION);
    wiretap_forget(player);
    return player;
}

throng_actor spawn_named(const struct throng_class *cls, const char *name)
{
    throng_actor actor = game_spawn(rig, cls, 1, 0);
    game_set(rig, actor, NAME, throng_string(name));
    return actor;
}

throng_actor spawn_within(throng_actor outer, const struct throng_class *cls, const char *name)
{
    throng_actor actor = throng_server_spawn_subobject(rig->server, cls, outer);
    cr_assert_neq(actor, 0, "%s", throng_server_error(rig->server));
    game_set(rig, actor, NAME, throng_string(name));
    return actor;
}

void pad(throng_actor actor)
{
    char padded[701];
    struct throng_value name = throng_server_get(rig->server, actor, NAME);
    snprintf(padded, sizeof padded, "%-700.*s", (int)name.as.span.size, name.as.span.data);
    game_set(rig, actor, NAME, throng_string(padded));
}

void destroy(throng_actor actor)
{
    expect_ok(throng_server_destroy_actor(rig->server, actor));
}

void set_item(throng_actor actor, int property, uint64_t key, struct throng_value value)
{
    expect_ok(throng_server_set_item(rig->server, actor, property, throng_uint(key), value));
}

struct throng_value blob_of(uint8_t version, size_t size)
{
    struct throng_value args[ARGUMENTS];
    call_arguments((struct call){.number = version, .size = size}, args);
    return args[ARGUMENTS - 1];
}

uint8_t blob_version(struct throng_value blob)
{
    uint8_t first = blob.kind == THRONG_KIND_BYTES && blob.as.span.size ? blob.as.span.data[0] : 0;
    struct throng_value args[ARGUMENTS] = {throng_uint(first), throng_reference(0), blob};
    return (uint8_t)call_from(0, args, ARGUMENTS).number;
}

struct throng_value value_seen(const struct player *player, throng_actor actor, int property)
{
    const struct throng_replica *replica = game_replica(player, actor);
    return replica ? throng_replica_get(replica, property) : throng_value_of_kind(THRONG_KIND_NONE);
}

const char *await_transcript(const struct player *who, size_t size)
{
    for (int patience = PATIENCE; patience && strlen(transcript_of(who)) < size; patience--)
        rig_frame(rig);
    game_frames(rig, SECOND);
    return transcript_of(who);
}

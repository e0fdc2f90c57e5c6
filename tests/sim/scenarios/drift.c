/* Faults that other replication systems shipped: ends that were built with different classes. */
#include <stdio.h>

#include "tests/sim/rig/story.h"

/* What Ann's game was built with. */
static const struct throng_property_spec built[] = {
    {"health", .type = THRONG_TYPE_UINT16},
    {"ammo", .type = THRONG_TYPE_UINT16},
};

static struct throng_class_spec spec_of(const struct throng_property_spec *properties, size_t count)
{
    return (struct throng_class_spec){
        .always_relevant = true, .properties = properties, .property_count = (uint32_t)count};
}

static throng_actor spawn_seen(const struct throng_class *cls)
{
    throng_actor actor = throng_server_spawn(rig->server, cls, THRONG_NO_CLIENT);
    await_transcript(ann, 1);
    cr_assert_eq(transcript_count(ann, "spawn it"), 1);
    transcript_forget(ann);
    return actor;
}

static enum throng_status bind_replica(throng_actor actor, int numbers[2],
                                       struct throng_error *error)
{
    return throng_class_bind(throng_replica_class(game_replica(ann, actor)), built, 2, numbers,
                             error);
}

static void expect_to_work(const struct throng_property_spec *properties, size_t count)
{
    int numbers[2];
    const struct throng_class *cls = game_class(rig, spec_of(properties, count));
    throng_actor actor = spawn_seen(cls);
    cr_assert_eq(bind_replica(actor, numbers, NULL), THRONG_OK);
    for (size_t i = 0; i < COUNT_OF(built); i++) {
        int property = throng_class_find_property(cls, built[i].name);
        cr_assert_eq(numbers[i] < 0, property < 0);
        if (property < 0)
            continue;
        game_set(rig, actor, property, throng_uint(100 + i));
        rig_frame(rig);
        cr_assert_eq(game_seen(ann, actor, numbers[i]), 100 + i);
    }
    transcript_forget(ann);
}

static void drift_from_the_client(void)
{
    const struct throng_property_spec motto = {"motto", THRONG_TYPE_STRING, .max_bytes = 5000};
    const struct throng_property_spec wider = {"ammo", .type = THRONG_TYPE_UINT64};
    const struct throng_property_spec retyped = {"ammo", THRONG_TYPE_STRING, .max_bytes = 8};
    expect_to_work((struct throng_property_spec[]){built[1], built[0]}, 2);
    expect_to_work((struct throng_property_spec[]){built[0], motto, built[1]}, 3);
    expect_to_work((struct throng_property_spec[]){built[1]}, 1);
    expect_to_work((struct throng_property_spec[]){built[0], wider}, 2);

    int numbers[2];
    struct throng_error error;
    throng_actor actor =
        spawn_seen(game_class(rig, spec_of((struct throng_property_spec[]){built[0], retyped}, 2)));
    cr_assert_eq(bind_replica(actor, numbers, &error), THRONG_CONFLICT);
    cr_assert(strstr(error.message, "ammo") && strstr(error.message, "string"), "%s",
              error.message);
}

static void expect_conflict(const struct throng_property_spec *properties, size_t count,
                            const char *words)
{
    struct throng_class_spec spec = spec_of(properties, count);
    spec.path = "/Test/Soldier";
    EXPECT_REFUSAL(throng_server_add_class(rig->server, &spec), NULL, words);
}

static void drift_from_the_appliance(void)
{
    const struct throng_property_spec armour = {"armour", .type = THRONG_TYPE_UINT16};
    const struct throng_property_spec retyped = {"ammo", .type = THRONG_TYPE_INT16};
    struct throng_class_spec spec = spec_of(built, 2);
    spec.path = "/Test/Soldier";
    spawn_seen(game_class(rig, spec));
    expect_conflict((struct throng_property_spec[]){built[1], built[0]}, 2, "ammo");
    expect_conflict((struct throng_property_spec[]){built[0], built[1], armour}, 3, "armour");
    expect_conflict((struct throng_property_spec[]){built[0], retyped}, 2, "ammo");
}

static struct throng_class_spec wide_spec(uint32_t count, enum throng_type type)
{
    static char names[MAX_PROPERTIES + 1][16];
    static struct throng_property_spec properties[MAX_PROPERTIES + 1];
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        snprintf(names[i], sizeof names[i], "p%u", i);
        properties[i] = (struct throng_property_spec){names[i], .type = type};
    }
    return spec_of(properties, count);
}

static void change_each_alone(struct throng_class_spec spec)
{
    throng_actor actor = spawn_seen(game_class(rig, spec));
    for (int i = 0; i < (int)spec.property_count; i++) {
        char entry[32];
        snprintf(entry, sizeof entry, "update it p%d", i);
        game_set(rig, actor, i, throng_uint(1000 + i));
        AWAIT(*transcript_of(ann));
        HAS_HEARD(ann, entry);
    }
    for (int i = 0; i < (int)spec.property_count; i++)
        cr_assert_eq(game_seen(ann, actor, i), 1000U + i);
}

Test(scenarios_of_classes, schema_drift, .init = story_start, .fini = story_stop)
{
    drift_from_the_client();
    drift_from_the_appliance();

    const uint32_t counts[] = {31, 32, 33, 63, 64, 65, 255, 256};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        change_each_alone(wide_spec(counts[i], THRONG_TYPE_UINT32));
    change_each_alone(wide_spec(256, THRONG_TYPE_UINT64)); /* nearly half of them bulk */
    struct throng_class_spec too_wide = wide_spec(257, THRONG_TYPE_UINT32);
    too_wide.path = "/Test/Wide";
    EXPECT_REFUSAL(throng_server_add_class(rig->server, &too_wide), NULL, "256");
    expect_traffic_to_stop();
}

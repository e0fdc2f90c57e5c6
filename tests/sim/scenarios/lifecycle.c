/* Faults that other replication systems shipped: spawns and despawns in the wrong order. */
#include "tests/sim/rig/rules.h"

TestSuite(scenarios_of_life, .init = rules_start, .fini = rules_stop);

/* A script starts with one actor that Ann holds. Each step is for the newest actor. */
enum step {
    SPAWN,
    HIDE,
    SHOW,
    DESTROY,
};

enum {
    MAX_STEPS = 4
};

struct script {
    unsigned steps; /* two bits each */
    unsigned count;
    bool in_one_frame;
    int faulty_frame; /* or -1 */
    bool late;        /* that frame's packets come after the next one's, or else are lost */
};

struct life {
    throng_actor actor;
    uint64_t guid; /* once a frame has ended with it shown */
    bool hidden, destroyed;
};

static struct life lives[1 + MAX_STEPS];
static size_t life_count;

static void take_step(enum step step)
{
    if (step == SPAWN) {
        lives[life_count++] = (struct life){.actor = game_spawn(rig, plain, 1, 0)};
        return;
    }
    struct life *life = &lives[life_count - 1];
    if (life->destroyed) {
        cr_assert_eq(step == DESTROY
                         ? throng_server_destroy_actor(rig->server, life->actor)
                         : throng_server_hide(rig->server, life->actor, ann->id, step == HIDE),
                     THRONG_NOT_FOUND);
    } else if (step == DESTROY) {
        expect_ok(throng_server_destroy_actor(rig->server, life->actor));
        life->destroyed = true;
    } else {
        life->hidden = step == HIDE;
        hide_from(life->actor, ann, life->hidden);
    }
}

static bool is_shown(const struct life *life)
{
    return !life->hidden && !life->destroyed;
}

static void end_frame(struct path down)
{
    ann->down = down;
    rig_frame(rig);
    ann->down = (struct path){0};
    for (struct life *life = lives; life < lives + life_count; life++)
        if (is_shown(life))
            life->guid = throng_server_guid(rig->server, life->actor);
}

/* Returns what is wrong with Ann's events and replicas, or NULL. */
static const char *find_fault(void)
{
    uint32_t explained = 0;
    for (const struct life *life = lives; life < lives + life_count; life++) {
        bool held = false;
        for (const struct event *event = ann->events; event < ann->events + ann->event_count;
             event++) {
            if (event->guid != life->guid)
                continue;
            if (event->what != (held ? DESPAWNED : SPAWNED))
                return "spawn and despawn do not alternate";
            if (held && event->reason == THRONG_DESPAWN_DESTROYED && !life->destroyed)
                return "a living actor was called destroyed";
            held = !held;
            explained++;
        }
        if (held != is_shown(life))
            return held ? "a ghost" : "an actor is missing";
    }
    return explained == ann->event_count ? NULL : "word of an actor that was never shown";
}

/* Until a frame and a half have passed, a late packet could still do harm. */
static void settle(const struct script *script)
{
    game_frames(rig, 2);
    for (int wait = 0; wait < 60 && find_fault(); wait++)
        rig_frame(rig);
    if (find_fault())
        cr_assert_fail("%s: %u steps %#x, in one frame %d, faulty frame %d, late %d", find_fault(),
                       script->count, script->steps, script->in_one_frame, script->faulty_frame,
                       script->late);
}

static void play(struct script script)
{
    const struct path good = {0}, bad = {.loss = !script.late, .delay_ms = 50};
    ann->event_count = life_count = 0;
    take_step(SPAWN);
    end_frame(good);
    int frame = 0;
    for (unsigned i = 0; i < script.count; i++) {
        take_step(script.steps >> 2 * i & 3);
        if (!script.in_one_frame || i == script.count - 1)
            end_frame(frame++ == script.faulty_frame ? bad : good);
    }
    settle(&script);
    for (struct life *life = lives; life < lives + life_count; life++) {
        if (!life->destroyed)
            expect_ok(throng_server_destroy_actor(rig->server, life->actor));
        life->destroyed = true;
    }
    settle(&script);
}

static void play_with_each_fault(struct script script)
{
    script.faulty_frame = -1;
    play(script);
    for (int fault = 0; fault < 2 * (script.in_one_frame ? 1 : (int)script.count); fault++) {
        script.faulty_frame = fault / 2;
        script.late = fault % 2;
        play(script);
    }
}

Test(scenarios_of_life, lifecycle_order)
{
    throng_client_disconnect(bob->client);
    for (unsigned count = 1; count <= MAX_STEPS; count++) {
        for (unsigned steps = 0; steps < 1U << 2 * count; steps++) {
            play_with_each_fault((struct script){steps, count, .in_one_frame = true});
            play_with_each_fault((struct script){steps, count, .in_one_frame = false});
        }
    }
    expect_traffic_to_stop();
    cr_assert_eq(throng_client_replica_count(ann->client), 0);

    uint64_t before = throng_client_stats(ann->client).payload_bytes;
    hide_from(game_spawn(rig, plain, 1, 0), ann, true);
    expect_ok(throng_server_destroy_actor(rig->server, game_spawn(rig, plain, 1, 0)));
    game_frames(rig, 5);
    cr_assert_eq(throng_client_stats(ann->client).payload_bytes, before);
}

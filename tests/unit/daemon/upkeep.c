/* Reloads and the drain, on a real world with no shard, and a clock that the test moves. */
#include "control/daemon/upkeep.h"

#include <fcntl.h>
#include <signal.h>

#include "control/daemon/loading.h"
#include "tests/unit/daemon/files.h"
#include "tests/unit/world/stage.h"

static struct upkeep upkeep;
static struct appliance appliance;
static struct config config;
static char path[] = "/tmp/throng-test.XXXXXX";
static char schema_flag[64];
static char *const words[] = {"--dev", schema_flag, NULL};

/* A reload does a step or two between looks at it, and so has to take many turns. */
static struct instant now(void)
{
    return (struct instant){stage.now_us += 100, 50};
}

static void start(void)
{
    stage_start();
    close(mkstemp(path));
    cr_assert(config_parse_flags(&config, words + 2, NULL));
    config.settings.dev = true;
    config.settings.model = model_defaults();
    config.words = words;
    snprintf(schema_flag, sizeof schema_flag, "--schema=%s", path);
    appliance = (struct appliance){stage.world, .realm = &config.realm, .now = now};
    upkeep_start(&upkeep, &appliance, &config);
}

static void stop(void)
{
    upkeep_free(&upkeep);
    stage_stop();
    unlink(path);
}

TestSuite(upkeep, .init = start, .fini = stop);

static void write_classes(unsigned first, unsigned count)
{
    FILE *out = fopen(path, "w");
    fputs("classes:\n", out);
    for (unsigned i = first; i < first + count; i++)
        fprintf(out, "- path: /C%u\n", i);
    fclose(out);
}

static const struct reload_queue *const queue = &upkeep.reloader.queues[RELOAD_ALL];

/* Returns the most classes that one frame has had to build. */
static uint32_t reload(void)
{
    uint32_t most = 0, built = world_status(stage.world).classes;
    for (uint64_t ticket = reloader_ask(&upkeep.reloader, RELOAD_ALL); queue->done < ticket;) {
        upkeep_tend(&upkeep, stage.now_us);
        struct world_status status = world_status(stage.world);
        most = max_u64(most, status.classes - built);
        world_poll(stage.world, now());
        if (world_status(stage.world).frame != status.frame)
            built = status.classes;
        while (upkeep.reloader.loading && !loading_is_done(upkeep.reloader.loading))
            usleep(200);
    }
    return most;
}

Test(upkeep, many_new_classes_are_added_a_few_in_a_frame_and_listed_in_short)
{
    write_classes(0, 200);
    cr_expect_leq(reload(), 32);
    cr_assert(queue->result, "%s", queue->error.message);
    cr_expect_eq(world_status(stage.world).classes, 1 + 200);
    json_t *applied = json_object_get(queue->result, "applied");
    json_t *last = json_array_get(applied, json_array_size(applied) - 1);
    cr_expect_str_eq(json_string_value(json_object_get(last, "change")), "168 more");
}

Test(upkeep, a_schema_that_the_world_has_no_room_for_changes_nothing)
{
    write_classes(0, MAX_CLASSES);
    reload();
    cr_assert_null(queue->result);
    expect_message(&queue->error, "at most 4096 classes: it has 1, and 4096 are new");
    cr_expect_eq(world_status(stage.world).classes, 1);
    cr_expect_null(upkeep.running.settings.schema_path);
}

/* To open a file that has a lease waits, as on a disk that hangs. */
Test(upkeep, a_file_that_hangs_is_given_up_and_the_next_reload_works)
{
    write_classes(0, 1);
    signal(SIGIO, SIG_IGN);
    int lease = open(path, O_WRONLY);
    if (fcntl(lease, F_SETLEASE, F_WRLCK) != 0)
        cr_skip_test("/tmp takes no leases");
    reloader_ask(&upkeep.reloader, RELOAD_ALL);
    upkeep_tend(&upkeep, stage.now_us);
    while (fcntl(lease, F_GETLEASE) == F_WRLCK)
        usleep(200);

    upkeep_tend(&upkeep, stage.now_us + (RELOAD_PATIENCE_S - 1) * (uint64_t)US_PER_S);
    cr_assert_eq(queue->done, 0);
    upkeep_tend(&upkeep, stage.now_us + RELOAD_PATIENCE_S * (uint64_t)US_PER_S);
    cr_assert(queue->done == 1 && !queue->result);
    expect_message(&queue->error, "not read within 30 s");

    close(lease);
    reload();
    cr_expect(world_find_class(stage.world, "/C0"));
}

/* Returns the shard's answer. */
static struct mail ask(uint32_t number)
{
    struct mailbox *mailbox = world_mailbox(stage.world, 0);
    struct mail mail = {MAIL_ASK, .connection_id = connection_id_make(1, 0, number),
                        .token.client_id = number, .token.expire_unix_s = 100};
    put_u32(mail.token.mac, number);
    ring_push(&mailbox->to_control, &mail);
    world_poll(stage.world, now());
    memcpy(&mail, ring_peek(&mailbox->to_shard), SHORTEST_MAIL_BYTES);
    ring_pop(&mailbox->to_shard);
    return mail;
}

Test(upkeep, a_drain_disconnects_a_few_at_a_turn_and_waits_for_a_slow_shard)
{
    enum {
        CLIENTS = 2000
    };
    for (uint32_t i = 0; i < CLIENTS; i++)
        cr_assert_eq(ask(i).type, MAIL_GRANT);
    drain_begin(&upkeep.drain, &appliance, 10);
    cr_expect_eq(ask(CLIENTS).reason, THRONG_DISCONNECT_DRAINED);
    upkeep_tend(&upkeep, stage.now_us + 9 * (uint64_t)US_PER_S);
    cr_assert_eq(upkeep.drain.stage, DRAIN_WAITING);

    struct ring *ring = &world_mailbox(stage.world, 0)->to_shard;
    uint32_t told = 0;
    for (int turn = 1; upkeep.drain.stage != DRAIN_DONE; turn++) {
        uint32_t before = upkeep.drain.disconnected;
        upkeep_tend(&upkeep, stage.now_us + 10 * (uint64_t)US_PER_S);
        cr_assert(upkeep.drain.disconnected - before <= 32 && !world_is_backed_up(stage.world));
        for (const struct mail *mail; turn % 100 == 0 && (mail = ring_peek(ring)); ring_pop(ring))
            told += mail->type == MAIL_KICK && mail->reason == THRONG_DISCONNECT_DRAINED;
    }
    for (; ring_peek(ring); ring_pop(ring))
        told++;
    cr_expect(told == CLIENTS && upkeep.drain.disconnected == CLIENTS);

    cr_assert(drain_cancel(&upkeep.drain, &appliance, NULL));
    cr_expect_eq(ask(CLIENTS).type, MAIL_GRANT, "the token that was turned away is not spent");
}

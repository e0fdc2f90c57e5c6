/*
 * The feed, in both directions: a source's messages to a world that is serving two clients, and an
 * appliance's messages to the server SDK. The first step says which.
 */
#include "protocol/feed.h"
#include "tests/fuzz/drama.h"
#include "tests/unit/feed/scribe.h"

enum {
    MESSAGE, /* its type and fields: the size is added */
    BYTES,
    ACT,           /* by the server SDK; to the appliance, a client speaks instead */
    WAIT,          /* to the appliance only */
    TO_SERVER_SDK, /* as the first step; later, a WAIT or an ACT */
    RIVAL,         /* the same: another source has added the classes and actors already */
    CUT,           /* what follows comes on a new feed */
    VERBS,
};

/* The caller frees it. */
static uint8_t *stream_of(struct step step, size_t *size)
{
    size_t length = reader_left(&step.bytes), header = step.verb == MESSAGE ? 4 : 0;
    uint8_t *stream = malloc(*size = header + length);
    cr_assert_not_null(stream);
    put_bytes(header ? put_u32(stream, (uint32_t)length) : stream, step.bytes.at, length);
    return stream;
}

/* To the appliance ---------------------------------------------------------------------------- */

static struct rig *serve_two(bool with_rival)
{
    struct rig *rig = rig_create(small_rig(1));
    drama_join(rig, LEAD_ID, (struct throng_client_options){0});
    drama_join(rig, EXTRA_ID, (struct throng_client_options){0});
    if (with_rival) {
        struct drama drama = drama_begin(rig->server);
        drama_act(&drama, 0);
        rig_carry_feed(rig);
    }
    return rig;
}

/* The replies must be whole messages, with an ERROR last if the feed has failed, and only then. */
static void check_replies(struct session *session)
{
    size_t size;
    const uint8_t *replies = session_output(session, &size);
    enum feed_type last = FEED_WELCOME;
    if (size)
        for (struct reader stream = reader_of(replies, size), fields; reader_left(&stream);)
            cr_assert_eq(feed_cut(&stream, MAX_FEED_MESSAGE_BYTES, &last, &fields), FEED_CUT_WHOLE);
    cr_assert_eq(last == FEED_ERROR, session_failure(session) != NULL);
    session_sent(session, size);
}

/* Any source may take up the rig's simulation, which then cannot go on. */
static bool has_taken_the_rigs_name(const struct session *session, const struct rig *rig)
{
    return session_name(session) && strcmp(session_name(session), session_name(rig->session)) == 0;
}

static void to_appliance(struct reader script, bool with_rival)
{
    struct rig *rig = serve_two(with_rival);
    struct session *session = session_create(rig->world, NULL, NULL);
    bool in_step = true; /* no message is known to be part way in */
    for (struct step step; script_next(&script, VERBS, &step);) {
        if (step.verb == ACT) {
            drama_speak(rig->players[0].client);
        } else if (step.verb == CUT) {
            session_hang_up(session);
            session_destroy(session);
            session = session_create(rig->world, NULL, NULL);
            in_step = true;
        } else if (step.verb >= WAIT) {
            pass_time(rig, read_u8(&step.bytes));
        } else {
            size_t size;
            uint8_t *stream = stream_of(step, &size);
            uint64_t before = world_digest(rig->world);
            in_step &= step.verb == MESSAGE;
            session_receive(session, stream, size, rig->now.us);
            free(stream);
            if (in_step && session_failure(session))
                cr_assert_eq(world_digest(rig->world), before, "a refusal changed the world: %s",
                             session_failure(session)->message);
        }
        check_replies(session);
        if (has_taken_the_rigs_name(session, rig))
            rig->feed_is_down = true;
        if (session_failure(session))
            break;
    }
    session_hang_up(session);
    session_destroy(session);

    pass_time(rig, 70);
    pass_time(rig, 70);
    /* Not the lead: a source's word that it has the same level is trusted, and may be false. */
    cr_assert_neq(throng_client_reason(rig->players[1].client), THRONG_DISCONNECT_PROTOCOL_ERROR,
                  "a client cannot read what was committed");
    rig_destroy(rig);
}

/* To the server SDK --------------------------------------------------------------------------- */

static void on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                      const struct throng_value *args, size_t count)
{
    (void)user, (void)client_id, (void)actor, (void)rpc;
    for (size_t i = 0; i < count; i++)
        read_whole_value(args[i]);
}

static void on_input(void *user, uint64_t client_id, uint64_t number, uint64_t lost,
                     const void *data, size_t size)
{
    (void)user, (void)client_id, (void)number, (void)lost;
    read_whole_value(throng_bytes(data, size));
}

static void on_level(void *user, uint64_t client_id, const char *name,
                     enum throng_level_change change)
{
    (void)user, (void)client_id, (void)change;
    read_whole_value(throng_bytes(name, strlen(name)));
}

static void on_lost(void *user, throng_actor actor, enum throng_status why)
{
    (void)why;
    cr_assert_neq(throng_server_force_update(((struct drama *)user)->server, actor), THRONG_OK,
                  "a lost actor is still there");
}

static void begin(struct drama *drama)
{
    struct throng_server_options options = {
        .callbacks = {.lost = on_lost, .called = on_called, .input = on_input, .level = on_level},
        .user = drama,
        .name = "drama"};
    *drama = drama_begin(throng_server_create(&options, NULL));
}

static void to_server_sdk(struct reader script)
{
    struct drama drama;
    begin(&drama);
    enum throng_status ended = THRONG_OK;
    for (struct step step; script_next(&script, VERBS, &step);) {
        size_t size;
        throng_server_output(drama.server, &size);
        throng_server_sent(drama.server, size);
        if (step.verb == CUT) {
            throng_server_cut(drama.server);
            continue;
        }
        if (step.verb >= ACT) {
            drama_act(&drama, read_u8(&step.bytes));
            continue;
        }
        uint8_t *stream = stream_of(step, &size);
        enum throng_status status = throng_server_receive(drama.server, stream, size);
        free(stream);
        cr_assert(!ended || status == ended, "a feed that has ended keeps its reason");
        ended = status;
    }
    throng_server_destroy(drama.server);
}

void target_run(struct reader script)
{
    struct reader rest = script;
    struct step first = {0};
    script_next(&rest, VERBS, &first);
    if (first.verb == TO_SERVER_SDK)
        to_server_sdk(rest);
    else
        to_appliance(script, first.verb == RIVAL);
}

/* Seeds: each direction of a real feed -------------------------------------------------------- */

static void seed_messages(const uint8_t *data, size_t size)
{
    enum feed_type type;
    for (struct reader stream = reader_of(data, size), fields;
         feed_cut(&stream, MAX_FEED_MESSAGE_BYTES, &type, &fields) == FEED_CUT_WHOLE;)
        seed_step(MESSAGE, fields.at - 1, reader_left(&fields) + 1);
}

static void carry(struct rig *rig, struct throng_server *server, struct session *session,
                  bool upward)
{
    size_t size;
    const uint8_t *data = throng_server_output(server, &size);
    if (size && upward)
        seed_messages(data, size);
    if (size)
        session_receive(session, data, size, rig->now.us);
    throng_server_sent(server, size);
    data = session_output(session, &size);
    if (size && !upward)
        seed_messages(data, size);
    cr_assert_eq(throng_server_receive(server, data, size), THRONG_OK);
    session_sent(session, size);
}

/* It comes back twice: to its stream, and then to an appliance that has dropped that. */
static struct session *record_returns(struct rig *rig, struct throng_server *server,
                                      struct session *session)
{
    for (int drops = 0; drops < 2; drops++) {
        if (drops)
            session_cap_output(session, 0);
        session_destroy(session);
        cr_assert(world_add_asset(rig->world, drops ? "/Lost" : "/Kept", 5, NULL));
        session = session_create(rig->world, NULL, NULL);
        throng_server_cut(server);
        seed_step(CUT, NULL, 0);
        carry(rig, server, session, false);
        carry(rig, server, session, false);
    }
    struct throng_server_stats stats = throng_server_stats(server);
    cr_assert(stats.resumes == 1 && stats.restores == 1);
    return session;
}

static void record(unsigned acts, bool upward)
{
    struct rig *rig = serve_two(false);
    struct session *session = session_create(rig->world, NULL, NULL);
    struct drama drama;
    begin(&drama);
    if (!upward)
        seed_step(TO_SERVER_SDK, NULL, 0);
    carry(rig, drama.server, session, upward);
    for (unsigned act = 0; act < acts; act++) {
        cr_assert(drama_act(&drama, act), "act %u: %s", act, throng_server_error(drama.server));
        if (!upward || act == 1)
            seed_byte_step(ACT, (uint8_t)act);
        if (act == 1)
            drama_speak(rig->players[0].client);
        if (act == 2)
            throng_client_unload_level(rig->players[0].client, drama_level.name, NULL);
        carry(rig, drama.server, session, upward);
        pass_time(rig, 35);
        carry(rig, drama.server, session, upward);
        if (upward)
            seed_byte_step(WAIT, 35);
    }
    uint8_t destroy[2 + 8];
    put_u64(put_u8(put_u8(destroy, FEED_COMMIT), OPERATION_DESTROY), 2);
    if (upward)
        seed_step(MESSAGE, destroy, sizeof destroy);
    else
        session = record_returns(rig, drama.server, session);
    char name[32];
    snprintf(name, sizeof name, "%s-%u", upward ? "source" : "appliance", acts);
    seed_save(name);
    throng_server_destroy(drama.server);
    session_destroy(session);
    rig_destroy(rig);
}

static void seed_hello(const struct scribe *scribe, enum feed_intent intent)
{
    uint8_t hello[256];
    seed_step(CUT, NULL, 0);
    seed_messages(hello, scribe_hello(scribe, intent, hello));
}

static void put_whole_world(struct scribe *scribe, uint64_t handle)
{
    const uint64_t level_guid = 2 * MAX_CLASSES + 3;
    PUT(scribe, WHOLE, "88", 0x77, level_guid + 2);
    PUT(scribe, CLAIM, "8", 2);
    PUT(scribe, SPAWN, "828", handle, CHEST, LEAD_ID);
    PUT(scribe, CLAIM, "8", 4);
    PUT(scribe, SUBOBJECT, "828", handle + 1, PEBBLE, handle);
    PUT(scribe, CLAIM, "8", level_guid);
    PUT(scribe, LEVEL, "888", handle + 2, 1, 1);
    PUT(scribe, CLAIM, "8", level_guid + 2);
    PUT(scribe, PLACE, "8284", handle + 3, CHEST, handle + 2, 0);
    PUT(scribe, RAZE, "84", handle + 2, 1);
    PUT(scribe, ITEM, "8211411", handle, CHEST, BAG, ITEM_SET, 2, handle, 1);
    PUT(scribe, SET_TRAIT, "818", handle + 3, THRONG_TRAIT_PARENT, handle);
    PUT(scribe, HIDE, "881", handle, EXTRA_ID, true);
    PUT(scribe, VIEW_ACTOR, "818", LEAD_ID, 0, handle);
    PUT(scribe, MARK, "888", handle, 1, 1);
    PUT(scribe, REPEAT, "88", scribe->instance, 1);
    PUT(scribe, NUMBER, "88", scribe->instance, 0);
    PUT(scribe, LAPSE, "18", LAPSE_ANYBODY, THRONG_NO_CLIENT);
    PUT(scribe, LAPSE, "18", LAPSE_OWNER, EXTRA_ID + 1);
    PUT(scribe, CONSUMED, "8", 1);
    PUT(scribe, TIME, "8", 1);
    cr_assert(scribe_commit(scribe));
}

/* It restores a world, is cut off, and comes back to state that again. */
static void record_survival(enum feed_intent intent)
{
    struct rig *rig = serve_two(false);
    struct scribe scribe = {rig->world, "survivor", .instance = 1};
    seed_hello(&scribe, INTENT_RETURN);
    cr_assert(scribe_dial(&scribe, INTENT_RETURN));
    put_whole_world(&scribe, handle_make(0, 0));
    seed_messages(scribe.said.data, scribe.said.size);
    seed_step(MESSAGE, (const uint8_t[1 + 8]){FEED_HEARD}, 1 + 8);
    seed_byte_step(WAIT, 100);
    seed_byte_step(ACT, 0);
    seed_byte_step(WAIT, 35);

    size_t resent = intent == INTENT_RETURN ? scribe.said.size : 0;
    seed_hello(&scribe, intent);
    cr_assert(scribe_dial(&scribe, intent));
    put_whole_world(&scribe, handle_make(1, 1));
    seed_messages(scribe.said.data + resent, scribe.said.size - resent);
    seed_hello(&scribe, INTENT_OBSERVE);
    seed_save(intent == INTENT_RETURN ? "resumed" : "taken-up");
    scribe_free(&scribe);
    rig_destroy(rig);
}

/* It hands a chest to an unknown name, accepts it back, and restores it as handed over again. */
static void record_bounce(void)
{
    const uint64_t handle = handle_make(0, 0);
    struct rig *rig = serve_two(false);
    struct scribe scribe = {rig->world, "giver", .instance = 1};
    seed_hello(&scribe, INTENT_RETURN);
    cr_assert(scribe_dial(&scribe, INTENT_RETURN));
    put_whole_world(&scribe, handle);
    PUT(&scribe, HAND_OVER, "8811", handle, 0, 1, 'x');
    cr_assert(scribe_commit(&scribe) && scribe_next(&scribe, FEED_ARRIVAL).at);
    seed_messages(scribe.said.data, scribe.said.size);
    uint8_t accept[1 + 8 + 8 + 4];
    put_u32(put_u64(put_u64(put_u8(accept, FEED_ACCEPT), handle), 2), 1);
    seed_step(MESSAGE, accept, sizeof accept);

    size_t said = scribe.said.size;
    PUT(&scribe, WHOLE, "88", 0x77, 6);
    PUT(&scribe, TENURE, "841", 2, 2, true);
    PUT(&scribe, ALIAS, "88", handle + 1, 6);
    PUT(&scribe, CLAIM, "8", 2);
    PUT(&scribe, SPAWN, "828", handle, CHEST, LEAD_ID);
    PUT(&scribe, HAND_OVER, "8811", handle, 0, 1, 'x');
    cr_assert(scribe_commit(&scribe));
    seed_messages(scribe.said.data + said, scribe.said.size - said);
    seed_save("bounced");
    scribe_free(&scribe);
    rig_destroy(rig);
}

/* The rig's simulation plays the first act too, and hands its hero over. */
static void record_arrival(void)
{
    struct rig *rig = serve_two(false);
    struct session *session = session_create(rig->world, NULL, NULL);
    struct drama drama, rival = drama_begin(rig->server);
    begin(&drama);
    seed_step(TO_SERVER_SDK, NULL, 0);
    cr_assert(drama_act(&drama, 0) && drama_act(&rival, 0));
    seed_byte_step(ACT, 0);
    carry(rig, drama.server, session, false);
    cr_assert_eq(throng_server_hand_over(rig->server, rival.hero, "drama"), THRONG_OK);
    rig_commit(rig);
    carry(rig, drama.server, session, false);
    cr_assert_eq(throng_server_stats(drama.server).received, 1);
    seed_byte_step(ACT, 1);
    seed_step(MESSAGE, (const uint8_t[1 + 8]){FEED_RELEASED}, 1 + 8);
    seed_step(MESSAGE, (const uint8_t[]){FEED_RESTORED}, 1);
    seed_save("received");
    throng_server_destroy(drama.server);
    session_destroy(session);
    rig_destroy(rig);
}

void target_write_seeds(void)
{
    record_survival(INTENT_RETURN);
    record_survival(INTENT_TAKE_UP);
    record_bounce();
    record_arrival();
    for (unsigned acts = 1; acts <= DRAMA_ACTS; acts += 3) {
        record(acts, true);
        record(acts, false);
    }
    seed_step(RIVAL, NULL, 0);
    record(2, true);
}

/*
 * What an origin and an edge tell each other, while a game is played. Both are real, but their
 * letters and bulletins are intercepted, and only those of the script arrive. Once the script has
 * muted the bus, the same holds for its messages.
 */
#include "control/cluster/parts.h"
#include "tests/fuzz/drama.h"
#include "tests/sim/cluster/fleet.h"

enum {
    ORIGIN,
    EDGE,
    ENDS,
};

enum {
    MESSAGE_TO,                    /* plus the end */
    LETTER_TO = MESSAGE_TO + ENDS, /* the same: its type, and its fields */
    BULLETIN = LETTER_TO + ENDS,
    ACT,
    WAIT,
    LEAD, /* that client dials the edge, speaks or leaves */
    MUTE,
    RESTART, /* the origin, which is killed or stopped */
    VERBS,
};

enum {
    DIAL,
    SPEAK,
    LEAVE,
    DEEDS,
    MOST_DIALS = 4,
};

static struct table {
    struct fleet *fleet;
    struct node *nodes;
    struct drama drama;
    struct player *lead;
    struct office offices[ENDS][OFFICES]; /* the true ones */
    bool lets_post_pass, is_recording;
    struct buffer intercepted; /* while recording: each a u8 verb, a u32 size and the bytes */
} table;

/* Interception -------------------------------------------------------------------------------- */

static void keep(unsigned verb, struct reader head, struct reader rest)
{
    size_t size = reader_left(&head) + reader_left(&rest);
    if (!table.is_recording)
        return;
    uint8_t *at = buffer_reserve(&table.intercepted, 1 + 4 + size);
    cr_assert_not_null(at);
    at = put_bytes(put_u32(put_u8(at, (uint8_t)verb), (uint32_t)size), head.at, reader_left(&head));
    buffer_advance(&table.intercepted, put_bytes(at, rest.at, reader_left(&rest)));
}

static void intercept_message(struct bus_port *from, const char *subject, const uint8_t *data,
                              size_t size)
{
    bool is_for_origin = strcmp(subject, "throng.test.origin") == 0;
    if (from->is_mute)
        keep(MESSAGE_TO + (is_for_origin ? ORIGIN : EDGE), reader_of("", 0), reader_of(data, size));
}

static bool intercept_letter(void *context, struct term *term, uint8_t type, struct reader fields)
{
    unsigned end = term->cluster == table.nodes[ORIGIN].cluster ? ORIGIN : EDGE;
    if (table.lets_post_pass)
        return table.offices[end][type >= FIRST_CLIENT_LETTER].read(context, term, type, fields);
    keep(LETTER_TO + end, reader_of(&type, 1), fields);
    return true;
}

static void intercept_bulletin(void *context, struct reader bulletin, bool follows)
{
    if (table.lets_post_pass)
        table.offices[EDGE][0].bulletin(context, bulletin, follows);
    else
        keep(BULLETIN, reader_of("", 0), bulletin);
}

static void intercept(unsigned end)
{
    struct office *offices = table.nodes[end].cluster->offices;
    memcpy(table.offices[end], offices, sizeof table.offices[end]);
    for (int i = 0; i < OFFICES; i++)
        offices[i].read = intercept_letter;
    if (end == EDGE)
        offices[0].bulletin = intercept_bulletin;
}

/* The game ------------------------------------------------------------------------------------ */

static void elapse(uint8_t length)
{
    for (unsigned end = 0; end < ENDS; end++)
        skip_time(table.nodes[end].rig, length);
    rig_run_ms(table.nodes[ORIGIN].rig, 2);
}

static void read_replica(struct player *player, const struct throng_replica *replica)
{
    (void)player;
    size_t count = throng_class_describe(throng_replica_class(replica))->property_count;
    for (size_t property = 0; property < count; property++)
        read_whole_value(throng_replica_get(replica, (int)property));
}

static void on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                      const struct throng_value *args, size_t count)
{
    (void)user, (void)client_id, (void)actor, (void)rpc;
    for (size_t i = 0; i < count; i++)
        read_whole_value(args[i]);
}

static void set_table(void)
{
    struct rig_options options = small_rig(1);
    options.callbacks.called = on_called;
    struct fleet *fleet = fleet_create(rig_create(options));
    table = (struct table){fleet, .nodes = fleet->nodes};
    node_start(&table.nodes[ORIGIN]);
    node_start(fleet_add(fleet, ROLE_EDGE));
    while (world_is_gathering(table.nodes[ORIGIN].rig->world))
        elapse(127);
    fleet_settle(fleet);
    table.drama = drama_begin(table.nodes[ORIGIN].rig->server);
    fleet->bus.tap = intercept_message;
    for (unsigned end = 0; end < ENDS; end++)
        intercept(end);
}

static void clear_table(void)
{
    struct rig *edge = table.nodes[EDGE].rig;
    for (uint32_t i = 0; i < edge->player_count; i++)
        cr_assert_neq(throng_client_reason(edge->players[i].client),
                      THRONG_DISCONNECT_PROTOCOL_ERROR, "the edge sent what no client can read");
    table.is_recording = false;
    fleet_destroy(table.fleet);
    buffer_free(&table.intercepted);
}

static void lead(unsigned deed)
{
    struct rig *edge = table.nodes[EDGE].rig;
    if (deed == DIAL && edge->player_count < MOST_DIALS) {
        table.lead = rig_dial(edge, LEAD_ID);
        table.lead->inspect = read_replica;
        throng_client_load_level(table.lead->client, &drama_level, NULL);
    } else if (deed == SPEAK && table.lead) {
        drama_speak(table.lead->client);
    } else if (deed == LEAVE && table.lead) {
        throng_client_disconnect(table.lead->client);
    }
}

static void restart_origin(bool says_goodbye)
{
    struct node *origin = &table.nodes[ORIGIN];
    (says_goodbye ? node_stop : node_kill)(origin);
    node_start(origin);
    intercept(ORIGIN);
}

/* The script's post --------------------------------------------------------------------------- */

static void give_letter(struct node *node, struct reader letter)
{
    struct term *term = cluster_term_at(node->cluster, 0);
    uint8_t type = read_u8(&letter);
    if (!term || *term->dismissal || letter.failed)
        return;
    uint64_t digest = world_digest(node->rig->world);
    if (intercept_letter(node->cluster->contexts[type >= FIRST_CLIENT_LETTER], term, type, letter))
        return;
    cr_assert_eq(world_digest(node->rig->world), digest, "a malformed letter changed the world");
    term_dismiss(term, "a letter is malformed");
}

static void give_post(struct step step)
{
    struct node *node = &table.nodes[step.verb == BULLETIN ? EDGE : step.verb % ENDS];
    uint8_t *copy = exact_copy(step.bytes);
    struct reader bytes = reader_of(copy, reader_left(&step.bytes));
    table.lets_post_pass = true;
    if (step.verb < LETTER_TO)
        cluster_receive(node->cluster, copy, reader_left(&bytes), node->rig->now);
    else if (step.verb < BULLETIN)
        give_letter(node, bytes);
    else if (cluster_term_at(node->cluster, 0))
        intercept_bulletin(node->cluster->contexts[0], bytes, true);
    table.lets_post_pass = false;
    free(copy);
}

static void take_step(struct step step)
{
    uint8_t byte = step.verb < ACT ? 0 : read_u8(&step.bytes);
    if (step.verb < ACT) {
        give_post(step);
    } else if (step.verb == ACT) {
        drama_act(&table.drama, byte);
        rig_carry_feed(table.nodes[ORIGIN].rig);
    } else if (step.verb == WAIT) {
        elapse(byte);
    } else if (step.verb == LEAD) {
        lead(byte % DEEDS);
    } else if (step.verb == MUTE) {
        table.nodes[ORIGIN].port->is_mute = table.nodes[EDGE].port->is_mute = true;
    } else {
        restart_origin(byte % 2);
    }
}

void target_run(struct reader script)
{
    set_table();
    for (struct step step; script_next(&script, VERBS, &step);)
        take_step(step);
    elapse(35);
    clear_table();
}

/* Seeds: what the two would say --------------------------------------------------------------- */

static void record_step(unsigned verb, uint8_t byte)
{
    seed_byte_step(verb, byte);
    take_step((struct step){verb, reader_of(&byte, 1)});
}

/* Lets time pass, and then hands over what was intercepted. */
static void record_wait(uint8_t length)
{
    record_step(WAIT, length);
    struct buffer post = table.intercepted;
    table.intercepted = (struct buffer){0};
    for (struct reader rest = reader_of(post.data ?: (const uint8_t *)"", post.size);
         reader_left(&rest);) {
        unsigned verb = read_u8(&rest);
        size_t size = read_u32(&rest);
        const uint8_t *bytes = read_span(&rest, size);
        seed_step(verb, bytes, size);
        take_step((struct step){verb, reader_of(bytes, size)});
    }
    buffer_free(&post);
}

static bool is_level(void)
{
    const struct progress *edge = cluster_progress(table.nodes[EDGE].cluster);
    return edge->is_serving && !table.nodes[ORIGIN].wants_feed &&
           edge->frame == cluster_progress(table.nodes[ORIGIN].cluster)->frame;
}

static bool has_lead(void)
{
    return table.nodes[ORIGIN].rig->joins > 0;
}

static void record_until(bool (*holds)(void), uint8_t length)
{
    int waits = 0;
    do {
        cr_assert_lt(waits++, 40, "the seed stalls. The edge said:\n%s", table.nodes[EDGE].news);
        record_wait(length);
    } while (!holds());
}

static void begin_recording(bool is_muted)
{
    set_table();
    table.is_recording = true;
    if (is_muted)
        record_step(MUTE, 0);
    record_step(LEAD, DIAL);
    record_until(has_lead, 10);
}

static void record_acts(unsigned from, unsigned end)
{
    for (unsigned act = from; act < end; act++) {
        record_step(ACT, (uint8_t)act);
        record_until(is_level, 35);
    }
}

static void end_recording(const char *name)
{
    record_wait(35);
    seed_save(name);
    clear_table();
}

static void record_game(const char *name, unsigned acts)
{
    begin_recording(false);
    record_acts(0, 2);
    record_step(LEAD, SPEAK);
    record_acts(2, acts);
    record_step(LEAD, LEAVE);
    end_recording(name);
}

/* The edge misses these acts, and gets their gists and a portrait. */
static void record_gap(const char *name, unsigned from, unsigned end)
{
    begin_recording(false);
    record_acts(0, from);
    for (unsigned act = from; act < end; act++) {
        record_step(ACT, (uint8_t)act);
        record_step(WAIT, 35);
        table.intercepted.size = 0;
    }
    record_acts(end, end + 1);
    cr_assert_eq(cluster_status(table.nodes[EDGE].cluster).portraits, 2);
    end_recording(name);
}

static void record_restart(const char *name, bool is_muted)
{
    begin_recording(is_muted);
    record_acts(0, 1);
    record_step(RESTART, is_muted);
    record_until(is_level, 127);
    end_recording(name);
}

void target_write_seeds(void)
{
    record_game("short", 4);
    record_game("long", DRAMA_ACTS);
    record_gap("early-gap", 1, 4);
    record_gap("late-gap", 3, 8);
    record_restart("restart", false);
    record_restart("messages", true);
}

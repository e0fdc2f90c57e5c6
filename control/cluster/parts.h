/* The parts of a cluster, for the files that make up its core. Offices use office.h. */
#pragma once

#include "control/cluster/lane.h"
#include "control/cluster/office.h"
#include "control/cluster/wire.h"

enum {
    SUBJECT_BYTES = sizeof "throng..edge." + 2 * MAX_NAME_BYTES,
    OFFICES = 2, /* the frames', and then the clients' */
    LAG_FRAMES = 1024,
};

struct lag {
    uint64_t frames, us;
};

struct term {
    struct cluster *cluster;
    uint64_t id; /* the origin's choice: random, but that modulo MAX_EDGES it is the index there */
    uint64_t life;
    uint32_t index;
    char name[MAX_NAME_BYTES + 1], subject[SUBJECT_BYTES];
    uint64_t first_piece;
    struct lane lane;
    uint64_t met_awake_us, heard_awake_us, heard_us;
    char dismissal[MAX_WORDS_BYTES + 1]; /* empty while it goes on */

    /* At the origin, of the edge. */
    uint64_t attempt;
    int64_t born_us;
    struct address public_address;
    struct intake intake;
    enum mismatch told_mismatch;
    struct progress progress;
    struct lag lag; /* when it last reported */
};

/* The origin that an edge follows, or asks for a term. */
struct allegiance {
    uint64_t life, last_met_life;
    uint64_t heard_awake_us;
    uint64_t attempt; /* one more for each term that it asks for */
};

/* Another origin, which is not sure to be the older. */
struct rival {
    uint64_t life, since_awake_us;
};

struct bulletins {
    uint64_t next_piece; /* to publish, or expected */
    struct buffer begun;
    bool is_begun, follows;
};

struct roster {
    /* At the origin: when its last frames were published, as a ring. */
    struct {
        uint64_t frame, us;
    } published[LAG_FRAMES];
    uint64_t published_count, due_us;
    /* At an edge. */
    struct peer_info rows[1 + MAX_EDGES];
    uint32_t row_count;
    uint64_t clock_lead_s; /* of its own row */
};

struct cluster {
    struct cluster_config config;
    char cluster_name[MAX_NAME_BYTES + 1], name[MAX_NAME_BYTES + 1];
    char frames_subject[SUBJECT_BYTES], origin_subject[SUBJECT_BYTES], own_subject[SUBJECT_BYTES];
    uint64_t life;
    struct instant now;
    uint64_t born_us, awake_us, beat_due_us;
    bool has_begun, is_out, has_told_of_version, has_told_of_limit;
    struct intake intake; /* as of the last beat */
    enum mismatch told_mismatch;

    struct office offices[OFFICES];
    void *contexts[OFFICES];
    struct progress progress;
    struct cluster_status counts;

    struct term *terms[MAX_EDGES];
    uint32_t term_end; /* none has an index from here on */
    struct allegiance origin;
    struct rival rival;
    struct bulletins bulletins;
    struct roster roster;
    uint8_t message[MOST_MESSAGE_BYTES]; /* the one being written */
};

/* Calls that hook of each office that has it. */
#define TELL_OFFICES(cluster, hook, ...)             \
    for (int office = 0; office < OFFICES; office++) \
        if ((cluster)->offices[office].hook)         \
    (cluster)->offices[office].hook((cluster)->contexts[office], ##__VA_ARGS__)

#define FOR_EACH_TERM(term, cluster)                                           \
    for (uint32_t term##_at = 0; term##_at < (cluster)->term_end; term##_at++) \
        for (struct term * (term) = (cluster)->terms[term##_at]; (term); (term) = NULL)

struct message {
    enum message_kind kind;
    uint64_t life;
    struct reader fields;
    size_t size;
};

/* Each function that hears a message returns false if it is malformed. */

/* cluster.c */

void edge_subject(const struct cluster *cluster, const char *name, char subject[SUBJECT_BYTES]);

/* How long a message may be now, or 0 if none can be sent. */
size_t message_room(const struct cluster *cluster);
uint8_t *message_begin(struct cluster *cluster, enum message_kind kind);
void message_send(struct cluster *cluster, const char *subject, const uint8_t *end);

/* term.c */

/* The caller fills in the rest, and then tells the offices. */
struct term *term_create(struct cluster *cluster, uint32_t index, uint64_t life, const char *name);
void term_destroy(struct term *term);
void term_note_heard(struct term *term);
bool term_hear(struct cluster *cluster, struct message *message); /* LETTERS or PARTING */
void term_flush(struct term *term);
void term_end(struct term *term, enum cluster_news kind, const char *why);
void send_parting(struct cluster *cluster, const char *subject, uint64_t id, const char *why);

/* origin.c and edge.c */

bool origin_hear(struct cluster *cluster, struct message *message);
void origin_beat(struct cluster *cluster);
void origin_resign(struct cluster *cluster);
bool edge_hear(struct cluster *cluster, struct message *message);
void edge_beat(struct cluster *cluster);

/* bulletins.c, at an edge with a term */

void bulletins_start(struct cluster *cluster, uint64_t first_piece);
void bulletins_expect(struct cluster *cluster, uint64_t next_piece);
bool bulletins_hear(struct cluster *cluster, struct message *message);

/* roster.c */

void roster_poll(struct cluster *cluster);
struct lag roster_lag(const struct cluster *cluster, uint64_t frame);
bool roster_hear(struct cluster *cluster, struct message *message);

/* A row's beginning: who it is, and which tokens it takes. */
struct peer_info roster_own_identity(const struct cluster *cluster);
struct peer_info roster_identity_of(const struct term *term);

/* mismatch.c. `text` is as for intake_compare(). */

enum mismatch mismatch_of(const struct term *term, char text[MISMATCH_TEXT_BYTES]);
/* None at the origin, or at an edge that has yet to hear of it. */
enum mismatch mismatch_here(const struct cluster *cluster, char text[MISMATCH_TEXT_BYTES]);
void mismatch_tell_changes(struct cluster *cluster);

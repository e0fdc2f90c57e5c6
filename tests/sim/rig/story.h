/* The players and classes of rules.h and the RPCs of calls.h, with a transcript and a wiretap. */
#pragma once

#include "tests/sim/rig/calls.h"
#include "tests/sim/rig/transcript.h"
#include "tests/sim/rig/wiretap.h"

#define PAWN "/Test/Pawn" /* the path of `plain` */

enum {
    SECOND = 30,            /* in frames */
    PATIENCE = 20 * SECOND, /* for anything that is awaited */
};

/* With Ann and Bob, synced and with nothing on record; and with nobody. */
void story_start(void);
void story_start_alone(struct rig_options options);
void story_stop(void);

/* Both look from the origin. Who joins is then synced, and has nothing on record. */
struct player *story_dial(uint64_t client_id, struct throng_client_options options);
struct player *story_join(uint64_t client_id, struct throng_client_callbacks callbacks);

/* Extends `plain`, so its own properties are numbered from GAME_PROPERTIES. */
const struct throng_class *story_class(struct throng_class_spec spec);

/* A metre ahead of the origin; and as a subobject. */
throng_actor spawn_named(const struct throng_class *cls, const char *name);
throng_actor spawn_within(throng_actor outer, const struct throng_class *cls, const char *name);

/* Adds spaces to its name, until its record is most of a packet. */
void pad(throng_actor actor);

void destroy(throng_actor actor);
void set_item(throng_actor actor, int property, uint64_t key, struct throng_value value);

/* Bytes that all follow from `version`, which last until the next use; and the reverse. */
struct throng_value blob_of(uint8_t version, size_t size);
uint8_t blob_version(struct throng_value blob);

/* Of kind NONE also without a replica. */
struct throng_value value_seen(const struct player *player, throng_actor actor, int property);

#define AWAIT(condition)                                              \
    do {                                                              \
        for (int patience = PATIENCE; !(condition); rig_frame(rig))   \
            if (!patience--)                                          \
                cr_assert_fail("%s", "never came true: " #condition); \
    } while (0)

/* Runs until the transcript is this long, and a second more. Returns it. */
const char *await_transcript(const struct player *who, size_t size);

#define EXPECT_TRANSCRIPT(who, holds, entries)                                           \
    do {                                                                                 \
        cr_assert(holds, #who " heard \"%s\", not \"%s\"", transcript_of(who), entries); \
        transcript_forget(who);                                                          \
    } while (0)

/* Since the last of these three: exactly this by now; in the end; in the end and in any order. */
#define HAS_HEARD(who, entries) \
    EXPECT_TRANSCRIPT(who, strcmp(transcript_of(who), entries) == 0, entries)
#define HEARS(who, entries) \
    EXPECT_TRANSCRIPT(who, strcmp(await_transcript(who, strlen(entries)), entries) == 0, entries)
#define HEARS_ALL(who, entries)                                                                    \
    EXPECT_TRANSCRIPT(who, (await_transcript(who, strlen(entries)), transcript_has(who, entries)), \
                      entries)

/* Asserts that a call of the server's failed so, with these words in its message. */
#define EXPECT_REFUSAL(status, expected, words)                                 \
    do {                                                                        \
        cr_assert_eq(status, expected, "%s", throng_server_error(rig->server)); \
        cr_assert(strstr(throng_server_error(rig->server), words), "%s",        \
                  throng_server_error(rig->server));                            \
    } while (0)

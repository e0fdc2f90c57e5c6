/* A real world, with the tests standing in for its one shard, and simulations wired to it. */
#pragma once

#include <throng/server.h>

#include "control/feed/session.h"
#include "control/world/classes.h"
#include "control/world/controls.h"
#include "control/world/queries.h"
#include "control/world/sources.h"
#include "protocol/bounds.h"
#include "tests/criterion.h"

#define assert_mentions(text, part) \
    cr_assert(strstr(text, part), "'%s' does not mention '%s'", text, part)
#define assert_ok(call) cr_assert_eq(call, THRONG_OK)

/* Of a call on the test's `server`. */
#define assert_refused(call, wanted, why)                  \
    do {                                                   \
        cr_assert_eq(call, wanted, "wanted: %s", why);     \
        assert_mentions(throng_server_error(server), why); \
    } while (0)

/* The properties of /Crate, which the world has from the start. */
enum {
    POSITION,
    HEALTH,
    NAME,
    TARGET,
};
extern const struct throng_class_spec crate_spec;

extern struct world *world;
extern uint64_t rig_seed; /* of the next world, and so of its id */

void rig_start(uint32_t most_actors);
void rig_start_small(void);
void rig_stop(void);

/* Each reading is a tick later. */
uint64_t rig_now_us(void *unused);

/* While held, no memory that the world retires comes back, as with a stuck shard. */
void rig_hold_garbage(bool hold);

/* Connects a client, whose user data begins with its id. */
void rig_join(uint64_t client_id);

/* Destroys an actor as an operator would. */
void rig_destroy(uint64_t guid);

/* A property of the world's actor, which must exist. */
struct throng_value rig_value(uint64_t guid, int property);

/* What a server's callbacks were told: how often, and the last of each. */
struct news {
    uint64_t joined, left, lost, committed, called, inputs;
    uint64_t client_id, user_data, actor, frame;
    enum throng_disconnect_reason reason;
    enum throng_status why;
    int rpc;
    struct throng_value args[MAX_RPC_ARGS]; /* without the bytes that they borrowed */
    size_t arg_count, input_size;
    uint64_t input_number, inputs_lost;
    uint8_t input[THRONG_MAX_INPUT_BYTES];
    uint32_t space;
    enum throng_level_change level_change;
    char level[MAX_PATH_BYTES + 1];
};

struct throng_server_options options_for(struct news *news);

struct simulation {
    struct throng_server *server;
    struct session *session;
    const struct throng_class *crate;
    struct news news;
};

/* Greeted already. It lasts until rig_stop(). */
struct simulation *simulation_attach(void);

/* Each carries what waits in one direction, and returns how many bytes that was. */
size_t carry_up(struct simulation *simulation);
size_t carry_down(struct simulation *simulation);

size_t waiting_bytes(const struct simulation *simulation);

/* A number below `limit`. */
uint64_t pick(struct random *random, uint64_t limit);

/* Carries a few bytes up, and now and then all down. */
void trickle(struct simulation *simulation, struct random *random);

/* Carries until nothing waits. The feed must not fail. */
void settle(struct simulation *simulation);

/* Commits and settles. Returns the size of the commit's operations. */
size_t commit(struct simulation *simulation);

throng_actor spawn_crate(struct simulation *simulation, int64_t health);
int64_t health_in_world(const struct simulation *simulation, throng_actor actor);

/* A daemon in a directory of its own, which is the test's working one, and a game to feed it. */
#pragma once

#include <jansson.h>

#include <throng/server.h>

#include "protocol/base/address.h"
#include "tests/criterion.h"

#define assert_mentions(text, part) \
    cr_assert(strstr(text, part), "'%s' does not mention '%s'", text, part)
#define assert_ok(call) cr_assert_eq(call, THRONG_OK, "%s", throng_server_error(game.server))

/* The suite's timeout ends a wait in vain. */
#define EVENTUALLY(condition) \
    while (!(condition))      \
    site_turn()

enum {
    PATIENCE_MS = 60000,
    CRATES = 2000,
};

extern struct site {
    pid_t daemon;
    struct address address; /* of feed_listen; a restart keeps it */
    uint8_t key[THRONG_KEY_BYTES];
} site;

extern struct game {
    struct throng_server *server;
    throng_actor crates[CRATES];
    int frame;
    size_t bytes; /* that the SDK holds */
} game;

/* The first makes the key, and starts no daemon. */
void site_open(void);
void site_close(void);

void daemon_start(void);
void daemon_kill(void);

/* An admin command, which must succeed. It takes the arguments, and the caller the answer. */
json_t *ask(const char *command, json_t *arguments);

/* A number in `status`, or in its `control`. */
uint64_t daemon_figure(const char *name);
bool daemon_has_logged(const char *text);

/* Runs throngctl with these words, to NULL. It must succeed. */
void control(const char *const *words);

/* "tcp://...", until the next call. */
const char *url_of(const struct address *address);

/* A TCP connection that blocks. */
int connect_to(const struct address *address);

/* Lets the relay and the game do what they can, and waits a moment. */
void site_turn(void);

void game_connect(const char *address, int timeout_ms);

/* Gives every crate a new label and commits, with no poll. The first call spawns them. */
void game_step(void);

/* Until every commit is applied. The daemon must then have each crate, and the last labels. */
void game_settle(void);

/*
 * `poison ADDRESS`: a client makes a burst of reliable calls, of which one kills every simulation
 * that runs it. It prints how each process ended, and which calls had their effect.
 */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <throng/client.h>
#include <throng/server.h>
#include <throng/token.h>

enum {
    CLIENT_ID = 7,
    CALLS = 16,
    POISON = 12, /* more calls come before it than commits can be unanswered */
    PATIENCE_S = 30,
};

static const struct throng_property_spec done = {.name = "done", .type = THRONG_TYPE_UINT64};
static const struct throng_property_spec number = {.name = "number", .type = THRONG_TYPE_UINT8};
static const struct throng_rpc_spec knock = {"knock", THRONG_RPC_SERVER, true, &number, 1};
static const struct throng_class_spec door = {
    .path = "/Door", .properties = &done, .property_count = 1, .rpcs = &knock, .rpc_count = 1};

struct simulation {
    struct throng_server *server;
    bool is_careful, is_finished;
};

static void need(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "cannot %s\n", what);
    exit(EXIT_FAILURE);
}

/* Each call adds 1 to a hex digit of its own. */
static void called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                   const struct throng_value *args, size_t count)
{
    (void)client_id, (void)rpc, (void)count;
    struct simulation *game = user;
    if (game->is_careful)
        throng_server_commit_now(game->server);
    if (args[0].as.natural == POISON)
        raise(SIGKILL);
    uint64_t before = throng_server_get(game->server, actor, 0).as.natural;
    throng_server_set(game->server, actor, 0,
                      throng_uint(before + (UINT64_C(1) << 4 * args[0].as.natural)));
    game->is_finished = args[0].as.natural == CALLS - 1;
}

static void take_up(struct simulation *game)
{
    struct throng_server_options options = {
        .callbacks.called = called, .user = game, .start = THRONG_START_TAKE_UP};
    game->server = throng_server_connect(NULL, PATIENCE_S * 1000, &options, NULL);
    need(game->server, "connect");
}

static void finish(struct simulation *game)
{
    need(throng_server_commit(game->server) == THRONG_OK &&
             throng_server_sync(game->server, PATIENCE_S * 1000) == THRONG_OK,
         "commit");
    throng_server_destroy(game->server);
}

/* Whether it ran the last call. */
static bool run_process(struct throng_socket *udp, bool is_careful)
{
    pid_t child = fork();
    need(child >= 0, "fork");
    if (!child) {
        struct simulation game = {.is_careful = is_careful};
        alarm(PATIENCE_S);
        take_up(&game);
        while (!game.is_finished && throng_server_poll(game.server) == THRONG_OK)
            usleep(1000);
        finish(&game);
        _exit(EXIT_SUCCESS);
    }
    int status;
    while (!waitpid(child, &status, WNOHANG))
        throng_socket_poll(udp, 5, NULL);
    printf("%s: %s\n", is_careful ? "careful" : "plain",
           !status                       ? "finished"
           : WTERMSIG(status) == SIGKILL ? "crashed"
                                         : "failed");
    fflush(stdout);
    return !status;
}

static struct throng_client *create_client(const char *address)
{
    uint8_t token[THRONG_TOKEN_BYTES], key[THRONG_KEY_BYTES] = {0};
    struct throng_token_options order = {.key = key,
                                         .client_id = CLIENT_ID,
                                         .addresses = &address,
                                         .address_count = 1,
                                         .timeout_s = PATIENCE_S};
    need(throng_token_create(&order, token, NULL) == THRONG_OK, "make a token");
    return throng_client_create(token, sizeof token, NULL, NULL);
}

int main(int argc, char **argv)
{
    need(argc == 2, "run without an address");
    alarm(2 * PATIENCE_S);
    struct simulation first = {0};
    take_up(&first);
    throng_server_spawn(first.server, throng_server_add_class(first.server, &door), CLIENT_ID);
    finish(&first);

    struct throng_client *client = create_client(argv[1]);
    struct throng_socket *udp = throng_socket_open(client, NULL);
    struct throng_replica *replica;
    while (!(replica = throng_client_next(client, NULL)))
        throng_socket_poll(udp, 5, NULL);
    for (unsigned i = 0; i < CALLS; i++) {
        struct throng_value argument = throng_uint(i);
        need(throng_client_call(client, replica, 0, &argument, 1, NULL) == THRONG_OK, "call");
    }

    run_process(udp, false);
    run_process(udp, false);
    run_process(udp, true);
    need(run_process(udp, false), "get past the call");
    while (!(throng_replica_get(replica, 0).as.natural >> 4 * (CALLS - 1)))
        throng_socket_poll(udp, 5, NULL);
    printf("%" PRIx64 "\n", throng_replica_get(replica, 0).as.natural);
    throng_socket_close(udp);
    throng_client_destroy(client);
    return EXIT_SUCCESS;
}

#include "tests/system/tcp/site.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "control/admin/client.h"
#include "protocol/base/common.h"
#include "tests/system/tcp/relay.h"

enum {
    LABEL_BYTES = 32,
    MOST_WORDS = 16,
};

struct site site;
struct game game;
static char directory[] = "/tmp/throng-tcp.XXXXXX";
static char build[PATH_MAX];

/* Programs ------------------------------------------------------------------------------------ */

static pid_t launch(const char *program, const char *const *words)
{
    char path[2 * PATH_MAX];
    const char *all[MOST_WORDS] = {path};
    snprintf(path, sizeof path, "%s/control/%s", build, program);
    for (size_t i = 0; words[i]; i++)
        all[i + 1] = words[i];
    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execv(path, (char *const *)all);
    _exit(EXIT_FAILURE);
}

static int status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

void control(const char *const *words)
{
    cr_assert_eq(status_of(launch("cli/throngctl", words)), 0, "%s %s failed", words[0], words[1]);
}

json_t *ask(const char *command, json_t *arguments)
{
    struct throng_error error;
    json_t *answer = admin_call(directory, command, arguments, PATIENCE_MS, &error);
    cr_assert(answer, "%s: %s", command, error.message);
    json_decref(arguments);
    return answer;
}

void daemon_start(void)
{
    char text[ADDRESS_TEXT_BYTES];
    site.daemon =
        launch("daemon/throngd",
               (const char *[]){"--dev", "--listen", "127.0.0.1:0", "--max-connections", "4",
                                "--max-actors", "5000", "--feed-key-file", "feed.key",
                                "--feed-listen", address_format(&site.address, text), NULL});
    json_t *status = ask("status", NULL);
    cr_assert(address_parse(json_string_value(json_object_get(status, "feed_listen")),
                            &site.address, NULL));
    json_decref(status);
}

void daemon_kill(void)
{
    kill(site.daemon, SIGKILL);
    status_of(site.daemon);
    site.daemon = 0;
}

uint64_t daemon_figure(const char *name)
{
    uint64_t number;
    json_t *status = ask("status", NULL), *counters = json_object_get(status, "control");
    cr_assert(
        admin_read_u64(json_object_get(status, name) ?: json_object_get(counters, name), &number));
    json_decref(status);
    return number;
}

bool daemon_has_logged(const char *text)
{
    static char log[1 << 16];
    int file = open("log", O_RDONLY | O_CLOEXEC);
    ssize_t size = read(file, log, sizeof log);
    close(file);
    return size > 0 && memmem(log, (size_t)size, text, strlen(text));
}

void site_open(void)
{
    cr_assert(realpath(getenv("THRONG_BUILD_DIR") ?: "build", build));
    cr_assert(mkdtemp(directory) && chdir(directory) == 0);
    setenv("THRONG_RUN_DIR", directory, 1);
    control((const char *[]){"key", "create", "--out", "feed.key", NULL});
    cr_assert_eq(throng_key_read("feed.key", site.key, NULL), THRONG_OK);
    cr_assert(address_parse("127.0.0.1:0", &site.address, NULL));
}

/* Under ASan a daemon that exits with 0 has also leaked nothing. */
void site_close(void)
{
    throng_server_destroy(game.server);
    relay_stop();
    if (site.daemon) {
        kill(site.daemon, SIGCONT);
        kill(site.daemon, SIGTERM);
        cr_expect_eq(status_of(site.daemon), 0);
    }
    unlink("log");
    unlink("feed.key");
    rmdir(directory);
}

const char *url_of(const struct address *address)
{
    static char url[sizeof "tcp://" + ADDRESS_TEXT_BYTES];
    address_format(address, stpcpy(url, "tcp://"));
    return url;
}

int connect_to(const struct address *address)
{
    struct sockaddr_storage name;
    socklen_t size = address_to_socket(address, &name);
    int peer = socket(name.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(peer >= 0 && connect(peer, (struct sockaddr *)&name, size) == 0);
    return peer;
}

void site_turn(void)
{
    relay_turn();
    if (game.server)
        assert_ok(throng_server_poll(game.server));
    usleep(1000);
}

/* The game ------------------------------------------------------------------------------------ */

static void *resize(void *user, void *block, size_t size)
{
    (void)user;
    game.bytes -= malloc_usable_size(block);
    if (!size) {
        free(block);
        return NULL;
    }
    block = realloc(block, size);
    game.bytes += malloc_usable_size(block);
    return block;
}

void game_connect(const char *address, int timeout_ms)
{
    struct throng_error error;
    struct throng_server_options options = {
        .name = "arena", .key = site.key, .allocator = {resize}};
    game.server = throng_server_connect(address, timeout_ms, &options, &error);
    cr_assert(game.server, "%s", error.message);
}

static const char *label_of(size_t crate, char label[LABEL_BYTES])
{
    snprintf(label, LABEL_BYTES, "secret %04zu of frame %06d", crate, game.frame);
    return label;
}

void game_step(void)
{
    static const struct throng_property_spec property = {
        .name = "label", .type = THRONG_TYPE_STRING, .max_bytes = LABEL_BYTES};
    static const struct throng_class_spec spec = {
        .path = "/Crate", .properties = &property, .property_count = 1};
    const struct throng_class *cls =
        game.frame++ ? NULL : throng_server_add_class(game.server, &spec);
    for (size_t i = 0; i < CRATES; i++) {
        char label[LABEL_BYTES];
        if (cls)
            game.crates[i] = throng_server_spawn(game.server, cls, THRONG_NO_CLIENT);
        if (throng_server_set(game.server, game.crates[i], 0, throng_string(label_of(i, label))))
            cr_assert_fail("%s", throng_server_error(game.server));
    }
    assert_ok(throng_server_commit(game.server));
}

void game_settle(void)
{
    EVENTUALLY(throng_server_sync(game.server, 0) == THRONG_OK);
    cr_assert_eq(daemon_figure("actors"), CRATES);
    for (size_t i = 0; i < CRATES; i += CRATES / 3) {
        char label[LABEL_BYTES], guid[24];
        snprintf(guid, sizeof guid, "%ju",
                 (uintmax_t)throng_server_guid(game.server, game.crates[i]));
        json_t *actor = ask("actor show", json_pack("{ss}", "guid", guid));
        char *text = json_dumps(actor, 0);
        assert_mentions(text, label_of(i, label));
        free(text);
        json_decref(actor);
    }
}

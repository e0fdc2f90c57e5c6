/* The admin socket, with a loop that the test turns and a clock by which every answer is slow. */
#include "control/admin/server.h"
#include "tests/criterion.h"

#include <event2/event.h>
#include <sys/socket.h>
#include <unistd.h>

#include "control/admin/protocol.h"

static struct instant now(void)
{
    static uint64_t us;
    return (struct instant){us += US_PER_MS, 50};
}

/* At a name of the kernel's choosing. */
static int listen_anywhere(struct sockaddr_un *name, socklen_t *size)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    *name = (struct sockaddr_un){AF_UNIX, ""};
    *size = sizeof *name;
    cr_assert_eq(bind(fd, (struct sockaddr *)name, sizeof name->sun_family), 0);
    cr_assert(listen(fd, SOMAXCONN) == 0 && getsockname(fd, (struct sockaddr *)name, size) == 0);
    return fd;
}

Test(admin_server, the_loop_turns_between_slow_answers_and_no_caller_gets_ahead)
{
    static struct appliance appliance = {.now = now};
    static const char requests[] = "one\ntwo\nthree\nfour\n";
    struct sockaddr_un name;
    socklen_t size;
    struct admin_server_config config = {event_base_new(), &appliance,
                                         listen_anywhere(&name, &size), 3600};
    struct admin_server *server = admin_server_create(&config, NULL);
    int callers[ADMIN_MAX_CONNECTIONS];
    for (size_t i = 0; i < COUNT_OF(callers); i++) {
        callers[i] = socket(AF_UNIX, SOCK_STREAM, 0);
        cr_assert_eq(connect(callers[i], (struct sockaddr *)&name, size), 0);
        cr_assert_gt(write(callers[i], requests, strlen(requests)), 0);
    }

    /* An answer is written in the turn after it is made. */
    const uint64_t *answered = &appliance.counters[CONTROL_ADMIN_REFUSED];
    while (*answered <= COUNT_OF(callers)) {
        uint64_t before = *answered;
        event_base_loop(config.base, EVLOOP_ONCE);
        cr_assert_leq(*answered - before, 1);
    }
    for (size_t i = 0; i < COUNT_OF(callers); i++) {
        cr_expect_eq(recv(callers[i], &(char){0}, 1, MSG_DONTWAIT), 1, "caller %zu waits", i);
        close(callers[i]);
    }
    admin_server_destroy(server);
    event_base_free(config.base);
    close(config.socket);
}

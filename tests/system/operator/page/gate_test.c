/* The gate on a real socket, with a loop that the test turns. */
#include "control/admin/page/gate.h"
#include "tests/criterion.h"

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <signal.h>
#include <unistd.h>

static struct event_base *base;
static struct visit *kept;

static void keep(struct visit *visit, void *context)
{
    (void)context;
    kept = visit;
}

static void say(int fd, const char *text)
{
    cr_assert_eq(write(fd, text, strlen(text)), (ssize_t)strlen(text));
    event_base_loop(base, EVLOOP_ONCE);
}

static struct visit *await_request(void)
{
    while (!kept)
        event_base_loop(base, EVLOOP_ONCE);
    struct visit *visit = kept;
    kept = NULL;
    return visit;
}

/* Returns the socket that it has gone to. */
static int reply(struct visit *visit)
{
    struct bufferevent *stream = evhttp_connection_get_bufferevent(visit->connection);
    visit_reply(visit, HTTP_OK, TEXT_TYPE, evbuffer_new());
    while (evbuffer_get_length(bufferevent_get_output(stream)))
        event_base_loop(base, EVLOOP_ONCE);
    return bufferevent_getfd(stream);
}

/* As the replies to a peer that reads none would, and so far that no late ack makes room. */
static void fill_up(int fd)
{
    static const char junk[65536];
    while (write(fd, junk, sizeof junk) > 0)
        continue;
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){0}, sizeof(int));
}

Test(gate, a_visit_outlasts_a_peer_that_hangs_up_before_it_is_told_to_continue)
{
    signal(SIGPIPE, SIG_IGN);
    base = event_base_new();
    struct address address = {.ip = {127, 0, 0, 1}, .family = ADDRESS_IPV4};
    struct gate *gate = gate_open(base, &address, keep, NULL, NULL);
    struct sockaddr_storage name;
    int peer = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert(gate && peer >= 0);
    cr_assert_eq(connect(peer, (struct sockaddr *)&name, address_to_socket(&address, &name)), 0);
    say(peer, "GET / HTTP/1.1\r\n\r\n");
    fill_up(reply(await_request()));

    say(peer, "GET / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n");
    say(peer, "x");
    struct visit *visit = await_request();
    close(peer);
    event_base_loop(base, EVLOOP_NONBLOCK);
    cr_assert(visit->request, "it has ended, and its keeper was not told");

    visit_reply(visit, HTTP_OK, TEXT_TYPE, evbuffer_new());
    while (visit->connection)
        event_base_loop(base, EVLOOP_ONCE);
    gate_close(gate);
    event_base_free(base);
}

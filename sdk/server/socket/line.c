#include "sdk/server/socket/line.h"

#include <errno.h>
#include <sodium.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    MS_PER_S = 1000,
    NS_PER_MS = 1000000,
    FIRST_PAUSE_MS = 10,
    LONGEST_PAUSE_MS = 250,
    STEADY_MS = 1000,    /* a line that was up so long starts again from the first pause */
    HANDSHAKE_MS = 3000, /* to connect, and then again for the answer */
};

int64_t line_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * MS_PER_S + now.tv_nsec / NS_PER_MS;
}

bool line_open(struct line *line, struct throng_error *error)
{
    static const struct socket_calls calls = {send, recv, setsockopt, shutdown, close};
    line->conduit = (struct conduit){.calls = &calls, .socket = -1};
    line->due_ms = line_now_ms();
    line->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    line->waiter = epoll_create1(EPOLL_CLOEXEC);
    return (line->timer >= 0 && line->waiter >= 0 &&
            epoll_ctl(line->waiter, EPOLL_CTL_ADD, line->timer,
                      &(struct epoll_event){.events = EPOLLIN}) == 0) ||
           FAIL(error, THRONG_IO, "cannot make a descriptor to wait on: %s", strerror(errno));
}

void line_close(struct line *line)
{
    conduit_close(&line->conduit);
    if (line->timer >= 0)
        close(line->timer);
    if (line->waiter >= 0)
        close(line->waiter);
    sodium_memzero(&line->noise, sizeof line->noise);
    sodium_memzero(line->target.key, sizeof line->target.key);
}

void line_drop(struct line *line)
{
    int64_t now_ms = line_now_ms();
    if (line->state == LINE_UP && now_ms - line->due_ms >= STEADY_MS)
        line->pause_ms = 0;
    line->pause_ms = (int64_t)min_u64(2 * line->pause_ms ?: FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    line->due_ms = now_ms + line->pause_ms;
    line->dials += line->state != LINE_UP; /* an address that worked is tried first */
    line->state = LINE_DOWN;

    /* Closing would not take it out, if a child of the game has it too. */
    if (line->watched_events)
        epoll_ctl(line->waiter, EPOLL_CTL_DEL, line->conduit.socket, NULL);
    line->watched_events = 0;
    conduit_close(&line->conduit);
    sodium_memzero(&line->noise, sizeof line->noise);
}

/* Dialling ------------------------------------------------------------------------------------ */

static void enter(struct line *line, enum line_state state)
{
    line->state = state;
    line->due_ms = line_now_ms() + (state == LINE_UP ? 0 : HANDSHAKE_MS);
}

static bool fail_to_connect(struct line *line, struct throng_error *error)
{
    int cause = errno;
    bool is_absent = cause == ENOENT || cause == ECONNREFUSED || cause == EAGAIN;
    line->was_refused = !line->conduit.tunnel && !is_absent;
    return FAIL(error, THRONG_IO, "%s%s", strerror(cause),
                !is_absent             ? ""
                : line->conduit.tunnel ? "; is throngd running, with feed_listen?"
                                       : "; is throngd running?");
}

static void prepare_call(struct line *line)
{
    uint8_t secret[NOISE_KEY_BYTES];
    randombytes_buf(secret, sizeof secret);
    handshake_call(&line->noise, line->target.key, secret, line->call);
    sodium_memzero(secret, sizeof secret);
    line->answer_size = 0;
}

static bool dial(struct line *line, struct throng_error *error)
{
    const struct target_address *address =
        &line->target.addresses[line->dials % line->target.address_count];
    int family = address->name.ss_family;
    int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    line->conduit.socket = fd;
    line->conduit.tunnel = family == AF_UNIX ? NULL : &line->tunnel;
    line->was_refused = false;
    if (fd < 0 ||
        epoll_ctl(line->waiter, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}) != 0)
        return fail_to_connect(line, error);
    line->watched_events = EPOLLIN;
    conduit_tune(&line->conduit);
    if (connect(fd, (const struct sockaddr *)&address->name, address->size) != 0 &&
        errno != EINPROGRESS)
        return fail_to_connect(line, error);
    if (line->conduit.tunnel)
        prepare_call(line);
    enter(line, line->conduit.tunnel ? LINE_CALLING : LINE_UP);
    return true;
}

/* Sending tells how connecting went. A new socket takes so few bytes whole. */
static bool send_call(struct line *line, struct throng_error *error)
{
    if (send(line->conduit.socket, line->call, sizeof line->call, MSG_NOSIGNAL) < 0)
        return errno == EAGAIN || fail_to_connect(line, error);
    enter(line, LINE_CALLED);
    return true;
}

static bool take_answer(struct line *line, struct throng_error *error)
{
    if (!conduit_gather(&line->conduit, line->answer, sizeof line->answer, &line->answer_size,
                        NULL))
        return FAIL(error, THRONG_IO, "the other end hung up before it had proved the key");
    if (line->answer_size < sizeof line->answer) {
        line->was_refused = !handshake_check_start(line->answer, line->answer_size, error);
        return !line->was_refused;
    }
    struct noise_ciphers ciphers;
    uint8_t proof[TUNNEL_PROOF_BYTES];
    line->was_refused = !handshake_prove(&line->noise, line->answer, &ciphers, proof, error);
    if (line->was_refused)
        return false;
    tunnel_start(&line->tunnel, &ciphers);
    if (send(line->conduit.socket, proof, sizeof proof, MSG_NOSIGNAL) < 0)
        return fail_to_connect(line, error);
    enter(line, LINE_UP);
    return true;
}

/* The time is checked last, so that a game that has not polled for long still finds its answer. */
static bool advance(struct line *line, struct throng_error *error)
{
    if (line->state == LINE_DOWN && line_now_ms() >= line->due_ms && !dial(line, error))
        return false;
    if (line->state == LINE_CALLING && !send_call(line, error))
        return false;
    if (line->state == LINE_CALLED && !take_answer(line, error))
        return false;
    return line->state == LINE_DOWN || line->state == LINE_UP || line_now_ms() < line->due_ms ||
           FAIL(error, THRONG_IO, "the appliance did not answer in time");
}

bool line_advance(struct line *line, struct throng_error *error)
{
    if (advance(line, error))
        return true;
    line_drop(line);
    return false;
}

/* Waiting. A feed that keeps up makes no system call here. */

static void watch_socket(struct line *line, uint32_t events)
{
    if (line->state == LINE_DOWN || events == line->watched_events)
        return;
    epoll_ctl(line->waiter, EPOLL_CTL_MOD, line->conduit.socket,
              &(struct epoll_event){.events = events});
    line->watched_events = events;
}

/* Setting a timer also takes back that it has run out. Zero stops it. */
static void watch_timer(struct line *line, int64_t at_ms)
{
    if (at_ms == line->armed_ms)
        return;
    struct itimerspec when = {.it_value = {at_ms / MS_PER_S, at_ms % MS_PER_S * NS_PER_MS}};
    timerfd_settime(line->timer, TFD_TIMER_ABSTIME, &when, NULL);
    line->armed_ms = at_ms;
}

void line_watch(struct line *line, enum line_need need)
{
    bool is_up = line->state == LINE_UP;
    bool sends = is_up ? need == NEED_ROOM || conduit_is_behind(&line->conduit)
                       : line->state == LINE_CALLING;
    watch_socket(line, EPOLLIN | (sends ? EPOLLOUT : 0));
    watch_timer(line, need == NEED_POLL ? 1 : is_up || need == NEED_NOTHING ? 0 : line->due_ms);
}
